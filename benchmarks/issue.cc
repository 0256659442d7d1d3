// issue LIST: times GCC's generated transition function. issue.rs is the same program on our tables.
// LIST has a sequence of reservation numbers on each line.
#define INCLUDE_VECTOR
#include "insn-automata.cc"

// What state_transition calls once it has looked up the insn's reservation.
__attribute__((noipa)) static bool issue(int code, DFA_chip *chip) { return internal_state_transition(code, chip) < 0; }

static double now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int, char **argv) {
  std::vector<int> codes;
  FILE *list = fopen(argv[1], "r");
  for (int code; fscanf(list, "%d", &code) == 1;) codes.push_back(code);
  for (size_t per_cycle : {50, 2}) {
    double best = 1e18;
    long issued;
    for (int round = 0; round < 200; round++) {
      DFA_chip chip;
      internal_reset(&chip);
      issued = 0;
      double start = now();
      for (size_t at = 0; at < codes.size(); at += per_cycle) {
        for (size_t next = at; next < at + per_cycle; next++) issued += issue(codes[next], &chip);
        issue(DFA__ADVANCE_CYCLE, &chip);
      }
      best = std::min(best, now() - start);
    }
    printf("%ld %f\n", issued, best / codes.size());
  }
}

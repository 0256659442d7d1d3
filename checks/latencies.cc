// latencies GUARD...: prints GCC's latency for every pair of reservations, when just these guards hold.
// `latencies` has replaced each call of a guard in automata.cc by one of guard_holds.
static bool guard_holds(const char *name);
#include "automata.cc"

static char **guards;

static bool guard_holds(const char *name) {
  for (char **guard = guards; *guard; guard++)
    if (!strcmp(*guard, name)) return true;
  return false;
}

int main(int, char **argv) {
  guards = argv + 1;
  for (int from = 0; from < DFA__ADVANCE_CYCLE; from++)
    for (int to = 0; to < DFA__ADVANCE_CYCLE; to++) printf("%d\n", internal_insn_latency(from, to, NULL, NULL));
}

#include <assert.h>
#include <stdio.h>

int classify (unsigned n)
{
  int result = 0;
  switch (n)
    {
    case 0: result++;
    case 1: return result + 10;
    default: result = -1; break;
    case 5 ... 9: return 2;
    case 100: case 200: case 300: return 3;
    case 0x80000000: return 4;
    case -1: return 5;
    }
  return result;
}

void copy_unrolled (char *to, const char *from, int count)
{
  int rounds = (count + 3) / 4;
  switch (count % 4)
    {
    case 0: do { *to++ = *from++;
    case 3:      *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++; } while (--rounds);
    }
}

int trace;
int note (int n) { trace = trace * 10 + n; return n & 1; }
int change (void) { trace = 100; return 1; }

int main (void)
{
  assert (classify (0) == 11 && classify (1) == 10 && classify (4) == -1 && classify (9) == 2);
  assert (classify (10) == -1 && classify (200) == 3 && classify (1u << 31) == 4 && classify (-1) == 5);

  char text[8] = "-------";
  copy_unrolled (text, "abcdefg", 6);
  assert (text[5] == 'f' && text[6] == '-');

  int sum = 0;
  for (int i = 0;; i++)
    {
      if (i % 2)
        continue;
      if (i > 8)
        break;
      int j = i;
      while (j--)
        sum++;
    }
  assert (sum == 20);
  goto inside;
  do
    {
      sum = 0;
    inside:
      sum++;
    }
  while (0);
  assert (sum == 21);

  int truth = note (2) && note (3) || note (5) && !note (4) || note (7);
  assert (truth == 1 && trace == 254);
  trace = 0;
  assert ((note (1) ?: note (2)) == 1 && (note (4) ? note (5) : (note (6), 9)) == 9 && trace == 146);
  trace += change ();
  assert (trace == 101);
  assert (({ int n = 0; while (n < sum) n += 4; n; }) == 24 && (sum > 5 ? sum : truth) == 21);
  puts ("done");
}

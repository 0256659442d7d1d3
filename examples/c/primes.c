#include <stdio.h>

constexpr int square (int n) { return n * n; }

enum { LIMIT = square (10) };

static char is_composite[LIMIT];

int main (void)
{
  int count = 0;
  for (int n = 2; n < LIMIT; n++)
    if (!is_composite[n])
      {
        count++;
        for (int multiple = n * 2; multiple < LIMIT; multiple += n)
          is_composite[multiple] = 1;
      }
  printf ("%d primes below %d\n", count, LIMIT);
}

#include <assert.h>
#include <stdio.h>

constexpr int factorial (int n) { return n ? n * factorial (n - 1) : 1; }

constexpr int is_odd (unsigned);
constexpr int is_even (unsigned n) { return !n || is_odd (n - 1); }
constexpr int is_odd (unsigned n) { return n && is_even (n - 1); }

constexpr int count_primes (int limit)
{
  char is_composite[100] = { 0 };
  int count = 0;
  for (int n = 2; n < limit; n++)
    {
      if (is_composite[n])
        continue;
      count++;
      for (char *p = is_composite + n; p < is_composite + limit; p += n)
        *p = 1;
    }
  return count;
}

constexpr int score (const char *text)
{
  int sum = 0;
  while (*text)
    switch (*text++)
      {
      case 'a' ... 'z': sum++; break;
      case '!': goto done;
      default: sum += 10;
      }
done:
  return sum;
}

struct pair { int first : 5, second; };
constexpr struct pair swapped (struct pair it) { return (struct pair) { it.second, it.first }; }
constexpr int applied (int (*function) (int), int n) { return function (n); }

int ordinary (int n) { return n; }
constexpr int (*address (void)) (int) { return ordinary; }

constexpr int six = factorial (3);
constexpr struct pair pair = { 1, 31 };

static_assert (factorial (12) == 479001600 && is_even (100) && !is_even (7));
static_assert (count_primes (100) == 25 && score ("ab-c!d") == 13);
static_assert (swapped (pair).first == -1 && applied (factorial, 4) == 24);
static_assert (0u - 1 == 0xffffffff && (1 || 1 / 0));

int sized[six], value = count_primes (30), (*pointer) (int) = address ();
struct pair other = swapped (pair);

int main (int count)
{
  constexpr int local = six + 1;
  switch (count + 6)
    {
    case local: break;
    case factorial (4): default: assert (0);
    }
  assert (sizeof sized == 24 && value == 10 && pointer == ordinary && other.second == 1);
  /* The same functions run as code too.  */
  assert (count_primes (count * 100) == 25 && score ("ab-c!d") == 13 && swapped (pair).first == -1);
  puts ("done");
}

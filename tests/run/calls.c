#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

struct pair { char a; short b, c; };

old_style (c, p, n)
  char c;
  int *p;
{
  return c + *p + n;
}

int total (int count, va_list list)
{
  int sum = 0;
  while (count--)
    sum += va_arg (list, int);
  return sum;
}

int twice (int count, ...)
{
  va_list list, again;
  va_start (list, count);
  va_copy (again, list);
  int sum = total (count, list) + total (count, again);
  va_end (again);
  va_end (list);
  return sum;
}

struct pair second_pair (char first, ...)
{
  va_list list;
  va_start (list, first);
  va_arg (list, struct pair);
  return va_arg (list, struct pair);
}

unsigned char low_byte (int n) { return n; }
int fibonacci (int n) { return n < 2 ? n : fibonacci (n - 1) + fibonacci (n - 2); }
int (*chosen (void)) (int) { return fibonacci; }
int counter (void) { static int count = 5; return count++; }

/* More values than registers live across the calls.  */
int crowded (int a, int b, int c, int d, int e, int f, int g, int h)
{
  int x = fibonacci (a) / b, y = fibonacci (c) % d << e;
  return x + y + a * b + c * d + e * f + g * h;
}

int main (void)
{
  int four = 4;
  assert (old_style (0x101, &four, 2) == 7 && later (3) == 4);
  assert (twice (3, 1, twice (1, (char) 2), low_byte (0x105)) == 20);
  assert (second_pair (0, (struct pair) { 1, 2, 3 }, (struct pair) { 4, 5, 6 }).c == 6);
  assert (chosen () (10) == 55 && (**chosen ()) (counter ()) == 5 && counter () == 6);
  assert (crowded (9, 2, 7, 4, 5, 6, 7, 8) == 181);
  puts ("done");
}

int later (int n) { return n + 1; }

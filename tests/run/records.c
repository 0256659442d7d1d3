#include <assert.h>
#include <stddef.h>
#include <stdio.h>

struct padded { char c; int i; short s; };
struct __attribute__ ((packed)) tight { char c; int i; unsigned low : 3, across : 13; };
struct flags { int sign : 3; unsigned wide : 30, : 0, one : 1; _Bool truth : 1; char last; };
struct nested { int tag; union { struct { char low, high; }; short both; }; int rest[]; };
struct large { int words[20]; };

_Static_assert (sizeof (struct padded) == 12 && offsetof (struct padded, s) == 8, "");
_Static_assert (sizeof (struct tight) == 7 && sizeof (struct flags) == 12, "");
_Static_assert (offsetof (struct flags, last) == 9 && offsetof (struct nested, rest[2]) == 16, "");

struct large doubled (struct large it)
{
  for (int i = 0; i < 20; i++)
    it.words[i] *= 2;
  return it;
}

int main (void)
{
  struct flags f = { 0 }, *p = &f;
  assert ((p->sign = 5) == -3 && (p->wide = -1) == 0x3fffffff && p->one - 1 < 0);
  assert (p->one++ == 0 && ++p->one == 0 && (p->truth = 2) == 1 && (p->sign >>= 1) == -2);
  assert (f.wide == 0x3fffffff && f.last == 0);

  struct tight t = { 1, 2, 7, 0x1234 };
  t.low += 2;
  assert (t.i == 2 && t.low == 1 && t.across == 0x1234);

  struct nested n = { .low = 1, .high = 2 };
  assert (n.both == 0x201);

  struct large a = { { [19] = 21 } }, b, c;
  c = b = doubled (a);
  assert (a.words[19] == 21 && c.words[19] == 42 && doubled (doubled (b)).words[19] == 168);
  assert ((n.tag ? a : c).words[19] == 42);

  struct padded s = { 1, 2, 3 };
  s = (struct padded) { s.s, s.c, s.i };
  assert (s.c == 3 && s.i == 1 && s.s == 2);

  _Alignas (16) char aligned;
  assert ((size_t) &aligned % 16 == 0);
  puts ("done");
}

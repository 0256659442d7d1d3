#include <assert.h>
#include <stdio.h>
#include <string.h>

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; union { char c; int i; } extra; };

/* Each list is tried on a static object and on an automatic one.  */
#define BOTH(type, test, ...) \
  { static typeof (type) it = __VA_ARGS__; assert (test); } \
  { typeof (type) it = __VA_ARGS__; assert (test); }

int table[100000] = { [99999] = 1 }, tentative, tentative;
int *last = &table[99999], *unnamed = (int[]) { 4, 5 } + 1;
const char *words[] = { "one", "two" + 1 };
int (*printer) (const char *) = puts;
struct { int count; char items[]; } flexible = { 3, { 7, 8, 9 } };

int main (void)
{
  BOTH (struct shape, it.corners[1].x == 3 && it.corners[1].y == 0, { "box", 1, 2, 3 });
  BOTH (struct shape, it.corners[1].x == 6 && !it.name[0], { .corners[0].y = 5, 6 });
  BOTH (struct shape, it.corners[0].y == 0, { .corners[0].y = 5, .corners = { 1 } });
  BOTH (struct shape, it.extra.c == 1 && it.extra.i == 1, { .extra.i = -1, .extra.c = 1 });
  BOTH (struct shape, !memcmp (it.name, "abXd", 4), { "abcd", .name[2] = 'X' });
  BOTH (int[], sizeof it == 28 && it[0] == 0 && it[4] == 7 && it[6] == 2, { [1 ... 4] = 7, 1, 2 });
  BOTH (int[][2], sizeof it == 24 && it[1][1] == 0 && it[2][0] == 4, { 1, 2, { 3 }, 4 });
  BOTH (char[], sizeof it == 3 && it[1] == '"', { "\\\"" });
  BOTH (char[40], it[1] == 'i' && it[39] == 0, "hi");
  BOTH (__WCHAR_TYPE__[], sizeof it == 8 && it[0] == 0x3b1, L"\u03b1");
  BOTH (int, it == 3, { 3 });
  assert (*last == 1 && last[-1] == 0 && *unnamed == 5 && !strcmp (words[1], "wo") && !tentative);
  assert (flexible.items[2] == 9 && !strcmp (__func__, "main"));
  printer ("done");
}

/* Memory and strings.  A program may replace any of these, so none calls another.  */

#include <string.h>

static size_t length_within (const char *text, size_t limit)
{
  size_t length = 0;
  while (length < limit && text[length])
    length++;
  return length;
}

static void *copy_bytes (void *to, const void *from, size_t size)
{
  char *target = to;
  const char *source = from;
  if (target < source)
    for (size_t i = 0; i < size; i++)
      target[i] = source[i];
  else
    while (size--)
      target[size] = source[size];
  return to;
}

static void *fill_bytes (void *to, int byte, size_t size)
{
  while (size--)
    ((char *) to)[size] = byte;
  return to;
}

static int compare_text (const char *left, const char *right, size_t limit)
{
  for (; limit && (*left || *right); limit--, left++, right++)
    if (*left != *right)
      return (unsigned char) *left - (unsigned char) *right;
  return 0;
}

static char *append (char *to, const char *from, size_t limit)
{
  char *end = to + length_within (to, -1);
  size_t length = length_within (from, limit);
  copy_bytes (end, from, length);
  end[length] = 0;
  return to;
}

void *memcpy (void *to, const void *from, size_t size) { return copy_bytes (to, from, size); }
void *memmove (void *to, const void *from, size_t size) { return copy_bytes (to, from, size); }
void *memset (void *to, int byte, size_t size) { return fill_bytes (to, byte, size); }
size_t strlen (const char *text) { return length_within (text, -1); }
char *strcat (char *to, const char *from) { return append (to, from, -1); }
char *strncat (char *to, const char *from, size_t limit) { return append (to, from, limit); }
int strcmp (const char *left, const char *right) { return compare_text (left, right, -1); }

int strncmp (const char *left, const char *right, size_t limit)
{
  return compare_text (left, right, limit);
}

void *memchr (const void *memory, int byte, size_t size)
{
  for (const char *at = memory; size--; at++)
    if (*at == (char) byte)
      return (void *) at;
  return NULL;
}

int memcmp (const void *left, const void *right, size_t size)
{
  for (const unsigned char *a = left, *b = right; size--; a++, b++)
    if (*a != *b)
      return *a - *b;
  return 0;
}

char *strcpy (char *to, const char *from)
{
  return copy_bytes (to, from, length_within (from, -1) + 1);
}

char *strncpy (char *to, const char *from, size_t size)
{
  size_t length = length_within (from, size);
  fill_bytes (to + length, 0, size - length);
  return copy_bytes (to, from, length);
}

char *strchr (const char *text, int c)
{
  while (*text != (char) c)
    if (!*text++)
      return NULL;
  return (char *) text;
}

char *strrchr (const char *text, int c)
{
  const char *last = NULL;
  do
    if (*text == (char) c)
      last = text;
  while (*text++);
  return (char *) last;
}

char *strstr (const char *text, const char *part)
{
  size_t length = length_within (part, -1);
  while (compare_text (text, part, length))
    if (!*text++)
      return NULL;
  return (char *) text;
}

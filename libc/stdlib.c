/* Allocation and numbers.  A block's size is a power of two, and each size has its free list.  */

#include <stdlib.h>

struct block
{
  _Alignas (16) struct block *next_free;
  int log_size;
};

enum { MAX_LOG_SIZE = 30 };

static struct block *free_blocks[MAX_LOG_SIZE + 1];

static void *allocate (size_t size)
{
  if (size > (1 << MAX_LOG_SIZE) - sizeof (struct block))
    return NULL;
  int log_size = 32 - __builtin_clz (size + sizeof (struct block) - 1);
  struct block *block = free_blocks[log_size];
  if (block)
    free_blocks[log_size] = block->next_free;
  else
    {
      int start = (__system_call (SYSTEM_BRK, 0, 0, 0) + 15u) & -16, end = start + (1u << log_size);
      if (__system_call (SYSTEM_BRK, end, 0, 0) != end)
        return NULL;
      block = (struct block *) start;
      block->log_size = log_size;
    }
  return block + 1;
}

void *malloc (size_t size)
{
  return allocate (size);
}

void *calloc (size_t count, size_t size)
{
  void *memory = size && count > -1u / size ? NULL : allocate (count * size);
  return memory ? fill_bytes (memory, 0, count * size) : NULL;
}

void *realloc (void *old, size_t size)
{
  size_t room = old ? (1 << ((struct block *) old)[-1].log_size) - sizeof (struct block) : 0;
  void *memory = old && size <= room ? old : allocate (size);
  if (memory && memory != old)
    {
      copy_bytes (memory, old, room);
      free (old);
    }
  return memory;
}

void free (void *memory)
{
  if (memory)
    {
      struct block *block = (struct block *) memory - 1;
      block->next_free = free_blocks[block->log_size];
      free_blocks[block->log_size] = block;
    }
}

int abs (int number) { return number < 0 ? -number : number; }
long labs (long number) { return number < 0 ? -number : number; }

int atoi (const char *text)
{
  while (isspace (*text))
    text++;
  unsigned number = 0, is_negative = *text == '-';
  for (text += is_negative || *text == '+'; isdigit (*text); text++)
    number = number * 10 + *text - '0';
  return is_negative ? -number : number;
}

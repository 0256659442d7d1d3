#pragma once
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

void abort (void);
void exit (int status);

void *malloc (size_t size);
void *calloc (size_t count, size_t size);
void *realloc (void *old, size_t size);
void free (void *memory);

int abs (int number);
long labs (long number);
int atoi (const char *text);

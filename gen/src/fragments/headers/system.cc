/* What a port takes from the C library, from libiberty and from GCC's diagnostics.  */

int errno;

bool __is_letter (int c) { return ISUPPER (c) || ISLOWER (c); }
bool __is_letter_or_digit (int c) { return ISALPHA (c) || ISDIGIT (c); }
bool __is_space (int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
int __to_lower (int c) { return ISUPPER (c) ? c - 'A' + 'a' : c; }
int __to_upper (int c) { return ISLOWER (c) ? c - 'a' + 'A' : c; }
int __digit_value (int c) { return ISDIGIT (c) ? c - '0' : ISALPHA (c) ? TOLOWER (c) - 'a' + 10 : 99; }

int strncasecmp (const char *a, const char *b, size_t limit)
{
  for (; limit && (*a || *b); limit--, a++, b++)
    if (int difference = TOLOWER ((unsigned char) *a) - TOLOWER ((unsigned char) *b))
      return difference;
  return 0;
}

int strcasecmp (const char *a, const char *b) { return strncasecmp (a, b, -1); }

size_t strspn (const char *s, const char *set)
{
  size_t length = 0;
  while (s[length] && strchr (set, s[length]))
    length++;
  return length;
}

size_t strcspn (const char *s, const char *set)
{
  size_t length = 0;
  while (!strchr (set, s[length]))
    length++;
  return length;
}

char *strtok_r (char *s, const char *separators, char **rest)
{
  s = s ? s : *rest;
  s += strspn (s, separators);
  *rest = s + strcspn (s, separators);
  if (**rest)
    *(*rest)++ = 0;
  return *s ? s : 0;
}

char *strtok (char *s, const char *separators)
{
  static char *rest;
  return strtok_r (s, separators, &rest);
}

/* A number's size, with its sign apart.  One that is too large sets `errno`.  */
static unsigned long read_number (const char *s, char **end, int base, bool *is_negative)
{
  const char *at = s;
  while (ISSPACE (*at))
    at++;
  *is_negative = *at == '-';
  at += *at == '-' || *at == '+';
  if ((base == 0 || base == 16) && at[0] == '0' && TOLOWER (at[1]) == 'x' && ISXDIGIT (at[2]))
    at += 2, base = 16;
  if (base == 0)
    base = *at == '0' ? 8 : 10;
  unsigned long value = 0;
  for (; __digit_value (*at) < base; s = ++at)
    if (value > (ULONG_MAX - __digit_value (*at)) / base)
      value = ULONG_MAX, errno = 34;
    else
      value = value * base + __digit_value (*at);
  if (end)
    *end = (char *) s;
  return value;
}

unsigned long strtoul (const char *s, char **end, int base)
{
  bool is_negative;
  unsigned long value = read_number (s, end, base, &is_negative);
  return is_negative ? -value : value;
}

long strtol (const char *s, char **end, int base)
{
  bool is_negative;
  unsigned long value = read_number (s, end, base, &is_negative);
  if (value > (unsigned long) LONG_MAX + is_negative)
    value = (unsigned long) LONG_MAX + is_negative, errno = 34;
  return is_negative ? -value : value;
}

long atol (const char *s) { return strtol (s, 0, 10); }
int atoi (const char *s) { return atol (s); }
long labs (long x) { return abs (x); }
char *getenv (const char *) { return 0; }

/* There is no environment, and there are no files.  */
FILE *fopen (const char *, const char *) { return 0; }
char *fgets (char *, int, FILE *) { return 0; }
int fclose (FILE *) { return 0; }
int filename_ncmp (const char *a, const char *b, size_t limit) { return strncmp (a, b, limit); }

long integral_argument (const char *text, int *failure = 0, bool = false)
{
  char *end;
  long value = strtol (text, &end, 0);
  bool is_valid = ISDIGIT (*text) && !*end;
  if (failure)
    *failure = !is_valid;
  return is_valid ? value : -1;
}

void free (const void *) {}
void ggc_free (const void *) {}
void *xcalloc (size_t count, size_t size) { return xmalloc (count * size); }
char *xstrndup (const char *s, size_t limit) { return strncat ((char *) xmalloc (limit + 1), s, limit); }
char *xstrdup (const char *s) { return xstrndup (s, strlen (s)); }
const char *ggc_alloc_string (const char *s, int length) { return xstrndup (s, length < 0 ? strlen (s) : length); }
void *xrealloc (void *old, size_t size) { return old ? memcpy (xmalloc (size), old, MIN (size, ((size_t *) old)[-1])) : xmalloc (size); }
template <typename T> T *ggc_alloc () { return (T *) xmalloc (sizeof (T)); }
template <typename T> T *ggc_cleared_alloc () { return (T *) xmalloc (sizeof (T)); }
template <typename T> T *ggc_vec_alloc (size_t count) { return (T *) xmalloc (count * sizeof (T)); }
template <typename T> T *ggc_cleared_vec_alloc (size_t count) { return ggc_vec_alloc<T> (count); }

char *concat (const char *first, ...)
{
  std::string all;
  va_list rest;
  va_start (rest, first);
  for (const char *part = first; part; part = va_arg (rest, const char *))
    all += part;
  return xstrdup (all.c_str ());
}

char *xasprintf (const char *format, ...)
{
  va_list rest;
  va_start (rest, format);
  return xstrdup (__machdesc_format (format, rest));
}

int asprintf (char **text, const char *format, ...)
{
  va_list rest;
  va_start (rest, format);
  return strlen (*text = xstrdup (__machdesc_format (format, rest)));
}

/* Only for `%d`, `%u` and `%n`.  */
int sscanf (const char *text, const char *format, ...)
{
  va_list rest;
  va_start (rest, format);
  const char *at = text;
  int count = 0;
  for (; *format; format++)
    if (ISSPACE (*format))
      at += strspn (at, " \t\n");
    else if (*format != '%')
      {
	if (*at++ != *format)
	  break;
      }
    else if (*++format == 'n')
      *va_arg (rest, int *) = at - text;
    else
      {
	gcc_assert (*format == 'd' || *format == 'u');
	char *end;
	int value = strtol (at, &end, 10);
	if (end == at)
	  break;
	*va_arg (rest, int *) = value;
	at = end, count++;
      }
  return count;
}

/* Sorts by insertion, since a port's lists are short.  */
void qsort (void *all, size_t count, size_t size, int (*compare) (const void *, const void *))
{
  for (size_t sorted = 1; sorted < count; sorted++)
    for (char *at = (char *) all + sorted * size; at > all && compare (at - size, at) > 0; at -= size)
      for (size_t byte = 0; byte < size; byte++)
	std::swap (at[byte], (at - size)[byte]);
}

/* Only the assembly goes anywhere.  */
int fputs (const char *text, FILE *file)
{
  if (file == asm_out_file)
    output_text (text);
  return 0;
}

int vfprintf (FILE *file, const char *format, va_list rest)
{
  if (file == asm_out_file)
    output_text (__machdesc_format (format, rest));
  return 0;
}

int fprintf (FILE *file, const char *format, ...)
{
  va_list rest;
  va_start (rest, format);
  return vfprintf (file, format, rest);
}

int fputc (int c, FILE *file) { fprintf (file, "%c", c); return c; }
int putc (int c, FILE *file) { return fputc (c, file); }
int printf (const char *, ...) { return 0; }
int fflush (FILE *) { return 0; }
void debug_rtx (const_rtx) {}
void print_rtl (FILE *, const_rtx) {}
void print_rtl_single (FILE *, const_rtx) {}

#define REPORT(is_error, format) \
  va_list rest; \
  va_start (rest, format); \
  __machdesc_report (is_error, __machdesc_message (format, rest))

void error (const char *format, ...) { REPORT (true, format); }
void error_at (location_t, const char *format, ...) { REPORT (true, format); }
void sorry (const char *format, ...) { REPORT (true, format); }
void sorry_at (location_t, const char *format, ...) { REPORT (true, format); }
void fatal_error (location_t, const char *format, ...) { REPORT (true, format); }
void internal_error (const char *format, ...) { REPORT (true, format); gcc_unreachable (); }
bool warning (int, const char *format, ...) { REPORT (false, format); return true; }
bool warning_at (location_t, int, const char *format, ...) { REPORT (false, format); return true; }
void inform (location_t, const char *format, ...) { REPORT (false, format); }

void output_operand_lossage (const char *format, ...)
{
  va_list rest;
  va_start (rest, format);
  __machdesc_refuse (__machdesc_message (format, rest));
}

void fancy_abort (const char *, int, const char *) { gcc_unreachable (); }
int sprint_ul (char *to, unsigned long number) { return sprintf (to, "%lu", number); }
void fprint_ul (FILE *file, unsigned long number) { fprintf (file, "%lu", number); }
void fprint_whex (FILE *file, unsigned long number) { fprintf (file, "%#lx", number); }

int __builtin_clz (unsigned x) { return clz_hwi (x) - 32; }
int __builtin_clzl (unsigned long x) { return clz_hwi (x); }
int __builtin_clzll (unsigned long x) { return clz_hwi (x); }
bool __builtin_add_overflow (unsigned long a, unsigned long b, unsigned long *sum) { return (*sum = a + b) < a; }
bool __builtin_mul_overflow (unsigned long a, unsigned long b, unsigned long *product) { return *product = a * b, a && *product / a != b; }
int __builtin_ctz (unsigned x) { return ctz_hwi (x); }
int __builtin_ctzl (unsigned long x) { return ctz_hwi (x); }
int __builtin_ctzll (unsigned long x) { return ctz_hwi (x); }
int __builtin_ffs (unsigned x) { return ffs_hwi (x); }
int __builtin_popcount (unsigned x) { return popcount_hwi (x); }
int __builtin_popcountl (unsigned long x) { return popcount_hwi (x); }
int __builtin_popcountll (unsigned long x) { return popcount_hwi (x); }
void gcc_stablesort (void *all, size_t count, size_t size, int (*compare) (const void *, const void *)) { qsort (all, count, size, compare); }

/* `a * b / c`, rounded.  The probabilities that ports scale are small enough for this.  */
bool slow_safe_scale_64bit (uint64_t a, uint64_t b, uint64_t c, uint64_t *result)
{
  gcc_assert (!a || b <= (ULONG_MAX - c / 2) / a);
  *result = (a * b + c / 2) / c;
  return true;
}

/* Joins `candidates` with spaces.  It suggests none of them.  */
const char *candidates_list_and_hint (const char *, char *&list, const vec<const char *> &candidates)
{
  list = xstrdup ("");
  for (const char *candidate : candidates)
    list = concat (list, *list ? " " : "", candidate, NULL);
  return 0;
}

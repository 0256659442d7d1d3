/* Formatted output: the conversions c, s, d, i, u, o, x, X and p, with flags, width and precision.  */

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

struct __stream { int descriptor; };

FILE *stdout = &(FILE) { 1 }, *stderr = &(FILE) { 2 };

/* Where text goes.  With a stream, a full buffer is written out; without one, the rest is dropped.  */
struct sink
{
  char *buffer;
  size_t room, used;
  FILE *stream;
  int total, has_failed;
};

/* What stands between a % and its conversion.  */
struct form
{
  int width, precision, is_left, has_zeros, is_alternate;
  const char *plus;
};

static void drain (struct sink *sink)
{
  for (size_t done = 0; done < sink->used && !sink->has_failed;)
    {
      int count = __system_call (SYSTEM_WRITE, sink->stream->descriptor,
                                 (int) (sink->buffer + done), sink->used - done);
      sink->has_failed = count <= 0;
      done += count;
    }
  sink->used = 0;
}

static void put (struct sink *sink, char c, int count)
{
  for (; count > 0; count--, sink->total++)
    {
      if (sink->stream && sink->used == sink->room)
        drain (sink);
      if (sink->used < sink->room)
        sink->buffer[sink->used++] = c;
    }
}

static void put_field (struct sink *sink, const struct form *form, const char *prefix, int zeros,
                       const char *text, int length)
{
  int padding = form->width - length_within (prefix, -1) - zeros - length;
  put (sink, ' ', form->is_left ? 0 : padding);
  while (*prefix)
    put (sink, *prefix++, 1);
  put (sink, '0', zeros);
  while (length--)
    put (sink, *text++, 1);
  put (sink, ' ', form->is_left ? padding : 0);
}

static void put_number (struct sink *sink, const struct form *form, char conversion, unsigned value)
{
  const char *prefix = "";
  unsigned base = conversion == 'o' ? 8 : conversion == 'x' || conversion == 'X' ? 16 : 10;
  if (conversion == 'd' || conversion == 'i')
    {
      prefix = (int) value < 0 ? "-" : form->plus;
      value = (int) value < 0 ? -value : value;
    }
  else if (base == 16 && form->is_alternate && value)
    prefix = conversion == 'x' ? "0x" : "0X";

  char digits[11], *end = digits + sizeof digits, *first = end;
  for (; value; value /= base)
    *--first = (conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value % base];
  int length = end - first, least = form->precision < 0 ? 1 : form->precision;
  int room = form->width - length_within (prefix, -1);
  if (form->has_zeros && !form->is_left && form->precision < 0 && room > least)
    least = room;
  int zeros = least > length ? least - length : base == 8 && form->is_alternate;
  put_field (sink, form, prefix, zeros, first, length);
}

static int read_count (const char **format, va_list *arguments)
{
  int count = 0;
  if (**format == '*')
    return ++*format, va_arg (*arguments, int);
  while (**format >= '0' && **format <= '9')
    count = count * 10 + *(*format)++ - '0';
  return count;
}

static struct form read_form (const char **format, va_list *arguments)
{
  struct form form = { .precision = -1, .plus = "" };
  for (;; ++*format)
    if (**format == '-')
      form.is_left = 1;
    else if (**format == '0')
      form.has_zeros = 1;
    else if (**format == '#')
      form.is_alternate = 1;
    else if (**format == '+' || **format == ' ')
      form.plus = **format == '+' || *form.plus == '+' ? "+" : " ";
    else
      break;
  form.width = read_count (format, arguments);
  if (form.width < 0)
    form.is_left = 1, form.width = -form.width;
  if (**format == '.')
    ++*format, form.precision = read_count (format, arguments);
  return form;
}

/* A conversion that is not known makes the call fail.  */
static void put_formatted (struct sink *sink, const char *format, va_list arguments)
{
  for (; *format; format++)
    {
      if (*format != '%' || *++format == '%')
        {
          put (sink, *format, 1);
          continue;
        }
      struct form form = read_form (&format, &arguments);
      int unused_bits = 0;
      if (*format == 'h')
        unused_bits = *++format == 'h' ? (format++, 24) : 16;
      else if (*format == 'l' || *format == 'z' || *format == 't')
        format++;
      const char *text;
      switch (*format)
        {
        case 'c':
          put_field (sink, &form, "", 0, &(char) { va_arg (arguments, int) }, 1);
          break;
        case 's':
          text = va_arg (arguments, char *);
          put_field (sink, &form, "", 0, text, length_within (text, form.precision));
          break;
        case 'd': case 'i':
          put_number (sink, &form, 'd', (int) (va_arg (arguments, unsigned) << unused_bits) >> unused_bits);
          break;
        case 'u': case 'o': case 'x': case 'X':
          put_number (sink, &form, *format, va_arg (arguments, unsigned) << unused_bits >> unused_bits);
          break;
        case 'p':
          form.is_alternate = 1;
          put_number (sink, &form, 'x', va_arg (arguments, unsigned));
          break;
        default:
          sink->has_failed = 1;
          return;
        }
    }
}

static int to_stream (FILE *stream, const char *format, va_list arguments)
{
  char buffer[256];
  struct sink sink = { buffer, sizeof buffer, .stream = stream };
  put_formatted (&sink, format, arguments);
  drain (&sink);
  return sink.has_failed ? EOF : sink.total;
}

static int to_buffer (char *buffer, size_t size, const char *format, va_list arguments)
{
  struct sink sink = { buffer, size ? size - 1 : 0 };
  put_formatted (&sink, format, arguments);
  if (size)
    buffer[sink.used] = 0;
  return sink.has_failed ? EOF : sink.total;
}

#define WITH_ARGUMENTS(call) { va_list arguments; va_start (arguments, format); return call; }

static int print (FILE *stream, const char *format, ...)
WITH_ARGUMENTS (to_stream (stream, format, arguments))
int printf (const char *format, ...)
WITH_ARGUMENTS (to_stream (stdout, format, arguments))
int fprintf (FILE *stream, const char *format, ...)
WITH_ARGUMENTS (to_stream (stream, format, arguments))
int sprintf (char *buffer, const char *format, ...)
WITH_ARGUMENTS (to_buffer (buffer, -1, format, arguments))
int snprintf (char *buffer, size_t size, const char *format, ...)
WITH_ARGUMENTS (to_buffer (buffer, size, format, arguments))

int vprintf (const char *format, va_list arguments)
{
  return to_stream (stdout, format, arguments);
}

int vfprintf (FILE *stream, const char *format, va_list arguments)
{
  return to_stream (stream, format, arguments);
}

int vsprintf (char *buffer, const char *format, va_list arguments)
{
  return to_buffer (buffer, -1, format, arguments);
}

int vsnprintf (char *buffer, size_t size, const char *format, va_list arguments)
{
  return to_buffer (buffer, size, format, arguments);
}

int fputc (int c, FILE *stream) { return print (stream, "%c", c) < 0 ? EOF : (unsigned char) c; }
int putchar (int c) { return print (stdout, "%c", c) < 0 ? EOF : (unsigned char) c; }
int fputs (const char *text, FILE *stream) { return print (stream, "%s", text); }
int puts (const char *text) { return print (stdout, "%s\n", text); }
int fflush (FILE *stream) { return 0; }

int getchar (void)
{
  unsigned char c;
  return __system_call (SYSTEM_READ, 0, (int) &c, 1) == 1 ? c : EOF;
}

void __assertion_failed (const char *test, const char *file, int line)
{
  print (stderr, "%s:%d: assertion failed: %s\n", file, line, test);
  abort ();
}

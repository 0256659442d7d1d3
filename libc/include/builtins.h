/* What mdcc reads before every file: the target's macros, and the builtins that C can declare.  */

#define __mdcc__ 1
#define __i386__ 1
#define __linux__ 1
#define __ELF__ 1
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
#define __STDC_NO_VLA__ 1

#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__

#define __CHAR_BIT__ 8
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffL
#define __SIZE_MAX__ 0xffffffffU
#define __PTRDIFF_MAX__ 0x7fffffff
#define __WCHAR_MAX__ 0x7fffffff
#define __WCHAR_WIDTH__ 32
#define __BIGGEST_ALIGNMENT__ 16

#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 4
#define __SIZEOF_POINTER__ 4
#define __SIZEOF_SIZE_T__ 4

#define __SIZE_TYPE__ unsigned int
#define __PTRDIFF_TYPE__ int
#define __WCHAR_TYPE__ int
#define __INTPTR_TYPE__ int
#define __UINTPTR_TYPE__ unsigned int
#define __INT8_TYPE__ signed char
#define __INT16_TYPE__ short
#define __INT32_TYPE__ int
#define __UINT8_TYPE__ unsigned char
#define __UINT16_TYPE__ unsigned short
#define __UINT32_TYPE__ unsigned int

#define __FUNCTION__ __func__

typedef char *__builtin_va_list;
#define __builtin_va_end(list) ((void) (list))
#define __builtin_va_copy(to, from) ((void) ((to) = (from)))

#define __builtin_expect(value, expected) ((void) (expected), (long) (value))
#define __builtin_prefetch(address, ...) ((void) (address))
#define __builtin_unreachable() __builtin_trap ()

/* Another name for a function of the library.  */
#define __LIBRARY(result, name, ...) result __builtin_##name (__VA_ARGS__) __asm__ (#name)
__LIBRARY (void, abort, void);
__LIBRARY (void, exit, int);
__LIBRARY (int, abs, int);
__LIBRARY (void *, malloc, unsigned);
__LIBRARY (void *, calloc, unsigned, unsigned);
__LIBRARY (void, free, void *);
__LIBRARY (int, memcmp, const void *, const void *, unsigned);
__LIBRARY (void *, memcpy, void *, const void *, unsigned);
__LIBRARY (void *, memmove, void *, const void *, unsigned);
__LIBRARY (void *, memset, void *, int, unsigned);
__LIBRARY (char *, strchr, const char *, int);
__LIBRARY (int, strcmp, const char *, const char *);
__LIBRARY (char *, strcpy, char *, const char *);
__LIBRARY (unsigned, strlen, const char *);
__LIBRARY (int, strncmp, const char *, const char *, unsigned);
__LIBRARY (char *, strncpy, char *, const char *, unsigned);
__LIBRARY (int, printf, const char *, ...);
__LIBRARY (int, sprintf, char *, const char *, ...);
__LIBRARY (int, snprintf, char *, unsigned, const char *, ...);
#undef __LIBRARY

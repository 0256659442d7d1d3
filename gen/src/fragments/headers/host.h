/* What GCC's headers take for granted.  It is read before them, and again after, so that it wins.
   The host has 32-bit int and 64-bit long.  */

#define NULL nullptr
#define CHAR_BIT 8
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 4294967295U
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define UCHAR_MAX 255

#define HOST_WIDE_INT long
#define HOST_BITS_PER_CHAR 8
#define HOST_BITS_PER_SHORT 16
#define HOST_BITS_PER_INT 32
#define HOST_BITS_PER_LONG 64
#define HOST_BITS_PER_WIDE_INT 64
#define HOST_BITS_PER_DOUBLE_INT 128
#define HOST_WIDE_INT_C(n) n ## L
#define HOST_WIDE_INT_UC(n) n ## UL
#define HOST_WIDE_INT_0 0L
#define HOST_WIDE_INT_0U 0UL
#define HOST_WIDE_INT_1 1L
#define HOST_WIDE_INT_1U 1UL
#define HOST_WIDE_INT_M1 (-1L)
#define HOST_WIDE_INT_M1U (~0UL)
#define HOST_WIDE_INT_MAX 0x7fffffffffffffffL
#define HOST_WIDE_INT_MIN (~0x7fffffffffffffffL)
#define HOST_WIDE_INT_PRINT "l"
#define HOST_WIDE_INT_PRINT_DEC "%ld"
#define HOST_WIDE_INT_PRINT_UNSIGNED "%lu"
#define HOST_WIDE_INT_PRINT_HEX "%#lx"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define INT64_C(n) n ## L
#define UINT64_C(n) n ## UL

#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((b) > (a) ? (b) : (a))
#define ARRAY_SIZE(array) (sizeof (array) / sizeof *(array))

#define ENUM_BITFIELD(name) enum name
#define ATTRIBUTE_UNUSED
#define ATTRIBUTE_NORETURN
#define ATTRIBUTE_PURE
#define FALLTHROUGH
#define gcc_fallthrough()
#define GTY(options)

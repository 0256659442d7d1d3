/* The target macros, options and functions of toy.md.  */

#include <stdbool.h>

enum reg_class { NO_REGS, LOW_REGS, GENERAL_REGS };
enum toy_cpu { CPU_SMALL, CPU_LARGE };

extern int target_flags;
extern enum toy_cpu toy_cpu;
extern poly_uint16 toy_vector_words;
extern int toy_calls;

#define MASK_MUL 1
#define TARGET_MUL ((target_flags & MASK_MUL) != 0)
#define TARGET_FLOAT 0
#define FIRST_PSEUDO_REGISTER 16
#define SMALL_P(value) IN_RANGE (value, -128, 127)

extern bool toy_split_constant (HOST_WIDE_INT value, int *high, int *low);
extern const char *toy_suffix (machine_mode mode, bool is_signed = true);

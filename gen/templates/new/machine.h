/* The constants, macros and options that machine.md can name.  */

/* The sets of registers that a constraint can ask for.  "r" is GENERAL_REGS.  */
enum reg_class
{
  NO_REGS,
  GENERAL_REGS,
  ALL_REGS
};

/* A variable that the description reads becomes a field of `Options'.  */
extern bool lacks_logic;

#define TARGET_LOGIC (!lacks_logic)

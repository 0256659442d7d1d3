/* The target macros of i386.md: what its conditions and constraints can name.  */

/* The sets of registers that a constraint can ask for.  */
enum reg_class
{
  NO_REGS,
  EAX_REG,
  ECX_REG,
  EDX_REG,
  ESI_REG,
  EDI_REG,
  BYTE_REGS,			/* Those whose low byte has a name.  */
  GENERAL_REGS,
  ALL_REGS
};

/* The models in pipelines.md, in the order of its `cpu' attribute.  */
enum pipeline_model
{
  SINGLE_ISSUE,
  DUAL_ISSUE
};

/* -mtune=  */
extern enum pipeline_model tune;

/* -mno-cmov  */
extern bool lacks_cmov;

#define TARGET_CMOV (!lacks_cmov)

/* Two simple instructions can issue together, but not one that both loads and stores.  */
#define TARGET_SPLIT_READ_MODIFY_WRITE (tune == DUAL_ISSUE)

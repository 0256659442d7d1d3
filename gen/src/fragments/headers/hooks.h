/* Macros and templates of GCC that reach into its own data.  Declared as functions, they become hooks.  */

const real_value *CONST_DOUBLE_REAL_VALUE (const_rtx x);
long CONST_DOUBLE_LOW (const_rtx x);
long CONST_DOUBLE_HIGH (const_rtx x);
tree_node *SYMBOL_REF_DECL (const_rtx symbol);
tree_node *MEM_EXPR (const_rtx memory);
tree_node *REG_EXPR (const_rtx reg);
int MEM_ALIAS_SET (const_rtx memory);
bool MEM_SIZE_KNOWN_P (const_rtx memory);
poly_int64 MEM_SIZE (const_rtx memory);
void MEM_COPY_ATTRIBUTES (rtx to, const_rtx from);
unsigned REG_NREGS (const_rtx reg);
unsigned ORIGINAL_REGNO (const_rtx reg);
unsigned REGNO_POINTER_ALIGN (unsigned number);
int LABEL_NUSES (const_rtx label);
void set_LABEL_NUSES (rtx label, int count);
int INSN_ADDRESSES (int uid);
bool INSN_ADDRESSES_SET_P (void);
bool HONOR_NANS (machine_mode mode);
bool HONOR_SNANS (machine_mode mode);
bool HONOR_INFINITIES (machine_mode mode);
bool HONOR_SIGNED_ZEROS (machine_mode mode);
bool HONOR_SIGN_DEPENDENT_ROUNDING (machine_mode mode);
const real_format *REAL_MODE_FORMAT (machine_mode mode);
rtx gen_lowpart (machine_mode mode, rtx x);
int get_attr_length (rtx insn);

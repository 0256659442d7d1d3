/* The macros of GCC and of its host that a port's sources use, and whose own definitions reach into
   GCC's data or are not read.  No later definition replaces these.  */

#define va_arg(list, type) (*(type *) ((list += 8) - 8))
#define va_end(list) ((void) 0)
#define va_copy(to, from) (to = from)
#define offsetof(type, member) ((size_t) &((type *) 0)->member)
#define alloca xmalloc
#define ACONCAT(parts) concat parts
/* A fragment's text never changes, so there a copy is the text itself.  A source may write to one.  */
#undef xstrdup
#undef ggc_strdup
#define ggc_strdup xstrdup
#define ASTRDUP xstrdup
#define GGC_RESIZEVEC(type, old, count) ((type *) xrealloc (old, (count) * sizeof (type)))
#define obstack_init(pile) ((void) (pile)->finish ())
#define obstack_free(pile, from) obstack_init (pile)
#define obstack_grow(pile, bytes, count) (pile)->grow (bytes, count)
#define obstack_1grow(pile, byte) ((void) (pile)->m_bytes.safe_push (byte))
#define obstack_blank(pile, count) (pile)->grow (xmalloc (count), count)
#define obstack_copy0(pile, bytes, count) (obstack_grow (pile, bytes, count), obstack_1grow (pile, 0), (pile)->finish ())
#define obstack_finish(pile) (pile)->finish ()
#define EOF (-1)
#define LONG_MAX HOST_WIDE_INT_MAX
#define LONG_MIN HOST_WIDE_INT_MIN
#define ULONG_MAX HOST_WIDE_INT_M1U
#define INT8_MAX 127
#define INT8_MIN (-128)
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT8_MAX 255
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define UINT16_MAX USHRT_MAX
#define INT64_MAX HOST_WIDE_INT_MAX
#define UINT64_MAX HOST_WIDE_INT_M1U
#define PRIi64 "li"
#define PRIX64 "lX"
#define PRIx32 "x"
#define HOST_LONG_FORMAT "l"
#define HOST_WIDE_INT_PRINT_DEC_C "%ldL"
#define HOST_WIDE_INT_PRINT_HEX_PURE "%lx"
#define HOST_WIDE_INT_PRINT_PADDED_HEX "%016lx"
#define HOST_WIDE_INT_PRINT_DOUBLE_HEX "0x%lx%016lx"
#define CHECKING_P 0
#define flag_checking 0
#define STATIC_ASSERT(test)
#define MEM_STAT_DECL
#define CXX_MEM_STAT_INFO
#define PASS_MEM_STAT
#define MEM_STAT_INFO
#define ALONE_CXX_MEM_STAT_INFO
#define ALONE_MEM_STAT_DECL
#define _(text) text
#define N_(text) text
#define G_(text) text
#define CONST_CAST(type, x) ((type) (x))
#define CONST_CAST2(type, from, x) ((type) (x))
#define CONST_CAST_RTX(x) ((rtx) (x))
#define CONST_CAST_TREE(x) ((tree) (x))
#undef gcc_checking_assert
#define gcc_checking_assert(test) ((void) 0)

#define ISDIGIT(c) ((unsigned) (unsigned char) (c) - '0' < 10)
#define ISUPPER(c) ((unsigned) (unsigned char) (c) - 'A' < 26)
#define ISLOWER(c) ((unsigned) (unsigned char) (c) - 'a' < 26)
#define ISALPHA(c) __is_letter (c)
#define ISALNUM(c) __is_letter_or_digit (c)
#define ISXDIGIT(c) (__digit_value (c) < 16)
#define ISSPACE(c) __is_space (c)
#define ISPRINT(c) ((unsigned) (unsigned char) (c) - ' ' < 95)
#define TOLOWER(c) __to_lower (c)
#define TOUPPER(c) __to_upper (c)

/* Nothing is dumped, and no source is being compiled.  */
#define dump_file ((FILE *) 0)
#define dump_flags 0
#define timevar_push(timer) ((void) 0)
#define timevar_pop(timer) ((void) 0)
#define dump_enabled_p() false
#define dump_stack_clash_frame_info(...) ((void) 0)
#define asm_out_file ((FILE *) 1)
#define stderr ((FILE *) 2)
#define input_location 0
#define UNKNOWN_LOCATION 0
#define LOCATION_FILE(location) ""
#define fatal_insn(message, insn) (error ("%s", message), gcc_unreachable ())
#define fatal_insn_not_found(insn) fatal_insn ("unrecognizable insn", insn)

/* No symbol has a declaration, and nothing has attributes.  */
#define NULL_TREE ((tree) 0)
#define SYMBOL_REF_DECL(symbol) NULL_TREE
#define SYMBOL_REF_CONSTANT(symbol) NULL_TREE
#define MEM_EXPR(memory) NULL_TREE
#define REG_EXPR(reg) NULL_TREE
#define DECL_ATTRIBUTES(node) NULL_TREE
#define TYPE_NAME(node) NULL_TREE
#define TREE_PURPOSE(node) NULL_TREE
#define TYPE_ATTRIBUTES(node) NULL_TREE
#define DECL_FUNCTION_SPECIFIC_TARGET(node) NULL_TREE
#define lookup_attribute(...) NULL_TREE
#define maybe_get_identifier(name) NULL_TREE
#define get_identifier(name) NULL_TREE
#define build_decl(...) NULL_TREE
#define build_function_type_list(...) NULL_TREE
#define mark_referenced(identifier) ((void) 0)
#define error_mark_node NULL_TREE
#define DECL_NAME(node) NULL_TREE
#define IDENTIFIER_POINTER(node) ((const char *) 0)
#define TREE_STRING_POINTER(node) ((const char *) 0)
#define TREE_OPERAND(node, index) NULL_TREE
#define handled_component_p(node) false
#define DECL_INITIAL(node) NULL_TREE
#define DECL_SECTION_NAME(node) ((const char *) 0)
#define VAR_P(node) false
#define DECL_WEAK(node) false
#define DECL_ONE_ONLY(node) false
#define DECL_EXTERNAL(node) false
#define DECL_STATIC_CHAIN(node) false
#define DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(node) false
#define TREE_PUBLIC(node) false
#define TREE_READONLY(node) false
#define TREE_NOTHROW(node) false
#define TREE_THIS_VOLATILE(node) false
#define DECL_RTL(node) __function_rtl ()
#define build_target_option_node(...) NULL_TREE
#define target_option_default_node __ignored_tree
#define target_option_current_node __ignored_tree

#define reg_renumber __renumbering
#define GET_RTX_FORMAT(code) rtx_format_of (code)
#define REAL_MODE_FORMAT(mode) __format_of (mode)
#define REAL_EXP(value) real_exponent (value)
#define REG_NOTE_KIND(link) __reg_note_kind (link)

#define virtual_cfa_rtx gen_rtx_REG (Pmode, FIRST_PSEUDO_REGISTER + 4)
#define return_address_pointer_rtx gen_rtx_REG (Pmode, RETURN_ADDRESS_POINTER_REGNUM)
#define CONST_VECTOR_NPATTERNS(x) __encoding (x).npatterns ()
#define CONST_VECTOR_NELTS_PER_PATTERN(x) __encoding (x).nelts_per_pattern ()
#define CONST_VECTOR_DUPLICATE_P(x) (CONST_VECTOR_NELTS_PER_PATTERN (x) == 1)
#define CONST_VECTOR_STEPPED_P(x) (CONST_VECTOR_NELTS_PER_PATTERN (x) == 3)
#define NOTE_KIND(note) __note_kind (note)
#define INSN_ADDRESSES_FREE() machdesc_forget_places ()
#define INSN_ADDRESSES_NEW(insn, address) machdesc_place_insn (INSN_UID (insn), address)
#define insn_current_address INSN_ADDRESSES (INSN_UID (current_output_insn))
#define INSN_LOCATION(insn) XINT (insn, 4)
#define XCINT(x, field, code) XINT (x, field)
#define XCEXP(x, field, code) XEXP (x, field)
#define XCVECEXP(x, field, index, code) XVECEXP (x, field, index)
#define XCVECLEN(x, field, code) XVECLEN (x, field)
#define CONST_MODE_SIZE const
#define CONST_MODE_NUNITS const
#define CONST_MODE_PRECISION const
#define CONST_MODE_UNIT_SIZE const
#define CONST_MODE_BASE_ALIGN const
#define CONST_MODE_IBIT const
#define CONST_MODE_FBIT const
#define CONST_MODE_MASK const
#define GCC_VERSION 12002

/* What a back end here does not have: blocks of symbols, a graph of basic blocks, equivalences for
   the older allocator, and jump tables that shortening has narrowed.  */
#define SYMBOL_REF_BLOCK(symbol) ((struct object_block *) 0)
#define SYMBOL_REF_BLOCK_OFFSET(symbol) (-1L)
#define BLOCK_FOR_INSN(insn) ((basic_block) 0)
#define reg_equiv_mem(number) NULL_RTX
#define reg_equiv_address(number) NULL_RTX
#define reg_equiv_constant(number) NULL_RTX
#define reg_equiv_memory_loc(number) NULL_RTX
#define ADDR_DIFF_VEC_FLAGS(table) addr_diff_vec_flags ()
#define in_section ((section *) 0)
#define df true
#define DF_REG_DEF_COUNT(number) __definition_count (number)
#define PROP_rtl_split_insns (1 << 17)

#define FOR_EACH_SUBRTX(iterator, array, x, which) \
  for (__subrtx_iterator iterator (x, __SUBRTX_##which); !iterator.at_end (); iterator.next ())
#define FOR_EACH_SUBRTX_VAR FOR_EACH_SUBRTX
#define FOR_EACH_SUBRTX_PTR(iterator, array, x, which) \
  for (__subrtx_place_iterator iterator (x, __SUBRTX_##which); !iterator.at_end (); iterator.next ())

#define FOR_EACH_MODE_IN_CLASS(mode, class) \
  for (mode = __narrowest_mode (class); mode != VOIDmode; mode = GET_MODE_WIDER_MODE (mode))
#define FOR_EACH_MODE_FROM(mode, first) for (mode = (first); mode != VOIDmode; mode = GET_MODE_WIDER_MODE (mode))
#define FOR_EACH_WIDER_MODE(mode, first) FOR_EACH_MODE_FROM (mode, GET_MODE_WIDER_MODE (first))
#define FOR_EACH_MODE(mode, first, end) for (mode = (first); mode != (end); mode = GET_MODE_WIDER_MODE (mode))
#define FOR_EACH_MODE_UNTIL(mode, end) FOR_EACH_MODE (mode, __narrowest_mode (GET_MODE_CLASS (end)), end)
#define vector_element_size(size, count) (exact_div (size, count).to_constant ())
#define GET_CLASS_NARROWEST_MODE(class) __narrowest_mode (class)

#define FOR_EACH_VEC_ELT(all, index, element) for (index = 0; (all).iterate (index, &(element)); ++(index))
#define vNULL {}

// A GCC plugin that writes each insn before machine reorg to $ASKED, and what GCC says of it to $ANSWERS.
// attributes.def, which `attributes` makes from the port's insn-attr.h, lists what to ask.
#define IN_TARGET_CODE 1
#include "gcc-plugin.h"
#include "backend.h"
#include "rtl.h"
#include "tree.h"
#include "memmodel.h"
#include "tm_p.h"
#include "emit-rtl.h"
#include "insn-config.h"
#include "insn-attr.h"
#include "recog.h"
#include "context.h"
#include "diagnostic.h"
#include "print-rtl.h"
#include "tree-pass.h"
#include <setjmp.h>

int plugin_is_GPL_compatible;
static FILE *asked, *answers;
static long count;
static sigjmp_buf no_answer;
static const pass_data data = {RTL_PASS, "ask-attributes", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

// A port may abort when it is asked for an attribute that means nothing for an insn. That is no answer.
template <typename Question> static void ask(const char *name, Question question) {
  auto usual = global_dc->internal_error;
  global_dc->internal_error = [](diagnostic_context *context, const char *, va_list *) {
    context->lock = 0;
    siglongjmp(no_answer, 1);
  };
  if (!sigsetjmp(no_answer, 1)) fprintf(answers, "\t%s=%ld", name, (long)question());
  global_dc->internal_error = usual;
}

struct ask_attributes : rtl_opt_pass {
  ask_attributes() : rtl_opt_pass(data, g) {}
  unsigned execute(function *) override {
    auto_vec<rtx_insn *> insns;
    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
      if (NONDEBUG_INSN_P(insn) && recog_memoized(insn) >= 0) insns.safe_push(insn);
    for (unsigned at = 0; at < insns.length(); at++) {
      rtx_insn *insn = insns[at];
      print_rtl_single(asked, insn);
      // Operands that this insn lacks must not be left over from another.
      for (rtx &operand : recog_data.operand) operand = pc_rtx;
      extract_constrain_insn(insn);
      fprintf(answers, "%d", MAX(which_alternative, 0));
#define ATTRIBUTE(NAME) ask(#NAME, [&] { return get_attr_##NAME(insn); });
#define CONSTANT(NAME, ...) ask("const " #NAME, [] { return __VA_ARGS__; });
#include "attributes.def"
      ask("length", [&] { return insn_default_length(insn); });
      ask("(min-length)", [&] { return insn_min_length(insn); });
      ask("(reservation)", [&] { return internal_dfa_insn_code(insn); });
#if DELAY_SLOTS
      ask("(slots)", [&] { return num_delay_slots(insn); });
      // Each insn with a slot is tried with those around it, by their line in the answers.
      for (unsigned other = MAX(at, 8) - 8; num_delay_slots(insn) && other < MIN(at + 8, insns.length()); other++)
        fprintf(answers, "\t%ld=%d%d%d", count + other, eligible_for_delay(insn, 0, insns[other], 0),
                eligible_for_annul_true(insn, 0, insns[other], 0), eligible_for_annul_false(insn, 0, insns[other], 0));
#endif
      fputc('\n', answers);
    }
    count += insns.length();
    return 0;
  }
};

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  asked = fopen(getenv("ASKED"), "w");
  answers = fopen(getenv("ANSWERS"), "w");
  register_pass_info where = {new ask_attributes, "*free_cfg", 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, NULL, &where);
  return 0;
}

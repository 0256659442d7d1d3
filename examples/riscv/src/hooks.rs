//! All that `riscv.md` needs from outside to recognize, measure and print insns.

use machdesc_rt::vocabulary::{FLOAT_MODE_P, Pointer, Text};
use machdesc_rt::{Code, ModeId, RegisterClass, Rtx};

use crate::machine::Hooks;
use crate::machine::constants::UNSPECV_GPR_SAVE;
use crate::{Riscv, Target, addresses, assembly, constants};

fn print(cx: &Target, out: &mut String, x: Rtx, text: Option<String>) -> Result<(), String> {
    text.map(|text| out.push_str(&text)).ok_or_else(|| format!("cannot print {}", cx.display(x)))
}

impl Hooks for Riscv {
    fn is_legitimate_address(&self, cx: &Target, mode: ModeId, address: Rtx) -> bool {
        addresses::is_legitimate(cx, mode, address)
    }

    fn is_legitimate_constant(&self, cx: &Target, _: ModeId, x: Rtx) -> bool {
        // `lui` and `addi` make any 32-bit number.
        cx.rtl().as_int(x).is_some_and(|value| i32::try_from(value).is_ok())
            || constants::cost(cx, x).is_some()
    }

    fn is_operand_register(&self, _: &Target, _: u32, _: ModeId) -> bool {
        true
    }

    fn is_in_class(&self, _: &Target, class: RegisterClass, number: u32, _: ModeId) -> bool {
        addresses::is_in_class(class.0 as i32, number)
    }

    fn print_operand(
        &self,
        cx: &Target,
        out: &mut String,
        x: Rtx,
        letter: Option<char>,
    ) -> Result<(), String> {
        print(cx, out, x, assembly::operand(cx, x, letter))
    }

    fn print_address(&self, cx: &Target, out: &mut String, address: Rtx) -> Result<(), String> {
        print(cx, out, address, assembly::address(cx, address))
    }

    fn riscv_symbolic_constant_p(&self, cx: &Target, x: Rtx, kind: Pointer<'_, i32>) -> bool {
        constants::symbol_kind(cx, x).map(|found| kind[0].set(found)).is_some()
    }

    fn riscv_split_symbol_type(&self, cx: &Target, kind: i32) -> bool {
        constants::is_split(cx, kind)
    }

    fn subreg_lowpart_p(&self, cx: &Target, x: Rtx) -> i32 {
        (!cx.rtl().is(x, Code::Subreg) || cx.rtl().subreg_offset(x).constant == 0).into()
    }

    fn riscv_gpr_save_operation_p(&self, cx: &Target, parallel: Rtx) -> bool {
        let (rtl, mut parts) = (cx.rtl(), cx.rtl().elements(parallel, 0));
        parts.next().is_some_and(|it| {
            rtl.is(it, Code::UnspecVolatile) && rtl.int_field(it, 1) == UNSPECV_GPR_SAVE
        }) && parts.all(|it| matches!(rtl.code(it), Code::Use | Code::Clobber))
    }

    fn HONOR_SIGNED_ZEROS(&self, cx: &Target, mode: ModeId) -> bool {
        FLOAT_MODE_P(cx.rtl(), mode) && !self.ignores_signed_zeros
    }

    fn HONOR_SNANS(&self, cx: &Target, mode: ModeId) -> bool {
        FLOAT_MODE_P(cx.rtl(), mode) && self.honors_signaling_nans
    }

    fn riscv_split_const_insns(&self, cx: &Target, x: Rtx) -> i32 {
        constants::cost_of_halves(cx, x)
    }

    fn riscv_load_store_insns(&self, cx: &Target, memory: Rtx, insn: Rtx) -> i32 {
        addresses::access_cost(cx, memory, insn)
    }

    fn riscv_output_move(&self, cx: &Target, destination: Rtx, source: Rtx) -> Text {
        assembly::move_template(cx, destination, source).into()
    }

    fn riscv_output_return(&self, _: &Target) -> Text {
        "ret".into()
    }
}

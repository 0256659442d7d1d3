//! Integers and symbols, and how many instructions it takes to load one.

use machdesc_rt::vocabulary::{SYMBOL_REF_FLAGS, is_uniform_constant};
use machdesc_rt::{Code, Rtx};

use crate::Target;
use crate::machine::constants::UNSPEC_ADDRESS_FIRST;
use crate::machine::header::*;
use crate::options::has_flag;

/// The bits of a symbol's flags that say that it is defined in this module, and how it is thread-local.
const IS_LOCAL: u32 = 1 << 1;
const THREAD_LOCAL_MODEL: u32 = 7 << 3;
/// An integer that takes more instructions than this is loaded from memory.
const MOST_INSTRUCTIONS: i32 = 3;

/// Whether `value` fits the 12 bits of an I-type instruction.
pub(crate) fn is_immediate(value: i64) -> bool {
    (-2048..2048).contains(&value)
}

/// The fewest of `addi`, `lui`, `xori` and shifts that make `value`, if `most` will do.
fn integer_cost(value: i64, most: i32) -> Option<i32> {
    if is_immediate(value) || value == i64::from(value as i32 & !0xfff) {
        return (most >= 1).then_some(1);
    }
    let (low, spare) = (value << 52 >> 52, value.leading_zeros());
    let before_last = [
        value.wrapping_sub(low),
        value ^ low,
        value >> value.trailing_zeros(),
        value >> value.trailing_zeros().saturating_sub(12),
        value << spare,
        value << spare | ((1 << spare) - 1),
    ];
    let earlier = before_last.into_iter().filter(|&it| it != value && most > 1);
    earlier.filter_map(|it| integer_cost(it, most - 1)).min().map(|cost| cost + 1)
}

/// `x` as a symbol or a label, and the offset from it.
pub(crate) fn split_offset(cx: &Target, x: Rtx) -> (Rtx, i64) {
    let rtl = cx.rtl();
    let x = if rtl.is(x, Code::Const) { rtl.exp(x, 0) } else { x };
    let offset = rtl.as_int(rtl.exp(x, 1)).filter(|_| rtl.is(x, Code::Plus));
    offset.map_or((x, 0), |offset| (rtl.exp(x, 0), offset))
}

/// The `SYMBOL_…` kind of relocation that reaches the constant `x`, if one does.
pub(crate) fn symbol_kind(cx: &Target, x: Rtx) -> Option<i32> {
    let (rtl, (base, offset)) = (cx.rtl(), split_offset(cx, x));
    let flags = if rtl.is(base, Code::SymbolRef) { SYMBOL_REF_FLAGS(rtl, base) } else { IS_LOCAL };
    let kind = match rtl.code(base) {
        _ if !rtl.code(x).is_constant() => return None,
        Code::Unspec => Some((rtl.int_field(base, 1) - UNSPEC_ADDRESS_FIRST) as i32)
            .filter(|it| (0..=SYMBOL_TLS_GD).contains(it))?,
        Code::SymbolRef if flags & THREAD_LOCAL_MODEL != 0 => SYMBOL_TLS,
        Code::SymbolRef if cx.options().flag_pic != 0 && flags & IS_LOCAL == 0 => SYMBOL_GOT_DISP,
        Code::SymbolRef | Code::LabelRef if cx.options().riscv_cmodel == CM_MEDLOW => {
            SYMBOL_ABSOLUTE
        }
        Code::SymbolRef | Code::LabelRef => SYMBOL_PCREL,
        _ => return None,
    };
    // An entry of the GOT holds the address of the symbol itself.
    let takes_offset = matches!(kind, SYMBOL_ABSOLUTE | SYMBOL_PCREL | SYMBOL_TLS_LE);
    (offset == 0 || (takes_offset && i32::try_from(offset).is_ok())).then_some(kind)
}

/// Whether the compiler, and not the assembler, parts such a symbol into its high and low bits.
pub(crate) fn is_split(cx: &Target, kind: i32) -> bool {
    kind == SYMBOL_TLS_LE
        || (has_flag(cx, MASK_EXPLICIT_RELOCS) && matches!(kind, SYMBOL_ABSOLUTE | SYMBOL_PCREL))
}

/// The instructions that give the address of such a symbol; `None` if it takes a call.
pub(crate) fn symbol_cost(kind: i32) -> Option<i32> {
    match kind {
        SYMBOL_ABSOLUTE | SYMBOL_PCREL => Some(2),
        SYMBOL_TLS_LE | SYMBOL_GOT_DISP => Some(3),
        _ => None,
    }
}

/// The instructions that load the constant `x`; `None` if it is better kept in memory.
#[inline(never)] // So that the common case of `is_legitimate_constant` stays small.
pub(crate) fn cost(cx: &Target, x: Rtx) -> Option<i32> {
    let rtl = cx.rtl();
    match rtl.code(x) {
        Code::ConstInt => integer_cost(rtl.int_field(x, 0), MOST_INSTRUCTIONS),
        Code::ConstDouble | Code::ConstVector => {
            is_uniform_constant(rtl, x, rtl.mode(x), 0).then_some(1)
        }
        Code::High => is_split(cx, symbol_kind(cx, rtl.exp(x, 0))?).then_some(1),
        _ => match (symbol_kind(cx, x), split_offset(cx, x)) {
            (Some(kind), _) => symbol_cost(kind),
            (None, (_, 0)) => None,
            (None, (base, offset)) => Some(cost(cx, base)? + integer_cost(offset, 8)?),
        },
    }
}

/// The instructions that load a 64-bit constant into two 32-bit registers.
pub(crate) fn cost_of_halves(cx: &Target, x: Rtx) -> i32 {
    let bits = cx.rtl().int_field(x, 0);
    [bits as i32, (bits >> 32) as i32]
        .into_iter()
        .filter_map(|half| integer_cost(half.into(), MOST_INSTRUCTIONS))
        .sum()
}

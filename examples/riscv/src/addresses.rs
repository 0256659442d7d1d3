//! Registers and addresses.

use machdesc_rt::{Code, ModeId, Rtx};

use crate::Target;
use crate::constants::{is_immediate, is_split, symbol_cost, symbol_kind};
use crate::machine::header::*;
use crate::options::{has_flag, word_size};

pub(crate) fn is_integer_register(number: u32) -> bool {
    number < 32
}

pub(crate) fn is_float_register(number: u32) -> bool {
    (32..64).contains(&number)
}

/// Whether the register `number` is in `class`. A sibling call must leave alone all that the
/// callee reads or that the caller saves, and `jalr` takes `ra` and `t0` for a return.
pub(crate) fn is_in_class(class: i32, number: u32) -> bool {
    match class {
        SIBCALL_REGS => matches!(number, 6..=7 | 10..=17 | 28..=31),
        JALR_REGS => matches!(number, 6..=31),
        GR_REGS => is_integer_register(number),
        FP_REGS => is_float_register(number),
        FRAME_REGS => matches!(number, 64..=65),
        _ => class == ALL_REGS,
    }
}

pub(crate) fn size_of(cx: &Target, mode: ModeId) -> i64 {
    cx.rtl().modes()[mode].size.constant
}

#[inline(always)]
fn is_base(cx: &Target, x: Rtx) -> bool {
    let rtl = cx.rtl();
    rtl.as_reg(x)
        .or_else(|| rtl.as_reg(rtl.exp(x, 0)).filter(|_| rtl.is(x, Code::Subreg)))
        .is_some_and(|number| !is_float_register(number))
}

/// Whether loads and stores can reach every word of a value of `mode` at `address`.
pub(crate) fn is_legitimate(cx: &Target, mode: ModeId, address: Rtx) -> bool {
    let rtl = cx.rtl();
    let (base, offset) = (rtl.exp(address, 0), rtl.exp(address, 1));
    let last_word = || (size_of(cx, mode) - word_size(cx)).max(0);
    match rtl.code(address) {
        Code::Plus => {
            // No value has more than 32 bytes, so most offsets are good for any mode.
            let reaches =
                |it| is_immediate(it) && (is_immediate(it + 32) || is_immediate(it + last_word()));
            rtl.as_int(offset).is_some_and(reaches) && is_base(cx, base)
        }
        // Only alignment keeps the later words from carrying into the high part.
        Code::LoSum => {
            is_base(cx, base)
                && symbol_kind(cx, offset).is_some_and(|kind| is_split(cx, kind))
                && (last_word() == 0 || has_flag(cx, MASK_STRICT_ALIGN))
        }
        Code::ConstInt => is_immediate(rtl.int_field(address, 0)),
        _ => is_base(cx, address),
    }
}

/// The instructions that `insn` is counted as for its access to `memory`.
pub(crate) fn access_cost(cx: &Target, memory: Rtx, insn: Rtx) -> i32 {
    let rtl = cx.rtl();
    let (mode, address) = (rtl.mode(memory), rtl.exp(memory, 0));
    if !is_legitimate(cx, mode, address) {
        // The assembler makes the address.
        return 3;
    }
    let is_float = |x| rtl.as_reg(x).is_some_and(is_float_register);
    let is_one_access = size_of(cx, mode) <= 8 && rtl.children(rtl.pattern(insn)).any(is_float);
    let words = if is_one_access {
        1
    } else {
        (size_of(cx, mode) as u32).div_ceil(word_size(cx) as u32).max(1)
    };
    let symbol = symbol_kind(cx, rtl.exp(address, 1)).filter(|_| rtl.is(address, Code::LoSum));
    words as i32 + symbol.and_then(symbol_cost).map_or(0, |cost| cost - 1)
}

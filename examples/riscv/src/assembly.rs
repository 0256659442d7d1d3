//! Operands and moves in the assembler's syntax.

use machdesc_rt::vocabulary::{XSTR, is_uniform_constant};
use machdesc_rt::{Code, Rtx};

use crate::Target;
use crate::addresses::{is_float_register, size_of};
use crate::constants::{is_immediate, split_offset, symbol_kind};
use crate::machine::header::*;
use crate::options::has_flag;

const REGISTERS: &str = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 \
    t3 t4 t5 t6 ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 \
    fs9 fs10 fs11 ft8 ft9 ft10 ft11";

/// The text of `x` for a `%` code with `letter`.
pub(crate) fn operand(cx: &Target, x: Rtx, letter: Option<char>) -> Option<String> {
    let rtl = cx.rtl();
    // C11's orderings: relaxed, consume, acquire, release, both, sequential.
    let ordering = || rtl.as_int(x).map(|model| model & 0x7fff);
    Some(match (letter, rtl.code(x)) {
        (Some('h'), Code::High) => relocated(cx, rtl.exp(x, 0), true)?,
        (Some('h'), _) => relocated(cx, x, true)?,
        (Some('R'), _) => relocated(cx, x, false)?,
        (Some('C'), code) => code.name().into(),
        (Some('A'), _) => if matches!(ordering()?, 0 | 3) { "" } else { ".aq" }.into(),
        (Some('F'), _) => if ordering()? >= 3 { "fence iorw,ow; " } else { "" }.into(),
        (Some('i'), code) => if code == Code::Reg { "" } else { "i" }.into(),
        (Some('S'), _) => rtl.as_int(x)?.trailing_zeros().to_string(),
        (Some('T'), _) => rtl.as_int(x)?.trailing_ones().to_string(),
        (Some('z'), _) if is_uniform_constant(rtl, x, rtl.mode(x), 0) => "zero".into(),
        (_, Code::Reg) => REGISTERS.split_whitespace().nth(rtl.as_reg(x)? as usize)?.into(),
        (_, Code::Mem) => address(cx, rtl.exp(x, 0))?,
        _ => constant(cx, x)?,
    })
}

pub(crate) fn address(cx: &Target, x: Rtx) -> Option<String> {
    let (rtl, register) = (cx.rtl(), |x| operand(cx, x, None));
    Some(match rtl.code(x) {
        Code::Reg => format!("0({})", register(x)?),
        Code::Plus => format!("{}({})", constant(cx, rtl.exp(x, 1))?, register(rtl.exp(x, 0))?),
        Code::LoSum => {
            format!("{}({})", relocated(cx, rtl.exp(x, 1), false)?, register(rtl.exp(x, 0))?)
        }
        Code::ConstInt => format!("{}(zero)", constant(cx, x)?),
        _ => constant(cx, x)?,
    })
}

fn constant(cx: &Target, x: Rtx) -> Option<String> {
    let (rtl, (base, offset)) = (cx.rtl(), split_offset(cx, x));
    let name = match rtl.code(base) {
        Code::ConstInt => rtl.as_int(base)?.to_string(),
        Code::SymbolRef => XSTR(rtl, base, 0).trim_start_matches('*').into(),
        Code::LabelRef => constant(cx, rtl.exp(base, 0))?,
        Code::CodeLabel => format!(".L{}", rtl.label_number(base)),
        Code::Unspec => constant(cx, rtl.elements(base, 0).next()?)?,
        _ => return None,
    };
    Some(if offset == 0 { name } else { format!("{name}{offset:+}") })
}

/// The high 20 or the low 12 bits of a symbol.
fn relocated(cx: &Target, x: Rtx, is_high: bool) -> Option<String> {
    let family = match symbol_kind(cx, x)? {
        SYMBOL_ABSOLUTE => "",
        SYMBOL_PCREL => "pcrel_",
        SYMBOL_TLS_LE => "tprel_",
        _ => return None,
    };
    Some(format!("%{family}{}({})", if is_high { "hi" } else { "lo" }, constant(cx, x)?))
}

/// The template that moves `source`, operand 1, to `destination`, operand 0.
pub(crate) fn move_template(cx: &Target, destination: Rtx, source: Rtx) -> String {
    let rtl = cx.rtl();
    let is_float = |x| rtl.as_reg(x).is_some_and(is_float_register);
    let size = size_of(cx, rtl.mode(if rtl.is(source, Code::Mem) { source } else { destination }));
    let width = ["b", "h", "w", "d"][(size.ilog2() as usize).min(3)];
    let precision = if size == 8 { "d" } else { "s" };
    let is_zero = is_uniform_constant(rtl, source, rtl.mode(source), 0);
    let is_too_wide = size == 8 && !has_flag(cx, MASK_64BIT);
    match (rtl.code(destination), rtl.code(source)) {
        (Code::Mem, _) if is_float(source) => format!("fs{width}\t%1,%0"),
        (_, Code::Mem) if is_float(destination) => format!("fl{width}\t%0,%1"),
        _ if is_float(destination) && is_float(source) => format!("fmv.{precision}\t%0,%1"),
        _ if is_too_wide && is_float(destination) && is_zero => "fcvt.d.w\t%0,x0".into(),
        _ if is_too_wide => "#".into(),
        _ if is_float(destination) => format!("fmv.{width}.x\t%0,%z1"),
        _ if is_float(source) => format!("fmv.x.{width}\t%0,%1"),
        (Code::Mem, _) => format!("s{width}\t%z1,%0"),
        (_, Code::Mem) => format!("l{width}{}\t%0,%1", if size < 4 { "u" } else { "" }),
        (_, Code::High) => "lui\t%0,%h1".into(),
        (_, Code::Reg | Code::ConstDouble) => "mv\t%0,%z1".into(),
        (_, Code::ConstInt) if sets_one_high_bit(cx, rtl.int_field(source, 0)) => {
            "bseti\t%0,zero,%S1".into()
        }
        (_, Code::ConstInt) => "li\t%0,%1".into(),
        _ if symbol_kind(cx, source) == Some(SYMBOL_GOT_DISP) => "la\t%0,%1".into(),
        _ => "lla\t%0,%1".into(),
    }
}

/// Whether only Zbs can make `value` in one instruction.
fn sets_one_high_bit(cx: &Target, value: i64) -> bool {
    let is_plain = is_immediate(value) || value == i64::from(value as i32 & !0xfff);
    cx.options().riscv_zb_subext & MASK_ZBS != 0 && value.count_ones() == 1 && !is_plain
}

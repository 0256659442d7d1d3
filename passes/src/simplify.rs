//! Puts expressions into the one form that patterns are written for.
//!
//! Where operands commute, operations come first and constants last, as in GCC. Constants are
//! folded, a sum has at most one, and the low part of an operation is the operation on low parts.
//! No rule drops an operand, so none can lose a volatile read.

use machdesc_rt::{Code, CodeClass, ModeId, Poly, Rtl, Rtx};

/// `x` with `value` in place of each read of `register`, simplified.
pub fn replace(rtl: &Rtl, x: Rtx, register: u32, value: Rtx) -> Rtx {
    let (code, mode, first) = (rtl.code(x), rtl.mode(x), rtl.exp(x, 0));
    match code {
        Code::Reg if rtl.as_reg(x) == Some(register) => return value,
        Code::Reg | Code::ConstInt | Code::SymbolRef | Code::LabelRef => return x,
        Code::Clobber if rtl.is(first, Code::Reg) => return x,
        Code::Set if !rtl.is(first, Code::Mem) => {
            return rtl.set(first, replace(rtl, rtl.exp(x, 1), register, value));
        }
        _ => {}
    }
    let new = rtl.map_children(x, |child| replace(rtl, child, register, value));
    match code.class() {
        _ if new == x => x,
        _ if code == Code::Subreg && is_low_part(rtl, x) => {
            low_part(rtl, mode, rtl.exp(new, 0), rtl.mode(first))
        }
        CodeClass::Unary => unary(rtl, code, mode, rtl.exp(new, 0), rtl.mode(first)),
        CodeClass::Binary | CodeClass::Commutative if code != Code::Compare => {
            binary(rtl, code, mode, rtl.exp(new, 0), rtl.exp(new, 1))
        }
        _ => new,
    }
}

fn bits(rtl: &Rtl, mode: ModeId) -> i64 {
    rtl.modes()[mode].precision.constant
}

/// Only little-endian low parts are simplified; others stay as subregs.
fn is_low_part(rtl: &Rtl, subreg: Rtx) -> bool {
    let inner = rtl.mode(rtl.exp(subreg, 0));
    rtl.subreg_offset(subreg) == Poly::default() && bits(rtl, rtl.mode(subreg)) <= bits(rtl, inner)
}

fn integer(rtl: &Rtl, mode: ModeId, value: i64) -> Rtx {
    rtl.const_int(rtl.modes().truncate(value, mode))
}

fn unsigned(rtl: &Rtl, mode: ModeId, value: i64) -> i64 {
    if bits(rtl, mode) < 64 { value & ((1 << bits(rtl, mode)) - 1) } else { value }
}

/// The part of `x`, a value of mode `from`, that a subreg of `mode` at offset 0 names.
pub fn low_part(rtl: &Rtl, mode: ModeId, x: Rtx, from: ModeId) -> Rtx {
    let (code, first) = (rtl.code(x), rtl.exp(x, 0));
    let narrowed = |field| low_part(rtl, mode, rtl.exp(x, field), from);
    match code {
        _ if mode == from => x,
        Code::ConstInt => integer(rtl, mode, rtl.int_field(x, 0)),
        Code::Mem => {
            let part = rtl.shallow_copy(x);
            rtl.set_mode(part, mode);
            part
        }
        Code::Subreg if is_low_part(rtl, x) => low_part(rtl, mode, first, rtl.mode(first)),
        Code::SignExtend | Code::ZeroExtend if bits(rtl, rtl.mode(first)) < bits(rtl, mode) => {
            rtl.unary(code, mode, first)
        }
        Code::SignExtend | Code::ZeroExtend => low_part(rtl, mode, first, rtl.mode(first)),
        Code::Neg | Code::Not => unary(rtl, code, mode, narrowed(0), mode),
        Code::Plus | Code::Minus | Code::And | Code::Ior | Code::Xor => {
            binary(rtl, code, mode, narrowed(0), narrowed(1))
        }
        Code::Ashift
            if rtl.as_int(rtl.exp(x, 1)).is_some_and(|it| (0..bits(rtl, mode)).contains(&it)) =>
        {
            binary(rtl, code, mode, narrowed(0), rtl.exp(x, 1))
        }
        // No pattern takes the subreg of anything else but a register, so this cannot match.
        _ => rtl.subreg(mode, x, Poly::default()),
    }
}

/// `(code:mode x)`, where `x` is a value of mode `from`.
pub fn unary(rtl: &Rtl, code: Code, mode: ModeId, x: Rtx, from: ModeId) -> Rtx {
    match (code, rtl.as_int(x), rtl.code(x)) {
        (Code::Neg, Some(value), _) => integer(rtl, mode, value.wrapping_neg()),
        (Code::Not, Some(value), _) => integer(rtl, mode, !value),
        (Code::SignExtend, Some(_), _) => x,
        (Code::ZeroExtend, Some(value), _) => integer(rtl, mode, unsigned(rtl, from, value)),
        (Code::Neg, _, Code::Neg) | (Code::Not, _, Code::Not) => rtl.exp(x, 0),
        (Code::SignExtend, _, inner @ (Code::SignExtend | Code::ZeroExtend))
        | (Code::ZeroExtend, _, inner @ Code::ZeroExtend) => rtl.unary(inner, mode, rtl.exp(x, 0)),
        _ => rtl.unary(code, mode, x),
    }
}

/// `(code:mode left right)`.
pub fn binary(rtl: &Rtl, code: Code, mode: ModeId, left: Rtx, right: Rtx) -> Rtx {
    if !rtl.modes()[mode].class.is_scalar_int() {
        return rtl.binary(code, mode, left, right);
    }
    if code == Code::Plus {
        return sum(rtl, mode, left, right);
    }
    let Some(constant) = rtl.as_int(right) else {
        let swaps = code.class() == CodeClass::Commutative && rank(rtl, left) > rank(rtl, right);
        return if swaps {
            binary(rtl, code, mode, right, left)
        } else {
            rtl.binary(code, mode, left, right)
        };
    };
    if let Some(value) = rtl.as_int(left).and_then(|it| fold(rtl, code, mode, it, constant)) {
        return integer(rtl, mode, value);
    }
    let power = Some(constant).filter(|&it| it > 0 && it.count_ones() == 1);
    match (code, constant, power.map(|it| rtl.const_int(it.trailing_zeros().into()))) {
        (Code::Minus, ..) => sum(rtl, mode, left, integer(rtl, mode, constant.wrapping_neg())),
        (Code::Ior | Code::Xor | Code::Ashift | Code::Ashiftrt | Code::Lshiftrt, 0, _)
        | (Code::Mult | Code::Div | Code::Udiv, 1, _)
        | (Code::And, -1, _) => left,
        // So that `a[i + 1]` is an index and a displacement.
        (Code::Ashift, 1..=3, _)
            if rtl.is(left, Code::Plus) && rtl.is(rtl.exp(left, 1), Code::ConstInt) =>
        {
            let shifted = |field| binary(rtl, code, mode, rtl.exp(left, field), right);
            sum(rtl, mode, shifted(0), shifted(1))
        }
        (Code::Mult, _, Some(shift)) => rtl.binary(Code::Ashift, mode, left, shift),
        (Code::Udiv, _, Some(shift)) => rtl.binary(Code::Lshiftrt, mode, left, shift),
        (Code::Umod, _, Some(_)) => rtl.binary(Code::And, mode, left, rtl.const_int(constant - 1)),
        (Code::And | Code::Ior | Code::Xor, ..)
            if rtl.is(left, code) && rtl.is(rtl.exp(left, 1), Code::ConstInt) =>
        {
            let both = binary(rtl, code, mode, rtl.exp(left, 1), right);
            binary(rtl, code, mode, rtl.exp(left, 0), both)
        }
        _ => rtl.binary(code, mode, left, right),
    }
}

/// Of two operands that commute, the one of lower rank is first.
fn rank(rtl: &Rtl, x: Rtx) -> u8 {
    match rtl.code(x) {
        Code::ConstInt => 2,
        Code::Reg | Code::Subreg | Code::Mem | Code::SymbolRef | Code::Const => 1,
        _ => 0,
    }
}

fn fold(rtl: &Rtl, code: Code, mode: ModeId, left: i64, right: i64) -> Option<i64> {
    let count = Some(right).filter(|count| (0..bits(rtl, mode).min(64)).contains(count));
    Some(match code {
        Code::Minus => left.wrapping_sub(right),
        Code::Mult => left.wrapping_mul(right),
        Code::And => left & right,
        Code::Ior => left | right,
        Code::Xor => left ^ right,
        Code::Ashift => left << count?,
        Code::Ashiftrt => left >> count?,
        Code::Lshiftrt => (unsigned(rtl, mode, left) as u64 >> count?) as i64,
        _ => return None,
    })
}

/// The terms of a sum, by kind.
#[derive(Default)]
struct Terms {
    variables: Vec<Rtx>,
    symbol: Option<Rtx>,
    offset: i64,
}

impl Terms {
    fn add(&mut self, rtl: &Rtl, x: Rtx) {
        match rtl.code(x) {
            Code::Plus | Code::Const => rtl.children(x).for_each(|term| self.add(rtl, term)),
            Code::ConstInt => self.offset = self.offset.wrapping_add(rtl.int_field(x, 0)),
            Code::SymbolRef if self.symbol.is_none() => self.symbol = Some(x),
            _ => self.variables.push(x),
        }
    }
}

fn sum(rtl: &Rtl, mode: ModeId, left: Rtx, right: Rtx) -> Rtx {
    let mut terms = Terms::default();
    terms.add(rtl, left);
    terms.add(rtl, right);
    terms.variables.sort_by_key(|&term| rank(rtl, term));
    let plus = |left, right| rtl.binary(Code::Plus, mode, left, right);
    let offset = Some(integer(rtl, mode, terms.offset)).filter(|&it| rtl.as_int(it) != Some(0));
    let constant = match (terms.symbol, offset) {
        (Some(symbol), Some(offset)) => Some(rtl.unary(Code::Const, mode, plus(symbol, offset))),
        (symbol, offset) => symbol.or(offset),
    };
    terms.variables.into_iter().chain(constant).reduce(plus).unwrap_or(rtl.const_int(0))
}

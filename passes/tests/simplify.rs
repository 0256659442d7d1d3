//! Simplifying an expression never changes its value.

use machdesc_passes::simplify;
use machdesc_rt::{Code, ModeClass, ModeId, ModeInfo, Modes, Poly, Rtl, Rtx};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const BYTE: ModeId = ModeId(1);
const WORD: ModeId = ModeId(2);

fn arena() -> Rtl {
    let whole = |constant| Poly { constant, scaled: 0 };
    let mode = |(id, name, class, bytes): (ModeId, &str, ModeClass, i64)| ModeInfo {
        name: name.into(),
        class,
        size: whole(bytes),
        precision: whole(8 * bytes),
        lanes: whole(1),
        inner: id,
        wider: None,
        alignment: 1,
        size_is_pending: false,
    };
    let modes = [
        (ModeId::VOID, "VOID", ModeClass::Random, 0),
        (BYTE, "QI", ModeClass::Int, 1),
        (WORD, "SI", ModeClass::Int, 4),
    ];
    Rtl::new(Modes::new(modes.map(mode).into()))
}

/// An expression of mode `WORD`.
#[derive(Clone, Debug)]
enum Expr {
    Register(u32),
    Constant(i32),
    Unary(Code, Box<Expr>),
    /// The low byte, extended.
    Extended(Code, Box<Expr>),
    Binary(Code, Box<Expr>, Box<Expr>),
}

fn expr() -> impl Strategy<Value = Expr> {
    use Code::*;
    use proptest::sample::select;
    let constant = prop_oneof![-2..9, select(&[127, 128, 255, 256, i32::MAX, i32::MIN][..])];
    let leaf = prop_oneof![(0..3u32).prop_map(Expr::Register), constant.prop_map(Expr::Constant)];
    leaf.prop_recursive(3, 12, 2, |inner| {
        let binary = select(&[Plus, Minus, Mult, And, Ior, Xor, Ashift, Ashiftrt, Lshiftrt, Udiv, Umod][..]);
        let inner = inner.prop_map(Box::new);
        prop_oneof![
            1 => (select(&[Neg, Not][..]), inner.clone()).prop_map(|(code, x)| Expr::Unary(code, x)),
            1 => (select(&[SignExtend, ZeroExtend][..]), inner.clone()).prop_map(|(code, x)| Expr::Extended(code, x)),
            4 => (binary, inner.clone(), inner).prop_map(|(code, a, b)| Expr::Binary(code, a, b)),
        ]
    })
}

fn build(rtl: &Rtl, expr: &Expr) -> Rtx {
    match expr {
        &Expr::Register(number) => rtl.reg(WORD, number),
        &Expr::Constant(value) => rtl.const_int(value.into()),
        Expr::Unary(code, x) => rtl.unary(*code, WORD, build(rtl, x)),
        Expr::Extended(code, x) => {
            rtl.unary(*code, WORD, rtl.subreg(BYTE, build(rtl, x), Poly::default()))
        }
        Expr::Binary(code, a, b) => rtl.binary(*code, WORD, build(rtl, a), build(rtl, b)),
    }
}

/// `None` where a shift or a division has no value.
fn evaluate(rtl: &Rtl, x: Rtx, registers: [i32; 3]) -> Option<i32> {
    let part = |field| evaluate(rtl, rtl.exp(x, field), registers);
    let value = match rtl.code(x) {
        Code::Reg => registers[rtl.as_reg(x)? as usize],
        Code::ConstInt => rtl.as_int(x)? as i32,
        Code::Subreg | Code::SignExtend => part(0)?,
        Code::ZeroExtend => part(0)? & 0xff,
        Code::Neg => part(0)?.wrapping_neg(),
        Code::Not => !part(0)?,
        code => match (code, part(0)?, part(1)?) {
            (Code::Plus, a, b) => a.wrapping_add(b),
            (Code::Minus, a, b) => a.wrapping_sub(b),
            (Code::Mult, a, b) => a.wrapping_mul(b),
            (Code::And, a, b) => a & b,
            (Code::Ior, a, b) => a | b,
            (Code::Xor, a, b) => a ^ b,
            (Code::Ashift, a, b) => a.checked_shl(b as u32)?,
            (Code::Ashiftrt, a, b) => a.checked_shr(b as u32)?,
            (Code::Lshiftrt, a, b) => (a as u32).checked_shr(b as u32)? as i32,
            (Code::Udiv, a, b) => (a as u32).checked_div(b as u32)? as i32,
            (Code::Umod, a, b) => (a as u32).checked_rem(b as u32)? as i32,
            _ => panic!("unexpected {code:?}"),
        },
    };
    Some(if rtl.mode(x) == BYTE { (value as i8).into() } else { value })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn replacing_a_register_keeps_the_value(outer in expr(), inner in expr(), registers in [-40..40, 0..32, i32::MIN..i32::MAX]) {
        let rtl = arena();
        let (outer, inner) = (build(&rtl, &outer), build(&rtl, &inner));
        let replaced = evaluate(&rtl, inner, registers).map(|it| [it, registers[1], registers[2]]);
        if let Some(expected) = replaced.and_then(|registers| evaluate(&rtl, outer, registers)) {
            let merged = simplify::replace(&rtl, outer, 0, inner);
            prop_assert_eq!(evaluate(&rtl, merged, registers), Some(expected));
        }
    }
}

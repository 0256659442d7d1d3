//! Which alternative do an insn's operands meet?
//!
//! Before allocation a pseudo or a scratch meets any register constraint, since it can still be
//! given a register that does. After it, operands must be exactly what is asked.

use super::{register_class, satisfies_constraint};
use crate::attributes::is_enabled;
use crate::tables::{Choice, Operand};
use crate::{
    Code, CodeClass, ConstraintId, Evaluator, Frame, Match, RegisterClass, Rtl, Rtx, Truth,
};

/// The first enabled alternative that the operands meet; 0 for a pattern without constraints.
/// `None` if there is none, or if the evaluator cannot tell which is first.
pub fn choose_alternative(
    cx: &(impl Evaluator + ?Sized),
    found: &Match,
    insn: Rtx,
) -> Option<usize> {
    let alternatives = 0..cx.tables().alternative_count(found.insn).max(1);
    let mut fits = alternatives
        .map(|alternative| (alternative, fits_alternative(cx, found, insn, alternative)));
    let (alternative, truth) = fits.find(|(_, truth)| truth.is_possible())?;
    truth.is_sure().then_some(alternative)
}

/// Whether `alternative` is enabled and the operands meet it.
pub fn fits_alternative(
    cx: &(impl Evaluator + ?Sized),
    found: &Match,
    insn: Rtx,
    alternative: usize,
) -> Truth {
    let tables = cx.tables();
    let choice_of = |operand: &Operand| tables[operand.choices].alternatives.get(alternative);
    let operands = tables.operands(found.insn).iter().enumerate();
    let choices = operands.filter_map(|(number, operand)| Some((number, choice_of(operand)?)));
    let frame =
        Frame { operands: &found.operands, insn, alternative: Some(alternative), ..Frame::EMPTY };

    let overwrites_input = |(written, choice): (usize, &Choice)| {
        let Some(register) =
            cx.rtl().as_reg(found.operands[written]).filter(|_| choice.early_clobber)
        else {
            return false;
        };
        choices.clone().any(|(number, other)| {
            let is_tied = number == written || other.same_as == Some(written as u8);
            let mentions = &mut |x| cx.rtl().as_reg(x) == Some(register);
            !is_tied && cx.rtl().any_within(found.operands[number], mentions)
        })
    };
    is_enabled(cx, found.insn, &frame)
        .and(|| {
            Truth::all(choices.clone().map(|(number, choice)| meets(cx, found, number, choice)))
        })
        .and(|| {
            !Truth::from(choices.clone().any(overwrites_input)).and(|| cx.is_after_allocation())
        })
}

fn meets(cx: &(impl Evaluator + ?Sized), found: &Match, number: usize, choice: &Choice) -> Truth {
    if choice.constraints.is_empty() && choice.same_as.is_none() && choice.register_name.is_none() {
        return Truth::Yes;
    }
    let rtl = cx.rtl();
    let op = constrained_part(rtl, found.operands[number]);
    let is_same =
        |other: u8| same_place(rtl, op, constrained_part(rtl, found.operands[usize::from(other)]));
    let is_named = |name: &str| match rtl.as_reg(op) {
        Some(register) => cx.is_register_named(register, name),
        None => Truth::No,
    };
    Truth::from(choice.same_as.is_some_and(is_same))
        .or(|| {
            choice
                .register_name
                .as_deref()
                .map_or(Truth::No, |name| is_unallocated(cx, op).or(|| is_named(name)))
        })
        .or(|| {
            Truth::any(
                choice.constraints.iter().map(|&constraint| meets_constraint(cx, constraint, op)),
            )
        })
}

fn meets_constraint(cx: &(impl Evaluator + ?Sized), constraint: ConstraintId, op: Rtx) -> Truth {
    let takes_registers =
        || register_class(cx, constraint).map(|class| class != RegisterClass::NONE).into();
    satisfies_constraint(cx, constraint, op).or(|| is_unallocated(cx, op).and(takes_registers))
}

fn is_unallocated(cx: &(impl Evaluator + ?Sized), op: Rtx) -> Truth {
    let needs_register = match cx.rtl().code(op) {
        Code::Reg => cx.is_pseudo(op),
        code => (code == Code::Scratch).into(),
    };
    needs_register.and(|| !cx.is_after_allocation())
}

/// What a constraint applies to: it looks through one unary operation, and through a subreg.
fn constrained_part(rtl: &Rtl, op: Rtx) -> Rtx {
    let op = if rtl.code(op).class() == CodeClass::Unary { rtl.exp(op, 0) } else { op };
    if rtl.is(op, Code::Subreg) { rtl.exp(op, 0) } else { op }
}

/// Whether a digit constraint is met. A register is the same in any mode, and an address that
/// changes its register is the same as that register.
fn same_place(rtl: &Rtl, a: Rtx, b: Rtx) -> bool {
    let base = |address| match rtl.code(address).class() {
        CodeClass::AutoIncrement => rtl.exp(address, 0),
        _ => address,
    };
    match (rtl.code(a), rtl.code(b)) {
        (Code::Reg, Code::Reg) => rtl.as_reg(a) == rtl.as_reg(b),
        (Code::Mem, Code::Mem) => {
            rtl.mode(a) == rtl.mode(b) && rtl.equal(base(rtl.exp(a, 0)), base(rtl.exp(b, 0)))
        }
        _ => rtl.equal(a, b),
    }
}

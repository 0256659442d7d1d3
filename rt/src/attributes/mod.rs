//! The attributes of insns, their lengths and their delay slots.
//!
//! An answer is `None` if the insn matches no pattern, or if it hangs on something that the
//! evaluator cannot tell.

mod query;
mod tables;

pub use query::{Addresses, Query};
pub use tables::*;

use crate::pipeline::ReservationId;
use crate::{Code, Evaluator, Frame, InsnId, Match, Rtx, Truth};

/// The value of `attribute` for `insn`, which may be nil if the attribute is constant.
pub fn value(cx: &(impl Evaluator + ?Sized), attribute: AttributeId, insn: Rtx) -> Option<i64> {
    if insn.is_nil() { Query::constants(cx) } else { Query::new(cx, insn)? }.value(attribute)
}

/// The first `define_insn_reservation` whose test `insn` passes.
pub fn reservation(cx: &(impl Evaluator + ?Sized), insn: Rtx) -> Option<ReservationId> {
    Query::new(cx, insn)?.reservation()
}

/// Whether the `enabled` attribute allows the alternative in `frame`.
#[inline]
pub fn is_enabled(cx: &(impl Evaluator + ?Sized), insn: InsnId, frame: &Frame<'_>) -> Truth {
    let tables = &cx.tables().attributes;
    let Some(test) = tables.enabled.and_then(|it| tables.expr_of(Some(insn), it)) else {
        return Truth::Yes;
    };
    if let Expr::Constant { value } = tables.exprs[test.index()] {
        return (value != 0).into();
    }
    let query = Query::matched(cx, Match { insn, operands: *frame.operands }, frame.insn);
    query.with_alternative(frame.alternative.unwrap_or(0)).holds(test)
}

/// The length of `insn`; for a branch, the most that it can be. Labels and notes have length 0.
pub fn length(cx: &(impl Evaluator + ?Sized), insn: Rtx) -> Option<i64> {
    measure(cx, insn, cx.tables().attributes.lengths?.most, None)
}

/// The least that the length of `insn` can be, from which branch shortening starts.
pub fn min_length(cx: &(impl Evaluator + ?Sized), insn: Rtx) -> Option<i64> {
    measure(cx, insn, cx.tables().attributes.lengths?.least, None)
}

/// The length of `insn` when insns lie at `addresses`.
pub fn current_length(
    cx: &(impl Evaluator + ?Sized),
    insn: Rtx,
    addresses: &dyn Addresses,
) -> Option<i64> {
    measure(cx, insn, cx.tables().attributes.lengths?.exact, Some(addresses))
}

fn measure(
    cx: &(impl Evaluator + ?Sized),
    insn: Rtx,
    column: AttributeId,
    addresses: Option<&dyn Addresses>,
) -> Option<i64> {
    let rtl = cx.rtl();
    if !rtl.is_instruction(insn) || rtl.is(insn, Code::DebugInsn) {
        return Some(0);
    }
    let pattern = rtl.pattern(insn);
    match rtl.code(pattern) {
        Code::Use | Code::Clobber => return Some(0),
        Code::Sequence => {
            return rtl.elements(pattern, 0).map(|it| measure(cx, it, column, addresses)).sum();
        }
        _ => {}
    }
    // `define_asm_attributes` gives the length of one statement.
    let statements = match query::asm_of(rtl, pattern).and_then(|asm| rtl.text(asm, 0)) {
        Some(text) if text.is_empty() => 0,
        Some(text) => text.split(['\n', ';']).count() as i64,
        None => 1,
    };
    let mut query = Query::new(cx, insn)?;
    if let Some(addresses) = addresses {
        query = query.with_addresses(addresses);
    }
    query.value(column)?.checked_mul(statements)
}

/// When the insn in a delay slot is not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annul {
    /// It is always run.
    Never,
    /// When the branch is taken.
    IfTaken,
    /// When the branch is not taken.
    IfNotTaken,
}

/// The delay slots of one insn.
pub struct DelaySlots<'a, E: ?Sized> {
    cx: &'a E,
    delay: Option<usize>,
    slots: &'a [[ExprId; 3]],
    branches_forward: Option<bool>,
}

impl<'a, E: Evaluator + ?Sized> DelaySlots<'a, E> {
    /// The slots of the insn in `query`.
    pub fn of(cx: &'a E, query: &mut Query<'_, E>) -> Option<Self> {
        let mut tried = cx
            .tables()
            .attributes
            .delays
            .iter()
            .map(|delay| query.holds(delay.applies))
            .enumerate();
        let (delay, truth) =
            tried.find(|it| it.1.is_possible()).unwrap_or((usize::MAX, Truth::Yes));
        truth.is_sure().then(|| DelaySlots::numbered(cx, delay))
    }

    /// The slots of one `define_delay`, counted from 0; none if there are not so many.
    pub fn numbered(cx: &'a E, number: usize) -> Self {
        let delay = cx.tables().attributes.delays.get(number);
        DelaySlots {
            cx,
            delay: delay.map(|_| number),
            slots: delay.map_or(&[], |it| &it.slots),
            branches_forward: None,
        }
    }

    /// The number of the `define_delay` that they come from.
    pub fn delay(&self) -> Option<usize> {
        self.delay
    }

    /// Says which way the branch goes, for `attr_flag`.
    pub fn branching_forward(self, is_forward: bool) -> Self {
        DelaySlots { branches_forward: Some(is_forward), ..self }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// Whether `candidate` can go into `slot`, which counts from 0.
    pub fn accepts(&self, slot: usize, annul: Annul, candidate: Rtx) -> Truth {
        Query::new(self.cx, candidate).map_or(Truth::No, |it| self.accepts_query(slot, annul, it))
    }

    /// [`accepts`](Self::accepts) for a candidate whose match or alternative is known.
    pub fn accepts_query(&self, slot: usize, annul: Annul, mut candidate: Query<'_, E>) -> Truth {
        candidate.branches_forward = self.branches_forward;
        self.slots.get(slot).map_or(Truth::No, |tests| candidate.holds(tests[annul as usize]))
    }
}

/// The delay slots of `insn`, from the first `define_delay` that applies to it.
pub fn delay_slots<E: Evaluator + ?Sized>(cx: &E, insn: Rtx) -> Option<DelaySlots<'_, E>> {
    DelaySlots::of(cx, &mut Query::new(cx, insn)?)
}

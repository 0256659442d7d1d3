//! What an insn's attributes and reservation can be, as far as the description alone tells.

use machdesc_rt::attributes::{AttributeId, Expr, ExprId};
use machdesc_rt::pipeline::ReservationId;
use machdesc_rt::{FragmentId, Truth};
use rustc_hash::FxHashMap;

use crate::model::attributes::{Attributes, Exprs, Folder, Values, ValuesId};
use crate::model::{PatternId, Pool};

/// The choice among all reservations. It is by far the largest expression, but it only sees the
/// values that its attributes can have, and many insns agree on those. Most tests fail on one
/// attribute alone, and are ruled out without being folded.
pub(super) struct ReservationChoice {
    /// Each test, and the number of its reservation. The first that holds is chosen, or else -1.
    arms: Vec<(ExprId, ExprId)>,
    reads: Pool<AttributeId>,
    reads_alternative: bool,
    /// By arm: whether it can hold if an attribute has those values.
    open_arms: FxHashMap<(AttributeId, ValuesId), Vec<bool>>,
    folded: FxHashMap<(Vec<ValuesId>, Option<usize>), ExprId>,
}

impl ReservationChoice {
    pub fn new(attributes: &Attributes, folder: &mut Folder<'_>) -> ReservationChoice {
        let exprs = &mut folder.exprs;
        let tests = attributes.reservation_tests.iter().zip(0..);
        let arms = tests.map(|(&test, number)| (test, exprs.constant(number))).collect();
        let (mut reads, mut reads_alternative) = (Pool::default(), false);
        for &test in &attributes.reservation_tests {
            exprs.walk(test, &mut |expr| {
                reads.extend(expr.attribute());
                reads_alternative |= matches!(expr, Expr::IsAlternative { .. });
            });
        }
        let (open_arms, folded) = Default::default();
        ReservationChoice { arms, reads, reads_alternative, open_arms, folded }
    }

    /// The choice for the alternative that `folder` is at.
    pub fn fold(&mut self, folder: &mut Folder<'_>) -> ExprId {
        let values = self.reads.iter().map(|&attribute| folder.attribute(attribute).1).collect();
        let alternative = folder.alternative().filter(|_| self.reads_alternative);
        *self.folded.entry((values, alternative)).or_insert_with_key(|(values, _)| {
            let mut is_open = vec![true; self.arms.len()];
            for (&attribute, &values) in self.reads.iter().zip(values) {
                let Some(possible @ [_, ..]) = folder.values(values) else { continue };
                let allowed = self.open_arms.entry((attribute, values)).or_insert_with(|| {
                    let tests = self.arms.iter().map(|arm| arm.0);
                    tests.map(|test| allows(&folder.exprs, test, attribute, possible)).collect()
                });
                is_open.iter_mut().zip(allowed).for_each(|(is_open, allowed)| *is_open &= *allowed);
            }
            let open = self.arms.iter().zip(is_open).filter(|it| it.1).map(|it| *it.0);
            folder.first_of(&open.collect::<Vec<_>>(), -1)
        })
    }
}

/// False if `test` demands a value of `attribute` that is not `possible`.
fn allows(exprs: &Exprs, test: ExprId, attribute: AttributeId, possible: &[i64]) -> bool {
    match &exprs[test] {
        Expr::All { tests } => tests.iter().all(|&it| allows(exprs, it, attribute, possible)),
        Expr::Is { attribute: tested, values } if *tested == attribute => {
            possible.iter().any(|value| values.binary_search(value).is_ok())
        }
        _ => true,
    }
}

/// Tells what is possible for each alternative of each insn. An answer may have values that no
/// insn really gets, since tests are taken to be independent, but it never lacks one.
pub(crate) struct Possibilities<'a> {
    attributes: &'a Attributes,
    folder: Folder<'a>,
    choice: ReservationChoice,
}

impl<'a> Possibilities<'a> {
    /// `verdict` gives what is known of each `match_test`.
    pub fn new(attributes: &'a Attributes, verdict: &'a dyn Fn(FragmentId) -> Truth) -> Self {
        let mut folder = Folder::new(attributes, verdict);
        let choice = ReservationChoice::new(attributes, &mut folder);
        Possibilities { attributes, folder, choice }
    }

    /// The attribute that names the CPU: of the constant ones that reservations test, that with
    /// the most values.
    pub fn cpu_attribute(&self) -> Option<AttributeId> {
        let constants = self.choice.reads.iter().filter(|&&it| self.attributes[it].is_constant);
        constants.copied().max_by_key(|&it| self.attributes[it].values.len())
    }

    /// Takes `attribute` to have `value` from now on, in place of what was assumed of it before.
    pub fn assume(&mut self, attribute: AttributeId, value: i64) {
        self.folder.assume(attribute, value);
    }

    /// The values of `attribute`. They are not known for a pattern that is no insn.
    pub fn values(
        &mut self,
        insn: PatternId,
        alternative: usize,
        attribute: AttributeId,
    ) -> Values {
        self.folder.enter(self.attributes.row_of(insn)?, alternative);
        let (_, values) = self.folder.attribute(attribute);
        self.folder.values(values).map(<[i64]>::to_vec)
    }

    /// The reservations, in order. `None` comes first if it can be left without one.
    pub fn reservations(
        &mut self,
        insn: PatternId,
        alternative: usize,
    ) -> Vec<Option<ReservationId>> {
        let Some(row) = self.attributes.row_of(insn) else { return vec![None] };
        self.folder.enter(row, alternative);
        let choice = self.choice.fold(&mut self.folder);
        let numbers = self.folder.values_id(choice);
        let numbers = self.folder.values(numbers).unwrap_or_default();
        numbers.iter().map(|&number| number.try_into().ok().map(ReservationId)).collect()
    }

    /// The reservations whose test can hold for some insn, given what is assumed.
    pub fn applicable_reservations(&mut self) -> Vec<ReservationId> {
        self.folder.enter_any_row();
        let never = self.folder.exprs.constant(0);
        let tests = self.attributes.reservation_tests.iter().enumerate();
        let possible = tests.filter(|&(_, &test)| self.folder.expr(test) != never);
        possible.map(|(index, _)| ReservationId::new(index)).collect()
    }
}

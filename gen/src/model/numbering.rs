//! Which patterns are kept, and their numbers.

use machdesc_rt::{FragmentId, InsnId, Truth};

use super::{Model, PatternId, PatternKind};

/// The patterns whose condition can hold. As in GCC, the others take no number.
#[derive(Debug, Default)]
pub(crate) struct Numbering {
    /// By `PatternId`.
    numbers: Vec<InsnId>,
    /// Insns, expanders and text peepholes, from `InsnId(1)` on.
    insns: Vec<PatternId>,
    pub splits: Vec<PatternId>,
    pub peepholes: Vec<PatternId>,
}

impl Numbering {
    /// Numbers the patterns of `model`, given what is known of each condition.
    pub fn new(model: &Model, verdict: impl Fn(FragmentId) -> Truth) -> Numbering {
        let mut numbering = Numbering::default();
        for (id, pattern) in model.patterns() {
            let mut number = InsnId::NOTHING;
            match pattern.kind {
                _ if pattern.condition.is_some_and(|test| verdict(test) == Truth::No) => {}
                PatternKind::Split => numbering.splits.push(id),
                PatternKind::Peephole => numbering.peepholes.push(id),
                PatternKind::Insn | PatternKind::Expand | PatternKind::TextPeephole => {
                    numbering.insns.push(id);
                    number = InsnId::new(numbering.insns.len());
                }
            }
            numbering.numbers.push(number);
        }
        numbering
    }

    /// The number of `pattern`; [`InsnId::NOTHING`] if it has none.
    pub fn number(&self, pattern: PatternId) -> InsnId {
        self.numbers[pattern.index()]
    }

    /// The pattern with `number`.
    pub fn pattern(&self, number: InsnId) -> Option<PatternId> {
        self.insns.get(number.index().checked_sub(1)?).copied()
    }

    /// The numbered patterns, in order.
    pub fn insns(&self) -> impl ExactSizeIterator<Item = (InsnId, PatternId)> {
        self.insns.iter().enumerate().map(|(index, &pattern)| (InsnId::new(index + 1), pattern))
    }
}

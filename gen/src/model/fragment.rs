//! The pieces of C and Rust in a description, each distinct one once.

use indexmap::IndexMap;
use machdesc_rt::FragmentId;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::expand::{Language, Text};

/// What a fragment is for. It decides the variables that it sees and what it must give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    /// The condition of a pattern: a test of `operands` and `insn`.
    Condition,
    /// A `match_test` in a predicate: a test of `op` and `mode`.
    PredicateTest,
    /// The block of a predicate: statements that return whether `op` passes.
    PredicateBody,
    /// A `match_test` in a constraint: a test of `op`, `mode`, `ival`, `hval`, `lval` and `rval`.
    ConstraintTest,
    /// The class of a register constraint: a value.
    RegisterClass,
    /// The filter of a register constraint: a test of `regno`, the number of `op`. One that looks
    /// at another operand gets that as `insn`, and reads it as `ref_regno` and `ref_mode`.
    RegisterFilter,
    /// A `match_test` in an attribute: a test of `operands`, `insn` and `which_alternative`.
    AttributeTest,
    /// A `symbol_ref` in an attribute: a value, from the same.
    AttributeValue,
    /// The name of a function that says whether a bypass applies to two insns.
    BypassGuard,
    /// Statements that prepare `operands`, and may end in `DONE` or `FAIL`.
    Preparation,
    /// Statements that return a template, from `operands`, `insn` and `which_alternative`.
    Output,
    /// The expression of an `ADJUST_…` row: a value.
    ModeAdjustment,
}

impl Role {
    /// Whether it is statements that may change the operands.
    pub fn is_block(self) -> bool {
        matches!(self, Role::Preparation | Role::Output)
    }
}

/// One piece of C or Rust.
#[derive(Debug)]
pub(crate) struct Fragment {
    pub role: Role,
    pub language: Language,
    /// The code, and the first place where it is written.
    pub text: Text,
}

/// All fragments, by [`FragmentId`].
#[derive(Debug, Default)]
pub(crate) struct FragmentTable(IndexMap<(Role, Language, SmolStr), Fragment, FxBuildHasher>);

impl FragmentTable {
    /// The fragment for `text`, which is added if it is new.
    pub fn add(&mut self, role: Role, language: Language, text: &Text) -> FragmentId {
        let entry = self.0.entry((role, language, text.value.clone()));
        let id = FragmentId::new(entry.index());
        entry.or_insert_with(|| Fragment { role, language, text: text.clone() });
        id
    }

    /// Every fragment, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (FragmentId, &Fragment)> {
        self.0.values().enumerate().map(|(index, fragment)| (FragmentId::new(index), fragment))
    }
}

impl std::ops::Index<FragmentId> for FragmentTable {
    type Output = Fragment;

    fn index(&self, id: FragmentId) -> &Fragment {
        &self.0[id.index()]
    }
}

//! A description, compiled: the data that the generator writes and this crate runs.
//!
//! The layout belongs to one version of the two crates, and is no promise to other programs.

mod operand;
mod pattern;
mod tree;

use alloc::string::String;
use alloc::vec::Vec;

pub use operand::*;
pub use pattern::*;
pub use tree::*;

use crate::attributes::AttributeTables;
use crate::pipeline::PipelineTables;
use crate::recog::{Program, Purpose};
use crate::{ConstraintId, FragmentId, InsnId, ModeId, Modes, PredicateId, Truth};

crate::record! {
    /// Everything that was generated from one description.
    #[derive(Clone, Debug, Default)]
    pub struct Tables {
        /// The modes, as declared.
        pub modes: Modes,
        /// The codes that the description's fork of GCC has added.
        pub fork_codes: Vec<crate::ForkCode>,
        /// The names of `unspec` numbers.
        pub unspec_names: Vec<(String, i64)>,
        /// The names of `unspec_volatile` numbers.
        pub unspec_volatile_names: Vec<(String, i64)>,
        /// The nodes of all patterns, each distinct one once.
        pub shapes: Vec<Shape>,
        /// By [`PredicateId`].
        pub predicates: Vec<Predicate>,
        /// By [`ConstraintId`].
        pub constraints: Vec<Constraint>,
        /// By [`ChoicesId`].
        pub choices: Vec<Choices>,
        /// By [`SignatureId`].
        pub signatures: Vec<Signature>,
        /// By [`TemplateId`].
        pub templates: Vec<Template>,
        /// By [`InsnId`].
        pub insns: Vec<Insn>,
        /// The named ones of `insns`, in order of name.
        pub insns_by_name: Vec<InsnId>,
        /// The `define_split`s, in order.
        pub splits: Vec<Rewrite>,
        /// The `define_peephole2`s, in order.
        pub peepholes: Vec<Rewrite>,
        /// The text of the conditions of `define_insn`s and splits, in order, for messages.
        pub condition_texts: Vec<(FragmentId, String)>,
        /// Finds `insns`.
        pub insn_matcher: Matcher,
        /// Finds `splits`.
        pub split_matcher: Matcher,
        /// Finds `peepholes`, by their first insn.
        pub peephole_matcher: Matcher,
        /// The patterns with standard names, in order of operation and modes.
        pub optabs: Vec<OptabEntry>,
        /// The attributes.
        pub attributes: AttributeTables,
        /// The pipeline models.
        pub pipeline: PipelineTables,
    }

    /// The pattern for one standard operation in particular modes.
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct OptabEntry {
        /// The operation, such as `add` or `zero_extend`.
        pub operation: String,
        /// The modes, in the order in which the pattern's name has them.
        pub modes: Vec<ModeId>,
        /// The pattern.
        pub insn: InsnId,
    }
}

impl Tables {
    /// Changes whenever the encoding does. Generated code checks it when it is compiled.
    pub const FORMAT: u32 = 2;

    /// Reads the bytes that the generator wrote.
    ///
    /// # Panics
    /// If they were damaged since.
    pub fn from_bytes(bytes: &[u8]) -> Tables {
        crate::codec::from_bytes(bytes)
            .expect("the generated tables are damaged: generate them again")
    }

    /// Makes the matchers ready to run, given the conditions that a target's options decide.
    pub fn settle(&mut self, verdict: impl Fn(FragmentId) -> Truth) {
        let program = |matcher, purpose| Program::new(matcher, self, &verdict, purpose);
        [self.insn_matcher.program, self.split_matcher.program, self.peephole_matcher.program] = [
            program(&self.insn_matcher, Purpose::Tables),
            program(&self.split_matcher, Purpose::Tables),
            // A peephole's operands and condition span several insns.
            program(&self.peephole_matcher, Purpose::Listing),
        ];
    }

    /// The pattern called `name`, unless its condition is always false.
    pub fn insn_named(&self, name: &str) -> Option<InsnId> {
        let at = self.insns_by_name.binary_search_by(|&id| self[id].name.as_str().cmp(name));
        at.ok().map(|at| self.insns_by_name[at])
    }

    /// The condition `test` as it is written, on one line.
    pub fn condition_text(&self, test: FragmentId) -> Option<&str> {
        let at = self.condition_texts.binary_search_by_key(&test, |row| row.0).ok()?;
        Some(&self.condition_texts[at].1)
    }

    /// The operands of `insn`.
    pub fn operands(&self, insn: InsnId) -> &[Operand] {
        &self[self[insn].signature].operands
    }

    /// The number of alternatives of `insn`; 0 if it has no constraints.
    pub fn alternative_count(&self, insn: InsnId) -> usize {
        self[self[insn].signature].alternatives
    }
}

macro_rules! indexed_by {
    ($($id:ty => $field:ident: $entry:ty),* $(,)?) => {$(
        impl core::ops::Index<$id> for Tables {
            type Output = $entry;

            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$field[id.index()]
            }
        }
    )*};
}

indexed_by! {
    ShapeId => shapes: Shape,
    PredicateId => predicates: Predicate,
    ConstraintId => constraints: Constraint,
    ChoicesId => choices: Choices,
    SignatureId => signatures: Signature,
    TemplateId => templates: Template,
    InsnId => insns: Insn,
}

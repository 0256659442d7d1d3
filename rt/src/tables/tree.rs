//! The decision tree that narrows all patterns down to a few.

use alloc::vec::Vec;

use super::ShapeId;
use crate::{FragmentId, Rtl, Rtx};

crate::ids! {
    /// A [`Decision`] of a [`Matcher`].
    pub struct DecisionId(u32);
}

crate::record! {
    /// Finds the patterns that an expression could match.
    ///
    /// It is only a filter: the leaf that an expression reaches lists, in the description's order,
    /// every rule that can match it, and maybe some that cannot. Each is then tried in full.
    #[derive(Clone, Debug, Default)]
    pub struct Matcher {
        /// The nodes, each after its children: the root is last. Empty if there is no rule.
        pub decisions: Vec<Decision>,
    }

    /// A node of a [`Matcher`].
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum Decision {
        /// Looks at one property of one sub-expression.
        Switch {
            /// The way from the root to the sub-expression.
            path: Vec<Step>,
            /// What to look at.
            property: Property,
            /// Where each value leads, in order of value.
            cases: Vec<(i64, DecisionId)>,
            /// Where any other leads.
            otherwise: DecisionId,
        },
        /// The rules to try.
        Leaf {
            /// In order.
            rules: Vec<Rule>,
        },
    }

    /// One move down into an expression.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub enum Step {
        /// Into a field.
        Field {
            /// Which.
            index: u8,
        },
        /// Into an element of the vector that is the first field.
        Element {
            /// Which.
            index: u8,
        },
    }

    /// What a [`Decision::Switch`] looks at.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub enum Property {
        /// The code.
        Code,
        /// The mode.
        Mode,
        /// The length of the vector that is the first field.
        Length,
        /// The number in a field.
        Int {
            /// Which field.
            field: u8,
        },
    }

    /// One way to match a pattern.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Rule {
        /// The index of the insn, split or peephole.
        pub pattern: u32,
        /// What must match: the pattern's shape, less `missing_clobbers`.
        pub shape: ShapeId,
        /// The pattern's condition.
        pub condition: Option<FragmentId>,
        /// Whether the condition reads no operand, and so is best tested first.
        pub condition_first: bool,
        /// Whether `shape` has a [`Duplicate`](super::Shape::Duplicate) in it.
        pub has_duplicates: bool,
        /// How many clobbers at the end of the pattern the caller would have to add.
        pub missing_clobbers: u8,
    }
}

impl Matcher {
    /// The rules that `x` could match, in order.
    #[inline]
    pub fn rules_for(&self, rtl: &Rtl, x: Rtx) -> &[Rule] {
        let Some(mut decision) = self.decisions.last() else { return &[] };
        loop {
            match decision {
                Decision::Leaf { rules } => return rules,
                Decision::Switch { path, property, cases, otherwise } => {
                    let value = property.of(rtl, Step::follow(path, rtl, x));
                    let case = cases.binary_search_by_key(&value, |&(value, _)| value);
                    decision = &self.decisions[case.map_or(*otherwise, |at| cases[at].1).index()];
                }
            }
        }
    }
}

impl Step {
    /// Where `path` leads from `x`; nil if `x` has no such part.
    #[inline]
    pub fn follow(path: &[Step], rtl: &Rtl, x: Rtx) -> Rtx {
        path.iter().fold(x, |x, step| match *step {
            Step::Field { index } => rtl.exp(x, index.into()),
            Step::Element { index } => rtl.element(rtl.vector(x, 0), index.into()),
        })
    }
}

impl Property {
    #[inline]
    fn of(self, rtl: &Rtl, x: Rtx) -> i64 {
        match self {
            Property::Code => rtl.code(x) as i64,
            Property::Mode => rtl.mode(x).0.into(),
            Property::Length => rtl.length(rtl.vector(x, 0)) as i64,
            Property::Int { field } => rtl.int_field(x, field.into()),
        }
    }
}

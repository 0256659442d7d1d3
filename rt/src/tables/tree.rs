//! The decision tree that narrows all patterns down to a few.

use alloc::vec::Vec;

use super::ShapeId;
use crate::recog::Program;
use crate::rtl::Words;
use crate::{FragmentId, Rtl, Rtx};

crate::ids! {
    /// A [`Decision`] of a [`Matcher`].
    pub struct DecisionId(u32);
}

crate::record! {
    /// Finds the patterns that an expression could match.
    ///
    /// The leaf that an expression reaches lists, in the description's order, every rule that can
    /// match it, and maybe some that cannot. The program tests what the way there has left open.
    #[derive(Clone, Debug, Default)]
    pub struct Matcher {
        /// The nodes, each after its children: the root is last. Empty if there is no rule.
        pub decisions: Vec<Decision>,
        /// Every rule, in order.
        pub rules: Vec<Rule>,
        /// What runs. [`Tables::settle`](super::Tables::settle) makes it.
        pub program: Program,
    }

    /// A node of a [`Matcher`].
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum Decision {
        /// Looks at one property of one sub-expression.
        Switch {
            /// The way from the root to the sub-expression: at most 7 steps, counting an element
            /// as two, and none to a field above 11 or an element above 254.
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
            /// Their indices, in order.
            rules: Vec<u32>,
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

        /// Whether `shape` has a [`Duplicate`](super::Shape::Duplicate) in it.
        pub has_duplicates: bool,
        /// How many clobbers at the end of the pattern the caller would have to add.
        pub missing_clobbers: u8,
    }
}

impl Property {
    /// Where a node, or for a length its vector, has this: the offset of a word, and the shift and
    /// the mask for its bits.
    pub(crate) fn place(self) -> (u8, u8, u64) {
        match self {
            Property::Code => (0, Words::CODE.0, Words::CODE.1),
            Property::Mode => (0, Words::MODE.0, Words::MODE.1),
            Property::Length => (0, 0, u32::MAX.into()),
            Property::Int { field } => (1 + field, 0, u64::MAX),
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

//! Patterns: the RTL that they match or make, and what they print.

use alloc::string::String;
use alloc::vec::Vec;

use super::SignatureId;
use crate::{Code, FragmentId, ModeId, PredicateId, Rtl, Rtx};

crate::ids! {
    /// A [`Shape`].
    pub struct ShapeId(u32);
    /// A [`Template`].
    pub struct TemplateId(u32);
}

crate::record! {
    /// One node of an RTL template. The same shapes serve to match, to extract and to emit.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum Shape {
        /// RTL written out.
        Node {
            /// Its code.
            code: Code,
            /// Its mode. `VOID` matches any.
            mode: ModeId,
            /// Its fields, as [`Rtl`](crate::Rtl) lays them out.
            fields: Vec<ShapeField>,
        },
        /// `match_operand`, `match_scratch`, `match_operator` or `match_parallel`.
        Operand {
            /// Which of them.
            form: Form,
            /// The operand that it sets.
            number: u8,
            /// The mode that the predicate is given.
            mode: ModeId,
            /// What it accepts; anything, if there is none.
            predicate: Option<PredicateId>,
            /// An operator's operands, or the first elements of a parallel.
            parts: Vec<ShapeId>,
        },
        /// `match_dup`, `match_op_dup` or `match_par_dup`.
        Duplicate {
            /// Which of them.
            form: Form,
            /// The operand that it repeats.
            number: u8,
            /// The mode of an emitted operator; `VOID` keeps the original's.
            mode: ModeId,
            /// An operator's operands, or the first elements of a parallel.
            parts: Vec<ShapeId>,
        },
    }

    /// What kind of thing an operand or its duplicate is.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Form {
        /// A whole expression.
        Plain,
        /// A scratch register.
        Scratch,
        /// An operation whose operands are matched in turn.
        Operator,
        /// A `parallel` of any length.
        Parallel,
    }

    /// One field of a [`Shape::Node`].
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum ShapeField {
        /// A sub-expression.
        Exp {
            /// Its shape.
            shape: ShapeId,
        },
        /// A vector of exactly these.
        Vector {
            /// Their shapes.
            shapes: Vec<ShapeId>,
        },
        /// A number.
        Int {
            /// Its value.
            value: i64,
        },
        /// A string. It is emitted, but as in GCC not matched.
        Text {
            /// Its value.
            text: String,
        },
    }

    /// A `define_insn`, `define_expand` or `define_peephole`.
    #[derive(Clone, Debug, Default)]
    pub struct Insn {
        /// The name, or `*file:line` if it has none.
        pub name: String,
        /// The RTL template. That of a `define_insn` is one shape, a `parallel` if need be.
        pub shapes: Vec<ShapeId>,
        /// When it can be used; always, if there is none.
        pub condition: Option<FragmentId>,
        /// Its operands.
        pub signature: SignatureId,
        /// What is particular to its kind.
        pub body: Body,
    }

    /// What an [`Insn`] does.
    #[derive(Clone, Debug, Default)]
    pub enum Body {
        /// [`InsnId::NOTHING`](crate::InsnId::NOTHING).
        #[default]
        Nothing,
        /// A `define_insn` or `define_peephole` prints.
        Print {
            /// One template for all alternatives, or one for each.
            templates: Vec<TemplateId>,
        },
        /// A `define_expand` emits.
        Expand {
            /// What runs first.
            preparation: Option<FragmentId>,
        },
    }

    /// What to print for an insn.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum Template {
        /// Assembly with `%` codes.
        Text {
            /// The text.
            text: String,
        },
        /// Code that gives such a text.
        Block {
            /// The code.
            fragment: FragmentId,
        },
    }

    /// A `define_split` or `define_peephole2`.
    #[derive(Clone, Debug)]
    pub struct Rewrite {
        /// Where it is written, as `file:line`.
        pub place: String,
        /// The insns that it replaces; for a split, one.
        pub from: Vec<ShapeId>,
        /// The free registers that a peephole asks for.
        pub scratches: Vec<ScratchRequest>,
        /// When it applies.
        pub condition: Option<FragmentId>,
        /// What runs before `to` is emitted.
        pub preparation: Option<FragmentId>,
        /// The insns that it makes.
        pub to: Vec<ShapeId>,
    }

    /// A register that a peephole needs free over some of the insns that it matched.
    #[derive(Clone, Debug)]
    pub struct ScratchRequest {
        /// The operand that it becomes.
        pub number: u8,
        /// Its mode.
        pub mode: ModeId,
        /// The classes that it may come from.
        pub choices: super::ChoicesId,
        /// It must be free from before the insn at this offset…
        pub first: usize,
        /// …to before the insn at this one, which may be the one after the last matched.
        pub last: usize,
    }
}

impl Shape {
    /// The shapes directly within this one.
    pub fn children(&self) -> impl Iterator<Item = ShapeId> {
        let (fields, parts): (&[ShapeField], &[ShapeId]) = match self {
            Shape::Node { fields, .. } => (fields, &[]),
            Shape::Operand { parts, .. } | Shape::Duplicate { parts, .. } => (&[], parts),
        };
        let in_fields = fields.iter().flat_map(|field| match field {
            ShapeField::Exp { shape } => core::slice::from_ref(shape),
            ShapeField::Vector { shapes } => shapes,
            ShapeField::Int { .. } | ShapeField::Text { .. } => &[],
        });
        in_fields.chain(parts).copied()
    }
}

impl Form {
    /// The part of `x` that the part at `index` of an operator or parallel stands for.
    #[inline]
    pub fn part(self, rtl: &Rtl, x: Rtx, index: usize) -> Rtx {
        match self {
            Form::Parallel => rtl.element(rtl.vector(x, 0), index),
            _ => rtl.exp(x, index),
        }
    }
}

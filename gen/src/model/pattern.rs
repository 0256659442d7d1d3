//! Insns, expanders, splits and peepholes.

use std::sync::Arc;

use machdesc_rt::FragmentId;
use machdesc_rt::tables::{self, Form, ScratchRequest, ShapeId, Template};
use smol_str::SmolStr;

use crate::expand::{Definition, Node, Text};

machdesc_rt::ids! {
    /// A [`Pattern`], whether or not its condition can hold.
    pub(crate) struct PatternId(u32);
}

/// The definition that a pattern comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PatternKind {
    Insn,
    Expand,
    /// `define_peephole`, which prints.
    TextPeephole,
    Split,
    /// `define_peephole2`, which rewrites.
    Peephole,
}

impl PatternKind {
    /// Whether its definition starts with a name.
    pub fn has_name(self) -> bool {
        matches!(self, PatternKind::Insn | PatternKind::Expand)
    }
}

/// An insn, expander, split or peephole.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub kind: PatternKind,
    /// The name as written, with its `*`; empty if there is none.
    pub name: Text,
    /// What tables and messages call it: its name, or else `*file:line`.
    pub label: SmolStr,
    pub definition: Arc<Definition>,
    /// What it matches, or what an expander emits: a shape for each insn.
    pub shapes: Vec<ShapeId>,
    /// By number; `None` where a number is not used.
    pub operands: Vec<Option<Operand>>,
    /// The number of alternatives; 0 if there are no constraints.
    pub alternatives: usize,
    /// `None` if it is empty.
    pub condition: Option<FragmentId>,
    /// What it prints: one for all alternatives, or one for each.
    pub templates: Vec<Template>,
    pub preparation: Option<FragmentId>,
    /// What a split or peephole emits.
    pub replacement: Vec<ShapeId>,
    /// The free registers that a peephole asks for.
    pub scratches: Vec<ScratchRequest>,
}

/// One operand of a pattern.
#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub form: Form,
    /// Its mode, predicate and constraints.
    pub data: tables::Operand,
    /// The `match_…` that defines it.
    pub node: Arc<Node>,
}

impl Pattern {
    /// The name of its `gen_…` function and insn code, if it has them.
    pub fn public_name(&self) -> Option<&str> {
        Some(self.name.value.as_str()).filter(|name| !name.is_empty() && !name.starts_with('*'))
    }

    /// How many operands its `gen_…` function takes: up to the last that is not a scratch.
    pub fn argument_count(&self) -> usize {
        let is_argument =
            |operand: &Option<Operand>| operand.as_ref().is_some_and(|it| it.form != Form::Scratch);
        self.operands.iter().rposition(is_argument).map_or(0, |last| last + 1)
    }

    /// Its RTL template as written.
    pub fn written_rtl(&self) -> &[Arc<Node>] {
        self.definition.node.vector(self.kind.has_name().into())
    }

    /// Its `set_attr`s as written.
    pub fn attribute_settings(&self) -> &[Arc<Node>] {
        match self.kind {
            PatternKind::Insn => self.definition.node.vector(4),
            PatternKind::TextPeephole => self.definition.node.vector(3),
            _ => &[],
        }
    }
}

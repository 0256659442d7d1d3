//! Operands whose predicate lets in what no alternative can be made to take.
//!
//! A register allocator can load a value into a register or into memory. If an operand's
//! constraints offer neither, what its predicate takes must meet one of them as it stands.

use machdesc_rt::Code;
use machdesc_rt::tables::{self, ConstraintKind};
use rustc_hash::FxHashMap;

use super::samples::{Sample, Samples};
use super::{Checker, Lint, tests_operands};
use crate::expand::Node;
use crate::model::{Operand, Pattern, PatternKind};

/// Values near the edges of common immediate fields.
const INTEGERS: [i64; 14] = [0, 1, -1, 2, 3, 8, 16, 32, 64, 127, 256, 4096, 65536, -65536];

impl Checker<'_> {
    pub(super) fn constants(&mut self, samples: &Samples) {
        let mut known = FxHashMap::default();
        for (_, pattern) in self.patterns().filter(|(_, it)| it.kind == PatternKind::Insn) {
            for operand in pattern.operands.iter().flatten() {
                let data = operand.data;
                let Some(sample) =
                    *known.entry(data).or_insert_with(|| self.stranded(&data, samples))
                else {
                    continue;
                };
                if tests_operands(self.description, pattern) || is_in_unspec(pattern, operand) {
                    continue;
                }
                let node = &operand.node;
                let message = format!(
                    "`{}` takes {}, but no alternative does",
                    node.str(1),
                    sample.description()
                );
                let warning = Lint::WidePredicate
                    .at(node.field_span(1), message)
                    .with_label(node.field_span(2), "none of these can be reloaded into")
                    .with_help("narrow the predicate, or add an alternative with a register");
                self.report(&pattern.definition, warning);
            }
        }
    }

    /// A value that surely passes the predicate and surely meets no constraint.
    fn stranded(&self, operand: &tables::Operand, samples: &Samples) -> Option<Sample> {
        let model = &self.description.model;
        let choices = &model.choices[operand.choices.index()].alternatives;
        let constraints = || choices.iter().flat_map(|choice| &choice.constraints);
        let is_rigid = |choice: &tables::Choice| {
            let kind =
                |id: &machdesc_rt::ConstraintId| &model.constraints[id.index()].constraint.kind;
            !choice.constraints.is_empty()
                && choice.same_as.is_none()
                && choice.register_name.is_none()
                && choice
                    .constraints
                    .iter()
                    .all(|id| matches!(kind(id), ConstraintKind::Other { .. }))
        };
        if operand.predicate.is_none() || choices.is_empty() || !choices.iter().all(is_rigid) {
            return None;
        }
        [Sample::Register].into_iter().chain(INTEGERS.map(Sample::Integer)).find(|&sample| {
            samples.takes(operand, sample).is_sure()
                && constraints().all(|&id| !samples.meets(id, sample, operand.mode).is_possible())
        })
    }
}

/// No optimiser makes up an `unspec`, and the code that does usually checks its arguments itself.
fn is_in_unspec(pattern: &Pattern, operand: &Operand) -> bool {
    let mut nodes = pattern.written_rtl().iter().flat_map(Node::descendants);
    nodes.any(|it| {
        matches!(it.code, Code::Unspec | Code::UnspecVolatile)
            && it.span.contains(operand.node.span)
    })
}

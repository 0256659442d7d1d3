//! Which fragments each part of a machine runs, so that only those are emitted.

use std::collections::BTreeSet;

use machdesc_rt::tables::{Body, ConstraintKind, Rewrite, Shape, ShapeId, Tables, Template, Test};
use machdesc_rt::{ConstraintId, FragmentId, PredicateId};
use machdesc_source::Span;
use rustc_hash::FxHashSet;

use super::attributes;
use crate::Part;
use crate::description::Description;

/// The fragments that `part` runs itself. What those call in turn is not followed.
pub(crate) fn fragments_of(
    description: &Description,
    tables: &Tables,
    part: Part,
) -> BTreeSet<FragmentId> {
    let mut reach = Reach {
        tables,
        fragments: BTreeSet::new(),
        shapes: FxHashSet::default(),
        predicates: FxHashSet::default(),
    };
    match part {
        Part::Recognition => {
            for insn in tables.insns.iter().filter(|insn| matches!(insn.body, Body::Print { .. })) {
                reach.fragments.extend(insn.condition);
                insn.shapes.iter().for_each(|&shape| reach.shape(shape));
            }
        }
        Part::Constraints => {
            // A standard constraint that no operand has must not cost the user a hook.
            let choices = tables.choices.iter().flat_map(|choices| &choices.alternatives);
            let used = choices.flat_map(|choice| choice.constraints.iter().copied());
            let definitions = description.model.constraints.values().enumerate();
            let defined = definitions
                .filter(|(_, it)| it.span != Span::NONE)
                .map(|(index, _)| ConstraintId::new(index));
            used.chain(defined)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .for_each(|id| reach.constraint(id));
        }
        Part::Output => {
            reach.fragments.extend(tables.templates.iter().filter_map(|template| match template {
                Template::Block { fragment } => Some(*fragment),
                Template::Text { .. } => None,
            }))
        }
        Part::Expansion => {
            for &id in &tables.insns_by_name {
                reach.fragments.extend(tables[id].condition);
                if let Body::Expand { preparation } = tables[id].body {
                    reach.fragments.extend(preparation);
                }
            }
            // Whoever expands asks predicates which operands would do.
            (0..tables.predicates.len()).for_each(|index| reach.predicate(PredicateId::new(index)));
        }
        Part::Rewriting => {
            tables.splits.iter().chain(&tables.peepholes).for_each(|it| reach.rewrite(it))
        }
        Part::Attributes => {}
        Part::Pipelines => {
            reach.fragments.extend(tables.pipeline.bypasses.iter().filter_map(|it| it.guard))
        }
    }
    if matches!(part, Part::Constraints | Part::Attributes | Part::Pipelines) {
        let (fragments, predicates) = attributes::calls(tables, part);
        reach.fragments.extend(fragments);
        predicates.into_iter().for_each(|id| reach.predicate(id));
    }
    reach.fragments
}

struct Reach<'a> {
    tables: &'a Tables,
    fragments: BTreeSet<FragmentId>,
    shapes: FxHashSet<ShapeId>,
    predicates: FxHashSet<PredicateId>,
}

impl Reach<'_> {
    fn rewrite(&mut self, rewrite: &Rewrite) {
        self.fragments.extend(rewrite.condition.into_iter().chain(rewrite.preparation));
        rewrite.from.iter().for_each(|&shape| self.shape(shape));
    }

    fn shape(&mut self, id: ShapeId) {
        if self.shapes.insert(id) {
            let shape = &self.tables[id];
            if let Shape::Operand { predicate: Some(predicate), .. } = shape {
                self.predicate(*predicate);
            }
            shape.children().for_each(|child| self.shape(child));
        }
    }

    fn predicate(&mut self, id: PredicateId) {
        if self.predicates.insert(id) {
            self.test(&self.tables[id].test);
        }
    }

    fn constraint(&mut self, id: ConstraintId) {
        match &self.tables[id].kind {
            ConstraintKind::Register { class, filter } => {
                self.fragments.extend(filter.iter().chain([class]))
            }
            ConstraintKind::Memory { test }
            | ConstraintKind::SpecialMemory { test }
            | ConstraintKind::Address { test }
            | ConstraintKind::Other { test } => self.test(test),
        }
    }

    fn test(&mut self, test: &Test) {
        match test {
            Test::Fragment { fragment } => _ = self.fragments.insert(*fragment),
            Test::Predicate { predicate, .. } => self.predicate(*predicate),
            _ => test.parts().iter().for_each(|part| self.test(part)),
        }
    }
}

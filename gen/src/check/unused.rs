//! What is defined and never used.

use machdesc_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Lint};
use crate::expand::{Field, Node};

/// The ways in which C names a constraint or an attribute.
const PREFIXES: [&str; 3] = ["satisfies_constraint_", "CONSTRAINT_", "get_attr_"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    words.map(|word| PREFIXES.iter().find_map(|it| word.strip_prefix(it)).unwrap_or(word))
}

impl Checker<'_> {
    pub(super) fn unused_iterators(&mut self) {
        for mapping in &self.description.expanded.mappings {
            if !mapping.is_used && mapping.span != Span::NONE {
                let kind = if mapping.is_attribute { "iterator attribute" } else { "iterator" };
                let message = format!("the {kind} `{}` is never used", mapping.name.value);
                self.found.push(Lint::UnusedIterator.at(mapping.name.span, message));
            }
        }
    }

    /// A name counts as used if any file that was read has it a second time, or if iterators
    /// have put it together.
    pub(super) fn unused_definitions(&mut self) {
        let (expanded, model) = (&self.description.expanded, &self.description.model);
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        let written = self.sources.files().iter().flat_map(|file| words(&file.text));
        written.for_each(|word| *counts.entry(word).or_default() += 1);
        let copies = expanded.definitions.iter().filter(|it| !it.bindings.is_empty());
        let fields = copies.flat_map(|it| Node::descendants(&it.node)).flat_map(|it| &it.fields);
        let made: FxHashSet<&str> = fields
            .filter_map(
                |field| if let Field::Text(text) = field { Some(&text.value) } else { None },
            )
            .flat_map(|text| words(text))
            .collect();
        let choices = model.choices.iter().flat_map(|choices| &choices.alternatives);
        let in_operands: FxHashSet<_> =
            choices.flat_map(|it| &it.constraints).map(|it| it.index()).collect();
        let constraints =
            model.constraints.iter().enumerate().filter(|it| !in_operands.contains(&it.0));

        let definitions = (model.predicates.iter().map(|(name, it)| ("predicate", name, it.span)))
            .chain(constraints.map(|(_, (name, it))| ("constraint", name, it.span)))
            .chain(
                model.attributes.definitions.iter().map(|(name, it)| ("attribute", name, it.span)),
            )
            .chain(expanded.constants.iter().map(|(name, it)| ("constant", name, it.span)));
        for (kind, name, span) in definitions.filter(|it| it.2 != Span::NONE) {
            if counts.get(name.as_str()) == Some(&1) && !made.contains(name.as_str()) {
                let message = format!("the {kind} `{name}` is never used");
                self.found.push(Lint::UnusedDefinition.at(span, message));
            }
        }
    }
}

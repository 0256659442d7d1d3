//! The names that a description defines.

use std::collections::BTreeMap;

use machdesc_source::Span;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::description::Description;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Iterator,
    IteratorAttribute,
    Constant,
    Predicate,
    Constraint,
    Attribute,
    Value,
    Pipeline,
    Unit,
    Reservation,
    Pattern,
}

impl Kind {
    /// What people call it, and the protocol's numbers for it as a symbol and as a completion.
    pub fn names(self) -> (&'static str, u8, u8) {
        match self {
            Kind::Iterator => ("iterator", 10, 13),
            Kind::IteratorAttribute => ("iterator attribute", 26, 25),
            Kind::Constant => ("constant", 14, 21),
            Kind::Predicate => ("predicate", 12, 3),
            Kind::Constraint => ("constraint", 25, 24),
            Kind::Attribute => ("attribute", 7, 10),
            Kind::Value => ("attribute value", 22, 20),
            Kind::Pipeline => ("automaton", 2, 9),
            Kind::Unit => ("unit", 8, 5),
            Kind::Reservation => ("reservation", 24, 23),
            Kind::Pattern => ("pattern", 6, 2),
        }
    }
}

#[derive(Debug)]
pub(super) struct Symbol {
    pub name: SmolStr,
    pub kind: Kind,
    /// Its name in the definition; [`Span::NONE`] if it is built in.
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Symbols {
    pub all: Vec<Symbol>,
    by_name: FxHashMap<SmolStr, Vec<usize>>,
    /// Each definition's end, by its start.
    definitions: BTreeMap<u32, u32>,
}

impl Symbols {
    pub fn of(Description { expanded, model, .. }: &Description) -> Symbols {
        let spans = expanded.definitions.iter().map(|it| it.node.span);
        let spans = spans.chain(expanded.mappings.iter().map(|it| it.span));
        let definitions = spans.map(|span| (span.start, span.end)).collect();
        let mut symbols = Symbols { definitions, ..Symbols::default() };
        let mut add = |kind, name: &SmolStr, span| {
            symbols.by_name.entry(name.clone()).or_default().push(symbols.all.len());
            symbols.all.push(Symbol { name: name.clone(), kind, span });
        };
        for it in &expanded.mappings {
            let kind = if it.is_attribute { Kind::IteratorAttribute } else { Kind::Iterator };
            add(kind, &it.name.value, it.name.span);
        }
        expanded.constants.iter().for_each(|(name, it)| add(Kind::Constant, name, it.span));
        model.predicates.iter().for_each(|(name, it)| add(Kind::Predicate, name, it.span));
        model.constraints.iter().for_each(|(name, it)| add(Kind::Constraint, name, it.span));
        for (name, it) in &model.attributes.definitions {
            add(Kind::Attribute, name, it.span);
            it.values.iter().for_each(|value| add(Kind::Value, value, it.span));
        }
        let pipeline = &model.pipeline;
        pipeline.automata.iter().for_each(|(name, &span)| add(Kind::Pipeline, name, span));
        pipeline.units.iter().for_each(|(name, it)| add(Kind::Unit, name, it.span));
        pipeline.reservations.iter().for_each(|(name, it)| add(Kind::Reservation, name, it.span));
        for pattern in model.patterns.iter().filter(|it| it.kind.has_name()) {
            add(Kind::Pattern, &pattern.label, pattern.name.span);
            let overloads = pattern.definition.overload.iter();
            overloads.for_each(|it| add(Kind::Pattern, &it.name, pattern.name.span));
        }
        symbols
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Symbol> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    /// The whole definition that `span` is in.
    pub fn definition_around(&self, span: Span) -> Option<Span> {
        let (&start, &end) = self.definitions.range(..=span.start).next_back()?;
        Some(Span { start, end }).filter(|whole| whole.contains(span) && span != Span::NONE)
    }
}

//! The pages of predicates, constraints, attributes, iterators and pipelines.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use machdesc_source::{Sources, Span};
use rustc_hash::FxHashMap;

use super::patterns::{available, kind};
use super::{Cell, Page, link, plain};
use crate::description::Description;
use crate::model::pipeline::{InsnReservation, Pipeline};

/// How many of the patterns that use something are listed.
const MAX_USERS_SHOWN: usize = 100;

/// The `;;` lines just above `span`, as one paragraph.
pub(super) fn comment_above(span: Span, sources: &Sources) -> String {
    let Some(file) = sources.file(span) else { return String::new() };
    let before = file.text[..file.range(span).start].lines().rev();
    let mut lines: Vec<_> = before.map_while(|line| line.strip_prefix(';')).collect();
    lines.reverse();
    lines.iter().map(|line| line.trim_start_matches(';').trim()).collect::<Vec<_>>().join(" ")
}

struct Pages<'a> {
    sources: &'a Sources,
    /// Each definition's end, by its start.
    definitions: BTreeMap<u32, u32>,
    /// By the kind and name of what they use: the kind and name of each pattern.
    users: FxHashMap<(&'static str, &'a str), IndexSet<(&'static str, &'a str)>>,
}

pub(super) fn pages(description: &Description, sources: &Sources) -> Vec<Page> {
    let Description { expanded, model, .. } = description;
    let spans = expanded.definitions.iter().map(|it| it.node.span);
    let spans = spans.chain(expanded.mappings.iter().map(|it| it.span));
    let definitions = spans.map(|span| (span.start, span.end)).collect();
    let pages = Pages { sources, definitions, users: users(description) };

    let mut all = Vec::new();
    all.extend(model.predicates.iter().map(|(name, it)| {
        let mut page = pages.page("predicate", name, it.span);
        let codes: Vec<_> = it.predicate.codes.iter().map(|code| code.name()).collect();
        if it.span == Span::NONE {
            page.code("Codes that it can take", codes.join(", "));
        }
        page
    }));
    all.extend(model.constraints.iter().map(|(name, it)| {
        let summary = it.documentation.trim_start_matches("@internal").trim().to_owned();
        Page { keywords: summary.clone(), summary, ..pages.page("constraint", name, it.span) }
    }));
    all.extend(model.attributes.definitions.iter().map(|(name, it)| Page {
        keywords: it.values.join(" "),
        ..pages.page("attribute", name, it.span)
    }));
    let mappings = expanded.mappings.iter().filter(|it| it.span != Span::NONE);
    all.extend(mappings.map(|it| pages.page("iterator", &it.name.value, it.name.span)));
    all.extend(
        (0..model.pipeline.automata.len()).map(|index| pages.automaton(&model.pipeline, index)),
    );
    all.extend(
        model
            .pipeline
            .reservations
            .iter()
            .map(|(name, it)| pages.reservation(&model.pipeline, name, it)),
    );
    all
}

fn users(
    description: &Description,
) -> FxHashMap<(&'static str, &str), IndexSet<(&'static str, &str)>> {
    let model = &description.model;
    let mut users: FxHashMap<_, IndexSet<_>> = FxHashMap::default();
    for (_, pattern) in available(description) {
        let mut add = |kind_used, name| {
            users
                .entry((kind_used, name))
                .or_default()
                .insert((kind(pattern), pattern.label.as_str()));
        };
        for operand in pattern.operands.iter().flatten() {
            if let Some(id) = operand.data.predicate {
                add("predicate", model.predicates[id.index()].predicate.name.as_str());
            }
            let choices = model.choices[operand.data.choices.index()].alternatives.iter();
            for id in choices.flat_map(|choice| &choice.constraints) {
                add("constraint", &model.constraints[id.index()].constraint.name);
            }
        }
        let settings = pattern.attribute_settings().iter().filter_map(|it| it.attribute_name());
        settings.for_each(|name| add("attribute", name));
        pattern.definition.bindings.iter().for_each(|it| add("iterator", &it.iterator));
    }
    users
}

impl Pages<'_> {
    /// The page of what is named at `span`: its definition as written, and its users.
    fn page(&self, kind: &'static str, name: &str, span: Span) -> Page {
        let place = self.sources.short_location(span);
        let mut page = Page { kind, name: name.into(), place, ..Page::default() };
        let around = self.definitions.range(..=span.start).next_back();
        let around = around.map(|(&start, &end)| Span { start, end });
        if let Some(whole) = around.filter(|whole| whole.contains(span) && span != Span::NONE) {
            page.summary = comment_above(whole, self.sources);
            page.code("Definition", self.sources.text(whole));
        }
        if let Some((_, users)) = self.users.get_key_value(&(kind, name)) {
            let mut links: Cell =
                users.iter().take(MAX_USERS_SHOWN).map(|(kind, name)| link(kind, name)).collect();
            if users.len() > MAX_USERS_SHOWN {
                links.extend(plain(format!("and {} more", users.len() - MAX_USERS_SHOWN)));
            }
            page.list("Used by", links);
        }
        page
    }

    fn automaton(&self, pipeline: &Pipeline, index: usize) -> Page {
        let (name, &span) = pipeline.automata.get_index(index).expect("the index is in range");
        let mut page = self.page("pipeline", name, span);
        let units = pipeline.units.iter().filter(|(_, unit)| unit.automaton.index() == index);
        let units: Vec<_> = units.map(|(name, _)| name.as_str()).collect();
        page.keywords = units.join(" ");
        page.list("Units", units.into_iter().flat_map(plain).collect());
        let uses_it = |it: &InsnReservation| {
            let mut uses = it.alternatives.iter().flat_map(|it| &it.uses);
            uses.any(|(_, unit)| pipeline.units[unit.index()].automaton.index() == index)
        };
        let rows = pipeline.reservations.iter().filter(|(_, it)| uses_it(it)).map(|(name, it)| {
            vec![
                vec![link("reservation", name)],
                plain(it.latency),
                plain(it.definition.node.str(3)),
            ]
        });
        page.table("Reservations", ["Name", "Latency", "Units"].map(plain).into(), rows.collect());
        page
    }

    fn reservation(&self, pipeline: &Pipeline, name: &str, it: &InsnReservation) -> Page {
        let mut page = self.page("reservation", name, it.span);
        let uses = it.alternatives.iter().flat_map(|it| &it.uses);
        let automata: IndexSet<_> =
            uses.map(|(_, unit)| pipeline.units[unit.index()].automaton).collect();
        let names = automata.iter().filter_map(|id| pipeline.automata.get_index(id.index()));
        page.list("Pipelines", names.map(|(name, _)| link("pipeline", name)).collect());
        let name_of =
            |index: usize| pipeline.reservations.get_index(index).map_or("", |(name, _)| name);
        let bypasses = pipeline
            .bypasses
            .iter()
            .filter(|it| it.producers.iter().any(|id| name_of(id.index()) == name));
        let rows = bypasses.flat_map(|bypass| {
            let guard = if bypass.guard.is_some() { ", if its guard holds" } else { "" };
            let latency = plain(format!("{}{guard}", bypass.latency));
            bypass.consumers.iter().map(move |id| {
                vec![vec![link("reservation", name_of(id.index()))], latency.clone()]
            })
        });
        page.table("Bypasses", ["To", "Latency"].map(plain).into(), rows.collect());
        page
    }
}

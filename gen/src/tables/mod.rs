//! The generators: each a pure function from the model to tables that the runtime runs.

pub(crate) mod attributes;
pub(crate) mod automata;
mod decision;
mod defaults;
mod needs;
mod patterns;
mod predicates;
mod reach;

use std::collections::BTreeSet;

use machdesc_rt::FragmentId;
use machdesc_rt::tables::{Body, OptabEntry, Tables};

pub(crate) use self::needs::Needs;
use crate::Part;
use crate::description::Description;
use crate::expand::Expanded;
use crate::model::StandardNames;

/// The tables for `parts`, ready to run in this program, where no option is known.
pub(crate) fn build(description: &Description, parts: &[Part]) -> Tables {
    let mut tables = encodable(description, parts);
    tables.settle(|_| machdesc_rt::Truth::Unknown);
    tables
}

/// The tables for some parts of a machine, and what those need from outside.
pub(crate) struct Compiled {
    pub tables: Tables,
    pub needs: Needs,
}

/// The tables for `parts`.
pub(crate) fn encodable(description: &Description, parts: &[Part]) -> Tables {
    let model = &description.model;
    let unspec_names = enum_values(&description.expanded, "unspec");
    let mut tables = Tables {
        modes: model.modes.table.clone(),
        fork_codes: description.expanded.fork_codes.clone(),
        unspec_volatile_names: enum_values(&description.expanded, "unspecv")
            .or(unspec_names.clone())
            .unwrap_or_default(),
        unspec_names: unspec_names.unwrap_or_default(),
        predicates: predicates::build(description),
        constraints: model.constraints.values().map(|it| it.constraint.clone()).collect(),
        choices: model.choices.iter().cloned().collect(),
        ..Tables::default()
    };
    let rules = patterns::fill(&mut tables, description, parts);
    let Tables { shapes, predicates, .. } = &tables;
    let has = |part| parts.contains(&part);
    // Neither thread reads what the other writes, so the result does not depend on them.
    let (matchers, others) = std::thread::scope(|scope| {
        let matchers =
            scope.spawn(|| rules.each_ref().map(|it| decision::build(it, shapes, predicates)));
        let has_attributes =
            has(Part::Constraints) || has(Part::Attributes) || has(Part::Pipelines);
        let others = (
            condition_texts(&tables, description),
            if has(Part::Expansion) { optabs(&tables) } else { Vec::new() },
            if has_attributes { attributes::build(description) } else { Default::default() },
            if has(Part::Pipelines) {
                automata::build(&model.pipeline)
            } else {
                Default::default()
            },
        );
        (matchers.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), others)
    });
    [tables.insn_matcher, tables.split_matcher, tables.peephole_matcher] = matchers;
    (tables.condition_texts, tables.optabs, tables.attributes, tables.pipeline) = others;
    tables
}

fn condition_texts(tables: &Tables, description: &Description) -> Vec<(FragmentId, String)> {
    let insns = tables.insns.iter().filter(|insn| matches!(insn.body, Body::Print { .. }));
    let tests = insns.map(|it| it.condition).chain(tables.splits.iter().map(|it| it.condition));
    let row = |test: FragmentId| {
        let words = description.model.fragments[test].text.value.split_whitespace();
        (test, words.collect::<Vec<_>>().join(" "))
    };
    tests.flatten().collect::<BTreeSet<_>>().into_iter().map(row).collect()
}

fn enum_values(expanded: &Expanded, name: &str) -> Option<Vec<(String, i64)>> {
    Some(
        expanded
            .enums
            .get(name)?
            .values
            .iter()
            .map(|it| (it.constant.to_string(), it.value))
            .collect(),
    )
}

/// genopinit: the patterns with standard names.
fn optabs(tables: &Tables) -> Vec<OptabEntry> {
    let names = StandardNames::new(&tables.modes);
    let entry = |&insn: &machdesc_rt::InsnId| {
        let name = names.parse(&tables[insn].name)?;
        Some(OptabEntry { operation: name.operation, modes: name.modes, insn })
    };
    let mut entries: Vec<_> = tables.insns_by_name.iter().filter_map(entry).collect();
    entries.sort();
    entries
}

//! genautomata.
//!
//! 1. Each reservation is cut down to the units of each automaton, and becomes bit masks
//!    ([`rules`]). That is all that the transition function needs.
//! 2. The states are walked with that function, up to a budget.
//! 3. If the walk ends, equal states and equal inputs are merged ([`minimize`]). If not, the rules
//!    themselves are the table, and the runtime walks only the states that a program reaches.

mod minimize;
mod rules;
#[cfg(feature = "cli")]
pub(crate) mod trace;

use machdesc_rt::codec;
use machdesc_rt::pipeline::{
    Automaton, AutomatonId, Bypass, BypassId, Explorer, Input, PipelineTables, QueryUnit,
    Reservation, Rules, Table,
};

pub(crate) use self::rules::{Projection, project};
use crate::model::pipeline::Pipeline;

/// The most states that an automaton can have, before minimisation, and still be built in full.
pub(crate) const STATE_BUDGET: usize = 2000;
/// For each state of the budget, how many words the walk may compare or copy.
const WORK_PER_STATE: usize = 2000;

/// The automata, latencies and bypasses.
pub(crate) fn build(pipeline: &Pipeline) -> PipelineTables {
    build_within(pipeline, STATE_BUDGET)
}

/// [`build`], with another budget of states.
pub(crate) fn build_within(pipeline: &Pipeline, budget: usize) -> PipelineTables {
    let mut tables = PipelineTables::default();
    for (name, reservation) in &pipeline.reservations {
        let (name, latency) = (name.to_string(), reservation.latency);
        tables.reservations.push(Reservation { name, latency, inputs: vec![], bypasses: vec![] });
    }
    for (index, Projection { rules, inputs, .. }) in project(pipeline).into_iter().enumerate() {
        let mut merged: Vec<_> = (0..rules.inputs()).map(Input::new).collect();
        tables.automata.push(match walk(&rules, budget) {
            Some(table) if pipeline.keeps_equal_states => Automaton::Built { table },
            Some(table) => Automaton::Built { table: minimize::minimize(&table, &mut merged) },
            None => Automaton::OnDemand { rules },
        });
        for (reservation, input) in inputs {
            let entry = (AutomatonId::new(index), merged[input.index()]);
            tables.reservations[reservation.index()].inputs.push(entry);
        }
    }
    let mut counts = vec![0; pipeline.automata.len()];
    for (name, unit) in pipeline.units.iter().filter(|(_, unit)| unit.is_query) {
        let (automaton, count) = (unit.automaton, &mut counts[unit.automaton.index()]);
        tables.query_units.push(QueryUnit { name: name.to_string(), automaton, index: *count });
        *count += 1;
    }
    add_bypasses(pipeline, &mut tables);
    tables
}

fn add_bypasses(pipeline: &Pipeline, tables: &mut PipelineTables) {
    // A bypass without a guard is the last resort, wherever it is written.
    let mut in_order: Vec<_> = pipeline.bypasses.iter().collect();
    in_order.sort_by_key(|bypass| bypass.guard.is_none());
    for (index, bypass) in in_order.into_iter().enumerate() {
        for producer in &bypass.producers {
            tables.reservations[producer.index()].bypasses.push(BypassId::new(index));
        }
        let consumers = bypass.consumers.clone();
        tables.bypasses.push(Bypass { latency: bypass.latency, consumers, guard: bypass.guard });
    }
}

/// Every transition, unless there are too many states or they are too large.
fn walk(rules: &Rules, budget: usize) -> Option<Table> {
    let inputs = rules.inputs();
    let work_per_word = inputs + rules.issues.iter().map(Vec::len).sum::<usize>();
    // A state is the offset of its row, in 32 bits.
    let budget = budget.min(i32::MAX as usize / inputs);
    let mut explorer = Explorer::new(rules);
    let mut next = Vec::new();
    while next.len() < explorer.states() * inputs {
        if explorer.states() > budget
            || explorer.size() * work_per_word > budget.saturating_mul(WORK_PER_STATE)
        {
            return None;
        }
        let to = explorer.step(next.len() / inputs, Input::new(next.len() % inputs));
        next.push(to.map_or(Table::BLOCKED, |state| (state * inputs) as u32));
    }
    let reserved = (0..rules.query_units.len()).map(|unit| {
        bits((0..explorer.states()).map(|it| rules.is_reserved(explorer.state(it), unit)))
    });
    Some(Table { inputs, next, reserved: reserved.collect() })
}

/// `flags`, 64 to a word.
fn bits(flags: impl ExactSizeIterator<Item = bool>) -> Vec<u64> {
    let mut words = vec![0; flags.len().div_ceil(64)];
    flags.enumerate().for_each(|(at, flag)| words[at / 64] |= u64::from(flag) << (at % 64));
    words
}

/// The size of one automaton.
pub(crate) struct AutomatonStats<'a> {
    pub name: &'a str,
    pub units: usize,
    /// After minimisation; `None` if it is built on demand.
    pub states: Option<usize>,
    /// What it adds to the generated tables.
    pub bytes: usize,
}

/// The size of each automaton in `tables`, which were built from `pipeline`.
pub(crate) fn stats<'a>(
    pipeline: &'a Pipeline,
    tables: &PipelineTables,
) -> Vec<AutomatonStats<'a>> {
    let automata = pipeline.automata.keys().zip(&tables.automata).enumerate();
    let stats = automata.map(|(index, (name, automaton))| AutomatonStats {
        name,
        units: pipeline.units.values().filter(|unit| unit.automaton.index() == index).count(),
        states: match automaton {
            Automaton::Built { table } => Some(table.states()),
            Automaton::OnDemand { .. } => None,
        },
        bytes: codec::to_bytes(automaton).len(),
    });
    stats.collect()
}

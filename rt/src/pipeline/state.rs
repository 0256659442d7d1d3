//! A pipeline in motion.
//!
//! Each automaton has a table of transitions, whose state is the offset of a row. A built
//! automaton borrows its table. One that is built on demand starts with a single row of
//! [`UNEXPLORED`] and fills it in, so a transition that was taken before costs the same in both.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use super::{
    Automaton, AutomatonId, Explorer, Input, PipelineTables, QueryUnitId, ReservationId, Rules,
    Table,
};

/// A transition that has not been worked out yet.
const UNEXPLORED: u32 = Table::BLOCKED - 1;
/// An automaton that is built on demand starts afresh when it holds more bytes than this.
const CACHE_BYTES: usize = 16 << 20;

/// Which units are reserved, in this cycle and those to come.
#[derive(Clone, Debug)]
pub struct State<'a> {
    tables: &'a PipelineTables,
    /// By `AutomatonId`.
    lanes: Vec<Lane<'a>>,
    /// A bit for each lane, set if it may hold a reservation. Those of other CPUs never do.
    busy: Vec<u64>,
}

/// A [`State`] to come back to. It is far smaller than a clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot(Vec<(AutomatonId, Saved)>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Saved {
    Row(u32),
    /// The rows of an automaton that is built on demand do not outlast its cache.
    Occupancies(Vec<u64>),
}

/// One automaton.
#[derive(Clone, Debug)]
struct Lane<'a> {
    current: u32,
    /// Where a step would lead, until it is known that all automata can take it.
    trial: u32,
    next: Cow<'a, [u32]>,
    explorer: Option<Box<Explorer<'a>>>,
}

impl<'a> State<'a> {
    /// An empty pipeline.
    pub fn new(tables: &'a PipelineTables) -> State<'a> {
        let lane = |automaton: &'a Automaton| match automaton {
            Automaton::Built { table } => {
                Lane { current: 0, trial: 0, next: Cow::Borrowed(&table.next), explorer: None }
            }
            Automaton::OnDemand { rules } => Lane::on_demand(rules),
        };
        let busy = vec![0; tables.automata.len().div_ceil(64)];
        State { tables, lanes: tables.automata.iter().map(lane).collect(), busy }
    }

    /// Empties the pipeline.
    pub fn reset(&mut self) {
        self.busy.fill(0);
        for lane in &mut self.lanes {
            lane.current = 0;
            lane.trim();
        }
    }

    /// Whether `reservation` could issue in this cycle.
    #[inline]
    pub fn can_issue(&mut self, reservation: ReservationId) -> bool {
        let mut inputs = self.tables[reservation].inputs.iter();
        inputs.all(|&(automaton, input)| {
            let lane = &mut self.lanes[automaton.index()];
            lane.trial = lane.step(lane.current, input);
            lane.trial != Table::BLOCKED
        })
    }

    /// Issues `reservation` in this cycle, if its units are free. If not, nothing changes.
    #[inline]
    pub fn issue(&mut self, reservation: ReservationId) -> bool {
        let can_issue = self.can_issue(reservation);
        if can_issue {
            for &(automaton, _) in &self.tables[reservation].inputs {
                let lane = &mut self.lanes[automaton.index()];
                lane.current = lane.trial;
                self.mark_busy(automaton);
            }
        }
        can_issue
    }

    /// Goes to the next cycle. Under `collapse-ndfa`, that makes the choices that are open.
    pub fn advance(&mut self) {
        for (lanes, busy) in self.lanes.chunks_mut(64).zip(&mut self.busy) {
            let mut left = core::mem::take(busy);
            while left != 0 {
                let index = left.trailing_zeros();
                left &= left - 1;
                let lane = &mut lanes[index as usize];
                lane.current = lane.after_cycle(lane.current);
                lane.trim();
                *busy |= u64::from(lane.current != 0) << index;
            }
        }
    }

    /// Under `collapse-ndfa`, makes the choices that are open. Otherwise it does nothing.
    pub fn collapse(&mut self) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.current != 0) {
            lane.current = lane.step(lane.current, Input::COLLAPSE);
        }
    }

    /// Whether [`advance`](Self::advance) would have to make a choice, under `collapse-ndfa`.
    /// GCC's automata refuse to advance then.
    pub fn has_open_choice(&mut self) -> bool {
        self.lanes.iter_mut().any(|lane| lane.step(lane.current, Input::ADVANCE) == Table::BLOCKED)
    }

    /// The cycles until `reservation` can issue, if nothing else does; `None` if it never can.
    pub fn min_issue_delay(&mut self, reservation: ReservationId) -> Option<u32> {
        let inputs = &self.tables[reservation].inputs;
        for &(automaton, _) in inputs {
            let lane = &mut self.lanes[automaton.index()];
            lane.trial = lane.current;
        }
        let mut delay = 0;
        loop {
            let (mut is_free, mut is_settled) = (true, true);
            for &(automaton, input) in inputs {
                let lane = &mut self.lanes[automaton.index()];
                is_free &= lane.step(lane.trial, input) != Table::BLOCKED;
                is_settled &= lane.trial == 0;
                lane.trial = lane.after_cycle(lane.trial);
            }
            if is_free || is_settled {
                return is_free.then_some(delay);
            }
            delay += 1;
        }
    }

    /// Whether `unit` is reserved in this cycle.
    pub fn is_reserved(&self, unit: QueryUnitId) -> bool {
        let unit = &self.tables.query_units[unit.index()];
        let lane = &self.lanes[unit.automaton.index()];
        match &self.tables.automata[unit.automaton.index()] {
            Automaton::Built { table } => {
                let row = lane.current as usize / table.inputs;
                table.reserved[unit.index][row / 64] >> (row % 64) & 1 != 0
            }
            Automaton::OnDemand { rules } => {
                lane.occupancies().is_some_and(|state| rules.is_reserved(state, unit.index))
            }
        }
    }

    /// The state as it is now.
    pub fn snapshot(&self) -> Snapshot {
        let busy = self.lanes.iter().enumerate().filter(|(_, lane)| lane.current != 0);
        let save = |lane: &Lane<'_>| match lane.occupancies() {
            Some(state) => Saved::Occupancies(state.to_vec()),
            None => Saved::Row(lane.current),
        };
        Snapshot(busy.map(|(index, lane)| (AutomatonId::new(index), save(lane))).collect())
    }

    /// Goes back to `snapshot`, which must be of the same tables.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.reset();
        for (automaton, saved) in &snapshot.0 {
            let lane = &mut self.lanes[automaton.index()];
            match saved {
                Saved::Row(row) => lane.current = *row,
                Saved::Occupancies(state) => lane.enter(state),
            }
            self.mark_busy(*automaton);
        }
    }

    #[inline]
    fn mark_busy(&mut self, automaton: AutomatonId) {
        self.busy[automaton.index() / 64] |= 1 << (automaton.index() % 64);
    }
}

impl<'a> Lane<'a> {
    fn on_demand(rules: &'a Rules) -> Lane<'a> {
        let next = Cow::Owned(vec![UNEXPLORED; rules.inputs()]);
        Lane { current: 0, trial: 0, next, explorer: Some(Box::new(Explorer::new(rules))) }
    }

    #[inline]
    fn step(&mut self, from: u32, input: Input) -> u32 {
        match self.next[from as usize + input.index()] {
            UNEXPLORED => self.explore(from, input),
            next => next,
        }
    }

    #[inline]
    fn after_cycle(&mut self, from: u32) -> u32 {
        match self.step(from, Input::ADVANCE) {
            Table::BLOCKED => {
                let chosen = self.step(from, Input::COLLAPSE);
                self.step(chosen, Input::ADVANCE)
            }
            next => next,
        }
    }

    #[cold]
    fn explore(&mut self, from: u32, input: Input) -> u32 {
        let Some(explorer) = &mut self.explorer else { return Table::BLOCKED };
        let inputs = explorer.rules().inputs();
        let next = explorer.step(from as usize / inputs, input);
        let next = next.map_or(Table::BLOCKED, |number| (number * inputs) as u32);
        let table = self.next.to_mut();
        table.resize(explorer.states() * inputs, UNEXPLORED);
        table[from as usize + input.index()] = next;
        next
    }

    /// The current state, if the automaton is built on demand.
    fn occupancies(&self) -> Option<&[u64]> {
        let explorer = self.explorer.as_ref()?;
        Some(explorer.state(self.current as usize / explorer.rules().inputs()))
    }

    fn enter(&mut self, state: &[u64]) {
        if let Some(explorer) = &mut self.explorer {
            let inputs = explorer.rules().inputs();
            self.current = (explorer.number(state) * inputs) as u32;
            self.next.to_mut().resize(explorer.states() * inputs, UNEXPLORED);
        }
    }

    /// Keeps the memory bounded, however long the run.
    #[inline]
    fn trim(&mut self) {
        if let Some(explorer) = &self.explorer
            && 4 * self.next.len() + 8 * explorer.size() > CACHE_BYTES
        {
            let old = core::mem::replace(self, Lane::on_demand(explorer.rules()));
            old.occupancies().into_iter().for_each(|state| self.enter(state));
        }
    }
}

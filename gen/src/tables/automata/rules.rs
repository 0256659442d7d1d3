//! From reservations to the bit masks of each automaton.
//!
//! An automaton sees only its own units of each alternative, and picks among them without regard
//! to the other automata. That is GCC's meaning, and the reason that splitting saves states.

use indexmap::IndexMap;
use machdesc_rt::pipeline::{Claim, Input, Mask, ReservationId, Rules};
use rustc_hash::FxBuildHasher;

use crate::model::Pool;
use crate::model::pipeline::{InsnReservation, Pipeline, UnitId};

/// Units, each with its cycle, in order.
type Uses = Vec<(usize, UnitId)>;

/// One automaton's share of a pipeline.
#[derive(Default)]
pub(crate) struct Projection {
    pub rules: Rules,
    /// Its units, in the order of their bits.
    pub units: Vec<UnitId>,
    /// The reservations that use it, in order.
    pub inputs: Vec<(ReservationId, Input)>,
}

/// The share of each automaton, by `AutomatonId`.
pub(crate) fn project(pipeline: &Pipeline) -> Vec<Projection> {
    let mut projections: Vec<_> = pipeline.automata.iter().map(|_| Projection::default()).collect();
    let mut positions = Vec::new();
    for (index, unit) in pipeline.units.values().enumerate() {
        let units = &mut projections[unit.automaton.index()].units;
        positions.push(units.len());
        units.push(UnitId::new(index));
    }
    // As in GCC, reservations with the same alternatives all take the order of the first of them.
    let mut issues: Vec<IndexMap<Vec<Uses>, Vec<Uses>, FxBuildHasher>> =
        vec![IndexMap::default(); projections.len()];
    for (index, reservation) in pipeline.reservations.values().enumerate() {
        for (automaton, alternatives) in shares(pipeline, reservation) {
            let mut sorted = alternatives.clone();
            sorted.sort_unstable();
            let entry = issues[automaton].entry(sorted);
            let input = Input::new(Input::FIRST_ISSUE + entry.index());
            projections[automaton].inputs.push((ReservationId::new(index), input));
            entry.or_insert(alternatives);
        }
    }
    for (projection, issues) in projections.iter_mut().zip(issues) {
        let layout = Layout { pipeline, positions: &positions, units: &projection.units };
        projection.rules = layout.rules(&issues.into_values().collect::<Vec<_>>());
    }
    projections
}

/// For each automaton that `reservation` uses, its distinct alternatives there.
fn shares(pipeline: &Pipeline, reservation: &InsnReservation) -> Vec<(usize, Vec<Uses>)> {
    let automaton_of = |&(_, unit): &(usize, UnitId)| pipeline[unit].automaton.index();
    let alternatives = reservation.alternatives.iter();
    let used: Pool<usize> =
        alternatives.clone().flat_map(|it| &it.uses).map(automaton_of).collect();
    let share = |automaton| {
        let own = alternatives
            .clone()
            .map(|it| it.uses.iter().copied().filter(|it| automaton_of(it) == automaton).collect());
        (automaton, own.collect::<Pool<Uses>>().into_iter().collect())
    };
    used.into_iter().map(share).collect()
}

/// Where the units of one automaton lie in an occupancy.
struct Layout<'a> {
    pipeline: &'a Pipeline,
    /// By `UnitId`: its place within its automaton.
    positions: &'a [usize],
    units: &'a [UnitId],
}

impl Layout<'_> {
    fn rules(&self, issues: &[Vec<Uses>]) -> Rules {
        let (mut earliest, mut cycles) = (vec![usize::MAX; self.units.len()], 1);
        for &(cycle, unit) in issues.iter().flatten().flatten() {
            let earliest = &mut earliest[self.positions[unit.index()]];
            (*earliest, cycles) = (cycle.min(*earliest), cycles.max(cycle + 1));
        }
        // Once a unit is nearer than any insn would ask for it, only sets and queries can see it.
        let relevant = self.units.iter().zip(earliest).flat_map(|(&id, earliest)| {
            let unit = &self.pipeline[id];
            let first = if unit.is_query || unit.is_in_set { 0 } else { earliest };
            (first..cycles).map(move |cycle| (cycle, id))
        });
        let mut relevant = self.mask(relevant);
        relevant.resize((cycles * self.units.len()).div_ceil(64).max(1), 0);
        let claims = |it: &Vec<Uses>| it.iter().filter_map(|uses| self.claim(uses)).collect();
        let is_query = |&position: &usize| self.pipeline[self.units[position]].is_query;
        Rules {
            units: self.units.len(),
            relevant,
            issues: issues.iter().map(claims).collect(),
            query_units: (0..self.units.len()).filter(is_query).collect(),
            choice: self.pipeline.choice,
        }
    }

    /// What `uses` asks of an occupancy; `None` if its own units break a `final_absence_set`.
    fn claim(&self, uses: &Uses) -> Option<Claim> {
        let mut needs_free = uses.clone();
        let (mut absent, mut present) = (Pool::default(), Pool::default());
        for &(cycle, unit) in uses {
            let unit = &self.pipeline[unit];
            let before = |pattern: &Vec<UnitId>| pattern.iter().map(|&it| (cycle, it)).collect();
            // A final pattern counts the insn's own units, so it asks others for only the rest.
            let after = |pattern: &Vec<UnitId>| {
                let mut rest: Uses = before(pattern);
                rest.retain(|it| uses.binary_search(it).is_err());
                rest
            };
            needs_free.extend(unit.excludes.iter().map(|&other| (cycle, other)));
            let absence = &unit.absence;
            for pattern in absence.before.iter().map(before).chain(absence.after.iter().map(after))
            {
                match pattern[..] {
                    [] => return None,
                    [single] => needs_free.push(single),
                    _ => _ = absent.insert(self.mask(pattern)),
                }
            }
            let presence: [Vec<Uses>; 2] = [
                unit.presence.before.iter().map(before).collect(),
                unit.presence.after.iter().map(after).collect(),
            ];
            for any in presence.into_iter().filter(|any| !any.is_empty()) {
                if !any.iter().any(Vec::is_empty) {
                    present.insert(any.into_iter().map(|it| self.mask(it)).collect::<Vec<_>>());
                }
            }
        }
        Some(Claim {
            takes: self.mask(uses.iter().copied()),
            needs_free: self.mask(needs_free),
            absent: absent.into_iter().collect(),
            present: present.into_iter().collect(),
        })
    }

    fn mask(&self, uses: impl IntoIterator<Item = (usize, UnitId)>) -> Mask {
        let mut mask = Mask::new();
        for (cycle, unit) in uses {
            let bit = cycle * self.units.len() + self.positions[unit.index()];
            mask.resize(mask.len().max(bit / 64 + 1), 0);
            mask[bit / 64] |= 1 << (bit % 64);
        }
        mask
    }
}

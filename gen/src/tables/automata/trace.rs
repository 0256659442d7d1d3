//! Issues a sequence and keeps what a minimised automaton forgets: who holds each unit, and why
//! an insn waited.
//!
//! It uses the claims that the automata are built from. Under `ndfa`, each occupancy carries the
//! claims that led to it, and the first that lasts to the end is the one shown.

use std::collections::BTreeSet;

use machdesc_rt::pipeline::{Choice, Claim, Input, ReservationId, covers};

use super::{Projection, project};
use crate::model::pipeline::{Pipeline, UnitId};

/// What became of one insn of a sequence.
pub(crate) struct Issue {
    pub reservation: ReservationId,
    /// The first cycle in which it was tried.
    pub ready: usize,
    /// For each cycle in which it waited, the units that it waited for.
    pub stalls: Vec<BTreeSet<UnitId>>,
    /// Whether no wait would do. Then `stalls` has what an empty pipeline lacks, and takes no time.
    pub is_stuck: bool,
    /// Each unit that it holds, with the cycle.
    pub holds: Vec<(usize, UnitId)>,
}

/// One way in which the insns so far can lie in one automaton.
#[derive(Clone)]
struct History<'a> {
    occupancy: Vec<u64>,
    /// For each insn that it has a share of: its place in the sequence, and what it took.
    claims: Vec<(usize, &'a Claim)>,
}

/// Issues `sequence` in order, each insn as soon as its units are free.
pub(crate) fn trace(pipeline: &Pipeline, sequence: &[ReservationId]) -> Vec<Issue> {
    let projections = project(pipeline);
    let empty =
        |it: &Projection| vec![History { occupancy: vec![0; it.rules.words()], claims: vec![] }];
    let mut automata: Vec<_> = projections.iter().map(empty).collect();
    let (mut issues, mut now) = (Vec::new(), 0);
    for (place, &reservation) in sequence.iter().enumerate() {
        let (mut trial, mut stalls) = (automata.clone(), Vec::new());
        let is_stuck = loop {
            let obstacles = obstacles(&projections, &trial, reservation);
            let Some(obstacles) = obstacles else { break false };
            if trial.iter().flatten().all(|it| it.occupancy.iter().all(|&word| word == 0)) {
                stalls = vec![obstacles];
                break true;
            }
            stalls.push(obstacles);
            projections.iter().zip(&mut trial).for_each(|(it, histories)| advance(it, histories));
        };
        let ready = now;
        if !is_stuck {
            for (projection, histories) in projections.iter().zip(&mut trial) {
                if let Some(claims) = claims_of(projection, reservation) {
                    issue(projection, histories, claims, place);
                }
            }
            (automata, now) = (trial, now + stalls.len());
        }
        issues.push(Issue { reservation, ready, stalls, is_stuck, holds: Vec::new() });
    }
    for (projection, histories) in projections.iter().zip(&automata) {
        for &(place, claim) in &histories[0].claims {
            let issue = &mut issues[place];
            let start = issue.ready + issue.stalls.len();
            let uses = uses(projection, claim.takes.iter().copied());
            issue.holds.extend(uses.map(|(cycle, unit)| (start + cycle, unit)));
        }
    }
    issues
}

fn claims_of(projection: &Projection, reservation: ReservationId) -> Option<&[Claim]> {
    let at = projection.inputs.binary_search_by_key(&reservation, |it| it.0).ok()?;
    Some(&projection.rules.issues[projection.inputs[at].1.index() - Input::FIRST_ISSUE])
}

/// The units that keep `reservation` from issuing; `None` if it can.
fn obstacles(
    projections: &[Projection],
    automata: &[Vec<History<'_>>],
    reservation: ReservationId,
) -> Option<BTreeSet<UnitId>> {
    let mut found: Option<BTreeSet<UnitId>> = None;
    for (projection, histories) in projections.iter().zip(automata) {
        let Some(claims) = claims_of(projection, reservation) else { continue };
        if histories.iter().any(|it| claims.iter().any(|claim| claim.fits(&it.occupancy))) {
            continue;
        }
        let (occupancy, found) = (&histories[0].occupancy, found.get_or_insert_default());
        for claim in claims {
            let taken: Vec<_> =
                claim.needs_free.iter().zip(occupancy).map(|(a, b)| a & b).collect();
            let unwanted = claim.absent.iter().filter(|mask| covers(occupancy, mask));
            let unmet =
                claim.present.iter().filter(|any| !any.iter().any(|it| covers(occupancy, it)));
            for mask in unwanted.chain(unmet.flatten()).chain([&taken]) {
                found.extend(uses(projection, mask.iter().copied()).map(|it| it.1));
            }
        }
    }
    found
}

fn issue<'a>(
    projection: &Projection,
    histories: &mut Vec<History<'a>>,
    claims: &'a [Claim],
    place: usize,
) {
    let wanted = if projection.rules.choice == Choice::First { 1 } else { usize::MAX };
    for history in std::mem::take(histories) {
        for claim in claims.iter().filter(|claim| claim.fits(&history.occupancy)).take(wanted) {
            let mut next = history.clone();
            next.occupancy.iter_mut().zip(&claim.takes).for_each(|(word, taken)| *word |= taken);
            next.claims.push((place, claim));
            histories.push(next);
        }
    }
    let mut seen = BTreeSet::new();
    histories.retain(|history| seen.insert(history.occupancy.clone()));
}

fn advance(projection: &Projection, histories: &mut Vec<History<'_>>) {
    if projection.rules.choice == Choice::DeferredWithinCycle {
        histories.sort_by(|a, b| a.occupancy.cmp(&b.occupancy));
        histories.truncate(1);
    }
    for history in histories {
        let earlier = std::mem::take(&mut history.occupancy);
        projection.rules.advance(&earlier, &mut history.occupancy);
    }
}

/// The cycle and unit of each bit of `mask`.
fn uses(
    projection: &Projection,
    mask: impl Iterator<Item = u64>,
) -> impl Iterator<Item = (usize, UnitId)> {
    let units = &projection.units;
    let set = |(at, word): (usize, u64)| {
        (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| 64 * at + bit)
    };
    mask.enumerate().flat_map(set).map(|bit| (bit / units.len(), units[bit % units.len()]))
}

//! List scheduling, on the description's pipeline automata.
//!
//! A region is a run of insns with no pinned one among them. Within it, an insn must follow those
//! whose registers or memory it conflicts with, and wait for the latency of those whose results it
//! reads. Cycle by cycle, of the insns that are ready and whose units are free, the one with the
//! longest path to the end of the region issues. Ties keep the order of the source.
//!
//! Regions are cut at a fixed length, so comparing every pair in one keeps the pass linear.

use std::cmp::Reverse;

use machdesc_rt::attributes::reservation;
use machdesc_rt::pipeline::{ReservationId, State};
use machdesc_rt::{Frame, Rtx};

use crate::Backend;
use crate::ir::{Function, Insn};

const MAX_REGION: usize = 32;

/// Runs the pass.
pub fn run(backend: Backend<'_>, function: &mut Function) {
    let mut state = State::new(&backend.target.tables().pipeline);
    let runs = function.insns.split_mut(|insn| insn.is_pinned);
    for region in runs.flat_map(|run| run.chunks_mut(MAX_REGION)).filter(|it| it.len() > 1) {
        state.reset();
        let order = issue_order(&graph(backend, region), &mut state);
        let mut old: Vec<Insn> = region.iter_mut().map(std::mem::take).collect();
        for (insn, from) in region.iter_mut().zip(order) {
            *insn = std::mem::take(&mut old[from]);
        }
    }
}

/// An insn of a region.
struct Node {
    reservation: Option<ReservationId>,
    /// The insns that must follow it, each with the cycles that it must wait.
    followers: Vec<(usize, u32)>,
    /// The cycles from its issue to the end of the region, at the least.
    height: u32,
}

fn graph(backend: Backend<'_>, region: &[Insn]) -> Vec<Node> {
    let (target, pipeline) = (backend.target, &backend.target.tables().pipeline);
    let node = |insn: &Insn| {
        let reservation = reservation(target, insn.rtx);
        let height = reservation.map_or(0, |it| pipeline[it].latency);
        Node { reservation, followers: Vec::new(), height }
    };
    let mut nodes: Vec<Node> = region.iter().map(node).collect();
    let guard = |producer: Rtx, consumer: Rtx| {
        move |test| target.test(test, &Frame { insn: producer, op: consumer, ..Frame::EMPTY })
    };
    for (first, early) in region.iter().enumerate().rev() {
        for (second, late) in region.iter().enumerate().skip(first + 1) {
            let reads_result = early.sets.iter().any(|register| late.uses.contains(register));
            let wait = match (nodes[first].reservation, nodes[second].reservation) {
                (Some(from), Some(to)) if reads_result => {
                    pipeline.latency(from, to, guard(early.rtx, late.rtx))
                }
                _ if reads_result || conflict(early, late) || conflict(late, early) => 0,
                _ => continue,
            };
            nodes[first].height = nodes[first].height.max(wait + nodes[second].height);
            nodes[first].followers.push((second, wait));
        }
    }
    nodes
}

/// Whether `writer` changes something that `other` reads or sets. Two clobbers of one register
/// can swap, or nearly all arithmetic would be held in order by the flags.
fn conflict(writer: &Insn, other: &Insn) -> bool {
    writer.writes_memory && (other.reads_memory || other.writes_memory)
        || writer.defs().any(|it| other.uses.contains(&it) || other.sets.contains(&it))
}

fn issue_order(nodes: &[Node], state: &mut State<'_>) -> Vec<usize> {
    let mut blockers = vec![0; nodes.len()];
    nodes.iter().flat_map(|node| &node.followers).for_each(|&(late, _)| blockers[late] += 1);
    let mut earliest = vec![0; nodes.len()];
    let mut waiting: Vec<usize> = (0..nodes.len()).collect();
    waiting.sort_by_key(|&at| Reverse(nodes[at].height));
    let (mut order, mut cycle) = (Vec::new(), 0);
    while !waiting.is_empty() {
        let issued = waiting.iter().position(|&at| {
            // A reservation that can never issue must not hold up the rest.
            let issue = |it| state.issue(it) || state.min_issue_delay(it).is_none();
            blockers[at] == 0 && earliest[at] <= cycle && nodes[at].reservation.is_none_or(issue)
        });
        let Some(at) = issued.map(|position| waiting.remove(position)) else {
            state.advance();
            cycle += 1;
            continue;
        };
        for &(late, wait) in &nodes[at].followers {
            blockers[late] -= 1;
            earliest[late] = earliest[late].max(cycle + wait);
        }
        order.push(at);
    }
    order
}

//! Where each register is live, and what it is worth.
//!
//! The insn at index `i` reads at point `2i` and writes at point `2i + 1`, so a result can take
//! the register of an input that dies. An early clobber is written at `2i` already.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Allocator;
use crate::ir::{Flow, Insn};

/// How much more a mention counts for each loop around it, and the deepest loop that counts.
const LOOP_WEIGHT: u64 = 6;
const MAX_LOOP_DEPTH: u32 = 6;

/// The life of one register.
#[derive(Clone, Debug, Default)]
pub(super) struct Life {
    /// Disjoint, last first.
    pub ranges: Vec<Range<usize>>,
    /// How often it is mentioned, weighted by loops.
    pub weight: u64,
    /// The registers that it is copied from or to.
    pub partners: Vec<u32>,
}

impl Life {
    fn add(&mut self, range: Range<usize>) {
        match self.ranges.last_mut() {
            Some(later) if later.start <= range.end => later.start = later.start.min(range.start),
            _ => self.ranges.push(range),
        }
    }

    /// What keeping it in a register gains for each point at which it takes one.
    pub fn density(&self) -> u64 {
        let length: usize = self.ranges.iter().map(Range::len).sum();
        (self.weight << 20) / (length as u64 + 8)
    }
}

impl Allocator<'_> {
    /// The life of each register, by its number.
    pub(super) fn lives(&self, insns: &[Insn]) -> Vec<Life> {
        let flow = Flow::with_liveness(self.backend, insns);
        let mut lives = vec![Life::default(); self.pseudos.len()];
        for (block, depth) in flow.blocks.iter().zip(flow.loop_depths()).rev() {
            let weight = LOOP_WEIGHT.pow(depth.min(MAX_LOOP_DEPTH));
            let mut live_until: FxHashMap<u32, usize> =
                block.live_out.iter().map(|&it| (it, 2 * block.insns.end)).collect();
            for at in block.insns.clone().rev() {
                let insn = &insns[at];
                for register in insn.defs() {
                    let end = live_until.remove(&register).unwrap_or(2 * at + 2);
                    let is_early = self.pseudos[register as usize].is_early_clobber;
                    lives[register as usize].add(2 * at + usize::from(!is_early)..end);
                    lives[register as usize].weight += weight;
                }
                for &register in &insn.uses {
                    live_until.entry(register).or_insert(2 * at + 1);
                    lives[register as usize].weight += weight;
                }
                if let Some((to, from)) = insn.as_copy(self.backend.rtl()) {
                    lives[to as usize].partners.push(from);
                    lives[from as usize].partners.push(to);
                }
            }
            for (register, end) in live_until {
                lives[register as usize].add(2 * block.insns.start..end);
            }
        }
        lives
    }
}

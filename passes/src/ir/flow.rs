//! Basic blocks, and the registers that are live between them.
//!
//! Liveness walks backward from each use of one register at a time, and stops at blocks that
//! define it. Its cost is the size of its answer, so a register that stays within one block costs
//! nothing, however many blocks there are.

use std::ops::Range;

use machdesc_rt::{Code, Rtx};
use rustc_hash::FxHashMap;

use super::{Insn, RegisterSet};
use crate::Backend;

/// A run of insns that control enters only at the first and leaves only at the last.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Where its insns are in the function.
    pub insns: Range<usize>,
    /// The blocks that can come next.
    pub successors: Vec<usize>,
    /// The registers whose values may be read after it.
    pub live_out: Vec<u32>,
}

/// The blocks of a function, in order.
#[derive(Clone, Debug)]
pub struct Flow {
    /// The first is the entry.
    pub blocks: Vec<Block>,
}

impl Block {
    /// The hard registers that are live after each of its insns.
    pub fn hard_registers_live(&self, backend: Backend<'_>, insns: &[Insn]) -> Vec<RegisterSet> {
        let hard = self.live_out.iter().copied().filter(|&it| !backend.is_pseudo(it));
        let mut live = hard.collect::<RegisterSet>() | backend.registers.always_live;
        let mut after = vec![live; self.insns.len()];
        for (insn, after) in insns[self.insns.clone()].iter().zip(&mut after).rev() {
            *after = live;
            live = insn.live_before(backend, live);
        }
        after
    }
}

impl Flow {
    /// The blocks of `insns`, without liveness.
    pub fn new(backend: Backend<'_>, insns: &[Insn]) -> Flow {
        let rtl = backend.rtl();
        let mut blocks: Vec<Block> = Vec::new();
        let mut block_of: FxHashMap<Rtx, usize> = FxHashMap::default();
        for (at, insn) in insns.iter().enumerate() {
            if insn.is_label() {
                block_of.insert(insn.rtx, blocks.len());
            }
            match blocks.last_mut() {
                Some(open) if !insn.is_label() && !rtl.is(insns[at - 1].rtx, Code::JumpInsn) => {
                    open.insns.end += 1;
                }
                _ => blocks.push(Block { insns: at..at + 1, ..Block::default() }),
            }
        }
        let count = blocks.len();
        for (index, block) in blocks.iter_mut().enumerate() {
            let last = &insns[block.insns.end - 1];
            block.successors.extend(last.targets(rtl).iter().filter_map(|it| block_of.get(it)));
            if last.falls_through(rtl) && index + 1 < count {
                block.successors.push(index + 1);
            }
        }
        Flow { blocks }
    }

    /// The blocks of `insns`, with [`Block::live_out`].
    pub fn with_liveness(backend: Backend<'_>, insns: &[Insn]) -> Flow {
        let Flow { mut blocks } = Flow::new(backend, insns);
        let registers = backend.context().register_count() as usize;
        let mut predecessors = vec![Vec::new(); blocks.len()];
        // For each register: the blocks that read it before defining it, and those that define it.
        let mut read_in: Vec<Vec<usize>> = vec![Vec::new(); registers];
        let mut defined_in: Vec<Vec<usize>> = vec![Vec::new(); registers];
        for (index, block) in blocks.iter().enumerate() {
            block.successors.iter().for_each(|&next| predecessors[next].push(index));
            for insn in &insns[block.insns.clone()] {
                for register in insn.uses.iter().map(|&it| it as usize) {
                    if defined_in[register].last() != Some(&index) {
                        read_in[register].push(index);
                    }
                }
                insn.defs().for_each(|register| defined_in[register as usize].push(index));
            }
        }
        // The register for which each block was last marked, so that no mark needs clearing.
        let mut defines = vec![None; blocks.len()];
        for (register, mut pending) in (0..).zip(read_in).filter(|it| !it.1.is_empty()) {
            if backend.registers.always_live.contains(register) {
                continue;
            }
            defined_in[register as usize].iter().for_each(|&it| defines[it] = Some(register));
            while let Some(block) = pending.pop() {
                for &before in &predecessors[block] {
                    if blocks[before].live_out.last() != Some(&register) {
                        blocks[before].live_out.push(register);
                        pending.extend((defines[before] != Some(register)).then_some(before));
                    }
                }
            }
        }
        Flow { blocks }
    }

    /// For each block, how many backward jumps enclose it: an estimate of its depth in loops.
    pub fn loop_depths(&self) -> Vec<u32> {
        let mut loop_end = vec![None; self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            let heads = block.successors.iter().filter(|&&head| head <= index);
            heads.for_each(|&head| loop_end[head] = Some(index));
        }
        let mut ending = vec![0; self.blocks.len()];
        let mut depth = 0;
        let depth_at = |(index, end): (usize, Option<usize>)| {
            if let Some(end) = end {
                ending[end] += 1;
                depth += 1;
            }
            let within = depth;
            depth -= ending[index];
            within
        };
        loop_end.into_iter().enumerate().map(depth_at).collect()
    }
}

//! Combining by recognition, after Davidson and Fraser.
//!
//! Where one insn sets a pseudo and a later one in its block reads it, the value is written in
//! place of the read. If the description has a pattern for the result, that replaces the reader.
//! The new insn is tried again at once, so a load, an add and a store become one insn in two steps.
//!
//! A value moves only if nothing that it reads has changed on the way, and only into its sole
//! reader, unless copying it costs nothing: it is as cheap as a register, or ends up in an address.
//! Loads wait for a second round, since an operation that has taken one in can be no address.

use machdesc_rt::{Code, Rtl, Rtx};
use rustc_hash::FxHashMap;

use crate::ir::{Block, Flow, Function, Insn, RegisterSet};
use crate::{Backend, simplify};

/// Runs the pass.
pub fn run(backend: Backend<'_>, function: &mut Function) {
    round(backend, function, false);
    round(backend, function, true);
}

fn round(backend: Backend<'_>, function: &mut Function, moves_loads: bool) {
    let mut is_merged = vec![false; function.insns.len()];
    for block in Flow::with_liveness(backend, &function.insns).blocks {
        let live = block.hard_registers_live(backend, &function.insns);
        let insns = &mut function.insns[block.insns.clone()];
        let mut combiner = Combiner {
            backend,
            moves_loads,
            readers: count_readers(&block, insns),
            insns,
            is_merged: &mut is_merged[block.insns],
            last_def: FxHashMap::default(),
            last_store: None,
        };
        live.into_iter().enumerate().for_each(|(at, live)| combiner.visit(at, live));
    }
    let mut is_merged = is_merged.into_iter();
    function.insns.retain(|_| is_merged.next() == Some(false));
}

/// For each insn, how many read what it sets. All that follows the block counts as one.
fn count_readers(block: &Block, insns: &[Insn]) -> Vec<u32> {
    let mut pending: FxHashMap<u32, u32> = block.live_out.iter().map(|&it| (it, 1)).collect();
    let mut readers = vec![0; insns.len()];
    for (insn, readers) in insns.iter().zip(&mut readers).rev() {
        *readers = insn.defs().filter_map(|register| pending.remove(&register)).sum();
        insn.uses.iter().for_each(|&register| *pending.entry(register).or_default() += 1);
    }
    readers
}

/// The state of one walk over a block. Positions count from its start.
struct Combiner<'a> {
    backend: Backend<'a>,
    moves_loads: bool,
    insns: &'a mut [Insn],
    is_merged: &'a mut [bool],
    readers: Vec<u32>,
    last_def: FxHashMap<u32, usize>,
    last_store: Option<usize>,
}

impl Combiner<'_> {
    fn visit(&mut self, at: usize, live: RegisterSet) {
        while let Some((from, new)) = self.find_merge(at, live) {
            self.count_reads(&new.uses, 1);
            let old = std::mem::replace(&mut self.insns[at], new);
            self.count_reads(&old.uses, -1);
            if self.readers[from] == 0 {
                self.is_merged[from] = true;
                self.count_reads(&self.insns[from].uses.clone(), -1);
            }
        }
        let insn = &self.insns[at];
        self.last_def.extend(insn.defs().map(|register| (register, at)));
        if insn.writes_memory || insn.is_pinned {
            self.last_store = Some(at);
        }
    }

    fn count_reads(&mut self, registers: &[u32], change: i32) {
        for &at in registers.iter().filter_map(|register| self.last_def.get(register)) {
            self.readers[at] = self.readers[at].saturating_add_signed(change);
        }
    }

    /// An earlier insn that can merge into the one at `at`, and the result.
    fn find_merge(&self, at: usize, live: RegisterSet) -> Option<(usize, Insn)> {
        let (backend, rtl, reader) = (self.backend, self.backend.rtl(), &self.insns[at]);
        reader.id(rtl)?;
        // Work done in a hard register would keep the allocator from using it.
        let allocatable = backend.registers.allocatable();
        let is_fixed = rtl.is(reader.rtx, Code::Insn)
            && reader.sets.iter().any(|&register| allocatable.contains(register));
        let mut pseudos = reader.uses.iter().filter(|&&register| backend.is_pseudo(register));
        pseudos.find_map(|&register| {
            let from = *self.last_def.get(&register)?;
            let value = self.movable_value(from, register, allocatable)?;
            let is_free = is_cheap(backend, value)
                || !self.insns[from].reads_memory
                    && is_only_in_addresses(rtl, reader.pattern, register);
            if !is_free && (self.readers[from] > 1 || is_fixed) {
                return None;
            }
            let pattern = simplify::replace(rtl, reader.without_clobbers(rtl), register, value);
            let new = reader.try_pattern(backend, pattern, live)?;
            (!new.uses.contains(&register)).then_some((from, new))
        })
    }

    /// What the insn at `from` puts in `register`, if it would be the same here.
    fn movable_value(&self, from: usize, register: u32, allocatable: RegisterSet) -> Option<Rtx> {
        let (rtl, insn) = (self.backend.rtl(), &self.insns[from]);
        let is_stable = |it: &u32| {
            !allocatable.contains(*it) && self.last_def.get(it).is_none_or(|&def| def < from)
        };
        let is_held = insn.reads_memory && (!self.moves_loads || self.last_store > Some(from));
        if insn.is_pinned || is_held || !insn.uses.iter().all(is_stable) {
            return None;
        }
        let (destination, value) = insn.single_set(rtl)?;
        (rtl.as_reg(destination) == Some(register)).then_some(value)
    }
}

fn is_only_in_addresses(rtl: &Rtl, x: Rtx, register: u32) -> bool {
    rtl.is(x, Code::Mem)
        || rtl.as_reg(x) != Some(register)
            && rtl.children(x).all(|it| is_only_in_addresses(rtl, it, register))
}

/// Whether `value` is a constant, a register, or the address of a stack slot.
fn is_cheap(backend: Backend<'_>, value: Rtx) -> bool {
    let rtl: &Rtl = backend.rtl();
    match rtl.code(value) {
        Code::Reg | Code::Subreg => true,
        Code::Plus => {
            rtl.as_reg(rtl.exp(value, 0)) == Some(backend.registers.frame_pointer)
                && rtl.is(rtl.exp(value, 1), Code::ConstInt)
        }
        code => code.is_constant(),
    }
}

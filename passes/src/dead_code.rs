//! Deletes insns whose results nothing reads.
//!
//! One backward sweep removes whole chains within a block. A chain that crosses blocks needs a
//! sweep for each crossing, so the sweeps are limited and the time stays linear.

use rustc_hash::FxHashSet;

use crate::Backend;
use crate::ir::{Flow, Function};

const MAX_SWEEPS: usize = 3;

/// Runs the pass.
pub fn run(backend: Backend<'_>, function: &mut Function) {
    for _ in 0..MAX_SWEEPS {
        let mut is_needed = vec![true; function.insns.len()];
        for block in Flow::with_liveness(backend, &function.insns).blocks {
            let mut live: FxHashSet<u32> = block.live_out.into_iter().collect();
            for at in block.insns.rev() {
                let insn = &function.insns[at];
                let is_read = insn.sets.iter().any(|register| live.contains(register));
                is_needed[at] = is_read || insn.is_pinned || insn.writes_memory;
                if is_needed[at] {
                    insn.defs().for_each(|register| _ = live.remove(&register));
                    live.extend(&insn.uses);
                }
            }
        }
        if !is_needed.contains(&false) {
            break;
        }
        let mut is_needed = is_needed.into_iter();
        function.insns.retain(|_| is_needed.next() == Some(true));
    }
}

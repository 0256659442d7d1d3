//! Register allocation that obeys the description's constraints and alternatives.
//!
//! Two steps take turns until every pseudo has a place:
//!
//! 1. `constrain` picks each insn's cheapest alternative and adds the moves that it needs. It
//!    narrows the set of registers that a pseudo may get, or, where that would leave too few,
//!    passes the value through a new pseudo that lives only around the insn: a reload.
//! 2. `assign` gives out registers, to reloads first. A pseudo that gets none moves to a stack
//!    slot, and the insns that mention it go through the first step again.
//!
//! Reloads are never spilled and each round spills at least one other pseudo, so the rounds end.
//! A pseudo takes one hard register, and keeps it for life.

mod assign;
mod constrain;
mod ranges;

use machdesc_rt::{Code, Rtx};

use crate::ir::{Frame, Function, Insn, RegisterSet};
use crate::{Backend, Error};

/// What is known of one register, by its number.
#[derive(Clone, Copy, Debug)]
struct Pseudo {
    /// The hard registers that meet all the constraints on it.
    allowed: RegisterSet,
    is_reload: bool,
    /// Whether some insn writes it before it has read all its inputs.
    is_early_clobber: bool,
    /// The address of its stack slot, once it is spilled.
    slot: Option<Rtx>,
}

struct Allocator<'a> {
    backend: Backend<'a>,
    pseudos: Vec<Pseudo>,
    constraints: constrain::Classes,
}

/// Runs the pass.
pub fn run(backend: Backend<'_>, function: &mut Function) -> Result<(), Error> {
    let constraints = constrain::Classes::new(backend);
    let mut allocator = Allocator { backend, pseudos: Vec::new(), constraints };
    allocator.notice_new_pseudos();
    let mut is_first_round = true;
    let registers = loop {
        for insn in std::mem::take(&mut function.insns) {
            let is_spilled = |it: u32| allocator.pseudos[it as usize].slot.is_some();
            if is_first_round || insn.uses.iter().copied().chain(insn.defs()).any(is_spilled) {
                allocator.constrain(insn, &mut function.insns, 0)?;
            } else {
                function.insns.push(insn);
            }
        }
        is_first_round = false;
        let outcome = allocator.assign(&function.insns)?;
        if outcome.spilled.is_empty() {
            break outcome.registers;
        }
        allocator.spill(&outcome.spilled, &mut function.frame);
    };
    let insns = function.insns.iter().filter_map(|insn| with_registers(backend, insn, &registers));
    function.insns = insns.collect();
    Ok(())
}

impl Allocator<'_> {
    fn notice_new_pseudos(&mut self) {
        let allowed = self.backend.registers.allocatable();
        let fresh = Pseudo { allowed, is_reload: false, is_early_clobber: false, slot: None };
        self.pseudos.resize(self.backend.context().register_count() as usize, fresh);
    }

    fn spill(&mut self, pseudos: &[u32], frame: &mut Frame) {
        let word =
            self.backend.rtl().modes()[self.backend.context().layout.word_mode].size.constant;
        for &pseudo in pseudos {
            self.pseudos[pseudo as usize].slot = Some(frame.allocate(self.backend, word, word));
        }
    }
}

/// `insn` with hard registers in place of pseudos; `None` if it has become a move to itself.
fn with_registers(backend: Backend<'_>, insn: &Insn, registers: &[Option<u32>]) -> Option<Insn> {
    let rtl = backend.rtl();
    let Some(id) = insn.id(rtl) else { return Some(insn.clone()) };
    let pattern = rtl.substitute(insn.pattern, &mut |x| {
        let inner = if rtl.is(x, Code::Subreg) { rtl.exp(x, 0) } else { x };
        Some(rtl.reg(rtl.mode(x), registers[rtl.as_reg(inner)? as usize]?))
    });
    let new = insn.with_pattern(backend, pattern, id);
    new.as_copy(rtl).is_none_or(|(to, from)| to != from).then_some(new)
}

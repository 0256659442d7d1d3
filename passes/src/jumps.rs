//! Tidies the jumps that a simple front end leaves.
//!
//! A jump to a jump goes straight to the end of the chain, code that nothing reaches goes, a branch
//! over a jump becomes the opposite branch, and a jump to the next insn goes. Labels that are then
//! unused go too, which gives the later passes longer blocks.

use machdesc_rt::{Code, Rtl, Rtx};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Backend;
use crate::ir::{Flow, Function, Insn, RegisterSet};

/// Runs the pass.
pub fn run(backend: Backend<'_>, function: &mut Function) {
    let insns = &mut function.insns;
    thread(backend, insns);
    remove_unreachable(backend, insns);
    remove_unused_labels(backend.rtl(), insns);
    shorten(backend, insns);
    remove_unused_labels(backend.rtl(), insns);
}

/// Where `insn` goes, if it is nothing but an unconditional jump.
fn plain_target(rtl: &Rtl, insn: &Insn) -> Option<Rtx> {
    let source = rtl.exp(insn.pattern, 1);
    let is_jump = rtl.is(insn.rtx, Code::JumpInsn) && rtl.is(source, Code::LabelRef);
    is_jump.then(|| rtl.exp(source, 0))
}

fn thread(backend: Backend<'_>, insns: &mut [Insn]) {
    let rtl = backend.rtl();
    let mut same_as: FxHashMap<Rtx, Rtx> = FxHashMap::default();
    for pair in insns.windows(2).rev().filter(|pair| pair[0].is_label()) {
        let next = if pair[1].is_label() { Some(pair[1].rtx) } else { plain_target(rtl, &pair[1]) };
        if let Some(next) = next {
            same_as.insert(pair[0].rtx, same_as.get(&next).copied().unwrap_or(next));
        }
    }
    for insn in insns.iter_mut().filter(|insn| rtl.is(insn.rtx, Code::JumpInsn)) {
        let pattern = rtl.substitute(insn.pattern, &mut |x| {
            let label = same_as.get(&rtl.exp(x, 0)).filter(|_| rtl.is(x, Code::LabelRef))?;
            Some(rtl.label_ref(rtl.mode(x), *label))
        });
        if let Some(id) = insn.id(rtl).filter(|_| pattern != insn.pattern) {
            *insn = insn.with_pattern(backend, pattern, id);
        }
    }
}

fn remove_unreachable(backend: Backend<'_>, insns: &mut Vec<Insn>) {
    let blocks = Flow::new(backend, insns).blocks;
    let mut is_reached = vec![false; insns.len()];
    let mut pending: Vec<_> = blocks.first().into_iter().collect();
    while let Some(block) = pending.pop() {
        if !is_reached[block.insns.start] {
            is_reached[block.insns.clone()].fill(true);
            pending.extend(block.successors.iter().map(|&next| &blocks[next]));
        }
    }
    let mut is_reached = is_reached.into_iter();
    insns.retain(|_| is_reached.next() == Some(true));
}

fn remove_unused_labels(rtl: &Rtl, insns: &mut Vec<Insn>) {
    let used: FxHashSet<Rtx> = insns.iter().flat_map(|insn| insn.targets(rtl)).collect();
    insns.retain(|insn| !insn.is_label() || used.contains(&insn.rtx));
}

fn shorten(backend: Backend<'_>, insns: &mut Vec<Insn>) {
    let rtl = backend.rtl();
    for insn in std::mem::take(insns) {
        if insn.is_label() {
            let only_jumps_here =
                |it: &mut Insn| it.sets.is_empty() && it.targets(rtl) == [insn.rtx];
            while insns.pop_if(only_jumps_here).is_some() {}
            if let [.., branch, jump] = &mut insns[..]
                && branch.targets(rtl) == [insn.rtx]
                && let Some(far) = plain_target(rtl, jump)
                && let Some(opposite) = reversed(backend, branch, far)
            {
                *branch = opposite;
                insns.pop();
            }
        }
        insns.push(insn);
    }
}

/// A branch that goes to `label` when `branch` would fall through.
fn reversed(backend: Backend<'_>, branch: &Insn, label: Rtx) -> Option<Insn> {
    let rtl = backend.rtl();
    let (_, choice) = branch.single_set(rtl)?;
    let (test, taken) = (rtl.exp(choice, 0), rtl.exp(choice, 1));
    // With a NaN, the opposite of `<` is not `>=`.
    let is_float = rtl.modes()[rtl.mode(rtl.exp(test, 0))].class.is_scalar_float();
    let code = rtl.code(test).reversed().filter(|_| rtl.is(taken, Code::LabelRef) && !is_float)?;
    let test = rtl.binary(code, rtl.mode(test), rtl.exp(test, 0), rtl.exp(test, 1));
    let taken = rtl.label_ref(rtl.mode(taken), label);
    let choice = rtl.ternary(Code::IfThenElse, rtl.mode(choice), test, taken, Rtx::PC);
    branch.try_pattern(backend, rtl.set(Rtx::PC, choice), RegisterSet(u64::MAX))
}

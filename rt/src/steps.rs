//! The steps of a split or a peephole one at a time, for a tool that tries a chosen one.

use alloc::vec::Vec;

use crate::recog::{bind, duplicates_agree, holds};
use crate::tables::{Matcher, Rewrite};
use crate::{Operands, Rtx, Target, Truth};

/// The indices of the rewrites of `matcher` that may start with `pattern`, in order.
pub fn candidates(cx: &dyn Target, matcher: &Matcher, pattern: Rtx) -> Vec<usize> {
    let rules = matcher.program.rules_for(&cx.rtl().words(), pattern);
    rules.map(|rule| rule.pattern as usize).collect()
}

/// Whether the first of `insns` have the shapes and meet the predicates of `rewrite`. Sets `operands`.
pub fn fits(cx: &dyn Target, rewrite: &Rewrite, insns: &[Rtx], operands: &mut Operands) -> Truth {
    let pairs = || rewrite.from.iter().zip(insns.iter().map(|&insn| cx.rtl().pattern(insn)));
    Truth::from(insns.len() >= rewrite.from.len())
        .and(|| Truth::all(pairs().map(|(&shape, x)| bind(cx, shape, x, operands))))
        .and(|| pairs().all(|(&shape, x)| duplicates_agree(cx, shape, x, operands)).into())
}

/// Whether the condition of `rewrite` holds for `insns`, which it [`fits`].
pub fn applies(cx: &dyn Target, rewrite: &Rewrite, insns: &[Rtx], operands: &Operands) -> Truth {
    cx.context().window.replace(insns[..rewrite.from.len()].to_vec());
    holds(cx, rewrite.condition, operands, insns[0])
}

/// The insns that `rewrite` makes, unless it says `FAIL`.
pub fn replacement(
    cx: &dyn Target,
    rewrite: &Rewrite,
    operands: &mut Operands,
    insn: Rtx,
) -> Option<Vec<Rtx>> {
    crate::emit::expand(cx, rewrite.preparation, &rewrite.to, operands, insn)
}

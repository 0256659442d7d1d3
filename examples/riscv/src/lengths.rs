//! Branch shortening: every insn starts at its least length, and grows until all branches reach.

use std::collections::HashMap;

use machdesc_rt::Rtx;
use machdesc_rt::attributes::Addresses;

use crate::Target;

/// Where each insn and label of a function starts, and its length.
struct Places<'a> {
    cx: &'a Target,
    all: HashMap<Rtx, (i64, i64)>,
}

impl Addresses for Places<'_> {
    /// GCC measures a branch forwards from its end, and one backwards from its start.
    fn of_insn(&self, insn: Rtx) -> Option<i64> {
        let (&(start, length), target) =
            (self.all.get(&insn)?, self.cx.rtl().exp(insn, machdesc_rt::insn_field::EXTRA));
        Some(if self.of_label(target).is_some_and(|it| it > start) {
            start + length
        } else {
            start
        })
    }

    fn of_label(&self, label: Rtx) -> Option<i64> {
        self.all.get(&label).map(|place| place.0)
    }
}

/// The length of each of the insns of `function`; 0 for one that matches no pattern.
pub fn shortened(cx: &Target, function: &[Rtx]) -> Vec<i64> {
    let mut lengths: Vec<i64> =
        function.iter().map(|&insn| cx.insn_min_length(insn).unwrap_or(0)).collect();
    loop {
        let starts = lengths
            .iter()
            .scan(0, |next, &length| Some((std::mem::replace(next, *next + length), length)));
        let places = Places { cx, all: function.iter().copied().zip(starts).collect() };
        let needed = |(&insn, &length): (&Rtx, &i64)| {
            cx.insn_current_length(insn, &places).map_or(length, |it| it.max(length))
        };
        let grown: Vec<i64> = function.iter().zip(&lengths).map(needed).collect();
        if grown == lengths {
            return lengths;
        }
        lengths = grown;
    }
}

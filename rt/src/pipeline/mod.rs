//! Pipelines: when an insn can issue, and when its result is ready.
//!
//! [`attributes::reservation`](crate::attributes::reservation) gives an insn's reservation, a
//! [`State`] issues reservations cycle by cycle, and [`latency`] relates two insns.

mod explorer;
mod rules;
mod state;
mod tables;

#[doc(hidden)]
pub use explorer::Explorer;
pub use rules::{Choice, Claim, Mask, Rules, covers};
pub use state::{Snapshot, State};
pub use tables::*;

use crate::attributes::reservation;
use crate::{Evaluator, Frame, Rtx};

/// The cycles from the issue of `producer` until `consumer` can use its result: that of the first
/// bypass that applies, or else the producer's own. It is 0 if the producer has no reservation.
pub fn latency(cx: &(impl Evaluator + ?Sized), producer: Rtx, consumer: Rtx) -> u32 {
    let tables = &cx.tables().pipeline;
    let Some(from) = reservation(cx, producer) else { return 0 };
    let has_bypass = !tables[from].bypasses.is_empty();
    let Some(to) = has_bypass.then(|| reservation(cx, consumer)).flatten() else {
        return tables[from].latency;
    };
    let frame = Frame { insn: producer, op: consumer, ..Frame::EMPTY };
    tables.latency(from, to, |guard| cx.test(guard, &frame))
}

//! genattrtab.

use machdesc_rt::attributes::AttributeTables;
use machdesc_rt::tables::Tables;
use machdesc_rt::{FragmentId, PredicateId};

use crate::Part;
use crate::description::Description;

/// The attributes of every numbered insn, and the choice of its reservation.
pub(crate) fn build(_description: &Description) -> AttributeTables {
    AttributeTables::default()
}

/// The fragments and predicates that the attributes behind `part` call: for `Attributes` all, for
/// `Pipelines` those that choose a reservation, for `Constraints` those of `enabled`.
pub(crate) fn calls(_tables: &Tables, _part: Part) -> (Vec<FragmentId>, Vec<PredicateId>) {
    Default::default()
}

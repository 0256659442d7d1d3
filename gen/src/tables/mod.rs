//! The generators: each a pure function from the model to tables that the runtime runs.

pub(crate) mod attributes;
pub(crate) mod automata;

use std::collections::BTreeSet;

use machdesc_rt::FragmentId;
use machdesc_rt::tables::Tables;

use crate::Part;
use crate::description::Description;

/// The tables for `parts`.
pub(crate) fn build(description: &Description, _parts: &[Part]) -> Tables {
    Tables { modes: description.model.modes.table.clone(), ..Tables::default() }
}

/// The fragments that `part` runs itself. What those call in turn is not followed.
pub(crate) fn fragments_of(
    description: &Description,
    _tables: &Tables,
    _part: Part,
) -> BTreeSet<FragmentId> {
    description.model.fragments.iter().map(|(id, _)| id).collect()
}

//! Units, reservations and bypasses.

use machdesc_source::Diagnostics;

use super::FragmentTable;
use crate::expand::Expanded;

/// The pipeline models of a description.
#[derive(Debug, Default)]
pub(crate) struct Pipeline {}

impl Pipeline {
    /// Resolves the pipeline forms.
    pub fn build(
        _expanded: &Expanded,
        _fragments: &mut FragmentTable,
        _diagnostics: &mut Diagnostics,
    ) -> Pipeline {
        Pipeline {}
    }
}

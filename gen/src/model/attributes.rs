//! Attributes, their values for each insn, and delay slots.

use machdesc_source::Diagnostics;

use super::Model;
use crate::expand::Expanded;

/// The attributes of a description.
#[derive(Debug, Default)]
pub(crate) struct Attributes {}

impl Attributes {
    /// Resolves the attributes. The rest of `model` is complete; fragments may be added to it.
    pub fn build(
        _expanded: &Expanded,
        _model: &mut Model,
        _diagnostics: &mut Diagnostics,
    ) -> Attributes {
        Attributes {}
    }
}

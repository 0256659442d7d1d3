//! The C and Rust within a description, in one typed form that is folded, interpreted and emitted.

pub(crate) mod c;
pub(crate) mod headers;
pub(crate) mod ir;
pub(crate) mod vocabulary;

use machdesc_rt::{FragmentId, Truth};

use crate::Session;
use crate::description::Inputs;
use crate::expand::Expanded;
use crate::model::Model;

/// What is known of each fragment of a description.
pub(crate) struct Fragments {}

impl Fragments {
    /// Reads the headers and folds the conditions.
    pub fn analyze(
        _expanded: &Expanded,
        _model: &Model,
        _inputs: &Inputs,
        _session: &mut Session,
    ) -> Fragments {
        Fragments {}
    }

    /// The value of a test, as far as it is known at build time.
    pub fn verdict(&self, _test: FragmentId) -> Truth {
        Truth::Unknown
    }

    /// Whether a test reads options alone, and so has one value for a target.
    pub fn depends_on_options_only(&self, _test: FragmentId) -> bool {
        false
    }
}

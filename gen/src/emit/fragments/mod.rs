//! `Machine`, `Hooks`, `Options`, and a function for each fragment.

use machdesc_source::Diagnostics;

use super::{RustFile, Subject};

/// Emits the `Machine` type and all that runs fragments.
pub(crate) fn emit(_subject: &Subject, _file: &mut RustFile, _diagnostics: &mut Diagnostics) {}

//! The names of reservations and units.

use super::{RustFile, Subject};

/// Emits the names of reservations and units.
pub(crate) fn emit(_subject: &Subject, _file: &mut RustFile) {}

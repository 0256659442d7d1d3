//! Attribute enums and accessors.

use super::{RustFile, Subject};

/// Emits an enum and an accessor for each attribute.
pub(crate) fn emit(_subject: &Subject, _file: &mut RustFile) {}

//! The `Mode` enum.

use super::RustFile;
use crate::modes::PortModes;

/// Emits `Mode`.
pub(crate) fn emit(_modes: &PortModes, _file: &mut RustFile) {}

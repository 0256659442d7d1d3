//! Checks and lints of a whole description.

use crate::Session;
use crate::description::{Description, Inputs};

/// Reports what is wrong with, or suspect in, `description`.
pub(crate) fn run(_description: &Description, _inputs: &Inputs, _session: &mut Session) {}

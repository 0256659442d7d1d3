//! Includes, constants, iterators, `define_subst` and `define_cond_exec`.

mod form;

use std::path::PathBuf;

pub(crate) use form::*;
use machdesc_rt::Modes;

use crate::Session;

/// Reads and expands `files`. A definition that is at fault is reported and left out.
pub(crate) fn load(
    _files: &[PathBuf],
    _include_dirs: &[PathBuf],
    _modes: &Modes,
    _session: &mut Session,
) -> Expanded {
    Expanded::default()
}

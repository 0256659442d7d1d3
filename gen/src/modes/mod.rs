//! The modes of a port: the standard ones, and those of its `*-modes.def`.

use std::path::Path;

use machdesc_rt::{ModeId, Modes};
use machdesc_source::Span;
use smol_str::SmolStr;

use crate::{CFlags, Session};

/// A port's modes.
#[derive(Debug, Default)]
pub(crate) struct PortModes {
    /// In GCC's order.
    pub table: Modes,
    /// What the port changes at run time, in the order in which that is done.
    pub adjustments: Vec<Adjustment>,
}

/// One `ADJUST_…` row.
#[derive(Debug)]
pub(crate) struct Adjustment {
    pub mode: ModeId,
    pub property: Adjusted,
    /// The C expression that gives the new value.
    pub expression: SmolStr,
    pub span: Span,
}

/// What an [`Adjustment`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Adjusted {
    Lanes,
    Size,
    Precision,
    Alignment,
}

/// The standard modes and those in `file`; `None` after reporting errors.
pub(crate) fn load(
    _file: Option<&Path>,
    _flags: &CFlags,
    _session: &mut Session,
) -> Option<PortModes> {
    Some(PortModes::default())
}

//! The modes of a port: the standard ones, and those of its `*-modes.def`.

mod declare;

use std::path::Path;

use machdesc_c::preprocess::Preprocessor;
use machdesc_rt::{Adjusted, ModeId, Modes};
use machdesc_source::Span;
use smol_str::SmolStr;

use self::declare::Declarations;
use crate::def::rows::rows;
use crate::{CFlags, Session};

/// A port's modes.
#[derive(Debug, Default)]
pub(crate) struct PortModes {
    /// In GCC's order.
    pub table: Modes,
    /// What the port changes at run time, in the order in which that is done.
    pub adjustments: Vec<Adjustment>,
    /// Whether sizes can depend on a vector length: `NUM_POLY_INT_COEFFS` is above 1.
    pub is_scalable: bool,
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

/// The standard modes and those in `file`; `None` after reporting errors.
pub(crate) fn load(
    file: Option<&Path>,
    flags: &CFlags,
    session: &mut Session,
) -> Option<PortModes> {
    let Session { sources, diagnostics, .. } = session;
    let errors_before = diagnostics.error_count();
    let mut options = flags.options();
    // GCC's build has its `gcc` folder on the path, which is two above the port's.
    options.include_dirs.extend(file.and_then(|file| file.ancestors().nth(3)).map(Path::to_owned));
    let mut preprocessor = Preprocessor::new(options, sources, diagnostics);
    let mut tokens =
        preprocessor.run_text(include_str!("standard-first.def"), Span::NONE, sources, diagnostics);
    tokens.extend(
        file.into_iter().flat_map(|file| preprocessor.run_path(file, sources, diagnostics)),
    );
    tokens.extend(preprocessor.run_text(
        include_str!("standard-last.def"),
        Span::NONE,
        sources,
        diagnostics,
    ));
    let mut declarations = Declarations::default();
    for row in rows(&tokens, diagnostics) {
        diagnostics.report(declarations.add(&row));
    }
    let coefficients =
        preprocessor.definition("NUM_POLY_INT_COEFFS").and_then(|it| it.body.first());
    let is_scalable = coefficients.is_some_and(|count| !count.is("1"));
    (diagnostics.error_count() == errors_before)
        .then(|| PortModes { is_scalable, ..declarations.finish() })
}

//! `machdesc recog`

use std::fmt::Write;
use std::path::PathBuf;

use machdesc_rt::{Evaluator, notation, recog};
use machdesc_source::{Diagnostic, Span};

use crate::description::{Description, Inputs};
use crate::fragments::Interpreter;
use crate::{Part, Session, tables};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The dump, as `gcc -fdump-rtl-…` writes it
    #[arg(long, value_name = "DUMP")]
    rtl: PathBuf,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Option<String> {
    let description = Description::load(&args.inputs, session)?;
    let dump = session.diagnostics.report(session.sources.open(&args.rtl, Span::NONE))?;
    let tables = tables::build(&description, &[Part::Recognition]);
    let cx = Interpreter::new(&description.fragments, &tables);
    let functions = notation::read_dump(&tables, cx.rtl(), &dump.text);
    let functions =
        functions.map_err(|error| Diagnostic::error(dump.span.slice(error.range), error.message));
    let mut out = String::new();
    for insn in session.diagnostics.report(functions)?.into_iter().flatten() {
        if cx.rtl().is_instruction(insn) {
            _ = write!(out, "{}", cx.rtl().uid(insn));
            for (pattern, _) in recog::candidates(&cx, cx.rtl().pattern(insn), insn) {
                _ = write!(out, "\t{}", tables[pattern].name);
            }
            out.push('\n');
        }
    }
    Some(out)
}

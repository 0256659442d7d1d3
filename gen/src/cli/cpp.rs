//! `machdesc cpp`.

use std::fmt::Write;
use std::path::PathBuf;

use machdesc_c::preprocess::{Options, Preprocessor, Printer, Step};
use machdesc_source::{Sources, Span};

use crate::{CFlags, Session};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The C file
    file: PathBuf,
    #[command(flatten)]
    flags: CFlags,
    /// Show each step of each expansion, with its hide set, and not the result
    #[arg(long)]
    trace: bool,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Option<String> {
    let Session { sources, diagnostics, .. } = session;
    let options = Options { keeps_pragmas: true, traces: args.trace, ..args.flags.options() };
    let mut preprocessor = Preprocessor::new(options, sources, diagnostics);
    let file = diagnostics.report(sources.open(&args.file, Span::NONE))?;
    let mut printer = Printer::default();
    preprocessor.stream(&file.text, file.span, sources, diagnostics, &mut |it| printer.push(it));
    let output = match args.trace {
        true => preprocessor.steps().iter().map(|step| describe(step, sources)).collect(),
        false => printer.finish(),
    };
    // The program is about to end, and a target's headers have many macros to free.
    std::mem::forget(preprocessor);
    Some(output)
}

fn describe(step: &Step, sources: &Sources) -> String {
    let place = sources.location(step.span).map_or("<built in>".into(), |place| place.to_string());
    let mut line = format!("{place}: {}{}", "  ".repeat(step.depth), step.call);
    match &step.result {
        Some(result) => _ = write!(line, " => {result}"),
        None => line += " stays, since it is hidden",
    }
    _ = writeln!(line, "   [hide set: {{{}}}]", step.hide_set.join(", "));
    for name in &step.held_back {
        _ = writeln!(
            line,
            "    note: `{name}` is not expanded, since it is an operand of `#` or `##`; pass it through a second macro first"
        );
    }
    line
}

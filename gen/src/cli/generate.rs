//! `machdesc generate`, and the commands that print one generator's output.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use machdesc_source::{Diagnostic, Span};

use crate::build;
use crate::build::depfile::{self, Dialect};
use crate::description::Description;
use crate::fragments::headers::Headers;
use crate::inputs::Inputs;
use crate::session::Dependencies;
use crate::{Generator, Machine, Part, Section, Session};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Write DIR/machine.rs
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// Generate only these parts, so that only their hooks are needed
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    /// The one type that implements Hooks
    #[arg(long, value_name = "TYPE")]
    hooks_type: Option<String>,
    /// Emit the insn matcher as code, which runs faster and compiles more slowly
    #[arg(long)]
    compile_matcher: bool,
    /// Put modules and tables into DIR/machine.rs.parts, so that less is compiled after an edit
    #[arg(long)]
    split_output: bool,
    /// Write nothing, and fail if DIR/machine.rs is not what would be written
    #[arg(long)]
    check: bool,
    /// Also write what machine.rs depends on, as a rule for Make or Ninja
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    depfile: Option<PathBuf>,
    /// What reads the depfile [default: ninja in a build folder of Ninja or CMake, else make]
    #[arg(long, value_name = "TOOL", value_enum, requires = "depfile")]
    depfile_for: Option<Dialect>,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Option<String> {
    let mut machine = Machine::of(args.inputs.clone());
    machine.options.hooks_type = args.hooks_type.clone();
    machine.options.compiles_matcher = args.compile_matcher;
    if !args.only.is_empty() {
        machine = machine.only(args.only.iter().copied());
    }
    let machine = machine.split_output(args.split_output);
    let path = args.out_dir.join(machine.file_name());
    let files = build::placed(&path, machine.generate_files(false, session)?);
    let outcome = if args.check {
        files.iter().rev().try_for_each(|(path, bytes)| compare(path, bytes))
    } else {
        write(args, &path, &files, &session.dependencies())
    };
    session.diagnostics.report(outcome).map(|()| String::new())
}

fn compare(path: &Path, new: &[u8]) -> Result<(), Diagnostic> {
    let is_text = path.extension().is_some_and(|extension| extension == "rs");
    // A checkout may have changed the line ends of a text.
    let is_same = |old: Vec<u8>| {
        let lines = |bytes| BufRead::lines(bytes).map(Result::ok);
        old == new || is_text && lines(&old[..]).eq(lines(new))
    };
    if std::fs::read(path).is_ok_and(is_same) {
        return Ok(());
    }
    let error = Diagnostic::error(Span::NONE, format!("`{}` is out of date", path.display()));
    Err(error.with_help("run the same command without `--check`"))
}

fn write(
    args: &Args,
    main: &Path,
    files: &[(PathBuf, Vec<u8>)],
    dependencies: &Dependencies,
) -> Result<(), Diagnostic> {
    build::refuse_inputs(files.iter().map(|(path, _)| path.as_path()), dependencies)?;
    if let Some(depfile) = &args.depfile {
        let dialect = args.depfile_for.unwrap_or_else(Dialect::of_working_folder);
        depfile::write(depfile, dialect, main, dependencies)?;
    }
    for (path, bytes) in files {
        // A target that stayed older than its inputs would be out of date for ever.
        if args.depfile.is_some() && path == main {
            build::write(path, bytes)?;
        } else {
            build::write_if_changed(path, bytes)?;
        }
    }
    Ok(())
}

/// A machine with `parts` alone.
pub(super) fn parts(inputs: &Inputs, parts: &[Part], session: &mut Session) -> Option<String> {
    Machine::of(inputs.clone()).only(parts.iter().copied()).generate(session)
}

pub(super) fn section(inputs: &Inputs, section: Section, session: &mut Session) -> Option<String> {
    let is_for_numbers = inputs.warn.is_empty();
    Machine::of(Inputs { is_for_numbers, ..inputs.clone() }).section(section).generate(session)
}

/// genmddeps
pub(super) fn files(inputs: &Inputs, session: &mut Session) -> Option<String> {
    if inputs.gcc_source.is_some() {
        // Some of its headers are made from the model.
        let description = Description::load_partly(inputs, session)?;
        session.discard(description);
    } else {
        let (modes, expanded) = inputs.expand(session)?;
        Headers::load(inputs, &expanded, &modes, session);
        session.discard(expanded);
    }
    Some(session.files_read().iter().map(|path| format!("{}\n", path.display())).collect())
}

//! The steps from files to a program. Nothing is written until every source has compiled.

mod compile;
mod library;
mod link;
mod options;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{fs, io};

use machdesc_source::{Diagnostic, Diagnostics, Sources, Span, Style};

use compile::Unit;
use link::Workshop;
pub use options::Options;

/// The files that were read, and what there is to say of them.
#[derive(Default)]
struct Session {
    sources: Sources,
    diagnostics: Diagnostics,
}

/// A file of the command line, taken as far as mdcc itself takes it.
enum Input {
    /// With `-E`, its text is preprocessed C.
    Source(Unit),
    Assembly,
    Object,
}

/// Does what `options` ask, and prints any diagnostics.
pub fn run(options: &Options) -> ExitCode {
    let mut session = Session::default();
    let inputs: Vec<_> = options.files.iter().map(|path| session.read(path, options)).collect();
    let inputs = inputs.into_iter().collect::<Option<Vec<Input>>>();
    let result = inputs.map(|inputs| session.finish(&inputs, options));
    let status = result.and_then(|result| session.diagnostics.report(result));
    eprint!("{}", session.diagnostics.render(&session.sources, Style::for_stderr()));
    status.unwrap_or(ExitCode::FAILURE)
}

fn failure(message: String) -> Diagnostic {
    Diagnostic::error(Span::NONE, message)
}

impl Session {
    fn read(&mut self, path: &Path, options: &Options) -> Option<Input> {
        let refuse = |why: &str| Err(failure(format!("`{}` {why}", path.display())));
        let same_file = |output: &PathBuf| {
            fs::canonicalize(output)
                .is_ok_and(|it| fs::canonicalize(path).is_ok_and(|own| own == it))
        };
        let input = match path.extension().and_then(OsStr::to_str) {
            _ if options.output.as_ref().is_some_and(same_file) => {
                refuse("is both an input and the output")
            }
            Some("s" | "o" | "a") if !path.is_file() => refuse("is not a file"),
            Some("s") if options.links() || options.assembles => Ok(Input::Assembly),
            Some("o" | "a") if options.links() => Ok(Input::Object),
            Some("s" | "o" | "a") => refuse("is past the stage that was asked for"),
            _ => {
                let file = self.diagnostics.report(self.sources.open(path, Span::NONE))?;
                return self.translate(file, options, false).map(Input::Source);
            }
        };
        self.diagnostics.report(input)
    }

    fn finish(&mut self, inputs: &[Input], options: &Options) -> Result<ExitCode, Diagnostic> {
        let mut workshop = Workshop::default();
        for (path, input) in options.files.iter().zip(inputs) {
            let output = |extension| {
                let beside =
                    || Path::new(path.file_name().unwrap_or_default()).with_extension(extension);
                options.output.clone().unwrap_or_else(beside)
            };
            match input {
                Input::Source(unit) if options.preprocesses => {
                    write(
                        options.output.as_deref().unwrap_or(Path::new("-")),
                        unit.text.as_bytes(),
                    )?;
                }
                Input::Source(unit) if options.compiles => {
                    write(&output("s"), unit.text.as_bytes())?
                }
                _ if options.assembles => {
                    write(&output("o"), &workshop.add(path, input)?.bytes()?)?
                }
                _ => _ = workshop.add(path, input)?,
            }
        }
        if !options.links() {
            return Ok(ExitCode::SUCCESS);
        }
        if options.show_and_run {
            for input in inputs {
                if let Input::Source(unit) = input {
                    write(Path::new("-"), listing(&unit.text).as_bytes())?;
                }
            }
            if !cfg!(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64"))) {
                return write(Path::new("-"), b"\nThe program is not run: that needs x86 Linux.\n")
                    .map(|()| ExitCode::SUCCESS);
            }
        }
        let Some(library) = self.library() else { return Ok(ExitCode::FAILURE) };
        workshop.add(Path::new(library::NAME), &Input::Source(library))?;
        if !options.show_and_run {
            return workshop
                .link(options.output.as_deref().unwrap_or(Path::new("a.out")))
                .map(|()| ExitCode::SUCCESS);
        }
        let program = workshop.scratch_file("program")?;
        workshop.link(&program)?;
        write(Path::new("-"), b"\n")?;
        let status = Command::new(&program).status();
        match status.map_err(|error| failure(format!("cannot run the program: {error}")))? {
            status if status.success() => Ok(ExitCode::SUCCESS),
            status => Err(failure(format!("the program ended with {status}"))),
        }
    }
}

/// The functions in `assembly`, without directives and data.
fn listing(assembly: &str) -> String {
    let mut is_code = false;
    let shown = assembly.split_inclusive('\n').filter(|line| {
        if line.starts_with("\t.type") {
            is_code = line.ends_with("@function\n");
        }
        is_code && !line.starts_with("\t.")
    });
    shown.collect()
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let written =
        if path == Path::new("-") { io::stdout().write_all(bytes) } else { fs::write(path, bytes) };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(failure(format!("cannot write `{}`: {error}", path.display())))
        }
        _ => Ok(()),
    }
}

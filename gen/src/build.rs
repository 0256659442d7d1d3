//! The builder for build scripts, and the writing of output files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, process};

use machdesc_source::{Diagnostic, Span, Style, with_deep_stack};

use crate::{Error, Session};

/// Something that makes one Rust file: a [`Machine`](crate::Machine), or one of the tables in
/// [`def`](crate::def) and [`gty`](crate::gty).
pub trait Generator: Sync {
    /// The name of the file, such as `machine.rs`.
    fn file_name(&self) -> String;

    /// Its text, or `None` after reporting errors to `session`.
    fn generate(&self, session: &mut Session) -> Option<String>;
}

/// The files that a build script generates.
#[derive(Default)]
#[must_use = "nothing is generated until `run` is called"]
pub struct Build {
    generators: Vec<Box<dyn Generator>>,
    out_dir: Option<PathBuf>,
}

impl Build {
    /// A build that generates nothing yet.
    pub fn new() -> Build {
        Build::default()
    }

    /// Adds a file to generate.
    pub fn generate(mut self, generator: impl Generator + 'static) -> Build {
        self.generators.push(Box::new(generator));
        self
    }

    /// Writes into `folder`, and not into Cargo's `OUT_DIR`.
    pub fn out_dir(mut self, folder: impl Into<PathBuf>) -> Build {
        self.out_dir = Some(folder.into());
        self
    }

    /// Generates the files, and tells Cargo what was read and any warnings.
    ///
    /// If the input is at fault, this prints the errors and ends the build script with status 1.
    pub fn run(self) {
        let mut session = Session { is_last: true, ..Session::default() };
        let is_written = self.write(&mut session).is_some();
        for path in session.files_read() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        if !is_written {
            eprint!("{}", session.messages());
            process::exit(1);
        }
        for line in session.messages().lines() {
            println!("cargo::warning={line}");
        }
    }

    /// Generates the files and prints nothing, for callers that are not build scripts.
    pub fn try_run(self) -> Result<Session, Error> {
        let mut session = Session::default();
        match self.write(&mut session) {
            Some(()) => Ok(session),
            None => Err(Error(session.render(Style::Plain))),
        }
    }

    /// Writes no file unless all could be generated.
    fn write(self, session: &mut Session) -> Option<()> {
        let folder = self.out_dir.or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let folder = session.diagnostics.report(folder.ok_or_else(|| {
            Diagnostic::error(Span::NONE, "`OUT_DIR` is not set")
                .with_help("outside a build script, name a folder with `Build::out_dir`")
        }))?;
        let mut files: Vec<(PathBuf, Option<String>)> = Vec::new();
        for generator in &self.generators {
            let name = generator.file_name();
            if files.iter().any(|(path, _)| *path == folder.join(&name)) {
                let message = format!("two generators would write `{name}`");
                session.diagnostics.push(Diagnostic::error(Span::NONE, message));
            }
            files.push((folder.join(name), with_deep_stack(|| generator.generate(session))));
        }
        for (path, text) in session.if_sound(files)? {
            session.diagnostics.report(write_if_changed(&path, text?.as_bytes()))?;
        }
        Some(())
    }
}

/// Replaces the file in one step, so that no reader sees half of it, and only if its bytes
/// change, so that nothing is rebuilt in vain.
pub(crate) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    replace(path, bytes).map_err(|error| {
        Diagnostic::error(Span::NONE, format!("cannot write `{}`: {error}", path.display()))
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // The name is this call's alone, since other threads and processes may be writing there too.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    let draft = folder.join(format!(".machdesc-{}-{call}", process::id()));
    // A run that was killed may have left one.
    _ = fs::remove_file(&draft);
    let written = fs::File::create_new(&draft)?.write_all(bytes);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

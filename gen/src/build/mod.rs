//! The builder for build scripts, the writing of output files, and what build systems are told.

mod cargo;
#[cfg(feature = "cli")]
pub(crate) mod depfile;
mod output;

use std::path::{Path, PathBuf};
use std::{env, process};

use machdesc_source::{Diagnostic, Span, Style, with_deep_stack};

pub(crate) use self::output::{refuse_inputs, write, write_if_changed};
use crate::{Error, Session};

/// Something that makes one Rust file: a [`Machine`](crate::Machine), or one of the tables in
/// [`def`](crate::def) and [`gty`](crate::gty).
pub trait Generator: Sync {
    /// The name of the file, such as `machine.rs`.
    fn file_name(&self) -> String;

    /// Its text, or `None` after reporting errors to `session`.
    fn generate(&self, session: &mut Session) -> Option<String>;

    /// The files that it includes, and then the file itself. `is_for_cargo`: they go to `OUT_DIR`.
    #[doc(hidden)]
    fn generate_files(&self, _is_for_cargo: bool, session: &mut Session) -> Option<Vec<File>> {
        Some(vec![(self.file_name(), self.generate(session)?.into())])
    }
}

/// The path of a file, from the folder of the one that includes it, and its bytes.
pub(crate) type File = (String, Vec<u8>);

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

    /// Generates the files, and tells Cargo what they depend on and any warnings.
    ///
    /// If the input is at fault, this prints the errors and ends the build script with status 1.
    pub fn run(self) {
        let mut session = Session { is_last: true, ..Session::default() };
        let is_written = self.write(&mut session).is_some();
        cargo::watch(&session.dependencies());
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
        let is_for_cargo = self.out_dir.is_none();
        let folder = self.out_dir.or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let folder = session.diagnostics.report(folder.ok_or_else(|| {
            Diagnostic::error(Span::NONE, "`OUT_DIR` is not set")
                .with_help("outside a build script, name a folder with `Build::out_dir`")
        }))?;
        let (mut names, mut files, mut is_whole) = (Vec::new(), Vec::new(), true);
        for generator in &self.generators {
            let name = generator.file_name();
            let path = folder.join(&name);
            if names.contains(&path) {
                let message = format!("two generators would write `{name}`");
                session.diagnostics.push(Diagnostic::error(Span::NONE, message));
            }
            let made = with_deep_stack(|| generator.generate_files(is_for_cargo, session));
            is_whole &= made.is_some();
            files.extend(placed(&path, made.unwrap_or_default()));
            names.push(path);
        }
        let paths = files.iter().map(|(path, _)| path.as_path());
        session.diagnostics.report(refuse_inputs(paths, &session.dependencies()));
        for (path, bytes) in session.if_sound(files).filter(|_| is_whole)? {
            session.diagnostics.report(write_if_changed(&path, &bytes))?;
        }
        Some(())
    }
}

/// `files` under their whole paths, given that of the last, which includes the others.
pub(crate) fn placed(path: &Path, mut files: Vec<File>) -> Vec<(PathBuf, Vec<u8>)> {
    let main = files.pop().map(|(_, bytes)| (path.to_owned(), bytes));
    let parts = files.into_iter().map(|(name, bytes)| (path.with_file_name(name), bytes));
    parts.chain(main).collect()
}

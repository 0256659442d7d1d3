//! The files and flags that make up a description.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use machdesc_source::Diagnostics;

use crate::expand::{self, DeclaredCodes, Expanded};
use crate::gcc::Port;
use crate::modes::{self, PortModes};
use crate::{CFlags, Session};

/// The files and flags that make up a description.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub(crate) struct Inputs {
    /// The .md files, read in order
    #[cfg_attr(feature = "cli", arg(value_name = "FILE", required_unless_present = "gcc_source"))]
    pub files: Vec<PathBuf>,
    /// The port's modes [default: NAME-modes.def beside NAME.md]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub modes: Option<PathBuf>,
    /// The rtx codes of a fork of GCC [default: GCC's rtl.def, or one beside the description]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub rtl_def: Option<PathBuf>,
    /// A C header with target macros, enums and prototypes
    #[cfg_attr(feature = "cli", arg(long = "header", value_name = "FILE"))]
    pub headers: Vec<PathBuf>,
    /// Take a GCC port's headers from a GCC build folder or a compiler's plugin/include
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub gcc_headers: Option<PathBuf>,
    /// In place of the files, take a port from GCC's unbuilt source. This runs its config.gcc
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "DIR", requires = "target", conflicts_with = "gcc_headers")
    )]
    pub gcc_source: Option<PathBuf>,
    /// The target whose port that is, such as riscv64-linux-gnu
    #[cfg_attr(feature = "cli", arg(long, value_name = "TRIPLE", requires = "gcc_source"))]
    pub target: Option<String>,
    /// Run that port with one of the compiler's flags, such as -march=rv64gc or -O2
    #[cfg_attr(
        feature = "cli",
        arg(
            long = "option",
            value_name = "FLAG",
            requires = "gcc_source",
            allow_hyphen_values = true
        )
    )]
    pub flags: Vec<String>,
    /// The port that `gcc_source` and `target` name, once the inputs are [resolved](Self::resolve).
    #[cfg_attr(feature = "cli", arg(skip))]
    pub port: Option<Arc<Port>>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub c: CFlags,
    /// Translate all the C that can be, even where that changes which hooks and options are needed
    #[cfg_attr(feature = "cli", arg(long))]
    pub translate_all: bool,
    /// Also translate what machdesc-backend asks of that port: calls, frames and directives
    #[cfg_attr(feature = "cli", arg(long, requires = "gcc_source"))]
    pub back_end: bool,
    /// Whether only names and numbers are wanted. No C is then read but the conditions, and no check
    /// is run but that of names.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub is_for_numbers: bool,
    /// Silence a lint
    #[cfg_attr(feature = "cli", arg(long, value_name = "LINT"))]
    pub allow: Vec<String>,
    /// Turn on a lint that is off by default, or the group `suspicious`
    #[cfg_attr(feature = "cli", arg(long, value_name = "LINT"))]
    pub warn: Vec<String>,
}

impl Inputs {
    /// The same, with the files and headers of a source tree's port in place of the tree.
    pub fn resolve(&self, session: &mut Session) -> Option<Cow<'_, Inputs>> {
        let (Some(tree), Some(target)) = (&self.gcc_source, &self.target) else {
            return Some(Cow::Borrowed(self));
        };
        session.progress.begin("configuring");
        let port = Port::configure(tree, target, self.back_end, session)?;
        Some(Cow::Owned(Inputs {
            files: port.descriptions.iter().chain(&self.files).cloned().collect(),
            modes: self.modes.clone().or(port.modes.clone()),
            gcc_headers: Some(port.folder.clone()),
            gcc_source: None,
            // Nobody has hooks from before there were these flags.
            translate_all: true,
            port: Some(port.into()),
            ..self.clone()
        }))
    }

    /// The modes file that was named, or else the first that lies beside a description.
    fn modes_file(&self, session: &Session) -> Option<PathBuf> {
        let beside = |file: &PathBuf| {
            let mut name = file.file_stem()?.to_owned();
            name.push("-modes.def");
            Some(file.with_file_name(name)).filter(|path| session.sources.exists(path))
        };
        self.modes.clone().or_else(|| self.files.iter().find_map(beside))
    }

    /// The codes of the `rtl.def` that was named, or else of one that lies where GCC has it.
    fn declared_codes(&self, session: &mut Session) -> DeclaredCodes {
        let Session { sources, diagnostics, .. } = session;
        if let Some(file) = &self.rtl_def {
            return DeclaredCodes::load(file, &self.c, sources, diagnostics);
        }
        let Some(description) = self.files.last() else { return DeclaredCodes::default() };
        let absolute = std::path::absolute(description).unwrap_or_default();
        let is_in_gcc =
            absolute.ancestors().nth(2).is_some_and(|folder| folder.ends_with("config"));
        let file = description.with_file_name(if is_in_gcc { "../../rtl.def" } else { "rtl.def" });
        if !sources.exists(&file) {
            return DeclaredCodes::default();
        }
        // Nobody asked for this file, so its faults are not the description's.
        DeclaredCodes::load(&file, &self.c, sources, &mut Diagnostics::default())
    }

    /// The headers in which a port may say what its constraints are: those that were named, and
    /// `NAME.h` beside `NAME.md`.
    pub fn port_headers(&self, session: &Session) -> Vec<PathBuf> {
        let beside = self.files.last().map(|file| file.with_extension("h"));
        let beside = beside.filter(|path| session.sources.exists(path));
        self.headers.iter().cloned().chain(beside).collect()
    }

    /// Reads and expands the files. What is at fault is reported and left out.
    pub fn expand(&self, session: &mut Session) -> Option<(PortModes, Expanded)> {
        session.progress.begin("reading the description");
        let modes = modes::load(self.modes_file(session).as_deref(), &self.c, session)?;
        let codes = self.declared_codes(session);
        let expanded =
            expand::load(&self.files, &self.c.include_dirs, &modes.table, &codes, session);
        Some((modes, expanded))
    }
}

//! The phases that turn files into a description that generators can use.

use std::path::PathBuf;

use crate::expand::{self, Expanded};
use crate::fragments::Fragments;
use crate::model::{Model, Numbering};
use crate::modes::{self, PortModes};
use crate::{CFlags, Session, check};

/// The files and flags that make up a description.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub(crate) struct Inputs {
    /// The .md files, read in order
    #[cfg_attr(feature = "cli", arg(value_name = "FILE", required = true))]
    pub files: Vec<PathBuf>,
    /// The port's modes [default: NAME-modes.def beside NAME.md]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub modes: Option<PathBuf>,
    /// A C header with target macros, enums and prototypes
    #[cfg_attr(feature = "cli", arg(long = "header", value_name = "FILE"))]
    pub headers: Vec<PathBuf>,
    /// Take a GCC port's headers from a GCC build folder or a compiler's plugin/include
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub gcc_headers: Option<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub c: CFlags,
    /// Silence a lint
    #[cfg_attr(feature = "cli", arg(long, value_name = "LINT"))]
    pub allow: Vec<String>,
    /// Turn on a lint that is off by default
    #[cfg_attr(feature = "cli", arg(long, value_name = "LINT"))]
    pub warn: Vec<String>,
}

impl Inputs {
    /// The modes file that was named, or else the first that lies beside a description.
    fn modes_file(&self, session: &Session) -> Option<PathBuf> {
        let beside = |file: &PathBuf| {
            let mut name = file.file_stem()?.to_owned();
            name.push("-modes.def");
            Some(file.with_file_name(name)).filter(|path| session.sources.exists(path))
        };
        self.modes.clone().or_else(|| self.files.iter().find_map(beside))
    }

    /// Reads and expands the files. What is at fault is reported and left out.
    pub fn expand(&self, session: &mut Session) -> Option<(PortModes, Expanded)> {
        session.progress.begin("reading the description");
        let modes = modes::load(self.modes_file(session).as_deref(), &self.c, session)?;
        let expanded = expand::load(&self.files, &self.c.include_dirs, &modes.table, session);
        Some((modes, expanded))
    }
}

/// A description, read once for all generators.
pub(crate) struct Description {
    /// The definitions as written, after iterators, `define_subst` and `define_cond_exec`.
    pub expanded: Expanded,
    /// The same, typed and resolved.
    pub model: Model,
    /// What is known of the C and Rust in it.
    pub fragments: Fragments,
    /// The numbers of the patterns whose condition can hold.
    pub numbering: Numbering,
}

impl Description {
    /// As much of the description as is sound; the rest is reported.
    pub fn load_partly(inputs: &Inputs, session: &mut Session) -> Option<Description> {
        let (modes, expanded) = inputs.expand(session)?;
        session.progress.begin("resolving names");
        let model = Model::build(&expanded, modes, &session.sources, &mut session.diagnostics);
        session.progress.begin("reading headers and conditions");
        let fragments = Fragments::analyze(&expanded, &model, inputs, session);
        let numbering = Numbering::new(&model, |condition| fragments.verdict(condition));
        session.progress.begin("working");
        Some(Description { expanded, model, fragments, numbering })
    }

    /// The description, if nothing in it is at fault.
    pub fn load(inputs: &Inputs, session: &mut Session) -> Option<Description> {
        let description = Description::load_partly(inputs, session)?;
        check::drop_allowed(inputs, session);
        session.if_sound(description)
    }

    /// The description, if it also passes the checks. Lints are reported as warnings.
    pub fn load_checked(inputs: &Inputs, session: &mut Session) -> Option<Description> {
        let description = Description::load_partly(inputs, session)?;
        session.progress.begin("checking");
        check::run(&description, inputs, session);
        session.progress.begin("generating");
        session.if_sound(description)
    }
}

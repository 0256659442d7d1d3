//! The generator of `machine.rs`, and its options.

use std::path::{Path, PathBuf};

use machdesc_rt::Truth;

use crate::build::File;
use crate::description::Description;
use crate::inputs::Inputs;
use crate::rust::RustFile;
use crate::{Generator, Operations, Part, Section, Session, emit};

/// From so many patterns on, rustc gains by output that is split.
const MANY_PATTERNS: usize = 1000;

/// Generates `machine.rs` from a machine description.
#[derive(Clone, Debug)]
#[must_use]
pub struct Machine {
    pub(crate) inputs: Inputs,
    pub(crate) options: emit::Options,
    section: Option<Section>,
    file_name: String,
    splits_output: Option<bool>,
    required: Vec<Operations>,
}

impl Machine {
    /// The description in `file` and what it includes.
    pub fn new(file: impl Into<PathBuf>) -> Machine {
        Machine::of(Inputs { files: vec![file.into()], ..Inputs::default() })
    }

    /// The port for `target`, such as `riscv64-linux-gnu`, in GCC's unbuilt source `tree`.
    ///
    /// This runs the tree's `config.gcc` with `sh`. What is generated from GCC is under the GPL.
    pub fn gcc_source(tree: impl Into<PathBuf>, target: impl Into<String>) -> Machine {
        let (gcc_source, target) = (Some(tree.into()), Some(target.into()));
        Machine::of(Inputs { gcc_source, target, ..Inputs::default() })
    }

    pub(crate) fn of(inputs: Inputs) -> Machine {
        Machine {
            inputs,
            options: emit::Options::default(),
            section: None,
            file_name: "machine.rs".into(),
            splits_output: None,
            required: Vec::new(),
        }
    }

    /// Reads a further `.md` file, after the others.
    pub fn file(mut self, file: impl Into<PathBuf>) -> Machine {
        self.inputs.files.push(file.into());
        self
    }

    /// Takes the port's modes from `file`, and not from `NAME-modes.def` beside `NAME.md`.
    pub fn modes(mut self, file: impl Into<PathBuf>) -> Machine {
        self.inputs.modes = Some(file.into());
        self
    }

    /// Takes the rtx codes that a fork of GCC adds from `file`, and not from the `rtl.def` of
    /// the GCC that the description lies in, or one beside it.
    pub fn rtl_def(mut self, file: impl Into<PathBuf>) -> Machine {
        self.inputs.rtl_def = Some(file.into());
        self
    }

    /// Takes target macros, enums and prototypes from a C header.
    pub fn header(mut self, file: impl Into<PathBuf>) -> Machine {
        self.inputs.headers.push(file.into());
        self
    }

    /// Takes the headers of a GCC port from a GCC build folder, or from an installed compiler's
    /// `plugin/include`.
    pub fn gcc_headers(mut self, folder: impl Into<PathBuf>) -> Machine {
        self.inputs.gcc_headers = Some(folder.into());
        self
    }

    /// Searches `folder` for included `.md` files and headers.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Machine {
        self.inputs.c.include_dirs.push(folder.into());
        self
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn define(mut self, definition: impl Into<String>) -> Machine {
        self.inputs.c.defines.push(definition.into());
        self
    }

    /// Translates all the C that can be. Without this, a fragment stays a hook if its translation
    /// would need a hook or an option that the first release did not ask for.
    pub fn translate_all(mut self) -> Machine {
        self.inputs.translate_all = true;
        self
    }

    /// Makes a port from [GCC's source](Self::gcc_source) ready for `machdesc_backend`'s `GccPort`.
    /// No hook is then required: C that is not translated is an error once a function needs it.
    ///
    /// The port is started with the compiler's `flags`, to see whether the back end can serve it at
    /// all. The machine that is generated still takes any flags.
    pub fn back_end(mut self, flags: &[&str]) -> Machine {
        self.inputs.back_end = true;
        self.inputs.flags = flags.iter().map(|&flag| flag.into()).collect();
        self
    }

    /// Generates only `parts`, so that only the hooks that they reach must be written.
    pub fn only(mut self, parts: impl IntoIterator<Item = Part>) -> Machine {
        self.options.parts = parts.into_iter().collect();
        self
    }

    /// Emits the insn matcher and the predicates as code too. Recognition then takes about two
    /// thirds of the time, and rustc has far more to compile.
    pub fn compile_matcher(mut self) -> Machine {
        self.options.compiles_matcher = true;
        self
    }

    /// Generates `section` and nothing else.
    pub fn section(mut self, section: Section) -> Machine {
        self.section = Some(section);
        self
    }

    /// Names the one type that implements `Hooks`, as the module that includes the file would. Rust
    /// fragments can then use its own fields and methods through `cx.hooks`.
    pub fn hooks_type(mut self, path: impl Into<String>) -> Machine {
        self.options.hooks_type = Some(path.into());
        self
    }

    /// Fails, and says what to add, unless there is a pattern for each of `operations`.
    pub fn requires(mut self, operations: Operations) -> Machine {
        self.required.push(operations);
        self
    }

    /// Silences the lint `name` in the whole description.
    pub fn allow(mut self, name: impl Into<String>) -> Machine {
        self.inputs.allow.push(name.into());
        self
    }

    /// Turns on the lint `name`, if it is off by default. `suspicious` names all that only
    /// `machdesc check` and the language server run unasked.
    pub fn warn(mut self, name: impl Into<String>) -> Machine {
        self.inputs.warn.push(name.into());
        self
    }

    /// Whether `machine.rs` includes its modules and tables from files in `machine.rs.parts/`, so
    /// that rustc compiles little again after an edit. By default it does in Cargo's `OUT_DIR`, for
    /// a description with a thousand patterns or more.
    pub fn split_output(mut self, splits: bool) -> Machine {
        self.splits_output = Some(splits);
        self
    }

    /// Writes the file `name`, and not `machine.rs`.
    pub fn output(mut self, name: impl Into<String>) -> Machine {
        self.file_name = name.into();
        self
    }
}

impl Generator for Machine {
    fn file_name(&self) -> String {
        self.file_name.clone()
    }

    fn generate(&self, session: &mut Session) -> Option<String> {
        self.write(Some(false), session).map(RustFile::finish)
    }

    fn generate_files(&self, is_for_cargo: bool, session: &mut Session) -> Option<Vec<File>> {
        let splits = self.splits_output.or((!is_for_cargo).then_some(false));
        Some(self.write(splits, session)?.into_files(self.file_name()))
    }
}

impl Machine {
    /// The output. Its size decides whether it is split, unless `splits` does.
    fn write(&self, splits: Option<bool>, session: &mut Session) -> Option<RustFile> {
        let mut description = Description::load_checked(&self.inputs, session)?;
        self.required.iter().for_each(|it| it.check(&description.model, session));
        let file = match self.section {
            Some(section) => Some(emit::section(&description, section)),
            None => {
                let mut compiled = description.compile(&self.options.parts, session);
                if self.inputs.back_end {
                    compiled.tables.settle(|_| Truth::Unknown);
                    description.check_for_back_end(&compiled.tables, &mut session.diagnostics)?;
                }
                let file = if splits.unwrap_or(description.model.patterns.len() >= MANY_PATTERNS) {
                    RustFile::with_parts_in(self.parts_folder())
                } else {
                    RustFile::generated()
                };
                emit::machine(&description, compiled, &self.options, file, session)
            }
        };
        session.discard(description);
        file
    }

    fn parts_folder(&self) -> String {
        let name = Path::new(&self.file_name).file_name().unwrap_or_default();
        format!("{}.parts", name.to_string_lossy())
    }
}

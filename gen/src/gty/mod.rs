//! gengtype: Rust types, their tracing and a table of roots, from C declarations marked `GTY`.
//!
//! ```
//! use machdesc::{Build, gty::Types};
//!
//! let folder = tempfile::tempdir()?;
//! let header = folder.path().join("tree.h");
//! std::fs::write(&header, "struct GTY (()) node { struct node *next; };")?;
//!
//! // A build script needs only `Build::new().generate(Types::new(header)).run()`.
//! Build::new().out_dir(folder.path()).generate(Types::new(header)).try_run().unwrap();
//! assert!(std::fs::read_to_string(folder.path().join("gtype.rs"))?.contains("pub struct Node"));
//! # std::io::Result::Ok(())
//! ```
//!
//! The types live in a `machdesc_rt::heap::Heap`.

mod emit;
mod length;
mod lower;
mod model;
mod options;

use std::path::PathBuf;

use indexmap::IndexMap;
use machdesc_c::ast::StatementKind;
use machdesc_c::parse::{Dialect, Parser};
use machdesc_c::preprocess::{Options, Preprocessor};
use machdesc_source::{Diagnostic, Span};

use crate::def::structure::standard_typedef;
use crate::{CFlags, Generator, Session};

/// Generates `gtype.rs` from the structs, unions and globals that C files mark `GTY (())`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Types {
    files: Vec<PathBuf>,
    pub(crate) flags: CFlags,
    externs: IndexMap<String, String>,
    file_name: String,
}

impl Types {
    /// The declarations in `file` and what it includes.
    pub fn new(file: impl Into<PathBuf>) -> Types {
        let (flags, externs) = Default::default();
        Types { files: vec![file.into()], flags, externs, file_name: "gtype.rs".into() }
    }

    /// Reads a further file, after the others.
    pub fn file(mut self, file: impl Into<PathBuf>) -> Types {
        self.files.push(file.into());
        self
    }

    /// Searches `folder` for included files, as `-I` does.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Types {
        self.flags.include_dirs.push(folder.into());
        self
    }

    /// Defines a macro, as `-D` does.
    pub fn define(mut self, definition: impl Into<String>) -> Types {
        self.flags.defines.push(definition.into());
        self
    }

    /// Holds the C typedef or tag `name` as the Rust type `ty`, which is not traced and must be
    /// `Clone`, `Debug`, `Default` and `PartialEq`.
    ///
    /// An `enum tree_code` that the files do not define needs none of this: it is `TreeCode`.
    pub fn extern_type(mut self, name: &str, ty: &str) -> Types {
        self.externs.insert(name.into(), ty.into());
        self
    }

    /// Writes to another file name.
    pub fn file_name(mut self, name: impl Into<String>) -> Types {
        self.file_name = name.into();
        self
    }
}

impl Generator for Types {
    fn file_name(&self) -> String {
        self.file_name.clone()
    }

    fn generate(&self, session: &mut Session) -> Option<String> {
        let Session { sources, diagnostics, .. } = session;
        let mut externs = IndexMap::new();
        for (name, ty) in &self.externs {
            let fault = |_| Diagnostic::error(Span::NONE, format!("`{ty}` is not a Rust type"));
            externs.insert(name.as_str(), diagnostics.report(syn::parse_str(ty).map_err(fault))?);
        }
        let options = Options { skips_missing_system_headers: true, ..self.flags.options() };
        let mut preprocessor = Preprocessor::new(options, sources, diagnostics);
        // A header that a C compiler also reads defines the marker away.
        preprocessor.reserve("GTY");
        let files = self.files.iter();
        let tokens: Vec<_> =
            files.flat_map(|file| preprocessor.run_path(file, sources, diagnostics)).collect();
        let is_type = |name: &str| externs.contains_key(name) || standard_typedef(name).is_some();
        let mut parser = Parser::new(&tokens, Dialect::C, &is_type);
        let mut declarations = Vec::new();
        while let Some(statement) = diagnostics.report(parser.external_declaration())? {
            if let StatementKind::Declaration(declaration) = statement.kind {
                declarations.push(*declaration);
            }
        }
        let model = lower::lower(&declarations, &externs, diagnostics);
        let model = session.if_sound(model)?;
        Some(emit::file(&model, &session.sources))
    }
}

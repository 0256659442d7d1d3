//! Tells Make or Ninja when to generate a file again.
//!
//! Both read `target: prerequisites`, but they escape names differently, and only Make can watch
//! for a file that is missing. For Make, a depfile is:
//!
//! ```make
//! out/machine.rs: \
//!   cpu.md
//!
//! cpu.md:
//!
//! machdesc_missing := \
//!   cpu-modes.def
//! out/machine.rs: $(if $(wildcard $(machdesc_missing)),.machdesc-stale)
//! .PHONY: .machdesc-stale
//! ```
//!
//! The empty rule lets Make go on when `cpu.md` is gone. The rest runs the command once a missing
//! file is there, however old it is.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use machdesc_source::{Diagnostic, Span};

use super::output::{self, nearest_folder, resolved};
use crate::session::Dependencies;

/// The program that reads a depfile.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Dialect {
    /// GNU Make
    Make,
    /// Ninja, CMake, and others that read only a list of files
    Ninja,
}

impl Dialect {
    /// Ninja and CMake run their commands in the folder that has their own files.
    pub fn of_working_folder() -> Dialect {
        let mut paths = fs::read_dir(".").into_iter().flatten().flatten().map(|entry| entry.path());
        let is_theirs = |path: PathBuf| {
            path.ends_with("CMakeFiles") || path.extension().is_some_and(|end| end == "ninja")
        };
        if paths.any(is_theirs) { Dialect::Ninja } else { Dialect::Make }
    }
}

/// Writes to `path` the rule for `target`.
pub(crate) fn write(
    path: &Path,
    dialect: Dialect,
    target: &Path,
    dependencies: &Dependencies,
) -> Result<(), Diagnostic> {
    refuse_loss(path, target, dependencies)?;
    let text = match dialect {
        Dialect::Make => for_make(target, dependencies)?,
        Dialect::Ninja => for_ninja(path, target, dependencies)?,
    };
    output::write_if_changed(path, text.as_bytes())
}

fn refuse_loss(path: &Path, target: &Path, dependencies: &Dependencies) -> Result<(), Diagnostic> {
    let error = |reason| {
        Diagnostic::error(Span::NONE, format!("cannot write `{}`: it is {reason}", path.display()))
    };
    // In `--depfile a.md b.md` the first file was meant to be read, and was not.
    let extension = path.extension().and_then(|end| end.to_str());
    let is_source = matches!(extension, Some("md" | "sexp" | "def" | "h" | "c" | "cc" | "rs"));
    let outcome = match output::refuse_inputs([path], dependencies) {
        Ok(()) if resolved(path) == resolved(target) => Err(error("the output")),
        Ok(()) if is_source && path.is_file() => Err(error("a source file")),
        outcome => outcome,
    };
    outcome.map_err(|error| error.with_help("give `--depfile` a name such as `machine.d`"))
}

fn for_make(target: &Path, dependencies: &Dependencies) -> Result<String, Diagnostic> {
    let target = make_name(target, Place::Target)?;
    let mut text = format!("{target}:");
    for path in &dependencies.files {
        text += &format!(" \\\n  {}", make_name(path, Place::Prerequisite)?);
    }
    text += "\n\n";
    for path in &dependencies.files {
        text += &format!("{}:\n", make_name(path, Place::Target)?);
    }
    if !dependencies.missing.is_empty() {
        text += "\nmachdesc_missing :=";
        for path in &dependencies.missing {
            text += &format!(" \\\n  {}", make_name(path, Place::Wildcard)?);
        }
        text += &format!("\n{target}: $(if $(wildcard $(machdesc_missing)),.machdesc-stale)\n");
        text += ".PHONY: .machdesc-stale\n";
    }
    Ok(text)
}

/// Where a name stands in a makefile. Each place has its own special characters.
#[derive(Clone, Copy)]
enum Place {
    Target,
    Prerequisite,
    Wildcard,
}

fn make_name(path: &Path, place: Place) -> Result<String, Diagnostic> {
    let mut name = String::new();
    for character in spelling(path)?.chars() {
        match (character, place) {
            ('$', _) => name += "$$",
            (' ' | '#' | '*' | '?' | '[', _)
            | (':' | '%', Place::Target)
            | (':' | '|', Place::Prerequisite) => name.extend(['\\', character]),
            // Make looks for these before it expands the line, and takes no escape then.
            ('=', Place::Target | Place::Prerequisite) => name += "$(strip =)",
            (';', Place::Target | Place::Prerequisite) => name += "$(strip \\;)",
            _ => name.push(character),
        }
    }
    // `&:` would group targets.
    Ok(if name.ends_with('&') { name + " " } else { name })
}

/// Ninja takes a missing prerequisite for a change, so it gets the folder in place of such a file.
fn for_ninja(
    path: &Path,
    target: &Path,
    dependencies: &Dependencies,
) -> Result<String, Diagnostic> {
    // A folder that the build writes to would never be up to date.
    let written = [Some(Path::new(".")), path.parent(), target.parent()];
    let written: Vec<PathBuf> = written.into_iter().flatten().map(resolved).collect();
    let mut folders: BTreeSet<&Path> =
        dependencies.missing.iter().map(|path| nearest_folder(path)).collect();
    folders.retain(|folder| !written.contains(&resolved(folder)));
    let mut text = ninja_name(target)? + ":";
    for path in dependencies.files.iter().map(PathBuf::as_path).chain(folders) {
        text += &format!(" \\\n  {}", ninja_name(path)?);
    }
    Ok(text + "\n")
}

fn ninja_name(path: &Path) -> Result<String, Diagnostic> {
    let name = spelling(path)?.replace('$', "$$");
    Ok(name.replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:"))
}

fn spelling(path: &Path) -> Result<&str, Diagnostic> {
    path.to_str().filter(|name| !name.contains(char::is_control)).ok_or_else(|| {
        Diagnostic::error(Span::NONE, format!("a depfile cannot name {path:?}"))
            .with_note("a name there must be UTF-8, and have no tab or line break")
    })
}

//! The system's `as` and `ld`, and what is wrong when the objects do not link.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use machdesc_source::{Diagnostic, Span};
use object::{Object as _, ObjectSection, ObjectSymbol, SectionFlags, elf};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tempfile::TempDir;

use super::{Input, failure, write};

/// The objects of one program, and a folder for those that are made on the way.
#[derive(Default)]
pub struct Workshop {
    folder: Option<TempDir>,
    objects: Vec<Object>,
}

pub struct Object {
    /// The file of the command line that it came from.
    origin: PathBuf,
    path: PathBuf,
    /// Where its symbols are in the source, if mdcc compiled it.
    places: FxHashMap<SmolStr, Span>,
}

/// What the objects say of one symbol.
#[derive(Default)]
struct Mentions<'a> {
    users: Vec<&'a Object>,
    /// Those whose definition allows no other.
    owners: Vec<&'a Object>,
    is_defined: bool,
}

impl Object {
    pub fn bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        fs::read(&self.path)
            .map_err(|error| failure(format!("cannot read `{}`: {error}", self.path.display())))
    }

    fn place(&self, symbol: &str) -> Span {
        self.places.get(symbol).copied().unwrap_or(Span::NONE)
    }
}

impl Workshop {
    pub fn scratch_file(&mut self, name: &str) -> Result<PathBuf, Diagnostic> {
        let folder = self.folder.take().map_or_else(TempDir::new, Ok);
        let folder =
            folder.map_err(|error| failure(format!("cannot make a temporary folder: {error}")))?;
        Ok(self.folder.insert(folder).path().join(name))
    }

    /// Adds `input`, which is assembled if it needs to be.
    pub fn add(&mut self, origin: &Path, input: &Input) -> Result<&Object, Diagnostic> {
        let made = self.scratch_file(&format!("{}.o", self.objects.len()))?;
        let assemble =
            |source: &Path| run(Command::new("as").args(["--32", "-o"]).args([&made, source]));
        let (path, places) = match input {
            Input::Object => (origin.into(), FxHashMap::default()),
            Input::Assembly => assemble(origin).map(|()| (made, FxHashMap::default()))?,
            Input::Source(unit) => {
                let source = made.with_extension("s");
                write(&source, unit.text.as_bytes())?;
                assemble(&source).map(|()| (made, unit.places.clone()))?
            }
        };
        self.objects.push(Object { origin: origin.into(), path, places });
        Ok(&self.objects[self.objects.len() - 1])
    }

    pub fn link(&self, program: &Path) -> Result<(), Diagnostic> {
        let objects = self.objects.iter().map(|object| &object.path);
        let result =
            run(Command::new("ld").args(["-m", "elf_i386", "-o"]).arg(program).args(objects));
        // What `ld` says names temporary files, and no place in the source.
        result.map_err(|error| self.symbol_at_fault().unwrap_or(error))
    }

    /// The first symbol with two definitions or with none, if all the objects can be read.
    fn symbol_at_fault(&self) -> Option<Diagnostic> {
        let mut symbols: BTreeMap<String, Mentions<'_>> = BTreeMap::new();
        for object in &self.objects {
            let bytes = object.bytes().ok()?;
            let file = object::File::parse(&*bytes).ok()?;
            for symbol in file.symbols().filter(ObjectSymbol::is_global) {
                let mentions = symbols.entry(symbol.name().ok()?.into()).or_default();
                let section = symbol.section_index().and_then(|it| file.section_by_index(it).ok());
                let is_in_group = |flags| matches!(flags, SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_GROUP) != 0);
                mentions.is_defined |= !symbol.is_undefined();
                match section {
                    _ if symbol.is_weak() => {}
                    Some(section) if !is_in_group(section.flags()) => mentions.owners.push(object),
                    _ => mentions.users.push(object),
                }
            }
        }
        // The linker defines it, for position-independent objects.
        symbols.remove("_GLOBAL_OFFSET_TABLE_");
        symbols.iter().find_map(|(name, mentions)| {
            match (&mentions.owners[..], &mentions.users[..]) {
                ([first, second, ..], _) => {
                    let (a, b) = (first.origin.display(), second.origin.display());
                    let error = Diagnostic::error(
                        second.place(name),
                        format!("`{name}` is defined in both `{a}` and `{b}`"),
                    );
                    Some(match first.place(name) {
                        Span::NONE => error,
                        place => error.with_label(place, "first here"),
                    })
                }
                (_, [_, ..]) if !mentions.is_defined && name == "main" => {
                    Some(failure("no file defines `main`".into()))
                }
                (_, [user, ..]) if !mentions.is_defined => {
                    let message =
                        format!("`{}` uses `{name}`, which no file defines", user.origin.display());
                    Some(Diagnostic::error(user.place(name), message))
                }
                _ => None,
            }
        })
    }
}

fn run(command: &mut Command) -> Result<(), Diagnostic> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| {
        failure(format!("cannot run `{name}`: {error}")).with_help("install GNU binutils for x86")
    })?;
    let said = String::from_utf8_lossy(&output.stderr);
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| failure(format!("`{name}` failed")).with_note(said.trim_end()))
}

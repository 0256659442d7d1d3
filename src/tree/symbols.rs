//! Functions and the objects that last for the whole program.

use std::ops::{Index, IndexMut};

use machdesc_source::Span;
use smol_str::SmolStr;

use super::{Image, Type};

/// A symbol in [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub(super) u32);

impl From<SymbolId> for i64 {
    fn from(id: SymbolId) -> i64 {
        id.0.into()
    }
}

/// A function, a static variable, a string or a compound literal.
#[derive(Debug, Default)]
pub struct Symbol {
    /// Its name in the source; empty if it has none.
    pub name: SmolStr,
    /// Its name in assembly.
    pub label: SmolStr,
    pub ty: Type,
    /// Its definition, or else its first declaration.
    pub span: Span,
    /// Whether other files can see it.
    pub is_public: bool,
    /// Whether a definition in another file wins over it.
    pub is_weak: bool,
    /// Whether it is left out of the output unless something refers to it.
    pub is_optional: bool,
    /// Whether it was declared only by being called.
    pub is_implicit: bool,
    /// Whether a constant expression can read or call it.
    pub is_constant: bool,
    pub is_read_only: bool,
    /// What an attribute asks for.
    pub alignment: Option<u32>,
    pub definition: Definition,
    /// The symbols that its definition names.
    pub references: Vec<SymbolId>,
}

/// What a file has said of the contents of a symbol.
#[derive(Debug, Default)]
pub enum Definition {
    #[default]
    None,
    /// Zeros, unless an initializer follows.
    Tentative,
    Data(Image),
    /// The assembly of a function.
    Code(String),
}

/// The symbols of one file, in order of declaration.
#[derive(Default)]
pub struct Symbols(Vec<Symbol>);

impl Symbols {
    pub fn add(&mut self, symbol: Symbol) -> SymbolId {
        self.0.push(symbol);
        SymbolId(self.0.len() as u32 - 1)
    }

    /// Adds a symbol that no other scope can name, under a label of its own.
    pub fn add_private(&mut self, symbol: Symbol) -> SymbolId {
        let stem = if symbol.name.is_empty() { ".LC" } else { &symbol.name };
        let label = format!("{stem}.{}", self.0.len()).into();
        self.add(Symbol { label, is_optional: true, ..symbol })
    }

    /// Makes every definition give way to one in another file.
    pub fn weaken_definitions(&mut self) {
        let defined = self.0.iter_mut().filter(|it| !matches!(it.definition, Definition::None));
        defined.for_each(|symbol| symbol.is_weak = true);
    }

    fn iter(&self) -> impl Iterator<Item = &Symbol> {
        self.0.iter()
    }

    /// The symbols that are not optional, and all that they refer to.
    pub fn needed(&self) -> impl Iterator<Item = &Symbol> {
        let is_root = |it: &Symbol| !it.is_optional && !matches!(it.definition, Definition::None);
        let mut is_needed: Vec<bool> = self.iter().map(is_root).collect();
        let mut pending: Vec<&Symbol> = self.iter().filter(|it| is_root(it)).collect();
        while let Some(symbol) = pending.pop() {
            for &id in &symbol.references {
                if !std::mem::replace(&mut is_needed[id.0 as usize], true) {
                    pending.push(&self[id]);
                }
            }
        }
        self.iter().zip(is_needed).filter_map(|(symbol, is_needed)| is_needed.then_some(symbol))
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.0[id.0 as usize]
    }
}

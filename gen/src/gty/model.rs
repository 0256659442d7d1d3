//! The marked declarations, in Rust's terms.

use machdesc_source::Span;
use proc_macro2::{Ident, TokenStream};
use smol_str::SmolStr;

/// Everything to generate.
#[derive(Default)]
pub(super) struct Model {
    pub records: Vec<Record>,
    pub enums: Vec<Enumeration>,
    /// The typedefs that name a marked type.
    pub aliases: Vec<(Item, Type)>,
    pub roots: Vec<Field>,
}

/// The names and place of something declared.
#[derive(Clone)]
pub(super) struct Item {
    pub c_name: SmolStr,
    pub ident: Ident,
    pub span: Span,
}

/// A struct, or a union, which becomes an enum.
pub(super) struct Record {
    pub item: Item,
    pub is_union: bool,
    pub fields: Vec<Field>,
}

/// A C enum, with the value of each constant.
pub(super) struct Enumeration {
    pub item: Item,
    pub constants: Vec<(Item, i128)>,
}

/// A field, a member of a union, or a global.
pub(super) struct Field {
    pub item: Item,
    pub ty: Type,
    pub tracing: Tracing,
}

/// What a collection does with a [`Field`].
pub(super) enum Tracing {
    Never,
    Whole,
    /// Follows as many elements as this `i128` expression says.
    Prefix(TokenStream),
    /// Resets it.
    Deletable,
}

#[derive(Clone)]
pub(super) enum Type {
    /// A number, an enum or an external type: nothing to trace.
    Plain(TokenStream),
    /// Plain `char`, which a pointer turns into a string.
    Char,
    String,
    /// A marked struct or union, in place.
    Record(Ident),
    /// A pointer to one.
    Pointer(Ident),
    Array(Box<Type>, usize),
    /// An array whose length is not fixed.
    List(Box<Type>),
}

impl Type {
    /// Whether it can lead to an object in the heap.
    pub fn is_traced(&self) -> bool {
        match self {
            Type::Plain(_) | Type::Char | Type::String => false,
            Type::Record(_) | Type::Pointer(_) => true,
            Type::Array(element, _) | Type::List(element) => element.is_traced(),
        }
    }
}

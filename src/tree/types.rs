//! C's types on the i386. Each is held once, so equal types have equal ids.

use std::rc::Rc;

use machdesc_c::ast::{Qualifiers, Rank, Sign};
use machdesc_c::fold::{DataModel, IntegerType};
use rustc_hash::FxHashMap;

use super::record::{Layout, Record};

/// The size of a pointer, an `int` and a stack slot.
pub const WORD: u32 = 4;
/// The size of the largest object.
pub const MAX_SIZE: u32 = i32::MAX as u32;

/// A type in [`Types`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(pub(super) u32);

impl Type {
    pub const VOID: Type = Type(0);
    pub const BOOL: Type = Type(1);
    pub const CHAR: Type = Type(2);
    pub const INT: Type = Type(3);
    pub const UNSIGNED: Type = Type(4);
}

/// A struct or union in [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(usize);

/// What a type is, apart from its qualifiers. An enum is the integer type that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Bool,
    /// Only `char` has [`Sign::Plain`].
    Integer(Rank, Sign),
    Pointer(Type),
    Array(Type, Option<u32>),
    Function(Rc<Signature>),
    Record(RecordId),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    /// `None` without a prototype.
    pub parameters: Option<Vec<Type>>,
    pub is_variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Entry {
    kind: Kind,
    qualifiers: Qualifiers,
    /// What an `aligned` attribute on a typedef asks for.
    alignment: Option<u32>,
}

/// The types of one file.
pub struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Entry, Type>,
    records: Vec<Record>,
}

impl Default for Types {
    fn default() -> Types {
        let mut types = Types { entries: Vec::new(), ids: FxHashMap::default(), records: vec![] };
        // In the order of the constants of `Type`.
        types.get(Kind::Void);
        types.get(Kind::Bool);
        types.get(Kind::Integer(Rank::Char, Sign::Plain));
        types.get(Kind::Integer(Rank::Int, Sign::Signed));
        types.get(Kind::Integer(Rank::Int, Sign::Unsigned));
        types
    }
}

impl Types {
    fn intern(&mut self, entry: Entry) -> Type {
        *self.ids.entry(entry).or_insert_with_key(|entry| {
            self.entries.push(entry.clone());
            Type(self.entries.len() as u32 - 1)
        })
    }

    fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    /// The unqualified type of `kind`.
    pub fn get(&mut self, kind: Kind) -> Type {
        self.intern(Entry { kind, qualifiers: Qualifiers::default(), alignment: None })
    }

    pub fn kind(&self, ty: Type) -> &Kind {
        &self.entry(ty).kind
    }

    pub fn pointer_to(&mut self, ty: Type) -> Type {
        self.get(Kind::Pointer(ty))
    }

    /// The `char`, `short` or `int` that has the width and sign of `integer`.
    pub fn like(&mut self, integer: IntegerType) -> Type {
        let rank = match integer.bits {
            ..=8 => Rank::Char,
            9..=16 => Rank::Short,
            _ => Rank::Int,
        };
        self.get(Kind::Integer(rank, if integer.is_signed { Sign::Signed } else { Sign::Unsigned }))
    }

    /// A struct or union that has no members yet.
    pub fn new_record(&mut self, record: Record) -> Type {
        self.records.push(record);
        self.get(Kind::Record(RecordId(self.records.len() - 1)))
    }

    pub fn complete_record(&mut self, ty: Type, layout: Layout) {
        if let &Kind::Record(id) = self.kind(ty) {
            self.records[id.0].layout = Some(layout);
        }
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let Kind::Record(id) = self.kind(ty) { Some(&self.records[id.0]) } else { None }
    }

    /// The qualifiers of an array are those of its elements.
    pub fn qualifiers(&self, ty: Type) -> Qualifiers {
        match self.kind(ty) {
            &Kind::Array(element, _) => self.qualifiers(element),
            _ => self.entry(ty).qualifiers,
        }
    }

    /// `ty` with `more` qualifiers.
    pub fn qualified(&mut self, ty: Type, more: Qualifiers) -> Type {
        if more == Qualifiers::default() {
            return ty;
        }
        let mut entry = self.entry(ty).clone();
        match &mut entry.kind {
            Kind::Array(element, _) => *element = self.qualified(*element, more),
            Kind::Function(_) => {}
            _ => {
                entry.qualifiers.is_const |= more.is_const;
                entry.qualifiers.is_volatile |= more.is_volatile;
            }
        }
        self.intern(entry)
    }

    pub fn unqualified(&mut self, ty: Type) -> Type {
        self.get(self.kind(ty).clone())
    }

    pub fn aligned(&mut self, ty: Type, alignment: u32) -> Type {
        self.intern(Entry { alignment: Some(alignment), ..self.entry(ty).clone() })
    }

    /// The size in bytes, if `ty` is a complete type of objects.
    pub fn size(&self, ty: Type) -> Option<u32> {
        match *self.kind(ty) {
            Kind::Array(element, length) => self.size(element)?.checked_mul(length?),
            Kind::Record(id) => Some(self.records[id.0].layout.as_ref()?.size),
            _ => self.scalar(ty).map(|integer| integer.bits.div_ceil(8).into()),
        }
    }

    pub fn alignment(&self, ty: Type) -> u32 {
        self.entry(ty).alignment.unwrap_or_else(|| match *self.kind(ty) {
            Kind::Array(element, _) => self.alignment(element),
            Kind::Record(id) => self.records[id.0].layout.as_ref().map_or(1, |it| it.alignment),
            _ => self.size(ty).unwrap_or(1),
        })
    }

    /// The width and sign of an integer or a pointer.
    pub fn scalar(&self, ty: Type) -> Option<IntegerType> {
        match *self.kind(ty) {
            Kind::Bool => Some(IntegerType::BOOL),
            Kind::Integer(rank, sign) => Some(DataModel::ILP32.standard(rank, sign)),
            Kind::Pointer(_) => Some(IntegerType::unsigned(32)),
            _ => None,
        }
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Bool | Kind::Integer(..))
    }

    pub fn is_signed(&self, ty: Type) -> bool {
        self.scalar(ty).is_some_and(|integer| integer.is_signed)
    }

    pub fn is_void(&self, ty: Type) -> bool {
        *self.kind(ty) == Kind::Void
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(..) | Kind::Record(_))
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let Kind::Pointer(target) = *self.kind(ty) { Some(target) } else { None }
    }

    pub fn signature(&self, ty: Type) -> Option<Rc<Signature>> {
        if let Kind::Function(signature) = self.kind(ty) { Some(signature.clone()) } else { None }
    }

    /// Whether one thing can be declared with both types.
    pub fn are_compatible(&self, a: Type, b: Type) -> bool {
        self.entry(a).qualifiers == self.entry(b).qualifiers && self.are_alike(a, b)
    }

    /// Whether the types are compatible but for their outermost qualifiers.
    pub fn are_alike(&self, a: Type, b: Type) -> bool {
        match (self.kind(a), self.kind(b)) {
            (a, b) if a == b => true,
            (&Kind::Pointer(a), &Kind::Pointer(b)) => self.are_compatible(a, b),
            (&Kind::Array(a, m), &Kind::Array(b, n)) => {
                self.are_compatible(a, b) && m.zip(n).is_none_or(|(m, n)| m == n)
            }
            (Kind::Function(f), Kind::Function(g)) => {
                let lists = f.parameters.as_ref().zip(g.parameters.as_ref());
                self.are_alike(f.result, g.result)
                    && lists.is_none_or(|(a, b)| {
                        (a.len(), f.is_variadic) == (b.len(), g.is_variadic)
                            && a.iter().zip(b).all(|(&a, &b)| self.are_alike(a, b))
                    })
            }
            _ => false,
        }
    }

    /// `ty` as C writes it, for messages.
    pub fn name(&self, ty: Type) -> String {
        self.declaration(ty, String::new(), 0).trim_end().into()
    }

    fn declaration(&self, ty: Type, inner: String, depth: usize) -> String {
        /// Typedefs can double the length of a name at each level.
        const MAX_PARAMETER_DEPTH: usize = 2;
        let Entry { kind, qualifiers, .. } = self.entry(ty);
        let words = [("const ", qualifiers.is_const), ("volatile ", qualifiers.is_volatile)];
        let qualifiers: String = words.iter().filter(|it| it.1).map(|it| it.0).collect();
        let bound = if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let base = match kind {
            Kind::Void => "void".into(),
            Kind::Bool => "_Bool".into(),
            Kind::Integer(rank, sign) => {
                let sign = match (rank, sign) {
                    (_, Sign::Unsigned) => "unsigned ",
                    (Rank::Char, Sign::Signed) => "signed ",
                    _ => "",
                };
                format!("{sign}{rank:?}").to_lowercase()
            }
            Kind::Record(id) => self.records[id.0].name(),
            &Kind::Pointer(to) => {
                return self.declaration(to, format!("*{qualifiers}{inner}"), depth);
            }
            &Kind::Array(element, length) => {
                let length = length.map_or(String::new(), |it| it.to_string());
                return self.declaration(element, format!("{bound}[{length}]"), depth);
            }
            Kind::Function(signature) => {
                let shown = signature.parameters.iter().filter(|_| depth < MAX_PARAMETER_DEPTH);
                let name = |&it| self.declaration(it, String::new(), depth + 1).trim_end().into();
                let mut list: Vec<String> = shown.flatten().map(name).collect();
                list.extend(signature.is_variadic.then(|| "...".into()));
                let inner = format!("{bound}({})", list.join(", "));
                return self.declaration(signature.result, inner, depth);
            }
        };
        format!("{qualifiers}{base} {inner}")
    }
}

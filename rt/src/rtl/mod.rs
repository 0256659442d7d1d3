//! The arena that holds RTL.
//!
//! All nodes live in one vector of words: a header, then a word for each field. The header says
//! which fields are expressions, vectors or strings, so every accessor is total: a field that is
//! absent or of another kind reads as nil, empty or 0, and nothing panics. Fragments rely on that,
//! since GCC's own often look before they check.
//!
//! Building needs only `&self`, so that calls nest: `rtl.set(a, rtl.binary(Code::Plus, …))`.
//!
//! Fields follow [`Code::format`], but for these. A `note` is optional text that GCC prints after
//! the node, and takes no part in equality.
//!
//! | Code | Fields |
//! | --- | --- |
//! | `reg` | number, note |
//! | `subreg` | inner, the two coefficients of the offset |
//! | `mem` | address, address space, alignment in bits (0 if not known), note |
//! | `symbol_ref` | name, flags, note |
//! | `const_double` | the bits of the nearest `f64`; the exact value as text, if that is not it. With no mode, the low and high halves of an integer |
//! | `const_vector` | elements; if its length varies, how many interleaved patterns they begin |
//! | `const_wide_int` | 64-bit limbs, lowest first |
//! | `const_poly_int` | the two coefficients |
//! | insns and labels | see [`insn_field`] |

mod build;
mod checks;
mod inspect;
mod store;
mod walk;
mod words;

use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;

pub use inspect::insn_field;
pub use words::{Expected, Link, Words};

use self::store::Store;
use crate::{Code, Facts, ModeId, Modes};

/// An expression in an [`Rtl`]. `==` is identity; [`Rtl::equal`] compares contents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rtx(pub(crate) u32);

impl Rtx {
    /// `(nil)`: no expression. Its code is [`Code::Unknown`].
    pub const NIL: Rtx = Rtx(0);
    /// `(pc)`, the same in every arena.
    pub const PC: Rtx = Rtx(1);

    /// Whether this is [`Rtx::NIL`].
    #[inline]
    pub fn is_nil(self) -> bool {
        self == Rtx::NIL
    }
}

/// A vector of expressions in an [`Rtl`]. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RtVec(pub(crate) u32);

/// One field of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    /// A number.
    Int(i64),
    /// A sub-expression.
    Exp(Rtx),
    /// A vector of them.
    Vector(RtVec),
    /// A string.
    Text(Rc<str>),
}

/// A bit of an expression, printed as `/v` and the like. Its meaning depends on the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flag {
    /// `/s`
    InStruct,
    /// `/v`: a volatile `mem`, or a `reg` that holds a user's variable.
    Volatile,
    /// `/u`: a read-only `mem`, or a constant-pool `symbol_ref`.
    Unchanging,
    /// `/f`: a pointer, or an insn that sets up the frame.
    FrameRelated,
    /// `/j`: a sibling call.
    Jump,
    /// `/c`: a `mem` that cannot trap.
    Call,
    /// `/i`: a return value, or a weak `symbol_ref`.
    ReturnValue,
}

/// What a field's word holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Exp,
    Vector,
    Text,
}

/// The first word of a node: code (8 bits), flags (8), mode (16), field count (8), field kinds.
#[derive(Clone, Copy)]
struct Header(u64);

impl Header {
    const FLAGS: u32 = 8;
    const MODE: u32 = 16;
    const COUNT: u32 = 32;
    const KINDS: u32 = 40;
    /// Fields past this many are integers.
    const TYPED_FIELDS: usize = 12;

    #[inline(always)]
    fn count(self) -> usize {
        (self.0 >> Self::COUNT) as u8 as usize
    }

    #[inline(always)]
    fn holds(self, field: usize, kind: Kind) -> bool {
        let bits =
            if field < Self::TYPED_FIELDS { self.0 >> (Self::KINDS + 2 * field as u32) } else { 0 };
        bits & 3 == kind as u64 && (kind != Kind::Int || field < self.count())
    }

    #[inline(always)]
    fn code(self) -> Code {
        Code::from_byte(self.0 as u8)
    }

    #[inline(always)]
    fn mode(self) -> ModeId {
        ModeId((self.0 >> Header::MODE) as u16)
    }
}

/// The `const_int`s that every arena starts with, so that making one costs nothing.
const SHARED_INTS: core::ops::RangeInclusive<i64> = -64..=64;
/// Where they start: after nil and `(pc)`.
const FIRST_SHARED_INT: u32 = 2;

/// An arena of RTL expressions, with the modes and the facts of their target.
#[derive(Clone, Debug)]
pub struct Rtl {
    store: Store,
    strings: RefCell<Vec<Rc<str>>>,
    modes: Modes,
    facts: Arc<Facts>,
    /// Whether [`check`](Self::check) does anything.
    pub(crate) is_checked: bool,
}

impl Rtl {
    /// An empty arena for no target in particular. Its [`facts`](Self::facts) are those of a
    /// little-endian one with words of 64 bits and no hard registers.
    pub fn new(modes: Modes) -> Rtl {
        let facts = Facts::of_no_target(&modes);
        Rtl::with_facts(modes, facts)
    }

    /// An empty arena for a target.
    pub fn with_facts(modes: Modes, facts: impl Into<Arc<Facts>>) -> Rtl {
        let (store, strings) = Default::default();
        let rtl = Rtl { store, strings, modes, facts: facts.into(), is_checked: false };
        rtl.make(Code::Unknown, ModeId::VOID, &[]);
        rtl.make(Code::Pc, ModeId::VOID, &[]);
        for value in SHARED_INTS {
            rtl.make(Code::ConstInt, ModeId::VOID, &[Field::Int(value)]);
        }
        rtl
    }

    /// Frees every expression. Ids from before then mean nothing.
    pub fn clear(&self) {
        self.strings.borrow_mut().clear();
        self.store.truncate(Self::shared_int(SHARED_INTS.end() + 1).0 as usize);
    }

    /// The target's modes.
    #[inline]
    pub fn modes(&self) -> &Modes {
        &self.modes
    }

    /// The target's modes, to set the sizes that depend on options.
    pub fn modes_mut(&mut self) -> &mut Modes {
        &mut self.modes
    }

    /// The target's facts.
    #[inline]
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// The target's facts, to set those that depend on options.
    pub fn facts_mut(&mut self) -> &mut Facts {
        Arc::make_mut(&mut self.facts)
    }

    /// `value` as a `const_int` of `mode` holds it: GCC's `trunc_int_for_mode`.
    #[inline]
    pub fn truncate(&self, value: i64, mode: ModeId) -> i64 {
        if self.modes[mode].precision.constant == 1 {
            return (value & 1) * self.facts.store_flag_value;
        }
        self.modes.truncate(value, mode)
    }

    /// A new expression. It keeps at most 255 fields.
    pub fn make(&self, code: Code, mode: impl Into<ModeId>, fields: &[Field]) -> Rtx {
        let count = fields.len().min(u8::MAX.into());
        let mode = u64::from(mode.into().0);
        let header = code as u64 | mode << Header::MODE | (count as u64) << Header::COUNT;
        let x = Rtx(self.allocate(header, count));
        fields.iter().enumerate().for_each(|(index, field)| self.store(x, index, field));
        x
    }

    /// A new vector.
    pub fn make_vector(&self, elements: &[Rtx]) -> RtVec {
        let vector = RtVec(self.allocate(elements.len() as u64, elements.len()));
        elements.iter().enumerate().for_each(|(index, &x)| self.set_element(vector, index, x));
        vector
    }

    #[inline]
    fn allocate(&self, first: u64, more: usize) -> u32 {
        let at = self.store.allocate(1 + more);
        self.set_word(at as usize, first);
        at
    }

    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        self.store.words().get(at).map_or(0, |word| word.get())
    }

    #[inline]
    fn set_word(&self, at: usize, value: u64) {
        if let Some(word) = self.store.words().get(at) {
            word.set(value);
        }
    }

    #[inline(always)]
    fn header(&self, x: Rtx) -> Header {
        Header(self.word(x.0 as usize))
    }

    #[inline(always)]
    fn field_word(&self, x: Rtx, field: usize, kind: Kind) -> Option<u64> {
        self.words().field(x, field, kind)
    }

    /// The code of `x`.
    #[inline(always)]
    pub fn code(&self, x: Rtx) -> Code {
        self.header(x).code()
    }

    /// The mode of `x`.
    #[inline(always)]
    pub fn mode(&self, x: Rtx) -> ModeId {
        self.header(x).mode()
    }

    /// The code and the mode of `x`, for the price of one.
    #[inline(always)]
    pub(crate) fn code_and_mode(&self, x: Rtx) -> (Code, ModeId) {
        let header = self.header(x);
        (header.code(), header.mode())
    }

    /// Whether `x` has `flag`.
    #[inline]
    pub fn flag(&self, x: Rtx, flag: Flag) -> bool {
        self.header(x).0 >> (Header::FLAGS + flag as u32) & 1 != 0
    }

    /// The sub-expression in a field, or nil.
    #[inline(always)]
    pub fn exp(&self, x: Rtx, field: usize) -> Rtx {
        Rtx(self.field_word(x, field, Kind::Exp).unwrap_or(0) as u32)
    }

    /// The number in a field, or 0.
    #[inline(always)]
    pub fn int_field(&self, x: Rtx, field: usize) -> i64 {
        self.field_word(x, field, Kind::Int).unwrap_or(0) as i64
    }

    /// The vector in a field, or an empty one.
    #[inline]
    pub fn vector(&self, x: Rtx, field: usize) -> RtVec {
        RtVec(self.field_word(x, field, Kind::Vector).unwrap_or(0) as u32)
    }

    /// The string in a field.
    pub fn text(&self, x: Rtx, field: usize) -> Option<Rc<str>> {
        self.strings.borrow().get(self.field_word(x, field, Kind::Text)? as usize).cloned()
    }

    /// Every field of `x`.
    pub fn fields(&self, x: Rtx) -> impl ExactSizeIterator<Item = Field> {
        let header = self.header(x);
        (0..header.count()).map(move |field| match self.text(x, field) {
            Some(text) => Field::Text(text),
            None if header.holds(field, Kind::Exp) => Field::Exp(self.exp(x, field)),
            None if header.holds(field, Kind::Vector) => Field::Vector(self.vector(x, field)),
            None => Field::Int(self.int_field(x, field)),
        })
    }

    /// The number of elements of `vector`.
    #[inline]
    pub fn length(&self, vector: RtVec) -> usize {
        self.word(vector.0 as usize) as u32 as usize
    }

    /// One element of `vector`, or nil.
    #[inline]
    pub fn element(&self, vector: RtVec, index: usize) -> Rtx {
        let exists = index < self.length(vector);
        if exists { Rtx(self.word(vector.0 as usize + 1 + index) as u32) } else { Rtx::NIL }
    }

    /// The elements of the vector in a field.
    #[inline]
    pub fn elements(
        &self,
        x: Rtx,
        field: usize,
    ) -> impl ExactSizeIterator<Item = Rtx> + DoubleEndedIterator {
        let vector = self.vector(x, field);
        (0..self.length(vector)).map(move |index| self.element(vector, index))
    }

    /// Changes one element of `vector`, if it has that many.
    pub fn set_element(&self, vector: RtVec, index: usize, x: Rtx) {
        if index < self.length(vector) {
            self.set_word(vector.0 as usize + 1 + index, x.0.into());
        }
    }

    /// Changes a field of `x` in place, if it has that many. Like the other setters, it leaves
    /// alone the nodes that everything shares: nil, `(pc)` and small integers.
    pub fn set_field(&self, x: Rtx, field: usize, value: Field) {
        if !Self::is_shared(x) {
            self.store(x, field, &value);
        }
    }

    /// Changes the code of `x` in place.
    pub fn set_code(&self, x: Rtx, code: Code) {
        self.set_header_bits(x, 0, 0xff, code as u64);
    }

    /// Changes the mode of `x` in place.
    pub fn set_mode(&self, x: Rtx, mode: impl Into<ModeId>) {
        self.set_header_bits(x, Header::MODE, 0xffff, mode.into().0.into());
    }

    /// Sets or clears a flag of `x` in place.
    pub fn set_flag(&self, x: Rtx, flag: Flag, value: bool) {
        self.set_header_bits(x, Header::FLAGS + flag as u32, 1, value.into());
    }

    /// A new node with the code, mode, flags and fields of `x`. Sub-expressions are shared.
    pub fn shallow_copy(&self, x: Rtx) -> Rtx {
        let header = self.header(x);
        let at = self.allocate(header.0, header.count());
        for offset in 1..=header.count() {
            self.set_word(at as usize + offset, self.word(x.0 as usize + offset));
        }
        Rtx(at)
    }

    fn is_shared(x: Rtx) -> bool {
        x <= Self::shared_int(*SHARED_INTS.end())
    }

    #[inline]
    fn shared_int(value: i64) -> Rtx {
        Rtx(FIRST_SHARED_INT + 2 * (value - SHARED_INTS.start()) as u32)
    }

    fn set_header_bits(&self, x: Rtx, shift: u32, mask: u64, bits: u64) {
        if !Self::is_shared(x) {
            self.set_word(x.0 as usize, self.header(x).0 & !(mask << shift) | bits << shift);
        }
    }

    fn store(&self, x: Rtx, field: usize, value: &Field) {
        if field >= self.header(x).count() {
            return;
        }
        let (kind, word) = match value {
            Field::Int(value) => (Kind::Int, *value as u64),
            Field::Exp(x) => (Kind::Exp, x.0.into()),
            Field::Vector(vector) => (Kind::Vector, vector.0.into()),
            Field::Text(text) => {
                let mut strings = self.strings.borrow_mut();
                strings.push(text.clone());
                (Kind::Text, strings.len() as u64 - 1)
            }
        };
        if field < Header::TYPED_FIELDS {
            self.set_header_bits(x, Header::KINDS + 2 * field as u32, 3, kind as u64);
        }
        self.set_word(x.0 as usize + 1 + field, word);
    }
}

//! The arena's words as they lie, for the matcher.

use core::cell::Cell;

use super::{Header, Kind, Rtl, Rtx};
use crate::{Code, ModeId};

/// The words of an arena. They show all that was in it when they were taken, and may not show what
/// is made or changed later.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Words<'a>(&'a [Cell<u64>]);

impl Words<'_> {
    /// The shift and the mask that give the code in a header, and those for its mode.
    pub(crate) const CODE: (u8, u64) = (0, 0xff);
    pub(crate) const MODE: (u8, u64) = (Header::MODE as u8, 0xffff);

    /// The word at `offset` of a node or a vector, or 0 if the arena has none there.
    #[inline(always)]
    pub fn at(&self, node: Rtx, offset: u8) -> u64 {
        let Some(word) = self.0.get(node.0 as usize + usize::from(offset)) else {
            core::hint::cold_path();
            return 0;
        };
        word.get()
    }

    /// Where `link` leads from `node`. A field that holds something else leads to nil.
    #[inline(always)]
    pub fn follow(&self, node: Rtx, Link(offset, kind): Link) -> Rtx {
        if offset == 0 {
            return node;
        }
        let kinds = self.at(node, 0).wrapping_shr(Header::KINDS - 2 + 2 * u32::from(offset));
        if kinds as u8 & 3 != kind && kind != Kind::Int as u8 {
            core::hint::cold_path();
            return Rtx::NIL;
        }
        Rtx(self.at(node, offset) as u32)
    }

    /// The word of a field of `x`, if that holds a value of `kind`.
    #[inline(always)]
    pub(super) fn field(&self, x: Rtx, field: usize, kind: Kind) -> Option<u64> {
        let at = x.0 as usize;
        if Header(self.0.get(at)?.get()).holds(field, kind) {
            self.0.get(at + 1 + field).map(Cell::get)
        } else {
            None
        }
    }

    /// Whether `x` has `code`, and `mode` unless that is `VOID`.
    #[inline(always)]
    pub fn is(&self, x: Rtx, code: Code, mode: ModeId) -> bool {
        Expected::node(code, mode).admits(self.at(x, 0))
    }

    /// The number in the first field of `x`, if it has `code`.
    #[inline(always)]
    pub(super) fn number_of(&self, x: Rtx, code: Code) -> Option<i64> {
        self.is(x, code, ModeId::VOID).then(|| self.field(x, 0, Kind::Int).unwrap_or(0) as i64)
    }
}

impl Rtl {
    /// For a matcher, which finds the words once and reads many.
    #[doc(hidden)]
    #[inline(always)]
    pub fn words(&self) -> Words<'_> {
        Words(self.store.words())
    }
}

/// One step down from a node or a vector: the offset of a word, and the kind of field that this
/// must be. An element has no kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link(pub u8, pub u8);

impl Link {
    /// No step.
    pub const ITSELF: Link = Link(0, 0);

    /// To the expression in a field, if there can be one.
    pub fn field(index: usize) -> Option<Link> {
        (index < Header::TYPED_FIELDS).then(|| Link(1 + index as u8, Kind::Exp as u8))
    }

    /// To the vector in a field, if there can be one.
    pub fn vector(index: usize) -> Option<Link> {
        Link::field(index).map(|link| Link(link.0, Kind::Vector as u8))
    }

    /// To an element of a vector, if it is within reach.
    pub fn element(index: usize) -> Option<Link> {
        Some(Link(u8::try_from(1 + index).ok()?, 0))
    }
}

/// The values that some bits of a word must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expected {
    /// Which bits.
    pub mask: u64,
    /// Their values.
    pub bits: u64,
}

impl Expected {
    /// What every word has.
    pub const ANYTHING: Expected = Expected { mask: 0, bits: 0 };

    pub(crate) fn exactly(bits: u64) -> Expected {
        Expected { mask: u64::MAX, bits }
    }

    /// The first word of a vector with so many elements.
    pub(crate) fn length(count: usize) -> Expected {
        Expected { mask: u32::MAX.into(), bits: count as u64 }
    }

    /// The header of a node with `code`, and with `mode` unless that is `VOID`.
    #[inline(always)]
    pub(crate) fn node(code: Code, mode: ModeId) -> Expected {
        let of_mode = if mode == ModeId::VOID { 0 } else { Words::MODE.1 << Header::MODE };
        Expected {
            mask: Words::CODE.1 | of_mode,
            bits: code as u64 | u64::from(mode.0) << Header::MODE,
        }
    }

    /// What is left to test of a word that is known to be as `seen`.
    pub(crate) fn given(self, seen: Expected) -> Expected {
        let settled = seen.mask & !(seen.bits ^ self.bits);
        Expected { mask: self.mask & !settled, bits: self.bits & !settled }
    }

    #[inline]
    pub(crate) fn admits(self, word: u64) -> bool {
        word & self.mask == self.bits
    }
}

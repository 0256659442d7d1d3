//! The arena's words as they lie, for the matcher.

use core::cell::Ref;

use super::{Header, Kind, Rtl, Rtx};
use crate::tables::ShapeField;
use crate::{Code, ModeId};

/// The words of an arena. Nothing can be made in it while this lives.
pub(crate) struct Words<'a>(Ref<'a, [u64]>);

impl Words<'_> {
    /// The shift and the mask that give the code in a header, and those for its mode.
    pub const CODE: (u32, u64) = (0, 0xff);
    pub const MODE: (u32, u64) = (Header::MODE, 0xffff);

    /// The word at `offset` from `position`, or 0 if there is none.
    #[inline(always)]
    pub fn at(&self, position: u32, offset: u32) -> u64 {
        self.0.get(position as usize + offset as usize).copied().unwrap_or(0)
    }
}

impl Rtl {
    /// For a matcher that is code: the word at `offset` of the node to which the words at the
    /// offsets in `path` lead. If `x` has no such part, it is any value.
    #[doc(hidden)]
    #[inline(always)]
    pub fn peek<const N: usize>(&self, x: Rtx, path: [u32; N], offset: u32) -> u64 {
        let words = self.words();
        words.at(path.iter().fold(x.0, |node, &step| words.at(node, step) as u32), offset)
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> Words<'_> {
        Words(Ref::map(self.words.borrow(), |words| &words[..]))
    }
}

impl Rtx {
    #[inline]
    pub(crate) fn position(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) fn at(position: u32) -> Rtx {
        Rtx(position)
    }
}

/// The values that some bits of a word must have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expected {
    mask: u64,
    bits: u64,
}

impl Expected {
    /// What no word has.
    pub const NOTHING: Expected = Expected { mask: 0, bits: 1 };

    pub fn exactly(bits: u64) -> Expected {
        Expected { mask: u64::MAX, bits }
    }

    /// The header of a node with `code`, with `mode` unless that is `VOID`, and with expressions
    /// and vectors where `fields` has them.
    pub fn node(code: Code, mode: ModeId, fields: &[ShapeField]) -> Option<Expected> {
        let mut expected =
            Expected { mask: Words::CODE.1, bits: code as u64 | u64::from(mode.0) << Header::MODE };
        expected.mask |= if mode == ModeId::VOID { 0 } else { Words::MODE.1 << Header::MODE };
        for (index, field) in fields.iter().enumerate() {
            let kind = match field {
                _ if index >= Header::TYPED_FIELDS => return None,
                ShapeField::Exp { .. } => Kind::Exp,
                ShapeField::Vector { .. } => Kind::Vector,
                ShapeField::Int { .. } | ShapeField::Text { .. } => continue,
            };
            let shift = Header::KINDS + 2 * index as u32;
            expected = Expected {
                mask: expected.mask | 3 << shift,
                bits: expected.bits | (kind as u64) << shift,
            };
        }
        Some(expected)
    }

    pub fn of_any_code(self) -> Expected {
        Expected { mask: self.mask & !Words::CODE.1, bits: self.bits & !Words::CODE.1 }
    }

    #[inline]
    pub fn admits(self, word: u64) -> bool {
        word & self.mask == self.bits
    }
}

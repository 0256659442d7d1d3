//! The contents of an object, as far as they are known while compiling.

use std::collections::BTreeMap;

use super::{SymbolId, WORD};

/// An object whose address is not yet a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Symbol(SymbolId),
    /// A variable of a `constexpr` call, by its number within the evaluation.
    Local(usize),
}

/// An integer, or an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub base: Option<Base>,
    /// The integer, or the offset from `base`.
    pub number: i64,
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value { base: None, number }
    }
}

/// One byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Byte(u8),
    /// One of the bytes of an address, which mean something only together.
    Address {
        base: Base,
        offset: i32,
        part: u8,
    },
}

/// The bytes of an object. It is sparse, so a large array with a few values costs little.
#[derive(Clone, Debug, Default)]
pub struct Image {
    pub size: u32,
    pub cells: BTreeMap<u32, Cell>,
    /// Whether a byte without a cell is zero, and not unset.
    pub is_zeroed: bool,
}

impl Image {
    pub fn zeroed(size: u32) -> Image {
        Image { size, cells: BTreeMap::new(), is_zeroed: true }
    }

    pub fn cell(&self, at: u32) -> Option<Cell> {
        self.cells.get(&at).copied().or(self.is_zeroed.then_some(Cell::Byte(0)))
    }

    pub fn set_cell(&mut self, at: u32, cell: Option<Cell>) {
        match cell.filter(|&cell| !self.is_zeroed || cell != Cell::Byte(0)) {
            Some(cell) => self.cells.insert(at, cell),
            None => self.cells.remove(&at),
        };
    }

    /// The unsigned value of `size` bytes, unless they are unset or a part of an address.
    pub fn read(&self, at: u32, size: u32) -> Option<Value> {
        if let Some(Cell::Address { base, offset, .. }) = self.cell(at) {
            let is_part = |part| {
                self.cell(at + u32::from(part)) == Some(Cell::Address { base, offset, part })
            };
            let is_whole = size == WORD && (0..WORD as u8).all(is_part);
            return is_whole.then_some(Value { base: Some(base), number: offset.into() });
        }
        let number = (at..at + size).rev().try_fold(0, |high, at| match self.cell(at)? {
            Cell::Byte(byte) => Some(high << 8 | i64::from(byte)),
            Cell::Address { .. } => None,
        });
        number.map(Value::from)
    }

    pub fn write(&mut self, at: u32, size: u32, value: Value) {
        for part in 0..size as u8 {
            let cell = match value.base {
                Some(base) => Cell::Address { base, offset: value.number as i32, part },
                None => Cell::Byte((value.number >> (8 * part)) as u8),
            };
            self.set_cell(at + u32::from(part), Some(cell));
        }
    }

    /// Changes `width` bits, which start `shift` bits after the byte at `at`.
    pub fn write_bits(&mut self, at: u32, shift: u32, width: u32, number: i64) {
        let mask = ((1 << width) - 1) << shift;
        for part in shift / 8..(shift + width).div_ceil(8) {
            let old = self.read(at + part, 1).unwrap_or_default().number << (8 * part);
            let new = old & !mask | number << shift & mask;
            self.write(at + part, 1, (new >> (8 * part)).into());
        }
    }

    /// Whether it holds only a part of some address, which no relocation can say.
    pub fn has_broken_address(&self) -> bool {
        self.cells.iter().any(|(&at, cell)| match *cell {
            Cell::Address { part, .. } => {
                at.checked_sub(part.into()).and_then(|start| self.read(start, WORD)).is_none()
            }
            Cell::Byte(_) => false,
        })
    }

    /// The objects whose addresses it holds.
    pub fn bases(&self) -> impl Iterator<Item = Base> {
        self.cells.values().filter_map(|cell| match *cell {
            Cell::Address { base, part: 0, .. } => Some(base),
            _ => None,
        })
    }
}

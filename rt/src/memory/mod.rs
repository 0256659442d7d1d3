//! The memory of translated C: its statics, its heap, and the locals that it points to.
//!
//! Memory is three runs of bytes, and a [`Ptr`] is a number: the run in its high half and an offset
//! in its low half. So pointers can be stored, cast, compared and moved both ways, and all of it is
//! safe Rust. Going through a null pointer, or past the end of a run, panics.
//!
//! A pointer can also name a field of an expression, as `&XEXP (x, 0)` does, or a function.
//!
//! Each `Machine` has a memory of its own, so that threads share no statics.

mod printf;
mod stored;
mod strings;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ops::Deref;

pub(crate) use self::printf::printf;
pub use self::stored::Stored;
pub use self::strings::Report;
use crate::{Field, InsnId, RtVec, Rtl, Rtx};

/// The high halves of pointers.
const STATICS: u64 = 1;
const STACK: u64 = 2;
const HEAP: u64 = 3;
const FUNCTIONS: u64 = 4;
const GENERATORS: u64 = 5;
/// A pointer into RTL has one of these bits, then the expression or vector, then 8 times the index.
const FIELD: u64 = 1 << 63;
const ELEMENT: u64 = 1 << 62;
const INDEX_BITS: u32 = 24;

/// The most elements that a hook can reach through a pointer.
const MAX_LENT: usize = 1024;
const FEW_LENT: usize = 8;

/// A C pointer. The default is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ptr(pub u64);

impl Ptr {
    /// The null pointer.
    pub const NULL: Ptr = Ptr(0);

    /// `bytes` further on.
    #[inline]
    #[must_use]
    pub const fn at(self, bytes: i64) -> Ptr {
        Ptr(self.0.wrapping_add(bytes as u64))
    }

    /// The static at `offset`.
    #[doc(hidden)]
    #[inline]
    pub const fn to_static(offset: u32) -> Ptr {
        Ptr(STATICS << 32 | offset as u64)
    }

    /// The translated function with this number.
    #[doc(hidden)]
    #[inline]
    pub const fn to_function(number: u32) -> Ptr {
        Ptr(FUNCTIONS << 32 | number as u64)
    }

    /// The `gen_…` function of `insn`; null if that is nothing.
    #[doc(hidden)]
    pub const fn to_generator(insn: InsnId) -> Ptr {
        Ptr(if insn.0 == 0 { 0 } else { GENERATORS << 32 | insn.0 as u64 })
    }

    /// `&XEXP (x, index)`
    #[doc(hidden)]
    pub const fn to_field(x: Rtx, index: i32) -> Ptr {
        Ptr(FIELD | (x.0 as u64) << INDEX_BITS).at(8 * index as i64)
    }

    /// `&RTVEC_ELT (vector, index)`
    #[doc(hidden)]
    pub const fn to_element(vector: RtVec, index: i32) -> Ptr {
        Ptr(ELEMENT | (vector.0 as u64) << INDEX_BITS).at(8 * index as i64)
    }

    /// The number of the function that it points to.
    #[doc(hidden)]
    pub fn function(self) -> Option<u32> {
        (self.0 >> 32 == FUNCTIONS).then_some(self.0 as u32)
    }

    /// The pattern whose `gen_…` function it points to.
    #[doc(hidden)]
    pub fn generator(self) -> Option<InsnId> {
        (self.0 >> 32 == GENERATORS).then_some(InsnId(self.0 as u32))
    }

    /// Its offset, if it points to a static.
    #[doc(hidden)]
    pub fn static_offset(self) -> Option<u32> {
        (self.0 >> 32 == STATICS).then_some(self.0 as u32)
    }

    /// Whether it points to a local.
    #[doc(hidden)]
    pub fn is_on_stack(self) -> bool {
        self.0 >> 32 == STACK
    }

    /// Whether it points into an expression or a vector.
    #[doc(hidden)]
    #[inline]
    pub fn is_in_rtl(self) -> bool {
        self.0 & (FIELD | ELEMENT) != 0
    }

    fn owner_and_index(self) -> (u32, usize) {
        ((self.0 >> INDEX_BITS) as u32, (self.0 as usize & ((1 << INDEX_BITS) - 1)) / 8)
    }

    #[inline]
    fn run_and_offset(self) -> (usize, usize) {
        ((self.0 >> 32).wrapping_sub(STATICS) as usize, self.0 as u32 as usize)
    }
}

/// What the statics of a machine start as.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// How many bytes they take.
    pub size: u32,
    /// The bytes that are not zero, under their offsets.
    pub contents: &'a [(u32, &'a [u8])],
    /// The offset and size of each run of expressions, which a new function must not see. An
    /// expression counts 8 bytes, and a vector only the 4 that it uses.
    pub expressions: &'a [(u32, u32)],
}

/// All that the C of one machine can point to.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The statics, the stack and the heap.
    runs: RefCell<[Vec<u8>; 3]>,
    expressions: Vec<(u32, u32)>,
    /// Where each string from Rust has been put.
    strings: RefCell<BTreeMap<String, Ptr>>,
    reports: RefCell<Vec<Report>>,
    has_seen_function: Cell<bool>,
}

#[cold]
#[track_caller]
fn fault(at: Ptr) -> ! {
    let what = if at.0 >> 32 == 0 { "a null pointer" } else { "a pointer to nothing" };
    panic!("the C of the machine description goes through {what}")
}

#[inline]
fn rest(runs: &[Vec<u8>; 3], at: Ptr) -> Option<&[u8]> {
    let (run, offset) = at.run_and_offset();
    runs.get(run)?.get(offset..)
}

#[inline]
#[track_caller]
fn bytes_mut(runs: &mut [Vec<u8>; 3], at: Ptr, count: usize) -> &mut [u8] {
    let (run, offset) = at.run_and_offset();
    let bytes = runs.get_mut(run).and_then(|run| run.get_mut(offset..)?.get_mut(..count));
    bytes.unwrap_or_else(|| fault(at))
}

impl Memory {
    /// Memory with the statics of `image`.
    #[doc(hidden)]
    pub fn new(image: Image<'_>) -> Memory {
        let mut statics = alloc::vec![0; image.size as usize];
        for &(offset, bytes) in image.contents {
            statics[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        let runs = RefCell::new([statics, Vec::new(), Vec::new()]);
        Memory { runs, expressions: image.expressions.to_vec(), ..Memory::default() }
    }

    /// What it holds now.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { runs: self.runs.borrow().clone(), expressions: self.expressions.clone() }
    }

    /// The places of the expressions in statics.
    pub(crate) fn static_expressions(&self) -> impl Iterator<Item = Ptr> {
        let offsets = |&(offset, size): &(u32, u32)| (0..size / 8).map(move |at| offset + 8 * at);
        self.expressions.iter().flat_map(offsets).map(Ptr::to_static)
    }

    /// Sets to nil the expressions in statics, whose arena has been cleared.
    #[doc(hidden)]
    pub fn start_function(&self) {
        for &(offset, size) in &self.expressions {
            self.fill(Ptr::to_static(offset), 0, size.into());
        }
        self.has_seen_function.set(false);
    }

    /// Whether this is asked for the first time since a function was started.
    #[doc(hidden)]
    pub fn is_new_function(&self) -> bool {
        !self.has_seen_function.replace(true)
    }

    /// Whether `size` bytes can be read and written at `at`.
    pub fn holds(&self, at: Ptr, size: u64) -> bool {
        rest(&self.runs.borrow(), at).is_some_and(|bytes| bytes.len() as u64 >= size)
    }

    /// `*from`
    #[inline]
    #[track_caller]
    pub fn load<T: Stored>(&self, from: Ptr) -> T {
        match rest(&self.runs.borrow(), from).and_then(|bytes| bytes.get(..T::SIZE)) {
            Some(bytes) => T::read(bytes),
            None => fault(from),
        }
    }

    /// `*to = value`. The value comes first, since C++ evaluates it first.
    #[inline]
    #[track_caller]
    pub fn store<T: Stored>(&self, value: T, to: Ptr) {
        value.write(bytes_mut(&mut self.runs.borrow_mut(), to, T::SIZE));
    }

    /// `*from` for an expression, which may be a field of another.
    #[inline]
    #[track_caller]
    pub fn load_rtx(&self, rtl: &Rtl, from: Ptr) -> Rtx {
        if !from.is_in_rtl() {
            return self.load(from);
        }
        let (owner, index) = from.owner_and_index();
        match from.0 & FIELD {
            0 => rtl.element(RtVec(owner), index),
            _ => rtl.exp(Rtx(owner), index),
        }
    }

    /// `*to = value` for an expression, which may be a field of another.
    #[inline]
    #[track_caller]
    pub fn store_rtx(&self, rtl: &Rtl, value: Rtx, to: Ptr) {
        if !to.is_in_rtl() {
            return self.store(value, to);
        }
        let (owner, index) = to.owner_and_index();
        match to.0 & FIELD {
            0 => rtl.set_element(RtVec(owner), index, value),
            _ => rtl.set_field(Rtx(owner), index, Field::Exp(value)),
        }
    }

    /// `memmove`
    #[track_caller]
    pub fn copy(&self, to: Ptr, from: Ptr, size: u64) {
        if size > 0 {
            let runs = &mut *self.runs.borrow_mut();
            let size = size as usize;
            bytes_mut(runs, from, size);
            bytes_mut(runs, to, size);
            let ((source, start), (target, place)) = (from.run_and_offset(), to.run_and_offset());
            match runs.get_disjoint_mut([source, target]) {
                Ok([source, target]) => {
                    target[place..][..size].copy_from_slice(&source[start..][..size])
                }
                Err(_) => runs[source].copy_within(start..start + size, place),
            }
        }
    }

    /// `memset`
    #[track_caller]
    pub fn fill(&self, to: Ptr, byte: u8, size: u64) {
        if size > 0 {
            bytes_mut(&mut self.runs.borrow_mut(), to, size as usize).fill(byte);
        }
    }

    /// `size` bytes of zeros. Like most of what GCC allocates, they are never freed.
    #[track_caller]
    pub fn allocate(&self, size: u64) -> Ptr {
        self.grow(HEAP, size.max(1))
    }

    #[inline(always)]
    #[track_caller]
    fn grow(&self, run: u64, size: u64) -> Ptr {
        let bytes = &mut self.runs.borrow_mut()[(run - STATICS) as usize];
        let start = bytes.len() as u64;
        let end = size.checked_next_multiple_of(8).and_then(|size| size.checked_add(start));
        let end = end.and_then(|end| u32::try_from(end).ok());
        bytes.resize(end.expect("the C of the machine description is out of memory") as usize, 0);
        Ptr(run << 32 | start)
    }

    /// `size` bytes of zeros for the locals of a call.
    #[doc(hidden)]
    #[inline(always)]
    pub fn locals(&self, size: u32) -> Locals<'_> {
        Locals { memory: self, start: self.grow(STACK, size.into()) }
    }

    /// The values from `at` on, as a hook takes a pointer. What it changes is written back.
    #[doc(hidden)]
    pub fn lend<'a, T: Stored>(&'a self, rtl: &'a Rtl, at: Ptr) -> Loan<'a, T> {
        if at.is_in_rtl() {
            let (owner, index) = at.owner_and_index();
            let end = if at.0 & FIELD == 0 { rtl.length(RtVec(owner)) } else { index + 1 };
            let element = |count| self.load_rtx(rtl, at.at(8 * count as i64)).to_bits();
            let values = (0..end.saturating_sub(index)).map(element).map(T::from_bits);
            return Loan { memory: self, rtl, at, copies: Copies::twice(values) };
        }
        let runs = self.runs.borrow();
        let elements = rest(&runs, at).unwrap_or_default().chunks_exact(T::SIZE);
        Loan { memory: self, rtl, at, copies: Copies::twice(elements.take(MAX_LENT).map(T::read)) }
    }

    /// Puts `operands` at `at` for C to point to, until what this gives is dropped.
    #[doc(hidden)]
    pub fn adopt<'a>(&'a self, operands: &'a mut [Rtx], at: Ptr) -> Adopted<'a> {
        self.store_all(operands, at);
        Adopted { memory: self, at, operands }
    }

    /// Puts `values` one after the other at `at`.
    #[doc(hidden)]
    pub fn store_all<T: Stored>(&self, values: &[T], at: Ptr) {
        let runs = &mut *self.runs.borrow_mut();
        let slots = bytes_mut(runs, at, values.len() * T::SIZE).chunks_exact_mut(T::SIZE);
        slots.zip(values).for_each(|(slot, value)| value.write(slot));
    }
}

/// A copy of a [`Memory`] that threads can share.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Snapshot {
    runs: [Vec<u8>; 3],
    expressions: Vec<(u32, u32)>,
}

impl Snapshot {
    /// The memory for a machine with an arena of its own.
    pub fn restore(&self) -> Memory {
        let (runs, expressions) = (self.runs.clone().into(), self.expressions.clone());
        let memory = Memory { runs, expressions, ..Memory::default() };
        memory.start_function();
        memory
    }
}

/// The locals of one call that have an address. They go when this is dropped.
#[doc(hidden)]
#[derive(Debug)]
pub struct Locals<'a> {
    memory: &'a Memory,
    start: Ptr,
}

impl Locals<'_> {
    /// The local at `offset`.
    #[inline]
    pub fn at(&self, offset: i64) -> Ptr {
        self.start.at(offset)
    }
}

impl Drop for Locals<'_> {
    #[inline]
    fn drop(&mut self) {
        let (run, offset) = self.start.run_and_offset();
        self.memory.runs.borrow_mut()[run].truncate(offset);
    }
}

/// A copy of some of C's memory, which a hook has as a slice.
#[doc(hidden)]
pub struct Loan<'a, T: Stored> {
    memory: &'a Memory,
    rtl: &'a Rtl,
    at: Ptr,
    copies: Copies<T>,
}

/// The values that are lent, and then the same as they were.
enum Copies<T> {
    /// Most loans are of a local or two, and need no allocation.
    Few([Cell<T>; 2 * FEW_LENT], usize),
    Many(Vec<Cell<T>>),
}

impl<T: Stored> Copies<T> {
    fn twice(values: impl ExactSizeIterator<Item = T> + Clone) -> Copies<T> {
        let count = values.len();
        if count > FEW_LENT {
            return Copies::Many(values.clone().chain(values).map(Cell::new).collect());
        }
        let cells = [T::from_bits(0); 2 * FEW_LENT].map(Cell::new);
        for (index, value) in values.enumerate() {
            cells[index].set(value);
            cells[count + index].set(value);
        }
        Copies::Few(cells, count)
    }

    fn now_and_before(&self) -> (&[Cell<T>], &[Cell<T>]) {
        match self {
            Copies::Few(cells, count) => cells[..2 * count].split_at(*count),
            Copies::Many(cells) => cells.split_at(cells.len() / 2),
        }
    }
}

impl<T: Stored> Deref for Loan<'_, T> {
    type Target = [Cell<T>];

    fn deref(&self) -> &[Cell<T>] {
        self.copies.now_and_before().0
    }
}

impl<T: Stored> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        let (cells, before) = self.copies.now_and_before();
        for (index, (cell, before)) in cells.iter().zip(before).enumerate() {
            let (value, to) = (cell.get(), self.at.at((index * T::SIZE) as i64));
            if value == before.get() {
                continue;
            }
            if to.is_in_rtl() {
                self.memory.store_rtx(self.rtl, Rtx::from_bits(value.to_bits()), to);
            } else {
                self.memory.store(value, to);
            }
        }
    }
}

/// Operands that C has in its memory. Dropping this copies them back.
#[doc(hidden)]
pub struct Adopted<'a> {
    memory: &'a Memory,
    at: Ptr,
    operands: &'a mut [Rtx],
}

impl Drop for Adopted<'_> {
    fn drop(&mut self) {
        for (index, operand) in self.operands.iter_mut().enumerate() {
            *operand = self.memory.load(self.at.at(8 * index as i64));
        }
    }
}

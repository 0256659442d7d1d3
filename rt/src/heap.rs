//! A mark-and-sweep heap for the types that `gengtype` generates.
//!
//! A [`Gc`] is the number of a slot and the generation of the object in it. Freeing an object
//! advances its slot's generation, so a handle that was not reachable from the roots is caught
//! when it is next used, and never names another object. Marking keeps a work list, so a chain
//! of any length needs no stack. Nothing is collected until [`Heap::collect`] is called.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::any::{Any, type_name};
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

/// A handle to a `T` in the [`Heap`] that allocated it. Handles are equal if the object is the same.
pub struct Gc<T> {
    address: Address,
    target: PhantomData<fn() -> T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Address {
    slot: u32,
    generation: NonZeroU32,
}

// Written out, since a derive would ask the same of `T`.
impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Hash for Gc<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<T> fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gc({}.{})", self.address.slot, self.address.generation)
    }
}

/// A value that can name the objects that it keeps alive.
pub trait Trace {
    /// Passes each [`Gc`] in this value to `marker`.
    fn trace(&self, marker: &mut Marker);
}

/// The objects that a collection has reached and not yet looked into.
#[derive(Debug)]
pub struct Marker {
    pending: Vec<Address>,
}

impl<T> Trace for Gc<T> {
    fn trace(&self, marker: &mut Marker) {
        marker.pending.push(self.address);
    }
}

impl Trace for () {
    fn trace(&self, _: &mut Marker) {}
}

impl<T: Trace + ?Sized> Trace for &T {
    fn trace(&self, marker: &mut Marker) {
        T::trace(self, marker);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, marker: &mut Marker) {
        self.0.trace(marker);
        self.1.trace(marker);
    }
}

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, marker: &mut Marker) {
        self.as_slice().trace(marker);
    }
}

impl<T: Trace> Trace for [T] {
    fn trace(&self, marker: &mut Marker) {
        self.iter().for_each(|element| element.trace(marker));
    }
}

impl<T: Trace, const N: usize> Trace for [T; N] {
    fn trace(&self, marker: &mut Marker) {
        self.as_slice().trace(marker);
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, marker: &mut Marker) {
        self.as_slice().trace(marker);
    }
}

/// The first `length` of `elements`, or as many as there are: what `GTY ((length))` calls live.
pub fn live_prefix<T>(elements: &[T], length: i128) -> &[T] {
    &elements[..length.clamp(0, elements.len() as i128) as usize]
}

/// One row of a generated root table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    /// The variable's name in C.
    pub name: &'static str,
    /// Whether a collection clears it, and so it keeps nothing alive.
    pub is_deletable: bool,
}

/// What one collection did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collection {
    /// How many objects are left.
    pub live: usize,
    /// How many were freed.
    pub freed: usize,
}

trait Object: Trace + Any {}

impl<T: Trace + Any> Object for T {}

struct Slot {
    generation: NonZeroU32,
    object: Option<Box<dyn Object>>,
}

/// Objects of any types, which live until a collection finds them unreachable.
///
/// Index it with a [`Gc`], or with an `Option` of one. That panics on `None` and on a handle to
/// an object that has been collected; [`get`](Self::get) does not.
#[derive(Default)]
pub struct Heap {
    slots: Vec<Slot>,
    free: Vec<u32>,
    live: usize,
}

impl Heap {
    /// An empty heap.
    pub fn new() -> Heap {
        Heap::default()
    }

    /// How many objects it holds.
    pub fn len(&self) -> usize {
        self.live
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// Moves `value` into the heap.
    pub fn alloc<T: Trace + 'static>(&mut self, value: T) -> Gc<T> {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: NonZeroU32::MIN, object: None });
            u32::try_from(self.slots.len() - 1).expect("a heap holds at most 2^32 objects")
        });
        let place = &mut self.slots[slot as usize];
        place.object = Some(Box::new(value));
        self.live += 1;
        Gc { address: Address { slot, generation: place.generation }, target: PhantomData }
    }

    /// The object, unless it has been collected.
    pub fn get<T: 'static>(&self, handle: Gc<T>) -> Option<&T> {
        (self.object(handle.address)? as &dyn Any).downcast_ref()
    }

    /// The object, unless it has been collected.
    pub fn get_mut<T: 'static>(&mut self, handle: Gc<T>) -> Option<&mut T> {
        let Address { slot, generation } = handle.address;
        let place = self.slots.get_mut(slot as usize).filter(|it| it.generation == generation)?;
        (place.object.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    fn object(&self, Address { slot, generation }: Address) -> Option<&dyn Object> {
        self.slots.get(slot as usize).filter(|it| it.generation == generation)?.object.as_deref()
    }

    /// Frees every object that cannot be reached from `roots`.
    pub fn collect(&mut self, roots: &(impl Trace + ?Sized)) -> Collection {
        let reached = self.mark(roots);
        let before = self.live;
        for (number, (slot, is_reached)) in self.slots.iter_mut().zip(reached).enumerate().rev() {
            if !is_reached && slot.object.take().is_some() {
                self.live -= 1;
                // A slot that has run out of generations is never used again.
                if let Some(next) = slot.generation.checked_add(1) {
                    slot.generation = next;
                    self.free.push(number as u32);
                }
            }
        }
        Collection { live: self.live, freed: before - self.live }
    }

    fn mark(&self, roots: &(impl Trace + ?Sized)) -> Vec<bool> {
        let mut reached = vec![false; self.slots.len()];
        let mut marker = Marker { pending: Vec::new() };
        roots.trace(&mut marker);
        while let Some(address) = marker.pending.pop() {
            if let Some(object) = self.object(address)
                && !core::mem::replace(&mut reached[address.slot as usize], true)
            {
                object.trace(&mut marker);
            }
        }
        reached
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap").field("live", &self.live).finish_non_exhaustive()
    }
}

#[cold]
#[track_caller]
fn collected<T>() -> ! {
    panic!("this `{}` has been collected: no root reached it", type_name::<T>())
}

#[track_caller]
fn non_null<T>(handle: Option<Gc<T>>) -> Gc<T> {
    let Some(handle) = handle else { panic!("this pointer to `{}` is null", type_name::<T>()) };
    handle
}

impl<T: 'static> Index<Gc<T>> for Heap {
    type Output = T;

    #[track_caller]
    fn index(&self, handle: Gc<T>) -> &T {
        let Some(object) = self.get(handle) else { collected::<T>() };
        object
    }
}

impl<T: 'static> IndexMut<Gc<T>> for Heap {
    #[track_caller]
    fn index_mut(&mut self, handle: Gc<T>) -> &mut T {
        let Some(object) = self.get_mut(handle) else { collected::<T>() };
        object
    }
}

impl<T: 'static> Index<Option<Gc<T>>> for Heap {
    type Output = T;

    #[track_caller]
    fn index(&self, handle: Option<Gc<T>>) -> &T {
        &self[non_null(handle)]
    }
}

impl<T: 'static> IndexMut<Option<Gc<T>>> for Heap {
    #[track_caller]
    fn index_mut(&mut self, handle: Option<Gc<T>>) -> &mut T {
        &mut self[non_null(handle)]
    }
}

//! The order in which GCC lists a set of names.
//!
//! GCC keeps iterators in an open-addressed hash table, and nests them in the order of its slots.
//! That decides the order of copies, and so which pattern matches first and what number it has.
//! To agree, this places names as that table does: by double hashing, in a prime number of slots
//! that grows when three quarters are taken.

use smol_str::SmolStr;

/// Names, each in its slot.
#[derive(Debug)]
pub(super) struct HashOrder {
    slots: Vec<Option<SmolStr>>,
    count: usize,
}

/// The first size of at least `least`. Each is the largest prime below a power of two.
fn size_for(least: usize) -> usize {
    let is_prime = |n: usize| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let sizes =
        (3..usize::BITS).filter_map(|bits| (0..1_usize << bits).rev().find(|&n| is_prime(n)));
    sizes.into_iter().find(|&size| size >= least).unwrap_or(least)
}

impl HashOrder {
    pub fn with_slots(least: usize) -> HashOrder {
        HashOrder { slots: vec![None; size_for(least)], count: 0 }
    }

    /// The slot that has `name`, or that would take it.
    pub fn position(&self, name: &str) -> usize {
        let mix =
            |hash: u32, byte: u8| hash.wrapping_mul(67).wrapping_add(byte.into()).wrapping_sub(113);
        let (hash, size) = (name.bytes().fold(0, mix) as usize, self.slots.len());
        let mut slot = hash % size;
        while self.slots[slot].as_ref().is_some_and(|taken| taken != name) {
            slot = (slot + 1 + hash % (size - 2)) % size;
        }
        slot
    }

    pub fn insert(&mut self, name: &str) {
        if self.count * 4 >= self.slots.len() * 3 {
            self.resize();
        }
        self.place(name.into());
    }

    /// The names in order. A table that is mostly empty shrinks first.
    pub fn into_names(mut self) -> impl Iterator<Item = SmolStr> {
        if self.count * 8 < self.slots.len() && self.slots.len() > 32 {
            self.resize();
        }
        self.slots.into_iter().flatten()
    }

    fn resize(&mut self) {
        let old = std::mem::replace(self, HashOrder::with_slots(2 * self.count));
        old.slots.into_iter().flatten().for_each(|name| self.place(name));
    }

    fn place(&mut self, name: SmolStr) {
        let slot = self.position(&name);
        self.count += usize::from(self.slots[slot].replace(name).is_none());
    }
}

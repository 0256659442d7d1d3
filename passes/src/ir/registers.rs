//! Hard registers, and what a target uses them for.

use std::ops::{BitAnd, BitOr, Sub};

/// The facts about registers that a description does not hold.
#[derive(Clone, Debug)]
pub struct Registers {
    /// Those that pseudos can be given, best first.
    pub allocation_order: Vec<u32>,
    /// Those that can be part of an address.
    pub for_addresses: RegisterSet,
    /// Those that a call may change.
    pub call_clobbered: RegisterSet,
    /// Those whose values always matter, such as the stack pointer.
    pub always_live: RegisterSet,
    /// The one from which stack slots are addressed.
    pub frame_pointer: u32,
    /// How many bytes past a fully aligned address the frame pointer points.
    pub frame_misalignment: i64,
}

impl Registers {
    /// Those that pseudos can be given.
    pub fn allocatable(&self) -> RegisterSet {
        self.allocation_order.iter().copied().collect()
    }
}

/// A set of hard registers, whose numbers must be less than 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(pub u64);

impl RegisterSet {
    /// Whether `register` is a member.
    pub fn contains(self, register: u32) -> bool {
        self.0.checked_shr(register).is_some_and(|bits| bits & 1 != 0)
    }

    /// The number of members.
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether there is no member.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members, in order.
    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..u64::BITS - self.0.leading_zeros()).filter(move |&register| self.contains(register))
    }
}

impl FromIterator<u32> for RegisterSet {
    fn from_iter<T: IntoIterator<Item = u32>>(registers: T) -> Self {
        Self(registers.into_iter().fold(0, |set, it| set | 1u64.checked_shl(it).unwrap_or(0)))
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

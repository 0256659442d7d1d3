//! Indices into tables, a type for each table.

/// Defines index types, each a [`Codec`](crate::codec::Codec).
#[doc(hidden)]
#[macro_export]
macro_rules! ids {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident($raw:ty);)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $vis struct $name(pub $raw);

        impl $name {
            /// The id of the entry at `index`.
            #[inline]
            pub const fn new(index: usize) -> Self {
                debug_assert!(index <= <$raw>::MAX as usize);
                Self(index as $raw)
            }

            /// The position in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl $crate::codec::Codec for $name {
            fn write(&self, to: &mut $crate::codec::Writer) {
                $crate::codec::Codec::write(&self.0, to);
            }

            fn read(from: &mut $crate::codec::Reader<'_>) -> Option<Self> {
                $crate::codec::Codec::read(from).map(Self)
            }
        }
    )*};
}

ids! {
    /// The number of a `define_insn`, `define_expand` or `define_peephole`, as GCC counts them.
    pub struct InsnId(u32);
    /// A predicate.
    pub struct PredicateId(u32);
    /// A constraint.
    pub struct ConstraintId(u32);
    /// A piece of C or Rust in a description. Equal text in the same role is one fragment.
    pub struct FragmentId(u32);
    /// A class of hard registers, by its number in the target's `enum reg_class`.
    pub struct RegisterClass(u32);
}

impl InsnId {
    /// No pattern. Named patterns whose condition is always false have this number.
    pub const NOTHING: InsnId = InsnId(0);
}

impl RegisterClass {
    /// `NO_REGS`, which is first in every target.
    pub const NONE: RegisterClass = RegisterClass(0);
}

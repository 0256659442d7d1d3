//! GCC's RTL vocabulary under GCC's names: what translated C calls, and hooks may.
//!
//! The rows here are the one table of that vocabulary. Each becomes a function, and the generator
//! reads the same rows for the types of a call, and runs the same functions to fold it.
//! `NAME (…) = value` in C calls `set_NAME`.

#![allow(non_snake_case)]

/// Defines a function for each row, all starting with the parameters in `$context`, and a macro
/// `$table` that hands the rows to another macro. A row starts with what its result depends on:
///
/// - `Pure`: its arguments alone.
/// - `Size`, `UnitSize`, `Lanes`: also that property of a mode, which a port may set at run time.
/// - `Makes`: the same, but it gives new RTL each time.
/// - `State`: the state of the compiler.
/// - `Changes`: it has an effect.
macro_rules! words {
    (@one ($($context:tt)*) $(#[$doc:meta])* $name:ident ($($parameters:tt)*) $result:ty $body:block) => {
        #[doc = concat!("`", stringify!($name), "`")]
        ///
        $(#[$doc])*
        #[inline]
        #[allow(unused_variables, clippy::unused_unit)]
        pub fn $name($($context)* $($parameters)*) -> $result $body
    };
    (@outlined ($($context:ident: $context_type:ty,)*) $name:ident ($($parameter:ident: $ty:ty),*) $result:ty) => {
        #[inline(never)]
        #[allow(clippy::unused_unit, missing_docs)]
        pub fn $name($($context: $context_type,)* $($parameter: $ty),*) -> $result {
            super::$name($($context,)* $($parameter),*)
        }
    };
    ($d:tt $table:ident $context:tt $(
        $(#[$doc:meta])* $kind:ident $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block
    )*) => {
        $(words!(@one $context $(#[$doc])* $name ($($parameter: $ty),*) $result $body);)*

        pub(super) mod outlined {
            #[allow(unused_imports)]
            use super::*;

            $(words!(@outlined $context $name ($($parameter: $ty),*) $result);)*
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $table {
            ($d reader:ident) => { $d reader! { $($kind $name($($parameter: $ty),*) -> $result;)* } };
        }
    };
}

mod constants;
mod emit;
mod modes;
mod numbers;
mod rtl;
mod text;

pub use self::emit::*;
pub use self::modes::*;
pub use self::numbers::*;
pub use self::rtl::*;
pub use self::text::*;
pub use crate::memory::Ptr;

/// The same words as functions that are never inlined, for generated code that is large and runs seldom.
#[doc(hidden)]
pub mod outlined {
    pub use super::emit::outlined::*;
    pub use super::modes::outlined::*;
    pub use super::numbers::outlined::*;
    pub use super::rtl::outlined::*;
    pub use super::{Argument, Handle, Pointer, Ptr, Text, gcc_unreachable, lacking, to_constant};
}

/// A C value that only hooks look into, such as a `tree`. The default is the null pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

/// A C pointer: the elements from the one that it points to on. The null pointer has none.
pub type Pointer<'a, T> = &'a [core::cell::Cell<T>];

/// Stops where a port that drives a back end gets to C that is not translated.
#[doc(hidden)]
#[cold]
pub fn lacking(what: &str) -> ! {
    panic!("the target needs {what}")
}

/// Stops where a description says that control cannot get, as `gcc_unreachable` does.
#[cold]
#[track_caller]
pub fn gcc_unreachable() -> ! {
    panic!("the machine description says that this cannot happen")
}

//! RTL as text, in the notation of GCC's dumps.
//!
//! What [`display`] prints, [`read`] reads back as an equal expression. What GCC adds for people
//! alone, such as register names and source places, is kept as a note or passed over.

mod cursor;
mod print;
mod read;
#[cfg(feature = "lexpr")]
pub mod sexp;

use alloc::string::String;
use core::fmt;

pub use self::print::display;
pub use self::read::{MAX_NESTING, read, read_dump};
use crate::tables::Tables;
use crate::{Code, Flag};

/// Why text is not RTL.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The bytes at fault.
    pub range: core::ops::Range<usize>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at byte {}: {}", self.range.start, self.message)
    }
}

impl core::error::Error for Error {}

/// The letter of each flag, in the order of printing.
const FLAGS: [(Flag, &str); 7] = [
    (Flag::InStruct, "s"),
    (Flag::Volatile, "v"),
    (Flag::Unchanging, "u"),
    (Flag::FrameRelated, "f"),
    (Flag::Jump, "j"),
    (Flag::Call, "c"),
    (Flag::ReturnValue, "i"),
];

/// The field in which a list of notes keeps its kind, such as `REG_DEAD`, which stands in place
/// of a mode.
pub const NOTE_KIND: usize = 2;

fn is_list(code: Code) -> bool {
    matches!(code, Code::ExprList | Code::InsnList | Code::IntList)
}

/// The names that the number of an `unspec` can have, the likelier first.
fn unspec_names(tables: &Tables, code: Code) -> impl Iterator<Item = &(String, i64)> {
    match code {
        Code::UnspecVolatile => tables.unspec_volatile_names.iter().chain(&tables.unspec_names),
        _ => tables.unspec_names.iter().chain(&tables.unspec_names[..0]),
    }
}

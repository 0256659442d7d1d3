//! The expanded description as JSON, `.md` or standard S-expressions.

pub(crate) mod json;
pub(crate) mod md;
pub(crate) mod sexp;

//! C's integer types and arithmetic.

//! The values of number, character and string tokens.

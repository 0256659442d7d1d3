//! The syntax tree of C.

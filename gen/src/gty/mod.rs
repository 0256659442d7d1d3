//! Garbage-collected Rust types from C structs marked `GTY(())`.

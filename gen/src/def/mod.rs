//! X-macro tables (`.def` files) as Rust enums and structs.

//! Writing Rust: identifiers, doc comments and whole files. Every generator uses it.

pub(crate) mod names;
mod writer;

pub(crate) use self::writer::{RustFile, byte_string, doc, doc_text, one_line};

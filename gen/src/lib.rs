//! Generates Rust instruction selectors, pipeline automata and enums from GCC-style machine
//! descriptions (`.md`) and X-macro tables (`.def`).
//!
//! A build script is a few lines:
//!
//! ```no_run
//! use machdesc::{Build, Machine};
//!
//! Build::new().generate(Machine::new("md/toy.md")).run();
//! ```
//!
//! The crate then has `include!(concat!(env!("OUT_DIR"), "/machine.rs"))` in a module of its own,
//! and depends on `machdesc-rt`.
//!
//! Outside a build script, name a folder and take the messages yourself:
//!
//! ```
//! use machdesc::{Build, Machine};
//!
//! let folder = tempfile::tempdir()?;
//! let description = folder.path().join("cpu.md");
//! let build = || Build::new().out_dir(folder.path()).generate(Machine::new(&description));
//!
//! std::fs::write(&description, r#"(define_insn "nop" [(const_int 0)] "" "nop")"#)?;
//! build().try_run().unwrap();
//! assert!(std::fs::read_to_string(folder.path().join("machine.rs"))?.contains("pub fn gen_nop("));
//!
//! std::fs::write(&description, r#"(define_insn "nop" [(const_itn 0)] "" "nop")"#)?;
//! assert!(build().try_run().unwrap_err().to_string().contains("did you mean `const_int`?"));
//! # std::io::Result::Ok(())
//! ```
//!
//! | To generate | Use |
//! | --- | --- |
//! | a back end from a description | [`Machine`] |
//! | an enum or a struct from an X-macro table | [`def`] |
//! | garbage-collected types from C declarations | [`gty`] |

// Some of the model is read only by the programs, whose build finds what is truly unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod build;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod def;
mod description;
mod driver;
mod emit;
mod expand;
mod fragments;
mod gcc;
pub mod gty;
mod inputs;
#[cfg(feature = "cli")]
mod lsp;
mod machine;
mod model;
mod modes;
mod operations;
mod part;
mod progress;
mod read;
mod rust;
mod session;
mod tables;
#[cfg(feature = "cli")]
mod verify;

pub use build::{Build, Generator};
pub use machine::Machine;
pub use operations::Operations;
pub use part::{Part, Section};
pub use session::{CFlags, Error, Session};

/// `1 template`, `2 templates`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

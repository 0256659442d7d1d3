//! RTL, and all that runs the tables that [machdesc] generates.
//!
//! - [`Rtl`] is an arena of expressions, named by [`Rtx`] ids, with [`Code`]s and [`ModeId`]s.
//! - [`tables::Tables`] is a description, compiled.
//! - [`Evaluator`] answers what the tables cannot, and so can match. [`Target`] can also expand,
//!   split and print. A generated `Machine` is both.
//!
//! A machine gives you its arena, with `machine.rtl()`. This example makes one with a single mode:
//!
//! ```
//! use machdesc_rt::tables::Tables;
//! use machdesc_rt::{Code, ModeClass, ModeId, ModeInfo, Modes, Poly, Rtl, middle, notation};
//!
//! let mode = |id, name: &str, class, bytes| ModeInfo {
//!     name: name.into(),
//!     class,
//!     size: Poly::fixed(bytes),
//!     precision: Poly::fixed(8 * bytes),
//!     lanes: Poly::fixed(1),
//!     inner: ModeId(id),
//!     wider: None,
//!     alignment: 1,
//!     size_is_pending: false,
//! };
//! let modes = Modes::new(vec![
//!     mode(0, "VOID", ModeClass::Random, 0),
//!     mode(1, "BLK", ModeClass::Random, 0),
//!     mode(2, "SI", ModeClass::Int, 4),
//! ]);
//! let (si, rtl) = (ModeId(2), Rtl::new(modes.clone()));
//! let tables = Tables { modes, ..Tables::default() };
//!
//! // Expressions are built, or read in GCC's notation.
//! let sum = rtl.binary(Code::Plus, si, rtl.reg(si, 1), rtl.const_int(0));
//! assert!(rtl.equal(sum, notation::read(&tables, &rtl, "(plus:SI (reg:SI 1) (const_int 0))").unwrap()));
//!
//! let simpler = middle::simplify_rtx(&rtl, sum);
//! assert_eq!(notation::display(&tables, &rtl, simpler).to_string(), "(reg:SI 1)");
//! ```
//!
//! [machdesc]: https://docs.rs/machdesc

#![cfg_attr(not(any(test, feature = "lexpr")), no_std)]

extern crate alloc;

pub mod attributes;
mod code;
#[doc(hidden)]
pub mod codec;
mod context;
#[doc(hidden)]
pub mod dispatch;
pub mod emit;
pub mod eval;
pub mod explain;
mod facts;
#[doc(hidden)]
pub mod flags;
mod float;
pub mod heap;
mod ids;
mod insn;
pub mod listing;
pub mod memory;
pub mod middle;
mod mode;
pub mod notation;
pub mod operand;
pub mod output;
pub mod pipeline;
mod poly;
#[doc(hidden)]
pub mod port;
pub mod recog;
mod rtl;
#[doc(hidden)]
pub mod steps;
pub mod tables;
mod target;
mod truth;
pub mod vocabulary;

pub use code::{Code, CodeClass, CodeSet, ForkCode};
pub use context::{Context, Layout, Phase};
pub use facts::{Facts, Flags, HardRegister, RegisterFile, RegisterSet};
pub use flags::FlagError;
pub use float::FloatFormat;
pub use ids::{ConstraintId, FragmentId, InsnId, PredicateId, RegisterClass};
pub use insn::{InsnKind, InsnRef, Note};
pub use mode::{Adjusted, ModeClass, ModeId, ModeInfo, Modes};
pub use poly::Poly;
pub use recog::Match;
pub use rtl::{Field, Flag, RtVec, Rtl, Rtx, insn_field};
pub use target::{Evaluator, Flow, Frame, MAX_OPERANDS, Operands, Target};
pub use truth::Truth;

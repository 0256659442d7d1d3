//! RTL, and all that runs the tables that [machdesc] generates.
//!
//! - [`Rtl`] is an arena of expressions, named by [`Rtx`] ids, with [`Code`]s and [`ModeId`]s.
//! - [`tables::Tables`] is a description, compiled.
//! - [`Evaluator`] answers what the tables cannot, and so can match. [`Target`] can also expand,
//!   split and print. A generated `Machine` is both.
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

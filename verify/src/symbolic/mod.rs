//! Values with unknowns: running RTL on them, and finding unknowns that make a claim true.

mod machine;
pub(crate) mod reply;
mod smt;
mod terms;
mod undefined;
mod valuation;

pub(crate) use self::machine::{Accessed, Machine, RegisterWidths, Side};
pub(crate) use self::smt::{Answer, Connection};
pub(crate) use self::terms::{Kind, Symbol, Terms};
pub(crate) use self::undefined::undefined_bits;
pub(crate) use self::valuation::Valuation;

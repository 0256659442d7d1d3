//! The ways in which a description can fail the passes.

use std::fmt;

use machdesc_rt::output::OutputError;
use machdesc_rt::{Rtx, explain, notation};

use crate::Backend;

/// Why a function cannot be compiled. An insn is held as text, in GCC's notation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No pattern for this standard operation and mode is available and takes the operands.
    NoPattern(String),
    /// An insn matches no `define_insn`.
    Unrecognized(String),
    /// No alternative of an insn can be met, even with moves around it.
    NoAlternative(String),
    /// An insn needs more registers at once than there are.
    NoRegister(String),
    /// An insn's splits lead back to itself.
    EndlessSplit(String),
    /// An insn cannot be printed.
    Output(String, OutputError),
}

impl Backend<'_> {
    /// `x` in GCC's notation.
    pub fn show(self, x: Rtx) -> String {
        notation::display(self.target.tables(), self.rtl(), x).to_string()
    }

    /// The error for an `insn` that matches nothing, with the nearest patterns.
    pub(crate) fn unrecognized(self, insn: Rtx) -> Error {
        let pattern = self.rtl().pattern(insn);
        let account = explain::recognition(self.target, pattern, insn);
        Error::Unrecognized(format!("{}\n{}", self.show(pattern), account.reasons()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NoPattern(name) => write!(f, "the description has no pattern for {name}"),
            Error::Unrecognized(insn) => write!(f, "no pattern matches {insn}"),
            Error::NoAlternative(insn) => write!(f, "no alternative suits {insn}"),
            Error::NoRegister(insn) => write!(f, "no register is left for {insn}"),
            Error::EndlessSplit(insn) => write!(f, "splitting does not end for {insn}"),
            Error::Output(insn, reason) => write!(f, "cannot print {insn}: {reason}"),
        }
    }
}

impl std::error::Error for Error {}

//! A function as the passes hold it: a list of insns, and what can be worked out from that.

mod flow;
mod insn;
mod registers;

use machdesc_rt::{Code, Rtx};

pub use flow::{Block, Flow};
pub use insn::Insn;
pub use registers::{RegisterSet, Registers};

use crate::{Backend, Error};

/// The body of a function. Control leaves it by a `return` or by running off its end.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its instructions and labels, in order.
    pub insns: Vec<Insn>,
    /// The stack space that it has taken.
    pub frame: Frame,
}

impl Function {
    /// The function that consists of `emitted`, each of which must match a pattern.
    pub fn new(backend: Backend<'_>, emitted: &[Rtx], frame: Frame) -> Result<Function, Error> {
        Ok(Function { insns: Insn::all(backend, emitted)?, frame })
    }
}

/// The slots below the frame pointer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// The bytes taken so far.
    pub size: i64,
}

impl Frame {
    /// The address of a new slot. `alignment` is at most that of the stack.
    pub fn allocate(&mut self, backend: Backend<'_>, size: i64, alignment: i64) -> Rtx {
        let (rtl, mode) = (backend.rtl(), backend.context().layout.pointer_mode);
        self.size += size;
        self.size += (backend.registers.frame_misalignment - self.size).rem_euclid(alignment);
        let base = rtl.reg(mode, backend.registers.frame_pointer);
        rtl.binary(Code::Plus, mode, base, rtl.const_int(-self.size))
    }
}

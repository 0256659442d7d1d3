//! cdecl, as the System V ABI has it.
//!
//! ```text
//!   8(%ebp) and up    the arguments, after the address for the result if that is a struct
//!   4(%ebp)           the return address
//!    (%ebp)           the caller's %ebp
//!   below             variables, spilled pseudos, and the registers that must be restored
//!    (%esp) and up    the arguments of whichever function this one calls next
//! ```
//!
//! `%esp` is a multiple of 16 at each call. A result is in `%eax`; for a struct that is its
//! address, which the callee pops.

use machdesc_passes::ir::{Function, Insn, RegisterSet};
use machdesc_passes::{Backend, Error, Expander};
use machdesc_rt::{Code, Rtl, Rtx};

use super::{AX, BP, Machine, Mode, SP};
use crate::tree::WORD;

/// That of the stack at a call, and so the most that a local variable can have.
pub const STACK_ALIGNMENT: u32 = 16;
/// The return address and the saved frame pointer.
pub const LINKAGE_BYTES: i64 = 8;

/// What a function needs of the stack, besides its slots.
#[derive(Clone, Copy, Default)]
pub struct Stack {
    /// The most bytes of arguments that one of its calls passes.
    pub outgoing: i64,
    pub returns_struct: bool,
}

fn offset_from(rtl: &Rtl, register: u32, offset: i64) -> Rtx {
    let base = rtl.reg(Mode::SI, register);
    if offset == 0 { base } else { rtl.binary(Code::Plus, Mode::SI, base, rtl.const_int(offset)) }
}

/// The address of a byte of this function's arguments.
pub fn incoming_argument(rtl: &Rtl, offset: i64) -> Rtx {
    offset_from(rtl, BP, LINKAGE_BYTES + offset)
}

/// The address of a byte of the next call's arguments.
pub fn outgoing_argument(rtl: &Rtl, offset: i64) -> Rtx {
    offset_from(rtl, SP, offset)
}

/// Calls `callee` with `bytes` of arguments, and gives a pseudo that holds the result.
pub fn call(backend: Backend<'_>, callee: Rtx, bytes: i64) -> Result<Rtx, Error> {
    let (emit, rtl) = (Expander(backend), backend.rtl());
    let result = rtl.reg(Mode::SI, AX);
    emit.named("call_value", &[], &[result, rtl.mem(Mode::QI, callee), rtl.const_int(bytes)])?;
    emit.copy_to_register(Mode::SI.into(), result)
}

/// Calls a function that returns a struct, and takes back the word that it pops.
pub fn call_for_struct(backend: Backend<'_>, callee: Rtx, bytes: i64) -> Result<(), Error> {
    let (emit, rtl, word) = (Expander(backend), backend.rtl(), i64::from(WORD));
    let (callee, stack) = (rtl.mem(Mode::QI, callee), rtl.reg(Mode::SI, SP));
    emit.named("call_pop", &[], &[callee, rtl.const_int(bytes), Rtx::NIL, rtl.const_int(word)])?;
    emit.named("add", &[Mode::SI.into()], &[stack, stack, rtl.const_int(-word)])
}

/// Puts the result where the caller expects it, or says that there is none.
pub fn set_result(backend: Backend<'_>, value: Option<Rtx>) -> Result<(), Error> {
    let register = backend.rtl().reg(Mode::SI, AX);
    match value {
        Some(value) => Expander(backend).copy(register, value)?,
        None => _ = backend.context().emit(backend.rtl().clobber(register)),
    }
    Ok(())
}

/// Tells the passes that the caller reads the result.
pub fn keep_result(backend: Backend<'_>) {
    let rtl = backend.rtl();
    backend.context().emit(rtl.unary(Code::Use, Mode::VOID, rtl.reg(Mode::SI, AX)));
}

/// Adds the prologue and the epilogue, once the registers are known.
pub fn add_frame(
    machine: &Machine,
    backend: Backend<'_>,
    function: &mut Function,
    stack: Stack,
) -> Result<(), Error> {
    let (rtl, context, word) = (backend.rtl(), backend.context(), i64::from(WORD));
    let changed: RegisterSet = function.insns.iter().flat_map(Insn::defs).collect();
    let saved = changed & (backend.registers.allocatable() - backend.registers.call_clobbered);
    let mut slot = || rtl.mem(Mode::SI, function.frame.allocate(backend, word, word));
    let saved: Vec<(Rtx, Rtx)> = saved.iter().map(|it| (rtl.reg(Mode::SI, it), slot())).collect();
    let calls = function.insns.iter().any(|insn| rtl.is(insn.rtx, Code::CallInsn));
    function.frame.allocate(
        backend,
        stack.outgoing,
        if calls { STACK_ALIGNMENT.into() } else { word },
    );

    let (sp, bp, size) = (rtl.reg(Mode::SI, SP), rtl.reg(Mode::SI, BP), function.frame.size);
    let ((), prologue) = context.capture(|| {
        context.emit(machine.gen_pushsi1(bp));
        context.emit(machine.gen_movsi(bp, sp));
        if size != 0 {
            context.emit(machine.gen_addsi3(sp, sp, rtl.const_int(-size)));
        }
        saved
            .iter()
            .for_each(|&(register, slot)| _ = context.emit(machine.gen_movsi(slot, register)));
    });
    let ((), epilogue) = context.capture(|| {
        saved
            .iter()
            .for_each(|&(register, slot)| _ = context.emit(machine.gen_movsi(register, slot)));
        context.emit(machine.gen_leave());
        match stack.returns_struct {
            true => context.emit(machine.gen_return_and_pop(rtl.const_int(word))),
            false => context.emit(machine.gen_simple_return()),
        };
    });
    if function.insns.last().is_none_or(|last| last.falls_through(rtl)) {
        function.insns.extend(Insn::all(backend, &epilogue)?);
    }
    function.insns.splice(..0, Insn::all(backend, &prologue)?);
    Ok(())
}

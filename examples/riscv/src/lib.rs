//! GCC's own RISC-V port, run from Rust: `build.rs` reads `riscv.md`, and this crate has the hooks.
//!
//! The hooks follow the RISC-V ISA manual and ELF psABI, and what GCC 12 is seen to do.

mod addresses;
mod assembly;
mod constants;
mod hooks;
pub mod lengths;
mod options;

use machdesc_rt::{Phase, Rtx, insn_field, notation};

pub use self::options::Riscv;

mod machine {
    include!(concat!(env!("OUT_DIR"), "/machine.rs"));
}

/// The port, with its hooks.
pub type Target = machine::Machine<Riscv>;

/// The insns of each function in the dump at `path`.
pub fn read_dump(cx: &Target, path: &str) -> Result<Vec<Vec<Rtx>>, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    let text = String::from_utf8_lossy(&bytes);
    notation::read_dump(cx.tables(), cx.rtl(), &text).map_err(|error| {
        let before = &text[..error.range.start];
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        format!("{path}:{}:{column}: {}", before.matches('\n').count() + 1, error.message)
    })
}

/// Tells `cx` how far `function` has come. Only one whose registers are allocated has a prologue.
pub fn enter(cx: &Target, function: &[Rtx]) {
    let note = |&insn: &Rtx| cx.rtl().text(insn, insn_field::EXTRA);
    let is_allocated = function.iter().filter_map(note).any(|it| it.contains("PROLOGUE_END"));
    cx.context().set_phase(if is_allocated {
        Phase::AfterAllocation
    } else {
        Phase::BeforeAllocation
    });
}

//! A back end that `build.rs` generates from `md/`.

mod hooks;

/// What `md/machine.md` becomes.
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/machine.rs"));
}

include!(concat!(env!("OUT_DIR"), "/operator.rs"));

use generated::{Mode, Options};
use machdesc_rt::{Layout, Rtx};

/// The generated back end, with its hooks.
pub type Machine = generated::Machine<hooks::Cpu>;

/// A back end that is ready for a function.
pub fn machine(options: Options) -> Machine {
    let layout = Layout {
        pointer_mode: Mode::SI.into(),
        word_mode: Mode::SI.into(),
        first_pseudo_register: hooks::REGISTER_COUNT,
        stack_pointer: hooks::REGISTER_COUNT - 1,
        big_endian: false,
        dialect: None,
    };
    Machine::new(hooks::Cpu, options, layout)
}

/// The RTL that sets the first of `operands` to `operator` of the other two, if the machine can.
pub fn expand(machine: &Machine, operator: Operator, operands: [Rtx; 3]) -> Option<Rtx> {
    let pattern = machine.optab(operator.pattern(), &[Mode::SI.into()])?;
    machine.generate(pattern, &operands)
}

/// The assembly for the RTL `x`, or why there is none.
pub fn assemble(machine: &Machine, x: Rtx) -> Result<String, String> {
    let insn = machine.context().emit(x);
    let found = machine.recognize(insn).ok_or("no pattern matches")?;
    let alternative = machine.alternative(insn, &found).ok_or("no alternative fits")?;
    machine.assembly(insn, &found, alternative).map_err(|error| error.to_string())
}

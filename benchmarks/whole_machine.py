"""A program that uses all of a machine for GCC's i386.md, for the benchmarks that compile one."""
import re
import timing
from gcc import MACHDESC, run

# Hooks that the optimizer cannot see through, in a program that keeps every part of the machine.
MAIN = """include!(%s);
pub struct Port;
%s
fn main() {
    use std::hint::black_box;
    let layout = rt::Layout { pointer_mode: mode::DI, word_mode: mode::DI, first_pseudo_register: 76, stack_pointer: 7, big_endian: false, dialect: Some(0) };
    let cx = Machine::new(Port, black_box(Options::default()), layout);
    let insn = black_box(rt::Rtx::NIL);
    black_box((&cx as &dyn rt::Target, cx.recognize(insn), cx.split(insn), cx.insn_length(insn), cx.insn_reservation(insn)));
}
fn outside<T>() -> T { std::hint::black_box(|| -> T { std::process::abort() } as fn() -> T)() }
"""


def program(inputs, path):
    """Its text, given the arguments that name the description and an expression for the path of machine.rs."""
    skeleton = run(MACHDESC, "hooks", *inputs, "--skeleton", "Port")
    return MAIN % (path, re.sub(r"unimplemented!\(.*\)", "outside()", skeleton))

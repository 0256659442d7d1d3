//! Why an insn matches no pattern.

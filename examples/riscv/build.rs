//! Generates the machine from GCC's files. `run` shows where Debian has them.

use std::env;
use std::path::PathBuf;

use machdesc::{Build, Machine, Part};

fn folder(variable: &str, what: &str) -> PathBuf {
    println!("cargo::rerun-if-env-changed={variable}");
    env::var_os(variable).map(PathBuf::from).unwrap_or_else(|| {
        eprintln!("error: set {variable} to {what}");
        std::process::exit(1)
    })
}

fn main() {
    let port = folder("RISCV_PORT", "the folder of riscv.md: gcc/config/riscv in GCC 12's source");
    let headers =
        folder("RISCV_HEADERS", "a RISC-V compiler's plugin/include, or a GCC build folder");
    let machine = Machine::new(port.join("riscv.md")).gcc_headers(headers).compile_matcher();
    Build::new().generate(machine.only([Part::Attributes, Part::Output])).run();
}

//! mdcc: a small C compiler for the i386, whose back end machdesc generates from `md/`.
//!
//! A file goes through [`front`] to the trees of [`tree`], through [`expand`] to RTL, and through
//! the passes of `machdesc-passes` to assembly. [`driver`] runs those steps, and then `as` and `ld`.

mod constexpr;
mod driver;
mod expand;
mod front;
mod i386;
mod tree;

use std::process::ExitCode;

fn main() -> ExitCode {
    let options = driver::Options::from_command_line();
    machdesc_source::with_deep_stack(|| driver::run(&options))
}

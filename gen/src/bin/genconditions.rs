//! `machdesc genconditions`, under GCC's name for it.

mod allocator;

fn main() -> std::process::ExitCode {
    machdesc::cli::main(Some("genconditions"))
}

//! `machdesc genconditions`, under GCC's name for it.

fn main() -> std::process::ExitCode {
    machdesc::cli::main(Some("genconditions"))
}

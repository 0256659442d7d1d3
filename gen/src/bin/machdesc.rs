//! The `machdesc` program.

fn main() -> std::process::ExitCode {
    machdesc::cli::main(None)
}

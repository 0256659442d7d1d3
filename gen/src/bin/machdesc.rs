//! The `machdesc` program.

mod allocator;

fn main() -> std::process::ExitCode {
    machdesc::cli::main(None)
}

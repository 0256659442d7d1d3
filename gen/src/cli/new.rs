//! `machdesc new`.

use crate::Session;

/// The arguments.
#[derive(clap::Args)]
pub(super) struct Args {}

/// Runs the command, and gives what it prints.
pub(super) fn run(_args: &Args, _session: &mut Session) -> Option<String> {
    None
}

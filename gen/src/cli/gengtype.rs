//! `machdesc gengtype`.

use std::path::PathBuf;

use crate::gty::Types;
use crate::{CFlags, Generator, Session};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The C files, in order
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Hold the C type NAME as the Rust type TYPE, which is not traced
    #[arg(long = "extern", value_name = "NAME=TYPE", value_parser = pair)]
    externs: Vec<(String, String)>,
    #[command(flatten)]
    flags: CFlags,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, ty) = text.split_once('=').ok_or("expected NAME=TYPE")?;
    Ok((name.into(), ty.into()))
}

pub(super) fn run(args: &Args, session: &mut Session) -> Option<String> {
    let mut types = args.files[1..].iter().fold(Types::new(&args.files[0]), Types::file);
    types.flags = args.flags.clone();
    args.externs
        .iter()
        .fold(types, |types, (name, ty)| types.extern_type(name, ty))
        .generate(session)
}

//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use machdesc_passes::Pass;

use crate::i386::Tune;

/// A small C compiler for the i386, whose back end is generated from md/
#[derive(Clone, Debug, Default, Parser)]
#[command(
    name = "mdcc",
    version,
    after_help = "As in GCC, -dp, -mtune= and -mno-cmov can have one dash."
)]
pub struct Options {
    /// C sources, assembly (.s) and objects (.o, .a)
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write the result to FILE; `-` is standard output
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Only preprocess
    #[arg(short = 'E', group = "stage")]
    pub preprocesses: bool,
    /// Stop at assembly
    #[arg(short = 'S', group = "stage")]
    pub compiles: bool,
    /// Stop at objects
    #[arg(short = 'c', group = "stage")]
    pub assembles: bool,
    /// Show the instructions with their patterns, then run the program if this is x86 Linux
    #[arg(long, group = "stage", conflicts_with = "output")]
    pub show_and_run: bool,
    /// Search DIR for included files
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Define a macro, as 1 unless a value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Name the pattern and alternative beside each instruction
    #[arg(long = "dp")]
    pub names_patterns: bool,
    /// Print the RTL after PASS to standard error
    #[arg(long = "dump", value_name = "PASS", value_parser = pass_parser())]
    pub dumps: Vec<Pass>,
    /// The pipeline to schedule for
    #[arg(long = "mtune", value_name = "MODEL", value_enum, default_value_t)]
    pub tune: Tune,
    /// Use no conditional moves
    #[arg(long = "mno-cmov")]
    pub lacks_cmov: bool,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    let find =
        |name: String| Pass::ALL.into_iter().find(|pass| pass.name() == name).ok_or("no such pass");
    PossibleValuesParser::new(Pass::ALL.map(Pass::name)).try_map(find)
}

impl Options {
    /// Exits with status 2 if the command line is at fault.
    pub fn from_command_line() -> Options {
        let with_two_dashes = |word: OsString| match word.to_str() {
            Some(text) if text == "-dp" || text.starts_with("-m") => format!("-{text}").into(),
            _ => word,
        };
        let options = Options::parse_from(std::env::args_os().map(with_two_dashes));
        if options.output.is_some() && options.files.len() > 1 && !options.links() {
            let message = "with -E, -S or -c, -o takes the result of one file only";
            Options::command().error(ErrorKind::ArgumentConflict, message).exit();
        }
        options
    }

    pub fn links(&self) -> bool {
        !(self.preprocesses || self.compiles || self.assembles)
    }
}

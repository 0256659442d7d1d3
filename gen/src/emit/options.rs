//! The `Options` of a whole port, which its own hooks work out from the compiler's flags.

use std::fmt::Write;

use super::{RustFile, Subject};
use crate::gcc::opt::program::{Shown, ShownType};
use crate::rust::byte_string;
use crate::rust::doc_text;
use crate::rust::names::Scope;

/// The head of the function that makes a `Machine`, up to its first statement.
pub(super) fn constructor(hooks: &str) -> String {
    format!(
        "/// The target as GCC's compiler has it when it is run with `flags`, such as `-march=rv64gc` and `-O2`.
    /// This runs the port's option hooks. What they warn of is in `context().memory.take_reports()`.
    pub fn from_flags(hooks: {hooks}, flags: &[&str]) -> Result<Self, rt::FlagError> {{
        let options = Options::default();"
    )
}

/// The statements of that function that set the options.
pub(super) const SET_OPTIONS: &str = "
        rt::flags::FlagTable::from_bytes(FLAGS).apply_to(flags, &machine)?;
        machine.options = Options::of(&machine);";

pub(super) fn emit(subject: &Subject, file: &mut RustFile) {
    let Some(options) = &subject.description.fragments.headers.options else { return };
    let (mut fields, mut values, mut scope) = (String::new(), String::new(), Scope::default());
    for (index, Shown { name, ty, about }) in options.shown.iter().enumerate() {
        let (name, value) = (scope.numbered(name), format!("rt::flags::value(cx, {index})"));
        let (ty, value) = match ty {
            ShownType::Int => ("i32", format!("{value} as i32")),
            ShownType::Wide => ("i64", value),
            ShownType::Text => ("Option<String>", format!("rt::flags::text(cx, {index})")),
        };
        _ = writeln!(fields, "    ///{}\n    pub {name}: {ty},", doc_text(about));
        _ = writeln!(values, "            {name}: {value},");
    }
    let table = byte_string(&machdesc_rt::codec::to_bytes(&options.flags));
    file.verbatim(&format!(
        "
static FLAGS: &[u8] = {table};

/// The variables of the port's option files, as the flags and the port's hooks have left them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {{
{fields}}}

impl Options {{
    fn of(cx: &dyn rt::Target) -> Options {{
        Options {{
{values}        }}
    }}
}}
"
    ));
}

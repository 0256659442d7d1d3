//! A function for each group of fragments, and the dispatchers that find it by a fragment's id.
//!
//! rustc compiles again whatever has changed or moved to another line. So no function holds an id:
//! those are in the [dispatch table](machdesc_rt::dispatch). Its name and its module come from the
//! text of its first fragment, and an edit elsewhere changes neither.

mod copies;
mod expression;
mod function;
mod groups;

use std::collections::BTreeMap;
use std::fmt::Write;

use machdesc_rt::FragmentId;
use machdesc_rt::dispatch::{self, Entry};
use machdesc_source::Span;
use rustc_hash::FxHashMap;

pub(crate) use self::expression::{rust_type, zero};
use self::function::Printer;
pub(crate) use self::function::parameters;
use self::groups::{Code, Group, Way};
use super::{RustFile, Subject};
use crate::fragments::ir::{Body, Function, Value};
use crate::fragments::roles::result_type;
use crate::model::Role;
use crate::rust::names::Scope;
use crate::rust::one_line;

/// Each way that takes an id: its function, and a role that it serves.
const DISPATCHERS: [(Way, &str, Role); 5] = [
    (Way::Test, "test", Role::Condition),
    (Way::Value, "value", Role::AttributeValue),
    (Way::Adjustment, "adjustment", Role::ModeAdjustment),
    (Way::Prepare, "prepare", Role::Preparation),
    (Way::Template, "template", Role::Output),
];

/// How many modules of each kind the functions are spread over, where those are files.
const MODULES: u32 = 16;

/// The first line of each function.
pub(super) const PRELUDE: &str = "        let (rtl, options) = (&cx.context.rtl, &cx.options);\n";

/// The lines of a function for `body`, which is not a fragment of the description.
pub(super) fn function_body(subject: &Subject, body: &Body, role: Role) -> String {
    Printer::new(subject, body).translated(role)
}

/// The parameters of a translated function that follow `cx`, and its lines.
pub(super) fn translated_function(subject: &Subject, function: &Function) -> (String, String) {
    let mut printer = Printer::new(subject, &function.body);
    printer.title = format!("`{}`", function.name);
    let (declared, lines) = printer.function();
    // One that nothing defines has no locals for its parameters.
    let unnamed = function.parameters.iter().map(|(_, ty)| format!(", _: {}", rust_type(ty)));
    (if declared.is_empty() { unnamed.collect() } else { declared }, lines)
}

/// What follows the signature of the method for a fragment that has a default. `position` is the
/// method's among those for fragments.
pub(crate) fn default_method(subject: &Subject, role: Role, position: usize) -> String {
    let (dispatcher, slot) =
        (DISPATCHERS[dispatcher(Way::of(role))].1, groups::default_slot(subject, position));
    let ((bound, cx), passed) = (own_machine(subject), parameters(role).1);
    format!("{bound} {{ fragments::{dispatcher}({cx}, {slot}, {passed}) }}")
}

fn dispatcher(way: Way) -> usize {
    DISPATCHERS.iter().position(|it| it.0 == way).expect("only tests of options have none")
}

/// The bound that a default method needs to pass its `cx` to translated code, and how it passes it.
pub(super) fn own_machine(subject: &Subject) -> (&'static str, &'static str) {
    match subject.machine_type() {
        // The code is for one type of hooks, and the trait must be told that `Self` is that.
        ("", _) => (
            " where Machine<Self>: core::borrow::Borrow<Machine<MachineHooks>>",
            "core::borrow::Borrow::borrow(cx)",
        ),
        _ => ("", "cx"),
    }
}

/// The comment that says where a function comes from.
pub(super) fn place(subject: &Subject, span: Span) -> String {
    format!("\n    // {}\n", one_line(&subject.sources.short_location(span)))
}

/// Emits `mod fragments`.
pub(crate) fn emit(subject: &Subject, file: &mut RustFile) {
    let slots = groups::default_slot(subject, subject.api.fragment_hooks.len());
    let mut module = Module {
        subject,
        table: dispatch::Builder::new(slots),
        names: Scope::default(),
        spread: if file.has_parts() { MODULES } else { 1 },
        inner: BTreeMap::new(),
        arms: Default::default(),
        option_tests: Vec::new(),
        calls: FxHashMap::default(),
    };
    for group in groups::find(subject) {
        module.add(group);
    }
    module.write(file);
}

/// An inner module of `mod fragments`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Inner {
    /// Tests and values, into which GCC's vocabulary is inlined.
    Hot(u32),
    /// The rest, which calls it: that leaves the optimizer less to do.
    Cold(u32),
    AsWritten,
}

impl Inner {
    fn name(self) -> String {
        match self {
            Inner::Hot(number) => format!("hot_{number}"),
            Inner::Cold(number) => format!("cold_{number}"),
            Inner::AsWritten => "as_written".into(),
        }
    }

    fn imports(self) -> &'static str {
        match self {
            Inner::Hot(_) => "    use super::super::*;\n",
            Inner::Cold(_) => "    use super::super::*;\n    use rt::vocabulary::outlined as gcc;\n",
            Inner::AsWritten => {
                "    // These see what the module that includes this file sees, and before that these.
    use super::super::super::*;
    use super::super::{constants, gcc, rt};
    use machdesc_rt::Code;
"
            }
        }
    }
}

/// `mod fragments`, being gathered.
struct Module<'a> {
    subject: &'a Subject<'a>,
    table: dispatch::Builder,
    names: Scope,
    spread: u32,
    /// The functions of each.
    inner: BTreeMap<Inner, String>,
    /// For each dispatcher, the call of each function from number 1 on.
    arms: [Vec<String>; DISPATCHERS.len()],
    /// The elements of `OPTION_TESTS`.
    option_tests: Vec<String>,
    /// For a matcher that is code: the expression that runs each test on `frame`.
    calls: FxHashMap<FragmentId, String>,
}

impl Module<'_> {
    fn add(&mut self, Group { way, code, first, members }: Group<'_>) {
        let subject = self.subject;
        let passed = parameters(subject.description.model.fragments[first].role).1;
        let mut rows = vec![0; members.len()];
        let path = match code {
            Code::Direct(expression) => Err(expression),
            Code::AsWritten(lines) => Ok(self.function(way, first, &lines, true)),
            Code::Translated(body) => {
                let constants: Vec<_> = members.iter().map(|it| &it.constants[..]).collect();
                let is_inlined = subject.api.compiles_matcher && way == Way::Test;
                let merged = copies::merge(body.into_owned(), &constants, !is_inlined);
                rows = self.rows(&merged.columns, members.len());
                let printer =
                    Printer::new(subject, &merged.body).with_columns(merged.columns.len());
                let lines = match way {
                    Way::Options { .. } => printer.on_options(),
                    _ => printer.translated(subject.description.model.fragments[first].role),
                };
                Ok(self.function(way, first, &lines, false))
            }
        };
        if let (Way::Options { is_whole }, Ok(path)) = (way, &path) {
            let function = self.option_tests.len() as u32;
            let if_true = if is_whole { "Yes" } else { "Unknown" };
            self.option_tests.push(format!("({path}, rt::Truth::{if_true})"));
            for (member, row) in members.iter().zip(rows) {
                self.table.add_option_test(member.slot, Entry { function, row });
            }
            return;
        }
        let call = path.map_or_else(|direct| direct, |path| format!("{path}(cx, row, {passed})"));
        let arms = &mut self.arms[dispatcher(way)];
        for (member, row) in members.iter().zip(rows) {
            self.table.set_entry(member.slot, Entry { function: arms.len() as u32 + 1, row });
            if subject.api.compiles_matcher && way == Way::Test {
                self.calls.insert(FragmentId::new(member.slot), call.clone());
            }
        }
        arms.push(call);
    }

    /// Adds the row of each of `count` copies to the table.
    fn rows(&mut self, columns: &[Vec<&Value>], count: usize) -> Vec<u32> {
        let (mut texts, mut words) = (FxHashMap::default(), Vec::new());
        let row = |copy: usize| {
            words.clear();
            for column in columns {
                words.push(match column[copy] {
                    Value::Text(text) => {
                        *texts.entry(text).or_insert_with(|| self.table.text(text))
                    }
                    &Value::Insn(id) => self.subject.description.numbering.number(id).0.into(),
                    other => other.to_bits().expect("memory can hold all other constants") as u64,
                });
            }
            self.table.row(&words)
        };
        (0..count).map(row).collect()
    }

    /// Adds the function with `lines`, and gives its path.
    fn function(
        &mut self,
        way: Way,
        first: FragmentId,
        lines: &str,
        is_as_written: bool,
    ) -> String {
        let subject = self.subject;
        let fragment = &subject.description.model.fragments[first];
        let (role, digest) = (fragment.role, digest(&fragment.text.value));
        let inner = match way {
            _ if is_as_written => Inner::AsWritten,
            Way::Test | Way::Value => Inner::Hot(digest % self.spread),
            _ => Inner::Cold(digest % self.spread),
        };
        let is_on_options = matches!(way, Way::Options { .. });
        let name = self.names.numbered(&format!(
            "{}{}_{digest:08x}",
            heck::AsSnakeCase(format!("{role:?}")),
            if is_on_options { "_on_options" } else { "" }
        ));
        let text = self.inner.entry(inner).or_default();
        *text += &place(subject, fragment.text.span);
        if is_on_options {
            let (arena, ty, prelude) = arena(subject);
            _ = write!(
                text,
                "    pub fn {name}(options: &Options, {arena}: &{ty}, row: u32) -> bool {{\n{prelude}"
            );
        } else {
            // Merging thousands of these into their dispatcher would only slow the compiler down.
            let is_hot =
                matches!(role, Role::PredicateTest | Role::ConstraintTest | Role::RegisterClass)
                    || (subject.api.compiles_matcher && way == Way::Test);
            let attribute = if is_hot { "#[inline]" } else { "#[inline(never)]" };
            let ((generics, machine), declared) = (subject.machine_type(), parameters(role).0);
            let result = rust_type(&result_type(role));
            // A name would hide one of the user's own.
            let row = if is_as_written { "_" } else { "row" };
            _ = write!(
                text,
                "    {attribute}\n    pub fn {name}{generics}(cx: &{machine}, {row}: u32, {declared}) -> {result} {{\n{PRELUDE}"
            );
        }
        _ = writeln!(text, "{lines}    }}");
        format!("{}::{name}", inner.name())
    }

    fn write(self, file: &mut RustFile) {
        let (subject, (generics, machine)) = (self.subject, self.subject.machine_type());
        file.verbatim("\nstatic DISPATCH: rt::dispatch::Dispatch = rt::dispatch::Dispatch(");
        file.bytes("dispatch", self.table.finish());
        file.verbatim(");\n\nmod fragments {\n    use super::*;\n");
        file.part("dispatchers", |file| {
            file.verbatim(&format!(
                "\n    pub(super) static OPTION_TESTS: &[(fn(&Options, &{}, u32) -> bool, rt::Truth)] = &[\n",
                arena(subject).1
            ));
            for test in &self.option_tests {
                _ = writeln!(file, "        {test},");
            }
            file.verbatim("    ];\n");
            for ((_, name, role), calls) in DISPATCHERS.iter().zip(&self.arms) {
                let (declared, result) = (parameters(*role).0, rust_type(&result_type(*role)));
                _ = write!(
                    file,
                    "
    pub(super) fn {name}{generics}(cx: &{machine}, fragment: u32, {declared}) -> {result} {{
        let rt::dispatch::Entry {{ function, row }} = DISPATCH.entry(fragment);
        match function {{
"
                );
                for (call, number) in calls.iter().zip(1..) {
                    _ = writeln!(file, "            {number} => {call},");
                }
                file.verbatim("            _ => panic!(\"this belongs to a part of the machine that was not generated\"),\n        }\n    }\n");
            }
        });
        if subject.api.compiles_matcher {
            file.part("matcher", |file| {
                file.verbatim("\npub(super) mod matcher {\n    use super::*;\n");
                super::matcher::emit(subject, &self.calls, file);
                file.verbatim("}\n");
            });
        }
        for (inner, functions) in &self.inner {
            let name = inner.name();
            file.part(&name, |file| {
                _ = write!(file, "\nmod {name} {{\n{}{functions}}}\n", inner.imports());
            });
        }
        file.verbatim("}\n");
    }
}

/// What a test of options is given besides them: its name, its type, and the test's first line.
fn arena(subject: &Subject) -> (&'static str, &'static str, &'static str) {
    // The options of a whole port lie in its memory.
    if subject.is_whole() {
        ("context", "rt::Context", "        let (rtl, memory) = (&context.rtl, &context.memory);\n")
    } else {
        ("rtl", "rt::Rtl", "")
    }
}

/// FNV-1a, which is the same on every host and in every release.
fn digest(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

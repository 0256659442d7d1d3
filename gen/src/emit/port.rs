//! The functions and statics that have been translated, and how a whole port starts.

use std::fmt::Write;

use proc_macro2::Literal;

use super::fragments::{
    PRELUDE, function_body, own_machine, place, rust_type, translated_function,
};
use super::hooks::{Method, Origin};
use super::{RustFile, Subject};
use crate::fragments::ir::{Function, FunctionId};
use crate::model::Role;
use crate::rust::names::Scope;

/// The names of the parameters of a method for `function`, and the same with their types.
fn parameters(function: &Function) -> (Vec<String>, Vec<String>) {
    let mut scope = Scope::reserving(&["cx", "None", "Some", "Ok", "Err"]);
    let names: Vec<String> =
        function.parameters.iter().map(|(name, _)| scope.numbered(name)).collect();
    let typed = names
        .iter()
        .zip(&function.parameters)
        .map(|(name, (_, ty))| format!("{name}: {}", rust_type(ty)));
    (names.clone(), typed.collect())
}

/// A method of `Hooks` for each of the port's functions, and for each that cannot be translated.
pub(super) fn methods(subject: &Subject) -> Vec<Method> {
    let program = &subject.description.fragments.program;
    let at = |span| subject.sources.file(span).map(|_| subject.sources.short_location(span));
    let mut methods = Vec::new();
    for (&id, name) in &subject.api.function_hooks {
        let (function, obstacle) = (&program[id], subject.needs.lacking_functions.get(&id));
        let ((names, typed), place) = (
            parameters(function),
            at(function.span).map(|it| format!(" ({it})")).unwrap_or_default(),
        );
        let why = match obstacle {
            Some((reason, span)) => format!(
                "It is not translated, because {reason}{}.",
                at(*span).map(|it| format!(" ({it})")).unwrap_or_default()
            ),
            None => "The default is its translation.".into(),
        };
        let (bound, cx) = own_machine(subject);
        let passed: String = names.iter().map(|name| format!(", {name}")).collect();
        methods.push(Method {
            name: name.clone(),
            parameters: typed,
            result: rust_type(&function.result),
            about: format!(
                "The function `{}`, of type `{}`{place}. {why}",
                function.name, function.prototype
            ),
            origin: Origin::Translated(id),
            default: obstacle.is_none().then(|| {
                format!(
                    "{bound} {{\n        functions::{}({cx}{passed})\n    }}",
                    subject.api.functions[&id]
                )
            }),
        });
    }
    methods
}

/// What follows the signature of the runtime's method `name`, if the port's own code answers it.
pub(super) fn runtime_default(subject: &Subject, name: &str) -> Option<String> {
    let (program, (bound, cx)) = (&subject.description.fragments.program, own_machine(subject));
    let entry = |arguments: &str| {
        let id = program.entries.get(name.trim_end_matches("_in"))?;
        Some(format!("{}(cx, {arguments})", subject.api.callable(*id)))
    };
    let body = match name {
        _ if program.entries.is_empty() => return None,
        "is_legitimate_address" => entry("mode, address, 0")?,
        "is_legitimate_address_in" => format!(
            "if space == 0 {{ cx.hooks.is_legitimate_address(cx, mode, address) }} else {{ {} }}",
            entry("mode, address, space")?
        ),
        "is_legitimate_constant" => entry("mode, x")?,
        "is_operand_register" => entry("number, mode")?,
        "is_in_class" => "rt::port::is_in_class(cx.rtl(), class, number, mode)".into(),
        "is_register_named" => "rt::port::is_register_named(cx.rtl(), number, name)".into(),
        "print_operand" => "rt::port::print_operand(cx, out, x, letter)".into(),
        "print_address" => "rt::port::print_address(cx, out, address)".into(),
        _ => return None,
    };
    Some(format!(
        "{bound} {{\n        let cx: &{} = {cx};\n        {body}\n    }}",
        own_machine_type(subject)
    ))
}

/// The type of a default method's `cx`, as translated code takes it.
pub(super) fn own_machine_type(subject: &Subject) -> &'static str {
    if subject.has_hooks_type { "Machine<MachineHooks>" } else { "Machine<Self>" }
}

/// Emits `mod statics` and `mod functions`.
pub(super) fn emit(subject: &Subject, file: &mut RustFile) {
    if subject.has_program() {
        file.part("statics", |file| statics(subject, file));
        file.part("functions", |file| functions(subject, file));
    }
}

fn statics(subject: &Subject, file: &mut RustFile) {
    let image = &subject.statics;
    let mut out = String::from("\nmod statics {\n    use super::*;\n\n");
    for (&id, name) in &subject.api.statics {
        _ = writeln!(
            out,
            "    pub(super) const {name}: gcc::Ptr = gcc::Ptr::to_static({});",
            image.offsets[id.index()]
        );
    }
    _ = writeln!(
        out,
        "\n    pub(super) static IMAGE: rt::memory::Image<'static> = rt::memory::Image {{\n        size: {},\n        contents: &[",
        image.size
    );
    for (offset, bytes) in &image.contents {
        _ = writeln!(out, "            ({offset}, {}),", Literal::byte_string(bytes));
    }
    _ = writeln!(out, "        ],\n        expressions: &{:?},\n    }};\n}}", image.expressions);
    file.verbatim(&out);
}

fn functions(subject: &Subject, file: &mut RustFile) {
    let (program, (generics, machine)) =
        (&subject.description.fragments.program, subject.machine_type());
    let mut out = String::from("\nmod functions {\n    use super::*;\n");
    for (&id, name) in subject
        .api
        .functions
        .iter()
        .filter(|(id, _)| !subject.needs.lacking_functions.contains_key(id))
    {
        let (function, (declared, body)) =
            (&program[id], translated_function(subject, &program[id]));
        let place = if subject.sources.file(function.span).is_some() {
            place(subject, function.span)
        } else {
            "\n".into()
        };
        _ = write!(
            out,
            "{place}    pub(super) fn {name}{generics}(cx: &{machine}{declared}) -> {} {{\n{PRELUDE}{body}    }}\n",
            rust_type(&function.result)
        );
    }
    let call = |id: FunctionId| {
        let arguments: String = (0..program[id].parameters.len())
            .map(|at| format!(", Stored::from_bits(arguments[{at}])"))
            .collect();
        format!("{}(cx{arguments}).to_bits()", subject.api.callable(id))
    };
    let pointed_to: String = subject
        .needs
        .mentions
        .pointed_to
        .iter()
        .map(|&id| format!("            Some({}) => {},\n", id.0, call(id)))
        .collect();
    let entries = program.entries.iter().filter(|(_, id)| subject.api.functions.contains_key(id));
    let entries: String = entries
        .map(|(name, &id)| format!("            {} => {},\n", Literal::string(name), call(id)))
        .collect();
    _ = write!(
        out,
        r#"
    /// A call through a pointer.
    pub(super) fn indirect{generics}(cx: &{machine}, function: gcc::Ptr, arguments: &[u128]) -> u128 {{
        use rt::memory::Stored;
        match function.function() {{
{pointed_to}            _ => {{
                let insn = function.generator().expect("the C of the machine description calls through a null pointer");
                let operands: Vec<rt::Rtx> = arguments.iter().map(|&bits| Stored::from_bits(bits)).collect();
                gcc::generate(cx, insn, &operands).to_bits()
            }}
        }}
    }}

    pub(super) fn entry{generics}(cx: &{machine}, name: &str, arguments: &[u128]) -> Option<u128> {{
        use rt::memory::Stored;
        Some(match name {{
{entries}            _ => return None,
        }})
    }}
}}
"#
    );
    file.verbatim(&out);
}

/// The statements of `Machine::new` that give `machine` its statics. The interpreter's `start` takes
/// the same steps as these and [`read_target`].
pub(super) fn start(subject: &Subject) -> String {
    let (program, mut out) = (&subject.description.fragments.program, String::new());
    if subject.has_program() {
        out += "\n        machine.context.memory = rt::memory::Memory::new(statics::IMAGE);";
    }
    let reached =
        program.initialized.iter().filter(|id| subject.needs.mentions.statics.contains(*id));
    for initializer in reached.filter_map(|&id| program[id].initializer) {
        _ = write!(
            out,
            "\n        {{ let cx = &machine; {}(cx); }}",
            subject.api.callable(initializer)
        );
    }
    if subject.is_whole() {
        out += "\n        rt::Evaluator::call_entry(&machine, \"fill_registers\", &[]);";
        out += super::options::SET_OPTIONS;
    }
    out
}

/// The statements of a whole port's `Machine::new` that find its layout and its facts.
pub(super) const READ_TARGET: &str = "let layout = read_layout(&machine);
        machine.context.set_layout(layout);
        let mut facts = rt::Facts::new(machine.context.rtl.modes(), &machine.context.layout);
        read_facts(&machine, &mut facts);
        *machine.context.rtl.facts_mut() = facts.clone();
        rt::port::describe(&machine, &mut facts);
        *machine.context.rtl.facts_mut() = facts;";

/// The default of `print_opcode`.
pub(super) fn opcode(subject: &Subject, body: &crate::fragments::ir::Body) -> String {
    let (bound, cx) = own_machine(subject);
    format!(
        "{bound} {{\n        let cx: &{} = {cx};\n{PRELUDE}        let rest: gcc::Text = (|| {{\n{}        }})();\n        (rest != template).then(|| rest.into_owned())\n    }}",
        own_machine_type(subject),
        function_body(subject, body, Role::Output)
    )
}

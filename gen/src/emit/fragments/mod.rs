//! A function for each distinct fragment, and the functions that find it by its id.

mod copies;
mod expression;
mod function;

use indexmap::IndexMap;
use machdesc_rt::{FragmentId, Truth};
use rustc_hash::FxBuildHasher;

pub(crate) use self::expression::{rust_type, zero};
use self::function::Printer;
pub(crate) use self::function::parameters;
use super::writer::one_line;
use super::{RustFile, Subject};
use crate::fragments::c::result_type;
use crate::fragments::ir::Kind;
use crate::model::Role;

/// The way by which the runtime gets to a fragment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    /// It reads options alone, and runs once.
    Settled,
    Test,
    Value,
    Adjustment,
    Prepare,
    Template,
}

/// Each entry that takes an id: its function, and a role that it serves.
const DISPATCHERS: &[(Entry, &str, Role)] = &[
    (Entry::Test, "test", Role::Condition),
    (Entry::Value, "value", Role::AttributeValue),
    (Entry::Adjustment, "adjustment", Role::ModeAdjustment),
    (Entry::Prepare, "prepare", Role::Preparation),
    (Entry::Template, "template", Role::Output),
];

/// What runs for a fragment. Fragments that come to the same share it.
#[derive(PartialEq, Eq, Hash)]
enum Code {
    /// Its text without its constants.
    Translated(String),
    AsWritten(String),
    /// An expression that needs no function of its own.
    Direct(String),
}

/// The code of a fragment, and for a translated one its text with holes.
fn code_of(subject: &Subject, id: FragmentId) -> Option<((Entry, Code), String)> {
    let (fragments, api, fragment) =
        (&subject.description.fragments, &subject.api, &subject.description.model.fragments[id]);
    let entry = match fragment.role {
        Role::RegisterClass | Role::AttributeValue => Entry::Value,
        Role::ModeAdjustment => Entry::Adjustment,
        Role::Preparation => Entry::Prepare,
        Role::Output => Entry::Template,
        _ => Entry::Test,
    };
    let whole = |code| Some(((entry, code), String::new()));
    if fragments.verdict(id) != Truth::Unknown {
        return whole(Code::Direct(fragments.verdict(id).is_sure().to_string()));
    }
    if let Some(hook) = api.untranslated.get(&id) {
        return whole(Code::Direct(format!(
            "cx.hooks.{hook}(cx, {})",
            parameters(fragment.role).1
        )));
    }
    if let Some(bindings) = fragments.rust_bindings(id) {
        return whole(Code::AsWritten(
            Printer::new(api, bindings).as_written(fragment, subject.sources),
        ));
    }
    let (body, mut is_settled) =
        (fragments.body(id)?, entry == Entry::Test && fragments.depends_on_options_only(id));
    body.each_expr(&mut |it| {
        is_settled &= !matches!(it.kind, Kind::Global(id, _) if api.option(id).is_none())
    });
    let text = Printer::new(api, body).translated(fragment.role);
    Some((
        (
            if is_settled { Entry::Settled } else { entry },
            Code::Translated(copies::skeleton(&text)),
        ),
        text,
    ))
}

/// Emits `mod fragments`.
pub(crate) fn emit(subject: &Subject, file: &mut RustFile) {
    let mut functions: IndexMap<(Entry, Code), Vec<(FragmentId, String)>, FxBuildHasher> =
        IndexMap::default();
    for &id in &subject.needs.fragments {
        code_of(subject, id)
            .into_iter()
            .for_each(|(code, text)| functions.entry(code).or_default().push((id, text)));
    }
    let (generics, machine) = subject.machine_type();
    let (mut translated, mut as_written, mut settled) =
        (String::new(), String::new(), String::new());
    let mut arms = vec![String::new(); DISPATCHERS.len()];
    for ((entry, code), copies) in &functions {
        let ids: Vec<FragmentId> = copies.iter().map(|it| it.0).collect();
        let fragment = &subject.description.model.fragments[ids[0]];
        let name = format!("{}_{}", heck::AsSnakeCase(format!("{:?}", fragment.role)), ids[0].0);
        let numbers: Vec<String> = ids.iter().map(|id| id.0.to_string()).collect();
        let ((declared, passed), result) =
            (parameters(fragment.role), rust_type(&result_type(fragment.role)));
        let place =
            format!("\n    // {}\n", one_line(&subject.sources.short_location(fragment.text.span)));
        // Merging thousands of these into their dispatcher would only slow the compiler down.
        let is_hot = matches!(
            fragment.role,
            Role::PredicateTest | Role::ConstraintTest | Role::RegisterClass
        );
        let head = format!(
            "{place}    {}pub(in super::super) fn {name}{generics}(cx: &{machine}, fragment: u32, {declared}) -> {result} {{\n        let (rtl, options) = (&cx.context.rtl, &cx.options);\n",
            if is_hot { "" } else { "#[inline(never)]\n    " }
        );
        let call = match code {
            Code::Translated(_) if *entry == Entry::Settled => {
                let body = copies::merge(copies);
                translated += &format!(
                    "{place}    pub(super) fn {name}(options: &Options, rtl: &rt::Rtl, fragment: u32) -> bool {{\n{body}    }}\n"
                );
                settled += &format!("        (&[{}], translated::{name}),\n", numbers.join(", "));
                continue;
            }
            Code::Translated(_) => {
                translated += &format!("{head}{}    }}\n", copies::merge(copies));
                format!("translated::{name}(cx, fragment, {passed})")
            }
            Code::AsWritten(body) => {
                as_written += &format!("{head}{body}    }}\n");
                format!("as_written::{name}(cx, fragment, {passed})")
            }
            Code::Direct(expression) => expression.clone(),
        };
        let dispatcher = DISPATCHERS.iter().position(|it| it.0 == *entry).unwrap_or_default();
        arms[dispatcher] += &format!("            {} => {call},\n", numbers.join(" | "));
    }
    file.verbatim(&format!(
        "\nmod fragments {{\n    use super::*;\n\n    pub(super) static SETTLED: &[(&[u32], fn(&Options, &rt::Rtl, u32) -> bool)] = &[\n{settled}    ];\n"
    ));
    for ((_, name, role), arms) in DISPATCHERS.iter().zip(arms) {
        let (declared, result) = (parameters(*role).0, rust_type(&result_type(*role)));
        file.verbatim(&format!(
            "
    pub(super) fn {name}{generics}(cx: &{machine}, fragment: u32, {declared}) -> {result} {{
        match fragment {{
{arms}            _ => panic!(\"this belongs to a part of the machine that was not generated\"),
        }}
    }}
"
        ));
    }
    file.verbatim(&format!("\nmod translated {{\n    use super::super::*;\n{translated}}}\n"));
    file.verbatim(&format!(
        "
mod as_written {{
    // These see what the module that includes this file sees, and before that these.
    use super::super::super::*;
    use super::super::{{constants, gcc, rt}};
    use machdesc_rt::Code;
{as_written}}}
}}
"
    ));
}

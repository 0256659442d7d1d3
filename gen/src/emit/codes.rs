//! The names of patterns, predicates and constraints, and the `gen_…` functions.

use std::fmt::Write;

use machdesc_rt::MAX_OPERANDS;

use super::api::Api;
use super::constants::module;
use super::{RustFile, Subject};
use crate::Part;
use crate::description::Description;
use crate::expand::IteratorValue;
use crate::rust::doc_text;
use crate::rust::names::Scope;

/// The parameters that pick a copy of an `@` pattern, each as its name and type.
fn selectors(values: &[IteratorValue]) -> Vec<(String, &'static str)> {
    let parameter = |(index, value): (usize, &IteratorValue)| match value {
        IteratorValue::Mode(_) => (format!("mode{index}"), "impl Into<rt::ModeId>"),
        IteratorValue::Code(_) => (format!("code{index}"), "rt::Code"),
        IteratorValue::Int(_) => (format!("int{index}"), "i64"),
    };
    values.iter().enumerate().map(parameter).collect()
}

/// gencodes
pub(super) fn insn_codes(description: &Description, api: &Api, file: &mut RustFile) {
    file.verbatim(
        "
/// The code of each named pattern. One whose condition is always false has `InsnId::NOTHING`.
pub enum InsnCode {}

#[allow(missing_docs)]
impl InsnCode {
",
    );
    for (&id, name) in &api.insn_codes {
        let number = description.numbering.number(id).0;
        _ = writeln!(file, "    pub const {name}: rt::InsnId = rt::InsnId({number});");
    }
    for ((written, copies), name) in description.fragments.port.overloads.iter().zip(&api.overloads)
    {
        let selectors = selectors(&copies[0].0);
        let parameters: String =
            selectors.iter().map(|(name, ty)| format!("{name}: {ty}, ")).collect();
        let key = |(name, ty): &(String, &str)| {
            if ty.starts_with("impl") {
                format!("{name}.into().0 as i64, ")
            } else {
                format!("{name} as i64, ")
            }
        };
        let row = |(values, id): &(Vec<IteratorValue>, _)| {
            let number = |value: &IteratorValue| match *value {
                IteratorValue::Mode(mode) => format!("{}, ", mode.0),
                IteratorValue::Code(code) => format!("rt::Code::{code:?} as i64, "),
                IteratorValue::Int(number) => format!("{number}, "),
            };
            format!(
                "([{}], {}), ",
                values.iter().map(number).collect::<String>(),
                description.numbering.number(*id).0
            )
        };
        let rows: String =
            copies.iter().filter(|copy| copy.0.len() == selectors.len()).map(row).collect();
        let (about, key) = (
            doc_text(&format!("The copy of `@{written}` for these iterator values.")),
            selectors.iter().map(key).collect::<String>(),
        );
        file.verbatim(&format!(
            "\n    ///{about}\n    pub fn {name}({parameters}) -> rt::InsnId {{\n        rt::emit::overload(&[{key}], &[{rows}])\n    }}\n"
        ));
    }
    file.verbatim("}\n");
}

/// genflags
pub(super) fn flags(description: &Description, api: &Api, file: &mut RustFile) {
    let rows = api.insn_codes.iter().map(|(&id, name)| match description.model[id].condition {
        Some(test) => {
            let text = description.model.fragments[test]
                .text
                .value
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            (
                name.as_str(),
                "rt::Truth",
                format!("rt::Truth::{:?}", description.fragments.verdict(test)),
                format!("`{text}`"),
            )
        }
        None => {
            (name.as_str(), "rt::Truth", "rt::Truth::Yes".into(), "It has no condition.".into())
        }
    });
    module(
        file,
        "have",
        "Whether each named pattern is available, as far as is known at build time.",
        rows,
    );
}

/// The ids of predicates and constraints.
pub(super) fn operand_names(api: &Api, file: &mut RustFile) {
    for (kind, ty, names) in [
        ("predicate", "rt::PredicateId", &api.predicates),
        ("constraint", "rt::ConstraintId", &api.constraints),
    ] {
        let rows = names.iter().enumerate().map(|(id, name)| {
            (name.as_str(), ty, format!("{ty}({id})"), format!("The {kind} `{name}`."))
        });
        module(file, kind, &format!("The {kind}s, standard and defined."), rows);
    }
}

/// genemit
pub(super) fn generators(subject: &Subject, file: &mut RustFile) {
    if !subject.needs.parts.contains(&Part::Expansion) {
        return;
    }
    let (model, api, mut scope) = (&subject.description.model, &subject.api, Scope::default());
    let (generics, machine) = subject.machine_type();
    file.verbatim(&format!(
        "
/// Each `gen_…` function gives the pattern of an insn, or the insns of an expander. It gives `None`
/// if the expander fails, or if the pattern's condition is always false.
#[allow(missing_docs)]
impl{generics} {machine} {{
"
    ));
    // What is neither generic nor inline would be compiled, used or not.
    let inline = if generics.is_empty() { "#[inline] " } else { "" };
    // By the number of operands: them as parameters, and as arguments.
    let lists: Vec<(String, String)> = (0..=MAX_OPERANDS)
        .map(|count| {
            let names: Vec<String> = (0..count).map(|number| format!("op{number}")).collect();
            (names.iter().flat_map(|name| [", ", name, ": rt::Rtx"]).collect(), names.join(", "))
        })
        .collect();
    let mut function = |name: &str, code: &str, selectors: &[(String, &str)], count: usize| {
        let selectors: String =
            selectors.iter().map(|(name, ty)| format!(", {name}: {ty}")).collect();
        let (name, (parameters, operands)) =
            (scope.numbered(&["gen_", name].concat()), &lists[count]);
        _ = writeln!(
            file,
            "    {inline}pub fn {name}(&self{selectors}{parameters}) -> Option<rt::Rtx> {{ self.generate(InsnCode::{code}, &[{operands}]) }}"
        );
    };
    for (&id, name) in &api.insn_codes {
        function(&model[id].name.value, name, &[], model[id].argument_count());
    }
    for ((written, copies), name) in
        subject.description.fragments.port.overloads.iter().zip(&api.overloads)
    {
        let selectors = selectors(&copies[0].0);
        let arguments: Vec<&str> = selectors.iter().map(|it| it.0.as_str()).collect();
        let count = copies.iter().map(|copy| model[copy.1].argument_count()).max().unwrap_or(0);
        function(written, &format!("{name}({})", arguments.join(", ")), &selectors, count);
    }
    file.verbatim("}\n");
}

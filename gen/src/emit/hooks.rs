//! What the user provides: the `Hooks` trait and the `Options` struct.

use machdesc_rt::FragmentId;
use proc_macro2::Literal;

use super::defaults::{middle_end_call, optional_methods};
use super::fragments::{default_method, parameters, rust_type, zero};
use super::{RustFile, Subject};
use crate::Part;
use crate::fragments::ir::{FunctionId, GlobalId, HookId, Type};
use crate::fragments::middle::Binding;
use crate::fragments::roles::result_type;
use crate::rust::doc_text;
use crate::rust::names::Scope;

/// One method of `Hooks`.
pub(crate) struct Method {
    pub name: String,
    /// Those after `&self` and `cx`.
    pub(super) parameters: Vec<String>,
    pub(super) result: String,
    pub about: String,
    pub origin: Origin,
    /// What follows its signature, unless the user must write it.
    pub default: Option<String>,
}

/// Why a [`Method`] is needed.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// The runtime asks it: for one part, or else whenever it tests an operand.
    Runtime(Option<Part>),
    /// The runtime asks it and has an answer of its own. It has this name, if the port leaves that free.
    Optional(&'static str),
    Function(HookId),
    Translated(FunctionId),
    Variable(GlobalId),
    Fragment(FragmentId),
}

impl Method {
    /// Its signature.
    pub fn signature(&self) -> String {
        let parameters: String = self.parameters.iter().map(|it| format!(", {it}")).collect();
        let result =
            if self.result == "()" { String::new() } else { format!(" -> {}", self.result) };
        format!("fn {}(&self, cx: &Machine<Self>{parameters}){result}", self.name)
    }
}

fn parameter(name: &str, ty: &Type) -> String {
    format!("{name}: {}", if *ty == Type::Text { "&str".into() } else { rust_type(ty) })
}

/// The methods that the runtime asks for.
fn runtime_methods(subject: &Subject) -> impl Iterator<Item = Method> {
    const PRINTED: &str = "Result<(), String>";
    let names_registers = subject
        .tables
        .choices
        .iter()
        .flat_map(|it| &it.alternatives)
        .any(|it| it.register_name.is_some());
    let all = [
        (
            None,
            "is_legitimate_address",
            "mode: rt::ModeId, address: rt::Rtx",
            "bool",
            "Whether `address` can address a value of `mode`.",
        ),
        (
            None,
            "is_legitimate_constant",
            "mode: rt::ModeId, x: rt::Rtx",
            "bool",
            "Whether the constant `x` can be an immediate operand of `mode`.",
        ),
        (
            None,
            "is_operand_register",
            "number: u32, mode: rt::ModeId",
            "bool",
            "Whether a hard register can be an operand. A flags register may not.",
        ),
        (
            Some(Part::Constraints),
            "is_in_class",
            "class: rt::RegisterClass, number: u32, mode: rt::ModeId",
            "bool",
            "Whether a value of `mode` in a hard register lies within `class`.",
        ),
        (
            Some(Part::Constraints),
            "is_register_named",
            "number: u32, name: &str",
            "bool",
            "Whether a hard register is called `name`.",
        ),
        (
            Some(Part::Output),
            "print_operand",
            "out: &mut String, x: rt::Rtx, letter: Option<char>",
            PRINTED,
            "Prints `x` for `%1`, or for `%b1` with `letter`. For punctuation, as in `%*`, `x` is nil.",
        ),
        (
            Some(Part::Output),
            "print_address",
            "out: &mut String, address: rt::Rtx",
            PRINTED,
            "Prints `address` for `%a1`.",
        ),
    ];
    let is_needed = move |part: Option<Part>, name: &str| {
        part.map_or(subject.needs.tests_operands(), |it| subject.needs.parts.contains(&it))
            && (names_registers || name != "is_register_named")
    };
    all.into_iter().filter(move |it| is_needed(it.0, it.1)).map(
        move |(part, name, parameters, result, about)| Method {
            name: name.into(),
            parameters: vec![parameters.into()],
            result: result.into(),
            about: about.into(),
            origin: Origin::Runtime(part),
            default: super::port::runtime_default(subject, name),
        },
    )
}

/// Every method of `Hooks`.
pub(crate) fn methods(subject: &Subject) -> Vec<Method> {
    let (api, fragments) = (&subject.api, &subject.description.fragments);
    let externals = &fragments.externals;
    let place = |span| {
        subject
            .sources
            .file(span)
            .map(|_| format!(" ({})", subject.sources.short_location(span)))
            .unwrap_or_default()
    };
    let mut methods: Vec<Method> = runtime_methods(subject).collect();
    for (&id, name) in &api.hooks {
        let (hook, mut scope) = (&externals[id], Scope::reserving(&["cx", "None", "Some"]));
        let names: Vec<String> = (hook.parameters.iter())
            .map(|(name, _)| scope.numbered(name.as_deref().unwrap_or("argument")))
            .collect();
        let about = format!(
            "The function `{}`, of type `{}`{}.",
            hook.name,
            hook.prototype,
            place(hook.span)
        );
        let parameters =
            names.iter().zip(&hook.parameters).map(|(name, (_, ty))| parameter(name, ty)).collect();
        methods.push(Method {
            name: name.clone(),
            parameters,
            result: rust_type(&hook.result),
            about,
            origin: Origin::Function(id),
            default: middle_end_call(subject, Binding::of_hook(fragments, id), &names),
        });
    }
    for (&id, name) in &api.getters {
        let (global, origin) = (&externals[id], Origin::Variable(id));
        let mut names: Vec<String> =
            (0..global.lengths.len()).map(|it| format!("index{it}")).collect();
        let mut parameters: Vec<String> = names.iter().map(|name| format!("{name}: i64")).collect();
        let about = |verb| {
            format!("{verb} the variable `{}`, of type `{}`.", global.spelling, global.c_type)
        };
        methods.push(Method {
            name: name.clone(),
            parameters: parameters.clone(),
            result: rust_type(&global.ty),
            about: about("Reads"),
            origin,
            default: middle_end_call(subject, Binding::of_variable(fragments, id, false), &names),
        });
        parameters.push(parameter("value", &global.ty));
        names.push("value".into());
        methods.extend(api.setters.get(&id).map(|name| Method {
            name: name.clone(),
            parameters,
            result: "()".into(),
            about: about("Sets"),
            origin,
            default: middle_end_call(subject, Binding::of_variable(fragments, id, true), &names),
        }));
    }
    for (position, (&id, name)) in api.fragment_hooks.iter().enumerate() {
        let fragment = &subject.description.model.fragments[id];
        let place = place(fragment.text.span);
        methods.push(Method {
            name: name.clone(),
            parameters: vec![parameters(fragment.role).0.into()],
            result: rust_type(&result_type(fragment.role)),
            about: match subject.needs.untranslated.get(&id) {
                Some(why) => format!("A fragment{place} that is not translated, because {why}."),
                None => format!("A fragment{place}. The default is its translation."),
            },
            origin: Origin::Fragment(id),
            default: subject
                .needs
                .defaults
                .contains(&id)
                .then(|| default_method(subject, fragment.role, position)),
        });
    }
    methods.extend(super::port::methods(subject));
    methods.extend(optional_methods(subject, &methods));
    if fragments.headers.is_for_back_end {
        for method in methods.iter_mut().filter(|method| method.default.is_none()) {
            let what =
                format!("the hook `{}`. {}", method.name, method.about.trim_end_matches('.'));
            method.default = Some(format!(" {{ gcc::lacking({}) }}", Literal::string(&what)));
        }
    }
    methods
}

/// Emits `Hooks` and `Options`.
pub(super) fn emit(subject: &Subject, methods: &[Method], file: &mut RustFile) {
    file.verbatim("\n/// What the description needs from outside.\npub trait Hooks: Sized {\n");
    for method in methods {
        let (about, body) = (doc_text(&method.about), method.default.as_deref().unwrap_or(";"));
        file.verbatim(&format!("    ///{about}\n    {}{body}\n", method.signature()));
    }
    file.verbatim("}\n");
    if subject.is_whole() {
        return super::options::emit(subject, file);
    }
    let [mut fields, mut zeros] = [const { String::new() }; 2];
    for (&id, name) in &subject.api.options {
        let global = &subject.description.fragments.externals[id];
        let ty = global
            .lengths
            .iter()
            .rfold(global.ty.clone(), |of, length| Type::Array(of.into(), length.unwrap_or(0)));
        let about = doc_text(&format!("`{}`, of type `{}`.", global.spelling, global.c_type));
        fields += &format!("    ///{about}\n    pub {name}: {},\n", rust_type(&ty));
        zeros += &format!("            {name}: {},\n", zero(&ty));
    }
    file.verbatim(&format!(
        "
/// The variables that the description reads and that are fixed for a target. The default is all zero.
#[derive(Clone, Debug)]
pub struct Options {{
{fields}}}

impl Default for Options {{
    fn default() -> Options {{
        Options {{
{zeros}        }}
    }}
}}
"
    ));
}

//! Tables and the model as text: Rust, JSON and HTML.

pub(crate) mod api;
pub(crate) mod attributes;
mod codes;
mod constants;
mod defaults;
#[cfg(feature = "cli")]
pub(crate) mod dump;
mod facts;
pub(crate) mod fragments;
pub(crate) mod hooks;
mod matcher;
pub(crate) mod modes;
mod options;
pub(crate) mod pipeline;
mod port;
#[cfg(feature = "cli")]
pub(crate) mod reference;
mod target;

use machdesc_rt::tables::Tables;
use machdesc_source::{Diagnostic, Sources, Span};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use self::api::Api;
use crate::description::Description;
use crate::fragments::ir::StaticImage;
use crate::rust::{RustFile, doc};
use crate::tables::{Compiled, Needs};
use crate::{Part, Section, Session};

/// What `machine.rs` holds.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub parts: Vec<Part>,
    /// The one type that implements `Hooks`, if the user names it.
    pub hooks_type: Option<String>,
    pub compiles_matcher: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { parts: Part::ALL.to_vec(), hooks_type: None, compiles_matcher: false }
    }
}

/// All that an emitter reads.
pub(crate) struct Subject<'a> {
    pub description: &'a Description,
    pub tables: Tables,
    pub needs: Needs,
    pub api: Api,
    /// Where the statics that are reached lie.
    pub statics: StaticImage,
    pub sources: &'a Sources,
    /// Whether the user has named the type that implements `Hooks`.
    has_hooks_type: bool,
}

impl<'a> Subject<'a> {
    pub fn new(
        description: &'a Description,
        Compiled { tables, needs }: Compiled,
        options: &Options,
        sources: &'a Sources,
    ) -> Self {
        let compiles_matcher = options.compiles_matcher && needs.parts.contains(&Part::Recognition);
        let api = Api { compiles_matcher, ..Api::new(description, &needs) };
        let statics = StaticImage::new(
            &description.fragments.program,
            |id| needs.mentions.statics.contains(&id),
            |pattern| description.numbering.number(pattern),
        );
        Subject {
            statics,
            description,
            tables,
            needs,
            api,
            sources,
            has_hooks_type: options.hooks_type.is_some(),
        }
    }

    /// Whether it is a whole port, which finds its own layout and facts as it starts.
    fn is_whole(&self) -> bool {
        self.description.fragments.headers.is_whole && self.needs.tests_operands()
    }

    /// Whether any translated code has statics or calls translated functions.
    fn has_program(&self) -> bool {
        !self.api.statics.is_empty()
            || !self.api.functions.is_empty()
            || self.needs.mentions.calls_indirectly
    }

    /// The type parameters of code that works on the generated `Machine`, and that type.
    pub fn machine_type(&self) -> (&'static str, &'static str) {
        if self.has_hooks_type {
            ("", "Machine<MachineHooks>")
        } else {
            ("<H: Hooks>", "Machine<H>")
        }
    }

    /// The head of a block of methods of the generated `Machine`.
    pub fn machine_impl(&self) -> TokenStream {
        if self.has_hooks_type {
            quote!(impl Machine<MachineHooks>)
        } else {
            quote!(impl<H: Hooks> Machine<H>)
        }
    }
}

/// Writes `machine.rs` into `file`.
pub(crate) fn machine(
    description: &Description,
    compiled: Compiled,
    options: &Options,
    mut file: RustFile,
    session: &mut Session,
) -> Option<RustFile> {
    if let Some(path) = &options.hooks_type {
        let error = |_| {
            Diagnostic::error(Span::NONE, format!("the hooks type `{path}` is not a Rust type"))
        };
        let ty = session
            .diagnostics
            .report(syn::parse_str::<syn::Type>(path).map_err(error))?
            .to_token_stream();
        file.items(quote!(type MachineHooks = #ty;));
    }
    let subject = Subject::new(description, compiled, options, &session.sources);
    in_module(&mut file, "generated_machine", |file| {
        if subject.has_hooks_type {
            file.verbatim("use super::MachineHooks;\n");
        }
        // What an edit seldom changes together lies apart, so that its lines stay where they are.
        file.part("constants", |file| {
            constants::constants(&description.expanded, file);
            constants::enums(&description.expanded, file);
            constants::config(description, file);
            constants::header(&subject, file);
            modes::emit(&description.model.modes.table, file);
        });
        file.part("codes", |file| codes::insn_codes(description, &subject.api, file));
        file.part("predicates", |file| codes::operand_names(&subject.api, file));
        let methods = hooks::methods(&subject);
        file.part("hooks", |file| hooks::emit(&subject, &methods, file));
        file.part("machine", |file| {
            target::emit(&subject, &methods, file);
            facts::emit(&subject, file);
        });
        file.part("generators", |file| codes::generators(&subject, file));
        file.part("attributes", |file| {
            attributes::emit(&subject, file);
            pipeline::emit(&subject, file);
        });
        fragments::emit(&subject, file);
        port::emit(&subject, file);
        target::tables(&subject, file);
    });
    let Subject { tables, .. } = subject;
    session.discard(tables);
    session.if_sound(file)
}

/// A file with `section` alone.
pub(crate) fn section(description: &Description, section: Section) -> RustFile {
    let (mut file, api) = (RustFile::generated(), Api::new(description, &Needs::default()));
    let module = format!("generated_{}", heck::AsSnakeCase(format!("{section:?}")));
    in_module(&mut file, &module, |file| match section {
        Section::Constants => constants::constants(&description.expanded, file),
        Section::Enums => constants::enums(&description.expanded, file),
        Section::Config => constants::config(description, file),
        Section::Modes => modes::emit(&description.model.modes.table, file),
        Section::Codes => codes::insn_codes(description, &api, file),
        Section::Flags => codes::flags(description, &api, file),
        Section::AttributeNames => _ = attributes::names(&description.model, file),
    });
    file
}

/// Wraps items in a private module, so that their imports and lints are theirs alone.
pub(crate) fn in_module(file: &mut RustFile, name: &str, items: impl FnOnce(&mut RustFile)) {
    file.verbatim(&format!(
        "
#[allow(unused_imports)]
pub use self::{name}::*;

#[allow(unused, nonstandard_style, unreachable_pub, private_interfaces, unused_comparisons, unconditional_panic)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
mod {name} {{
extern crate alloc;

use self::alloc::string::String;
use self::alloc::vec::Vec;
use machdesc_rt as rt;
use machdesc_rt::vocabulary as gcc;
"
    ));
    items(file);
    file.verbatim("}\n");
}

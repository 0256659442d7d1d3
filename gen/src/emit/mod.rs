//! Tables and the model as text: Rust, JSON and HTML.

pub(crate) mod attributes;
#[cfg(feature = "cli")]
pub(crate) mod dump;
pub(crate) mod fragments;
pub(crate) mod modes;
pub(crate) mod names;
pub(crate) mod pipeline;
mod writer;

use machdesc_rt::tables::Tables;
use machdesc_source::Sources;
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) use self::writer::{RustFile, doc};
use crate::description::Description;
use crate::{Part, Session, tables};

/// What `machine.rs` holds.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub parts: Vec<Part>,
    /// The one type that implements `Hooks`, if the user names it.
    pub hooks_type: Option<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options { parts: Part::ALL.to_vec(), hooks_type: None }
    }
}

/// All that an emitter reads.
pub(crate) struct Subject<'a> {
    pub description: &'a Description,
    pub tables: &'a Tables,
    pub options: &'a Options,
    pub sources: &'a Sources,
}

impl Subject<'_> {
    /// The head of a block of methods of the generated `Machine`.
    pub fn machine_impl(&self) -> TokenStream {
        match self.options.hooks_type.as_deref().map(syn::parse_str::<syn::Type>) {
            Some(Ok(hooks)) => quote!(impl Machine<#hooks>),
            _ => quote!(impl<H: Hooks> Machine<H>),
        }
    }
}

/// The text of `machine.rs`.
pub(crate) fn machine(
    description: &Description,
    options: &Options,
    session: &mut Session,
) -> Option<String> {
    let tables = tables::build(description, &options.parts);
    let subject = Subject { description, tables: &tables, options, sources: &session.sources };
    let mut file = RustFile::generated();
    modes::emit(&description.model.modes, &mut file);
    attributes::emit(&subject, &mut file);
    pipeline::emit(&subject, &mut file);
    fragments::emit(&subject, &mut file, &mut session.diagnostics);
    session.if_sound(file.finish())
}

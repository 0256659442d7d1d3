//! The options in a `GTY` marker.

use machdesc_c::ast::{Attribute, AttributeSyntax};
use machdesc_c::literal;
use machdesc_c::token::TokenKind;
use machdesc_source::{Diagnostic, Diagnostics, Span};

const SUPPORTED: [&str; 8] =
    ["length", "skip", "desc", "tag", "default", "chain_next", "chain_prev", "deletable"];

/// What a marker stands on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Type,
    Field,
    UnionMember,
    Global,
}

impl Place {
    fn takes(self, option: &str) -> bool {
        match option {
            "length" | "skip" => self != Place::Type,
            "tag" | "default" => self == Place::UnionMember,
            "chain_next" | "chain_prev" => self == Place::Type,
            "deletable" => self == Place::Global,
            _ => true,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Place::Type => "a type",
            Place::Field => "a field of a struct",
            Place::UnionMember => "a member of a union",
            Place::Global => "a global",
        }
    }
}

/// One option.
pub(super) struct Setting {
    name: &'static str,
    /// What its string holds. Empty if it has none.
    pub text: String,
    pub span: Span,
}

/// The options of one declaration.
pub(super) struct Options(Vec<Setting>);

/// Whether there is a marker among `attributes`.
pub(super) fn is_marked<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> bool {
    attributes.into_iter().any(|it| it.syntax == AttributeSyntax::Gty)
}

impl Options {
    /// Reads the markers among `attributes`, and reports each option that cannot be honoured.
    pub fn read<'a>(
        attributes: impl IntoIterator<Item = &'a Attribute>,
        place: Place,
        diagnostics: &mut Diagnostics,
    ) -> Options {
        let options = attributes.into_iter().filter(|it| it.syntax == AttributeSyntax::Gty);
        let options = options.filter(|it| it.name.text != "GTY");
        Options(options.filter_map(|it| diagnostics.report(setting(it, place))).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter()
    }
}

fn setting(option: &Attribute, place: Place) -> Result<Setting, Diagnostic> {
    let (written, span) = (option.name.text.as_str(), option.name.span);
    let fault = |what: &str| Diagnostic::error(span, format!("the GTY option `{written}` {what}"));
    let Some(&name) = SUPPORTED.iter().find(|&&name| name == written) else {
        let help = format!("the options are {}", SUPPORTED.join(", "));
        return Err(fault("is not supported").with_help(help).suggesting(written, SUPPORTED));
    };
    if !place.takes(name) {
        return Err(fault(&format!("does not apply to {}", place.name())));
    }
    let strings = &option.arguments;
    let text = match name {
        "skip" | "default" | "deletable" => String::new(),
        _ if strings.is_empty() || strings.iter().any(|it| it.kind != TokenKind::String) => {
            return Err(fault("needs a string"));
        }
        _ => literal::string(strings)?.text(),
    };
    let span = strings.iter().fold(span, |span, token| span.to(token.outermost_span()));
    Ok(Setting { name, text, span })
}

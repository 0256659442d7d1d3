//! Preprocessing tokens, which are also the parser's tokens.

use std::sync::Arc;

use machdesc_source::{Diagnostic, Span};
use smol_str::SmolStr;

/// The most macro expansions that one diagnostic shows.
const MAX_CHAIN_SHOWN: usize = 8;

/// The kind of a [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Identifier,
    /// A preprocessing number.
    Number,
    /// A character constant, with its prefix and quotes.
    Character,
    /// A string literal, with its prefix and quotes.
    String,
    /// An operator or punctuation.
    Punctuator,
    /// A character that starts no other token.
    Other,
}

/// One token.
#[derive(Clone, Debug)]
pub struct Token {
    /// What kind of token it is.
    pub kind: TokenKind,
    /// Its spelling, without backslash-newlines.
    pub text: SmolStr,
    /// Where it was written, which may be the body of a macro.
    pub span: Span,
    /// Whether white space or a comment comes before it.
    pub follows_space: bool,
    /// Whether it is the first on its line.
    pub starts_line: bool,
    /// The innermost macro call that produced it.
    pub expansion: Option<Arc<Expansion>>,
}

/// One call of a macro.
#[derive(Debug)]
pub struct Expansion {
    /// The macro.
    pub name: SmolStr,
    /// The name in the call.
    pub call: Span,
    /// The call that produced this one.
    pub parent: Option<Arc<Expansion>>,
}

impl Token {
    /// Whether this is the identifier, keyword or punctuator `text`.
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// The macro calls that produced this token, innermost first.
    pub fn expansions(&self) -> impl Iterator<Item = &Expansion> {
        std::iter::successors(self.expansion.as_deref(), |call| call.parent.as_deref())
    }

    /// The place outside all macros that this token comes from.
    pub fn outermost_span(&self) -> Span {
        self.expansions().last().map_or(self.span, |call| call.call)
    }

    /// An error at this token, with the chain of expansions that led to it.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.with_chain(Diagnostic::error(self.span, message))
    }

    /// Adds the chain of expansions that led to this token.
    pub fn with_chain(&self, diagnostic: Diagnostic) -> Diagnostic {
        let inner = self.expansions().take(MAX_CHAIN_SHOWN - 1);
        let outermost = self.expansions().skip(MAX_CHAIN_SHOWN - 1).last();
        inner.chain(outermost).fold(diagnostic, |diagnostic, call| {
            diagnostic.with_label(call.call, format!("in this expansion of `{}`", call.name))
        })
    }
}

//! Preprocessing tokens, which are also the parser's tokens.

use std::sync::Arc;

use machdesc_source::{Diagnostic, Span};
use smol_str::SmolStr;

/// The most macro expansions that one diagnostic shows.
const MAX_CHAIN_SHOWN: usize = 8;
/// The most that a token remembers.
const MAX_CHAIN_KEPT: usize = 64;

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
    /// A whole `#pragma` or `#ident` line, which the preprocessor passes on.
    Directive,
    /// A character that starts no other token, or a quote that is not closed with its line.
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
    /// Whether it was met within its own macro's expansion, and so never expands.
    pub is_hidden: bool,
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
    depth: usize,
}

impl Expansion {
    /// The call that `name` starts. A chain forgets its middle rather than grow without bound.
    pub(crate) fn of(name: &Token) -> Arc<Expansion> {
        let parent = match &name.expansion {
            Some(inner) if inner.depth >= MAX_CHAIN_KEPT => inner.parent.clone(),
            inner => inner.clone(),
        };
        let depth = parent.as_ref().map_or(0, |parent| parent.depth + 1);
        Arc::new(Expansion { name: name.text.clone(), call: name.span, parent, depth })
    }
}

/// `tokens` on one line, spaced as they were written.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && (token.follows_space || crate::lex::would_join(&tokens[index - 1], token)) {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

/// The index of the bracket that closes the one that `tokens` starts with.
pub fn closing_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += token.bracket_change();
        depth == 0
    })
}

/// `tokens` cut at each comma that no bracket encloses. No tokens give no parts.
pub fn split_at_commas(tokens: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += token.bracket_change();
        depth == 0 && token.is(",")
    });
    parts.filter(|_| !tokens.is_empty()).collect()
}

impl Token {
    /// A token that stands alone.
    pub fn new(kind: TokenKind, text: impl Into<SmolStr>, span: Span) -> Token {
        let (follows_space, starts_line, is_hidden) = (false, false, false);
        Token {
            kind,
            text: text.into(),
            span,
            follows_space,
            starts_line,
            is_hidden,
            expansion: None,
        }
    }

    /// Another token in the place of this one.
    pub fn replaced(&self, kind: TokenKind, text: impl Into<SmolStr>) -> Token {
        Token { kind, text: text.into(), is_hidden: false, ..self.clone() }
    }

    fn bracket_change(&self) -> isize {
        match self.text.as_str() {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// Whether this is the identifier, keyword or punctuator `text`.
    #[inline]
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

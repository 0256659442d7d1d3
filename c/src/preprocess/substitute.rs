//! A macro's body with its arguments put in: `#`, `##` and `__VA_OPT__`.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::definition::{Macro, Part, Source};
use super::{Fatal, Run};
use crate::lex;
use crate::token::{Expansion, Token, TokenKind, spell};

/// The arguments of one call.
#[derive(Default)]
pub(super) struct Arguments {
    written: Vec<Vec<Token>>,
    /// Each is expanded once, and only if it is needed, as `__COUNTER__` shows.
    expanded: Vec<Option<Vec<Token>>>,
    is_variadic: bool,
    /// Whether not even a comma was given for `...`.
    lacks_rest: bool,
}

impl Arguments {
    pub fn new(written: Vec<Vec<Token>>, is_variadic: bool, lacks_rest: bool) -> Arguments {
        Arguments { expanded: vec![None; written.len()], written, is_variadic, lacks_rest }
    }

    pub fn written(&self, index: usize) -> &[Token] {
        &self.written[index]
    }

    pub fn spell(&self) -> String {
        let given = &self.written[..self.written.len() - usize::from(self.lacks_rest)];
        given.iter().map(|argument| spell(argument)).collect::<Vec<_>>().join(", ")
    }

    /// The names that `#` and `##` in `definition` take as they are.
    pub fn held_back(&self, definition: &Macro) -> Vec<SmolStr> {
        let parts = definition.parts();
        let operands =
            (0..parts.len()).filter(|&at| parts[at].is_stringified || is_pasted(parts, at));
        let tokens = operands.flat_map(|at| match parts[at].source {
            Source::Parameter(index) => self.written(index),
            _ => std::slice::from_ref(&parts[at].token),
        });
        tokens.map(|token| token.text.clone()).collect()
    }
}

fn is_pasted(parts: &[Part], at: usize) -> bool {
    parts[at].joins_previous || parts.get(at + 1).is_some_and(|next| next.joins_previous)
}

/// Whether the part `at` is the comma of `, ## __VA_ARGS__`.
fn is_gnu_comma(parts: &[Part], at: usize, arguments: &Arguments) -> bool {
    let [comma, next, ..] = &parts[at..] else { return false };
    let is_rest =
        matches!(next.source, Source::Parameter(index) if index + 1 == arguments.written.len());
    comma.token.is(",")
        && next.joins_previous
        && !next.is_stringified
        && arguments.is_variadic
        && is_rest
}

/// What an empty operand of `##` leaves, until all pasting is done.
fn is_placemarker(token: &Token) -> bool {
    token.text.is_empty()
}

/// `text` as a string literal.
pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

fn stringify(tokens: &[Token]) -> String {
    let mut text = String::from('"');
    for token in tokens.iter().filter(|token| !is_placemarker(token)) {
        if token.follows_space && text.len() > 1 {
            text.push(' ');
        }
        match token.kind {
            TokenKind::String | TokenKind::Character => text += &escape(&token.text),
            _ => text += &token.text,
        }
    }
    // A last backslash would take the closing quote with it.
    if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
        text.pop();
    }
    text + "\""
}

impl Run<'_> {
    pub(super) fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &mut Arguments,
        call: &Arc<Expansion>,
    ) -> Fatal<Vec<Token>> {
        if definition.parts().is_empty() {
            let copy = |token: &Token| Token { expansion: Some(call.clone()), ..token.clone() };
            return Ok(definition.body.iter().map(copy).collect());
        }
        if arguments.is_variadic {
            self.expand_in_order(definition.parts(), arguments)?;
        }
        let mut tokens = Vec::with_capacity(definition.parts().len());
        self.substitute_parts(definition.parts(), arguments, call, &mut tokens)?;
        let mut has_space = false;
        tokens.retain_mut(|token| {
            token.follows_space |= has_space;
            has_space = is_placemarker(token) && token.follows_space;
            !is_placemarker(token)
        });
        Ok(tokens)
    }

    /// As in GCC, arguments expand before `__VA_OPT__` looks at them, which `__COUNTER__` shows.
    fn expand_in_order(&mut self, parts: &[Part], arguments: &mut Arguments) -> Fatal<()> {
        for (at, part) in parts.iter().enumerate() {
            match &part.source {
                &Source::Parameter(index) if !part.is_stringified && !is_pasted(parts, at) => {
                    self.expanded(arguments, index)?;
                }
                Source::Optional(inner) => self.expand_in_order(inner, arguments)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Appends at least one token for each part: a placemarker for one that comes to nothing.
    fn substitute_parts(
        &mut self,
        parts: &[Part],
        arguments: &mut Arguments,
        call: &Arc<Expansion>,
        out: &mut Vec<Token>,
    ) -> Fatal<()> {
        for (at, part) in parts.iter().enumerate() {
            let own = |kind, text: SmolStr| Token {
                expansion: Some(call.clone()),
                ..part.token.replaced(kind, text)
            };
            if arguments.lacks_rest && is_gnu_comma(parts, at, arguments) {
                // The comma goes before it can be pasted to anything.
                out.extend((!part.joins_previous).then(|| own(TokenKind::Other, "".into())));
                continue;
            }
            let start = out.len();
            let mut joins_previous = part.joins_previous;
            match &part.source {
                Source::Token => out.push(own(part.token.kind, part.token.text.clone())),
                &Source::Parameter(index) if part.is_stringified || is_pasted(parts, at) => {
                    // GNU: in `, ## __VA_ARGS__` nothing is pasted.
                    if at > 0 && is_gnu_comma(parts, at - 1, arguments) {
                        joins_previous = false;
                    }
                    out.extend_from_slice(arguments.written(index));
                }
                &Source::Parameter(index) => {
                    out.extend_from_slice(self.expanded(arguments, index)?)
                }
                Source::Optional(inner) => {
                    if !self.expanded(arguments, arguments.written.len() - 1)?.is_empty() {
                        self.substitute_parts(inner, arguments, call, out)?;
                    }
                }
            }
            if part.is_stringified {
                let text = stringify(&out.split_off(start));
                out.push(own(TokenKind::String, text.into()));
            }
            if out.len() == start {
                out.push(own(TokenKind::Other, SmolStr::default()));
            }
            if !matches!(part.source, Source::Token) {
                self.grow(&out[start..])?;
            }
            if joins_previous == part.joins_previous {
                out[start].follows_space = part.token.follows_space;
            }
            if joins_previous {
                self.paste(out, start);
            }
        }
        Ok(())
    }

    fn expanded<'t>(&mut self, arguments: &'t mut Arguments, index: usize) -> Fatal<&'t [Token]> {
        let written = &arguments.written[index];
        let may_expand = |token: &Token| {
            token.kind == TokenKind::Identifier && self.state.macros.contains_key(&token.text)
        };
        Ok(match &mut arguments.expanded[index] {
            Some(expanded) => expanded,
            _ if !written.iter().any(may_expand) => written,
            unset => unset.insert(self.expand_all(written.clone())?),
        })
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize) {
        let right_token = tokens.remove(right);
        let left = &mut tokens[right - 1];
        if is_placemarker(&right_token) {
            return;
        }
        if is_placemarker(left) {
            *left = Token { follows_space: left.follows_space, ..right_token };
            return;
        }
        let text = format_smolstr!("{}{}", left.text, right_token.text);
        match lex::single(&text) {
            Some(kind) => *left = left.replaced(kind, text),
            None => {
                let message = format!(
                    "pasting `{}` and `{}` does not give one token",
                    left.text, right_token.text
                );
                self.diagnostics.push(
                    if left.expansion.is_some() { left } else { &right_token }.error(message),
                );
            }
        }
    }
}

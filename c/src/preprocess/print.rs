//! Tokens as text.

use std::fmt::Write;

use crate::lex::would_join;
use crate::token::{Token, TokenKind};

/// `tokens` as text that reads back as the same tokens, a line for each line of the source.
pub fn print(tokens: &[Token]) -> String {
    let mut printer = Printer::default();
    tokens.iter().for_each(|token| printer.push(token.clone()));
    printer.finish()
}

/// [`print`](fn@print), a token at a time.
#[derive(Debug, Default)]
pub struct Printer {
    text: String,
    previous: Option<Token>,
}

impl Printer {
    /// Appends `token`.
    pub fn push(&mut self, token: Token) {
        if let Some(previous) = &self.previous {
            if token.starts_line || [token.kind, previous.kind].contains(&TokenKind::Directive) {
                self.text.push('\n');
            } else if token.follows_space || would_join(previous, &token) {
                self.text.push(' ');
            }
        }
        match token.kind == TokenKind::Identifier && !token.text.is_ascii() {
            true => token.text.chars().for_each(|letter| push_letter(&mut self.text, letter)),
            false => self.text.push_str(&token.text),
        }
        self.previous = Some(token);
    }

    /// The whole text.
    pub fn finish(self) -> String {
        if self.previous.is_none() { self.text } else { self.text + "\n" }
    }
}

/// Like GCC, spells a letter outside ASCII by its number.
fn push_letter(text: &mut String, letter: char) {
    match letter.is_ascii() {
        true => text.push(letter),
        false => _ = write!(text, "\\U{:08x}", u32::from(letter)),
    }
}

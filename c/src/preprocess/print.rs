//! Tokens as text.

use std::fmt::Write;

use crate::lex::would_join;
use crate::token::{Token, TokenKind};

/// `tokens` as text that reads back as the same tokens, a line for each line of the source.
pub fn print(tokens: &[Token]) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if let Some(previous) = index.checked_sub(1).map(|before| &tokens[before]) {
            if token.starts_line
                || token.kind == TokenKind::Directive
                || previous.kind == TokenKind::Directive
            {
                text.push('\n');
            } else if token.follows_space || would_join(previous, token) {
                text.push(' ');
            }
        }
        match token.kind == TokenKind::Identifier && !token.text.is_ascii() {
            true => token.text.chars().for_each(|letter| push_letter(&mut text, letter)),
            false => text.push_str(&token.text),
        }
    }
    if tokens.is_empty() { text } else { text + "\n" }
}

/// Like GCC, spells a letter outside ASCII by its number.
fn push_letter(text: &mut String, letter: char) {
    match letter.is_ascii() {
        true => text.push(letter),
        false => _ = write!(text, "\\U{:08x}", u32::from(letter)),
    }
}

//! The words and brackets of GCC's notation.

use alloc::format;
use alloc::string::String;

use super::Error;
use crate::Poly;

pub(super) type Parsed<T> = Result<T, Error>;

/// A place in text. Every method first skips white space.
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    pub fn sees(&mut self, start: &str) -> bool {
        self.rest().starts_with(start)
    }

    pub fn eat(&mut self, start: &str) -> bool {
        let is_next = self.sees(start);
        self.at += if is_next { start.len() } else { 0 };
        is_next
    }

    pub fn expect(&mut self, start: &str) -> Parsed<()> {
        if self.eat(start) { Ok(()) } else { Err(self.expected(&format!("`{start}`"))) }
    }

    pub fn expected(&mut self, what: &str) -> Error {
        let word = self.word();
        let found = match self.text[self.at..].chars().next() {
            Some(next) if word.is_empty() => {
                self.at += next.len_utf8();
                &self.text[self.at - next.len_utf8()..self.at]
            }
            _ => word,
        };
        match found {
            "" => self.blame("", format!("expected {what}, but the text ends")),
            _ => self.blame(found, format!("expected {what}, found `{found}`")),
        }
    }

    /// An error in `word`, which has just been taken.
    pub fn blame(&self, word: &str, message: String) -> Error {
        Error { range: self.at - word.len()..self.at, message }
    }

    /// A name or a number; empty if none is next.
    pub fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let ends = |c: char| !c.is_ascii_alphanumeric() && !"_+-.".contains(c);
        let word = &rest[..rest.find(ends).unwrap_or(rest.len())];
        self.at += word.len();
        word
    }

    /// The number that is next, if one is. Hexadecimal gives the bits.
    pub fn number(&mut self) -> Option<i64> {
        let word = self.word();
        let number = match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
            None => word.parse().ok(),
        };
        self.at -= if number.is_none() { word.len() } else { 0 };
        number
    }

    pub fn integer(&mut self) -> Parsed<i64> {
        self.number().ok_or_else(|| self.expected("a number"))
    }

    /// `8` or `[8, 8]`.
    pub fn poly(&mut self) -> Parsed<Poly> {
        if !self.eat("[") {
            return self.integer().map(Poly::fixed);
        }
        let constant = self.integer()?;
        self.expect(",")?;
        let scaled = self.integer()?;
        self.expect("]").map(|()| Poly { constant, scaled })
    }

    /// `("text")`, `"text"` or `(nil)`. GCC escapes nothing in it.
    pub fn string(&mut self) -> Parsed<&'a str> {
        let close = match () {
            () if self.eat("(nil)") => return Ok(""),
            () if self.eat("(\"") => "\")",
            () if self.eat("\"") => "\"",
            () => return Err(self.expected("a string")),
        };
        let rest = &self.text[self.at..];
        let length = rest.find(close);
        let length = length.ok_or_else(|| self.blame("\"", "this string is not closed".into()))?;
        self.at += length + close.len();
        Ok(&rest[..length])
    }

    /// All up to the `)` that closes the open expression, or with `stops_at_open` up to a `(`.
    pub fn note(&mut self, stops_at_open: bool) -> &'a str {
        let rest = self.rest();
        let (mut depth, mut in_string) = (0_usize, false);
        let end = rest.bytes().position(|byte| {
            match byte {
                b'"' => in_string = !in_string,
                b'\n' => in_string = false,
                _ if in_string => {}
                b'(' if depth == 0 && stops_at_open => return true,
                b')' if depth == 0 => return true,
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            false
        });
        let note = rest[..end.unwrap_or(rest.len())].trim_end();
        self.at += note.len();
        note
    }
}

//! Text to preprocessing tokens.
//!
//! Backslash-newlines are removed first, from a copy of the text, so that the rest need not know
//! of them. Spans are mapped back to the text as written.

use std::sync::Arc;

use machdesc_source::{Diagnostic, Span};

use crate::token::{Token, TokenKind};

/// The tokens of one text, in order.
#[derive(Clone, Debug)]
pub struct Lexer {
    text: Arc<String>,
    /// For each removal: where in `text` it was, and the bytes removed up to and with it.
    splices: Arc<[(usize, usize)]>,
    /// How many of them came before the last token, so that each is looked at once.
    splices_passed: usize,
    span: Span,
    at: usize,
    at_line_start: bool,
    open_comment: Option<Span>,
}

/// All tokens of `text`, which is written at `span`.
pub fn tokens(text: &str, span: Span) -> Result<Vec<Token>, Diagnostic> {
    let mut lexer = Lexer::new(text, span);
    let tokens = lexer.by_ref().collect();
    lexer.finish().map(|()| tokens)
}

/// The one token that `text` is, if it is one.
pub(crate) fn single(text: &str) -> Option<TokenKind> {
    let (kind, length) = scan(text.as_bytes());
    (length == text.len() && (kind != TokenKind::Other || length == 1)).then_some(kind)
}

/// Whether two tokens would read as something else with no space between them.
pub(crate) fn would_join(left: &Token, right: &Token) -> bool {
    let is_bracket = |token: &Token| matches!(token.text.as_str(), "(" | ")" | "," | ";");
    if is_bracket(left) || is_bracket(right) {
        return false;
    }
    let joined = [left.text.as_bytes(), right.text.as_bytes()].concat();
    scan(&joined).1 > left.text.len()
        || matches!(joined[..], [b'/', b'/' | b'*', ..] | [b'.', b'.'])
}

impl Lexer {
    /// A lexer for `text`, which is written at `span`.
    pub fn new(text: &str, span: Span) -> Lexer {
        let (mut joined, mut splices) = (String::with_capacity(text.len()), Vec::new());
        let mut copied = 0;
        for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
            if let Some(rest) = text[at + 1..].trim_start_matches([' ', '\t']).strip_prefix('\n') {
                joined.push_str(&text[copied..at]);
                copied = text.len() - rest.len();
                splices.push((joined.len(), copied - joined.len()));
            }
        }
        joined.push_str(&text[copied..]);
        Lexer {
            text: joined.into(),
            splices: splices.into(),
            splices_passed: 0,
            span,
            at: 0,
            at_line_start: true,
            open_comment: None,
        }
    }

    /// The next token, unless the line ends first.
    pub fn next_on_line(&mut self) -> Option<Token> {
        let follows_space = self.skip_space(false);
        self.token(follows_space)
    }

    #[inline]
    fn token(&mut self, follows_space: bool) -> Option<Token> {
        let rest = &self.text.as_bytes()[self.at..];
        rest.first().filter(|&&byte| byte != b'\n')?;
        let (kind, length) = scan(rest);
        let start = self.at;
        self.at += length;
        self.splices_passed = self.splices_before(start);
        let mut token = Token::new(kind, &self.text[start..self.at], self.span_of(start, self.at));
        if kind == TokenKind::Identifier
            && rest[..length].iter().fold(false, |any, &byte| any | (byte == b'\\'))
        {
            token.text = decode_letters(&token.text).into();
        }
        token.starts_line = std::mem::take(&mut self.at_line_start);
        token.follows_space = follows_space;
        Some(token)
    }

    /// `<name>`, if that comes next on the line: within it, nothing is a comment or a quote.
    pub fn header_name(&mut self) -> Option<Token> {
        self.skip_space(false);
        let line = self.text[self.at..].lines().next().filter(|line| line.starts_with('<'))?;
        let name = &line[..=line.find('>')?];
        let token =
            Token::new(TokenKind::String, name, self.span_of(self.at, self.at + name.len()));
        self.at += name.len();
        Some(token)
    }

    /// Passes over the rest of the line and gives a lexer for it, if it is so plain that nothing in
    /// it can reach into the next line or be an operator of the preprocessor.
    pub(crate) fn defer_line(&mut self) -> Option<Lexer> {
        let rest = &self.text.as_bytes()[self.at..];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        let is_plain = memchr::memchr3(b'#', b'%', b'"', line).is_none()
            && memchr::memchr_iter(b'/', line).all(|at| line.get(at + 1) != Some(&b'*'));
        let deferred = is_plain.then(|| self.clone())?;
        self.at += line.len();
        Some(deferred)
    }

    /// Whether `(` comes next, with no space before it.
    pub(crate) fn touches_parenthesis(&self) -> bool {
        self.text.as_bytes().get(self.at) == Some(&b'(')
    }

    /// Passes over lines up to the `#` of the next directive.
    pub fn skip_to_directive(&mut self) {
        loop {
            self.skip_space(true);
            let rest = &self.text.as_bytes()[self.at..];
            if rest.is_empty()
                || (self.at_line_start && matches!(rest, [b'#', ..] | [b'%', b':', ..]))
            {
                return;
            }
            self.at += scan(rest).1;
            self.at_line_start = false;
        }
    }

    /// Where the lexer stands.
    pub fn position(&self) -> Span {
        self.span_of(self.at, self.at)
    }

    /// Fails if the text ended within a comment.
    pub fn finish(&mut self) -> Result<(), Diagnostic> {
        let error = |span| Err(Diagnostic::error(span, "this comment is not closed"));
        self.open_comment.take().map_or(Ok(()), error)
    }

    fn splices_before(&self, at: usize) -> usize {
        let later = self.splices[self.splices_passed..].iter();
        self.splices_passed + later.take_while(|&&(place, _)| place < at).count()
    }

    fn span_of(&self, start: usize, end: usize) -> Span {
        let removed_before = |at: usize| {
            self.splices_before(at).checked_sub(1).map_or(0, |last| self.splices[last].1)
        };
        let start = start + removed_before(start + 1);
        self.span.slice(start..start.max(end + removed_before(end)))
    }

    /// Passes white space and comments, and says whether there were any.
    fn skip_space(&mut self, crosses_lines: bool) -> bool {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        loop {
            self.at += match &bytes[self.at..] {
                [b' ' | b'\t' | b'\x0c' | b'\x0b' | 0, ..] => 1,
                [b'\n', ..] if crosses_lines => {
                    self.at_line_start = true;
                    1
                }
                rest @ [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', body @ ..] => {
                    let mut slashes = memchr::memchr_iter(b'/', body);
                    let end = slashes.find(|&at| at > 0 && body[at - 1] == b'*');
                    if end.is_none() {
                        self.open_comment = Some(self.span_of(self.at, self.at + 2));
                    }
                    2 + end.map_or(body.len(), |end| end + 1)
                }
                _ => return self.at > start,
            };
        }
    }
}

impl Iterator for Lexer {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let follows_space = self.skip_space(true);
        self.token(follows_space)
    }
}

/// The kind and length of the token that `text` starts with.
fn scan(text: &[u8]) -> (TokenKind, usize) {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(text)),
        [b'"' | b'\'', ..] => quoted(text, 0),
        _ => match identifier_length(text) {
            0 => punctuator_length(text).map_or_else(
                || (TokenKind::Other, first_character(text).len_utf8()),
                |n| (TokenKind::Punctuator, n),
            ),
            length => match (&text[..length], text.get(length)) {
                (b"L" | b"u" | b"U" | b"u8", Some(b'"' | b'\'')) => quoted(text, length),
                (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", Some(b'"')) => {
                    raw_string(text, length + 1).unwrap_or((TokenKind::Identifier, length))
                }
                _ => (TokenKind::Identifier, length),
            },
        },
    }
}

/// The length of one character of an identifier at the start of `text`, or 0.
#[inline]
fn letter_length(text: &[u8]) -> usize {
    let universal = |digits: &[u8], count| {
        let is_hex =
            digits.get(..count).is_some_and(|it: &[u8]| it.iter().all(u8::is_ascii_hexdigit));
        if is_hex { 2 + count } else { 0 }
    };
    match text {
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$', ..] => 1,
        [0x80..=0xff, ..] => match first_character(text) {
            letter if unicode_ident::is_xid_continue(letter) => letter.len_utf8(),
            _ => 0,
        },
        [b'\\', b'u', digits @ ..] => universal(digits, 4),
        [b'\\', b'U', digits @ ..] => universal(digits, 8),
        _ => 0,
    }
}

fn first_character(text: &[u8]) -> char {
    let chunk = text[..text.len().min(4)].utf8_chunks().next();
    chunk.and_then(|chunk| chunk.valid().chars().next()).unwrap_or_default()
}

/// `name` with each `\u…` replaced by its letter, so that all spellings of a name are equal.
fn decode_letters(name: &str) -> String {
    let decode = |(index, part): (usize, &str)| {
        let length = if part.starts_with('u') { 5 } else { 9 };
        let letter = part
            .get(1..length)
            .and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        match letter.filter(|letter| !letter.is_ascii() || *letter == '$') {
            _ if index == 0 => part.to_owned(),
            Some(letter) => format!("{letter}{}", &part[length..]),
            None => format!("\\{part}"),
        }
    };
    name.split('\\').enumerate().map(decode).collect()
}

fn identifier_length(text: &[u8]) -> usize {
    let is_plain = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let mut length = text.iter().take_while(is_plain).count();
    while let more @ 1.. = letter_length(&text[length..]) {
        length += more;
    }
    length
}

fn number_length(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match &text[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', next, ..] if next.is_ascii_alphanumeric() || *next == b'_' => 2,
            [b'.', ..] => 1,
            rest => match letter_length(rest) {
                0 => return length,
                more => more,
            },
        };
    }
}

/// A literal whose quote is at `start`. One that its line does not close takes the whole line.
fn quoted(text: &[u8], start: usize) -> (TokenKind, usize) {
    let mut at = start + 1;
    loop {
        at += match text[at..] {
            [] | [b'\n', ..] => return (TokenKind::Other, at),
            [b'"', ..] if text[start] == b'"' => return (TokenKind::String, at + 1),
            [b'\'', ..] if text[start] == b'\'' => return (TokenKind::Character, at + 1),
            [b'\\', next, ..] if next != b'\n' => 2,
            _ => 1,
        };
    }
}

/// `R"delimiter(…)delimiter"`, whose delimiter starts at `start`.
fn raw_string(text: &[u8], start: usize) -> Option<(TokenKind, usize)> {
    let open = start + text[start..].iter().take(17).position(|&byte| byte == b'(')?;
    let close = [b")", &text[start..open], b"\""].concat();
    Some(match memchr::memmem::find(&text[open..], &close) {
        Some(end) => (TokenKind::String, open + end + close.len()),
        None => (TokenKind::Other, text.len()),
    })
}

fn punctuator_length(text: &[u8]) -> Option<usize> {
    Some(match text {
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] | [b'<', b':' | b'%', ..] | [b':' | b'%', b'>', ..] | [b'%', b':', ..] => {
            2
        }
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#' | b':'), second, ..]
            if first == second =>
        {
            2
        }
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(first) => 2,
        [first, ..] if b"()[]{},;.+-*/%&|^<>=!~?:#".contains(first) => 1,
        _ => return None,
    })
}

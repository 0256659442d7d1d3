//! The parts of a string, each with its own place.

use machdesc_source::Span;

use crate::expand::Node;

/// A name or number within a string of a description.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    /// Whether `span` covers `text` byte for byte. After an escape or iterator, it is the string's.
    is_exact: bool,
}

impl<'a> Word<'a> {
    /// The string in a field, without its quotes and the space around it.
    pub fn of(node: &'a Node, field: usize) -> Word<'a> {
        let (text, span) = (node.str(field), node.field_span(field));
        let is_exact = !text.is_empty() && (span.end - span.start) as usize == text.len() + 2;
        let span = if is_exact { span.slice(1..text.len() + 1) } else { span };
        Word { text, span, is_exact }.trim()
    }

    /// The bytes `start..end`. An empty part keeps the place of the whole.
    pub fn part(self, start: usize, end: usize) -> Word<'a> {
        let is_exact = self.is_exact && start < end;
        let span = if is_exact { self.span.slice(start..end) } else { self.span };
        Word { text: &self.text[start..end], span, is_exact }
    }

    /// What lies between the ASCII `separator`s, trimmed; nothing if the string is empty.
    pub fn split(self, separator: impl Fn(char) -> bool) -> impl Iterator<Item = Word<'a>> {
        let mut start = 0;
        self.text.split(separator).filter(move |_| !self.text.is_empty()).map(move |text| {
            let at = start;
            start += text.len() + 1;
            self.part(at, at + text.len()).trim()
        })
    }

    /// The items of a list with commas.
    pub fn list(self) -> impl Iterator<Item = Word<'a>> {
        self.split(|c| c == ',')
    }

    /// Without the space around it.
    pub fn trim(self) -> Word<'a> {
        let start = self.text.len() - self.text.trim_start().len();
        self.part(start, start + self.text.trim().len())
    }
}

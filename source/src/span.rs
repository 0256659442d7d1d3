/// A range of bytes in [`Sources`](crate::Sources), where every file has a range of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span of what comes from no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// The bytes `range` of this span, counted from its start and clipped to it.
    pub fn slice(self, range: std::ops::Range<usize>) -> Span {
        let at = |offset: usize| (self.start as usize + offset).min(self.end as usize) as u32;
        Span { start: at(range.start), end: at(range.end) }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        match (self, other) {
            (Span::NONE, only) | (only, Span::NONE) => only,
            _ => Span { start: self.start.min(other.start), end: self.end.max(other.end) },
        }
    }

    /// Whether `other` lies within this span.
    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

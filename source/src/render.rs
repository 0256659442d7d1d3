//! Diagnostics as text, in the look of rustc's.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, Diagnostics, Severity, SourceFile, Sources, Span};

/// The most lines of one span that are shown.
const MAX_SPAN_LINES: usize = 8;

/// How diagnostics look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Text alone.
    Plain,
    /// With a terminal's colours.
    Colored,
}

impl Style {
    /// The style that suits standard error.
    pub fn for_stderr() -> Style {
        let is_terminal = std::io::IsTerminal::is_terminal(&std::io::stderr());
        let wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if is_terminal && wanted { Style::Colored } else { Style::Plain }
    }
}

impl Diagnostic {
    /// The message with its source lines and include chain, ending in a newline.
    pub fn render(&self, sources: &Sources, style: Style) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut title = level.primary_title(self.message.as_str());
        if let Some(lint) = self.lint {
            title = title.id(lint);
        }
        let mut group = Group::with_title(title).elements(self.snippets(sources));
        let includers = |span: &Span| sources.file(*span).map(|file| file.included_at);
        let chain = std::iter::successors(includers(&self.span), includers);
        for place in chain.filter_map(|span| sources.location(span)) {
            group = group.element(Level::NOTE.message(format!("included from {place}")));
        }
        group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note.as_str())));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help.as_str())));
        let renderer = match style {
            Style::Plain => Renderer::plain(),
            Style::Colored => Renderer::styled(),
        };
        renderer.render(&[group]) + "\n"
    }

    /// One snippet for each file, cut to the lines in question so that large files stay quick.
    fn snippets<'a>(&'a self, sources: &'a Sources) -> Vec<Snippet<'a, Annotation<'a>>> {
        type Mark<'a> = (std::ops::Range<usize>, Option<&'a str>);
        let mut by_file: Vec<(&SourceFile, Vec<Mark>)> = Vec::new();
        let labels = self.labels.iter().map(|label| (label.span, Some(label.message.as_str())));
        for (span, message) in std::iter::once((self.span, None)).chain(labels) {
            let Some(file) = sources.file(span) else { continue };
            let mark = (shown_range(file, span), message);
            match by_file.iter_mut().find(|(seen, _)| seen.span == file.span) {
                Some((_, marks)) => marks.push(mark),
                None => by_file.push((file, vec![mark])),
            }
        }
        let snippet = |(file, marks): (&'a SourceFile, Vec<Mark<'a>>)| {
            let first = marks.iter().map(|(range, _)| range.start).min().unwrap_or(0);
            let last = marks.iter().map(|(range, _)| range.end).max().unwrap_or(0);
            let line = file.line(file.span.slice(first..first));
            let from = file.line_starts()[line - 1] as usize;
            let to = file.text[last..].find('\n').map_or(file.text.len(), |end| last + end + 1);
            let annotations = marks.into_iter().map(|(range, message)| {
                let kind = message.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
                kind.span(range.start - from..range.end - from).label(message)
            });
            Snippet::source(&file.text[from..to])
                .line_start(line)
                .path(file.path.to_string_lossy())
                .annotations(annotations)
        };
        by_file.into_iter().map(snippet).collect()
    }
}

/// The bytes of `span`, or of its first line alone if it has too many to show.
fn shown_range(file: &SourceFile, span: Span) -> std::ops::Range<usize> {
    let range = file.range(span);
    let mut newlines = file.text[range.clone()].match_indices('\n');
    match (newlines.next(), newlines.nth(MAX_SPAN_LINES - 2)) {
        (Some((first, _)), Some(_)) => range.start..range.start + first,
        _ => range,
    }
}

impl Diagnostics {
    /// Every diagnostic, with a blank line between two.
    pub fn render(&self, sources: &Sources, style: Style) -> String {
        let each: Vec<_> = self.iter().map(|one| one.render(sources, style)).collect();
        each.join("\n")
    }
}

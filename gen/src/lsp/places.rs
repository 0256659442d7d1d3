//! Between paths and spans, and the protocol's URIs and UTF-16 positions.

use std::path::{Path, PathBuf};

use machdesc_source::{SourceFile, Sources, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

pub(super) fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

pub(super) fn path(uri: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    Some(canonical(Path::new(
        decoded.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&decoded),
    )))
}

pub(super) fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(text.trim_start_matches(['/', '?']), ESCAPED))
}

pub(super) fn range(span: Span, sources: &Sources) -> Value {
    let position = |at: u32| {
        let point = Span { start: at, end: at };
        let Some(file) = sources.file(span) else { return json!({"line": 0, "character": 0}) };
        let line = file.line(point) - 1;
        let before = &file.text[file.line_starts()[line] as usize..file.range(point).start];
        json!({"line": line, "character": before.encode_utf16().count()})
    };
    json!({"start": position(span.start), "end": position(span.end)})
}

/// The byte of `file` that `position` is at.
pub(super) fn offset(position: &Value, file: &SourceFile) -> Option<usize> {
    let start =
        *file.line_starts().get(usize::try_from(position["line"].as_u64()?).ok()?)? as usize;
    let (wanted, mut units) = (position["character"].as_u64()?, 0);
    let before = file.text[start..].chars().take_while(|&character| {
        units += character.len_utf16() as u64;
        character != '\n' && units <= wanted
    });
    Some(start + before.map(char::len_utf8).sum::<usize>())
}

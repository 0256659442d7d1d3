//! The findings that a project has accepted for now, as a line of JSON for each.
//!
//! An entry has no line number and no folder, so it outlasts edits elsewhere and holds in any
//! checkout. It accepts one finding: a second of its kind in the same definition is new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use machdesc_source::{Diagnostic, Sources, Span};
use serde::{Deserialize, Serialize};

use crate::{Session, build};

/// How many characters of the text at fault an entry keeps.
const EXCERPT: usize = 100;

/// What tells one finding from the others.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Entry {
    file: String,
    /// Its name as written; without one, its kind and a digest of its text.
    definition: String,
    lint: String,
    /// The text that the finding points to, or its message if it has no place.
    text: String,
}

impl Entry {
    /// The entry for `finding`, which lies in the definition at `definition`.
    pub fn new(finding: &Diagnostic, definition: Option<Span>, sources: &Sources) -> Entry {
        let file = sources.file(finding.span).and_then(|file| file.path.file_name());
        let text = if file.is_some() { sources.text(finding.span) } else { &finding.message };
        let spaced = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        Entry {
            file: file.unwrap_or_default().to_string_lossy().into(),
            definition: definition.map(|span| title(sources.text(span))).unwrap_or_default(),
            lint: finding.lint.unwrap_or_default().into(),
            text: spaced.skip(1).take(EXCERPT).collect(),
        }
    }
}

/// What the definition with the text `written` is known by.
fn title(written: &str) -> String {
    let head = written.trim_start_matches('(').trim_start();
    let (kind, rest) = head.split_at(head.find([' ', '\t', '\r', '\n', '"', '[']).unwrap_or(0));
    let name = rest.trim_start().strip_prefix('"').and_then(|rest| rest.split('"').next());
    if let Some(name) = name.filter(|name| !matches!(*name, "" | "*")) {
        return name.into();
    }
    // FNV-1a. Users store this, so it must not change with a library.
    let bytes = written.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let digest = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{kind} {digest:08x}")
}

/// The entries that no finding has used yet, each with its count.
#[derive(Default)]
pub(super) struct Baseline(BTreeMap<Entry, usize>);

impl Baseline {
    pub fn read(paths: &[PathBuf], sources: &mut Sources) -> Result<Baseline, Diagnostic> {
        let mut baseline = Baseline::default();
        for path in paths {
            let file = sources.open(path, Span::NONE)?;
            for (line, &start) in file.text.lines().zip(file.line_starts()) {
                if line.trim().is_empty() {
                    continue;
                }
                let entry = serde_json::from_str(line).map_err(|_| {
                    let span = file.span.slice(start as usize..start as usize + line.len());
                    Diagnostic::error(span, "this is no entry of a baseline")
                        .with_help("make the file with `--write-baseline`")
                })?;
                *baseline.0.entry(entry).or_default() += 1;
            }
        }
        Ok(baseline)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Uses up `entry`, if it is there.
    pub fn take(&mut self, entry: &Entry) -> bool {
        let Some(count @ 1..) = self.0.get_mut(entry) else { return false };
        *count -= 1;
        true
    }
}

/// Writes `entries` in an order that does not depend on where their definitions stand.
pub(super) fn write(
    path: &Path,
    mut entries: Vec<Entry>,
    session: &Session,
) -> Result<(), Diagnostic> {
    build::refuse_inputs([path], &session.dependencies())?;
    entries.sort();
    let lines: String =
        entries.iter().map(|entry| format!("{}\n", serde_json::json!(entry))).collect();
    build::write_if_changed(path, lines.as_bytes())
}

//! A port's reference as a static site.
//!
//! Every page is rendered and escaped here. The browser loads one list of names to search, and
//! then only the bundle that holds the page it is asked for. Bundles are scripts, since a page
//! opened from a file may not fetch.

mod pages;
mod patterns;

use askama::Template;
use machdesc_source::Sources;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::description::Description;

const PAGES_PER_BUNDLE: usize = 200;

/// One thing that a description defines.
#[derive(Template, Default)]
#[template(path = "reference/page.html")]
struct Page {
    kind: &'static str,
    name: String,
    place: String,
    /// Further words that a search finds it by.
    keywords: String,
    summary: String,
    sections: Vec<Section>,
}

struct Section {
    heading: &'static str,
    content: Content,
}

enum Content {
    Code(String),
    Table { columns: Vec<Cell>, rows: Vec<Vec<Cell>> },
    List(Cell),
}

/// Pieces of text, some of which lead to a page.
type Cell = Vec<Piece>;

#[derive(Clone)]
struct Piece {
    text: String,
    link: Option<String>,
}

fn plain(text: impl ToString) -> Cell {
    vec![Piece { text: text.to_string(), link: None }]
}

fn link(kind: &str, name: &str) -> Piece {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'*');
    Piece {
        text: name.into(),
        link: Some(format!("#{kind}/{}", utf8_percent_encode(name, ESCAPED))),
    }
}

impl Page {
    fn code(&mut self, heading: &'static str, code: impl Into<String>) {
        self.sections.push(Section { heading, content: Content::Code(code.into()) });
    }

    fn table(&mut self, heading: &'static str, columns: Vec<Cell>, rows: Vec<Vec<Cell>>) {
        let section = (!rows.is_empty())
            .then_some(Section { heading, content: Content::Table { columns, rows } });
        self.sections.extend(section);
    }

    fn list(&mut self, heading: &'static str, items: Cell) {
        let section =
            (!items.is_empty()).then_some(Section { heading, content: Content::List(items) });
        self.sections.extend(section);
    }
}

#[derive(Template)]
#[template(path = "reference/index.html")]
struct Front<'a> {
    title: &'a str,
}

/// The files of the site, each with its name. `index.html` is last, so that it never points to
/// data that is yet to be written.
pub(crate) fn files(
    title: &str,
    description: &Description,
    sources: &Sources,
) -> askama::Result<Vec<(String, String)>> {
    let mut all = patterns::pages(description, sources);
    all.extend(pages::pages(description, sources));
    let mut files = Vec::new();
    for (number, bundle) in all.chunks(PAGES_PER_BUNDLE).enumerate() {
        let rendered = bundle.iter().map(Page::render).collect::<Result<Vec<_>, _>>()?;
        files.push((
            format!("data/{number}.js"),
            format!("receive({number}, {});\n", json!(rendered)),
        ));
    }
    // Names with `*` need not differ, so each after the first has a number in its address.
    let mut seen: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    let entries = all.iter().map(|page| {
        let count =
            seen.entry((page.kind, &page.name)).and_modify(|count| *count += 1).or_insert(1);
        json!([page.kind, page.name, page.keywords, *count])
    });
    let index = json!({"pagesPerBundle": PAGES_PER_BUNDLE, "entries": entries.collect::<Vec<_>>()});
    files.push(("data/index.js".into(), format!("const INDEX = {index};\n")));
    files.push((
        "reference.js".into(),
        include_str!("../../../templates/reference/reference.js").into(),
    ));
    files.push((
        "reference.css".into(),
        include_str!("../../../templates/reference/reference.css").into(),
    ));
    files.push(("index.html".into(), Front { title }.render()?));
    Ok(files)
}

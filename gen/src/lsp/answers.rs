//! The answers to an editor's requests. `None` is the protocol's null.

use std::ops::Range;

use indexmap::IndexSet;
use machdesc_rt::Code;
use machdesc_source::{SourceFile, Span};
use serde_json::{Value, json};

use super::symbols::{Kind, Symbol};
use super::{Analysis, Server, places};
use crate::description::Description;
use crate::expand::{Definition, Field, Node};

/// The most expansions that a hover lists, and the most symbols that a search gives.
const MAX_EXPANSIONS: usize = 24;
const MAX_SYMBOLS: usize = 500;

/// How C names what a description defines.
const PREFIXES: [(&str, Kind); 8] = [
    ("gen_", Kind::Pattern),
    ("maybe_gen_", Kind::Pattern),
    ("code_for_", Kind::Pattern),
    ("CODE_FOR_", Kind::Pattern),
    ("HAVE_", Kind::Pattern),
    ("get_attr_", Kind::Attribute),
    ("satisfies_constraint_", Kind::Constraint),
    ("CONSTRAINT_", Kind::Constraint),
];

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// A place in a file of a description.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    analysis: &'a Analysis,
    description: &'a Description,
    file: &'a SourceFile,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn span(self) -> Span {
        self.file.span.slice(self.at..self.at)
    }

    fn word(self) -> Range<usize> {
        let (before, after) = self.file.text.as_bytes().split_at(self.at);
        let start = self.at - before.iter().rev().take_while(|it| is_word(it)).count();
        start..self.at + after.iter().take_while(|it| is_word(it)).count()
    }

    /// Whether the word here is the attribute of a `<attribute>` or `<ITERATOR:attribute>`.
    fn is_in_placeholder(self) -> bool {
        let before = self.file.text[..self.word().start].trim_end_matches(':');
        let is_qualified = before.len() < self.word().start;
        let before = before.trim_end_matches(|c: char| is_qualified && is_word(&(c as u8)));
        before.ends_with('<') && !self.file.text[self.word().end..].starts_with(':')
    }

    /// The copies of the definition here.
    fn copies(self) -> impl Iterator<Item = &'a Definition> {
        let all = self.description.expanded.definitions.iter().map(|it| &**it);
        all.filter(move |it| it.node.span.contains(self.span()))
    }

    /// The constraint string that this is in.
    fn constraint_string(self) -> Option<Span> {
        let nodes = Node::descendants(&self.copies().next()?.node);
        let strings = nodes.filter_map(|node| Some(node.text(node.constraint_field()?)?.span));
        let is_in_quotes = |span: &Span| self.analysis.session.sources.text(*span).starts_with('"');
        strings.filter(is_in_quotes).find(|span| span.contains(self.span()))
    }

    fn symbols(self) -> Vec<&'a Symbol> {
        let symbols = &self.analysis.symbols;
        let of_kind = |name, kind| symbols.named(name).filter(move |it| it.kind == kind);
        let word = &self.file.text[self.word()];
        let is_here = |it: &&Symbol| {
            it.span.contains(self.span()) && it.name == word && it.kind != Kind::Value
        };
        if self.is_in_placeholder() {
            return of_kind(word, Kind::IteratorAttribute).collect();
        }
        if let Some(defined) = symbols.named(word).find(is_here) {
            return vec![defined];
        }
        if let Some(string) = self.constraint_string() {
            let mut names = self.analysis.constraints_in(string);
            let here = names
                .find(|span| span.end > self.span().start)
                .filter(|it| it.contains(self.span()));
            let name = self.analysis.session.sources.text(here.unwrap_or_default());
            return of_kind(name, Kind::Constraint).collect();
        }
        let prefixed =
            PREFIXES.iter().filter_map(|&(prefix, kind)| Some((word.strip_prefix(prefix)?, kind)));
        // A name after `(` is an rtx code, whatever attribute value is called the same.
        let is_head = self.file.text[..self.word().start].ends_with('(');
        let bare = symbols.named(word).filter(|it| match it.kind {
            Kind::Constraint | Kind::IteratorAttribute => false,
            kind => {
                !is_head
                    || matches!(
                        kind,
                        Kind::Iterator | Kind::Constant | Kind::Predicate | Kind::Unit
                    )
            }
        });
        bare.chain(prefixed.flat_map(|(name, kind)| of_kind(name, kind))).collect()
    }

    /// What the string or mode here is in each copy, if iterators change it.
    fn expansions(self) -> Vec<String> {
        let (sources, modes) =
            (&self.analysis.session.sources, &self.description.model.modes.table);
        let in_copy = |copy: &Definition| {
            let around = Node::descendants(&copy.node).filter(|it| it.span.contains(self.span()));
            let node = around.min_by_key(|it| it.span.end - it.span.start)?;
            let text = node.fields.iter().find_map(|field| match field {
                Field::Text(text) if text.span.contains(self.span()) => Some(text),
                _ => None,
            });
            let value = match text {
                Some(text) if sources.text(text.span).contains('<') => {
                    text.value.lines().next()?.into()
                }
                None if self.is_in_placeholder() => {
                    format!("{}:{}", node.code, modes[node.mode].name)
                }
                _ => return None,
            };
            let values: Vec<_> = copy.bindings.iter().map(|it| it.value.value.as_str()).collect();
            Some(format!("{}: {value}", values.join(" ")))
        };
        let copies = self.copies().filter(|copy| !copy.bindings.is_empty());
        Vec::from_iter(copies.filter_map(in_copy).collect::<IndexSet<_>>())
    }
}

impl Analysis {
    /// Each name of a constraint in the string at `span`.
    fn constraints_in(&self, span: Span) -> impl Iterator<Item = Span> {
        let (text, mut at) = (self.session.sources.text(span), 0);
        let is_constraint = |name| self.symbols.named(name).any(|it| it.kind == Kind::Constraint);
        std::iter::from_fn(move || {
            while at < text.len() {
                let start = at;
                let mut ends = (start + 1..=text.len().min(start + 8)).rev();
                let end = ends.find(|&end| text.get(start..end).is_some_and(is_constraint));
                let placeholder =
                    text.get(start..).filter(|it| it.starts_with('<')).and_then(|it| it.find('>'));
                at = placeholder
                    .filter(|&length| length > 1)
                    .map(|length| start + length + 1)
                    .or(end)
                    .unwrap_or(start + 1);
                if end == Some(at) {
                    return Some(span.slice(start..at));
                }
            }
            None
        })
    }

    /// Every mention of `symbol` outside comments.
    fn mentions(&self, description: &Description, symbol: &Symbol) -> Vec<Span> {
        let sources = &self.session.sources;
        let prefixes = PREFIXES.iter().filter(|it| it.1 == symbol.kind).map(|it| it.0);
        let prefixes: Vec<_> =
            prefixes.chain((symbol.kind != Kind::Constraint).then_some("")).collect();
        let mut found = Vec::new();
        for file in
            sources.files().iter().filter(|it| it.path.extension().is_some_and(|it| it == "md"))
        {
            for (at, name) in file.text.match_indices(symbol.name.as_str()) {
                let cursor = Cursor { analysis: self, description, file, at };
                let line = file.text[..at].rsplit('\n').next().unwrap_or("");
                let span = file.span.slice(at..at + name.len());
                if file.text[cursor.word()]
                    .strip_suffix(name)
                    .is_some_and(|it| prefixes.contains(&it))
                    && !line.trim_start().starts_with(';')
                    && cursor.is_in_placeholder() == (symbol.kind == Kind::IteratorAttribute)
                {
                    found.push(span);
                }
            }
        }
        if symbol.kind == Kind::Constraint {
            let operands =
                description.model.patterns.iter().flat_map(|it| it.operands.iter().flatten());
            let strings =
                operands.filter_map(|it| Some(it.node.text(it.node.constraint_field()?)?.span));
            let strings = strings
                .collect::<IndexSet<_>>()
                .into_iter()
                .filter(|&it| sources.text(it).starts_with('"'));
            let names = strings.flat_map(|string| self.constraints_in(string));
            found.extend(names.filter(|&name| sources.text(name) == symbol.name));
        }
        found.retain(|&span| !symbol.span.contains(span));
        found
    }
}

/// `text` as a Markdown code block, whatever it holds.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}lisp\n{text}\n{fence}")
}

impl Server {
    fn cursor(&self, params: &Value) -> Option<Cursor<'_>> {
        let path = places::path(params["textDocument"]["uri"].as_str()?)?;
        let analysis = self.analysis_of(&path)?;
        let file = analysis.file(&path)?;
        let at = places::offset(&params["position"], file).unwrap_or(0);
        Some(Cursor { analysis, description: analysis.description.as_ref()?, file, at })
    }

    fn locations(&self, analysis: &Analysis, spans: impl Iterator<Item = Span>) -> Option<Value> {
        let distinct = spans.collect::<IndexSet<_>>().into_iter();
        Some(distinct.filter_map(|span| self.location(analysis, span)).collect())
    }

    pub(super) fn definition(&self, params: &Value) -> Option<Value> {
        let cursor = self.cursor(params)?;
        let mut files = cursor.analysis.session.sources.files().iter();
        match files.find(|file| file.included_at.contains(cursor.span())) {
            Some(included) => {
                self.locations(cursor.analysis, [included.span.slice(0..0)].into_iter())
            }
            None => self.locations(cursor.analysis, cursor.symbols().iter().map(|it| it.span)),
        }
    }

    pub(super) fn references(&self, params: &Value) -> Option<Value> {
        let cursor = self.cursor(params)?;
        let symbol = *cursor.symbols().first()?;
        let own = (params["context"]["includeDeclaration"] == true).then_some(symbol.span);
        let mentions = cursor.analysis.mentions(cursor.description, symbol);
        self.locations(cursor.analysis, own.into_iter().chain(mentions))
    }

    pub(super) fn hover(&self, params: &Value) -> Option<Value> {
        let cursor = self.cursor(params)?;
        let Analysis { session, symbols, .. } = cursor.analysis;
        let mut parts = Vec::new();
        let mut expansions = cursor.expansions();
        if expansions.len() > MAX_EXPANSIONS {
            let more = format!("and {} more", expansions.len() - MAX_EXPANSIONS);
            expansions.splice(MAX_EXPANSIONS.., [more]);
        }
        parts.extend((!expansions.is_empty()).then(|| fenced(&expansions.join("\n"))));
        if let Some(symbol) = cursor.symbols().first() {
            let (name, kind) = (&symbol.name, symbol.kind.names().0);
            let constant = cursor.description.expanded.constants.get(name);
            parts.push(fenced(&match (constant, symbols.definition_around(symbol.span)) {
                (Some(constant), _) if symbol.kind == Kind::Constant => {
                    format!("({name} {})", constant.text)
                }
                (_, Some(whole)) => session.sources.text(whole).into(),
                _ => format!(";; the built-in {kind} {name}"),
            }));
        }
        let value = parts.join("\n\n");
        (!parts.is_empty()).then(|| json!({"contents": {"kind": "markdown", "value": value}}))
    }

    pub(super) fn completion(&self, params: &Value) -> Option<Value> {
        let cursor = self.cursor(params)?;
        let before = &cursor.file.text[..cursor.word().start];
        let list = before.rsplit('(').next().unwrap_or("");
        let head = list.split([' ', ':', '\n']).next().unwrap_or("");
        let (mut codes, mut modes) =
            (Code::ALL.iter().take(0), cursor.description.model.modes.table.iter().take(0));
        // While typing, the definition is often not sound, so the text alone tells the context.
        let kinds: &[Kind] = match (head, list.matches('"').count()) {
            _ if cursor.is_in_placeholder() => &[Kind::IteratorAttribute],
            _ if before.ends_with('(') => {
                codes = Code::ALL.iter().take(usize::MAX);
                &[Kind::Iterator]
            }
            _ if before.ends_with(':') => {
                modes = cursor.description.model.modes.table.iter().take(usize::MAX);
                &[Kind::Iterator]
            }
            ("match_operand" | "match_operator" | "match_parallel", 1) => &[Kind::Predicate],
            ("match_operand", 3) | ("match_scratch", 1) => &[Kind::Constraint],
            ("set_attr" | "set_attr_alternative" | "eq_attr" | "attr", 1) => &[Kind::Attribute],
            ("set_attr" | "eq_attr", 3) => {
                let attribute =
                    cursor.description.model.attributes.definitions.get(list.split('"').nth(1)?)?;
                return Some(
                    attribute
                        .values
                        .iter()
                        .map(|it| json!({"label": it.as_str(), "kind": 20}))
                        .collect(),
                );
            }
            ("define_bypass", _) => &[Kind::Reservation],
            _ => &[Kind::Constant, Kind::Iterator, Kind::Predicate, Kind::Unit],
        };
        let symbols = cursor.analysis.symbols.all.iter().filter(|it| kinds.contains(&it.kind));
        let symbols = symbols.map(|it| (it.name.as_str(), it.kind.names().0, it.kind.names().2));
        let items = symbols
            .chain(codes.map(|code| (code.name(), "rtx code", 14)))
            .chain(modes.map(|(_, mode)| (mode.name.as_str(), "mode", 11)));
        Some(
            items
                .map(
                    |(label, detail, kind)| json!({"label": label, "detail": detail, "kind": kind}),
                )
                .collect(),
        )
    }

    fn symbol_information(
        &self,
        analysis: &Analysis,
        symbol: &Symbol,
        name: &str,
    ) -> Option<Value> {
        let location = self.location(analysis, symbol.span)?;
        Some(json!({"name": name, "kind": symbol.kind.names().1, "location": location}))
    }

    /// Each as it is written, and so once however many copies it has.
    pub(super) fn document_symbols(&self, params: &Value) -> Option<Value> {
        let Cursor { analysis, file, .. } = self.cursor(params)?;
        let own = analysis
            .symbols
            .all
            .iter()
            .filter(|it| file.span.contains(it.span) && it.kind != Kind::Value);
        let mut own: Vec<_> = own.collect();
        own.sort_by_key(|it| it.span);
        own.dedup_by_key(|it| it.span);
        let information = own.iter().filter_map(|it| {
            let written = analysis.session.sources.text(it.span).trim_matches('"');
            self.symbol_information(
                analysis,
                it,
                if written.is_empty() { &it.name } else { written },
            )
        });
        Some(information.collect())
    }

    pub(super) fn workspace_symbols(&self, params: &Value) -> Option<Value> {
        let query = params["query"].as_str()?.to_lowercase();
        let all = self
            .analyses
            .iter()
            .flat_map(|analysis| analysis.symbols.all.iter().map(move |it| (analysis, it)));
        let mut found: Vec<_> =
            all.filter(|(_, it)| it.name.to_lowercase().contains(&query)).collect();
        found.sort_by_key(|(_, it)| it.name.len());
        let information = found
            .iter()
            .filter_map(|(analysis, it)| self.symbol_information(analysis, it, &it.name));
        Some(information.take(MAX_SYMBOLS).collect())
    }
}

//! Generated code holds tables and numbers that only one `Tables::FORMAT` of machdesc-rt can read.
//!
//! `format/N.txt` is the fingerprint of format N. `format/released-*.rs` are what the release wrote
//! for `toy/`, with `generate --compile-matcher` and with `genautomata`.

mod support;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use machdesc_rt::recog::Link;
use machdesc_rt::tables::Tables;
use machdesc_rt::vocabulary::{CODE_CLASSES, MODE_CLASSES};
use machdesc_rt::{Code, MAX_OPERANDS, ModeId, Modes, Rtl, Rtx, codec, dispatch, pipeline};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use support::{Folder, user_rustc};

/// The format of the last release. Its fingerprint, and those before it, never change.
const RELEASED_FORMAT: u32 = 1;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// `tokens` on one line, without comments and attributes.
fn bare(tokens: TokenStream) -> String {
    let mut words = Vec::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == '#' => _ = tokens.next(),
            TokenTree::Group(group) => words.push(match group.delimiter() {
                Delimiter::Brace => format!("{{ {} }}", bare(group.stream())),
                Delimiter::Bracket => format!("[{}]", bare(group.stream())),
                _ => format!("({})", bare(group.stream())),
            }),
            word => words.push(word.to_string()),
        }
    }
    words.join(" ").replace(" ,", ",").replace(" :", ":").replace(", }", " }")
}

/// What one file of machdesc-rt has that bears on the bytes of a table, an item to a line.
#[derive(Default)]
struct Encodings {
    /// Each type of `record!` and `ids!`, after its name.
    types: Vec<(String, String)>,
    /// The codecs that are written out, and the macros that make the others.
    codecs: Vec<String>,
    /// The public constants, which mark special values.
    constants: Vec<String>,
}

impl Encodings {
    fn of_each_file(path: &Path) -> Vec<Encodings> {
        if let Ok(entries) = path.read_dir() {
            return entries.flat_map(|entry| Self::of_each_file(&entry.unwrap().path())).collect();
        }
        let mut found = Encodings::default();
        if path.extension().is_some_and(|end| end == "rs") {
            for item in syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items {
                found.add(item);
            }
        }
        vec![found]
    }

    fn add(&mut self, item: syn::Item) {
        let text = bare(item.to_token_stream());
        match item {
            _ if text.contains("Codec for") || text.starts_with("through !") => {
                self.codecs.push(text)
            }
            syn::Item::Macro(call) if text.contains("record ! {") || text.contains("ids ! {") => {
                for declared in syn::parse2::<syn::File>(call.mac.tokens).unwrap().items {
                    let name = match &declared {
                        syn::Item::Struct(record) => record.ident.to_string(),
                        syn::Item::Enum(record) => record.ident.to_string(),
                        _ => unreachable!("the macros take only structs and enums"),
                    };
                    self.types.push((name, bare(declared.to_token_stream())));
                }
            }
            syn::Item::Const(_) if text.starts_with("pub const") => self.constants.push(text),
            syn::Item::Impl(block) => {
                let constants =
                    block.items.iter().filter(|it| matches!(it, syn::ImplItem::Const(_)));
                let is_held =
                    |text: &String| text.starts_with("pub const") && !text.contains("FORMAT:");
                self.constants
                    .extend(constants.map(|it| bare(it.to_token_stream())).filter(is_held));
            }
            _ => {}
        }
    }
}

/// Every codec, the types that `Tables` reaches, and the constants in the same files.
fn encodings() -> BTreeSet<String> {
    let files = Encodings::of_each_file(&Path::new(HERE).join("../rt/src"));
    let mut lines = BTreeSet::new();
    let mut names = BTreeSet::from(["FlagTable", "Tables"]);
    loop {
        let known = names.len();
        for file in &files {
            let reached = file.types.iter().filter(|(name, _)| names.contains(name.as_str()));
            let held: Vec<&String> = reached.map(|(_, text)| text).chain(&file.codecs).collect();
            if !held.is_empty() {
                lines.extend(held.iter().copied().chain(&file.constants).cloned());
            }
            names.extend(held.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric())));
        }
        if names.len() == known {
            return lines;
        }
    }
}

/// All that generated code takes for granted in machdesc-rt, and that rustc cannot check.
fn fingerprint() -> String {
    let mut text: String = encodings().iter().map(|line| format!("{line}\n")).collect();
    let next = (0..40).map(|at| if at % 3 == 0 { pipeline::Table::BLOCKED } else { at % 4 * 10 });
    let automaton = pipeline::Table { inputs: 10, next: next.collect(), reserved: vec![vec![5]] };
    _ = writeln!(text, "an automaton: {:?}", codec::to_bytes(&automaton));

    // Translated C has these as numbers.
    for &code in Code::ALL {
        _ = writeln!(
            text,
            "code {}: {} {:?} {:?}",
            code as u8,
            code.name(),
            code.format(),
            code.class()
        );
    }
    for &(name, class) in CODE_CLASSES {
        _ = writeln!(text, "{name}: {}", class as u8);
    }
    for &(name, class) in MODE_CLASSES {
        _ = writeln!(text, "{name}: {}", class as u8);
    }
    _ = writeln!(text, "operands: {MAX_OPERANDS}");

    // A compiled matcher reads the words of the arena.
    let rtl = Rtl::new(Modes::default());
    let sum = rtl.binary(Code::Plus, ModeId(3), Rtx::PC, rtl.parallel(&[Rtx::PC]));
    for link in [Link::ITSELF, Link::field(1).unwrap(), Link::vector(1).unwrap()] {
        let header = rtl.words().at(rtl.words().follow(sum, link), 0);
        _ = writeln!(text, "{link:?} in the arena: {header:#x}");
    }

    let mut table = dispatch::Builder::new(1);
    let constants = [table.text("a")];
    let entry = dispatch::Entry { function: 2, row: table.row(&constants) };
    table.set_entry(0, entry);
    table.add_option_test(0, entry);
    _ = writeln!(text, "a dispatch table: {:?}", table.finish());
    text
}

#[test]
fn what_generated_code_embeds_changes_only_with_the_format() {
    let (format, today) = (Tables::FORMAT, fingerprint());
    let path = format!("{HERE}/tests/format/{format}.txt");
    let is_released = (1..=RELEASED_FORMAT).contains(&format);
    if env::var_os("RECORD_FORMAT").is_some() && !is_released {
        fs::write(&path, &today).unwrap();
    }
    let recorded = fs::read_to_string(&path).unwrap_or_default();
    let [recorded, today] = [&recorded, &today].map(|text| text.lines().collect::<BTreeSet<_>>());
    let mut changes = String::new();
    recorded.difference(&today).for_each(|line| _ = writeln!(changes, "- {line}"));
    today.difference(&recorded).for_each(|line| _ = writeln!(changes, "+ {line}"));
    let first = match is_released {
        true => format!("is released: set `Tables::FORMAT` to {}, then", RELEASED_FORMAT + 1),
        false => "is not released yet, so it keeps its number:".into(),
    };
    assert!(
        changes.is_empty(),
        "{changes}\nWhat generated code embeds is not as in gen/tests/format/{format}.txt.\n\
         Format {format} {first} run\n\n    RECORD_FORMAT=1 cargo test -p machdesc --test format\n\n\
         and commit the file that it writes."
    );
}

#[test]
fn what_the_release_generated_compiles_or_says_to_generate_it_again() {
    let written_for = format!("FORMAT == {RELEASED_FORMAT},");
    for name in ["released-machine.rs", "released-automata.rs"] {
        let released = fs::read_to_string(format!("{HERE}/tests/format/{name}")).unwrap();
        assert!(released.contains(&written_for), "{name} is not of the released format");
        // The second is as from a format that never was, so that the error is tried in any case.
        for (text, is_current) in [
            (released.clone(), Tables::FORMAT == RELEASED_FORMAT),
            (released.replace(&written_for, "FORMAT == 0,"), false),
        ] {
            let folder = Folder::with(&[("lib.rs", &text)]);
            let mut rustc = user_rustc();
            rustc.current_dir(folder.path()).args([
                "--crate-type=lib",
                "--emit=metadata",
                "lib.rs",
            ]);
            let outcome = support::Outcome::of(&mut rustc);
            if is_current {
                outcome.success();
            } else {
                let errors = outcome.failure();
                let advice = "evaluation panicked: these tables are for another version of \
                    machdesc-rt: generate them again";
                assert!(errors.contains(advice), "{name}:\n{errors}");
            }
        }
    }
}

//! The readers, on the seeds in `fuzz/seeds` with random edits.

#[path = "support/readers.rs"]
mod readers;

use std::fs;
use std::path::Path;

use machdesc_source::with_deep_stack;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const ODD_WORDS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "\"",
    "'",
    "\\",
    "\n",
    "/*",
    "*/",
    "//",
    "#",
    "##",
    "%",
    "é",
    "\0",
    "-1",
    "0",
    "255",
    "65536",
    "9223372036854775807",
    "99999999999999999999",
];

/// Names and numbers whole, and each other character alone.
fn words(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let chunks = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    chunks.map(|chunk| std::str::from_utf8(chunk).unwrap()).collect()
}

/// Runs `reader` on each of the seeds for `target`, which it must accept, and on edits of them.
fn survives(target: &str, cases: u32, reader: fn(&str) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds").join(target);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let seeds: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    with_deep_stack(|| {
        paths.iter().zip(&seeds).for_each(|(path, seed)| assert!(reader(seed), "{path:?}"));
        let edits = prop::collection::vec((any::<Index>(), 0..3_usize, 0..3, any::<Index>()), 1..4);
        let texts = (any::<Index>(), edits).prop_map(|(seed, edits)| {
            let original = words(seed.get(&seeds).as_str());
            let mut words = original.clone();
            for (place, removed, kind, choice) in edits {
                let start = place.index(words.len());
                let added = [None, Some(*choice.get(&original)), Some(*choice.get(ODD_WORDS))];
                words.splice(start..words.len().min(start + removed), added[kind as usize]);
            }
            words.concat()
        });
        let test = |text: String| {
            reader(&text);
            Ok(())
        };
        TestRunner::new(config).run(&texts, test).unwrap();
    });
}

#[test]
fn a_description_gives_rust_or_a_placed_error() {
    survives("description", 150, readers::description);
}

#[test]
fn rtl_is_read_or_refused_at_a_place() {
    survives("rtl", 3000, readers::rtl);
}

#[test]
fn the_preprocessor_places_its_errors() {
    survives("preprocessor", 1000, readers::preprocessor);
}

#[test]
fn the_c_parser_places_its_errors() {
    survives("c", 1000, readers::c);
}

#[test]
fn cpp_gives_rust_or_a_placed_error() {
    survives("cpp", 150, readers::cpp);
}

#[test]
fn an_option_file_gives_rust_or_a_placed_error() {
    survives("options", 12, readers::options);
}

#[test]
fn a_solvers_reply_is_read_or_refused() {
    survives("solver", 1000, readers::solver);
}

//! What must hold of each reader, whatever its input. `robustness.rs` and the targets in `fuzz/`
//! both call these.

use machdesc::{Generator, Machine, Session};
use machdesc_c::fold::DataModel;
use machdesc_c::header::Declarations;
use machdesc_c::lex;
use machdesc_c::parse::{Dialect, Parser};
use machdesc_c::preprocess::{Options, Preprocessor, print};
use machdesc_rt::tables::Tables;
use machdesc_rt::{ModeClass, ModeId, ModeInfo, Modes, Poly, Rtl, notation};
use machdesc_source::{Diagnostic, Diagnostics, Sources, Style};

/// Whether `text` could include a device, which would wait for input.
fn names_a_device(text: &str) -> bool {
    text.contains("dev/") || text.contains("proc/")
}

/// A description gives either Rust that parses, or errors that have a place. True if the former.
pub fn description(text: &str) -> bool {
    if names_a_device(text) {
        return false;
    }
    let file = tempfile::Builder::new().suffix(".md").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut session = Session::default();
    let output = Machine::new(file.path()).generate(&mut session);
    let messages = session.messages();
    match &output {
        Some(rust) => {
            assert!(!session.has_errors(), "output in spite of {messages}");
            assert_eq!(syn::parse_file(rust).err().map(|it| it.to_string()), None);
        }
        None => assert!(session.has_errors() && messages.contains("--> "), "no place: {messages}"),
    }
    output.is_some()
}

/// RTL is either refused at a place within it, or read; what is then printed reads back the same.
pub fn rtl(text: &str) -> bool {
    let tables = Tables { modes: modes(), ..Tables::default() };
    let rtl = Rtl::new(tables.modes.clone());
    let single = notation::read(&tables, &rtl, text).map(|x| vec![x]);
    let dump = notation::read_dump(&tables, &rtl, text).map(|functions| functions.concat());
    let mut is_read = false;
    for result in [single, dump] {
        let all = result.inspect_err(|error| assert!(text.get(error.range.clone()).is_some()));
        for x in all.unwrap_or_default() {
            let printed = format!("{:#}", notation::display(&tables, &rtl, x));
            // A string is printed as it is, as in GCC, so a quote within one can end it early.
            if !text.contains('"') {
                let again = notation::read(&tables, &rtl, &printed);
                let again = again.unwrap_or_else(|error| panic!("{error} in {printed}"));
                assert!(rtl.is_in_chain(x) || rtl.code(again) == rtl.code(x), "{printed}");
            }
            is_read = true;
        }
    }
    is_read
}

fn modes() -> Modes {
    use ModeClass::{Cc, Float, Int, Random, VectorInt};
    let rows = [
        ("VOID", Random, 0),
        ("BLK", Random, 0),
        ("CC", Cc, 4),
        ("QI", Int, 1),
        ("SI", Int, 4),
        ("DI", Int, 8),
        ("TI", Int, 16),
        ("DF", Float, 8),
        ("V1SI", VectorInt, 4),
    ];
    let info = |(index, (name, class, bytes)): (u16, (&str, _, i64))| ModeInfo {
        name: name.into(),
        class,
        size: Poly::fixed(bytes),
        precision: Poly::fixed(8 * bytes),
        lanes: Poly::fixed(1),
        inner: ModeId(index),
        wider: None,
        alignment: 1,
        size_is_pending: false,
    };
    Modes::new((0..).zip(rows).map(info).collect())
}

/// The preprocessor ends, and each of its errors has a place. True if there were none.
pub fn preprocessor(text: &str) -> bool {
    if names_a_device(text) {
        return false;
    }
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let options = Options { keeps_pragmas: true, ..Options::default() };
    let mut preprocessor = Preprocessor::new(options, &mut sources, &mut diagnostics);
    let file = sources.add("a.c", text);
    print(&preprocessor.run(file, &mut sources, &mut diagnostics));
    let is_sound = !diagnostics.has_errors();
    diagnostics.into_iter().for_each(|it| assert_has_place(it, &sources));
    is_sound
}

/// The parser, the folder and the scanner of headers end, and each error has a place. True if the
/// text is a file of C.
pub fn c(text: &str) -> bool {
    let mut sources = Sources::default();
    let file = sources.add("a.c", text);
    let refused = |error| assert_has_place(error, &sources);
    let Ok(tokens) = lex::tokens(&file.text, file.span).map_err(refused) else { return false };
    if tokens.is_empty() {
        return true;
    }
    Declarations::default().scan(&tokens, &|_, _| Some(1));
    let parser = |dialect| Parser::new(&tokens, dialect, &|name| name == "rtx");
    for dialect in [Dialect::C, Dialect::Cpp] {
        _ = parser(dialect).whole_block().map_err(refused);
        let expression = parser(dialect).whole_expression();
        _ = expression.and_then(|it| DataModel::LP64.fold(&it, &|_: &str| None)).map_err(refused);
    }
    let mut parser = parser(Dialect::C);
    std::iter::from_fn(|| parser.external_declaration().transpose())
        .try_for_each(|item| item.map(drop))
        .map_err(refused)
        .is_ok()
}

fn assert_has_place(diagnostic: Diagnostic, sources: &Sources) {
    let mut diagnostics = Diagnostics::default();
    diagnostics.push(diagnostic);
    let shown = diagnostics.render(sources, Style::Plain);
    assert!(shown.contains("--> "), "no place: {shown}");
}

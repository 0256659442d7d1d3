//! What must hold of each reader, whatever its input. `robustness.rs` and the targets in `fuzz/`
//! both call these.

use machdesc::{Generator, Machine, Part, Session};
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
    gives_rust_or_a_placed_error(Machine::new(file.path()))
}

fn gives_rust_or_a_placed_error(machine: Machine) -> bool {
    let mut session = Session::default();
    let output = machine.generate(&mut session);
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

/// The same holds of a header of C++, whose function `probe` a condition calls.
pub fn cpp(text: &str) -> bool {
    if names_a_device(text) {
        return false;
    }
    let insn =
        r#"(define_insn "a" [(use (match_operand 0 ""))] "probe (INTVAL (operands[0]))" "")"#;
    let folder = folder_with(&[("cpu.md", insn), ("cpu.h", text)]);
    let machine = Machine::new(folder.path().join("cpu.md")).header(folder.path().join("cpu.h"));
    gives_rust_or_a_placed_error(machine.translate_all())
}

/// And of the `.opt` file of a port in a source tree.
pub fn options(text: &str) -> bool {
    if names_a_device(text) {
        return false;
    }
    let tree = folder_with(&[
        ("config.sub", include_str!("../tree/config.sub")),
        ("gcc/common.opt", include_str!("../tree/gcc/common.opt")),
        ("gcc/config.gcc", include_str!("../tree/gcc/config.gcc")),
        ("gcc/config.in", include_str!("../tree/gcc/config.in")),
        ("gcc/defaults.h", include_str!("../tree/gcc/defaults.h")),
        ("gcc/flag-types.h", include_str!("../tree/gcc/flag-types.h")),
        ("gcc/rtl.h", include_str!("../tree/gcc/rtl.h")),
        ("gcc/config/tiny/tiny.h", include_str!("../tree/gcc/config/tiny/tiny.h")),
        ("gcc/config/tiny/tiny.md", include_str!("../tree/gcc/config/tiny/tiny.md")),
        ("gcc/config/tiny/tiny-opts.h", include_str!("../tree/gcc/config/tiny/tiny-opts.h")),
        ("gcc/config/tiny/tiny-protos.h", include_str!("../tree/gcc/config/tiny/tiny-protos.h")),
        ("gcc/config/tiny/tiny.opt", text),
    ]);
    gives_rust_or_a_placed_error(
        Machine::gcc_source(tree.path(), "tiny-elf").only([Part::Recognition]),
    )
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// A solver's reply is refused, or gives the values that it spells.
pub fn solver(text: &str) -> bool {
    let Ok(values) = machdesc_verify::values_in_reply(text, &[32, 1, 128]) else { return false };
    let spelt =
        [format!("#x{:08x}", values[0].low_u128()), format!("#b{:032b}", values[0].low_u128())];
    assert!(spelt.iter().any(|literal| text.to_lowercase().contains(literal)), "{values:?}");
    true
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

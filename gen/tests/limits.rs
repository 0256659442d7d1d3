//! Input past a limit is refused with its place, within a cap on memory and on CPU time.
#![cfg(target_os = "linux")]

mod support;

use std::fs::File;
use std::process::Command;

use insta::assert_snapshot;
use support::{Folder, Outcome};

/// 1 GiB of address space, a quarter of which is the stack. The 60 s only stop a runaway.
const CAPPED: &str = "ulimit -v 1048576 && ulimit -t 60 && exec \"$@\"";

/// The messages with which `machdesc`, under the caps, refuses what is in `folder`.
#[track_caller]
fn refusal(folder: &Folder, arguments: &[&str]) -> String {
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path()).args(["-c", CAPPED, "sh", env!("CARGO_BIN_EXE_machdesc")]);
    Outcome::of(shell.args(arguments)).failure()
}

#[track_caller]
fn of_description(text: &str) -> String {
    refusal(&Folder::with(&[("a.md", text)]), &["generate", "a.md", "--out-dir", "out"])
}

#[track_caller]
fn of_c(text: &str) -> String {
    refusal(&Folder::with(&[("a.c", text)]), &["cpp", "a.c"])
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// `core` within `depth` of `open` and of `close`, each on its own line.
fn nested(depth: usize, open: &str, core: &str, close: &str) -> String {
    format!("{open}\n").repeat(depth) + core + &format!("\n{close}").repeat(depth)
}

fn with_rust_condition(condition: &str) -> String {
    format!(";; -*- fragments: rust -*-\n(define_insn \"a\" [(pc)]\n\"{condition}\" \"a\")")
}

#[test]
fn file_size() {
    let folder = Folder::with(&[("a.md", "(include \"huge\")"), ("a.c", "#include \"huge\"")]);
    // A sparse file, which takes no room.
    File::create(folder.path().join("huge")).unwrap().set_len(4 << 30).unwrap();
    assert_snapshot!(refusal(&folder, &["check", "a.md"]) + &refusal(&folder, &["cpp", "a.c"]));
}

#[test]
fn nesting() {
    let dump = format!("(insn 1 0 0 2 {})", nested(100_000, "(neg:SI", "(pc)", ")"));
    let folder = Folder::with(&[("a.md", ""), ("a.rtl", &dump)]);
    let refusals = [
        of_description(&nested(100_000, "(a", "", ")")),
        refusal(&folder, &["recog", "a.md", "--rtl", "a.rtl"]),
        of_c(&format!("#if {}1\n#endif", "(\\\n".repeat(100_000))),
        of_c(&(lines(2000, |n| format!("#define M{n} M{}", n + 1)) + "M0")),
    ];
    assert_snapshot!(refusals.concat());
}

#[test]
fn nesting_in_rust() {
    let conditions = [
        nested(100_000, "(", "true", ")"),
        "!\n".repeat(200_000) + "true",
        "true &&\n".repeat(200_000) + "true",
        "return\n".repeat(200_000),
    ];
    assert_snapshot!(conditions.map(|it| of_description(&with_rust_condition(&it))).concat());
}

#[test]
fn the_longest_rust_statement_fits_on_the_stack() {
    for word in ["! ", "return "] {
        let text = with_rust_condition(&(word.repeat(4095) + "true"));
        Folder::with(&[("a.md", &text)])
            .machdesc(&["generate", "a.md", "--out-dir", "."])
            .success();
    }
}

#[test]
fn include_depth() {
    let folder = Folder::with(&[]);
    for number in 0..300 {
        folder.write(&format!("{number}.md"), format!("(include \"{}.md\")", number + 1));
        folder.write(&format!("{number}.h"), format!("#include \"{}.h\"", number + 1));
    }
    assert_snapshot!(refusal(&folder, &["check", "0.md"]) + &refusal(&folder, &["cpp", "0.h"]));
}

#[test]
fn includes_that_double() {
    let folder = Folder::with(&[("40.md", ""), ("40.h", "")]);
    for number in 0..40 {
        let next = number + 1;
        folder.write(&format!("{number}.md"), format!("(include \"{next}.md\")\n").repeat(2));
        folder.write(&format!("{number}.h"), format!("#include \"{next}.h\"\n").repeat(2));
    }
    assert_snapshot!(refusal(&folder, &["check", "0.md"]) + &refusal(&folder, &["cpp", "0.h"]));
}

#[test]
fn iterator_copies() {
    let with = |count, template: &str| {
        let iterators =
            lines(count, |n| format!("(define_int_iterator I{n} [0 1 2 3 4 5 6 7 8 9])"));
        let uses = lines(count, |n| format!("(unspec [(pc)] I{n})"));
        of_description(&format!("{iterators}(define_insn \"\"\n[{uses}] \"\"\n\"{template}\")"))
    };
    let doubling = "(define_mode_iterator I0 [QI HI])\n".to_owned()
        + &lines(16, |n| format!("(define_mode_iterator I{} [I{n} I{n}])", n + 1));
    let refusals = [with(9, "a"), with(5, &"a\n".repeat(2000)), of_description(&doubling)];
    assert_snapshot!(refusals.concat());
}

#[test]
fn macro_growth() {
    // Long tokens count for many, and so reach the limit sooner.
    let macros = lines(40, |n| format!("#define M{n} M{0} M{0}", n + 1))
        + &format!("#define M40 {}", "x".repeat(3200));
    let description = "(define_insn \"a\" [(pc)] \"M0\" \"a\")";
    let folder = Folder::with(&[("a.h", &macros), ("empty.md", ""), ("a.md", description)]);
    let pasted = "#define PASTE(x) x##x\n#define TWICE(x) PASTE(x)\n".to_owned()
        + &nested(40, "TWICE(", "x", ")");
    let refusals = [
        refusal(&folder, &["generate", "empty.md", "--header", "a.h", "--out-dir", "out"]),
        refusal(&folder, &["generate", "a.md", "--header", "a.h", "--out-dir", "out"]),
        of_c(&pasted),
    ];
    assert_snapshot!(refusals.concat());
}

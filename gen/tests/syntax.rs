//! The language of GCC 13 to 16, and files as people save them. Each is held against a plain
//! description that must mean the same.

mod support;

use insta::assert_snapshot;
use support::Folder;

fn expansion(name: &str, text: impl AsRef<[u8]>) -> String {
    let folder = Folder::with(&[]);
    folder.write(name, text);
    folder.machdesc(&["check", "--allow=all", name]).success();
    folder.machdesc(&["dump", "--format=md", name]).success()
}

#[track_caller]
fn assert_same(newer: &str, classic: &str) {
    assert_eq!(expansion("a.md", newer), expansion("a.md", classic));
}

fn errors(text: &str) -> String {
    Folder::with(&[("a.md", text)]).machdesc(&["check", "a.md"]).failure()
}

#[test]
fn a_compact_pattern_is_its_classic_form() {
    let attributes = r#"(define_attr "unit" "alu,mem" (const_string "alu")) (define_attr "length" "" (const_int 2))"#;
    assert_same(
        &(attributes.to_owned()
            + r#"(define_insn "*pick"
  [(set (match_operand:SI 0 "nonimmediate_operand") (match_operand:SI 1 "general_operand"))] ""
  {@ [cons: =0, 1; attrs: unit, length]
     [r, r; alu, 2] copy\t%0,%1
     /* a comment */
     [r, i; alu, *] ^
     // another
     [m, r; mem, 4] << store (operands);
  })"#),
        &(attributes.to_owned()
            + r#"(define_insn "*pick"
  [(set (match_operand:SI 0 "nonimmediate_operand" "=r,r,m") (match_operand:SI 1 "general_operand" "r,i,r"))] ""
  "@
copy\t%0,%1
copy\t%0,%1
* return store (operands);"
  [(set_attr "unit" "alu,alu,mem") (set_attr "length" "2,*,4")])"#),
    );
}

#[test]
fn faults_in_a_compact_pattern_are_at_their_row() {
    let insn = |constraint: &str, table: &str| {
        format!(
            "(define_insn \"\" [(use (match_operand:SI 0 \"\" \"{constraint}\"))] \"\"\n  {{@ {table}\n  }})\n"
        )
    };
    let text = [
        insn("", "[cons: 0]\n  [r] a\n  [r, m] b"),
        insn("", "[cons: 0]\n  [r] ^"),
        insn("", "[attrs: a; cons: 0]"),
        insn("r", "[cons: 0]\n  [r] a"),
        insn("", "[cons: 0]\n  [r] a\n  [Q] b"),
    ];
    assert_snapshot!(errors(&text.concat()), @r#"
    error: this row has 2 cells, but the header has 1
     --> a.md:4:3
      |
    4 |   [r, m] b
      |   ^^^^^^^^

    error: `^` repeats the row before, and there is none
     --> a.md:8:3
      |
    8 |   [r] ^
      |   ^^^^^

    error: expected `cons:` and then `attrs:`, with `;` between them
      --> a.md:11:17
       |
    11 |   {@ [attrs: a; cons: 0]
       |                 ^^^^^^^

    error: operand 0 has constraints here and in the table
      --> a.md:13:46
       |
    13 | (define_insn "" [(use (match_operand:SI 0 "" "r"))] ""
       |                                              ^^^

    error: unknown constraint `Q`
      --> a.md:20:4
       |
    20 |   [Q] b
       |    ^
       |
       = help: define it with `define_constraint` or `define_register_constraint`
    "#);
}

#[test]
fn iterators_nest_and_give_numbers_and_codes() {
    let user = r#"(define_insn "x<mode>" [(use (reg:ALL 0))] "" "")"#;
    assert_same(
        &format!(
            r#"(define_mode_iterator NARROW [QI (HI "H")]) (define_mode_iterator ALL [(NARROW "S") SI]) {user}"#
        ),
        &format!(r#"(define_mode_iterator ALL [(QI "S") (HI "(H) && (S)") SI]) {user}"#),
    );
    assert_same(
        r#"(define_constants [(UP 7)]) (define_int_iterator STEP [4])
        (define_int_attr how [(4 "smax")]) (define_int_attr tag [(4 "UP")])
        (define_insn "x<STEP>" [(unspec [(<how>:SI (const_int STEP) (pc))] <tag>)] "" "x <STEP>")"#,
        r#"(define_constants [(UP 7)]) (define_insn "x4" [(unspec [(smax:SI (const_int 4) (pc))] 7)] "" "x 4")"#,
    );
}

#[test]
fn newer_codes_and_constraints_are_known() {
    let text = r#"(define_register_constraint "Qe" "DATA_REGS" "Even." "(regno & 1) == 0")
(define_constraint ":" "A colon." (match_code "symbol_ref"))
(define_insn "x" [(set (match_operand:SF 0 "" "={acc},Qe") (copysign:SF (bitreverse:SF (match_operand:SF 1 "" "r,:")) (pc)))] "" "")"#;
    assert_snapshot!(expansion("a.md", text), @r#"
    (define_register_constraint "Qe" "DATA_REGS" "Even." "(regno & 1) == 0")

    (define_constraint ":" "A colon." (match_code "symbol_ref" ""))

    (define_insn "x"
      [(set (match_operand:SF 0 "" "={acc},Qe")
            (copysign:SF (bitreverse:SF (match_operand:SF 1 "" "r,:"))
                         (pc)))]
      ""
      "")
    "#);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = ";; A note\n(define_insn \"a\"\n  [(const_int 0)]\n  \"A \\\n   && B\"\n{\n  return \"x\";\n})\n";
    let variants: [(&str, Vec<u8>); 7] = [
        ("crlf.md", clean.replace('\n', "\r\n").into()),
        ("marked.md", format!("\u{feff}{clean}").into()),
        ("feeds.md", clean.replace("\n(", "\n\x0c\n(").into()),
        ("unended.md", clean.trim_end().into()),
        ("accents.md", clean.replace("note", "café").into()),
        ("latin-1.md", [b";; caf\xe9\n", clean.as_bytes()].concat()),
        ("my port/with space.md", clean.into()),
    ];
    for (name, bytes) in variants {
        assert_eq!(expansion(name, bytes), expansion("a.md", clean), "{name}");
    }
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    assert_eq!(expansion("wide.md", utf16.collect::<Vec<_>>()), expansion("a.md", clean));
}

#[test]
fn a_table_means_the_same_however_it_was_saved() {
    let clean = "#define TWO(a) \\\n  ROW (a, 2)\n/* Café.  */\nTWO (A)\n";
    let rust = |text: &str| {
        Folder::with(&[("a b.def", text)]).machdesc(&["def", "a b.def", "--format=rust"]).success()
    };
    assert_eq!(
        rust(&format!("\u{feff}\x0c{}", clean.replace('\n', "\r\n").trim_end())),
        rust(clean)
    );
}

#[test]
fn a_byte_that_is_not_utf8_is_refused_where_it_would_count() {
    let folder = Folder::with(&[]);
    folder.write("a.md", b"(define_insn \"a\" [(const_int 0)] \"\" \"caf\xe9\")");
    folder.write("a.def", b"ROW (A, \"caf\xe9\")");
    assert_snapshot!(folder.machdesc(&["check", "a.md"]).failure() + &folder.machdesc(&["def", "a.def"]).failure(), @r#"
    error: this is not UTF-8
     --> a.md:1:41
      |
    1 | (define_insn "a" [(const_int 0)] "" "caf�")
      |                                         ^
      |
      = help: save the file as UTF-8
    error: this is not UTF-8
     --> a.def:1:9
      |
    1 | ROW (A, "caf�")
      |         ^^^^^^
      |
      = help: save the file as UTF-8
    "#);
}

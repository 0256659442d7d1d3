//! What a description expands to, and the forms in which that is dumped.

mod support;

use insta::assert_snapshot;
use support::{Folder, toy};

fn expanded(text: &str) -> String {
    Folder::with(&[("cpu.md", text)]).machdesc(&["dump", "--format", "md", "cpu.md"]).success()
}

const DERIVED: &str = r#"
(define_attr "predicable" "no,yes" (const_string "no"))
(define_cond_exec [(ne (match_operand:BI 0 "register_operand" "r") (const_int 0))] "HAS_GUARDS" "(%0)")
(define_subst "widened" [(set (match_operand:SI 0) (match_operand:SI 1))] "IS_WIDE"
  [(set (match_operand:DI 0 "register_operand" "=r") (zero_extend:DI (match_dup 1)))])
(define_subst_attr "wide" "widened" "" "_wide")
(define_insn "not<wide>"
  [(set (match_operand:SI 0 "register_operand" "=r") (not:SI (match_operand:SI 1 "register_operand" "r")))]
  "" "not %0,%1")
(define_insn_and_rewrite "*clear"
  [(set (match_operand:SI 0 "register_operand" "=r") (const_int 0))]
  "HAS_CLEAR" "clear %0" "&& late" { fix (operands, "\n"); }
  [(set_attr "predicable" "yes")])
"#;

#[test]
fn iterators_make_a_copy_for_each_combination() {
    let text = r#"
(define_constants [(ZERO 0)])
(define_mode_iterator INT [SI (DI "IS_WIDE")])
(define_code_iterator extend [sign_extend zero_extend])
(define_code_attr u [(sign_extend "") (zero_extend "u")])
(define_mode_attr HALF [(SI "HI") (DI "SI")])
(define_insn "<u>load<mode>"
  [(set (reg:INT ZERO) (extend:INT (match_operand:<HALF> 0 "memory_operand" "m")))] "HAS_LOAD" "<code> <MODE>")
"#;
    assert_snapshot!(expanded(text), @r#"
    (define_constants [
      (ZERO 0)])

    (define_insn "loadsi"
      [(set (reg:SI 0)
            (sign_extend:SI (match_operand:HI 0 "memory_operand" "m")))]
      "HAS_LOAD"
      "sign_extend SI")

    (define_insn "uloadsi"
      [(set (reg:SI 0)
            (zero_extend:SI (match_operand:HI 0 "memory_operand" "m")))]
      "HAS_LOAD"
      "zero_extend SI")

    (define_insn "loaddi"
      [(set (reg:DI 0)
            (sign_extend:DI (match_operand:SI 0 "memory_operand" "m")))]
      "(HAS_LOAD) && (IS_WIDE)"
      "sign_extend DI")

    (define_insn "uloaddi"
      [(set (reg:DI 0)
            (zero_extend:DI (match_operand:SI 0 "memory_operand" "m")))]
      "(HAS_LOAD) && (IS_WIDE)"
      "zero_extend DI")
    "#);
}

#[test]
fn substs_guards_and_rewrites_imply_definitions() {
    assert_snapshot!(expanded(DERIVED), @r#"
    ;; -*- order: as written -*-

    (define_attr "nonce_enabled" "no,yes" (const_string "yes"))

    (define_attr "ce_enabled" "no,yes" (const_string "yes"))

    (define_attr "predicable" "no,yes" (const_string "no"))

    (define_attr "widened" "no,yes" (const_string "no"))

    (define_insn "not"
      [(set (match_operand:SI 0 "register_operand" "=r")
            (not:SI (match_operand:SI 1 "register_operand" "r")))]
      ""
      "not %0,%1")

    (define_insn "not_wide"
      [(set (match_operand:DI 0 "register_operand" "=r")
            (zero_extend:DI (not:SI (match_operand:SI 1 "register_operand" "r"))))]
      "IS_WIDE"
      "not %0,%1"
      [(set_attr "widened" "no")])

    (define_insn "*clear"
      [(set (match_operand:SI 0 "register_operand" "=r")
            (const_int 0))]
      "HAS_CLEAR"
      "clear %0"
      [(set_attr "predicable" "yes")])

    (define_split
      [(set (match_operand:SI 0 "register_operand" "")
            (const_int 0))]
      "(HAS_CLEAR) && ( late)"
      [(set (match_dup 0) (const_int 0))]
      "{ fix (operands, \"\\n\"); }")

    (define_insn "*p *clear"
      [(cond_exec (ne (match_operand:BI 1 "register_operand" "r")
                      (const_int 0))
                  (set (match_operand:SI 0 "register_operand" "=r")
                       (const_int 0)))]
      "(HAS_GUARDS) && (HAS_CLEAR)"
      "(%1) clear %0"
      [(set_attr "ce_enabled" "yes")])

    (define_split
      [(cond_exec (ne (match_operand:BI 1 "register_operand" "r")
                      (const_int 0))
                  (set (match_operand:SI 0 "register_operand" "")
                       (const_int 0)))]
      "(HAS_CLEAR) && ( late)"
      [(cond_exec (ne (match_operand:BI 1 "register_operand" "r")
                      (const_int 0))
                  (set (match_dup 0) (const_int 0)))]
      "{ fix (operands, \"\\n\"); }")
    "#);
}

#[test]
fn a_dump_reads_back_to_the_same_description() {
    let folder = toy();
    folder.write("derived.md", DERIVED);
    let dump = |format, file: &str| {
        folder.machdesc(&["dump", "--format", format, file, "--modes", "toy-modes.def"]).success()
    };
    let forms = |file: &str| -> Vec<serde_json::Value> {
        dump("json", file)
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["rtx"].take())
            .collect()
    };
    for file in ["toy.md", "derived.md"] {
        for format in ["md", "sexp"] {
            folder.write(&format!("again.{format}"), dump(format, file));
            assert_eq!(forms(&format!("again.{format}")), forms(file), "{file} as {format}");
        }
        let standard =
            lexpr::Parser::from_str(&dump("sexp", file)).collect::<Result<Vec<_>, _>>().unwrap();
        assert!(standard.len() >= forms(file).len());
    }
}

#[test]
fn a_dump_of_insns_gives_the_patterns_that_can_match() {
    let folder = toy();
    folder.write(
        "f.rtl",
        r#";; Function f (f, funcdef_no=0)
(note 1 0 2 2 [bb 2] NOTE_INSN_BASIC_BLOCK)
(insn 2 1 3 2 (set (reg/v:SI 20 [ x ])
        (mult:SI (reg:SI 21) (reg:SI 22))) "f.c":3:5 -1
     (expr_list:REG_DEAD (reg:SI 21) (nil)))
(insn 3 2 4 2 (set (reg:SI 20) (ior:SI (reg:SI 21) (const_int 300 [0x12c]))) -1 (nil))
(jump_insn 4 3 5 2 (set (pc) (label_ref 6)) -1 (nil)
 -> 6)
(barrier 5 4 6)
(code_label 6 5 0 3 2 (nil) [1 uses])
"#,
    );
    let on_dump = |command: &[&str]| {
        folder.machdesc(&[command, &["toy.md", "--header", "toy.h", "--rtl", "f.rtl"]].concat())
    };
    assert_eq!(on_dump(&["recog"]).success(), "2\tmulsi3\n3\n4\tjump\n");
    assert_snapshot!(on_dump(&["attributes", "--assume", "toy_cpu=0"]).success(), @r"
    2	mulsi3	cpu=small	type=mul	length=2	(min-length)=2	(reservation)=slow_mul	(slots)=0	(fills-0.0)=000
    3	?
    4	jump	cpu=small	type=branch	length=6	(min-length)=2	(reservation)=none	(slots)=1	(delay)=0	(fills-0.0)=000
    ");
    folder.write("f.rtl", "(insn 2 1 3 2 (set (reg:SX 20) (pc)) -1 (nil))");
    assert_snapshot!(on_dump(&["recog"]).failure(), @r"
    error: unknown mode `SX`
     --> f.rtl:1:25
      |
    1 | (insn 2 1 3 2 (set (reg:SX 20) (pc)) -1 (nil))
      |                         ^^
    ");
}

//! RTL in GCC's notation.

use machdesc_rt::notation::{MAX_NESTING, display, read, read_dump};
use machdesc_rt::tables::Tables;
use machdesc_rt::{Code, ModeClass, ModeId, ModeInfo, Modes, Poly, Rtl, insn_field};

fn machine() -> (Tables, Rtl) {
    let mode = |(index, name): (usize, &str)| ModeInfo {
        name: name.into(),
        class: ModeClass::Int,
        size: Poly::fixed(4),
        precision: Poly::fixed(32),
        lanes: Poly::fixed(1),
        inner: ModeId::new(index),
        wider: None,
        alignment: 4,
        size_is_pending: false,
    };
    let modes = Modes::new(["VOID", "BLK", "SI", "V"].into_iter().enumerate().map(mode).collect());
    (Tables { unspec_names: vec![("UNSPEC_GOT".into(), 3)], ..Tables::default() }, Rtl::new(modes))
}

const EXPRESSIONS: &[&str] = &[
    "(set (reg/v/f:SI 82 [ p.0_1 ]) (plus:SI (pc) (const_int -8 [0xfffffffffffffff8])))",
    "(mem/u/c:SI (symbol_ref:SI (\"*.LC0\") [flags 0x2] <var_decl 0x7f *.LC0>) [1 MEM[(int (*)[2])a]+0 S4 A32 AS2])",
    "(unspec:SI [ (label_ref 7) (subreg:SI (reg:V 1) [16, 16]) ] UNSPEC_GOT)",
    "(parallel [ (const_wide_int 0x10000000000000002) (const_double:SI -1.5e0) (const_poly_int:SI [2, 2]) ])",
    "(const_vector:V repeat [ (const_int 0 [0]) ])",
    "(const_vector:V [ (const_int 0 [0]) stepped [ (const_int 1 [0x1]) (const_int 2 [0x2]) ]])",
    "(expr_list:REG_DEAD (reg:SI 1) (int_list:REG_BR_PROB 5 (nil)))",
];

#[test]
fn what_is_read_prints_as_it_was() {
    let (tables, rtl) = machine();
    for text in EXPRESSIONS {
        let x = read(&tables, &rtl, text).unwrap();
        assert_eq!(display(&tables, &rtl, x).to_string(), *text);
        let again = read(&tables, &rtl, &format!("{:#}", display(&tables, &rtl, x))).unwrap();
        assert_eq!(display(&tables, &rtl, again).to_string(), *text);
    }
    let memory = read(&tables, &rtl, EXPRESSIONS[1]).unwrap();
    assert_eq!([1, 2].map(|field| rtl.int_field(memory, field)), [2, 32]);
    let repeated =
        read(&tables, &rtl, "(const_vector:V [(const_int 1 [0x1]) repeated x4 (pc)])").unwrap();
    assert_eq!(rtl.elements(repeated, 0).len(), 5);
    // The longest vector that a RISC-V mode has.
    let longest = read(&tables, &rtl, "(const_vector:V [(const_int 1) repeated x4096])").unwrap();
    assert_eq!(rtl.elements(longest, 0).len(), 4096);
}

#[cfg(feature = "lexpr")]
#[test]
fn standard_s_expressions_read_back() {
    use machdesc_rt::notation::sexp::{from_value, to_value};
    let (tables, rtl) = machine();
    for text in EXPRESSIONS {
        let value = to_value(&rtl, read(&tables, &rtl, text).unwrap());
        let again = from_value(&rtl, &lexpr::from_str(&value.to_string()).unwrap()).unwrap();
        assert_eq!(to_value(&rtl, again), value);
    }
    assert_eq!(from_value(&rtl, &lexpr::from_str("(plus XX)").unwrap()), None);
}

#[test]
fn the_labels_of_a_dump_are_those_of_their_function() {
    let (tables, rtl) = machine();
    let function = |number| {
        format!(
            ";; Function f\r\n(jump_insn 1 0 2 2 (set (pc) (label_ref 2)) \"a (1).c\":1:1 7 {{jump}}\r\n (nil)\r\n -> 2)\r\n(code_label 2 1 0 3 {number} (nil) [1 uses])\r\n"
        )
    };
    let functions =
        read_dump(&tables, &rtl, &(function(5) + "(some remark\n" + &function(6))).unwrap();
    for (insns, number) in functions.iter().zip([5, 6]) {
        let target = rtl.exp(rtl.exp(rtl.pattern(insns[0]), 1), 0);
        assert_eq!((target, rtl.exp(insns[0], insn_field::NEXT)), (insns[1], insns[1]));
        assert_eq!((rtl.code(target), rtl.label_number(target)), (Code::CodeLabel, number));
    }
    assert_eq!(functions.len(), 2);
}

#[test]
fn faults_have_their_place() {
    let (tables, rtl) = machine();
    let deep = "(neg ".repeat(MAX_NESTING + 1);
    for (text, message) in [
        ("(plsu (pc))", "at byte 1: unknown rtx code `plsu`"),
        ("(reg:é 1)", "at byte 5: expected a mode, found `é`"),
        ("(neg (pc) (pc))", "at byte 10: expected `)`, found `(`"),
        ("(unspec [] UNSPEC_LOST)", "at byte 11: unknown unspec `UNSPEC_LOST`"),
        ("(set (pc)", "at byte 9: expected `(`, but the text ends"),
        (
            "(parallel [(pc) repeated x99999])",
            "at byte 30: this repeats past the limit of 4096 elements",
        ),
        (&deep, "at byte 500: this nests deeper than the limit of 100"),
    ] {
        assert_eq!(read(&tables, &rtl, text).unwrap_err().to_string(), message);
    }
}

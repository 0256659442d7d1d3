//! The generated machine, compiled and run.

mod support;

use insta::assert_snapshot;
use support::{Folder, toy};

/// What `body` prints, as `main` of a program with the toy machine and its hooks.
fn run(body: &str) -> String {
    let folder = toy();
    folder.machdesc(&["generate", "toy.md", "--header", "toy.h", "--out-dir", "."]).success();
    folder.compile_and_run(&format!("{}\nfn main() {{ {body} }}", include_str!("toy/hooks.rs")))
}

#[test]
fn insns_are_recognized_and_printed() {
    let printed = run(r#"
        let cx = toy(Options { target_flags: header::MASK_MUL, ..Options::default() });
        cx.context().set_phase(rt::Phase::AfterAllocation);
        for pattern in [
            "(set (reg:SI 1) (const_int 5))",
            "(set (mem:SI (reg:SI 2)) (reg:SI 1))",
            "(set (mem:SI (reg:SI 2)) (const_int 1))",
            "(set (mem:SI (const_int 2)) (reg:SI 1))",
            "(set (reg:SI 15) (reg:SI 1))",
            "(parallel [(set (reg:HI 1) (plus:HI (reg:HI 1) (const_int -3))) (clobber (reg:CC 15))])",
            "(parallel [(set (reg:SI 5) (plus:SI (reg:SI 5) (const_int 3))) (clobber (reg:CC 15))])",
            "(set (reg:SI 1) (and:SI (reg:SI 2) (const_int 128)))",
            "(set (reg:SI 1) (mult:SI (reg:SI 2) (reg:SI 3)))",
            "(set (reg:SI 1) (unspec:SI [(reg:SI 1)] UNSPEC_SWAP))",
            "(set (reg:SI 1) (unspec:SI [(reg:SI 2)] UNSPEC_SWAP))",
        ] {
            let insn = insn(&cx, pattern);
            let Some(found) = cx.recognize(insn) else { println!("no pattern"); continue };
            let alternative = cx.alternative(insn, &found);
            println!("{} {alternative:?} {:?}", cx.insn_name(found.insn), alternative.map(|it| cx.assembly(insn, &found, it)));
        }
        println!("{} calls", cx.hooks.calls.get());
        let bare = cx.read("(set (reg:SI 1) (plus:SI (reg:SI 2) (reg:SI 3)))").unwrap();
        let (_, whole) = rt::recog::recognize_with_clobbers(&cx, bare, Rtx::NIL).unwrap();
        println!("{:?}, but\n{:#}", cx.recognize(bare), cx.display(whole));
    "#);
    assert_snapshot!(printed, @r#"
    *move Some(0) Some(Ok("\tmov\tr1,#5\n"))
    *move Some(2) Some(Ok("\tstore\tr1,@r2\n"))
    *move None None
    no pattern
    no pattern
    addhi3 Some(0) Some(Ok("\tinc.s2\tr1,-3\n"))
    addsi3 Some(1) Some(Ok("\tclc\n\tadd\tr5,r5,#3\n"))
    no pattern
    mulsi3 Some(0) Some(Ok("\tmul\tr1,r2,r3\n"))
    *twice Some(0) Some(Err(NeedsSplit { name: "*twice", splits: "matches the split at toy.md:99" }))
    no pattern
    2 calls
    None, but
    (parallel [
            (set (reg:SI 1)
                (plus:SI (reg:SI 2)
                    (reg:SI 3)))
            (clobber (reg:CC 15))
        ])
    "#);
}

#[test]
fn expanders_splits_and_peepholes_emit() {
    let printed = run(r#"
        let cx = toy(Options::default());
        let show = |insns: Option<Vec<Rtx>>| {
            let patterns = insns.map(|all| all.iter().map(|&it| cx.display(cx.rtl().pattern(it)).to_string()).collect::<Vec<_>>());
            println!("{}", patterns.map_or("none".into(), |it| it.join("; ")));
        };
        let emitted = |x: Option<Rtx>| show(x.map(|x| cx.context().capture(|| cx.context().emit(x)).1));
        let (reg, int) = (cx.rtl().reg(Mode::SI, 1), |value| cx.rtl().const_int(value));
        emitted(cx.gen_movsi(cx.rtl().mem(Mode::SI, reg), int(7)));
        emitted(cx.gen_movsi(reg, int(130)));
        emitted(cx.gen_movsi(reg, int(1000)));
        emitted(cx.gen_logic(Code::And, Mode::SI, reg, reg, int(1)));
        emitted(cx.gen_logic(Code::Xor, Mode::SI, reg, reg, int(1)));
        emitted(cx.gen_negsf2(reg, reg));
        assert_eq!(cx.optab("add", &[mode::HI]), Some(InsnCode::addhi3));
        assert_eq!((cx.optab("mul", &[mode::SI]), cx.have(InsnCode::mulsi3)), (None, false));
        assert_eq!(InsnCode::negsf2, rt::InsnId::NOTHING);

        let twice = insn(&cx, "(set (reg:SI 1) (unspec:SI [(reg:SI 1)] UNSPEC_SWAP))");
        show(cx.split(twice));
        cx.context().set_phase(rt::Phase::AfterAllocation);
        show(cx.split(twice));
        for memory in ["(mem:SI (reg:SI 3))", "(mem/v:SI (reg:SI 3))"] {
            let pair = [format!("(set {memory} (reg:SI 1))"), format!("(set (reg:SI 2) {memory})")].map(|it| insn(&cx, &it));
            show(rt::emit::peephole(&cx, &pair, |_, _| None).map(|it| it.1));
        }
    "#);
    assert_snapshot!(printed, @r"
    (set (reg:SI 22) (const_int 7 [0x7])); (set (mem:SI (reg:SI 1)) (reg:SI 22))
    (set (reg:SI 1) (const_int -128 [0xffffffffffffff80])); (set (reg:SI 1) (ior:SI (reg:SI 1) (const_int 2 [0x2])))
    none
    (set (reg:SI 1) (and:SI (reg:SI 1) (const_int 1 [0x1])))
    none
    none
    none
    (set (reg:SI 2) (reg:SI 1)); (set (reg:SI 1) (reg:SI 2))
    (set (mem:SI (reg:SI 3)) (reg:SI 1)); (set (reg:SI 2) (reg:SI 1))
    none
    ");
}

#[test]
fn options_decide_attributes_and_the_sizes_of_modes() {
    let printed = run(r#"
        struct Distance(i64);
        impl rt::attributes::Addresses for Distance {
            fn of_insn(&self, _: Rtx) -> Option<i64> { Some(0) }
            fn of_label(&self, _: Rtx) -> Option<i64> { Some(self.0) }
        }
        for (toy_cpu, scaled) in [(header::CPU_SMALL, 0), (header::CPU_LARGE, 4)] {
            let cx = toy(Options { toy_cpu, target_flags: 1, toy_vector_words: rt::Poly { constant: 4, scaled } });
            let (mul, load) = (insn(&cx, "(set (reg:SI 1) (mult:SI (reg:SI 2) (reg:SI 3)))"), insn(&cx, "(set (reg:SI 1) (mem:SI (reg:SI 1)))"));
            println!("{:?} {:?} latency {} {:?}", cx.attr_cpu(), cx.attr_type(mul), cx.insn_latency(mul, load), cx.rtl().modes()[mode::VNx4SI].size);
            let jump = insn(&cx, "(set (pc) (label_ref 9))");
            let lengths = [cx.insn_length(load), cx.insn_min_length(jump), cx.insn_length(jump)];
            assert_eq!(lengths, [4, 2, 6].map(Some));
            assert_eq!([-99, 100].map(|it| cx.insn_current_length(jump, &Distance(it))), [2, 6].map(Some));
            let slots = cx.delay_slots(jump).unwrap();
            let fills = [load, mul].map(|it| slots.accepts(0, rt::attributes::Annul::Never, it));
            assert_eq!((slots.count(), fills), (1, [rt::Truth::Yes, rt::Truth::No]));
        }
        let mode = Mode::VNx8HI;
        println!("{mode:?} {:?} {:?} {:?} {}", mode.class(), mode.inner(), mode.lanes(), Mode::VNx4SI.is_adjusted());
        println!("{:?} {} {}", enums::Speed::from_number(1), config::MAX_RECOG_OPERANDS, config::MAX_INSNS_PER_PEEP2);
    "#);
    assert_snapshot!(printed, @r"
    Some(Small) Some(Mul) latency 5 Poly { constant: 16, scaled: 0 }
    Some(Large) Some(Mul) latency 1 Poly { constant: 16, scaled: 16 }
    VNx8HI VectorInt HI Poly { constant: 8, scaled: 0 } true
    Some(SPEED_FAST) 3 2
    ");
}

#[test]
fn hooks_are_listed_by_use_and_their_skeleton_compiles() {
    let folder = toy();
    let hooks = |more: &[&str]| {
        folder.machdesc(&[&["hooks", "toy.md", "--header", "toy.h"], more].concat()).success()
    };
    assert_snapshot!(hooks(&[]), @r"
    Recognition: 3 hooks
      is_legitimate_address: Whether `address` can address a value of `mode`.
      is_legitimate_constant: Whether the constant `x` can be an immediate operand of `mode`.
      is_operand_register: Whether a hard register can be an operand. A flags register may not.
    Constraints: 1 hook
      is_in_class: Whether a value of `mode` in a hard register lies within `class`.
    Attributes: 0 hooks
    Pipelines: 0 hooks
    Output: 5 hooks
      print_operand: Prints `x` for `%1`, or for `%b1` with `letter`. For punctuation, as in `%*`, `x` is nil.
      print_address: Prints `address` for `%a1`.
      toy_suffix: The function `toy_suffix`, of type `const char * (machine_mode, bool)` (toy.h:20).
      toy_calls: Reads the variable `toy_calls`, of type `int`.
      set_toy_calls: Sets the variable `toy_calls`, of type `int`.
    Expansion: 1 hook
      toy_split_constant: The function `toy_split_constant`, of type `bool (long, int *, int *)` (toy.h:19).
    Rewriting: 0 hooks
    Options: 3 fields
      toy_vector_words: poly_uint16
      target_flags: int
      toy_cpu: toy_cpu
    Translated from C: 8 of 8 conditions and tests (100.0%)
    Translated from C: 6 of 6 statement blocks (100.0%)
    ");
    assert_snapshot!(hooks(&["--only", "pipelines"]), @r"
    Pipelines: 0 hooks
    Options: 0 fields
    Translated from C: 0 of 0 conditions and tests
    Translated from C: 0 of 0 statement blocks
    ");
    folder.machdesc(&["generate", "toy.md", "--header", "toy.h", "--out-dir", "."]).success();
    let skeleton = hooks(&["--skeleton", "Port"]);
    folder
        .compile(&format!(
            "include!(\"machine.rs\");\npub struct Port;\n{skeleton}\nfn main() {{}}"
        ))
        .success();
}

#[test]
fn what_each_generator_prints_compiles() {
    let (folder, mut program) = (toy(), String::from("fn main() {}\n"));
    for name in "constants enums modes codes flags config attr preds recog extract emit opinit output attrtab".split(' ') {
        folder.write(&format!("{name}.rs"), folder.machdesc(&[&format!("gen{name}"), "toy.md"]).success());
        program += &format!("mod {name} {{ include!(\"{name}.rs\"); }}\n");
    }
    program += "const _: () = assert!(codes::InsnCode::addsi3.0 == 3 && constants::constants::SPEED_FAST == 1);";
    folder.compile(&program).success();
    assert_eq!(
        folder.machdesc(&["genmddeps", "toy.md", "--header", "toy.h"]).success(),
        "toy-modes.def\ntoy.md\ntoy.h\n"
    );
}

const RUST: &str = r#";; -*- fragments: rust -*-
(define_expand "negsi2"
  [(set (match_operand:SI 0 "register_operand") (neg:SI (match_operand:SI 1 "general_operand")))]
  "TARGET_NEGATE"
{
  let note = "DONE
    stays";
  if let Some(value) = rtl.as_int(operands[1]) {
    println!("{note}, {}", cx.hooks.own);
    if value == LIMIT { FAIL }
    cx.context().emit(rtl.set(operands[0], rtl.const_int(-value)));
    DONE;
  }
})
"#;

fn rust_port(description: &str) -> support::Outcome {
    let folder = Folder::with(&[("port.md", description), ("port.h", "#define LIMIT (1 << 3)")]);
    folder
        .machdesc(&[
            "generate",
            "port.md",
            "--header",
            "port.h",
            "--only",
            "expansion",
            "--hooks-type",
            "Port",
            "--out-dir",
            ".",
        ])
        .success();
    let compiled = folder.compile(
        r#"include!("machine.rs");
        use machdesc_rt::{Layout, ModeId, Rtx};
        struct Port { own: u8 }
        impl Hooks for Port {
            fn is_legitimate_address(&self, _: &Machine<Self>, _: ModeId, _: Rtx) -> bool { false }
            fn is_legitimate_constant(&self, _: &Machine<Self>, _: ModeId, _: Rtx) -> bool { true }
            fn is_operand_register(&self, _: &Machine<Self>, _: u32, _: ModeId) -> bool { true }
        }
        fn main() {
            let layout = Layout { pointer_mode: mode::SI, word_mode: mode::SI, first_pseudo_register: 8, stack_pointer: 7, big_endian: false, dialect: None };
            let cx = Machine::new(Port { own: 42 }, Options { TARGET_NEGATE: true }, layout);
            let negated = [7, 8].map(|it| cx.gen_negsi2(cx.rtl().reg(Mode::SI, 0), cx.rtl().const_int(it)).is_some());
            println!("{negated:?} {}", cx.have(InsnCode::negsi2));
        }"#,
    );
    if compiled.status == Some(0) {
        support::Outcome::of(&mut std::process::Command::new(folder.path().join("main")))
    } else {
        compiled
    }
}

#[test]
fn rust_fragments_run_as_written() {
    assert_eq!(
        rust_port(RUST).success(),
        "DONE\n    stays, 42\nDONE\n    stays, 42\n[true, false] true\n"
    );
}

#[test]
fn rustc_shows_the_line_of_a_fault_in_a_rust_fragment() {
    let messages = rust_port(&RUST.replace("-value", "-valeu")).failure();
    assert!(messages.contains("rtl.const_int(-valeu))); // port.md:11\n"), "{messages}");
    let folder = Folder::with(&[("port.md", &RUST.replace("if let", "if if let"))]);
    assert_snapshot!(folder.machdesc(&["generate", "port.md", "--out-dir", "."]).failure(), @r"
    error: this is not Rust: unexpected end of input, expected curly braces
     --> port.md:5:1
      |
    5 | {
      | ^
    ");
}

#[test]
fn text_from_a_description_stays_text() {
    let description = r#"
(define_constants [(ODD a*`b)])
(define_attr "fn" "self,*/,1st" (const_string "self"))
(define_insn "a\" */ {}" [(const_int 0)] "" "\"; panic!(); // */ \\ {%%}\n\t\001")
(define_insn "type" [(const_int 1)] "" "* return \"*/ \\\" \\001 \\002\";")
(define_insn "*" [(const_int 2)] "/* ```
  */ unknown (\"\\\"\")" "")
"#;
    let folder = Folder::with(&[("odd\n.md", description)]);
    folder.machdesc(&["generate", "odd\n.md", "--out-dir", "."]).success();
    let skeleton = folder.machdesc(&["hooks", "odd\n.md", "--skeleton", "Port"]).success();
    let printed = folder.compile_and_run(&format!(
        r#"include!("machine.rs"); struct Port; {skeleton}
        fn main() {{
            let layout = rt::Layout {{ pointer_mode: mode::SI, word_mode: mode::SI, first_pseudo_register: 8, stack_pointer: 7, big_endian: false, dialect: None }};
            let cx = Machine::new(Port, Options::default(), layout);
            for found in [0, 1].map(|it| cx.recognize(cx.rtl().const_int(it)).unwrap()) {{
                println!("{{:?}} {{:?}}", cx.insn_name(found.insn), cx.assembly(rt::Rtx::NIL, &found, 0).unwrap());
            }}
            println!("{{:?}} {{:?}}", constants::ODD, attr::Fn::ALL.iter().map(|it| it.name()).collect::<Vec<_>>());
        }}"#
    ));
    assert_snapshot!(printed, @r#"
    "a\" */ {}" "\t\"; panic!(); // */  {%}\n\t\u{1}\n"
    "type" "\t*/ \" \u{1} \u{2}\n"
    "a*`b" ["self", "*/", "1st"]
    "#);
}

#[test]
fn split_output_runs_as_one_file_does_and_an_edit_changes_little_of_it() {
    let folder = toy();
    let arguments = [
        "generate",
        "toy.md",
        "--header=toy.h",
        "--out-dir=.",
        "--split-output",
        "--allow=no-reservation",
    ];
    let parts = || {
        folder.machdesc(&arguments).success();
        let entries =
            folder.path().join("machine.rs.parts").read_dir().unwrap().map(Result::unwrap);
        let part = |entry: std::fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
        };
        entries.map(part).collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = parts();
    // It comes first, and so renumbers every pattern and fragment. No line moves.
    let first = r#"(define_insn "*first" [(const_int 77)] "INTVAL (operands[0]) == 77" "nop") "#;
    folder.write("toy.md", first.to_owned() + &folder.read("toy.md"));
    let stale = folder.machdesc(&[&arguments[..], &["--check"]].concat()).failure();
    let after = parts();
    let changed = after.keys().filter(|&name| before.get(name) != after.get(name));
    assert_snapshot!(stale + &changed.cloned().collect::<Vec<_>>().join(" "), @"
    error: `./machine.rs` is out of date
     |
     = help: run the same command without `--check`
    codes.rs constants.rs dispatch.bin dispatchers.rs hooks.rs hot_14.rs tables.bin
    ");

    let main = r#"
        let cx = toy(Options::default());
        cx.context().set_phase(rt::Phase::AfterAllocation);
        let insn = insn(&cx, "(set (reg:SI 1) (const_int 5))");
        print!("{}", cx.assembly(insn, &cx.recognize(insn).unwrap(), 0).unwrap());"#;
    let program = format!("{}\nfn main() {{ {main} }}", include_str!("toy/hooks.rs"));
    assert_eq!(folder.compile_and_run(&program), run(main));
}

#[test]
fn a_block_that_the_first_release_left_to_a_hook_keeps_its_method() {
    let insn = r#"(define_insn "a" [(pc)] "" { operands[0] = gen_rtx_CONST_STRING (VOIDmode, "b"); return "%0"; })"#;
    let folder = Folder::with(&[("cpu.md", insn)]);
    folder.machdesc(&["generate", "cpu.md", "--out-dir", "."]).success();
    assert!(
        folder.read("machine.rs").contains("The default is its translation.\n    fn output_a(")
    );
}

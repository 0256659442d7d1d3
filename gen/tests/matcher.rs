//! On random descriptions and insns, the table matcher and the compiled one agree with a naive one
//! that shares nothing with them.

mod support;

use support::{Folder, Random};

const MODES: &[&str] = &["SI", "SI", "DI"];
const PREDICATES: &[&str] = &[
    "register_operand",
    "memory_operand",
    "const_int_operand",
    "nonimmediate_operand",
    "even_operand",
    "",
];
const CONDITIONS: &[&str] =
    &["", "", "", "TARGET_ON", "TARGET_OFF", "TARGET_ON && !REG_P (operands[0])"];

/// A pattern, or with no operands in it an expression.
#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Node(&'static str, &'static str, Vec<Tree>),
    Reg(&'static str, usize),
    Int(usize),
    Operand(usize, &'static str, &'static str),
    Operator(usize, Vec<Tree>),
    Duplicate(usize),
}

impl Tree {
    /// With `operands`, a pattern; that counts the operands so far, and lists the plain ones.
    fn random(
        random: &mut Random,
        depth: usize,
        operands: &mut Option<(usize, Vec<usize>)>,
    ) -> Tree {
        let mode = random.pick(MODES);
        let (choice, count) =
            (if depth == 0 { random.below(6) } else { 2 + random.below(10) }, 1 + random.below(2));
        let mut parts = |count, operands: &mut _| {
            (0..count).map(|_| Tree::random(random, depth - 1, operands)).collect()
        };
        match (choice, &mut *operands) {
            (6 | 7, _) => Tree::Node(["plus", "mult"][choice - 6], mode, parts(2, operands)),
            (8, _) => Tree::Node("neg", mode, parts(1, operands)),
            (9, _) => Tree::Node("parallel", "VOID", parts(count, operands)),
            (10, Some((next, _))) => {
                Tree::Operator(std::mem::replace(next, *next + 1), parts(2, operands))
            }
            (10 | 11, _) => Tree::Node(["eq", "lt"][count - 1], mode, parts(2, operands)),
            (0, Some((_, plain))) if !plain.is_empty() => Tree::Duplicate(random.pick(plain)),
            (0..=3, Some((next, plain))) => {
                plain.push(*next);
                Tree::Operand(std::mem::replace(next, *next + 1), mode, random.pick(PREDICATES))
            }
            (0, None) => Tree::Node("mem", mode, vec![Tree::Reg("SI", 20)]),
            (1 | 2 | 4, _) => Tree::Reg(mode, 20 + random.below(2)),
            _ => Tree::Int(random.below(3)),
        }
    }

    fn text(&self) -> String {
        let all = |parts: &[Tree]| parts.iter().map(Tree::text).collect::<Vec<_>>().join(" ");
        match self {
            Tree::Node("parallel", _, parts) => format!("(parallel [{}])", all(parts)),
            Tree::Node(code, mode, parts) => format!("({code}:{mode} {})", all(parts)),
            Tree::Reg(mode, number) => format!("(reg:{mode} {number})"),
            Tree::Int(value) => format!("(const_int {value})"),
            Tree::Operand(number, mode, predicate) => {
                format!("(match_operand:{mode} {number} \"{predicate}\")")
            }
            Tree::Operator(number, parts) => {
                format!("(match_operator {number} \"comparison_operator\" [{}])", all(parts))
            }
            Tree::Duplicate(number) => format!("(match_dup {number})"),
        }
    }

    /// An expression much like this pattern.
    fn instance(&self, random: &mut Random) -> Tree {
        let mut all = |parts: &[Tree]| parts.iter().map(|it| it.instance(random)).collect();
        match self {
            Tree::Node(code, mode, parts) => Tree::Node(code, mode, all(parts)),
            Tree::Operator(_, parts) => Tree::Node("lt", "SI", all(parts)),
            Tree::Reg(..) | Tree::Int(_) if random.below(8) > 0 => self.clone(),
            _ => Tree::random(random, 0, &mut None),
        }
    }

    fn matches(&self, x: &Tree, operands: &mut Vec<Tree>) -> bool {
        let all = |parts: &[Tree], others: &[Tree], operands: &mut _| {
            parts.len() == others.len()
                && parts.iter().zip(others).all(|(a, b)| a.matches(b, operands))
        };
        match (self, x) {
            (Tree::Node(code, mode, parts), Tree::Node(its_code, its_mode, others)) => {
                (code, mode) == (its_code, its_mode) && all(parts, others, operands)
            }
            (Tree::Operator(_, parts), Tree::Node("eq" | "lt", _, others)) => {
                operands.push(x.clone());
                all(parts, others, operands)
            }
            (Tree::Operand(_, mode, predicate), _) => {
                operands.push(x.clone());
                match (*predicate, x) {
                    (
                        "register_operand" | "nonimmediate_operand" | "even_operand",
                        Tree::Reg(own, _),
                    ) => own == mode,
                    ("memory_operand" | "nonimmediate_operand", Tree::Node("mem", own, _)) => {
                        own == mode
                    }
                    ("const_int_operand", Tree::Int(_)) => true,
                    ("even_operand", Tree::Int(value)) => value % 2 == 0,
                    // Without a predicate, GCC does not look at the mode either.
                    (predicate, _) => predicate.is_empty(),
                }
            }
            (Tree::Duplicate(number), _) => operands[*number] == *x,
            _ => self == x,
        }
    }
}

/// A line for each of `insns`, on which the tables and the compiled matcher must agree.
fn first_matches(description: &str, insns: &str) -> String {
    let modes = ("cpu-modes.def", "VECTOR_MODES (INT, 16);");
    let folder = Folder::with(&[("cpu.md", description), modes, ("insns", insns)]);
    folder
        .machdesc(&[
            "generate",
            "cpu.md",
            "--only",
            "recognition",
            "--compile-matcher",
            "--out-dir",
            ".",
        ])
        .success();
    folder.compile_and_run(
        r#"include!("machine.rs");
        use machdesc_rt::{Layout, Match, ModeId, Rtx};
        struct Port;
        impl Hooks for Port {
            fn is_legitimate_address(&self, _: &Machine<Self>, _: ModeId, _: Rtx) -> bool { true }
            fn is_legitimate_constant(&self, _: &Machine<Self>, _: ModeId, _: Rtx) -> bool { true }
            fn is_operand_register(&self, _: &Machine<Self>, _: u32, _: ModeId) -> bool { true }
        }
        fn main() {
            let layout = Layout { pointer_mode: mode::SI, word_mode: mode::SI, first_pseudo_register: 8, stack_pointer: 7, big_endian: false, dialect: None };
            let cx = Machine::new(Port, Options { TARGET_ON: true, TARGET_OFF: false }, layout);
            for line in include_str!("insns").lines() {
                let (x, mut found) = (cx.read(line).unwrap(), Match::BLANK);
                let from_tables = machdesc_rt::recog::first_in_tables(&cx, x, Rtx::NIL, &mut found).then_some(found);
                assert_eq!(from_tables, cx.recognize(x), "{line}");
                let describe = |it: Match| format!("{} with {} operands", cx.insn_name(it.insn), it.operands.iter().filter(|it| !it.is_nil()).count());
                println!("{}", from_tables.map_or("none".into(), describe));
            }
        }"#,
    )
}

#[test]
fn both_matchers_find_the_first_match() {
    let mut random = Random::seeded(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let pattern = |_| {
        let mut operands = Some((1, vec![0]));
        let parts = vec![
            Tree::Operand(0, random.pick(MODES), random.pick(&PREDICATES[..2])),
            Tree::random(&mut random, 2, &mut operands),
        ];
        (Tree::Node("minus", "SI", parts), random.pick(CONDITIONS))
    };
    let patterns: Vec<(Tree, &str)> =
        (0..250).map(pattern).filter(|it| !it.0.text().ends_with("1 \"\"))")).collect();
    let mut description = String::from(
        r#"(define_predicate "even_operand" (ior (match_operand 0 "register_operand") (and (match_code "const_int") (match_test "INTVAL (op) % 2 == 0"))))"#,
    );
    description.extend(patterns.iter().enumerate().map(|(index, (tree, test))| {
        format!("(define_insn \"*{index}\" [{}] \"{test}\" \"\")\n", tree.text())
    }));
    let insns: Vec<Tree> =
        (0..4000).map(|index| patterns[index % patterns.len()].0.instance(&mut random)).collect();
    let first_match = |x: &Tree| {
        let found = patterns.iter().enumerate().find_map(|(index, (tree, test))| {
            let mut operands = Vec::new();
            let holds = |first: &Tree| {
                *test != "TARGET_OFF" && !(test.contains("REG_P") && matches!(first, Tree::Reg(..)))
            };
            (tree.matches(x, &mut operands) && holds(&operands[0]))
                .then(|| format!("*{index} with {} operands", operands.len()))
        });
        found.unwrap_or("none".into())
    };
    let expected: Vec<String> = insns.iter().map(first_match).collect();
    assert!((500..3500).contains(&expected.iter().filter(|it| *it == "none").count()));

    let printed =
        first_matches(&description, &insns.iter().map(|it| it.text() + "\n").collect::<String>());
    assert_eq!(printed.lines().count(), insns.len());
    printed
        .lines()
        .zip(expected.iter().zip(&insns))
        .for_each(|(ours, (naive, x))| assert_eq!(ours, naive, "{}", x.text()));
}

#[test]
fn a_pattern_too_large_for_the_slots_still_matches() {
    let nested = |inner: &str| (0..40).fold(inner.to_owned(), |x, _| format!("(neg:SI {x})"));
    let insn = |name, inner| {
        format!("(define_insn \"{name}\" [{}] \"TARGET_ON && !TARGET_OFF\" \"\")\n", nested(inner))
    };
    let description = insn("*one", "(const_int 1)")
        + &insn("*any", r#"(match_operand:SI 0 "const_int_operand")"#);
    let insns =
        ["(const_int 1)", "(const_int 2)", "(pc)"].map(|inner| nested(inner) + "\n").concat();
    assert_eq!(
        first_matches(&description, &insns),
        "*one with 0 operands\n*any with 1 operands\nnone\n"
    );
}

#[test]
fn a_parallel_needs_the_elements_that_its_pattern_names() {
    let description = r#"
        (define_insn "*two" [(match_parallel 0 "" [(use (const_int 1)) (match_operand 1 "")])] "TARGET_ON" "")
        (define_insn "*off" [(match_parallel 0 "" [(use (const_int 1))])] "TARGET_OFF" "")
        (define_insn "*other" [(match_parallel 0 "" [(use (const_int 2))])] "" "")
        (define_insn "*one" [(match_parallel 0 "" [(use (const_int 1))])] "" "")"#;
    let insns = "(parallel [(use (const_int 1)) (pc) (pc)])\n(parallel [(use (const_int 1))])\n(parallel [])\n";
    assert_eq!(
        first_matches(description, insns),
        "*two with 2 operands\n*one with 1 operands\nnone\n"
    );
}

#[test]
fn a_large_matcher_leaves_vector_insns_to_the_tables() {
    let unspec = |mode: &str, number: usize| format!("(unspec:{mode} [(pc)] {number})");
    let insn = |mode, number| {
        let pattern = unspec(mode, number);
        format!("(define_insn \"*{mode}{number}\" [{pattern}] \"TARGET_ON && !TARGET_OFF\" \"\")\n")
    };
    let description: String =
        (0..2100).map(|number| insn("V4SI", number)).chain([insn("SI", 7)]).collect();
    let insns = [("V4SI", 2099), ("SI", 7), ("V4SI", 7), ("SI", 8), ("V4SI", 2100)];
    assert_eq!(
        first_matches(
            &description,
            &insns.map(|(mode, number)| unspec(mode, number) + "\n").concat()
        ),
        "*V4SI2099 with 0 operands\n*SI7 with 0 operands\n*V4SI7 with 0 operands\nnone\nnone\n"
    );
}

//! Random C fragments give the same results translated as they do compiled by gcc.

mod support;

use std::process::Command;

use support::{Folder, Outcome, Random, has_program};

const TYPES: &[&str] = &[
    "bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "7",
    "-1",
    "'a'",
    "255",
    "0x8000",
    "3u",
    "0x80000000",
    "2147483647",
    "5L",
    "0xffffffffffffffffUL",
];
const INPUTS: &[i64] = &[0, 1, -1, 5, 200, -129, 0x7fff_ffff, 0x1234_5678_9abc, i64::MIN];
const VARIABLES: &[&str] = &["a", "b", "c", "v[0]", "v[2]", "*p"];

fn expression(random: &mut Random, depth: usize) -> String {
    let part = |random: &mut Random| expression(random, depth - 1);
    match if depth == 0 { random.below(2) } else { random.below(11) } {
        0 => random.pick(VARIABLES).into(),
        1 => format!("({})", random.pick(NUMBERS)),
        2 => format!("({} {})", random.pick(&["-", "~", "!", "+"]), part(random)),
        3 => format!("(({}) {})", random.pick(TYPES), part(random)),
        4 => format!("({} ? {} : {})", part(random), part(random), part(random)),
        5 => format!("({} {} ({} & 15))", part(random), random.pick(&["<<", ">>"]), part(random)),
        6 => {
            format!("({} {} (({} & 63) + 1))", part(random), random.pick(&["/", "%"]), part(random))
        }
        7 => format!("v[{} & 3]", part(random)),
        _ => format!(
            "({} {} {})",
            part(random),
            random.pick(&"+ - * & | ^ < <= > >= == != && ||".split(' ').collect::<Vec<_>>()),
            part(random)
        ),
    }
}

fn statement(random: &mut Random, depth: usize, in_loop: bool) -> String {
    let (value, variable) = (expression(random, 3), random.pick(VARIABLES));
    let inner = |random: &mut Random, in_loop| {
        format!(
            "{{ {} {} }}",
            statement(random, depth - 1, in_loop),
            statement(random, depth - 1, in_loop)
        )
    };
    match if depth == 0 { random.below(5) } else { random.below(11) } {
        0 | 1 => {
            format!("{variable} {}= {value};", random.pick(&["", "", "+", "-", "*", "^", "|"]))
        }
        2 => format!("if ({value} && n++ > 1) {variable} = --n;"),
        3 if in_loop => format!("if ({value}) {};", random.pick(&["break", "continue"])),
        3 => format!("p = {} ? v + 1 : &v[3];", value),
        4 => format!("{variable} = (n = ({value}) & 7, n + 1);"),
        5 => format!(
            "if ({value}) {} else if (n) {}",
            inner(random, in_loop),
            inner(random, in_loop)
        ),
        6 => format!("for (int i = 0; i < 3; i++) {{ n += i; {} }}", inner(random, true)),
        7 => format!("{{ int i = 2; do {} while (i--); }}", inner(random, true)),
        8 => format!("if ({value}) {{ {} a = 3; b ^= a; }}", random.pick(TYPES)),
        _ => {
            let mut labels = ["case 0:", "case 1: case 5:", "default:", "case 2:"];
            labels.rotate_left(random.below(4));
            let arms = labels.iter().skip(random.below(2)).map(|label| {
                format!(
                    "{label} {} {}",
                    inner(random, in_loop),
                    random.pick(&["break;", "break;", ""])
                )
            });
            format!("switch ({value} & 7) {{ {} }}", arms.collect::<Vec<_>>().join(" "))
        }
    }
}

/// Statements that compute `a`, `b`, `c` and `v` from `x`, and print them into `text`.
fn block(random: &mut Random) -> String {
    let [a, b, c] = [(); 3].map(|()| random.pick(TYPES));
    let (element, statements) =
        (random.pick(TYPES), (0..4).map(|_| statement(random, 2, false)).collect::<String>());
    format!(
        "{a} a = x; {b} b = x >> 3; {c} c = 9; {element} v[4] = {{ 1, ({element}) x }}, *p = v; int n = 0; static char text[200]; {statements}
         sprintf (text, \"%ld %lx %5u %-3d|%04x\", (long) a, (unsigned long) b, (unsigned) c, (int) *p, (int) (v[0] ^ v[2]) + n); return text;"
    )
}

#[test]
fn random_blocks_agree_with_gcc() {
    if !has_program("gcc") {
        return;
    }
    let mut random = Random::seeded(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let blocks: Vec<String> = (0..120).map(|_| block(&mut random)).collect();
    let (mut description, mut c, mut calls) =
        (String::new(), String::from("#include <stdbool.h>\n#include <stdio.h>\n"), String::new());
    for (index, block) in blocks.iter().enumerate() {
        let rtl = format!("(unspec [(match_operand 0 \"const_int_operand\")] {index})");
        description += &format!(
            "(define_insn \"*i{index}\" [{rtl}] \"\" {{ long x = INTVAL (operands[0]); {block} }})\n"
        );
        c += &format!("static const char *f{index} (long x) {{ {block} }}\n");
        calls.extend(
            INPUTS
                .iter()
                .map(|input| format!("printf (\"\\t%s\\n\", f{index} ({:#x}));", *input as u64)),
        );
    }
    let folder = Folder::with(&[
        ("cpu.md", &description),
        ("blocks.c", &format!("{c}int main (void) {{ {calls} }}")),
    ]);
    // Signed arithmetic wraps around in the translation, as it does in a GCC built without sanitizers.
    Outcome::of(
        Command::new("gcc")
            .current_dir(folder.path())
            .args(["-w", "-fwrapv", "blocks.c", "-o", "blocks"]),
    )
    .success();
    let expected = Outcome::of(&mut Command::new(folder.path().join("blocks"))).success();

    folder.machdesc(&["generate", "cpu.md", "--only", "output", "--out-dir", "."]).success();
    let skeleton =
        folder.machdesc(&["hooks", "cpu.md", "--only", "output", "--skeleton", "Port"]).success();
    assert!(!skeleton.contains("not translated"), "{skeleton}");
    let translated = folder.compile_and_run(&format!(
        r#"include!("machine.rs"); struct Port; {skeleton}
        fn main() {{
            let layout = rt::Layout {{ pointer_mode: mode::SI, word_mode: mode::SI, first_pseudo_register: 8, stack_pointer: 7, big_endian: false, dialect: None }};
            let cx = Machine::new(Port, Options::default(), layout);
            for (index, input) in (0..{}).flat_map(|index| {INPUTS:?}.map(|input: i64| (index, input))) {{
                let found = cx.recognize(cx.read(&format!("(unspec [(const_int {{input}})] {{index}})")).unwrap()).unwrap();
                print!("{{}}", cx.assembly(rt::Rtx::NIL, &found, 0).unwrap());
            }}
        }}"#,
        blocks.len()
    ));
    assert_eq!(translated.lines().count(), blocks.len() * INPUTS.len());
    for (index, (ours, theirs)) in translated.lines().zip(expected.lines()).enumerate() {
        assert_eq!(
            ours,
            theirs,
            "for x = {} in {}",
            INPUTS[index % INPUTS.len()],
            blocks[index / INPUTS.len()]
        );
    }
}

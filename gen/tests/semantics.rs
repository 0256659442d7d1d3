//! Translated C++ gives what g++ does, as generated Rust and in the interpreter.

mod support;

use std::fmt::Write;
use std::process::Command;

use support::{Folder, Outcome, Random, has_program};

const HEADER: &str = "enum big { SMALL = 1, BIG = 0x80000000 };
enum flags { F1 = 1U << 0, F31 = 1U << 31 };
enum tiny : unsigned char { T0, T1 = 200 };
enum wide { W = 1UL << 40 };
enum negative { LEAST = -3, MOST = 9 };
";
const INPUTS: &[i64] = &[0, 1, -1, 5, 200, -129, 0x7fff_ffff, 0x1234_5678_9abc, i64::MIN + 1];

/// Each sets `r` from `x`, which are `long`.
const CASES: &[&str] = &[
    "r = x & ~BIG;",
    "r = x & ~F1;",
    "r = -F31;",
    "big e = (big) (x & 0x80000001); r = e;",
    "big e = BIG; r = e > SMALL;",
    "wide w = W; r = w;",
    "tiny t = (tiny) x; r = t;",
    "r = sizeof (tiny) + 10 * sizeof ('a');",
    "r = (SMALL - 2) < 0;",
    r#"r = strlen ("a\0b") + 10 * strlen ("\xe9") + 100 * sizeof ("\xe9");"#,
    r#"r = "\xe9z"[1] + "\377"[0];"#,
    "r = abs ((int) x) - 1u;",
    "int a[2] = { 1, 2 }; int *p = a + 2; r = p ? 1 : 0;",
    "int a[3] = { 1, 2, 3 }; int *p = a + 2; int k = (x & 1) - 2; r = p[k];",
    "int m[2][2] = { 1, 2 }; r = m[0][1];",
    r#"char s[8]; const char *p = x ? s : "q"; strcpy (s, "abc"); r = strlen (p);"#,
    "long &q = r; q = 4;",
    "int i = 0; again: r += i; if (++i < (x & 7)) goto again;",
    "if (x & 1) goto inner; for (r = 5; r < 9; r++) { x >>= 1; inner: r += x & 1; }",
    "switch (x & 3) { case 0: r = 1; if (x) { case 1: r += 10; break; } default: r += 100; goto out; } r *= 2; out:;",
    "struct { unsigned a : 3; int b : 5; long c; } s = { 1, 2 }; s.a = x; s.b += x; r = s.a - 8 + s.b * 100 + s.c;",
    "struct P { int x, y = 7; int sum () const { return x + y; } }; P p { (int) x }, q = p; q.y++; r = p.sum () - q.sum ();",
    "struct B { long v; B (long v) : v (v) {} }; struct D : B { D () : B (3) {} D &operator+= (long n) { v += n; return *this; } } d; (d += x) += 2; r = d.v;",
    "union { unsigned long all; unsigned char part[8]; } u; u.all = x; r = u.part[1];",
    "long k = 2; auto by_value = [=] (long n) { return n + k; }; auto add = [&] (long n) { r += n * k; }; k = 3; add (by_value (x & 15));",
    "short all[] = { 3, (short) x, 5 }; for (auto &each : all) each *= 2; for (int each : all) r = r * 3 + each;",
    "struct C { long v; C *self; C (long v) : v (v), self (this) {} C (const C &); }; C all[2] = { C (x), C (2) }; r = all[0].v + (all[1].self == all + 1);",
    "long a = x, b = 4; std::swap (a, b); r = std::max (a, b) ^ (x ?: 9);",
    r#"const char *s = "one,two"; r = strchr (s, ',') - s + (strcmp (s + 4, "two") == 0) * 10 + (strchr (s, 'z') == 0) * 100;"#,
];

/// The same, but for these the interpreter needs a port that has started.
const LASTING_CASES: &[&str] = &[
    "static char b[8]; r = b[0]; b[0] = 1;",
    "static long sum = 10; r = sum += x & 255;",
    r#"static const char *last = "first"; r = last[0]; last = "again";"#,
    "static int first = x & 63; r = first;",
    r#"char s[40]; sprintf (s, "%+05d %hx %.2s %td", 1, (short) -1, "efgh", x); r = s[0] + strlen (s);"#,
    r#"static char s[4]; r = snprintf (s, sizeof s, "%ld", x) * 100 + strlen (s);"#,
];

fn conversion(random: &mut Random) -> String {
    let (width, argument) = random.pick(&[("", ""), ("7", ""), ("*", "-6, "), ("12", "")]);
    let precision = random.pick(&["", "", ".0", ".2", ".9"]);
    if random.below(5) == 0 {
        return format!(r#""%{}{width}{precision}s", {argument}"text""#, random.pick(&["", "-"]));
    }
    let flags: String =
        (0..random.below(3)).map(|_| random.pick(&["-", "+", " ", "#", "0"])).collect();
    let (size, ty) =
        random.pick(&[("", "int"), ("h", "int"), ("hh", "int"), ("l", "long"), ("z", "long")]);
    format!(
        r#""<%{flags}{width}{precision}{size}{}%%>", {argument}({ty}) x"#,
        random.pick(&["d", "i", "u", "o", "x", "X"])
    )
}

/// Steps on arrays, pointers, a struct and enums, and with `lasts` on statics and formats too.
fn random_case(random: &mut Random, lasts: bool) -> String {
    let types = ["signed char", "unsigned short", "int", "unsigned", "long", "bool"];
    let (element, member, storage) =
        (random.pick(&types), random.pick(&types), if lasts { "static" } else { "" });
    let mut text = format!(
        "{storage} {element} a[3][2] = {{ {{ 1 }}, 1, 0 }}; {element} *p = a[1]; {storage} struct {{ {member} m; char s[48]; }} t = {{ 1, \"ab\" }};"
    );
    for _ in 0..6 {
        let value = random.pick(&[
            "x",
            "r",
            "*p",
            "p[-1]",
            "t.m",
            "t.s[1]",
            "~F1",
            "-BIG",
            "T1",
            "W",
            "LEAST",
            "(tiny) x",
            "(p - a[0])",
            "strlen (t.s)",
        ]);
        let op = random.pick(&["+", "-", "^", "*", "<", "|"]);
        text += &match random.below(if lasts { 8 } else { 6 }) {
            0 => format!(" p = &a[1][0] + ({value} & 3);"),
            1 => format!(" *p += {value};"),
            2 => format!(" t.m = {value} {op} a[2][r & 1];"),
            3 => format!(
                " {{ auto u = t; u.s[0] = 'a' + ({value} & 7); strcpy (t.s, u.s + (r & 1)); strcat (t.s, \"c\"); t.s[9] = 0; }}"
            ),
            4 | 5 => format!(
                " r = r * 3 + ({value} {op} {});",
                random.pick(&["x", "F31", "SMALL", "MOST", "1u"])
            ),
            _ => format!(
                " {{ char s[48]; sprintf (s, {}); for (char *c = s; *c; c++) r = r * 31 + *c; }}",
                conversion(random)
            ),
        };
    }
    text + " r += *p + t.m;"
}

/// A line for each input of each case.
fn by_gxx(cases: &[String]) -> String {
    let mut text = format!(
        "#include <algorithm>\n#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n{HEADER}int main () {{\n"
    );
    let inputs: Vec<String> = INPUTS.iter().map(|input| format!("{input}L")).collect();
    for case in cases {
        _ = writeln!(
            text,
            "for (long x : {{ {} }}) printf (\"%ld\\n\", [] (long x) {{ long r = 0; {{ {case} }} return r; }} (x));",
            inputs.join(", ")
        );
    }
    let folder = Folder::with(&[("cases.cc", &(text + "}"))]);
    Outcome::of(
        Command::new("g++")
            .current_dir(folder.path())
            .args(["-w", "-fwrapv", "cases.cc", "-o", "cases"]),
    )
    .success();
    Outcome::of(&mut Command::new(folder.path().join("cases"))).success()
}

#[track_caller]
fn assert_agree(cases: &[String], ours: &[&str]) {
    let expected = by_gxx(cases);
    let expected: Vec<&str> = expected.lines().collect();
    assert_eq!(ours.len(), expected.len());
    for (case, (ours, expected)) in
        cases.iter().zip(ours.chunks(INPUTS.len()).zip(expected.chunks(INPUTS.len())))
    {
        assert_eq!(ours, expected, "{case}");
    }
}

fn cases(lasts: bool) -> Vec<String> {
    let mut random = Random::seeded(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let written =
        CASES.iter().chain(LASTING_CASES.iter().filter(|_| lasts)).map(|&case| case.into());
    written.chain((0..40).map(|index| random_case(&mut random, lasts && index % 4 > 0))).collect()
}

fn pattern(index: usize, operand: &str) -> String {
    format!("(unspec [{operand}] {index})")
}

const OPERAND: &str = "(match_operand 0 \"const_int_operand\")";

#[test]
fn generated_rust_agrees_with_gxx() {
    if !has_program("g++") {
        return;
    }
    let (cases, mut description) = (cases(true), String::new());
    for (index, case) in cases.iter().enumerate() {
        _ = writeln!(
            description,
            "(define_insn \"*i{index}\" [{}] \"\" {{ long x = INTVAL (operands[0]), r = 0; static char out[24]; {{ {} }} sprintf (out, \"%ld\", r); return out; }})",
            pattern(index, OPERAND),
            case.replace('\\', "\\\\")
        );
    }
    let folder = Folder::with(&[("cpu.md", &description), ("cpu.h", HEADER)]);
    let flags = ["cpu.md", "--header", "cpu.h"];
    let listed = folder.machdesc(&[&["hooks", "--format", "json"], &flags[..]].concat()).success();
    assert!(!listed.contains("fragment"), "{listed}");
    folder.machdesc(&[&["generate", "--out-dir", "."], &flags[..]].concat()).success();
    let skeleton =
        folder.machdesc(&[&["hooks", "--skeleton", "Cpu"], &flags[..]].concat()).success();
    let printed = folder.compile_and_run(&format!(
        r#"include!("machine.rs");
        struct Cpu;
        {}
        fn main() {{
            let layout = rt::Layout {{ pointer_mode: mode::DI, word_mode: mode::DI, first_pseudo_register: 1, stack_pointer: 0, big_endian: false, dialect: None }};
            let cx = Machine::new(Cpu, Options::default(), layout);
            for index in 0..{} {{
                for input in {INPUTS:?} as [i64; {}] {{
                    let x = cx.read(&format!("(unspec [(const_int {{input}})] {{index}})")).unwrap();
                    print!("{{}}", cx.assembly(rt::Rtx::NIL, &cx.recognize(x).unwrap(), 0).unwrap());
                }}
            }}
        }}"#,
        skeleton.replace("unimplemented!(\"is_legitimate_constant\")", "true"),
        cases.len(),
        INPUTS.len()
    ));
    assert_agree(&cases, &printed.split_whitespace().collect::<Vec<_>>());
}

#[test]
fn the_interpreter_agrees_with_gxx() {
    if !has_program("g++") {
        return;
    }
    // A `goto` cannot stand in an expression.
    let cases: Vec<String> =
        cases(false).into_iter().filter(|case| !case.contains("goto")).collect();
    let (mut description, mut insns) =
        (String::from("(define_attr \"result\" \"\" (const_int 0))\n"), String::new());
    for (index, case) in cases.iter().enumerate() {
        let value = format!("({{ long x = INTVAL (operands[0]), r = 0; {{ {case} }} r; }})");
        let value = value.replace('\\', "\\\\").replace('"', "\\\"");
        _ = writeln!(
            description,
            "(define_insn \"*i{index}\" [{}] \"\" \"\" [(set (attr \"result\") (symbol_ref \"{value}\"))])",
            pattern(index, OPERAND)
        );
        for input in INPUTS {
            _ = writeln!(
                insns,
                "(insn 1 0 0 {} -1 (nil))",
                pattern(index, &format!("(const_int {input})"))
            );
        }
    }
    let folder =
        Folder::with(&[("cpu.md", &description), ("cpu.h", HEADER), ("insns.rtl", &insns)]);
    let printed = folder
        .machdesc(&["attributes", "cpu.md", "--header", "cpu.h", "--rtl", "insns.rtl"])
        .success();
    let results = printed.lines().map(|line| line.rsplit('=').next().unwrap());
    assert_agree(&cases, &results.collect::<Vec<_>>());
}

#[test]
fn a_condition_folds_with_the_type_of_its_enum() {
    let description = "(define_insn \"a\" [(const_int 0)] \"B0 > -1\" \"x\")\n(define_insn \"b\" [(const_int 1)] \"B0 + B0 == 0\" \"x\")";
    let folder =
        Folder::with(&[("cpu.md", description), ("cpu.h", "enum big { B0 = 0x80000000u };")]);
    let printed = folder.machdesc(&["genconditions", "cpu.md", "--header", "cpu.h"]).success();
    assert!(
        printed.contains("(0 \"B0 > -1\")") && printed.contains("(1 \"B0 + B0 == 0\")"),
        "{printed}"
    );
}

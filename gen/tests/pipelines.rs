//! Automata, latencies and charts, through the program and through generated code.

mod support;

use std::collections::HashSet;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::Folder;

/// `forms`, and an insn reservation for each name and expression.
fn description(forms: &str, reservations: &[(&str, &str)]) -> Folder {
    let define = |(name, units): &(&str, &str)| {
        format!("(define_insn_reservation \"{name}\" 1 (const_int 1) \"{units}\")\n")
    };
    let text = format!("{forms}\n{}", reservations.iter().map(define).collect::<String>());
    Folder::with(&[("cpu.md", &text)])
}

/// The issue cycles of `sequences`, which must be the same with tables and without.
#[track_caller]
fn cycles(folder: &Folder, sequences: &str) -> String {
    folder.write("list", sequences);
    let [built, on_demand] = ["2000", "0"].map(|budget| {
        let arguments = ["pipeline", "cpu.md", "--sequences", "list", "--state-budget", budget];
        folder.machdesc(&arguments).success()
    });
    assert_eq!(built, on_demand);
    built.trim_end().to_owned()
}

fn faults(text: &str) -> String {
    Folder::with(&[("cpu.md", text)]).machdesc(&["genautomata", "cpu.md"]).failure()
}

const TWO_UNITS: &str = r#"(define_cpu_unit "a,b")"#;

#[test]
fn operators_bind_as_in_gcc() {
    let folder = description(
        r#"(define_cpu_unit "a,b,c") (define_reservation "both" "a+b")"#,
        &[("x", "both|c, nothing, b*2"), ("a", "a"), ("b", "b"), ("c", "c")],
    );
    assert_eq!(cycles(&folder, "x c a\nx x\na x c\nx b b\n\nc"), "0 0 1\n0 2\n0 0 1\n0 1 4\n\n0");
}

#[test]
fn the_first_alternative_is_taken_unless_ndfa_is_on() {
    let reservations = [("any", "a|b"), ("a", "a")];
    assert_eq!(cycles(&description(TWO_UNITS, &reservations), "any a a"), "0 1 2");
    let ndfa = format!("{TWO_UNITS} (automata_option \"ndfa\")");
    assert_eq!(cycles(&description(&ndfa, &reservations), "any a a"), "0 0 1");
}

#[test]
fn under_collapse_no_cycle_ends_on_an_open_choice() {
    let forms =
        format!("{TWO_UNITS} (automata_option \"ndfa\") (automata_option \"collapse-ndfa\")");
    let folder = description(&forms, &[("any", "a|b"), ("a", "a"), ("both", "a+b")]);
    assert_eq!(cycles(&folder, "any both a both"), "0 never 0 1");
}

#[test]
fn sets_relate_the_units_of_one_cycle() {
    let with = |set: &str, sequences| {
        let forms = format!("(define_cpu_unit \"a,b,c\") {set}");
        let reservations = [("a", "a"), ("b", "b"), ("c", "c"), ("ab", "a+b")];
        cycles(&description(&forms, &reservations), sequences)
    };
    assert_eq!(with(r#"(exclusion_set "a" "c")"#, "a c a b"), "0 1 2 2");
    assert_eq!(with(r#"(presence_set "c" "a b")"#, "a c b c c"), "0 never 0 0 never");
    assert_eq!(with(r#"(final_presence_set "b" "a")"#, "b ab"), "never 0");
    assert_eq!(with(r#"(absence_set "a" "b, c")"#, "a c\nc a\nab"), "0 0\n0 1\n0");
    assert_eq!(with(r#"(absence_set "a" "b c")"#, "c a\nb c a"), "0 0\n0 0 1");
    assert_eq!(with(r#"(final_absence_set "a" "b c")"#, "c a\nc ab"), "0 0\n0 1");
}

#[test]
fn too_many_states_are_left_for_run_time() {
    let names = ["u", "v", "w", "x", "y", "z"].map(|unit| (unit, format!("{unit}*30")));
    let reservations: Vec<_> = names.iter().map(|(name, units)| (*name, units.as_str())).collect();
    let folder = description(r#"(define_cpu_unit "u,v,w,x,y,z")"#, &reservations);
    assert_snapshot!(folder.machdesc(&["genautomata", "cpu.md", "--stats"]).success(), @r"
    automaton  units  states     bytes
    pipeline   6      on demand  374
    ");
    assert_snapshot!(folder.machdesc(&["genautomata", "cpu.md", "--dot"]).failure(), @r"
    error: `pipeline` has too many states to draw
     |
     = help: raise `--state-budget`, or split it into several automata
    ");
    assert_eq!(cycles(&folder, "u v u w w z v"), "0 0 30 30 60 60 60");
}

#[test]
fn equal_states_are_merged() {
    let folder = description(TWO_UNITS, &[("any", "(a|b)*2")]);
    assert_snapshot!(folder.machdesc(&["genautomata", "cpu.md", "--stats"]).success(), @r"
    automaton  units  states  bytes
    pipeline   2      6       25
    ");
    let folder = description(TWO_UNITS, &[("any", "a|b"), ("<b>&amp;", "a+b")]);
    assert_snapshot!(folder.machdesc(&["genautomata", "cpu.md", "--dot"]).success(), @r#"
    digraph "pipeline" {
      // State 0 is the empty pipeline. A dashed edge is the passing of a cycle.
      node [shape=circle];
      0 [shape=doublecircle];
      0 -> 0 [style=dashed];
      0 -> 1 [label="any"];
      0 -> 2 [label="<b>&amp;amp;"];
      1 -> 0 [style=dashed];
      1 -> 2 [label="any"];
      2 -> 0 [style=dashed];
    }
    "#);
}

const MODEL: &str = r#"
(define_attr "cpu" "small,large,other" (const (symbol_ref "cpu")))
(define_attr "type" "alu,mul,load" (const_string "alu"))
(define_automaton "core,long")
(define_cpu_unit "first,second" "core")
(define_query_cpu_unit "multiplier" "long")
(define_insn_reservation "alu" 1 (and (eq_attr "cpu" "small,large") (eq_attr "type" "alu")) "first|second")
(define_insn_reservation "mul" 3 (and (eq_attr "cpu" "large") (eq_attr "type" "mul")) "first, multiplier*2")
(define_insn_reservation "load_<b>" 4 (and (eq_attr "cpu" "large") (eq_attr "type" "load")) "second")
(define_bypass 2 "mul,load*" "alu")
(define_bypass 1 "mul" "[a-m]??" "accumulates")
"#;

#[test]
fn a_guarded_bypass_comes_before_a_plain_one() {
    let folder =
        Folder::with(&[("cpu.md", MODEL), ("list", "mul alu\nmul mul\nload_<b> alu\nalu mul")]);
    let arguments = ["pipeline", "cpu.md", "--latencies", "list", "--guard", "accumulates"];
    assert_eq!(folder.machdesc(&arguments[..4]).success(), "2\n3\n2\n1\n");
    assert_eq!(folder.machdesc(&arguments).success(), "1\n1\n2\n1\n");
}

#[test]
fn the_cpus_are_listed_and_a_sequence_is_charted() {
    let folder = Folder::with(&[("cpu.md", MODEL)]);
    assert_snapshot!(folder.machdesc(&["pipeline", "cpu.md"]).success(), @r"
    cpu = small
      reservation  latency  units
      alu          1        first|second

    cpu = large
      reservation  latency  units
      alu          1        first|second
      mul          3        first, multiplier*2
      load_<b>     4        second

    cpu = other
      no reservations
    ");
    let chart = ["pipeline", "cpu.md", "--chart", "mul, alu mul load_<b>", "--html"];
    assert_snapshot!(folder.machdesc(&chart[..4]).success(), @r"
    cycle  issues             first  second  multiplier  stall
    0      1 mul, 2 alu       1      2       .           3 waits for first, multiplier
    1                         .      .       1           3 waits for multiplier
    2      3 mul, 4 load_<b>  3      4       1
    3                         .      .       3
    4                         .      .       3
    last issue in cycle 2; cycles without one before it: 1
    ");
    let page = folder.machdesc(&chart).success();
    assert!(
        page.contains("3 waits for multiplier") && page.contains("4 load_&#60;b&#62;"),
        "{page}"
    );
    assert_snapshot!(folder.machdesc(&["pipeline", "cpu.md", "--chart", "alu mull"]).failure(), @r"
    error: unknown insn reservation `mull`
     --> <command line>:1:5
      |
    1 | alu mull
      |     ^^^^
      |
      = help: did you mean `mul`?
    ");
}

#[test]
fn generated_automata_issue_answer_queries_and_go_back() {
    let folder = Folder::with(&[("cpu.md", MODEL)]);
    let [built, on_demand] = ["2000", "0"]
        .map(|it| folder.machdesc(&["genautomata", "cpu.md", "--state-budget", it]).success());
    folder.write("built.rs", built);
    folder.write("on_demand.rs", on_demand);
    let output = folder.compile_and_run(
        r#"
        mod built;
        mod on_demand;
        use built::{query_unit::MULTIPLIER, reservation::*};
        fn main() {
            for tables in [built::pipeline_tables(), on_demand::pipeline_tables()] {
                let mut state = machdesc_rt::pipeline::State::new(&tables);
                print!("{:?} ", [state.issue(MUL), state.issue(MUL), state.is_reserved(MULTIPLIER)]);
                let saved = state.snapshot();
                state.advance();
                print!("{} {:?} ", state.is_reserved(MULTIPLIER), state.min_issue_delay(MUL));
                state.restore(&saved);
                print!("{:?} {:?} ", state.min_issue_delay(MUL), state.min_issue_delay(ALU));
                state.reset();
                println!("{} {}", state.can_issue(MUL), tables.max_latency(MUL));
            }
        }"#,
    );
    assert_eq!(output, "[true, false, false] true Some(1) Some(2) Some(0) true 3\n".repeat(2));
}

#[test]
fn faults_in_units_and_sets_are_all_reported() {
    assert_snapshot!(faults(r#"(automata_option "nfda")
(define_automaton "core,long,core")
(define_cpu_unit "a,b,a" "core")
(define_cpu_unit "c" "long")
(define_cpu_unit "d" "lonk")
(define_cpu_unit "e")
(exclusion_set "a" "a,c,f")
(final_absence_set "a" "b")
(define_insn_reservation "x" -1 (const_int 1) "a+b,c,d")
"#), @r#"
    error: unknown automata option `nfda`
     --> cpu.md:1:19
      |
    1 | (automata_option "nfda")
      |                   ^^^^
      |
      = help: did you mean `ndfa`?

    error: the automaton `core` is defined twice
     --> cpu.md:2:30
      |
    2 | (define_automaton "core,long,core")
      |                    ----      ^^^^
      |                    |
      |                    first defined here
      |
      = note: `(automata_option "w")` makes this a warning

    error: the unit `a` is defined twice
     --> cpu.md:3:23
      |
    3 | (define_cpu_unit "a,b,a" "core")
      |                   -   ^
      |                   |
      |                   first defined here

    error: unknown automaton `lonk`
     --> cpu.md:5:23
      |
    5 | (define_cpu_unit "d" "lonk")
      |                       ^^^^
      |
      = help: did you mean `long`?

    error: these units name no automaton
     --> cpu.md:6:1
      |
    6 | (define_cpu_unit "e")
      | ^^^^^^^^^^^^^^^^^^^^^
      |
      = note: once there is a `define_automaton`, every unit needs one

    error: unknown unit `f`
     --> cpu.md:7:25
      |
    7 | (exclusion_set "a" "a,c,f")
      |                         ^

    error: `a` cannot exclude itself
     --> cpu.md:7:21
      |
    7 | (exclusion_set "a" "a,c,f")
      |                     ^

    error: `a` and `c` are in different automata
     --> cpu.md:7:23
      |
    7 | (exclusion_set "a" "a,c,f")
      |                       ^
      |
      = note: a set can only relate units of one automaton

    error: a latency cannot be -1
     --> cpu.md:9:30
      |
    9 | (define_insn_reservation "x" -1 (const_int 1) "a+b,c,d")
      |                              ^^

    error: no reservation uses `e`
     --> cpu.md:6:19
      |
    6 | (define_cpu_unit "e")
      |                   ^
      |
      = note: `(automata_option "w")` makes this a warning

    error: `x` can never issue
     --> cpu.md:9:27
      |
    9 | (define_insn_reservation "x" -1 (const_int 1) "a+b,c,d")
      |                           ^
      |
      = note: the presence and absence sets of its units cannot be met
      = note: `(automata_option "w")` makes this a warning
    "#);
}

#[test]
fn faults_in_reservations_and_bypasses_are_all_reported() {
    assert_snapshot!(faults(r#"(define_cpu_unit "adder,b")
(define_reservation "p" "b,q")
(define_reservation "q" "(p|b)")
(define_insn_reservation "w" 1 (const_int 1) "addr,b*1")
(define_insn_reservation "x" 1 (const_int 1) "(adder|b)*40")
(define_insn_reservation "y" 1 (const_int 1) "(b,")
(define_insn_reservation "y" 1 (const_int 1) "b,,b")
(define_bypass 1 "x" "y,z*")
(define_bypass 2 "?" "y")
"#), @r#"
    error: the insn reservation `y` is defined twice
     --> cpu.md:7:27
      |
    6 | (define_insn_reservation "y" 1 (const_int 1) "(b,")
      |                           - first defined here
    7 | (define_insn_reservation "y" 1 (const_int 1) "b,,b")
      |                           ^

    error: `p` contains itself
     --> cpu.md:3:27
      |
    3 | (define_reservation "q" "(p|b)")
      |                           ^
      |
      = note: the cycle is `p` → `q` → `p`

    error: unknown unit or reservation `addr`
     --> cpu.md:4:47
      |
    4 | (define_insn_reservation "w" 1 (const_int 1) "addr,b*1")
      |                                               ^^^^
      |
      = help: did you mean `adder`?

    error: expected a count of 2 or more, not `1`
     --> cpu.md:4:54
      |
    4 | (define_insn_reservation "w" 1 (const_int 1) "addr,b*1")
      |                                                      ^

    error: this reservation is too large
     --> cpu.md:5:47
      |
    5 | (define_insn_reservation "x" 1 (const_int 1) "(adder|b)*40")
      |                                               ^^^^^^^^^^^^
      |
      = note: it may last 4096 cycles, and its alternatives may reserve 1048576 units in all

    error: the parentheses here do not balance
     --> cpu.md:6:47
      |
    6 | (define_insn_reservation "y" 1 (const_int 1) "(b,")
      |                                               ^^^

    error: a unit is missing in this reservation
     --> cpu.md:7:47
      |
    7 | (define_insn_reservation "y" 1 (const_int 1) "b,,b")
      |                                               ^^^^

    error: no insn reservation matches `z*`
     --> cpu.md:8:25
      |
    8 | (define_bypass 1 "x" "y,z*")
      |                         ^^

    error: there is already a bypass from `x` to `y`
     --> cpu.md:9:1
      |
    8 | (define_bypass 1 "x" "y,z*")
      | ---------------------------- this one
    9 | (define_bypass 2 "?" "y")
      | ^^^^^^^^^^^^^^^^^^^^^^^^^
      |
      = note: `(automata_option "w")` makes this a warning
    "#);
}

/// For each reservation, for each step, the units that would do, each a set of bits.
type Steps = Vec<Vec<Vec<u8>>>;

/// Issues on a plain table of cycles and units, with none of the generator's code.
fn simulate(reservations: &Steps, sequence: &[usize], is_ndfa: bool) -> Vec<usize> {
    let (mut tables, mut now) = (HashSet::from([[0u8; 64]]), 0);
    let mut issue = |&insn: &usize| loop {
        let mut next = tables.clone();
        for (cycle, choices) in (now..).zip(&reservations[insn]) {
            let extend = |table: [u8; 64]| {
                let free = choices.iter().filter(move |&&units| table[cycle] & units == 0);
                free.take(if is_ndfa { usize::MAX } else { 1 }).map(move |units| {
                    let mut table = table;
                    table[cycle] |= units;
                    table[..now].fill(0);
                    table
                })
            };
            next = next.into_iter().flat_map(extend).collect();
        }
        if !next.is_empty() {
            tables = next;
            return now;
        }
        now += 1;
    };
    sequence.iter().map(&mut issue).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 40, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn automata_and_charts_agree_with_a_plain_simulation(
        steps in prop::collection::vec(prop::collection::vec(prop::collection::vec(1..8u8, 1..3), 1..4), 3),
        sequence in prop::collection::vec(0..3usize, 12),
        is_ndfa: bool,
    ) {
        let units = |bits: &u8| {
            let names = ["a", "b", "c"].into_iter().enumerate().filter(|it| bits >> it.0 & 1 != 0);
            names.map(|it| it.1).collect::<Vec<_>>().join("+")
        };
        let step = |choices: &Vec<u8>| choices.iter().map(units).collect::<Vec<_>>().join("|");
        let texts: Vec<_> = steps.iter().map(|it| it.iter().map(step).collect::<Vec<_>>().join(",")).collect();
        let names = ["x", "y", "z"];
        let option = if is_ndfa { "ndfa" } else { "v" };
        let forms = format!("(define_cpu_unit \"a,b,c\") (automata_option \"w\") (automata_option \"{option}\")");
        let folder = description(&forms, &names.into_iter().zip(texts.iter().map(|it| &**it)).collect::<Vec<_>>());
        let asked = sequence.iter().map(|&insn| names[insn]).collect::<Vec<_>>().join(" ");

        let expected = simulate(&steps, &sequence, is_ndfa);
        let written: Vec<_> = expected.iter().map(usize::to_string).collect();
        prop_assert_eq!(cycles(&folder, &asked), written.join(" "));
        let chart = folder.machdesc(&["pipeline", "cpu.md", "--chart", &asked]).success();
        let last_issue = format!("last issue in cycle {};", written[11]);
        prop_assert!(chart.contains(&last_issue), "{}", chart);
    }
}

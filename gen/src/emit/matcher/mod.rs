//! The insn matcher and the predicates as code, for those who would rather wait for rustc.
//!
//! It is the [match program](machdesc_rt::recog::program) that the tables run: a function for each
//! fork, leaf and predicate. The slots are their variables, `x0` and so on.

mod share;

use std::collections::BTreeMap;
use std::fmt::Write;

use machdesc_rt::recog::program::{Check, Fork, Instruction, Load, Target};
use machdesc_rt::recog::{Expected, Link, Program, Purpose};
use machdesc_rt::tables::{Predicate, Shape, Step, Test};
use machdesc_rt::{CodeSet, FragmentId, ModeId, Truth};
use rustc_hash::FxHashMap;

use self::share::Share;
use super::{RustFile, Subject};

struct Writer<'a> {
    subject: &'a Subject<'a>,
    program: &'a Program,
    share: Share<'a>,
    /// The expression that runs each test on `frame`.
    calls: &'a FxHashMap<FragmentId, String>,
}

/// Emits `mod matcher`, within `mod fragments`.
pub(super) fn emit(subject: &Subject, calls: &FxHashMap<FragmentId, String>, file: &mut RustFile) {
    let (tables, (generics, machine)) = (&subject.tables, subject.machine_type());
    let program = Program::new(&tables.insn_matcher, tables, &|_| Truth::Unknown, Purpose::Code);
    let writer = Writer { subject, program: &program, share: Share::of(&program, tables), calls };
    let mut function = |attribute: &str, name: String, parameters: &str, body: String| {
        file.verbatim(&format!(
            "\n    {attribute}pub(in super::super) fn {name}{generics}(cx: &{machine}, {parameters}) -> bool {{\n        let rtl = &cx.context.rtl;\n{body}    }}\n"
        ));
    };
    let operands_up_to = |shape: &Shape| match shape {
        Shape::Operand { number, .. } => number + 1,
        _ => 0,
    };
    let most_operands = tables.shapes.iter().map(operands_up_to).max().unwrap_or(0);
    let body = format!(
        "        found.insn = rt::InsnId::NOTHING;
        found.operands[..{most_operands}].fill(rt::Rtx::NIL);
        let words = rtl.words();
        {}\n",
        writer.goto(writer.program.start)
    );
    let parameters = "x0: rt::Rtx, insn: rt::Rtx, found: &mut rt::Match";
    function("#[inline]\n    ", "recognize".into(), parameters, body);
    let body = "        rt::recog::first_in_tables(cx, x0, insn, found)\n";
    function("#[inline(never)]\n    ", "from_tables".into(), parameters, body.into());

    let parameters = |slots: u8| {
        let slots: String = (0..slots).map(|slot| format!(", x{slot}: rt::Rtx")).collect();
        format!("found: &mut rt::Match, words: rt::recog::Words<'_>, insn: rt::Rtx{slots}")
    };
    for (index, fork) in program.forks.iter().enumerate() {
        if !writer.share.has(Target::to_fork(index)) {
            continue;
        }
        function("", format!("fork_{index}"), &parameters(fork.slots), writer.fork(fork));
    }
    for (index, leaf) in program.leaves.iter().enumerate() {
        if !writer.share.has(Target::to_leaf(index)) {
            continue;
        }
        let mut body = String::new();
        writer.instructions(leaf.instructions.start, leaf.instructions.end, 2, &mut body);
        body += "        false\n";
        function("#[inline(never)]\n    ", format!("leaf_{index}"), &parameters(leaf.slots), body);
    }

    for (index, predicate) in tables.predicates.iter().enumerate() {
        let parameters = "op: rt::Rtx, mode: rt::ModeId";
        // The case of a register is small enough to stand wherever the predicate is called.
        let (is_register, holds) = match predicate.takes_any_register() {
            true => (
                "rtl.words().is(op, rt::Code::Reg, mode)",
                "rt::Evaluator::is_operand_register(cx, op).is_sure()".into(),
            ),
            false => ("rtl.is(op, rt::Code::Reg)", writer.test(&predicate.by_code[0])),
        };
        let body = format!(
            "        if {is_register} {{ {holds} }} else {{ predicate_{index}_on_others(cx, op, mode) }}\n"
        );
        function(
            if predicate.by_code[0].parts().is_empty() { "#[inline(always)]\n    " } else { "" },
            format!("predicate_{index}"),
            parameters,
            body,
        );
        function(
            "",
            format!("predicate_{index}_on_others"),
            parameters,
            writer.predicate(predicate),
        );
    }
}

fn follow(path: &[Step], from: &str) -> String {
    path.iter().fold(from.into(), |x, step| match step {
        Step::Field { index } => format!("rtl.exp({x}, {index})"),
        Step::Element { index } => format!("rtl.element(rtl.vector({x}, 0), {index})"),
    })
}

fn has_code(x: &str, codes: CodeSet) -> String {
    let codes: Vec<String> = codes.iter().map(|code| format!("rt::Code::{code:?}")).collect();
    if codes.is_empty() {
        "false".into()
    } else {
        format!("matches!(rtl.code({x}), {})", codes.join(" | "))
    }
}

/// The expression for what `load` leads to.
fn node(Load { from, link, .. }: Load) -> String {
    match link {
        Link::ITSELF => format!("x{from}"),
        Link(offset, kind) => format!("words.follow(x{from}, rt::recog::Link({offset}, {kind}))"),
    }
}

/// The same, after a line in `text` that puts it into its slot if it has one.
fn kept(load: Load, indent: &str, text: &mut String) -> String {
    if load.to == Load::NOT_KEPT {
        return node(load);
    }
    _ = writeln!(text, "{indent}let x{} = {};", load.to, node(load));
    format!("x{}", load.to)
}

impl Writer<'_> {
    fn mode(&self, mode: ModeId) -> String {
        format!("mode::{}", self.subject.api.modes[mode.index()])
    }

    fn goto(&self, target: Target) -> String {
        let Program { forks, leaves, .. } = self.program;
        if target != Target::NOWHERE && !self.share.has(target) {
            return "from_tables(cx, x0, insn, found)".into();
        }
        let (name, slots) = match (forks.get(target.fork()), leaves.get(target.leaf())) {
            (Some(fork), _) => (format!("fork_{}", target.fork()), fork.slots),
            (_, Some(leaf)) => (format!("leaf_{}", target.leaf()), leaf.slots),
            _ => return "false".into(),
        };
        let slots: String = (0..slots).map(|slot| format!(", x{slot}")).collect();
        format!("{name}(cx, found, words, insn{slots})")
    }

    fn fork(&self, Fork { load, offset, shift, mask, branches, .. }: &Fork) -> String {
        let mut text = String::new();
        let x = kept(*load, "        ", &mut text);
        let (mut values, mut otherwise) = (BTreeMap::<String, Vec<String>>::new(), Target::NOWHERE);
        for branch in branches {
            if branch.is_otherwise {
                otherwise = branch.target;
            } else {
                values.entry(self.goto(branch.target)).or_default().push(branch.value.to_string());
            }
        }
        _ = writeln!(text, "        match words.at({x}, {offset}) >> {shift} & {mask:#x} {{");
        for (call, values) in values {
            _ = writeln!(text, "            {} => {call},", values.join(" | "));
        }
        text + &format!("            _ => {},\n        }}\n", self.goto(otherwise))
    }

    /// Writes the trees of instructions from `at` to `end`, each as an `if`.
    fn instructions(&self, mut at: u32, end: u32, depth: usize, text: &mut String) {
        let indent = "    ".repeat(depth.min(16));
        while at < end {
            let Instruction { check, otherwise } = &self.program.instructions[at as usize];
            if let Some(test) = self.check(check, &indent, text) {
                _ = writeln!(text, "{indent}if {test} {{");
                self.instructions(at + 1, *otherwise, depth + 1, text);
                _ = writeln!(text, "{indent}}}");
            }
            at = *otherwise;
        }
    }

    /// Writes the statements of `check`, and gives the test under which those that depend on it run.
    fn check(&self, check: &Check, indent: &str, text: &mut String) -> Option<String> {
        Some(match *check {
            Check::Word { load, offset, expected: Expected { mask, bits } } => {
                format!("words.at({}, {offset}) & {mask:#x} == {bits:#x}", kept(load, indent, text))
            }
            Check::HasElements { load, count } => {
                format!("words.at({}, 0) >= {count}", kept(load, indent, text))
            }
            Check::AddsClobbers => return None,
            Check::IsEnabled { condition } => {
                format!("cx.settled[{}] != rt::Truth::No", condition.0)
            }
            Check::Operand { load, mode, predicate: Some(predicate), .. } => {
                format!("predicate_{}(cx, {}, {})", predicate.0, node(load), self.mode(mode))
            }
            Check::Operand { load, .. } => format!("!{}.is_nil()", node(load)),
            Check::Same { operand, duplicate } => {
                format!("rtl.equal({}, {})", node(operand), node(duplicate))
            }
            Check::ByShape { rule } => {
                let call = format!("rt::recog::by_shape(cx, {rule}, x0, insn, found)");
                _ = writeln!(text, "{indent}if {call} {{ return true; }}");
                return None;
            }
            Check::Accept { rule, ref operands } => {
                let rule = &self.program.rules[rule as usize];
                let operands =
                    &self.program.operands[operands.start as usize..operands.end as usize];
                for &(number, load) in operands {
                    _ = writeln!(text, "{indent}found.operands[{number}] = {};", node(load));
                }
                let test = rule.condition.map_or("true".into(), |condition| {
                    self.fragment(condition, "operands: &found.operands, insn")
                });
                let count = operands.iter().map(|operand| operand.0 + 1).max().unwrap_or(0);
                _ = writeln!(
                    text,
                    "{indent}if {test} {{ found.insn = rt::InsnId({}); return true; }}\n{indent}found.operands[..{count}].fill(rt::Rtx::NIL);",
                    rule.pattern
                );
                return None;
            }
        })
    }

    fn fragment(&self, fragment: FragmentId, variables: &str) -> String {
        let Some(call) = self.calls.get(&fragment) else {
            return format!("(cx.settled[{}] == rt::Truth::Yes)", fragment.0);
        };
        format!(
            "{{ let (row, frame) = (0, &rt::Frame {{ {variables}, ..rt::Frame::EMPTY }}); {call} }}"
        )
    }

    fn predicate(&self, predicate: &Predicate) -> String {
        let mut text = String::from(
            "        match rtl.code(op) {\n            rt::Code::Unknown | rt::Code::Reg => false,\n",
        );
        for (code, test) in Predicate::COMMON_CODES.iter().zip(&predicate.by_code).skip(1) {
            _ = writeln!(text, "            rt::Code::{code:?} => {},", self.test(test));
        }
        text + &format!(
            "            _ => {} && {},\n        }}\n",
            has_code("op", predicate.codes),
            self.test(&predicate.test)
        )
    }

    fn test(&self, test: &Test) -> String {
        let joined = |tests: &[Test], operator, empty: &str| match tests {
            [] => empty.to_owned(),
            _ => format!(
                "({})",
                tests.iter().map(|it| self.test(it)).collect::<Vec<_>>().join(operator)
            ),
        };
        match test {
            Test::All { tests } => joined(tests, " && ", "true"),
            Test::Any { tests } => joined(tests, " || ", "false"),
            Test::Not { test } => format!("!{}", self.test(test)),
            Test::Choose { tests } => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.test(&tests[0]),
                self.test(&tests[1]),
                self.test(&tests[2])
            ),
            Test::Codes { path, codes } => has_code(&follow(path, "op"), *codes),
            Test::Mode { or_modeless: false } => {
                "(mode == mode::VOID || rtl.mode(op) == mode)".into()
            }
            Test::Mode { or_modeless: true } => {
                "(mode == mode::VOID || rtl.mode(op) == mode || rtl.mode(op) == mode::VOID)".into()
            }
            Test::Predicate { predicate, mode: ModeId::VOID } => {
                format!("predicate_{}(cx, op, mode)", predicate.0)
            }
            Test::Predicate { predicate, mode } => {
                format!("predicate_{}(cx, op, {})", predicate.0, self.mode(*mode))
            }
            Test::Fragment { fragment } => format!(
                "(cx.settled[{}] != rt::Truth::No && {})",
                fragment.0,
                self.fragment(*fragment, "op, mode")
            ),
            Test::Standard { test } => format!(
                "rt::operand::passes_standard(cx, rt::tables::StandardTest::{test:?}, op, mode).is_sure()"
            ),
        }
    }
}

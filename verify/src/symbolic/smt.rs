//! Asking a solver, in SMT-LIB, whether a claim can hold.
//!
//! Floating-point operations go to it as unknown functions. So *never* is a proof, but a model
//! must be tried on the real operations.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use machdesc_rt::eval::{Domain, Op, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reply;
use super::terms::{Kind, Terms};
use super::valuation::Valuation;
use crate::Solver;

/// What the solver prints after each answer.
const END: &str = "end-of-answer";

pub(crate) enum Answer<'t> {
    Never,
    Model(Valuation<'t>),
    /// It ran out of time.
    Unknown,
}

/// A solver's process, which is started when it is first needed and again after it hangs.
pub(crate) struct Connection {
    solver: Solver,
    time_limit: Duration,
    process: Option<Process>,
    /// The queries that have no model.
    proved: FxHashSet<String>,
    /// How many queries the process has been asked about the definition in hand.
    pub asked: usize,
    /// How long they have taken, as a multiple of the time limit.
    pub spent: f64,
}

struct Process {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Connection {
    pub fn new(solver: Solver, time_limit: Duration) -> Connection {
        Connection {
            solver,
            time_limit,
            process: None,
            proved: FxHashSet::default(),
            asked: 0,
            spent: 0.0,
        }
    }

    pub fn solve<'t>(&mut self, terms: &'t Terms, claim: Value<'t>) -> io::Result<Answer<'t>> {
        let order = terms.within(&[claim.id()]);
        let query = query(terms, &order);
        if claim.is_false() || self.proved.contains(&query) {
            return Ok(Answer::Never);
        }
        self.asked += 1;
        // z3 is slow to reset, and within a scope it must be told to turn terms into bits.
        let check = if self.solver.is_z3 { "(check-sat-using qfufbv)" } else { "(check-sat)" };
        let start = Instant::now();
        let reply = self.exchange(&format!("(pop 1)(push 1)\n{query}{check}"))?;
        self.spent += start.elapsed().div_duration_f64(self.time_limit);
        match reply.as_deref() {
            Some("unsat") => {
                self.proved.insert(query);
                return Ok(Answer::Never);
            }
            Some("sat") => {}
            None | Some("unknown" | "timeout") => return Ok(Answer::Unknown),
            Some(other) => return Err(reply::unexpected(other)),
        }
        let is_unknown =
            |&(_, &id): &(usize, &ValueId)| matches!(terms.node(id).kind, Kind::Unknown(_));
        let unknowns: Vec<(usize, &ValueId)> =
            order.iter().enumerate().filter(is_unknown).collect();
        let mut model = FxHashMap::default();
        if !unknowns.is_empty() {
            let names: String = unknowns.iter().map(|(index, _)| format!(" t{index}")).collect();
            let Some(reply) = self.exchange(&format!("(get-value ({names}))"))? else {
                return Ok(Answer::Unknown);
            };
            let widths: Vec<u32> = unknowns.iter().map(|&(_, &id)| terms.width(id)).collect();
            let values = reply::values(&reply, &widths)?;
            model.extend(unknowns.iter().map(|&(_, &id)| id).zip(values));
        }
        Ok(Answer::Model(Valuation::of_model(terms, model)))
    }

    /// What the solver says to `commands`; `None` if it overstays its time, and is ended.
    fn exchange(&mut self, commands: &str) -> io::Result<Option<String>> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };
        process.input.write_all(format!("{commands}\n(echo \"{END}\")\n").as_bytes())?;
        let mut reply = String::new();
        loop {
            match process.lines.recv_timeout(2 * self.time_limit + Duration::from_secs(5)) {
                Ok(line) if line.contains(END) => break,
                Ok(line) => reply += &line,
                Err(mpsc::RecvTimeoutError::Timeout) => return Ok(None),
                Err(_) => return Err(io::Error::other("it ended without an answer")),
            }
        }
        self.process = Some(process);
        Ok(Some(reply))
    }

    fn start(&self) -> io::Result<Process> {
        let mut command = self.solver.command(self.time_limit);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut input = child.stdin.take().expect("the input is piped");
        input.write_all(b"(set-option :produce-models true)(set-logic QF_UFBV)(push 1)\n")?;
        let output = BufReader::new(child.stdout.take().expect("the output is piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Process { child, input, lines })
    }
}

/// Defines each term of `order` as `t` and its position, and asserts the last.
fn query(terms: &Terms, order: &[ValueId]) -> String {
    let names: FxHashMap<ValueId, usize> = order.iter().copied().zip(0..).collect();
    let (mut text, mut functions) = (String::new(), Vec::new());
    for (index, &id) in order.iter().enumerate() {
        let node = terms.node(id);
        let width = node.width;
        let operands: Vec<String> =
            node.operands.iter().map(|id| format!("t{}", names[id])).collect();
        let all = operands.join(" ");
        let body = match node.kind {
            Kind::Constant(ref bits) if width.is_multiple_of(4) => format!("#x{bits:x}"),
            Kind::Constant(ref bits) => format!("((_ extract {} 0) #x{bits:x})", width - 1),
            Kind::Unknown(_) | Kind::Apply(Op::Float(..)) => {
                let sort = |&id: &ValueId| format!("(_ BitVec {})", terms.width(id));
                let sorts: String = node.operands.iter().map(sort).collect();
                let function = (node.kind.clone(), format!("({sorts}) (_ BitVec {width})"));
                let number = functions.iter().position(|known| *known == function);
                let number = number.unwrap_or_else(|| {
                    _ = writeln!(text, "(declare-fun f{} {})", functions.len(), function.1);
                    functions.push(function);
                    functions.len() - 1
                });
                if all.is_empty() { format!("f{number}") } else { format!("(f{number} {all})") }
            }
            Kind::Apply(Op::Equal) => format!("(ite (= {all}) #b1 #b0)"),
            Kind::Apply(Op::Below) => format!("(ite (bvult {all}) #b1 #b0)"),
            Kind::Apply(Op::Less) => format!("(ite (bvslt {all}) #b1 #b0)"),
            Kind::Apply(Op::Select) => {
                format!("(ite (= {} #b1) {} {})", operands[0], operands[1], operands[2])
            }
            Kind::Apply(Op::Extract { low, .. }) => {
                format!("((_ extract {} {low}) {all})", low + width - 1)
            }
            Kind::Apply(Op::SignExtend(_)) => {
                format!("((_ sign_extend {}) {all})", width - terms.width(node.operands[0]))
            }
            Kind::Apply(op) => format!("({} {all})", name(op)),
        };
        _ = writeln!(text, "(define-fun t{index} () (_ BitVec {width}) {body})");
    }
    text + &format!("(assert (= t{} #b1))\n", order.len() - 1)
}

fn name(op: Op) -> &'static str {
    match op {
        Op::Not => "bvnot",
        Op::And => "bvand",
        Op::Or => "bvor",
        Op::Xor => "bvxor",
        Op::Add => "bvadd",
        Op::Subtract => "bvsub",
        Op::Multiply => "bvmul",
        Op::Divide => "bvudiv",
        Op::Remainder => "bvurem",
        Op::SignedDivide => "bvsdiv",
        Op::SignedRemainder => "bvsrem",
        Op::ShiftLeft => "bvshl",
        Op::ShiftRight => "bvlshr",
        Op::SignedShiftRight => "bvashr",
        Op::Concat => "concat",
        _ => unreachable!("{op:?} has no name in SMT-LIB"),
    }
}

#[cfg(test)]
mod tests {
    use machdesc_rt::eval::Bits;

    use super::*;
    use crate::random::Random;
    use crate::symbolic::Symbol;

    /// A random term over two registers, and its value if they hold `inputs`.
    fn term<'t>(
        terms: &'t Terms,
        inputs: &[Bits; 2],
        random: &mut Random,
        depth: u32,
    ) -> (Value<'t>, Bits) {
        if depth == 0 {
            let (number, bits) = (random.below(3), random.bits(8));
            return match inputs.get(number) {
                Some(input) => {
                    (terms.unknown(Symbol::Register(number as u32), &[], 8), input.clone())
                }
                None => (Value::constant(terms, bits.clone()), bits),
            };
        }
        let mut operand = || {
            let depth = random.below(depth as usize) as u32;
            term(terms, inputs, random, depth)
        };
        let ((a, x), (b, y)) = (operand(), operand());
        let both = |op: Op, (a, x): (Value<'t>, Bits), rest: &[(Value<'t>, Bits)]| {
            let values: Vec<Value<'t>> = rest.iter().map(|operand| operand.0).collect();
            let bits: Vec<&Bits> =
                [&x].into_iter().chain(rest.iter().map(|operand| &operand.1)).collect();
            (a.apply(op, &values), op.fold(&bits))
        };
        use Op::*;
        let ops = [
            And,
            Or,
            Xor,
            Add,
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            SignedDivide,
            SignedRemainder,
            ShiftLeft,
            ShiftRight,
            SignedShiftRight,
            Equal,
            Below,
            Less,
            Concat,
            Concat,
            Not,
        ];
        let (first, second) = ((a, x), (b, y));
        let cut = Extract { low: 4 * random.below(3) as u32, width: 8 };
        match random.pick(&ops).unwrap() {
            Not => both(Not, both(cut, both(SignExtend(16), first, &[]), &[]), &[]),
            Concat => both(cut, both(Concat, first, &[second]), &[]),
            op @ (Equal | Below | Less) => both(
                Select,
                both(op, first.clone(), std::slice::from_ref(&second)),
                &[first, second],
            ),
            op => both(op, first, &[second]),
        }
    }

    #[test]
    fn terms_mean_the_same_when_simplified_and_to_the_solver() {
        let mut connection = Solver::find().map(|it| Connection::new(it, Duration::from_secs(20)));
        if connection.is_none() {
            eprintln!("skipped in part: neither z3 nor cvc5 is installed");
        }
        let (terms, mut random) = (Terms::default(), Random(1));
        for _ in 0..10 {
            let inputs = [random.bits(8), random.bits(8)];
            let (mut given, mut differs) = (terms.truth(true), terms.truth(false));
            let mut model = FxHashMap::default();
            for (number, input) in (0..).zip(&inputs) {
                let register = terms.unknown(Symbol::Register(number), &[], 8);
                given = given & register.equals(Value::constant(&terms, input.clone()));
                model.insert(register.id(), input.clone());
            }
            let mut valuation = Valuation::of_model(&terms, model);
            for _ in 0..300 {
                let (value, expected) = term(&terms, &inputs, &mut random, 4);
                assert_eq!(valuation.of(value), expected);
                differs = differs | !value.equals(Value::constant(&terms, expected));
            }
            if let Some(connection) = &mut connection {
                assert!(matches!(connection.solve(&terms, given & differs), Ok(Answer::Never)));
                let Ok(Answer::Model(mut found)) = connection.solve(&terms, given) else {
                    panic!()
                };
                assert!(found.holds(given));
            }
        }
    }
}

//! Proves or refutes the splits, peepholes and expanders of a machine description.
//!
//! ```no_run
//! # fn test(machine: &dyn machdesc_rt::Target) {
//! machdesc_verify::verify(machine).assert_none_refuted();
//! # }
//! ```
//!
//! For each definition it makes `instances`, and in a `trial` runs the real fragments on each. The
//! insns before and after are run on a `symbolic` machine, and their `comparison` goes to a solver.
//! The `judge` chooses the instances and gives the [`Verdict`].

mod comparison;
mod guard;
mod instances;
mod judge;
mod meanings;
mod random;
mod run;
mod symbolic;
mod trace;
mod trial;
mod validity;
mod verdict;

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use machdesc_rt::tables::{Body, Tables};
use machdesc_rt::{FragmentId, InsnId, Target};

#[doc(hidden)]
pub use self::guard::guarded;
use self::instances::{Part, meaning};
use self::judge::Judge;
pub use self::meanings::{MeaningError, Meanings};
pub use self::run::Tools;
#[doc(hidden)]
pub use self::run::{Alternative, Runner};
use self::symbolic::Connection;
#[doc(hidden)]
pub use self::symbolic::reply::values as values_in_reply;
#[doc(hidden)]
pub use self::trace::Tracer;
use self::trial::Trial;
pub use self::verdict::{Fault, Refutation, Report, Verdict, summary};

/// Judges every definition of `target`, with z3 or cvc5 if one is installed.
///
/// It uses the target's arena, so any RTL made before is lost.
///
/// # Panics
/// If the solver breaks down.
pub fn verify(target: &dyn Target) -> Report {
    Verifier::new(Solver::find()).verify(target).expect("the solver broke down")
}

/// Assembles and runs instances of each alternative of each `define_insn` of `target`, and holds
/// them to their RTL. An error if one of the `tools` does not work.
///
/// It uses the target's arena, so any RTL made before is lost.
pub fn run_templates(target: &dyn Target, tools: &Tools) -> io::Result<Report> {
    tools.check()?;
    let (subject, alternatives) = (Compiled(target), Alternative::all(target));
    let verdicts = Runner::new(&subject, tools)?.judge(&alternatives)?;
    target.context().start_function();
    let name =
        |it: &Alternative| format!("{}, alternative {}", target.tables()[it.insn].name, it.index);
    Ok(Report { verdicts: alternatives.iter().map(name).zip(verdicts).collect() })
}

/// A program that speaks SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solver {
    program: PathBuf,
    is_z3: bool,
}

impl Solver {
    /// The z3 or cvc5 that `program` is. An error if it does not run, or is neither.
    pub fn at(program: impl Into<PathBuf>) -> io::Result<Solver> {
        let program = program.into();
        let version = Command::new(&program).arg("--version").stdin(Stdio::null()).output()?.stdout;
        let version = String::from_utf8_lossy(&version);
        if !version.contains("Z3") && !version.contains("cvc5") {
            return Err(io::Error::other("it is neither z3 nor cvc5"));
        }
        Ok(Solver { program, is_z3: !version.contains("cvc5") })
    }

    /// z3, or else cvc5, if one is on the `PATH`.
    pub fn find() -> Option<Solver> {
        Solver::at("z3").or_else(|_| Solver::at("cvc5")).ok()
    }

    fn command(&self, time_limit: Duration) -> Command {
        let (mut command, milliseconds) =
            (Command::new(&self.program), time_limit.as_millis().max(1));
        if self.is_z3 {
            command.args(["-in", "-smt2", &format!("-t:{milliseconds}")]);
        } else {
            command.args(["--lang=smt2", "--incremental", &format!("--tlimit-per={milliseconds}")]);
        }
        command
    }
}

/// Something that can be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Definition {
    /// A `define_split`, by its index among them.
    Split(usize),
    /// A `define_peephole2`, by its index among them.
    Peephole(usize),
    /// An expander, or an insn with a standard name.
    Named(InsnId),
}

impl Definition {
    /// The splits, peepholes and expanders of `target`, and those of its insns whose name has a
    /// known meaning.
    pub fn all(target: &dyn Target) -> Vec<Definition> {
        let tables = target.tables();
        let named = (0..tables.insns.len()).map(InsnId::new).filter(|&insn| {
            matches!(tables[insn].body, Body::Expand { .. }) || meaning(target, insn).is_some()
        });
        (0..tables.splits.len())
            .map(Definition::Split)
            .chain((0..tables.peepholes.len()).map(Definition::Peephole))
            .chain(named.map(Definition::Named))
            .collect()
    }

    fn name(self, tables: &Tables) -> String {
        match self {
            Definition::Split(index) => format!("split at {}", tables.splits[index].place),
            Definition::Peephole(index) => format!("peephole at {}", tables.peepholes[index].place),
            Definition::Named(insn) => tables[insn].name.clone(),
        }
    }
}

/// Why a fragment gave no answer.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// It needs something that is not at hand.
    Unknown(String),
    /// It reads an option that has been left open.
    OpenOption,
    /// It stops the compiler.
    Aborts(String),
}

/// A target, and what more an interpreter of fragments can say than a compiled one.
#[doc(hidden)]
#[allow(unused_variables)]
pub trait Subject {
    /// The target.
    fn target(&self) -> &dyn Target;

    /// What it tells of the constants that it reads, if it does.
    fn tracer(&self) -> Option<&Tracer> {
        None
    }

    /// The first obstacle since this was last called.
    fn take_obstacle(&self) -> Option<Obstacle> {
        None
    }

    /// While they are open, an option that has no value yet is unknown. Otherwise it is given one.
    fn leave_options_open(&self, are_open: bool) {}

    /// Whether `condition` holds for any operands, for all that is known. Options that have no
    /// value of their own are set so that it does.
    fn may_hold(&self, condition: Option<FragmentId>) -> bool {
        true
    }

    /// Whether the target's facts are only assumed, so that nothing can be proved of it.
    fn is_guessed(&self) -> bool {
        false
    }

    /// Whether its rewrites may count on what the processor does with a shift by too much. GCC's
    /// ports do, in place of defining `SHIFT_COUNT_TRUNCATED`.
    fn may_mask_counts(&self) -> bool {
        false
    }

    /// Whether the target may say what `clz` and `ctz` give for 0.
    fn defines_zero_counts(&self) -> bool {
        false
    }

    /// Whether options such as `-ffast-math` are in force.
    fn relaxes_floats(&self) -> bool {
        false
    }
}

struct Compiled<'a>(&'a dyn Target);

impl Subject for Compiled<'_> {
    fn target(&self) -> &dyn Target {
        self.0
    }
}

/// Judges definitions, with one solver.
pub struct Verifier {
    solver: Option<Solver>,
    time_limit: Duration,
    meanings: Meanings,
    connection: Option<Connection>,
}

impl Verifier {
    /// With no solver, what is not plainly the same is tested on edge and random values.
    pub fn new(solver: Option<Solver>) -> Verifier {
        let (time_limit, meanings) = (Duration::from_secs(2), Meanings::default());
        Verifier { solver, time_limit, meanings, connection: None }
    }

    /// Gives the solver so long for each query, and not two seconds.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Verifier {
        Verifier { time_limit, connection: None, ..self }
    }

    /// Says what some unspecs compute.
    #[must_use]
    pub fn meanings(self, meanings: Meanings) -> Verifier {
        Verifier { meanings, ..self }
    }

    /// Judges every definition of `target`. An error if the solver breaks down.
    pub fn verify(&mut self, target: &dyn Target) -> io::Result<Report> {
        let mut verdicts = Vec::new();
        for definition in Definition::all(target) {
            verdicts.push((
                definition.name(target.tables()),
                self.judge(&Compiled(target), definition)?,
            ));
        }
        target.context().start_function();
        Ok(Report { verdicts })
    }

    #[doc(hidden)]
    pub fn judge(&mut self, subject: &dyn Subject, definition: Definition) -> io::Result<Verdict> {
        let (target, tables) = (subject.target(), subject.target().tables());
        let of = |rewrite: &machdesc_rt::tables::Rewrite| {
            let patterns = rewrite.from.iter().map(|&shape| Part::of_shape(tables, shape));
            (patterns.collect(), rewrite.preparation.is_none())
        };
        let (patterns, is_plain): (Vec<Part>, bool) = match definition {
            Definition::Split(index) => of(&tables.splits[index]),
            Definition::Peephole(index) => of(&tables.peepholes[index]),
            Definition::Named(insn) => match meaning(target, insn) {
                Some(meaning) => (
                    vec![meaning],
                    !matches!(tables[insn].body, Body::Expand { preparation: Some(_) }),
                ),
                None => {
                    return Ok(Verdict::NotJudged("its name has no meaning that is known".into()));
                }
            },
        };
        if patterns.is_empty() {
            return Ok(Verdict::NoInstance);
        }
        if let (Some(solver), None) = (&self.solver, &self.connection) {
            self.connection = Some(Connection::new(solver.clone(), self.time_limit));
        }
        let own_tracer = Tracer::default();
        let trial = Trial {
            subject,
            definition,
            tracer: subject.tracer().unwrap_or(&own_tracer),
            meanings: &self.meanings,
            solver: self.connection.as_mut(),
            takes_unrecognized: false,
            timeouts: 0,
        };
        Judge::new(trial, &patterns, is_plain).verdict()
    }
}

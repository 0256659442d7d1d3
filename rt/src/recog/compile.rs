//! Makes the [match program](super::program) for a decision tree.
//!
//! 1. From the leaves up, the rules whose condition is false are dropped, and with them each
//!    decision that no longer decides anything.
//! 2. From the root down, each decision that is left gets what is *known* on every way to it: which
//!    paths are in slots, and which bits the forks have seen. The tree shares subtrees, so this is
//!    an intersection.
//! 3. A leaf's rules become lists of checks, less what is known. Each list shares its start with the
//!    one before. Only neighbours share, so the rules keep their order.

use alloc::vec;
use alloc::vec::Vec;

use super::demands::{Bits, Demands, Path, Paths, Structure};
use super::program::{Branch, Check, Fork, Instruction, LIKELY, Leaf, Load, Program, Target};
use crate::rtl::{Expected, Link};
use crate::tables::{Decision, DecisionId, Matcher, Property, Rule, Step, Tables};
use crate::{Code, FragmentId, ModeId, Truth};

/// Forks keep so many nodes at most, and leave the other slots to the rules.
const SLOTS_OF_FORKS: usize = 16;

/// What a program is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To be run.
    Tables,
    /// To become code, which meets the options only when it runs.
    Code,
    /// To list rules. Its leaves have no instructions.
    Listing,
}

/// What holds on every way to a decision.
#[derive(Clone)]
struct Known {
    /// By slot.
    paths: Vec<Path>,
    bits: Vec<Bits>,
}

impl Known {
    fn meet(place: &mut Option<Known>, other: &Known) {
        let Some(own) = place else { return *place = Some(other.clone()) };
        let common = own.paths.iter().zip(&other.paths).take_while(|(a, b)| a == b).count();
        own.paths.truncate(common);
        own.bits.retain(|bits| other.bits.contains(bits));
    }
}

impl Program {
    /// The program for `matcher`, without the rules whose condition is surely false.
    #[doc(hidden)]
    pub fn new(
        matcher: &Matcher,
        tables: &Tables,
        verdict: &dyn Fn(FragmentId) -> Truth,
        purpose: Purpose,
    ) -> Program {
        let truth = |rule: &Rule| rule.condition.map_or(Truth::Yes, verdict);
        let truths: Vec<Truth> = matcher.rules.iter().map(truth).collect();
        let mut compiler = Compiler {
            tables,
            purpose,
            paths: Paths::new(),
            demands: matcher.rules.iter().map(|_| None).collect(),
            program: Program::default(),
        };
        for (rule, truth) in matcher.rules.iter().zip(&truths) {
            let condition = rule.condition.filter(|_| !truth.is_sure());
            compiler.program.rules.push(Rule { condition, ..*rule });
        }
        compiler.decisions(&matcher.decisions, |rule| truths[rule as usize].is_possible());
        compiler.program
    }
}

/// For each decision, the one that stands for it; `None` if it leads to no rule.
fn prune(decisions: &[Decision], is_possible: impl Fn(u32) -> bool) -> Vec<Option<DecisionId>> {
    let mut kept: Vec<Option<DecisionId>> = Vec::with_capacity(decisions.len());
    for (index, decision) in decisions.iter().enumerate() {
        let own = Some(DecisionId::new(index));
        kept.push(match decision {
            Decision::Leaf { rules } => own.filter(|_| rules.iter().any(|&rule| is_possible(rule))),
            // One that only parts some rules from none does what their own checks will.
            Decision::Switch { cases, otherwise, .. } => {
                let branches = cases.iter().map(|case| case.1).chain([*otherwise]);
                let mut targets = branches.filter_map(|target| kept[target.index()]);
                let first = targets.next();
                if targets.all(|target| Some(target) == first) { first } else { own }
            }
        });
    }
    kept
}

struct Compiler<'a> {
    tables: &'a Tables,
    purpose: Purpose,
    paths: Paths,
    /// By rule, once a leaf has it.
    demands: Vec<Option<Option<Demands>>>,
    program: Program,
}

impl Compiler<'_> {
    fn decisions(&mut self, decisions: &[Decision], is_possible: impl Fn(u32) -> bool) {
        let kept = prune(decisions, &is_possible);
        let Some(&Some(root)) = kept.last() else { return };
        let mut known: Vec<Option<Known>> = vec![None; decisions.len()];
        known[root.index()] = Some(Known { paths: vec![Path::ROOT], bits: Vec::new() });

        // Until all are made, a branch of a decision's last fork names a decision.
        let (mut targets, mut unresolved) = (vec![Target::NOWHERE; decisions.len()], Vec::new());
        for (index, decision) in decisions.iter().enumerate().rev() {
            let Some(mut here) = known[index].take() else { continue };
            match decision {
                Decision::Leaf { rules } => {
                    let rules = rules.iter().copied().filter(|&rule| is_possible(rule)).collect();
                    targets[index] = self.leaf(rules, &here);
                }
                Decision::Switch { path, property, cases, otherwise } => {
                    targets[index] = Target::to_fork(self.program.forks.len());
                    let otherwise = kept[otherwise.index()];
                    let cases =
                        cases.iter().map(|&(value, case)| (value as u64, kept[case.index()]));
                    let cases: Vec<_> = cases.filter(|case| case.1 != otherwise).collect();
                    let seen = self.forks(path, *property, &mut here, &cases, otherwise);
                    unresolved.push(self.program.forks.len() - 1);
                    if let Some(target) = otherwise {
                        Known::meet(&mut known[target.index()], &here);
                    }
                    for (value, target) in cases {
                        let Some(target) = target else { continue };
                        here.bits.push(seen(value));
                        Known::meet(&mut known[target.index()], &here);
                        here.bits.pop();
                    }
                }
            }
        }
        for fork in unresolved {
            let Fork { likely, branches, .. } = &mut self.program.forks[fork];
            for Branch { target, .. } in likely.iter_mut().chain(branches) {
                *target = targets.get(target.fork()).copied().unwrap_or_default();
            }
        }
        self.program.start = targets[root.index()];
    }

    /// Adds the fork for a switch, after one without a choice for each node on its way that no slot
    /// has. Gives what a value says of the bits that it looks at.
    fn forks(
        &mut self,
        steps: &[Step],
        property: Property,
        known: &mut Known,
        cases: &[(u64, Option<DecisionId>)],
        otherwise: Option<DecisionId>,
    ) -> impl Fn(u64) -> Bits + use<> {
        let mut path = self.paths.of_steps(steps).expect("a decision's path is within reach");
        if property == Property::Length {
            path =
                self.paths.child(path, Link::vector(0).expect("the first field is within reach"));
        }
        let slots_before = known.paths.len() as u8;
        if known.paths.len() > SLOTS_OF_FORKS {
            known.paths.truncate(1);
        }
        let mut loads = Vec::new();
        let load = self.load(path, true, &mut known.paths, &mut |load| loads.push(load));
        loads.extend(load);
        let (offset, shift, mask) = property.place();
        let (forks, mut slots) = (&mut self.program.forks, slots_before);
        for load in loads {
            let next =
                Branch { value: 0, target: Target::to_fork(forks.len() + 1), is_otherwise: true };
            forks.push(Fork {
                slots,
                load,
                offset,
                shift,
                mask: 0,
                likely: [next; LIKELY],
                branches: [next].into(),
            });
            slots = load.to.saturating_add(1);
        }
        let last = forks.last_mut().expect("forks leave enough slots free for one path");
        let mut cases: Vec<Branch> =
            cases.iter().map(|&(value, case)| branch(value, case)).collect();
        let otherwise = Branch { is_otherwise: true, ..branch(0, otherwise) };
        cases.sort_by_key(|case| rarity(property, case.value, self.tables));
        last.likely = core::array::from_fn(|index| *cases.get(index).unwrap_or(&otherwise));
        (last.mask, last.branches) = (mask, hash_table(&cases, otherwise).into());
        move |value| Bits {
            path,
            offset,
            expected: Expected { mask: mask << shift, bits: value << shift },
        }
    }

    /// The load for `path`, given the paths in `slots`. Those of the nodes above it that no slot
    /// has go to `first`. `None` if the slots are used up.
    fn load(
        &self,
        path: Path,
        is_kept: bool,
        slots: &mut Vec<Path>,
        first: &mut dyn FnMut(Load),
    ) -> Option<Load> {
        if let Some(slot) = slots.iter().position(|&held| held == path) {
            return Some(Load { from: slot as u8, link: Link::ITSELF, to: Load::NOT_KEPT });
        }
        let (parent, link) = self.paths.split(path);
        let above = self.load(parent, true, slots, first)?;
        let mut from = above.from;
        if above.link != Link::ITSELF {
            first(above);
            from = above.to;
        }
        if !is_kept {
            return Some(Load { from, link, to: Load::NOT_KEPT });
        }
        slots.push(path);
        let to = slots.len() as u8 - 1;
        (to < Load::NOT_KEPT).then_some(Load { from, link, to })
    }

    fn leaf(&mut self, rules: Vec<u32>, known: &Known) -> Target {
        let start = self.program.instructions.len() as u32;
        // The instructions of the rule before, which the next may share.
        let (mut open, mut checks): (Vec<usize>, _) = Default::default();
        let tried = if self.purpose == Purpose::Listing { &[] } else { &rules[..] };
        for &rule in tried {
            self.checks(rule, known, &mut checks);
            let instructions = &mut self.program.instructions;
            let is_shared = |&(&at, check): &(&usize, &Check)| instructions[at].check == *check;
            let shared = open.iter().zip(&checks).take_while(is_shared).count();
            open.truncate(shared);
            for check in checks.drain(..).skip(shared) {
                open.push(instructions.len());
                instructions.push(Instruction { check, otherwise: 0 });
            }
            let end = instructions.len() as u32;
            for &at in &open {
                instructions[at].otherwise = end;
            }
        }
        let instructions = start..self.program.instructions.len() as u32;
        let leaves = &mut self.program.leaves;
        leaves.push(Leaf { slots: known.paths.len() as u8, rules: rules.into(), instructions });
        Target::to_leaf(leaves.len() - 1)
    }

    /// Puts into `checks` all that is left to do for the rule at `index`.
    fn checks(&mut self, index: u32, known: &Known, checks: &mut Vec<Check>) {
        let rule = self.program.rules[index as usize];
        let demands = self.demands[index as usize].take();
        let demands =
            demands.unwrap_or_else(|| Demands::of(rule.shape, self.tables, &mut self.paths));
        if rule.missing_clobbers > 0 {
            checks.push(Check::AddsClobbers);
        }
        let before = checks.len();
        if demands.as_ref().and_then(|it| self.add_checks(index, it, known, checks)).is_none() {
            checks.truncate(before);
            checks.push(Check::ByShape { rule: index });
        }
        self.demands[index as usize] = Some(demands);
    }

    fn add_checks(
        &mut self,
        rule: u32,
        demands: &Demands,
        known: &Known,
        checks: &mut Vec<Check>,
    ) -> Option<()> {
        let mut slots = known.paths.clone();
        let mut load = |path, is_kept, checks: &mut Vec<Check>| {
            let expected = Expected::ANYTHING;
            let first = &mut |load| checks.push(Check::Word { load, offset: 0, expected });
            self.load(path, is_kept, &mut slots, first)
        };

        // The structure comes first: it is cheap, and predicates take it for granted.
        for demand in &demands.structure {
            let check = match *demand {
                Structure::Bits(Bits { path, offset, expected }, has_parts) => {
                    let seen =
                        known.bits.iter().filter(|it| (it.path, it.offset) == (path, offset));
                    let expected = seen.fold(expected, |left, seen| left.given(seen.expected));
                    if expected == Expected::ANYTHING {
                        continue;
                    }
                    Check::Word { load: load(path, has_parts, checks)?, offset, expected }
                }
                Structure::HasElements(path, count) => {
                    Check::HasElements { load: load(path, true, checks)?, count }
                }
            };
            checks.push(check);
        }
        let condition = self.program.rules[rule as usize].condition;
        if let Some(condition) = condition.filter(|_| self.purpose == Purpose::Code) {
            checks.push(Check::IsEnabled { condition });
        }

        let mut operands = Vec::with_capacity(demands.operands.len());
        for operand in &demands.operands {
            let (mode, predicate) = (operand.mode, operand.predicate);
            let takes_any_register =
                predicate.is_some_and(|id| self.tables[id].takes_any_register());
            let load = load(operand.path, false, checks)?;
            checks.push(Check::Operand { load, mode, predicate, takes_any_register });
            operands.push((operand.number, load));
        }
        for &(number, path) in &demands.duplicates {
            let operand = operands.iter().rfind(|operand| operand.0 == number)?.1;
            let duplicate = load(path, false, checks)?;
            checks.push(Check::Same { operand, duplicate });
        }
        let all = &mut self.program.operands;
        checks.push(Check::Accept {
            rule,
            operands: all.len() as u32..(all.len() + operands.len()) as u32,
        });
        all.extend(operands);
        Some(())
    }
}

/// A branch whose target is still a decision.
fn branch(value: u64, case: Option<DecisionId>) -> Branch {
    let target = case.map_or(Target::NOWHERE, |id| Target::to_fork(id.index()));
    Branch { value, target, is_otherwise: false }
}

/// A guess at how seldom real insns have `value`: most move and add integers of a word or so.
fn rarity(property: Property, value: u64, tables: &Tables) -> usize {
    use Code::*;
    let place = match property {
        Property::Code => [Set, Reg, Mem, Plus, ConstInt, Parallel, IfThenElse, Compare, Call]
            .iter()
            .position(|&code| code as u64 == value),
        Property::Mode => {
            let mode = &tables.modes[ModeId(value as u16)];
            let is_integer =
                |&bits: &i64| mode.class.is_scalar_int() && mode.precision.constant == bits;
            [64, 32, 8, 16].iter().position(is_integer)
        }
        Property::Length | Property::Int { .. } => None,
    };
    place.unwrap_or(usize::MAX)
}

fn hash_table(cases: &[Branch], otherwise: Branch) -> Vec<Branch> {
    let size = (2 * cases.len()).next_power_of_two();
    let mut branches = vec![otherwise; size];
    for &case in cases {
        let mut place = case.value as usize % size;
        while !branches[place].is_otherwise {
            place = (place + 1) % size;
        }
        branches[place] = case;
    }
    branches
}

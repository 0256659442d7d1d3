//! A matcher laid out for speed, which reads the arena's words directly.
//!
//! It is made from the tables when a machine is, and leaves out what the options rule out.
//!
//! The *forks* find a short list of rules. They check nothing on their way: where an expression
//! lacks the part that a fork looks at, it reads some other word and takes any branch, which is
//! right, since only the rules that ignore that part can match, and those are in every branch.
//! A rule's *probes* then check its whole structure, each node with one mask on its header.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use crate::codec::{Codec, Reader, Writer};
use crate::rtl::{Expected, Words};
use crate::tables::{
    Decision, Form, Matcher, Property, Rule, Shape, ShapeField, ShapeId, Step, Tables,
};
use crate::{Code, FragmentId, ModeId, Operands, PredicateId, Rtx, Truth};

/// How deep within a pattern probes reach. A vector counts as a level.
const LEVELS: usize = 16;
/// Marks a target that is a leaf, and not a fork. With nothing added, the leaf without rules.
const LEAF: u32 = 1 << 31;

/// The runnable form of a [`Matcher`]. It is no part of the encoded tables.
#[derive(Clone, Debug, Default)]
pub struct Program {
    start: u32,
    forks: Vec<Fork>,
    /// Each lists indices of `rules`.
    leaves: Vec<Box<[u32]>>,
    rules: Vec<Runnable>,
}

#[derive(Clone, Debug)]
struct Fork {
    /// The offsets of the words that lead from the root to a node, a byte each, lowest first.
    path: u64,
    /// Which bits of which word of that node it looks at.
    offset: u32,
    shift: u32,
    mask: u64,
    /// An open hash table, whose length is a power of two.
    branches: Box<[Branch]>,
}

#[derive(Clone, Copy, Debug)]
struct Branch {
    value: u64,
    target: u32,
    /// Whether this is where any other value leads.
    is_otherwise: bool,
}

/// A rule with its probes.
#[derive(Clone, Debug)]
pub(crate) struct Runnable {
    pub rule: Rule,
    /// The header of the root; `None` if the shape is beyond what probes can check.
    root: Option<Expected>,
    probes: Vec<Probe>,
    /// The operands, each after those within it.
    pub checks: Vec<Check>,
}

/// Checks one word of a node that has been probed before.
#[derive(Clone, Copy, Debug)]
struct Probe {
    expected: Expected,
    offset: u16,
    /// The level of that node.
    level: u8,
    kind: ProbeKind,
}

#[derive(Clone, Copy, Debug)]
enum ProbeKind {
    /// The word itself is as expected.
    Number,
    /// It points to a node or a vector whose first word is.
    Node,
    /// It is this operand, and may be anything.
    Operand(u8),
}

/// An operand that its predicate must accept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check {
    /// The header of a register of which the predicate asks only that it can be an operand.
    pub plain_register: Expected,
    pub operand: u8,
    pub mode: ModeId,
    pub predicate: Option<PredicateId>,
}

impl Codec for Program {
    fn write(&self, _: &mut Writer) {}

    fn read(_: &mut Reader<'_>) -> Option<Program> {
        Some(Program::default())
    }
}

impl Program {
    /// The rules that `x` could match, in order.
    #[inline(always)]
    pub(crate) fn rules_for(
        &self,
        words: &Words<'_>,
        x: Rtx,
    ) -> impl Iterator<Item = &Runnable> + use<'_> {
        let mut target = self.start;
        while let Some(fork) = self.forks.get(target as usize) {
            let (mut node, mut path) = (x.position(), fork.path);
            while path != 0 {
                (node, path) = (words.at(node, path as u8 as u32) as u32, path >> 8);
            }
            let value = words.at(node, fork.offset) >> fork.shift & fork.mask;
            let mut slot = value as usize;
            target = loop {
                let branch = &fork.branches[slot & (fork.branches.len() - 1)];
                if branch.value == value || branch.is_otherwise {
                    break branch.target;
                }
                slot = slot.wrapping_add(1);
            };
        }
        let listed = self.leaves.get((target & !LEAF) as usize).map_or(&[][..], |leaf| leaf);
        listed.iter().map(|&rule| &self.rules[rule as usize])
    }

    /// Lays out `matcher` without the rules whose condition is surely false.
    pub(crate) fn new(
        matcher: &Matcher,
        tables: &Tables,
        verdict: &dyn Fn(FragmentId) -> Truth,
    ) -> Program {
        let truth = |rule: &Rule| rule.condition.map_or(Truth::Yes, verdict);
        let runnable = |rule: &Rule| {
            let whole =
                Rule { condition: rule.condition.filter(|_| !truth(rule).is_sure()), ..*rule };
            let bare =
                || Runnable { rule: whole, root: None, probes: Vec::new(), checks: Vec::new() };
            Some(bare())
                .filter(|_| truth(rule).is_possible())
                .and_then(|it| it.with_probes(tables))
                .unwrap_or_else(bare)
        };
        let rules = matcher.rules.iter().map(runnable).collect();
        let mut program = Program { rules, leaves: vec![Box::default()], ..Program::default() };
        let mut targets: Vec<u32> = Vec::with_capacity(matcher.decisions.len());
        for decision in &matcher.decisions {
            targets.push(match decision {
                Decision::Leaf { rules } => program.leaf(
                    rules
                        .iter()
                        .copied()
                        .filter(|&it| truth(&matcher.rules[it as usize]).is_possible())
                        .collect(),
                ),
                Decision::Switch { path, property, cases, otherwise } => {
                    let otherwise = targets[otherwise.index()];
                    let cases =
                        cases.iter().map(|&(value, case)| (value as u64, targets[case.index()]));
                    program.fork(
                        path,
                        *property,
                        &cases.filter(|case| case.1 != otherwise).collect::<Vec<_>>(),
                        otherwise,
                    )
                }
            });
        }
        Program { start: targets.pop().unwrap_or(LEAF), ..program }
    }

    fn leaf(&mut self, rules: Box<[u32]>) -> u32 {
        if rules.is_empty() {
            return LEAF;
        }
        self.leaves.push(rules);
        LEAF | (self.leaves.len() as u32 - 1)
    }

    fn fork(
        &mut self,
        steps: &[Step],
        property: Property,
        cases: &[(u64, u32)],
        otherwise: u32,
    ) -> u32 {
        // The probes will tell what this would, if it only parts some rules from none.
        let first = cases.first().map_or(otherwise, |case| case.1);
        if cases.is_empty() || (otherwise == LEAF && cases.iter().all(|case| case.1 == first)) {
            return first;
        }
        let (offsets, offset, (shift, mask)) = property.place(steps);
        let path = offsets.into_iter().rfold(0, |path, offset| path << 8 | u64::from(offset));
        let size = (2 * cases.len()).next_power_of_two();
        let mut branches = vec![Branch { value: 0, target: otherwise, is_otherwise: true }; size];
        for &(value, target) in cases {
            let mut slots = (0..size).map(|tried| (value as usize).wrapping_add(tried) % size);
            let free = slots.find(|&slot| branches[slot].is_otherwise).unwrap_or_default();
            branches[free] = Branch { value, target, is_otherwise: false };
        }
        self.forks.push(Fork { path, offset, shift, mask, branches: branches.into() });
        self.forks.len() as u32 - 1
    }
}

impl Runnable {
    /// Whether `x` has the rule's structure, if probes can tell. It sets the operands that it passes.
    #[inline(always)]
    pub(crate) fn fits(&self, words: &Words<'_>, x: Rtx, operands: &mut Operands) -> Option<bool> {
        let mut nodes = [x.position(); LEVELS];
        let passes = |probe: &Probe| {
            let level = usize::from(probe.level);
            let word = words.at(nodes[level % LEVELS], probe.offset.into());
            match probe.kind {
                ProbeKind::Operand(number) => {
                    operands[usize::from(number)] = Rtx::at(word as u32);
                    true
                }
                ProbeKind::Node => {
                    nodes[(level + 1) % LEVELS] = word as u32;
                    probe.expected.admits(words.at(word as u32, 0))
                }
                ProbeKind::Number => probe.expected.admits(word),
            }
        };
        Some(self.root?.admits(words.at(x.position(), 0)) && self.probes.iter().all(passes))
    }

    fn with_probes(mut self, tables: &Tables) -> Option<Runnable> {
        let Shape::Node { code, mode, fields } = &tables[self.rule.shape] else { return None };
        self.root = Some(Expected::node(*code, *mode, fields)?);
        self.probe_fields(tables, fields, 0).map(|()| self)
    }

    /// Adds the probes for the fields of the node at `level`.
    fn probe_fields(&mut self, tables: &Tables, fields: &[ShapeField], level: usize) -> Option<()> {
        fields.iter().zip(1..).try_for_each(|(field, offset)| match field {
            ShapeField::Exp { shape } => self.probe(tables, *shape, level, offset),
            ShapeField::Int { value } => {
                self.push(ProbeKind::Number, Expected::exactly(*value as u64), level, offset)
            }
            ShapeField::Vector { shapes } => {
                self.push(ProbeKind::Node, Expected::exactly(shapes.len() as u64), level, offset)?;
                shapes.iter().zip(1..).try_for_each(|(&element, offset)| {
                    self.probe(tables, element, level + 1, offset)
                })
            }
            ShapeField::Text { .. } => Some(()),
        })
    }

    /// Adds the probes for `shape`, which is in the word at `offset` of the node at `level`.
    fn probe(
        &mut self,
        tables: &Tables,
        shape: ShapeId,
        level: usize,
        offset: usize,
    ) -> Option<()> {
        match &tables[shape] {
            Shape::Node { code, mode, fields } => {
                self.push(ProbeKind::Node, Expected::node(*code, *mode, fields)?, level, offset)?;
                self.probe_fields(tables, fields, level + 1)
            }
            Shape::Operand { form: Form::Parallel, .. } => None,
            &Shape::Operand { number, mode, predicate, ref parts, .. } => {
                self.push(ProbeKind::Operand(number), Expected::NOTHING, level, offset)?;
                if !parts.is_empty() {
                    let fields: Vec<_> =
                        parts.iter().map(|&shape| ShapeField::Exp { shape }).collect();
                    self.push(
                        ProbeKind::Node,
                        Expected::node(Code::Unknown, ModeId::VOID, &fields)?.of_any_code(),
                        level,
                        offset,
                    )?;
                    self.probe_fields(tables, &fields, level + 1)?;
                }
                let is_plain = predicate.is_some_and(|it| tables[it].takes_any_register());
                let plain_register = if is_plain {
                    Expected::node(Code::Reg, mode, &[])?
                } else {
                    Expected::NOTHING
                };
                self.checks.push(Check { plain_register, operand: number, mode, predicate });
                Some(())
            }
            Shape::Duplicate { .. } => Some(()),
        }
    }

    fn push(
        &mut self,
        kind: ProbeKind,
        expected: Expected,
        level: usize,
        offset: usize,
    ) -> Option<()> {
        let level = (level + 1 < LEVELS).then_some(level as u8)?;
        self.probes.push(Probe { expected, offset: offset.try_into().ok()?, level, kind });
        Some(())
    }
}

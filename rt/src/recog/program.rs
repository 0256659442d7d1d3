//! The match program: what runs to match an expression, from tables or as generated code.
//!
//! *Forks* lead to a *leaf*, whose *instructions* try a few rules in order. Both keep the nodes that
//! they reach in *slots*, so that no way down is walked twice. For `(set (reg) (plus (reg) (reg)))`:
//!
//! ```text
//! fork on the code of slot 0                   set
//! fork on the code of slot 1 = field 1 of 0    plus
//! fork on the mode of slot 1                   SI
//!   field 0 of 0 passes register_operand:SI
//!     field 0 of 1 passes register_operand:SI
//!       field 1 of 1 passes arith_operand:SI
//!         accept addsi3
//!       field 1 of 1 passes large_operand:SI
//!         accept *add_large
//! ```
//!
//! A leaf tests nothing that the forks above it have, and rules that start alike share that start.
//! A fork may look at an element that a vector lacks. It then takes any branch, which is right:
//! the rules that ignore the element are in every branch, and the others test the length.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::{holds, try_rule};
use crate::codec::{Codec, Reader, Writer};
use crate::operand::satisfies_predicate;
use crate::rtl::{Expected, Link, Words};
use crate::tables::Rule;
use crate::{Code, Evaluator, FragmentId, ModeId, Operands, PredicateId, Rtx, Truth};

/// How many slots there are. The root is in the first.
pub(super) const SLOTS: usize = 32;

/// How many branches of a fork are tried before its table.
pub(super) const LIKELY: usize = 4;

/// The runnable form of a [`Matcher`](crate::tables::Matcher). It is no part of the encoded tables.
#[derive(Clone, Debug, Default)]
pub struct Program {
    #[doc(hidden)]
    pub start: Target,
    #[doc(hidden)]
    pub forks: Vec<Fork>,
    #[doc(hidden)]
    pub leaves: Vec<Leaf>,
    #[doc(hidden)]
    pub instructions: Vec<Instruction>,
    /// The operands that rules accept, each with its number.
    #[doc(hidden)]
    pub operands: Vec<(u8, Load)>,
    /// Those of the matcher, without the conditions that are known to hold.
    #[doc(hidden)]
    pub rules: Vec<Rule>,
}

/// A fork, or else a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(u32);

impl Target {
    const LEAF: u32 = 1 << 31;
    /// Where no rule can match.
    pub const NOWHERE: Target = Target(u32::MAX);

    /// The fork at `index`.
    pub fn to_fork(index: usize) -> Target {
        Target(index as u32)
    }

    /// The leaf at `index`.
    pub fn to_leaf(index: usize) -> Target {
        Target(index as u32 | Target::LEAF)
    }

    /// Its index among the forks, or else a number that is none.
    #[inline]
    pub fn fork(self) -> usize {
        self.0 as usize
    }

    /// The same among the leaves.
    #[inline]
    pub fn leaf(self) -> usize {
        (self.0 ^ Target::LEAF) as usize
    }
}

impl Default for Target {
    fn default() -> Target {
        Target::NOWHERE
    }
}

/// The way to a node or a vector from one that is in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    /// That slot.
    pub from: u8,
    /// The step from there.
    pub link: Link,
    /// The slot that keeps it, which is [`Load::NOT_KEPT`] if it is not needed again.
    pub to: u8,
}

impl Load {
    /// A slot that nothing reads.
    pub const NOT_KEPT: u8 = SLOTS as u8 - 1;

    #[inline(always)]
    fn peek(self, words: &Words<'_>, slots: &[Rtx; SLOTS]) -> Rtx {
        words.follow(slots[usize::from(self.from) % SLOTS], self.link)
    }

    #[inline(always)]
    fn run(self, words: &Words<'_>, slots: &mut [Rtx; SLOTS]) -> Rtx {
        let node = self.peek(words, slots);
        slots[usize::from(self.to) % SLOTS] = node;
        node
    }
}

/// Branches on some bits of one word of a node.
#[derive(Clone, Debug)]
pub struct Fork {
    /// How many slots are filled on the way to it.
    pub slots: u8,
    /// The node.
    pub load: Load,
    /// Which word.
    pub offset: u8,
    /// Where the bits start.
    pub shift: u8,
    /// The bits, once they are shifted.
    pub mask: u64,
    /// Some of `branches`, which are tried first. The processor guesses a comparison and runs on,
    /// where it has to wait for a table.
    pub likely: [Branch; LIKELY],
    /// An open hash table, whose length is a power of two.
    pub branches: Box<[Branch]>,
}

impl Fork {
    /// Whether its bits are a mode.
    pub fn is_on_mode(&self) -> bool {
        (self.shift, self.mask) == Words::MODE
    }
}

/// One way out of a [`Fork`].
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The bits that take it.
    pub value: u64,
    /// Where it leads.
    pub target: Target,
    /// Whether this is where any other value leads.
    pub is_otherwise: bool,
}

/// The rules that are left when the forks have been passed.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// How many slots are filled on the way to it.
    pub slots: u8,
    /// Their indices.
    pub rules: Box<[u32]>,
    /// What tries them.
    pub instructions: Range<u32>,
}

/// One node of a tree of checks that is laid out in pre-order.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// What must hold to go on with the next.
    pub check: Check,
    /// Where to go on otherwise, which is after all that depends on it.
    pub otherwise: u32,
}

/// What an [`Instruction`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Check {
    /// The word at `offset` of a node or a vector is as expected.
    Word { load: Load, offset: u8, expected: Expected },
    /// A vector has at least so many elements.
    HasElements { load: Load, count: u32 },
    /// The caller can add clobbers.
    AddsClobbers,
    /// The options do not rule a condition out. Only generated code has this: tables lose the rule.
    IsEnabled { condition: FragmentId },
    /// An operand is there, and passes its predicate.
    Operand { load: Load, mode: ModeId, predicate: Option<PredicateId>, takes_any_register: bool },
    /// A duplicate equals its operand.
    Same { operand: Load, duplicate: Load },
    /// The rule matches with these operands, if its condition holds.
    Accept { rule: u32, operands: Range<u32> },
    /// The rule is too large for the slots, and is matched by its shape.
    ByShape { rule: u32 },
}

impl Codec for Program {
    fn write(&self, _: &mut Writer) {}

    fn read(_: &mut Reader<'_>) -> Option<Program> {
        Some(Program::default())
    }
}

impl Program {
    #[inline(always)]
    fn leaf_for(&self, words: &Words<'_>, slots: &mut [Rtx; SLOTS]) -> Option<&Leaf> {
        let mut target = self.start;
        'forks: while let Some(fork) = self.forks.get(target.fork()) {
            let value =
                words.at(fork.load.run(words, slots), fork.offset) >> fork.shift & fork.mask;
            for branch in &fork.likely {
                if branch.value == value || branch.is_otherwise {
                    target = branch.target;
                    continue 'forks;
                }
            }
            let mut place = value as usize;
            target = loop {
                let branch = &fork.branches[place & (fork.branches.len() - 1)];
                if branch.value == value || branch.is_otherwise {
                    break branch.target;
                }
                place = place.wrapping_add(1);
            };
        }
        self.leaves.get(target.leaf())
    }

    /// The rules that `x` could match, in order. No predicate is run.
    pub(crate) fn rules_for(
        &self,
        words: &Words<'_>,
        x: Rtx,
    ) -> impl Iterator<Item = &Rule> + use<'_> {
        let listed = self.leaf_for(words, &mut [x; SLOTS]).map_or(&[][..], |leaf| &leaf.rules);
        listed.iter().map(|&rule| &self.rules[rule as usize])
    }

    /// The first rule that `x` surely matches. Each before it that it may match goes to `doubtful`.
    /// `operands` must be all nil, and stays so unless a rule is found.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        cx: &(impl Evaluator + ?Sized),
        (x, insn): (Rtx, Rtx),
        adds_clobbers: bool,
        operands: &mut Operands,
        mut doubtful: impl FnMut(&Rule),
    ) -> Option<&Rule> {
        let (words, mut slots) = (&cx.rtl().words(), [x; SLOTS]);
        let Range { start: mut at, end } = self.leaf_for(words, &mut slots)?.instructions;
        // Once a predicate could not tell, only a rule's own shape shows whether that concerns it.
        let mut is_sure = true;
        while at < end {
            let Instruction { check, otherwise } = &self.instructions[at as usize];
            let passes = match *check {
                Check::Word { load, offset, expected } => {
                    expected.admits(words.at(load.run(words, &mut slots), offset))
                }
                Check::Operand { load, mode, predicate, takes_any_register } => {
                    let op = load.peek(words, &slots);
                    let truth = match predicate {
                        _ if takes_any_register && words.is(op, Code::Reg, mode) => {
                            cx.is_operand_register(op)
                        }
                        Some(predicate) => satisfies_predicate(cx, predicate, op, mode),
                        None => (!op.is_nil()).into(),
                    };
                    is_sure &= truth != Truth::Unknown;
                    truth.is_possible()
                }
                Check::HasElements { load, count } => {
                    words.at(load.run(words, &mut slots), 0) >= count.into()
                }
                Check::AddsClobbers => adds_clobbers,
                Check::IsEnabled { .. } => true,
                Check::Same { operand, duplicate } => {
                    cx.rtl().equal(operand.peek(words, &slots), duplicate.peek(words, &slots))
                }
                Check::Accept { rule, operands: ref own } if is_sure => {
                    let rule = &self.rules[rule as usize];
                    let own = &self.operands[own.start as usize..own.end as usize];
                    for &(number, load) in own {
                        operands[usize::from(number)] = load.peek(words, &slots);
                    }
                    match holds(cx, rule.condition, operands, insn) {
                        Truth::Yes => return Some(rule),
                        Truth::Unknown => doubtful(rule),
                        Truth::No => {}
                    }
                    operands.fill(Rtx::NIL);
                    true
                }
                Check::Accept { rule, .. } | Check::ByShape { rule } => {
                    let rule = &self.rules[rule as usize];
                    match try_rule(cx, rule, x, insn, operands) {
                        Truth::Yes => return Some(rule),
                        Truth::Unknown => doubtful(rule),
                        Truth::No => {}
                    }
                    true
                }
            };
            at = if passes { at + 1 } else { *otherwise };
        }
        None
    }
}

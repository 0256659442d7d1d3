//! Which share of a match program becomes code.
//!
//! A small program does whole. Of a large one, most tells vector insns apart, and rustc would
//! take over ten minutes on GCC's i386. Those insns are rare, so where the code finds that it has
//! one, it asks the tables. The result is the same either way.

use machdesc_rt::ModeId;
use machdesc_rt::recog::Program;
use machdesc_rt::recog::program::{Branch, Fork, Target};
use machdesc_rt::tables::{Shape, ShapeId, Tables};
use rustc_hash::{FxHashMap, FxHashSet};

/// A program with more leaves than this is large.
const MANY_LEAVES: usize = 2000;

/// The forks and leaves that become code.
pub(super) struct Share<'a> {
    tables: &'a Tables,
    program: &'a Program,
    is_whole: bool,
    /// Whether each leads to a rule without vectors.
    has_scalar_rule: FxHashMap<Target, bool>,
    compiled: FxHashSet<Target>,
}

impl<'a> Share<'a> {
    pub fn of(program: &'a Program, tables: &'a Tables) -> Share<'a> {
        let is_whole = program.leaves.len() <= MANY_LEAVES;
        let (has_scalar_rule, compiled) = Default::default();
        let mut share = Share { tables, program, is_whole, has_scalar_rule, compiled };
        share.add(program.start);
        share
    }

    /// Whether `target` is code.
    pub fn has(&self, target: Target) -> bool {
        self.compiled.contains(&target)
    }

    fn add(&mut self, target: Target) {
        if !(self.is_whole || self.leads_to_scalar_rule(target)) || !self.compiled.insert(target) {
            return;
        }
        let Some(fork) = self.program.forks.get(target.fork()) else { return };
        for branch in &fork.branches {
            if self.is_whole || !self.is_for_vectors(fork, branch) {
                self.add(branch.target);
            }
        }
    }

    fn is_for_vectors(&self, fork: &Fork, branch: &Branch) -> bool {
        fork.is_on_mode() && !branch.is_otherwise && self.is_vector(ModeId(branch.value as u16))
    }

    fn is_vector(&self, mode: ModeId) -> bool {
        self.tables.modes[mode].class.is_vector()
    }

    fn leads_to_scalar_rule(&mut self, target: Target) -> bool {
        if let Some(&known) = self.has_scalar_rule.get(&target) {
            return known;
        }
        let program = self.program;
        let found = match (program.forks.get(target.fork()), program.leaves.get(target.leaf())) {
            (Some(fork), _) => fork.branches.iter().any(|it| self.leads_to_scalar_rule(it.target)),
            (_, Some(leaf)) => {
                leaf.rules.iter().any(|&rule| !self.has_vector(program.rules[rule as usize].shape))
            }
            _ => false,
        };
        self.has_scalar_rule.insert(target, found);
        found
    }

    fn has_vector(&self, id: ShapeId) -> bool {
        let shape = &self.tables[id];
        let (Shape::Node { mode, .. }
        | Shape::Operand { mode, .. }
        | Shape::Duplicate { mode, .. }) = shape;
        self.is_vector(*mode) || shape.children().any(|child| self.has_vector(child))
    }
}

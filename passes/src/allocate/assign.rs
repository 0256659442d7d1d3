//! Gives hard registers to pseudos, by priority.
//!
//! Reloads go first, those with the fewest choices before the rest; then the other pseudos, the
//! densest first. Each takes a register that it is copied from or to if one is free, so that the
//! copy disappears, and otherwise the first free one in the target's order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Allocator;
use super::ranges::Life;
use crate::Error;
use crate::ir::Insn;

/// The result of one round.
pub(super) struct Outcome {
    /// The hard register that each register is or gets.
    pub registers: Vec<Option<u32>>,
    /// The pseudos that get none.
    pub spilled: Vec<u32>,
}

/// When one hard register is taken: the end of each range, by its start.
#[derive(Clone, Default)]
struct Occupancy(BTreeMap<usize, usize>);

impl Occupancy {
    fn has_room(&self, life: &Life) -> bool {
        life.ranges.iter().all(|range| {
            self.0.range(..range.end).next_back().is_none_or(|(_, &end)| end <= range.start)
        })
    }

    fn take(&mut self, life: &Life) {
        self.0.extend(life.ranges.iter().map(|range| (range.start, range.end)));
    }
}

impl Allocator<'_> {
    pub(super) fn assign(&self, insns: &[Insn]) -> Result<Outcome, Error> {
        let lives = self.lives(insns);
        let first_pseudo = self.backend.context().layout.first_pseudo_register as usize;
        let mut registers = vec![None; lives.len()];
        let mut taken = vec![Occupancy::default(); first_pseudo];
        for hard in 0..first_pseudo {
            registers[hard] = Some(hard as u32);
            taken[hard].take(&lives[hard]);
        }
        let mut queue: Vec<usize> =
            (first_pseudo..lives.len()).filter(|&it| !lives[it].ranges.is_empty()).collect();
        queue.sort_by_cached_key(|&it| match self.pseudos[it] {
            pseudo if pseudo.is_reload => (pseudo.allowed.len(), Reverse(0)),
            _ => (u32::MAX, Reverse(lives[it].density())),
        });

        let mut spilled = Vec::new();
        for number in queue {
            let (pseudo, life) = (self.pseudos[number], &lives[number]);
            let partners = life.partners.iter().filter_map(|&it| registers[it as usize]);
            let choice = partners
                .chain(self.backend.registers.allocation_order.iter().copied())
                .find(|&it| pseudo.allowed.contains(it) && taken[it as usize].has_room(life));
            match choice {
                Some(hard) => taken[hard as usize].take(life),
                None if pseudo.is_reload => {
                    let insn = &insns[(life.ranges[0].end - 1) / 2];
                    return Err(Error::NoRegister(self.backend.show(insn.pattern)));
                }
                None => spilled.push(number as u32),
            }
            registers[number] = choice;
        }
        Ok(Outcome { registers, spilled })
    }
}

//! The states of an automaton, numbered as they are met.

use alloc::vec;
use alloc::vec::Vec;

use super::{Input, Rules};

/// The states met so far. The generator walks them all; the runtime, those that a program reaches.
#[derive(Clone, Debug)]
pub struct Explorer<'a> {
    rules: &'a Rules,
    /// All states, end to end.
    words: Vec<u64>,
    /// Where each state starts in `words`, and where the last ends.
    starts: Vec<usize>,
    /// A hash set of state numbers with linear probing, at most half full: `alloc` has none.
    slots: Vec<u32>,
    scratch: Vec<u64>,
}

const VACANT: u32 = u32::MAX;

impl<'a> Explorer<'a> {
    /// Knows only state 0, the empty pipeline.
    pub fn new(rules: &'a Rules) -> Self {
        let (slots, starts) = (vec![VACANT; 16], vec![0]);
        let mut explorer = Explorer { rules, words: vec![], starts, slots, scratch: vec![] };
        explorer.number(&vec![0; rules.words()]);
        explorer
    }

    /// What it explores.
    pub fn rules(&self) -> &'a Rules {
        self.rules
    }

    /// The number of states met.
    pub fn states(&self) -> usize {
        self.starts.len() - 1
    }

    /// The size of all of them, in words.
    pub fn size(&self) -> usize {
        self.words.len()
    }

    /// The occupancies of the state `number`.
    pub fn state(&self, number: usize) -> &[u64] {
        &self.words[self.starts[number]..self.starts[number + 1]]
    }

    /// The state that follows `from` on `input`, if there is one.
    pub fn step(&mut self, from: usize, input: Input) -> Option<usize> {
        let mut next = core::mem::take(&mut self.scratch);
        self.rules.step(self.state(from), input, &mut next);
        let number = (!next.is_empty()).then(|| self.number(&next));
        self.scratch = next;
        number
    }

    /// The number of `state`, which is added if it is new.
    pub(super) fn number(&mut self, state: &[u64]) -> usize {
        let slot = self.slot(state);
        if self.slots[slot] != VACANT {
            return self.slots[slot] as usize;
        }
        let number = self.states();
        self.slots[slot] = number as u32;
        self.words.extend_from_slice(state);
        self.starts.push(self.words.len());
        if 2 * self.states() > self.slots.len() {
            self.slots = vec![VACANT; 4 * self.slots.len()];
            for number in 0..self.states() {
                let slot = self.slot(self.state(number));
                self.slots[slot] = number as u32;
            }
        }
        number
    }

    /// The slot that has `state`, or else the one that it belongs in.
    fn slot(&self, state: &[u64]) -> usize {
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        };
        let mask = self.slots.len() - 1;
        let mut slot = state.iter().fold(0x243f_6a88_85a3_08d3, mix) as usize & mask;
        while self.slots[slot] != VACANT && self.state(self.slots[slot] as usize) != state {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

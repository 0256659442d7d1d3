//! The transition function of an automaton. The generator and the runtime both use this one.
//!
//! An *occupancy* is a string of bits, one for each unit in each cycle from now on: bit
//! `cycle * units + unit`. To issue is to set bits, and to advance is to shift a cycle out. A
//! *state* is a sorted set of occupancies, laid end to end. It has one, unless the option `ndfa`
//! keeps open which alternative an insn took.

use alloc::vec::Vec;

use super::Input;

/// A set of bits of an occupancy, without its trailing zero words.
pub type Mask = Vec<u64>;

crate::record! {
    /// What the transitions of one automaton follow from.
    #[derive(Clone, Debug, Default)]
    pub struct Rules {
        /// The bits in a cycle.
        pub units: usize,
        /// The bits that can still affect an insn or a query. It is as long as an occupancy.
        pub relevant: Vec<u64>,
        /// For each input from [`Input::FIRST_ISSUE`] on, its alternatives in order of preference.
        pub issues: Vec<Vec<Claim>>,
        /// The bits of the query units.
        pub query_units: Vec<usize>,
        /// How an alternative is picked.
        pub choice: Choice,
    }

    /// How an automaton picks among the alternatives of a reservation.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Choice {
        /// The first that fits.
        #[default]
        First,
        /// `ndfa`: whichever lets later insns issue.
        Deferred,
        /// `ndfa` with `collapse-ndfa`: the same, but it must be made before the cycle ends.
        DeferredWithinCycle,
    }

    /// One alternative of a reservation, with what the exclusion, presence and absence sets of
    /// its units ask for.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Claim {
        /// What it reserves.
        pub takes: Mask,
        /// None of these may be reserved.
        pub needs_free: Mask,
        /// None of these may be reserved in full.
        pub absent: Vec<Mask>,
        /// Of each of these lists, one must be reserved in full.
        pub present: Vec<Vec<Mask>>,
    }
}

impl Claim {
    /// Whether it can be added to `occupancy`.
    #[inline]
    pub fn fits(&self, occupancy: &[u64]) -> bool {
        let is_reserved = |mask: &Mask| covers(occupancy, mask);
        self.needs_free.iter().zip(occupancy).all(|(needed, taken)| needed & taken == 0)
            && !self.absent.iter().any(is_reserved)
            && self.present.iter().all(|any| any.iter().any(is_reserved))
    }
}

/// Whether `occupancy` has every bit of `mask`.
pub fn covers(occupancy: &[u64], mask: &[u64]) -> bool {
    mask.iter().zip(occupancy).all(|(wanted, taken)| wanted & !taken == 0)
}

impl Rules {
    /// The words in an occupancy.
    pub fn words(&self) -> usize {
        self.relevant.len()
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        Input::FIRST_ISSUE + self.issues.len()
    }

    /// Makes `next` the state that follows `state` on `input`; empty if there is none.
    pub fn step(&self, state: &[u64], input: Input, next: &mut Vec<u64>) {
        let words = self.words();
        next.clear();
        match input {
            Input::ADVANCE if self.choice == Choice::DeferredWithinCycle && state.len() > words => {
            }
            Input::ADVANCE => state.chunks(words).for_each(|it| self.advance(it, next)),
            Input::COLLAPSE if self.choice == Choice::DeferredWithinCycle => {
                next.extend_from_slice(&state[..words])
            }
            Input::COLLAPSE => next.extend_from_slice(state),
            _ => {
                let claims = &self.issues[input.index() - Input::FIRST_ISSUE];
                let wanted = if self.choice == Choice::First { 1 } else { usize::MAX };
                for occupancy in state.chunks(words) {
                    for claim in claims.iter().filter(|it| it.fits(occupancy)).take(wanted) {
                        let start = next.len();
                        next.extend_from_slice(occupancy);
                        next[start..].iter_mut().zip(&claim.takes).for_each(|(to, it)| *to |= it);
                    }
                }
            }
        }
        if next.len() > words {
            let mut occupancies: Vec<&[u64]> = next.chunks(words).collect();
            occupancies.sort_unstable();
            occupancies.dedup();
            *next = occupancies.concat();
        }
    }

    /// Appends `occupancy`, a cycle later.
    pub fn advance(&self, occupancy: &[u64], to: &mut Vec<u64>) {
        let (skipped, shift) = (self.units / 64, self.units % 64);
        let word = |at: usize| u128::from(occupancy.get(at + skipped).copied().unwrap_or(0));
        let shifted = |at: usize| ((word(at + 1) << 64 | word(at)) >> shift) as u64;
        to.extend(self.relevant.iter().enumerate().map(|(at, relevant)| shifted(at) & relevant));
    }

    /// Whether the query unit `index` is reserved in this cycle. Of open choices, the one that
    /// [`Input::COLLAPSE`] would keep decides.
    pub fn is_reserved(&self, state: &[u64], index: usize) -> bool {
        let bit = self.query_units[index];
        state[bit / 64] >> (bit % 64) & 1 != 0
    }
}

//! Pipelines, compiled.

use alloc::string::String;
use alloc::vec::Vec;

use super::Rules;
use crate::codec::{Codec, Reader, Writer};
use crate::{FragmentId, Truth};

crate::ids! {
    /// A `define_insn_reservation`, numbered as in GCC.
    pub struct ReservationId(u32);
    /// A unit of a `define_query_cpu_unit`.
    pub struct QueryUnitId(u32);
    /// An automaton.
    pub struct AutomatonId(u32);
    /// A `define_bypass`.
    pub struct BypassId(u32);
    /// What one automaton can be told: a column of its transitions.
    pub struct Input(u32);
}

impl Input {
    /// A cycle passes.
    pub const ADVANCE: Input = Input(0);
    /// The choices that are still open are made.
    pub const COLLAPSE: Input = Input(1);
    /// The number of the first input that issues an insn.
    pub const FIRST_ISSUE: usize = 2;
}

crate::record! {
    /// The pipeline models of a description, compiled.
    #[derive(Clone, Debug, Default)]
    pub struct PipelineTables {
        /// By [`AutomatonId`].
        pub automata: Vec<Automaton>,
        /// By [`ReservationId`].
        pub reservations: Vec<Reservation>,
        /// By [`BypassId`].
        pub bypasses: Vec<Bypass>,
        /// By [`QueryUnitId`].
        pub query_units: Vec<QueryUnit>,
    }

    /// The transitions of one automaton.
    #[derive(Clone, Debug)]
    pub enum Automaton {
        /// All of them, minimised.
        Built {
            /// The transitions.
            table: Table,
        },
        /// Too many to list: each is worked out when it is first taken.
        OnDemand {
            /// What they follow from.
            rules: Rules,
        },
    }

    /// A `define_insn_reservation`.
    #[derive(Clone, Debug)]
    pub struct Reservation {
        /// Its name.
        pub name: String,
        /// The cycles until its result is ready, where no bypass applies.
        pub latency: u32,
        /// The automata that it uses units of, and what it is to each.
        pub inputs: Vec<(AutomatonId, Input)>,
        /// The bypasses from it, in the order in which they are tried.
        pub bypasses: Vec<BypassId>,
    }

    /// A `define_bypass`.
    #[derive(Clone, Debug)]
    pub struct Bypass {
        /// The latency that it gives.
        pub latency: u32,
        /// The reservations that it leads to, in order.
        pub consumers: Vec<ReservationId>,
        /// A further test of the two insns.
        pub guard: Option<FragmentId>,
    }

    /// A unit that can be asked about.
    #[derive(Clone, Debug)]
    pub struct QueryUnit {
        /// Its name.
        pub name: String,
        /// The automaton that it is in.
        pub automaton: AutomatonId,
        /// Its place among the query units of that automaton.
        pub index: usize,
    }
}

impl PipelineTables {
    /// The reservation called `name`.
    pub fn reservation_named(&self, name: &str) -> Option<ReservationId> {
        self.reservations.iter().position(|it| it.name == name).map(ReservationId::new)
    }

    /// The query unit called `name`.
    pub fn query_unit_named(&self, name: &str) -> Option<QueryUnitId> {
        self.query_units.iter().position(|it| it.name == name).map(QueryUnitId::new)
    }

    /// The cycles from the issue of `producer` until `consumer` can use its result. A guarded
    /// bypass applies if `guard` says that it surely does.
    pub fn latency(
        &self,
        producer: ReservationId,
        consumer: ReservationId,
        mut guard: impl FnMut(FragmentId) -> Truth,
    ) -> u32 {
        let mut bypasses = self[producer].bypasses.iter().map(|id| &self.bypasses[id.index()]);
        let bypass = bypasses.find(|bypass| {
            bypass.consumers.binary_search(&consumer).is_ok()
                && bypass.guard.is_none_or(|test| guard(test).is_sure())
        });
        bypass.map_or(self[producer].latency, |bypass| bypass.latency)
    }

    /// The longest latency that `producer` has to any consumer.
    pub fn max_latency(&self, producer: ReservationId) -> u32 {
        let bypasses = self[producer].bypasses.iter().map(|id| self.bypasses[id.index()].latency);
        bypasses.fold(self[producer].latency, u32::max)
    }
}

impl core::ops::Index<ReservationId> for PipelineTables {
    type Output = Reservation;

    #[inline]
    fn index(&self, id: ReservationId) -> &Reservation {
        &self.reservations[id.index()]
    }
}

/// Every transition of an automaton. A state is the offset of its row, and the first is 0.
///
/// In memory it is dense, so that a step is one load. As bytes, a row lists only the transitions
/// that exist, each as its distance from the one above it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// The length of a row: the number of [`Input`]s.
    pub inputs: usize,
    /// At `state + input`: the next state, or [`Table::BLOCKED`].
    pub next: Vec<u32>,
    /// For each query unit: a bit for each row, set if the unit is reserved in that state.
    pub reserved: Vec<Vec<u64>>,
}

impl Table {
    /// There is no such transition.
    pub const BLOCKED: u32 = u32::MAX;

    /// The number of states.
    pub fn states(&self) -> usize {
        self.next.len() / self.inputs.max(1)
    }
}

/// The transitions whose presence one byte of LEB128 can give.
const GROUP: usize = 7;

impl Codec for Table {
    fn write(&self, to: &mut Writer) {
        (self.inputs, self.states()).write(to);
        let mut above = alloc::vec![0; self.inputs];
        for row in self.next.chunks(self.inputs.max(1)) {
            for (group, above) in row.chunks(GROUP).zip(above.chunks_mut(GROUP)) {
                let present = group.iter().rev().map(|&next| u8::from(next != Table::BLOCKED));
                present.fold(0, |mask, bit| mask << 1 | bit).write(to);
                for (&next, above) in group.iter().zip(above).filter(|it| *it.0 != Table::BLOCKED) {
                    let row = i64::from(next) / self.inputs as i64;
                    (row - core::mem::replace(above, row)).write(to);
                }
            }
        }
        self.reserved.write(to);
    }

    fn read(from: &mut Reader<'_>) -> Option<Table> {
        let (inputs, states) = <(usize, usize)>::read(from)?;
        let mut above = alloc::vec![0; inputs];
        let mut next = Vec::with_capacity(inputs.checked_mul(states)?);
        for _ in 0..states {
            for group in above.chunks_mut(GROUP) {
                let present = u8::read(from)?;
                for (bit, row) in group.iter_mut().enumerate() {
                    next.push(if present >> bit & 1 == 0 {
                        Table::BLOCKED
                    } else {
                        *row += i64::read(from)?;
                        (*row * inputs as i64).try_into().ok()?
                    });
                }
            }
        }
        Some(Table { inputs, next, reserved: Codec::read(from)? })
    }
}

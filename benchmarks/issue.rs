//! `issue LIST`: times `State::issue`. `issue.cc` is the same program on GCC's automata.

use std::time::Instant;

use machdesc_rt::pipeline::{ReservationId, State};

mod automata {
    include!(env!("AUTOMATA"));
}

#[inline(never)]
fn issue(state: &mut State<'_>, reservation: ReservationId) -> bool {
    state.issue(reservation)
}

fn main() {
    let list = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let codes: Vec<_> = list.split_whitespace().map(|it| ReservationId(it.parse().unwrap())).collect();
    let tables = automata::pipeline_tables();
    for per_cycle in [50, 2] {
        let mut state = State::new(&tables);
        let (mut times, mut issued) = (Vec::new(), 0);
        for _ in 0..200 {
            state.reset();
            issued = 0;
            let start = Instant::now();
            for cycle in codes.chunks(per_cycle) {
                cycle.iter().for_each(|&code| issued += u32::from(issue(&mut state, code)));
                state.advance();
            }
            times.push(start.elapsed().as_nanos() as f64 / codes.len() as f64);
        }
        // The first round also builds the states that were left for run time.
        println!("{issued} {} {}", times.iter().copied().fold(f64::MAX, f64::min), times[0]);
    }
}

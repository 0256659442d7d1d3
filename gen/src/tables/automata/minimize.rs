//! Merges the states, and then the inputs, that nothing can tell apart.
//!
//! This is Moore's algorithm. States start in groups by what can be seen of them at once: their
//! query units. A group is split while its members lead to different groups on some input.
//! Groups are numbered by their first member, so the empty pipeline stays state 0.

use std::hash::Hash;

use machdesc_rt::pipeline::{Input, Table};

use super::bits;
use crate::model::Pool;

/// The least table that behaves as `table` does. `merged` gets the new number of each input.
pub(super) fn minimize(table: &Table, merged: &mut [Input]) -> Table {
    let is_reserved = |unit: &[u64], state: usize| unit[state / 64] >> (state % 64) & 1 != 0;
    let seen = |state| bits(table.reserved.iter().map(|unit| is_reserved(unit, state)));
    let (mut groups, mut members) = group((0..table.states()).map(seen));
    let row_of = |&next: &u32| (next != Table::BLOCKED).then(|| next / table.inputs as u32);
    let rows: Vec<_> = table.next.iter().map(row_of).collect();
    let mut next = Vec::with_capacity(rows.len());
    loop {
        next.clear();
        next.extend(rows.iter().map(|row| row.map_or(Table::BLOCKED, |it| groups[it as usize])));
        let (finer, firsts) = group(groups.iter().zip(next.chunks(table.inputs)));
        if firsts.len() == members.len() {
            break;
        }
        (groups, members) = (finer, firsts);
    }

    let cell = |state: usize, input: usize| next[state * table.inputs + input];
    let column = |input: usize| {
        let cells: Vec<_> = members.iter().map(|&state| cell(state, input)).collect();
        // The inputs that issue nothing keep their numbers.
        (input.min(Input::FIRST_ISSUE), cells)
    };
    let (columns, inputs) = group((0..table.inputs).map(column));
    merged.iter_mut().zip(columns).for_each(|(input, column)| *input = Input(column));
    let cells = members.iter().flat_map(|&state| inputs.iter().map(move |&it| cell(state, it)));
    Table {
        inputs: inputs.len(),
        next: cells
            .map(|it| if it == Table::BLOCKED { it } else { it * inputs.len() as u32 })
            .collect(),
        reserved: (table.reserved.iter())
            .map(|unit| bits(members.iter().map(|&state| is_reserved(unit, state))))
            .collect(),
    }
}

/// Numbers the distinct `keys`. Gives the number of each key, and the first key of each number.
fn group<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> (Vec<u32>, Vec<usize>) {
    let mut distinct = Pool::with_capacity_and_hasher(keys.len(), Default::default());
    let mut firsts = Vec::new();
    let number = |(at, key)| {
        let (number, is_new) = distinct.insert_full(key);
        firsts.extend(is_new.then_some(at));
        number as u32
    };
    (keys.enumerate().map(number).collect(), firsts)
}

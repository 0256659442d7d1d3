//! A sequence on its units, a row for each cycle: for a terminal, or as a page.

use std::collections::BTreeSet;

use askama::Template;

use crate::model::pipeline::{Pipeline, UnitId};
use crate::tables::automata::trace::Issue;

/// What a chart shows. Insns are numbered from 1.
#[derive(Template)]
#[template(path = "pipeline.html")]
pub(crate) struct Chart<'a> {
    /// The units that the sequence holds.
    units: Vec<&'a str>,
    cycles: Vec<Cycle<'a>>,
    /// What is said below the table.
    remarks: Vec<String>,
}

#[derive(Clone, Default)]
struct Cycle<'a> {
    issued: Vec<(usize, &'a str)>,
    /// For each of the units, the insn that holds it.
    holders: Vec<Option<usize>>,
    /// Which insn waits, and for what; empty if none does.
    stall: String,
}

impl<'a> Chart<'a> {
    pub fn new(pipeline: &'a Pipeline, issues: &[Issue]) -> Chart<'a> {
        let holds = issues.iter().flat_map(|issue| &issue.holds);
        let units: Vec<_> = holds.map(|it| it.1).collect::<BTreeSet<_>>().into_iter().collect();
        let names = |units: &BTreeSet<UnitId>| {
            units.iter().map(|&unit| pipeline.unit_name(unit)).collect::<Vec<_>>().join(", ")
        };
        let blank = Cycle { holders: vec![None; units.len()], ..Cycle::default() };
        let (mut cycles, mut remarks, mut last) = (Vec::new(), Vec::new(), None);
        for (issue, number) in issues.iter().zip(1..) {
            let name = pipeline.reservation_name(issue.reservation);
            if issue.is_stuck {
                let needs = names(&issue.stalls[0]);
                let reason = if needs.is_empty() { needs } else { format!(": it needs {needs}") };
                remarks.push(format!("{number} {name} can never issue here{reason}"));
                continue;
            }
            let start = issue.ready + issue.stalls.len();
            let end = issue.holds.iter().map(|it| it.0).fold(start, usize::max);
            cycles.resize(cycles.len().max(end + 1), blank.clone());
            for (cycle, units) in cycles[issue.ready..].iter_mut().zip(&issue.stalls) {
                cycle.stall = format!("{number} waits for {}", names(units));
            }
            cycles[start].issued.push((number, name));
            for (cycle, unit) in &issue.holds {
                cycles[*cycle].holders[units.partition_point(|it| it < unit)] = Some(number);
            }
            last = Some(start);
        }
        if let Some(last) = last {
            let idle = cycles[..last].iter().filter(|cycle| cycle.issued.is_empty()).count();
            remarks
                .push(format!("last issue in cycle {last}; cycles without one before it: {idle}"));
        }
        Chart {
            units: units.iter().map(|&unit| pipeline.unit_name(unit)).collect(),
            cycles,
            remarks,
        }
    }

    /// The chart for a terminal.
    pub fn text(&self) -> String {
        let head = ["cycle", "issues"].iter().chain(&self.units).chain(&["stall"]);
        let mut rows = vec![head.map(|it| it.to_string()).collect()];
        for (index, cycle) in self.cycles.iter().enumerate() {
            let issued: Vec<_> =
                cycle.issued.iter().map(|it| format!("{} {}", it.0, it.1)).collect();
            let mut row = vec![index.to_string(), issued.join(", ")];
            row.extend(cycle.holders.iter().map(|it| it.map_or(".".into(), |it| it.to_string())));
            row.push(cycle.stall.clone());
            rows.push(row);
        }
        self.remarks.iter().fold(columns(&rows), |text, remark| text + remark + "\n")
    }

    /// The chart as a page that needs no other file.
    pub fn html(&self) -> String {
        self.to_string()
    }
}

/// `rows`, each column as wide as its widest cell.
pub(crate) fn columns(rows: &[Vec<String>]) -> String {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        widths.iter_mut().zip(row).for_each(|(width, it)| *width = it.chars().count().max(*width));
    }
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

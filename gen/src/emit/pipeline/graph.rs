//! An automaton as a graph, in Graphviz's DOT.

use std::collections::BTreeMap;

use askama::Template;
use machdesc_rt::pipeline::{AutomatonId, Input, PipelineTables, Table};

#[derive(Template)]
#[template(path = "pipeline.dot", escape = "none")]
struct Graph {
    name: String,
    edges: Vec<Edge>,
}

struct Edge {
    from: usize,
    to: usize,
    label: String,
    is_advance: bool,
}

/// How many names an edge shows.
const SHOWN: usize = 4;

/// The graph of `automaton`, whose transitions are `table`.
pub(crate) fn dot(
    name: &str,
    tables: &PipelineTables,
    automaton: AutomatonId,
    table: &Table,
) -> String {
    let mut names = vec![Vec::new(); table.inputs];
    names[Input::COLLAPSE.index()].push("(collapse)");
    for reservation in &tables.reservations {
        let inputs = reservation.inputs.iter().filter(|it| it.0 == automaton);
        inputs.for_each(|it| names[it.1.index()].push(&reservation.name));
    }
    let mut edges = Vec::new();
    for (from, row) in table.next.chunks(table.inputs).enumerate() {
        let mut issues: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for (input, &next) in row.iter().enumerate().filter(|it| *it.1 != Table::BLOCKED) {
            let to = next as usize / table.inputs;
            match Input::new(input) {
                Input::ADVANCE => {
                    edges.push(Edge { from, to, label: quoted(""), is_advance: true })
                }
                Input::COLLAPSE if to == from => {}
                _ => issues.entry(to).or_default().extend(&names[input]),
            }
        }
        for (to, names) in issues {
            let mut label = names[..names.len().min(SHOWN)].join("\n");
            if names.len() > SHOWN {
                label += &format!("\nand {} more", names.len() - SHOWN);
            }
            edges.push(Edge { from, to, label: quoted(&label), is_advance: false });
        }
    }
    Graph { name: quoted(name), edges }.to_string() + "\n"
}

/// `text` as a DOT string that shows just that: Graphviz reads escapes and entities in labels.
fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace('\n', "\\n"))
}

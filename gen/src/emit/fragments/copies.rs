//! One function for fragments that differ only in their constants.
//!
//! Iterators make hundreds of copies of a fragment, and rustc would compile each. So a fragment is
//! first printed with a *hole* around each constant. Those that are the same outside their holes
//! share a function, which looks up in a table the constants that differ.

use std::fmt::Write;

use machdesc_rt::FragmentId;

use crate::model::Pool;

/// These mark a hole and part its fields. Literals escape them, so no user's text has them.
const EDGE: char = '\u{1}';
const FIELD: char = '\u{2}';

/// A constant of type `ty`, as it is written in place and as it is in a table.
pub(super) fn hole(in_place: &str, in_table: &str, ty: &str) -> String {
    format!("{EDGE}{ty}{FIELD}{in_table}{FIELD}{in_place}{EDGE}")
}

fn field(hole: &str, index: usize) -> &str {
    hole.split(FIELD).nth(index).unwrap_or_default()
}

/// What two fragments must have in common to share a function.
pub(super) fn skeleton(text: &str) -> String {
    text.split(EDGE)
        .enumerate()
        .flat_map(
            |(index, piece)| if index % 2 == 0 { [piece, ""] } else { [field(piece, 0), "\u{1}"] },
        )
        .collect()
}

/// The lines of the function for `copies`, which have one skeleton and are in order of id.
pub(super) fn merge(copies: &[(FragmentId, String)]) -> String {
    let pieces: Vec<Vec<&str>> = copies.iter().map(|copy| copy.1.split(EDGE).collect()).collect();
    let (mut body, mut columns) = (String::new(), Pool::default());
    for (index, &piece) in pieces[0].iter().enumerate() {
        if index % 2 == 0 {
            body += piece;
            continue;
        }
        let column: Vec<&str> = pieces.iter().map(|copy| field(copy[index], 1)).collect();
        if column.iter().all(|value| *value == column[0]) {
            // Equal numbers can have different names, and then none is shown.
            let is_named_alike = pieces.iter().all(|copy| copy[index] == piece);
            body += if is_named_alike {
                field(piece, 2)
            } else {
                field(piece, 2).split(" /*").next().unwrap_or_default()
            };
        } else {
            body += &name(field(piece, 0), columns.insert_full((field(piece, 0), column)).0);
        }
    }
    if columns.is_empty() {
        return body;
    }
    let types: String = columns.iter().map(|column| format!("{}, ", column.0)).collect();
    let mut table = format!("        static COPIES: &[(u32, ({types}))] = &[\n");
    for (row, (id, _)) in copies.iter().enumerate() {
        _ = writeln!(
            table,
            "            ({}, ({})),",
            id.0,
            columns.iter().flat_map(|column| [column.1[row], ", "]).collect::<String>()
        );
    }
    let names: String =
        columns.iter().enumerate().map(|(index, column)| name(column.0, index) + ", ").collect();
    format!("{table}        ];\n        let ({names}) = *rt::emit::copy(COPIES, fragment);\n{body}")
}

/// The variable for a column. Locals keep clear of names that start so.
fn name(ty: &str, column: usize) -> String {
    let kind = match ty {
        "rt::ModeId" => "mode",
        "rt::Code" => "code",
        "rt::InsnId" => "pattern",
        "&'static str" => "text",
        _ => "number",
    };
    format!("copy_{kind}_{column}")
}

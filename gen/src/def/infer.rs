//! Columns for a table whose user has named none.

use indexmap::IndexMap;
use machdesc_c::token::TokenKind;

use super::cells::is_string;
use super::rows::Row;
use super::table::Text;
use super::{Column, Integer};

/// The rows of each macro, in the order of first use.
pub(crate) fn by_macro<'a, 'b>(rows: &'b [Row<'a>]) -> IndexMap<&'a str, Vec<&'b Row<'a>>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    rows.iter().for_each(|row| groups.entry(row.name.text.as_str()).or_default().push(row));
    groups
}

/// The number of arguments that most of `rows` have. Of two as common, the one seen first.
pub(crate) fn usual_width(rows: &[&Row]) -> usize {
    let mut counts: IndexMap<usize, usize> = IndexMap::new();
    rows.iter().for_each(|row| *counts.entry(row.arguments.len()).or_default() += 1);
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

/// For each macro, its columns. The first that holds only identifiers is the variant. The others
/// are `column_N`, from 1, with the narrowest type that suits that column of every macro.
pub(crate) fn columns(rows: &[Row], text: &Text) -> Vec<(String, Vec<Column>)> {
    let mut groups = by_macro(rows);
    let mut layouts = Vec::new();
    for (name, rows) in &mut groups {
        let width = usual_width(rows);
        rows.retain(|row| row.arguments.len() == width);
        let is_name = |row: &&Row, at: usize| matches!(row.arguments[at], [only] if only.kind == TokenKind::Identifier);
        let variant = (0..width).find(|&at| rows.iter().all(|row| is_name(row, at))).unwrap_or(0);
        layouts.push((*name, width.max(1), variant));
    }
    let column = |at: usize| {
        let users = layouts.iter().filter(|&&(_, _, variant)| at != variant);
        let cells = || users.clone().flat_map(|(name, ..)| &groups[name]);
        let cells = || cells().filter(|row| at < row.arguments.len());
        let fits = |ty: Integer| {
            let value = |row: &Row| row.integer(at, &text.constants.names());
            cells().all(|row| value(row).is_ok_and(|value| ty.range().contains(&value)))
        };
        let name = format!("column_{}", at + 1);
        match [Integer::I64, Integer::U64].into_iter().find(|&ty| fits(ty)) {
            _ if cells().all(|row| is_string(row.arguments[at])) => Column::string(&name),
            Some(ty) => Column::integer(&name, ty),
            None => Column::text(&name),
        }
    };
    let widest = layouts.iter().map(|&(_, width, _)| width).max().unwrap_or(0);
    let all: Vec<Column> = (0..widest).map(column).collect();
    let layout = |&(name, width, variant): &(&str, usize, usize)| {
        let mut columns = all[..width].to_vec();
        columns[variant] = Column::variant();
        (name.to_owned(), columns)
    };
    layouts.iter().map(layout).collect()
}

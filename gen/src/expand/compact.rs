//! The compact syntax of GCC 14: `{@ [cons: …; attrs: …] [row] template … }` as the classic form.

use std::sync::Arc;

use machdesc_rt::Code;
use machdesc_source::{Diagnostic, Sources, Span};

use super::fields::attribute_field;
use super::{Field, Node, Outcome, derive};

const TEMPLATE: usize = 3;

/// One column: a constraint string or an attribute's values, alternative by alternative.
struct Column<'a> {
    heading: &'a str,
    cells: Vec<String>,
}

/// The block being converted.
struct Table<'a> {
    sources: &'a Sources,
    span: Span,
    constraints: Vec<Column<'a>>,
    attributes: Vec<Column<'a>>,
    templates: Vec<String>,
}

/// `node` in the classic syntax.
pub(super) fn convert(node: Arc<Node>, sources: &Sources) -> Outcome<Arc<Node>> {
    let field = attribute_field(node.code).filter(|_| node.code != Code::DefineExpand);
    let (Some(field), Some(block)) = (field, node.str(TEMPLATE).strip_prefix("*{@")) else {
        return Ok(node);
    };
    let span = node.field_span(TEMPLATE);
    let mut table = Table {
        sources,
        span,
        constraints: Vec::new(),
        attributes: Vec::new(),
        templates: Vec::new(),
    };
    table.read(block.strip_suffix('}').unwrap_or(block))?;

    let mut converted = Node::clone(&node);
    let mut rtl = Node::new(Code::Parallel, span, [node.fields[1].clone()]);
    let mut seen = Vec::new();
    for column in &table.constraints {
        let digits = column.heading.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let number: i64 = digits
            .parse()
            .map_err(|_| table.error(column.heading, "expected the number of an operand"))?;
        if seen.contains(&number) {
            return Err(table.error(column.heading, &format!("operand {number} has two columns")));
        }
        seen.push(number);
        let modifiers = &column.heading[..column.heading.len() - digits.len()];
        rtl = constrain(&rtl, number, &format!("{modifiers}{}", column.cells.join(",")), span)?;
    }
    converted.fields[1] = rtl.fields[0].clone();
    let settings = table
        .attributes
        .iter()
        .map(|it| derive::set_attr(it.heading, &it.cells.join(","), table.place(it.heading)));
    converted.fields[field] =
        Field::Vector(settings.chain(node.vector(field).iter().cloned()).collect());
    converted.fields[TEMPLATE] = Field::string(format!("@\n{}", table.templates.join("\n")), span);
    Ok(Arc::new(converted))
}

/// `rtl` with `constraints` given to the operand `number`.
fn constrain(rtl: &Arc<Node>, number: i64, constraints: &str, span: Span) -> Outcome<Arc<Node>> {
    fn replace(node: &Arc<Node>, old: &Arc<Node>, new: &Arc<Node>) -> Arc<Node> {
        if Arc::ptr_eq(node, old) {
            new.clone()
        } else {
            node.map_children(|child| replace(child, old, new))
        }
    }
    let mut operands = rtl.descendants().filter_map(|node| Some((node, node.constraint_field()?)));
    // A column may be for an operand that a `define_subst` or another copy has.
    let Some((operand, field)) = operands.find(|(node, _)| node.int(0) == number) else {
        return Ok(rtl.clone());
    };
    if !operand.str(field).is_empty() {
        return Err(Diagnostic::error(
            operand.field_span(field),
            format!("operand {number} has constraints here and in the table"),
        ));
    }
    Ok(replace(rtl, operand, &operand.with(field, Field::string(constraints, span))))
}

impl<'a> Table<'a> {
    /// Where `text` is written, as far as iterators have left it recognisable.
    fn place(&self, text: &str) -> Span {
        let found = self.sources.text(self.span).find(text).filter(|_| !text.is_empty());
        found.map_or(self.span, |at| self.span.slice(at..at + text.len()))
    }

    fn error(&self, text: &str, message: &str) -> Diagnostic {
        Diagnostic::error(self.place(text.lines().next().unwrap_or_default()), message)
    }

    /// The text between the brackets that `line` starts with, and what follows them.
    fn bracketed(&self, line: &'a str) -> Outcome<(&'a str, &'a str)> {
        let inside = line.strip_prefix('[').ok_or_else(|| self.error(line, "expected `[`"))?;
        inside.split_once(']').ok_or_else(|| self.error(line, "this `[` is not closed on its line"))
    }

    fn read(&mut self, block: &'a str) -> Outcome {
        let (header, mut rest) = block.split_once('\n').unwrap_or((block, ""));
        self.header(header.trim())?;
        loop {
            rest = rest.trim_start();
            if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment
                    .split_once("*/")
                    .ok_or_else(|| self.error(rest, "this comment is not closed"))?
                    .1;
                continue;
            }
            let line;
            (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
            match line {
                "" => return Ok(()),
                _ if line.starts_with("//") => {}
                _ => self.row(line)?,
            }
        }
    }

    fn header(&mut self, line: &'a str) -> Outcome {
        let (inside, after) = self.bracketed(line)?;
        if !after.is_empty() {
            return Err(self.error(after.trim(), "a row starts on a line of its own"));
        }
        for section in inside.split(';').map(str::trim) {
            let (columns, names) = match section.split_once(':') {
                Some(("cons", names))
                    if self.constraints.is_empty() && self.attributes.is_empty() =>
                {
                    (&mut self.constraints, names)
                }
                Some(("attrs", names)) if self.attributes.is_empty() => {
                    (&mut self.attributes, names)
                }
                _ => {
                    return Err(self.error(
                        section,
                        "expected `cons:` and then `attrs:`, with `;` between them",
                    ));
                }
            };
            columns.extend(
                names.split(',').map(|name| Column { heading: name.trim(), cells: Vec::new() }),
            );
        }
        Ok(())
    }

    fn row(&mut self, line: &'a str) -> Outcome {
        let (inside, text) = self.bracketed(line)?;
        let sections: Vec<Vec<&str>> =
            inside.split(';').map(|section| section.split(',').collect()).collect();
        let expected =
            [self.constraints.len(), self.attributes.len()].into_iter().filter(|&count| count > 0);
        if !sections.iter().map(Vec::len).eq(expected.clone()) {
            let counts = |counts: &mut dyn Iterator<Item = usize>| {
                counts.map(|it| it.to_string()).collect::<Vec<_>>().join(" and ")
            };
            let (found, expected) =
                (counts(&mut sections.iter().map(Vec::len)), counts(&mut expected.clone()));
            return Err(self.error(
                line,
                &format!("this row has {found} cells, but the header has {expected}"),
            ));
        }
        let columns = self.constraints.iter_mut().chain(&mut self.attributes);
        columns
            .zip(sections.concat())
            .for_each(|(column, cell)| column.cells.push(cell.split_whitespace().collect()));
        let template =
            match text.trim() {
                "^" => self.templates.last().cloned().ok_or_else(|| {
                    self.error(line, "`^` repeats the row before, and there is none")
                })?,
                text => text
                    .strip_prefix("<<")
                    .map_or(text.into(), |code| format!("* return {}", code.trim_start())),
            };
        self.templates.push(template);
        Ok(())
    }
}

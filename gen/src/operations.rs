//! The standard operations that a table names, and that a description must therefore have.

use machdesc_c::literal;
use machdesc_c::token::{Token, TokenKind};
use machdesc_source::{Diagnostic, Span};

use crate::Session;
use crate::def::Table;
use crate::model::{Model, StandardNames};

/// The operations that a pattern with two results can stand in for.
const PAIRED: &[(&str, &str)] =
    &[("div", "divmod"), ("mod", "divmod"), ("udiv", "udivmod"), ("umod", "udivmod")];

/// Columns of a table whose strings name standard operations, as `"add"` stands for `addsi3`.
/// An empty string names none. See [`Machine::requires`](crate::Machine::requires).
#[derive(Clone, Debug)]
pub struct Operations {
    table: Table,
    row_macro: String,
    columns: Vec<usize>,
    mode: String,
}

impl Operations {
    /// Those in `columns`, counted from 0, of the calls of `row_macro`, each in `mode`.
    pub fn new(
        table: Table,
        row_macro: impl Into<String>,
        columns: impl IntoIterator<Item = usize>,
        mode: impl Into<String>,
    ) -> Operations {
        let columns = columns.into_iter().collect();
        Operations { table, row_macro: row_macro.into(), columns, mode: mode.into() }
    }

    /// Reports each operation for which `model` has no pattern.
    pub(crate) fn check(&self, model: &Model, session: &mut Session) {
        let Some(text) = self.table.read(&[&self.row_macro], session) else { return };
        let rows = self.table.all_rows(&text, &mut session.diagnostics);
        for row in rows.iter().filter(|row| row.name.is(&self.row_macro)) {
            let is_string = |tokens: &[Token]| {
                !tokens.is_empty() && tokens.iter().all(|it| it.kind == TokenKind::String)
            };
            for &column in &self.columns {
                if let Some(tokens) = row.arguments.get(column).filter(|it| is_string(it)) {
                    let name = literal::string(tokens).map(|string| string.text());
                    let result = name.and_then(|it| self.require(model, &it, row.span(column)));
                    session.diagnostics.report(result);
                }
            }
        }
    }

    fn require(&self, model: &Model, operation: &str, span: Span) -> Result<(), Diagnostic> {
        let mode = &self.mode;
        let has = |name: &str| model.patterns.iter().any(|it| it.public_name() == Some(name));
        let pair = PAIRED.iter().find(|it| it.0 == operation);
        let pair = pair.and_then(|it| StandardNames::spell(it.1, mode));
        match StandardNames::spell(operation, mode) {
            _ if operation.is_empty() || pair.is_some_and(|(name, _)| has(&name)) => Ok(()),
            Some((name, _)) if has(&name) => Ok(()),
            Some((name, count)) => {
                let operand = |number, constraint| {
                    format!("(match_operand:{mode} {number} \"register_operand\" \"{constraint}\")")
                };
                let inputs: String = (1..count.unwrap_or(2))
                    .map(|number| format!("\n          {}", operand(number, "r")))
                    .collect();
                let help = format!(
                    "add one like this, with the rtx code and the instruction:\n\
                     (define_insn \"{name}\"\n  [(set {}\n        (CODE:{mode}{inputs}))]\n  \
                     \"\"\n  \"INSTRUCTION\")",
                    operand(0, "=r"),
                );
                let message =
                    format!("this needs the pattern `{name}`, which the description lacks");
                Err(Diagnostic::error(span, message).with_help(help))
            }
            None => {
                let known: Vec<String> = StandardNames::operations().collect();
                let error =
                    Diagnostic::error(span, format!("`{operation}` is not a standard operation"));
                Err(error.suggesting(operation, known.iter().map(String::as_str)))
            }
        }
    }
}

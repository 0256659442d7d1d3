//! Standard S-expressions, as `dump --format sexp` writes them.

use lexpr::Value;
use machdesc_source::{Diagnostic, Diagnostics, SourceFile, Span};

use super::{Kind, Syntax};

/// The top-level forms of `file`. All within one has the span of its first line.
pub(super) fn forms(file: &SourceFile, diagnostics: &mut Diagnostics) -> Vec<Syntax> {
    let line_span = |line: usize| {
        let start =
            file.line_starts().get(line.saturating_sub(1)).map_or(0, |&start| start as usize);
        file.span
            .slice(start..start + file.text[start..].find('\n').unwrap_or(file.text.len() - start))
    };
    let (mut parser, mut forms) = (lexpr::Parser::from_str(&file.text), Vec::new());
    loop {
        match parser.next_datum() {
            Ok(None) => return forms,
            Ok(Some(datum)) => forms.extend(
                diagnostics.report(syntax(datum.value(), line_span(datum.span().start().line()))),
            ),
            Err(error) => {
                diagnostics.push(Diagnostic::error(
                    line_span(error.location().map_or(1, |it| it.line())),
                    error.to_string(),
                ));
                return forms;
            }
        }
    }
}

fn syntax(value: &Value, span: Span) -> Result<Syntax, Diagnostic> {
    let all = |values: &mut dyn Iterator<Item = &Value>| {
        values.map(|it| syntax(it, span)).collect::<Result<Vec<_>, _>>()
    };
    let kind = match value {
        Value::String(text) => Kind::String(text.as_ref().into()),
        Value::Symbol(_) | Value::Number(_) => Kind::Name(value.to_string().into()),
        Value::Vector(values) => Kind::Vector(all(&mut values.iter())?),
        Value::Cons(list) if value.is_list() => {
            let mut items = all(&mut list.list_iter())?;
            if let Some((code, mode)) = list.car().as_symbol().and_then(|head| head.split_once(':'))
            {
                items.splice(
                    ..1,
                    [Kind::Name(code.into()), Kind::Mode(mode.into())]
                        .map(|kind| Syntax { kind, span }),
                );
            }
            Kind::List(items)
        }
        _ => {
            return Err(Diagnostic::error(
                span,
                format!("`{value}` has no meaning in a description"),
            ));
        }
    };
    Ok(Syntax { kind, span })
}

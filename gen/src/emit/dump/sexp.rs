//! Standard S-expressions, which any Lisp can read: `(plus:SI a b)`, with vectors as `#(…)`.

use lexpr::Value;
use machdesc_rt::Modes;
use machdesc_source::{Diagnostics, Sources};

use super::md;
use crate::expand::Expanded;
use crate::read::{self, Kind, Syntax};

/// A description that reads back as `expanded`, a form a line.
pub(crate) fn description(expanded: &Expanded, modes: &Modes) -> String {
    // The two notations differ only in spelling, so one is made from the other.
    let file = Sources::default().add("", md::description(expanded, modes));
    let forms = read::forms(&file, &mut Diagnostics::default());
    let mark = md::marks(expanded);
    mark.into_iter().chain(forms.iter().map(|form| format!("{}\n", value(form)))).collect()
}

fn value(syntax: &Syntax) -> Value {
    match &syntax.kind {
        Kind::List(items) => match &items[..] {
            [
                Syntax { kind: Kind::Name(code), .. },
                Syntax { kind: Kind::Mode(mode), .. },
                rest @ ..,
            ] => Value::list(
                [Value::symbol(format!("{code}:{mode}"))].into_iter().chain(rest.iter().map(value)),
            ),
            _ => Value::list(items.iter().map(value)),
        },
        Kind::Vector(items) => Value::vector(items.iter().map(value)),
        Kind::Name(name) | Kind::Mode(name) => {
            name.parse::<i64>().map_or_else(|_| Value::symbol(name.as_str()), Value::from)
        }
        Kind::String(text) | Kind::Block(text) => Value::string(text.as_str()),
    }
}

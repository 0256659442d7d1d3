//! Taking the items of a list one by one, with errors that say what was expected.

use machdesc_rt::Code;
use machdesc_source::{Diagnostic, Span};

use super::{Outcome, Text};
use crate::read::{Kind, Syntax};

/// The items of a list that have not been taken.
pub(super) struct Items<'a> {
    pub rest: &'a [Syntax],
    /// The whole list.
    pub span: Span,
}

/// The string that `syntax` is. GCC allows parentheses around one.
pub(super) fn string_of(syntax: &Syntax) -> Option<(Text, bool)> {
    match &syntax.kind {
        Kind::String(value) => Some((Text { value: value.clone(), span: syntax.span }, false)),
        Kind::Block(value) => Some((Text { value: value.clone(), span: syntax.span }, true)),
        Kind::List(items) if items.len() == 1 => string_of(&items[0]),
        _ => None,
    }
}

impl<'a> Items<'a> {
    pub fn of_list(syntax: &'a Syntax) -> Outcome<Items<'a>> {
        match &syntax.kind {
            Kind::List(items) => Ok(Items { rest: items, span: syntax.span }),
            _ => Err(syntax.unexpected("`(`")),
        }
    }

    /// An entry that is `NAME` or `(NAME …)`.
    pub fn of_entry(syntax: &'a Syntax) -> Items<'a> {
        Items::of_list(syntax)
            .unwrap_or(Items { rest: std::slice::from_ref(syntax), span: syntax.span })
    }

    /// Takes the next item, which `accept` must know.
    pub fn take<T>(
        &mut self,
        what: &str,
        accept: impl FnOnce(&'a Syntax) -> Option<T>,
    ) -> Outcome<T> {
        let Some(item) = self.rest.split_off_first() else {
            let close = Span { start: self.span.end - 1, ..self.span };
            return Err(Diagnostic::error(close, format!("expected {what} before this")));
        };
        accept(item).ok_or_else(|| item.unexpected(what))
    }

    pub fn name(&mut self, what: &str) -> Outcome<Text> {
        self.take(what, |item| match &item.kind {
            Kind::Name(value) => Some(Text { value: value.clone(), span: item.span }),
            _ => None,
        })
    }

    pub fn string(&mut self, what: &str) -> Outcome<Text> {
        self.take(what, string_of).map(|(text, _)| text)
    }

    pub fn vector(&mut self, what: &str) -> Outcome<&'a [Syntax]> {
        self.take(what, |item| match &item.kind {
            Kind::Vector(items) => Some(&items[..]),
            _ => None,
        })
    }

    pub fn end(&self) -> Outcome {
        self.rest.first().map_or(Ok(()), |extra| Err(extra.unexpected("`)`")))
    }
}

/// The field of a definition that holds its condition.
pub(crate) fn condition_field(code: Code) -> Option<usize> {
    use Code::*;
    match code {
        DefineInsn | DefineExpand | DefineSubst | DefineInsnAndSplit | DefineInsnAndRewrite => {
            Some(2)
        }
        DefineSplit | DefinePeephole | DefinePeephole2 | DefineCondExec => Some(1),
        _ => None,
    }
}

/// The field of a pattern that holds its `set_attr`s.
pub(super) fn attribute_field(code: Code) -> Option<usize> {
    use Code::*;
    matches!(code, DefineInsn | DefineExpand | DefineInsnAndSplit | DefineInsnAndRewrite)
        .then(|| code.format().len() - 1)
}

/// What a message calls a field of `code`.
pub(super) fn field_name(code: Code, index: usize, letter: u8) -> &'static str {
    match letter {
        _ if condition_field(code) == Some(index) => "the condition, a string",
        b'T' => "the output template, a string or block",
        b's' | b'S' => "a string",
        b'E' | b'V' => "a vector",
        b'e' | b'u' => "an expression",
        _ => "a number",
    }
}

/// What has taken the place of a form that GCC dropped.
pub(super) fn successor(name: &str) -> Option<&'static str> {
    Some(match name {
        "cc0" => {
            "keep the flags in a hard register of a `CC` mode, such as `(reg:CC FLAGS_REGNUM)`"
        }
        "define_function_unit" => "use `define_cpu_unit` and `define_insn_reservation`",
        "define_mode_macro" => "use `define_mode_iterator`",
        "define_code_macro" => "use `define_code_iterator`",
        "define_combine" => "use `define_peephole2`",
        "match_insn" => "use `match_operand`",
        _ => return None,
    })
}

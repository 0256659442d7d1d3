//! Printing an insn as assembly: templates, their `%` codes, and `{a|b}` dialects.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;
use core::iter::Peekable;
use core::str::Chars;

use crate::tables::{Body, Template};
use crate::{Match, Rtx, Target};

/// Why an insn cannot be printed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputError {
    /// The template is `#`: the insn must be split, and its parts printed.
    NeedsSplit {
        /// The insn's pattern.
        name: String,
        /// How the insn stands to the nearest splits.
        splits: String,
    },
    /// The pattern is an expander, or has no such alternative.
    NoTemplate,
    /// A `%` code or a brace is at fault, or the target cannot print an operand.
    Template {
        /// The whole template.
        template: String,
        /// What is wrong.
        reason: String,
    },
}

impl fmt::Display for OutputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            OutputError::NeedsSplit { name, splits } => {
                write!(f, "the template of `{name}` is `#`, and it has not been split")?;
                splits.lines().try_for_each(|line| write!(f, "\n{line}"))
            }
            OutputError::NoTemplate => f.write_str("it has no template for this alternative"),
            OutputError::Template { template, reason } => {
                write!(f, "in the template {template:?}: {reason}")
            }
        }
    }
}

impl core::error::Error for OutputError {}

/// The assembly for `insn`, as GCC prints it: each template starts with a tab and ends with a
/// newline, and an empty one gives nothing.
pub fn insn_text(
    cx: &(impl Target + ?Sized),
    insn: Rtx,
    found: &Match,
    alternative: usize,
) -> Result<String, OutputError> {
    let (tables, context) = (cx.tables(), cx.context());
    let Body::Print { templates } = &tables[found.insn].body else {
        return Err(OutputError::NoTemplate);
    };
    let template = templates.get(if templates.len() == 1 { 0 } else { alternative });
    context.insns_output.set(context.insns_output.get() + 1);
    context.assembly.take();
    let mut operands = found.operands;
    let text = match &tables[*template.ok_or(OutputError::NoTemplate)?] {
        Template::Text { text } => Cow::Borrowed(text.as_str()),
        Template::Block { fragment } => cx.template(*fragment, &mut operands, insn, alternative),
    };
    if text == "#" {
        let splits = crate::explain::splitting(cx, insn).reasons();
        return Err(OutputError::NeedsSplit { name: tables[found.insn].name.clone(), splits });
    }
    asm_insn(cx, &text, &operands);
    context.assembly.take().into_iter().collect()
}

/// Prints `template` ahead of what the running output block returns: GCC's `output_asm_insn`.
pub fn asm_insn(cx: &(impl Target + ?Sized), template: &str, operands: &[Rtx]) {
    if template.is_empty() {
        return;
    }
    let mut printer = Printer { cx, operands, rest: template.chars().peekable(), out: "\t".into() };
    let line = match printer.print() {
        Ok(()) => Ok(printer.out + "\n"),
        Err(reason) => Err(OutputError::Template { template: template.into(), reason }),
    };
    cx.context().assembly.borrow_mut().push(line);
}

/// Prints `text` as it is, ahead of what the running output block returns.
pub fn asm_text(cx: &(impl Target + ?Sized), text: &str) {
    cx.context().assembly.borrow_mut().push(Ok(text.into()));
}

struct Printer<'a, T: ?Sized> {
    cx: &'a T,
    operands: &'a [Rtx],
    rest: Peekable<Chars<'a>>,
    out: String,
}

impl<T: Target + ?Sized> Printer<'_, T> {
    fn print(&mut self) -> Result<(), String> {
        let dialect = self.cx.context().layout.dialect;
        // Within braces: which choice this is.
        let mut choice: Option<u8> = None;
        while let Some(character) = self.rest.next() {
            let is_shown = choice.is_none() || choice == dialect;
            match character {
                '{' if choice.is_some() => return Err("a `{` within `{…}`".into()),
                '{' if dialect.is_some() => choice = Some(0),
                '|' if choice.is_some() => choice = choice.map(|index| index.saturating_add(1)),
                '}' if choice.is_some() => choice = None,
                '%' if is_shown => self.code()?,
                '%' => _ = self.rest.next(),
                _ if is_shown => self.out.push(character),
                _ => {}
            }
        }
        choice.map_or(Ok(()), |_| Err("a `{` is not closed".into()))
    }

    /// Prints what follows a `%`.
    fn code(&mut self) -> Result<(), String> {
        let has_dialects = self.cx.context().layout.dialect.is_some();
        match self.rest.next_if(|next| !next.is_ascii_digit()) {
            None => return self.operand(None),
            Some(letter) if letter.is_ascii_alphabetic() => return self.operand(Some(letter)),
            Some('%') => self.out.push('%'),
            Some(brace @ ('{' | '|' | '}')) if has_dialects => self.out.push(brace),
            Some('=') => self.out += &self.cx.context().insns_output.get().to_string(),
            punctuation => return self.cx.print_operand(&mut self.out, Rtx::NIL, punctuation),
        }
        Ok(())
    }

    fn operand(&mut self, letter: Option<char>) -> Result<(), String> {
        let digits: String =
            core::iter::from_fn(|| self.rest.next_if(char::is_ascii_digit)).collect();
        let number: usize = digits.parse().map_err(|_| "a `%` code has no operand number")?;
        let x = self.operands.get(number).copied().filter(|x| !x.is_nil());
        let x = x.ok_or_else(|| format!("there is no operand {number}"))?;
        match (letter, self.cx.rtl().as_int(x)) {
            (Some('a'), _) => return self.cx.print_address(&mut self.out, x),
            (Some('c'), Some(value)) => self.out += &value.to_string(),
            (Some('n'), Some(value)) => self.out += &value.wrapping_neg().to_string(),
            (Some('n'), None) => {
                self.out.push('-');
                return self.cx.print_operand(&mut self.out, x, Some('c'));
            }
            _ => return self.cx.print_operand(&mut self.out, x, letter),
        }
        Ok(())
    }
}

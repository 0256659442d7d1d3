//! The files of a table, and how they are preprocessed.

use std::path::PathBuf;

use machdesc_c::fold::{DataModel, Integer, IntegerType, Names};
use machdesc_c::header::{Declarations, Type};
use machdesc_c::parse::{Dialect, Parser};
use machdesc_c::preprocess::{Options, Preprocessor};
use machdesc_c::token::{Token, TokenKind};
use machdesc_source::{Diagnostic, Diagnostics, Span};

use super::rows::{Row, rows};
use crate::{CFlags, Session};

/// Where the rows of a table come from.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Table {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) headers: Vec<PathBuf>,
    pub(crate) flags: CFlags,
    pub(crate) ignored: Vec<String>,
}

/// A preprocessed table.
pub(crate) struct Text {
    pub tokens: Vec<Token>,
    pub constants: Constants,
}

/// The enumerators and integer constants that a table's headers declare.
pub(crate) struct Constants(Declarations);

impl Table {
    /// The rows in `file` and what it includes.
    pub fn new(file: impl Into<PathBuf>) -> Table {
        Table::default().chain(file)
    }

    /// Appends the rows of another file, as a front end's `*-tree.def` follows `tree.def`.
    pub fn chain(mut self, file: impl Into<PathBuf>) -> Table {
        self.files.push(file.into());
        self
    }

    /// Reads a C header first, for the macros, enumerators and constants that the rows use.
    pub fn header(mut self, file: impl Into<PathBuf>) -> Table {
        self.headers.push(file.into());
        self
    }

    /// Searches `folder` for included files, as `-I` does.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Table {
        self.flags.include_dirs.push(folder.into());
        self
    }

    /// Defines a macro, as `-D` does: `NAME`, `NAME=VALUE` or `NAME(a, b)=VALUE`.
    pub fn define(mut self, definition: impl Into<String>) -> Table {
        self.flags.defines.push(definition.into());
        self
    }

    /// Leaves out the rows of the macro `name`. A row of an unknown macro is otherwise an error.
    pub fn ignore(mut self, name: impl Into<String>) -> Table {
        self.ignored.push(name.into());
        self
    }

    /// Preprocesses the table. Calls of `row_macros` stay, whatever the files define them as.
    pub(crate) fn read(&self, row_macros: &[&str], session: &mut Session) -> Option<Text> {
        let Session { sources, diagnostics, .. } = session;
        let errors = diagnostics.error_count();
        let options = Options {
            skips_missing_system_headers: true,
            keeps_empty_calls: row_macros.is_empty(),
            ..self.flags.options()
        };
        let mut preprocessor = Preprocessor::new(options, sources, diagnostics);
        let mut declarations = Declarations::default();
        for header in &self.headers {
            declarations.scan(&preprocessor.run_path(header, sources, diagnostics), &evaluate);
        }
        let ignored = self.ignored.iter().map(String::as_str);
        row_macros.iter().copied().chain(ignored).for_each(|name| preprocessor.reserve(name));
        let files = self.files.iter();
        let tokens = files.flat_map(|file| preprocessor.run_path(file, sources, diagnostics));
        let text = Text { tokens: tokens.collect(), constants: Constants(declarations) };
        for token in text.tokens.iter().filter(|token| token.text.contains('\u{fffd}')) {
            diagnostics.push(token.error("this is not UTF-8").with_help("save the file as UTF-8"));
        }
        (diagnostics.error_count() == errors).then_some(text)
    }

    /// Every row but the ignored ones.
    pub(crate) fn all_rows<'a>(&self, text: &'a Text, found: &mut Diagnostics) -> Vec<Row<'a>> {
        let mut all = rows(&text.tokens, found);
        all.retain(|row| !self.ignored.iter().any(|name| row.name.is(name)));
        all
    }

    /// The rows of `row_macros`, after reporting whatever else the table holds.
    pub(super) fn rows_of<'a>(
        &self,
        text: &'a Text,
        row_macros: &[&str],
        diagnostics: &mut Diagnostics,
    ) -> Vec<Row<'a>> {
        self.warn_of_strays(&text.tokens, diagnostics);
        let all = self.all_rows(text, diagnostics).into_iter();
        let (known, unknown): (Vec<_>, Vec<_>) =
            all.partition(|row| row_macros.contains(&row.name.text.as_str()));
        let mut reported = Vec::new();
        for Row { name, .. } in unknown {
            if !reported.contains(&&name.text) {
                reported.push(&name.text);
                let error = name.error(format!("`{}` is not a row macro of this table", name.text));
                let error = error.with_help("give its columns, or have it ignored");
                diagnostics.push(error.suggesting(&name.text, row_macros.iter().copied()));
            }
        }
        if known.is_empty() && reported.is_empty() {
            diagnostics.push(self.no_rows());
        }
        known
    }

    /// The error for a table without rows.
    pub(crate) fn no_rows(&self) -> Diagnostic {
        let names: Vec<_> = self.files.iter().map(|it| format!("`{}`", it.display())).collect();
        Diagnostic::error(Span::NONE, format!("there are no rows in {}", names.join(" or ")))
    }

    /// A bare name between rows is usually a macro that the C side defines to add a row.
    fn warn_of_strays(&self, tokens: &[Token], diagnostics: &mut Diagnostics) {
        let mut depth = 0usize;
        for (index, token) in tokens.iter().enumerate() {
            depth = (depth + usize::from(token.is("("))).saturating_sub(token.is(")").into());
            if depth == 0
                && token.kind == TokenKind::Identifier
                && !tokens.get(index + 1).is_some_and(|next| next.is("("))
                && !self.ignored.iter().any(|name| token.is(name))
            {
                let message = format!("`{}` is not a row, and is left out", token.text);
                let warning = Diagnostic::warning(token.span, message);
                diagnostics.push(warning.with_help("define it as a macro, or have it ignored"));
            }
        }
    }
}

fn evaluate(tokens: &[Token], declarations: &Declarations) -> Option<i64> {
    let names = Declared(declarations);
    let is_type = |name: &str| names.integer_type(name).is_some();
    let expression = Parser::new(tokens, Dialect::C, &is_type).whole_expression().ok()?;
    Some(DataModel::LP64.fold(&expression, &names).ok()?.value as i64)
}

impl Constants {
    pub fn names(&self) -> impl Names {
        Declared(&self.0)
    }
}

struct Declared<'a>(&'a Declarations);

impl Declared<'_> {
    fn integer(&self, ty: &Type) -> Option<IntegerType> {
        match self.0.resolve(ty) {
            &Type::Integer { bits: bits @ ..=64, signed } => {
                Some(IntegerType { bits, is_signed: signed })
            }
            Type::Named(name) => fixed_width(name),
            _ => None,
        }
    }
}

impl Names for Declared<'_> {
    fn value(&self, name: &str) -> Option<Integer> {
        let value = self.0.constant(name)?;
        let declared = match self.0.symbol(name) {
            Some(machdesc_c::header::Symbol::Variable(variable)) => self.integer(&variable.ty),
            _ => None,
        };
        let fitting = IntegerType::signed(if i32::try_from(value).is_ok() { 32 } else { 64 });
        Some(declared.unwrap_or(fitting).convert(value.into()))
    }

    fn integer_type(&self, name: &str) -> Option<IntegerType> {
        self.integer(&Type::Named(name.into()))
    }
}

/// The type that a name from `<stdint.h>`, such as `uint8_t`, stands for.
pub(crate) fn fixed_width(name: &str) -> Option<IntegerType> {
    let signed = name.strip_prefix('u').unwrap_or(name);
    let bits = signed.strip_prefix("int")?.strip_suffix("_t")?.parse().ok()?;
    matches!(bits, 8 | 16 | 32 | 64).then_some(IntegerType { bits, is_signed: signed == name })
}

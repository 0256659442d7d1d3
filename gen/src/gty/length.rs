//! The expressions in options, where `%h` is the struct that holds the field.

use machdesc_c::ast::{BinaryOp, Expr, ExprKind};
use machdesc_c::lex;
use machdesc_c::parse::{Dialect, Parser};
use machdesc_source::Diagnostic;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::model::{Field, Type};
use super::options::Setting;

/// The name that stands for `%h` while the expression is parsed.
const HOLDER: &str = "__holder";

/// Fails if `setting` has a `%h.name` that is none of `fields`.
pub(super) fn check_fields(setting: &Setting, fields: &[Field]) -> Result<(), Diagnostic> {
    for after in setting.text.split("%h.").skip(1) {
        let name = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
        field(name, setting, fields)?;
    }
    Ok(())
}

fn field<'a>(name: &str, setting: &Setting, fields: &'a [Field]) -> Result<&'a Field, Diagnostic> {
    fields.iter().find(|field| field.item.c_name == name).ok_or_else(|| {
        Diagnostic::error(setting.span, format!("there is no `{name}` here"))
            .suggesting(name, fields.iter().map(|field| field.item.c_name.as_str()))
    })
}

/// A length as Rust of type `i128`. `fields` are those of the holder, or all the globals.
pub(super) fn translate(setting: &Setting, fields: &[Field]) -> Result<TokenStream, Diagnostic> {
    let tokens = lex::tokens(&setting.text.replace("%h", HOLDER), setting.span);
    let expression =
        tokens.and_then(|tokens| Parser::new(&tokens, Dialect::C, &|_| false).whole_expression());
    term(&expression.map_err(|_| unsupported(setting))?, setting, fields)
}

fn unsupported(setting: &Setting) -> Diagnostic {
    Diagnostic::error(setting.span, "this length cannot be translated")
        .with_help("use numbers, integer fields as in `%h.count`, marked globals, `+`, `-` and `*`")
}

fn term(expr: &Expr, setting: &Setting, fields: &[Field]) -> Result<TokenStream, Diagnostic> {
    let read = |name: &str| match field(name, setting, fields)? {
        Field { ty: Type::Plain(ty), item, .. } if is_integer(&ty.to_string()) => {
            let ident = &item.ident;
            Ok(quote!((self.#ident as i128)))
        }
        _ => Err(unsupported(setting)),
    };
    match &expr.kind {
        ExprKind::Integer(literal) => {
            let value = Literal::i128_suffixed(literal.value.into());
            Ok(quote!(#value))
        }
        ExprKind::Name(name) => read(name),
        ExprKind::Member { base, name, is_arrow: false } if matches!(&base.kind, ExprKind::Name(base) if base == HOLDER) => {
            read(&name.text)
        }
        ExprKind::Binary(op, left, right) => {
            let (left, right) = (term(left, setting, fields)?, term(right, setting, fields)?);
            match op {
                BinaryOp::Add => Ok(quote!(#left.saturating_add(#right))),
                BinaryOp::Subtract => Ok(quote!(#left.saturating_sub(#right))),
                BinaryOp::Multiply => Ok(quote!(#left.saturating_mul(#right))),
                _ => Err(unsupported(setting)),
            }
        }
        _ => Err(unsupported(setting)),
    }
}

fn is_integer(ty: &str) -> bool {
    ty.strip_prefix(['i', 'u']).is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok())
}

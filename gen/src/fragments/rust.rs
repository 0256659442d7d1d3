//! Rust fragments. They are emitted as written; here they are checked, and read for what they name.

use machdesc_source::{Diagnostic, Span};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use smol_str::SmolStr;
use syn::{BinOp, Expr, Lit, RangeLimits, UnOp};

use crate::model::Pool;

/// How deep brackets can nest in a fragment.
const MAX_NESTING: usize = 128;
/// The most tokens in a statement. Operators nest without brackets, and the parser recurses on them.
const MAX_STATEMENT_TOKENS: usize = 4096;

/// What a Rust fragment mentions.
#[derive(Debug, Default)]
pub(super) struct Mentions {
    /// The names that stand alone, and so may be macros, constants or options.
    pub names: Pool<SmolStr>,
    /// The methods of `cx.hooks` that it calls.
    pub hooks: Pool<SmolStr>,
    /// The same test as C, if it is one expression. Parts that are not simple are calls of nothing.
    pub as_c: Option<String>,
}

/// Reads `text`, which is written at `span`, unless it is not Rust.
pub(super) fn read(text: &str, span: Span) -> Result<Mentions, Diagnostic> {
    let fault =
        |what: &dyn std::fmt::Display| Diagnostic::error(span, format!("this is not Rust: {what}"));
    let tokens: TokenStream =
        text.parse().map_err(|_| fault(&"a bracket or a quote is not closed"))?;
    let mut mentions = Mentions::default();
    collect(tokens.clone(), &mut mentions, MAX_NESTING)
        .ok_or_else(|| fault(&format!("it nests deeper than the limit of {MAX_NESTING}")))?;
    if longest_statement(tokens.clone()) > MAX_STATEMENT_TOKENS {
        let message = format!("a statement here passes the limit of {MAX_STATEMENT_TOKENS} tokens");
        return Err(Diagnostic::error(span, message));
    }
    let statements = syn::parse::Parser::parse2(syn::Block::parse_within, tokens)
        .map_err(|error| fault(&error))?;
    if let [syn::Stmt::Expr(expr, None)] = &statements[..] {
        mentions.as_c = Some(as_c(expr));
    }
    Ok(mentions)
}

/// The tokens of the longest statement or match arm, with the longest that lies within it.
fn longest_statement(tokens: TokenStream) -> usize {
    let (mut longest, mut own, mut inner, mut follows_equals) = (0, 0, 0, false);
    for token in tokens {
        let sign = if let TokenTree::Punct(it) = &token { it.as_char() } else { ' ' };
        if let TokenTree::Group(group) = token {
            inner = inner.max(longest_statement(group.stream()));
        }
        own += 1;
        longest = longest.max(own + inner);
        if sign == ';' || (sign == '>' && follows_equals) {
            (own, inner) = (0, 0);
        }
        follows_equals = sign == '=';
    }
    longest
}

fn collect(tokens: TokenStream, mentions: &mut Mentions, levels: usize) -> Option<()> {
    let mut before = [String::new(), String::new()];
    for token in tokens {
        let text = match token {
            TokenTree::Group(group) => {
                collect(group.stream(), mentions, levels.checked_sub(1)?).map(|()| String::new())?
            }
            TokenTree::Ident(name) => {
                let name = name.to_string();
                match [&*before[0], &*before[1]] {
                    ["hooks", "."] => _ = mentions.hooks.insert(name.as_str().into()),
                    [":", ":"] => {}
                    [first, "."] if first != "." => {}
                    _ => _ = mentions.names.insert(name.as_str().into()),
                }
                name
            }
            other => other.to_string(),
        };
        before = [std::mem::take(&mut before[1]), text];
    }
    Some(())
}

/// C that gives `name` the type that it has in Rust: a truth value, or 64 bits.
pub(super) fn name_as_c(name: &str) -> String {
    match name.starts_with("TARGET_") || name.starts_with("HAVE_") {
        true => format!("(!!({name}))"),
        false => format!("__rust_value ({name})"),
    }
}

fn as_c(expr: &Expr) -> String {
    simple(expr).unwrap_or("__rust ()".into())
}

fn simple(expr: &Expr) -> Option<String> {
    Some(match expr {
        Expr::Paren(it) => as_c(&it.expr),
        Expr::Block(it) => match &it.block.stmts[..] {
            [syn::Stmt::Expr(only, None)] => as_c(only),
            _ => return None,
        },
        Expr::Lit(it) => match &it.lit {
            Lit::Bool(holds) => holds.value.to_string(),
            Lit::Int(number) if ["", "i64"].contains(&number.suffix()) => {
                format!("{}L", number.base10_parse::<i64>().ok()?)
            }
            _ => return None,
        },
        Expr::Path(it) => {
            match &it.path.segments.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>()[..] {
                [name] => name_as_c(name),
                [owner, name] if owner == "Mode" => format!("{name}mode"),
                [owner, name] if owner == "Code" => heck::AsShoutySnakeCase(name).to_string(),
                _ => return None,
            }
        }
        Expr::Unary(it) => match it.op {
            UnOp::Not(_) => format!("__rust_not ({})", as_c(&it.expr)),
            UnOp::Neg(_) => format!("(- {})", as_c(&it.expr)),
            _ => return None,
        },
        Expr::Binary(it) => {
            use BinOp::*;
            let is_shared = matches!(
                it.op,
                Add(_)
                    | Sub(_)
                    | Mul(_)
                    | Div(_)
                    | Rem(_)
                    | And(_)
                    | Or(_)
                    | Eq(_)
                    | Ne(_)
                    | Lt(_)
                    | Le(_)
                    | Gt(_)
                    | Ge(_)
            );
            let is_bitwise = matches!(it.op, BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_) | Shr(_));
            let whole =
                format!("({} {} {})", as_c(&it.left), it.op.to_token_stream(), as_c(&it.right));
            // On truth values Rust's `&` gives one, and C's gives a number: `!` must tell them apart.
            if is_bitwise { format!("__rust_bits {whole}") } else { is_shared.then_some(whole)? }
        }
        Expr::Index(it) if matches!(&*it.expr, Expr::Path(base) if base.path.is_ident("operands")) =>
        {
            format!("operands[{}]", as_c(&it.index))
        }
        Expr::MethodCall(it) => {
            let only = it.args.first().filter(|_| it.args.len() == 1)?;
            match (&*it.receiver, it.method.to_string().as_str(), only) {
                (Expr::Paren(range), "contains", Expr::Reference(value)) => {
                    let Expr::Range(range) = &*range.expr else { return None };
                    let (low, value, high) =
                        (as_c(range.start.as_ref()?), as_c(&value.expr), as_c(range.end.as_ref()?));
                    let below =
                        if matches!(range.limits, RangeLimits::Closed(_)) { "<=" } else { "<" };
                    format!("({low} <= {value} && {value} {below} {high})")
                }
                (Expr::Path(rtl), "code", _) if rtl.path.is_ident("rtl") => {
                    format!("GET_CODE ({})", as_c(only))
                }
                (Expr::Path(rtl), "mode", _) if rtl.path.is_ident("rtl") => {
                    format!("GET_MODE ({})", as_c(only))
                }
                _ => return None,
            }
        }
        _ => return None,
    })
}

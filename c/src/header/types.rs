//! Types as headers spell them.

use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::token::Token;

/// A type, on a host where `int` has 32 bits and `long` 64.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `void`
    Void,
    /// `bool`
    Bool,
    /// Plain `char`.
    Char,
    /// Any other built-in integer.
    Integer {
        /// Its width.
        bits: u8,
        /// Whether it has negative values.
        signed: bool,
    },
    /// `float`, `double` or `long double`.
    Float,
    /// A typedef, enum, struct or class, without its keyword. Empty if it has no name.
    Named(SmolStr),
    /// `to *`
    Pointer {
        /// What it points to.
        to: Box<Type>,
        /// Whether that is `const`.
        is_const: bool,
    },
    /// `to &`
    Reference {
        /// What it refers to.
        to: Box<Type>,
        /// Whether that is `const`.
        is_const: bool,
    },
    /// `of [length]`
    Array {
        /// The elements.
        of: Box<Type>,
        /// Their number, if it is given and known.
        length: Option<u64>,
    },
    /// A function.
    Function(Arc<Signature>),
}

/// What a function takes and gives. Names and default arguments take no part in equality.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// What it returns.
    pub result: Type,
    /// In order; none for `(void)`.
    pub parameters: Vec<Parameter>,
    /// Whether it ends in `...`.
    pub is_variadic: bool,
}

/// One parameter of a function.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name, if it has one.
    pub name: Option<SmolStr>,
    /// Its type. An array stays an array.
    pub ty: Type,
    /// Its default argument.
    pub default: Option<Vec<Token>>,
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Parameter) -> bool {
        self.ty == other.ty
    }
}

impl Type {
    /// `value` converted to this type, if that is an integer or has a name, as an enum does.
    pub(super) fn convert(&self, value: i64) -> Option<i64> {
        match *self {
            Type::Bool => Some((value != 0).into()),
            Type::Char => Some((value as i8).into()),
            Type::Integer { bits: bits @ ..64, signed } => {
                let spare = 64 - bits;
                let top = value << spare;
                Some(if signed { top >> spare } else { (top as u64 >> spare) as i64 })
            }
            Type::Integer { .. } | Type::Named(_) => Some(value),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let qualifier = |is_const: &bool| if *is_const { "const " } else { "" };
        match self {
            Type::Void => f.write_str("void"),
            Type::Bool => f.write_str("bool"),
            Type::Char => f.write_str("char"),
            Type::Float => f.write_str("double"),
            Type::Integer { bits, signed } => {
                let name = match bits {
                    8 if *signed => "signed char",
                    8 => "char",
                    16 => "short",
                    32 => "int",
                    64 => "long",
                    _ => "__int128",
                };
                write!(f, "{}{name}", if *signed { "" } else { "unsigned " })
            }
            Type::Named(name) => f.write_str(name),
            Type::Pointer { to, is_const } => write!(f, "{}{to} *", qualifier(is_const)),
            Type::Reference { to, is_const } => write!(f, "{}{to} &", qualifier(is_const)),
            Type::Array { of, length: Some(length) } => write!(f, "{of} [{length}]"),
            Type::Array { of, length: None } => write!(f, "{of} []"),
            Type::Function(signature) => {
                let types = signature.parameters.iter().map(|parameter| parameter.ty.to_string());
                let list: Vec<_> =
                    types.chain(signature.is_variadic.then(|| "...".into())).collect();
                write!(f, "{} ({})", signature.result, list.join(", "))
            }
        }
    }
}

//! The typed form of a fragment.
//!
//! Every conversion is explicit, so the operands of an operator have one type. Scopes are gone:
//! each local has an id of its own. What could not be translated is an [`Kind::Opaque`] leaf, so
//! that the rest can still be folded and interpreted.

mod build;
mod value;
mod walk;

use std::sync::Arc;

use machdesc_c::ast::{BinaryOp, UnaryOp};
use machdesc_c::fold::IntegerType;
use machdesc_rt::attributes::AttributeId;
use machdesc_rt::{ConstraintId, PredicateId};
use smol_str::SmolStr;

pub(crate) use self::build::Builder;
pub(crate) use self::value::Value;
pub(crate) use self::walk::diverges;
use super::vocabulary::Word;

machdesc_rt::ids! {
    /// A [`Local`] of one [`Body`].
    pub(crate) struct LocalId(u32);
    /// A variable from a header.
    pub(crate) struct GlobalId(u32);
    /// A function from a header.
    pub(crate) struct HookId(u32);
    /// The function that picks among the copies of a pattern with an `@` name.
    pub(crate) struct OverloadId(u32);
    /// A loop or a switch of one [`Body`].
    pub(crate) struct Label(u32);
}

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// Not known; only an opaque expression has it.
    Unknown,
    Void,
    /// That of `NULL`, until it is converted.
    Null,
    Bool,
    Int(IntegerType),
    /// A size that can depend on the vector length.
    Poly,
    Rtx,
    Vector,
    Mode,
    Code,
    /// An insn code, or a pointer to a `gen_…` function.
    Insn,
    Text,
    /// How preparation statements end.
    Flow,
    /// A pointer or struct that only hooks look into.
    Handle,
    Pointer(Arc<Type>),
    Array(Arc<Type>, usize),
    /// The expressions that a function takes as `...`.
    RestOfRtx,
    /// The values of any type that a function takes as `...`.
    Rest,
}

impl Type {
    pub const INT: Type = Type::Int(IntegerType::signed(32));
    pub const LONG: Type = Type::Int(IntegerType::signed(64));

    /// Whether C does arithmetic on it.
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Type::Bool | Type::Int(_) | Type::Poly | Type::Mode | Type::Code | Type::Insn
        )
    }

    /// Whether it is a single value that can be copied freely, and so be pointed to.
    pub fn is_plain(&self) -> bool {
        self.is_arithmetic() || matches!(self, Type::Rtx | Type::Vector | Type::Handle)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expr {
    pub ty: Type,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A value, and the name under which it was written.
    Constant(Value, Option<SmolStr>),
    Local(LocalId),
    /// A variable, with a subscript for each array on the way to it.
    Global(GlobalId, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// A pointer to a local or an element.
    Address(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A conversion to the type of the whole.
    Convert(Box<Expr>),
    Choose(Box<Expr>, Box<Expr>, Box<Expr>),
    Call(Callee, Vec<Expr>),
    /// The elements of an array, or the rest of a call's arguments.
    List(Vec<Expr>),
    Sequence(Vec<Statement>, Box<Expr>),
    /// Something that is not understood, and why.
    Opaque(SmolStr),
    /// A name that nothing declares. Unlike other opaque things, it has no effect.
    Undeclared(SmolStr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Word(&'static Word),
    Hook(HookId),
    Predicate(PredicateId),
    Constraint(ConstraintId),
    Attribute(AttributeId),
    Overload(OverloadId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Statement {
    Let(LocalId, Option<Expr>),
    Assign(Expr, Expr),
    Do(Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(Label, Expr, Vec<Arm>),
    Break(Label),
    Continue(Label),
    Return(Expr),
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loop {
    pub label: Label,
    /// Tested before each round.
    pub test: Expr,
    pub body: Vec<Statement>,
    /// What follows the body, and `continue`.
    pub step: Vec<Statement>,
}

/// Labels of a switch, and the statements up to the next. Control falls through to that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Arm {
    pub cases: Vec<Expr>,
    pub is_default: bool,
    pub body: Vec<Statement>,
}

/// A variable that a fragment's role gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Operands,
    /// `operand1`: what that operand was at the start.
    Operand(usize),
    Insn,
    Alternative,
    Op,
    Mode,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: SmolStr,
    pub ty: Type,
    pub input: Option<Input>,
    /// Whether a pointer to it is taken.
    pub is_shared: bool,
}

/// One fragment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    /// By [`LocalId`].
    pub locals: Vec<Local>,
    pub statements: Vec<Statement>,
}

impl Body {
    /// Its result, if it is nothing but an expression.
    pub fn expression(&self) -> Option<&Expr> {
        match &self.statements[..] {
            [Statement::Return(result)] => Some(result),
            _ => None,
        }
    }

    /// Why it cannot be emitted as Rust, if it cannot.
    pub fn obstacle(&self) -> Option<String> {
        let mut first = None;
        self.each_expr(&mut |expr| {
            if first.is_none() && expr.is_obstacle() {
                first = expr.obstacle();
            }
        });
        first
    }
}

impl Expr {
    pub fn new(ty: Type, kind: Kind) -> Expr {
        Expr { ty, kind }
    }

    pub fn constant(ty: Type, value: Value) -> Expr {
        Expr::new(ty, Kind::Constant(value, None))
    }

    pub fn truth(holds: bool) -> Expr {
        Expr::constant(Type::Bool, Value::Bool(holds))
    }

    pub fn int(value: i64) -> Expr {
        Expr::constant(
            if i32::try_from(value).is_ok() { Type::INT } else { Type::LONG },
            Value::Int(value),
        )
    }

    pub fn nothing() -> Expr {
        Expr::constant(Type::Void, Value::Null)
    }

    pub fn opaque(reason: impl Into<SmolStr>) -> Expr {
        Expr::new(Type::Unknown, Kind::Opaque(reason.into()))
    }

    /// Its value, if it is a constant.
    pub fn value(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Constant(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn is_obstacle(&self) -> bool {
        matches!(self.kind, Kind::Opaque(_) | Kind::Undeclared(_))
    }

    /// Why this very node is not understood, if it is not.
    pub fn obstacle(&self) -> Option<String> {
        match &self.kind {
            Kind::Opaque(reason) => Some(reason.to_string()),
            Kind::Undeclared(name) => Some(format!("`{name}` is not declared")),
            _ => None,
        }
    }

    /// The arguments, if this is a call of the word `name`.
    pub fn arguments_of(&self, name: &str) -> Option<&[Expr]> {
        match &self.kind {
            Kind::Call(Callee::Word(word), arguments) if word.name == name => Some(arguments),
            _ => None,
        }
    }
}

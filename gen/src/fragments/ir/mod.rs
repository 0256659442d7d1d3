//! The typed form of fragments, and of the functions that they call.
//!
//! Every conversion is explicit, so the operands of an operator have one type. Scopes are gone:
//! each local has an id of its own. So are structs, references and `goto`: what has an address lies
//! in C's memory, and is reached through a [`Type::Ptr`]. What could not be translated is an
//! [`Kind::Opaque`] leaf, so that the rest can still be folded and interpreted.

mod build;
mod jumps;
mod memory;
mod program;
mod value;
mod walk;

use std::sync::Arc;

use machdesc_c::ast::{BinaryOp, UnaryOp};
use machdesc_c::fold::IntegerType;
use machdesc_rt::attributes::AttributeId;
use machdesc_rt::{ConstraintId, PredicateId};
use machdesc_source::Span;
use smol_str::SmolStr;

pub(crate) use self::build::Builder;
pub(crate) use self::memory::Mentions;
pub(crate) use self::program::{Function, Intrinsic, Program, Static, StaticImage};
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
    /// A [`Function`].
    pub(crate) struct FunctionId(u32);
    /// A [`Static`].
    pub(crate) struct StaticId(u32);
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
    /// An address in C's memory.
    Ptr,
    /// A pointer as hooks and words take it.
    Pointer(Arc<Type>),
    Array(Arc<Type>, usize),
    /// The expressions that a function takes as `...`.
    RestOfRtx,
    /// The same, each followed by its mode.
    RestOfPairs,
    /// The values of any type that a function takes as `...`.
    Rest,
}

impl Type {
    pub const INT: Type = Type::Int(IntegerType::signed(32));
    pub const SIZE: Type = Type::Int(IntegerType::unsigned(64));
    pub const LONG: Type = Type::Int(IntegerType::signed(64));

    /// Whether C does arithmetic on it.
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Type::Bool | Type::Int(_) | Type::Poly | Type::Mode | Type::Code | Type::Insn
        )
    }

    /// The bytes that it takes in memory, as `machdesc_rt::memory::Stored` has them.
    pub fn size(&self) -> Option<u32> {
        Some(match self {
            Type::Bool => 1,
            Type::Int(ty) => u32::from(ty.bits) / 8,
            Type::Mode | Type::Code | Type::Insn => 4,
            Type::Rtx | Type::Vector | Type::Handle | Type::Ptr => 8,
            Type::Poly => 16,
            _ => return None,
        })
    }

    /// Whether it is a single value that can be copied freely, and so be pointed to.
    pub fn is_plain(&self) -> bool {
        self.is_arithmetic() || matches!(self, Type::Rtx | Type::Vector | Type::Handle | Type::Ptr)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub ty: Type,
    pub kind: Kind,
    /// Where it is written, if that is known. It takes no part in equality.
    pub span: Span,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.ty == other.ty && self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A value, and the name under which it was written.
    Constant(Value, Option<SmolStr>),
    Local(LocalId),
    /// A variable, with a subscript for each array on the way to it.
    Global(GlobalId, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// A pointer to a local or an element.
    Address(Box<Expr>),
    /// The address of a static.
    Static(StaticId),
    /// That of a function.
    Function(FunctionId),
    /// That of the local at this offset among those that lie in memory.
    Frame(u32),
    /// An address so many bytes further on, and the name of the member there.
    Offset(Box<Expr>, Box<Expr>, Option<SmolStr>),
    /// What is at an address.
    Deref(Box<Expr>),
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Callee {
    Word(&'static Word),
    Hook(HookId),
    Function(FunctionId),
    /// The function that the first argument points to.
    Indirect,
    Intrinsic(Intrinsic),
    Predicate(PredicateId),
    Constraint(ConstraintId),
    Attribute(AttributeId),
    Overload(OverloadId),
}

#[derive(Clone, Debug, PartialEq)]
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
    /// A place that `Goto` names. Neither is left in a finished [`Body`].
    Mark(Label),
    Goto(Label),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub label: Label,
    /// Tested before each round.
    pub test: Expr,
    pub body: Vec<Statement>,
    /// What follows the body, and `continue`.
    pub step: Vec<Statement>,
}

/// Labels of a switch, and the statements up to the next. Control falls through to that.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arm {
    pub cases: Vec<Expr>,
    pub is_default: bool,
    pub body: Vec<Statement>,
}

/// A variable that a fragment's role, or a function's caller, gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Operands,
    /// `operand1`: what that operand was at the start.
    Operand(usize),
    Insn,
    Alternative,
    Op,
    Mode,
    Parameter(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: SmolStr,
    pub ty: Type,
    pub input: Option<Input>,
    /// Whether a pointer to it is taken.
    pub is_shared: bool,
}

/// One fragment, or the statements of one function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    /// By [`LocalId`].
    pub locals: Vec<Local>,
    pub statements: Vec<Statement>,
    /// The bytes that the locals in memory take.
    pub frame_size: u32,
    /// Where among those `operands` is, if a pointer to it is made.
    pub operands_at: Option<u32>,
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
        self.located_obstacle().map(|(reason, _)| reason)
    }

    /// The same, with where the cause is written.
    pub fn located_obstacle(&self) -> Option<(String, Span)> {
        let mut first = None;
        self.each_expr(&mut |expr| {
            if expr.is_obstacle() && first.is_none() {
                first = expr.obstacle().map(|reason| (reason, expr.span));
            }
        });
        first
    }
}

impl Expr {
    pub fn new(ty: Type, kind: Kind) -> Expr {
        Expr { ty, kind, span: Span::NONE }
    }

    /// C's 0 as a `ty`.
    pub fn zero(ty: Type) -> Expr {
        let value = Value::zero(&ty);
        Expr::constant(ty, value)
    }

    pub fn long(value: i64) -> Expr {
        Expr::constant(Type::LONG, Value::Int(value))
    }

    /// What is at this address.
    pub fn load(self, ty: Type) -> Expr {
        Expr::new(ty, Kind::Deref(Box::new(self)))
    }

    /// This address, `bytes` further on.
    pub fn at(self, bytes: Expr, member: Option<SmolStr>) -> Expr {
        let constant = |it: &Expr| it.value()?.number(&it.ty).map(|number| number as i64);
        match (self.kind, constant(&bytes)) {
            (Kind::Offset(base, first, name), Some(more)) if constant(&first).is_some() => {
                let sum = constant(&first).unwrap_or(0).wrapping_add(more);
                base.at(Expr::long(sum), member.or(name))
            }
            (kind, Some(0)) if member.is_none() => Expr { kind, ..self },
            (kind, _) => {
                let base = Box::new(Expr { kind, ..self });
                Expr::new(Type::Ptr, Kind::Offset(base, Box::new(bytes), member))
            }
        }
    }

    /// The static that this address lies in, if that shows.
    pub fn root(&self) -> Option<StaticId> {
        match &self.kind {
            Kind::Static(id) => Some(*id),
            Kind::Offset(base, ..) => base.root(),
            _ => None,
        }
    }

    /// Whether this address surely is not that of a field of an expression.
    pub fn is_in_memory(&self) -> bool {
        match &self.kind {
            Kind::Offset(base, _, member) => member.is_some() || base.is_in_memory(),
            kind => matches!(kind, Kind::Static(_) | Kind::Frame(_)),
        }
    }

    /// Whether this is a slice of C's memory, for a hook or a word.
    pub fn lends(&self) -> bool {
        matches!((&self.ty, &self.kind), (Type::Pointer(_), Kind::Convert(_)))
    }

    /// `statements`, and then this.
    pub fn after(self, statements: Vec<Statement>) -> Expr {
        if statements.is_empty() {
            return self;
        }
        Expr::new(self.ty.clone(), Kind::Sequence(statements, Box::new(self)))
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

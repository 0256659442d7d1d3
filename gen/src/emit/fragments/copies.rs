//! One function for fragments that differ only in their constants.
//!
//! Iterators make hundreds of copies of a fragment, and rustc would compile each. The *outline* of
//! a body is all of it but its constants. Bodies with one outline share a function, in which each
//! constant that differs among them is a variable: a *column* of the rows that it is called with.
//!
//! [`Outline::read`] and [`merge`] must meet the constants in one order, that of the leaves.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use smol_str::SmolStr;

use crate::fragments::ir::{
    Body, Callee, Expr, Kind, Local, LocalId, Statement, StaticImage, Type, Value,
};
use crate::model::Pool;

/// A constant, and the name under which it was written.
pub(super) type Constant = (Value, Option<SmolStr>);

/// The outline of a body, as bytes that are equal only for equal outlines.
#[derive(Default)]
pub(super) struct Outline(pub Vec<u8>);

impl Hasher for Outline {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes themselves are compared")
    }
}

/// Whether `expr` is a constant of a kind in which the copies of a fragment differ.
fn can_differ(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Constant(Value::Int(_), _) => matches!(expr.ty, Type::Int(_)),
        Kind::Constant(Value::Mode(_) | Value::Code(_) | Value::Insn(_) | Value::Text(_), _) => {
            true
        }
        kind => matches!(kind, Kind::Static(_)),
    }
}

impl Outline {
    /// Appends the outline of `body`, and gives its constants.
    pub fn read(&mut self, body: &Body, statics: &StaticImage) -> Vec<Constant> {
        (body.frame_size, body.operands_at, body.locals.len(), body.statements.len()).hash(self);
        for local in &body.locals {
            (&local.name, &local.ty, local.input, local.is_shared).hash(self);
        }
        for statement in &body.statements {
            statement.any(&mut |inner| {
                self.statement(inner);
                false
            });
        }
        let mut constants = Vec::new();
        body.each_expr(&mut |expr| {
            (discriminant(&expr.kind), &expr.ty).hash(self);
            match &expr.kind {
                Kind::Static(id) => {
                    constants.push((Value::Int(statics.address(*id).0 as i64), None))
                }
                Kind::Constant(value, name) if can_differ(expr) => {
                    discriminant(value).hash(self);
                    constants.push((value.clone(), name.clone()));
                }
                _ => self.node(expr),
            }
        });
        constants
    }

    fn statement(&mut self, statement: &Statement) {
        discriminant(statement).hash(self);
        match statement {
            Statement::Let(local, value) => (local, value.is_some()).hash(self),
            Statement::If(_, then, otherwise) => (then.len(), otherwise.len()).hash(self),
            Statement::Loop(it) => (it.label, it.body.len(), it.step.len()).hash(self),
            Statement::Switch(label, _, arms) => {
                (label, arms.len()).hash(self);
                for arm in arms {
                    (arm.is_default, arm.body.len()).hash(self);
                    self.literals(&arm.cases);
                }
            }
            Statement::Break(label)
            | Statement::Continue(label)
            | Statement::Mark(label)
            | Statement::Goto(label) => label.hash(self),
            Statement::Assign(..)
            | Statement::Do(_)
            | Statement::Return(_)
            | Statement::Unreachable => {}
        }
    }

    /// All that `expr` has besides its type and its parts.
    fn node(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Constant(value, _) => value.hash(self),
            Kind::Local(id) => id.hash(self),
            Kind::Static(id) => id.hash(self),
            Kind::Function(id) => id.hash(self),
            Kind::Frame(offset) => offset.hash(self),
            Kind::Global(id, subscripts) => {
                id.hash(self);
                self.literals(subscripts);
            }
            Kind::Index(_, subscript) => subscript.value().hash(self),
            Kind::Offset(_, bytes, member) => (bytes.value(), member).hash(self),
            Kind::Unary(op, _) => discriminant(op).hash(self),
            Kind::Binary(op, ..) => discriminant(op).hash(self),
            Kind::Call(callee, arguments) => {
                (discriminant(callee), arguments.len()).hash(self);
                match callee {
                    Callee::Word(word) => std::ptr::hash(*word, self),
                    Callee::Hook(id) => id.hash(self),
                    Callee::Function(id) => id.hash(self),
                    Callee::Intrinsic(intrinsic) => discriminant(intrinsic).hash(self),
                    Callee::Predicate(id) => id.hash(self),
                    Callee::Constraint(id) => id.hash(self),
                    Callee::Attribute(id) => id.hash(self),
                    Callee::Overload(id) => id.hash(self),
                    Callee::Indirect => {}
                }
            }
            Kind::List(elements) => elements.len().hash(self),
            Kind::Sequence(statements, _) => statements.len().hash(self),
            Kind::Opaque(why) | Kind::Undeclared(why) => (why, expr.span).hash(self),
            Kind::Address(_) | Kind::Deref(_) | Kind::Convert(_) | Kind::Choose(..) => {}
        }
    }

    /// Makes the constants among `exprs` part of the outline, so that they stay literals.
    fn literals(&mut self, exprs: &[Expr]) {
        exprs.len().hash(self);
        for expr in exprs {
            expr.value().hash(self);
        }
    }
}

/// The function for some copies.
pub(super) struct Merged<'a> {
    /// Its last locals are the columns.
    pub body: Body,
    /// Each has a value for each copy.
    pub columns: Vec<Vec<&'a Value>>,
}

/// Merges the copies that have the outline of `body`, given the constants of each. Insn codes go
/// into columns even where they are the same, if `has_stable_text`, since most edits change them.
pub(super) fn merge<'a>(
    mut body: Body,
    copies: &[&'a [Constant]],
    has_stable_text: bool,
) -> Merged<'a> {
    let (mut columns, mut index) = (Pool::default(), 0);
    let first_column = body.locals.len();
    let mut replace = |expr: &mut Expr| {
        if !can_differ(expr) {
            return;
        }
        let (all, (value, name)) = (copies.iter().map(|copy| &copy[index]), &copies[0][index]);
        if all.clone().any(|other| other.0 != *value) || has_stable_text && expr.ty == Type::Insn {
            let values: Vec<&Value> = all.map(|other| &other.0).collect();
            let column = columns.insert_full((expr.ty.clone(), values)).0;
            expr.kind = Kind::Local(LocalId::new(first_column + column));
        } else if all.clone().any(|other| other.1 != *name) {
            // Equal numbers can have different names, and then none is shown.
            expr.kind = Kind::Constant(value.clone(), None);
        }
        index += 1;
    };
    for statement in &mut body.statements {
        statement.change_each(&mut replace);
    }
    for (ty, _) in &columns {
        let name = match ty {
            Type::Mode => "copy_mode",
            Type::Code => "copy_code",
            Type::Insn => "copy_pattern",
            Type::Text => "copy_text",
            _ => "copy_number",
        };
        body.locals.push(Local {
            name: name.into(),
            ty: ty.clone(),
            input: None,
            is_shared: false,
        });
    }
    Merged { body, columns: columns.into_iter().map(|(_, values)| values).collect() }
}

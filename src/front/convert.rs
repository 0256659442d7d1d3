//! Conversions, implicit and explicit.

use machdesc_c::ast::{Expr, Rank, Sign};
use machdesc_source::Span;

use super::{Front, Lowered};
use crate::tree::{Kind, Tree, TreeClass, TreeCode, Type, unsupported};

impl Front {
    /// The value of `expr`, and not the object that it may name.
    pub(super) fn value(&mut self, expr: &Expr) -> Lowered<Tree> {
        self.expression(expr).map(|tree| self.decayed(tree))
    }

    /// The promoted value of an integer or a pointer.
    pub(super) fn scalar_value(&mut self, expr: &Expr) -> Lowered<Tree> {
        let tree = self.value(expr)?;
        match self.types.scalar(self.ty(tree)) {
            Some(_) => Ok(self.promoted(tree)),
            None => Err(self.expected("an integer or a pointer", tree)),
        }
    }

    /// The promoted value of an integer.
    pub(super) fn integer_value(&mut self, expr: &Expr) -> Lowered<Tree> {
        let tree = self.value(expr)?;
        match self.types.is_integer(self.ty(tree)) {
            true => Ok(self.promoted(tree)),
            false => Err(self.expected("an integer", tree)),
        }
    }

    pub(super) fn expected(&self, what: &str, found: Tree) -> machdesc_source::Diagnostic {
        self.error(found, format!("expected {what}, found `{}`", self.types.name(self.ty(found))))
    }

    /// An array or a function becomes a pointer, and a narrow bit-field an `int`.
    pub(super) fn decayed(&mut self, tree: Tree) -> Tree {
        let (ty, span) = (self.ty(tree), self.trees.span(tree));
        match *self.types.kind(ty) {
            Kind::Array(element, _) => self.address(tree, element, span),
            Kind::Function(_) => self.address(tree, ty, span),
            _ if self.is_narrow_field(tree) => self.converted(Type::INT, tree),
            _ => tree,
        }
    }

    pub(super) fn is_narrow_field(&self, tree: Tree) -> bool {
        self.trees.bit_field(tree).is_some_and(|(_, _, width)| width < 32)
    }

    /// The address of `place`, as a pointer to `target`.
    pub(super) fn address(&mut self, place: Tree, target: Type, span: Span) -> Tree {
        if self.trees.code(place) == TreeCode::LocalDecl {
            self.body.locals[self.trees.local(place).0].is_addressed = true;
        }
        let ty = self.types.pointer_to(target);
        self.node(TreeCode::AddrExpr, ty, span, &[place])
    }

    pub(super) fn promoted(&mut self, tree: Tree) -> Tree {
        let is_narrow = self.types.scalar(self.ty(tree)).is_some_and(|it| it.bits < 32);
        if is_narrow { self.converted(Type::INT, tree) } else { tree }
    }

    /// The usual arithmetic conversions of two promoted integers, which have one width.
    pub(super) fn common_type(&mut self, a: Type, b: Type) -> Type {
        let is_long = |ty| matches!(self.types.kind(ty), Kind::Integer(Rank::Long, _));
        let rank = if is_long(a) || is_long(b) { Rank::Long } else { Rank::Int };
        let is_signed = self.types.is_signed(a) && self.types.is_signed(b);
        self.types.get(Kind::Integer(rank, if is_signed { Sign::Signed } else { Sign::Unsigned }))
    }

    /// `tree` as a value of `to`. The caller has checked that it can be one.
    pub(super) fn converted(&mut self, to: Type, mut tree: Tree) -> Tree {
        let span = self.trees.span(tree);
        if self.types.kind(to) == self.types.kind(self.ty(tree)) {
            return tree;
        }
        let to = self.types.unqualified(to);
        if to == Type::BOOL {
            tree = self.truth(tree, span);
        }
        match self.trees.as_integer(tree) {
            Some(value) if self.types.scalar(to).is_some() => self.integer(to, value, span),
            _ => self.node(TreeCode::ConvertExpr, to, span, &[tree]),
        }
    }

    /// `tree`, such that it cannot be assigned to.
    pub(super) fn as_value(&mut self, tree: Tree, span: Span) -> Tree {
        if self.trees.code(tree).class() != TreeClass::TccReference {
            return tree;
        }
        let ty = self.types.unqualified(self.ty(tree));
        self.node(TreeCode::ConvertExpr, ty, span, &[tree])
    }

    /// `tree` as it is assigned, passed or returned. As in old C, integers and pointers mix freely.
    pub(super) fn assigned(&mut self, to: Type, tree: Tree) -> Lowered<Tree> {
        let tree = self.decayed(tree);
        let from = self.ty(tree);
        if self.types.scalar(to).and(self.types.scalar(from)).is_some() {
            return Ok(self.converted(to, tree));
        }
        if self.types.record(to).is_none() || !self.types.are_alike(to, from) {
            return Err(self.expected(&format!("`{}`", self.types.name(to)), tree));
        }
        self.size_of(to, self.trees.span(tree)).map(|_| tree)
    }

    pub(super) fn cast(&mut self, to: Type, tree: Tree, span: Span) -> Lowered<Tree> {
        let is_union = self.types.record(to).is_some_and(|record| record.is_union);
        let tree = match self.types.kind(to) {
            Kind::Void => self.converted(to, tree),
            _ if is_union && !self.types.are_alike(to, self.ty(tree)) => {
                return Err(unsupported(span, "a cast to a union"));
            }
            _ => self.assigned(to, tree)?,
        };
        Ok(self.as_value(tree, span))
    }
}

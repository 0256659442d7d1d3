//! The operators that change nothing. Where the operands are constants, they are folded.

use machdesc_c::ast::{BinaryOp, Expr, UnaryOp};
use machdesc_source::{Diagnostic, Span};

use super::{Front, Lowered};
use crate::constexpr::{OPERATORS, fold};
use crate::tree::{Kind, Tree, TreeClass, TreeCode, Type};

/// Each comparison, and the one that holds when it does not.
const OPPOSITES: [[TreeCode; 2]; 3] = [
    [TreeCode::EqExpr, TreeCode::NeExpr],
    [TreeCode::LtExpr, TreeCode::GeExpr],
    [TreeCode::GtExpr, TreeCode::LeExpr],
];

impl Front {
    /// A fault is left unfolded: it is an error only where a constant is needed.
    fn operation(&mut self, code: TreeCode, ty: Type, span: Span, operands: &[Tree]) -> Tree {
        let constant = |&it: &Tree| {
            Some(self.types.scalar(self.ty(it))?.convert(self.trees.as_integer(it)?.into()))
        };
        match operands
            .iter()
            .map(constant)
            .collect::<Option<Vec<_>>>()
            .and_then(|it| fold(code, &it))
        {
            Some(Ok(result)) => self.integer(ty, result.value as i64, span),
            _ => self.node(code, ty, span, operands),
        }
    }

    fn is_truth(&self, tree: Tree) -> bool {
        let code = self.trees.code(tree);
        code.class() == TreeClass::TccComparison
            || matches!(code, TreeCode::TruthAndifExpr | TreeCode::TruthOrifExpr)
    }

    fn against_zero(&mut self, code: TreeCode, tree: Tree, span: Span) -> Tree {
        let tree = self.promoted(tree);
        let zero = self.integer(self.ty(tree), 0, span);
        self.operation(code, Type::INT, span, &[tree, zero])
    }

    /// `tree != 0`
    pub(super) fn truth(&mut self, tree: Tree, span: Span) -> Tree {
        if self.is_truth(tree) { tree } else { self.against_zero(TreeCode::NeExpr, tree, span) }
    }

    /// `!tree`
    pub(super) fn negation(&mut self, tree: Tree, span: Span) -> Tree {
        let code = self.trees.code(tree);
        let Some(&[a, b]) = OPPOSITES.iter().find(|pair| pair.contains(&code)) else {
            return self.against_zero(TreeCode::EqExpr, tree, span);
        };
        let operands = self.trees.operands(tree).to_vec();
        self.node(if code == a { b } else { a }, Type::INT, span, &operands)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr, span: Span) -> Lowered<Tree> {
        let tree = if op == UnaryOp::Not {
            self.scalar_value(operand)?
        } else {
            self.integer_value(operand)?
        };
        let ty = self.types.unqualified(self.ty(tree));
        Ok(match op {
            UnaryOp::Not => self.negation(tree, span),
            UnaryOp::Plus => self.as_value(tree, span),
            UnaryOp::Negate => self.operation(TreeCode::NegateExpr, ty, span, &[tree]),
            UnaryOp::Complement => self.operation(TreeCode::BitNotExpr, ty, span, &[tree]),
        })
    }

    /// `left` and `right` are values.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Tree,
        right: Tree,
        span: Span,
    ) -> Lowered<Tree> {
        let given = [left, right].map(|tree| self.ty(tree));
        let (left, right) = (self.promoted(left), self.promoted(right));
        let (a, b) = (self.ty(left), self.ty(right));
        let are_scalars = self.types.scalar(a).and(self.types.scalar(b)).is_some();
        let code = OPERATORS.iter().find(|it| it.0 == op).map(|it| it.1);
        let (ty, result) = match (code, self.types.pointee(a), self.types.pointee(b)) {
            (None, ..) if are_scalars => {
                return Ok(self.logical(op == BinaryOp::And, left, right, span));
            }
            (Some(code), None, None) if are_scalars && op.is_shift() => {
                let ty = self.types.unqualified(a);
                return Ok(self.operation(code, ty, span, &[left, right]));
            }
            (_, None, None) if are_scalars => {
                let ty = self.common_type(a, b);
                (Some(ty), if op.is_comparison() { Type::INT } else { ty })
            }
            _ if are_scalars && op.is_comparison() => (Some(Type::UNSIGNED), Type::INT),
            (Some(code @ (TreeCode::PlusExpr | TreeCode::MinusExpr)), Some(target), None)
                if are_scalars =>
            {
                return self.offset(code, left, target, right, span);
            }
            (Some(code @ TreeCode::PlusExpr), None, Some(target)) if are_scalars => {
                return self.offset(code, right, target, left, span);
            }
            (Some(TreeCode::MinusExpr), Some(target), Some(other))
                if self.types.are_alike(target, other) =>
            {
                return self.difference(left, right, target, span);
            }
            _ => (None, Type::VOID),
        };
        let Some((code, ty)) = code.zip(ty) else {
            let [a, b] = given.map(|ty| self.types.name(ty));
            return Err(Diagnostic::error(
                span,
                format!("`{}` cannot take `{a}` and `{b}`", op.spelling()),
            ));
        };
        let operands = [left, right].map(|tree| self.converted(ty, tree));
        Ok(self.operation(code, result, span, &operands))
    }

    fn logical(&mut self, is_and: bool, left: Tree, right: Tree, span: Span) -> Tree {
        match self.trees.as_integer(left) {
            Some(value) if (value != 0) == is_and => self.truth(right, span),
            Some(_) => self.integer(Type::INT, (!is_and).into(), span),
            None if is_and => self.node(TreeCode::TruthAndifExpr, Type::INT, span, &[left, right]),
            None => self.node(TreeCode::TruthOrifExpr, Type::INT, span, &[left, right]),
        }
    }

    /// The size of `ty`. As in GNU C, `void` and functions have one byte.
    pub(super) fn stride(&self, ty: Type, span: Span) -> Lowered<u32> {
        match self.types.kind(ty) {
            Kind::Void | Kind::Function(_) => Ok(1),
            _ => self.size_of(ty, span),
        }
    }

    fn offset(
        &mut self,
        code: TreeCode,
        pointer: Tree,
        target: Type,
        index: Tree,
        span: Span,
    ) -> Lowered<Tree> {
        let stride = self.integer(Type::UNSIGNED, self.stride(target, span)?.into(), span);
        let index = self.converted(Type::UNSIGNED, index);
        let bytes = self.operation(TreeCode::MultExpr, Type::UNSIGNED, span, &[index, stride]);
        let ty = self.types.pointer_to(target);
        Ok(self.operation(code, ty, span, &[pointer, bytes]))
    }

    fn difference(&mut self, left: Tree, right: Tree, target: Type, span: Span) -> Lowered<Tree> {
        let bytes = self.operation(TreeCode::MinusExpr, Type::INT, span, &[left, right]);
        // The division is exact, so a shift needs no correction.
        let (code, by) = match self.stride(target, span)? {
            stride if stride.is_power_of_two() => (TreeCode::RshiftExpr, stride.ilog2()),
            stride => (TreeCode::TruncDivExpr, stride),
        };
        let by = self.integer(Type::INT, by.into(), span);
        Ok(self.operation(code, Type::INT, span, &[bytes, by]))
    }

    /// `test ? then : otherwise`. Without `then`, the value of `test` stands for it.
    pub(super) fn conditional(
        &mut self,
        test: &Expr,
        then: Option<&Expr>,
        otherwise: &Expr,
        span: Span,
    ) -> Lowered<Tree> {
        let (mut test, mut setup) = (self.scalar_value(test)?, Vec::new());
        if then.is_none() {
            test = self.saved(test, &mut setup);
        }
        let arms = [then.map_or(Ok(test), |expr| self.value(expr))?, self.value(otherwise)?];
        let arms = arms.map(|arm| self.promoted(arm));
        let ty = self.choice_type(arms).ok_or_else(|| {
            let [a, b] = arms.map(|arm| self.types.name(self.ty(arm)));
            Diagnostic::error(span, format!("`?:` cannot choose between `{a}` and `{b}`"))
        })?;
        let [then, otherwise] = arms.map(|arm| self.converted(ty, arm));
        let choice = match self.trees.as_integer(test) {
            Some(value) => self.as_value(if value != 0 { then } else { otherwise }, span),
            None => self.node(TreeCode::CondExpr, ty, span, &[test, then, otherwise]),
        };
        Ok(self.after(setup, choice, span))
    }

    fn choice_type(&mut self, arms: [Tree; 2]) -> Option<Type> {
        let [a, b] = arms.map(|arm| self.types.unqualified(self.trees.ty(arm)));
        let [a_is_null, b_is_null] = arms.map(|arm| self.trees.as_integer(arm) == Some(0));
        Some(match (self.types.pointee(a), self.types.pointee(b)) {
            _ if a == Type::VOID || b == Type::VOID => Type::VOID,
            _ if self.types.scalar(a).and(self.types.scalar(b)).is_none() => {
                return (a == b).then_some(a);
            }
            (None, None) => self.common_type(a, b),
            (Some(_), None) => a,
            (None, Some(_)) => b,
            (Some(_), Some(Type::VOID)) if b_is_null => a,
            (Some(Type::VOID), Some(_)) if a_is_null => b,
            (Some(p), Some(q)) => {
                let target = if self.types.are_alike(p, q) { p } else { Type::VOID };
                let qualifiers = [p, q].map(|it| self.types.qualifiers(it));
                let target =
                    qualifiers.into_iter().fold(target, |ty, more| self.types.qualified(ty, more));
                self.types.pointer_to(target)
            }
        })
    }
}

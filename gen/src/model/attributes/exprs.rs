//! The expressions of attributes, each distinct one once.

use machdesc_rt::attributes::{Expr, ExprId};

use crate::model::Pool;

/// Expressions by [`ExprId`]. Equal ones have equal ids, and parts come before their whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exprs(Pool<Expr>);

impl Exprs {
    /// The id of `expr`, which is added if it is new.
    pub fn add(&mut self, expr: Expr) -> ExprId {
        ExprId::new(self.0.insert_full(expr).0)
    }

    /// The id of a number.
    pub fn constant(&mut self, value: i64) -> ExprId {
        self.add(Expr::Constant { value })
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Calls `visit` on `root` and on all within it.
    pub fn walk(&self, root: ExprId, visit: &mut impl FnMut(&Expr)) {
        visit(&self[root]);
        self[root].parts().for_each(|part| self.walk(part, visit));
    }
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.0[id.index()]
    }
}

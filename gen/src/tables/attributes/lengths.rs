//! The bounds of a length that depends on addresses, for branch shortening.

use machdesc_rt::attributes::{BinaryOperator, Expr, ExprId};

use crate::model::attributes::Exprs;

/// `length`, with each choice that reads an address replaced by the `Min` or `Max` of its values.
pub(super) fn bound(exprs: &mut Exprs, length: ExprId, operator: BinaryOperator) -> ExprId {
    if !reads_address(exprs, length) {
        return length;
    }
    let opposite =
        if operator == BinaryOperator::Min { BinaryOperator::Max } else { BinaryOperator::Min };
    let bounded = match exprs[length].clone() {
        Expr::Cond { arms, .. } if arms.iter().any(|arm| reads_address(exprs, arm.0)) => {
            return extreme(exprs, length, operator);
        }
        Expr::Binary { operator: BinaryOperator::Subtract, left, right } => Expr::Binary {
            operator: BinaryOperator::Subtract,
            left: bound(exprs, left, operator),
            right: bound(exprs, right, opposite),
        },
        expr => expr.map_parts(|part| bound(exprs, part, operator)),
    };
    exprs.add(bounded)
}

/// The least or greatest of the values of a choice, whatever its tests say.
fn extreme(exprs: &mut Exprs, choice: ExprId, operator: BinaryOperator) -> ExprId {
    let Expr::Cond { arms, otherwise } = exprs[choice].clone() else {
        return bound(exprs, choice, operator);
    };
    let values = arms.iter().map(|arm| arm.1).chain([otherwise]);
    let mut values: Vec<_> = values.map(|value| extreme(exprs, value, operator)).collect();
    // In pairs, so that a long `cond` does not become a deep expression.
    while values.len() > 1 {
        let join = |pair: &[ExprId]| match *pair {
            [left, right] => exprs.add(Expr::Binary { operator, left, right }),
            _ => pair[0],
        };
        values = values.chunks(2).map(join).collect();
    }
    values[0]
}

fn reads_address(exprs: &Exprs, expr: ExprId) -> bool {
    matches!(exprs[expr], Expr::OwnAddress | Expr::TargetAddress { .. })
        || exprs[expr].parts().any(|part| reads_address(exprs, part))
}

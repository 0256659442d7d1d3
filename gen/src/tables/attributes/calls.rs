//! Which fragments and predicates the attributes call.

use machdesc_rt::attributes::{AttributeId, Expr, ExprId};
use machdesc_rt::tables::Tables;
use machdesc_rt::{FragmentId, PredicateId};

use crate::Part;

/// The fragments and predicates that the attributes behind `part` call: for `Attributes` all, for
/// `Pipelines` those that choose a reservation, for `Constraints` those of `enabled`.
pub(crate) fn calls(tables: &Tables, part: Part) -> (Vec<FragmentId>, Vec<PredicateId>) {
    let tables = &tables.attributes;
    let mut columns: Vec<Vec<ExprId>> = tables.usual.iter().map(|&cell| vec![cell]).collect();
    tables.rows.iter().flatten().for_each(|&(column, cell)| columns[column.index()].push(cell));
    let mut take = |id: AttributeId| std::mem::take(&mut columns[id.index()]);
    let mut pending: Vec<ExprId> = match part {
        Part::Constraints => tables.enabled.map(&mut take).unwrap_or_default(),
        Part::Pipelines => tables.reservation.map(&mut take).unwrap_or_default(),
        _ => {
            let ids = (0..tables.usual.len()).map(AttributeId::new);
            let cells = ids.filter(|&id| Some(id) != tables.reservation).flat_map(&mut take);
            let slots = tables.delays.iter().flat_map(|it| it.slots.iter().flatten().copied());
            cells.chain(slots).chain(tables.delays.iter().map(|it| it.applies)).collect()
        }
    };
    let (mut fragments, mut predicates) = (Vec::new(), Vec::new());
    let mut is_seen = vec![false; tables.exprs.len()];
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_seen[id.index()], true) {
            continue;
        }
        let expr = &tables.exprs[id.index()];
        match expr {
            Expr::Test { fragment, .. } | Expr::Value { fragment, .. } => fragments.push(*fragment),
            Expr::Operand { predicate, .. } => predicates.extend(*predicate),
            _ => {
                pending.extend(expr.parts().chain(expr.attribute().into_iter().flat_map(&mut take)))
            }
        }
    }
    (fragments, predicates)
}

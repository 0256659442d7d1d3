//! genattrtab: every attribute, folded for every kind of insn.
//!
//! 1. Each alternative of each row is folded (see [`Folder`]). The bounds of `length` and the
//!    choice of a reservation are further columns.
//! 2. Where the alternatives of a row differ, its cell chooses among them.
//! 3. The most common cell of each column is stored once, and a row keeps only its other cells.
//! 4. Only the expressions that are still reached are kept.

mod calls;
mod lengths;
mod possible;

use machdesc_rt::attributes::{Attribute, BinaryOperator};
use machdesc_rt::attributes::{AttributeId, AttributeTables, Delay, Expr, ExprId, Lengths, RowId};
use rustc_hash::FxHashMap;

pub(crate) use self::calls::calls;
pub(crate) use self::possible::Possibilities;
use self::possible::ReservationChoice;
use crate::description::Description;
use crate::model::Pool;
use crate::model::attributes::{Attributes, Exprs, Folder};

/// The attributes of every numbered insn, and the choice of its reservation.
pub(crate) fn build(description: &Description) -> AttributeTables {
    let attributes = &description.model.attributes;
    let verdict = |test| description.fragments.verdict(test);
    let mut folder = Folder::new(attributes, &verdict);

    let mut used: Pool<RowId> = [Attributes::ASM_ROW].into_iter().collect();
    let patterns = description.numbering.insns().map(|(_, pattern)| attributes.row_of(pattern));
    let insn_rows: Vec<_> = ([None].into_iter().chain(patterns))
        .map(|row| row.map_or(0, |row| used.insert_full(row).0))
        .collect();
    let mut choice = ReservationChoice::new(attributes, &mut folder);
    let matrix: Vec<_> =
        used.iter().map(|&row| fold_row(attributes, &mut folder, &mut choice, row)).collect();

    let mut kept = Compactor { from: &folder.exprs, to: Vec::new(), ids: FxHashMap::default() };
    let usual: Vec<_> = (0..matrix[0].len()).map(|column| most_common(&matrix, column)).collect();
    let mut rows = Pool::default();
    let mut sparse = |cells: &Vec<ExprId>| {
        let unusual = cells.iter().enumerate().filter(|&(column, &cell)| cell != usual[column]);
        let row: Vec<_> = unusual.map(|(at, &it)| (AttributeId::new(at), kept.keep(it))).collect();
        RowId::new(rows.insert_full(row).0)
    };
    let row_ids: Vec<_> = matrix.iter().map(&mut sparse).collect();
    let delay = |delay: &Delay| Delay {
        applies: kept.keep(delay.applies),
        slots: delay.slots.iter().map(|tests| tests.map(|test| kept.keep(test))).collect(),
    };
    let derived = |offset| AttributeId::new(attributes.definitions.len() + offset);
    AttributeTables {
        definitions: (attributes.definitions.iter())
            .map(|(name, it)| Attribute {
                name: name.to_string(),
                values: it.values.iter().map(|value| value.to_string()).collect(),
            })
            .collect(),
        delays: attributes.delays.iter().map(delay).collect(),
        usual: usual.iter().map(|&cell| kept.keep(cell)).collect(),
        exprs: kept.to,
        rows: rows.into_iter().collect(),
        insn_rows: insn_rows.into_iter().map(|row| row_ids[row]).collect(),
        enabled: attributes.named("enabled"),
        reservation: (!attributes.reservation_tests.is_empty()).then(|| derived(0)),
        lengths: (attributes.named("length")).map(|exact| Lengths {
            exact,
            least: derived(1),
            most: derived(2),
        }),
    }
}

/// The cells of a row: the attributes, the reservation, and the bounds of `length` if there is one.
fn fold_row(
    attributes: &Attributes,
    folder: &mut Folder<'_>,
    choice: &mut ReservationChoice,
    row: RowId,
) -> Vec<ExprId> {
    let bounds = attributes.named("length").map(|length| {
        let written = attributes.expr_of(row, length);
        [BinaryOperator::Min, BinaryOperator::Max]
            .map(|operator| lengths::bound(&mut folder.exprs, written, operator))
    });
    let fold = |alternative| {
        folder.enter(row, alternative);
        let ids = (0..attributes.definitions.len()).map(AttributeId::new);
        let mut cells: Vec<_> = ids.map(|id| folder.attribute(id).0).collect();
        cells.push(choice.fold(folder));
        cells.extend(bounds.iter().flatten().map(|&bound| folder.expr(bound)));
        cells
    };
    let folded: Vec<_> = (0..attributes.rows[row.index()].alternatives).map(fold).collect();
    let merge = |column: usize| {
        let (first, values) = (folded[0][column], folded.iter().map(|cells| cells[column]));
        match values.clone().all(|value| value == first) {
            true => first,
            false => folder.exprs.add(Expr::ByAlternative { values: values.collect() }),
        }
    };
    (0..folded[0].len()).map(merge).collect()
}

fn most_common(matrix: &[Vec<ExprId>], column: usize) -> ExprId {
    let mut cells: Vec<_> = matrix.iter().map(|row| row[column]).collect();
    cells.sort_unstable();
    cells.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(cells[0], |run| run[0])
}

/// Copies the expressions that are asked for, with their parts.
struct Compactor<'a> {
    from: &'a Exprs,
    to: Vec<Expr>,
    ids: FxHashMap<ExprId, ExprId>,
}

impl Compactor<'_> {
    fn keep(&mut self, id: ExprId) -> ExprId {
        if let Some(&kept) = self.ids.get(&id) {
            return kept;
        }
        let copy = self.from[id].map_parts(|part| self.keep(part));
        self.to.push(copy);
        *self.ids.entry(id).or_insert(ExprId::new(self.to.len() - 1))
    }
}

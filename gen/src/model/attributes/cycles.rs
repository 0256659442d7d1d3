//! Finds the attributes that depend on themselves.
//!
//! Two defaults may well read each other, as long as every insn sets one of them. So the graph of
//! all that any insn reads only names the suspects, and folding those for each insn decides.

use machdesc_rt::Truth;
use machdesc_rt::attributes::{AttributeId, RowId};
use machdesc_source::{Diagnostic, Diagnostics};
use rustc_hash::FxHashSet;

use super::fold::{Fault, MAX_DEPTH};
use super::{Attributes, Folder};
use crate::expand::Definition;

/// The longest chain of attributes that needs no closer look.
const SHORT_CHAIN: usize = 16;

/// Reports each cycle. `users` has, for each row, the first definition with it.
pub(super) fn check(
    attributes: &Attributes,
    users: &[Option<&Definition>],
    diagnostics: &mut Diagnostics,
) {
    let suspects = suspects(attributes);
    if suspects.is_empty() {
        return;
    }
    let mut folder = Folder::new(attributes, &|_| Truth::Unknown);
    for (index, row) in attributes.rows.iter().enumerate() {
        for alternative in 0..row.alternatives {
            folder.enter(RowId::new(index), alternative);
            for &suspect in &suspects {
                folder.attribute(suspect);
                if let Some(fault) = folder.fault.take() {
                    let is_too_deep = matches!(fault, Fault::TooDeep(_));
                    diagnostics.push(describe(attributes, fault, users[index]));
                    if is_too_deep {
                        return;
                    }
                }
            }
        }
    }
}

/// The attributes from which a long or endless chain of others can start, the last defined first.
fn suspects(attributes: &Attributes) -> Vec<AttributeId> {
    let ids = (0..attributes.definitions.len()).map(AttributeId::new);
    let defaults = ids.clone().map(|id| (id, attributes[id].default));
    let settings = attributes.rows.iter().flat_map(|row| row.settings.iter().copied());
    let mut edges = FxHashSet::default();
    for (reader, expr) in defaults.chain(settings).collect::<FxHashSet<_>>() {
        attributes.exprs.walk(expr, &mut |it| edges.extend(it.attribute().map(|it| (reader, it))));
    }
    let mut suspects: FxHashSet<_> = ids.clone().collect();
    for _ in 0..SHORT_CHAIN {
        suspects = edges.iter().filter(|edge| suspects.contains(&edge.1)).map(|it| it.0).collect();
    }
    ids.rev().filter(|id| suspects.contains(id)).collect()
}

fn describe(attributes: &Attributes, fault: Fault, user: Option<&Definition>) -> Diagnostic {
    let error = match fault {
        Fault::TooDeep(id) => Diagnostic::error(
            attributes[id].span,
            format!("`{}` is nested more than {MAX_DEPTH} deep", attributes.name(id)),
        ),
        Fault::Cycle(mut cycle) => {
            let first = (0..cycle.len()).min_by_key(|&at| cycle[at]).unwrap_or(0);
            cycle.rotate_left(first);
            let names: Vec<_> = cycle.iter().map(|&id| attributes.name(id)).collect();
            Diagnostic::error(
                attributes[cycle[0]].span,
                format!("`{}` depends on itself", names[0]),
            )
            .with_note(format!(
                "the cycle is `{}` → `{}`",
                names.join("` → `"),
                names[0]
            ))
        }
    };
    match user {
        Some(user) => user.with_origin(error.with_label(user.node.field_span(0), "for this insn")),
        None => error,
    }
}

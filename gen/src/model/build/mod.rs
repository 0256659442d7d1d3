//! Fills the model from the expanded definitions.

mod constraints;
mod patterns;
mod predicates;
mod shapes;
mod templates;

use machdesc_rt::tables::{Choices, ChoicesId};
use machdesc_rt::{Code, FragmentId};
use machdesc_source::{Diagnostic, Diagnostics, Sources};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Model, Role};
use crate::expand::{Definition, Expanded, Text};

/// The model so far.
struct Builder<'a> {
    model: &'a mut Model,
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    /// By `PredicateId`: how many tests it comes to, with those of the predicates that it calls.
    predicate_sizes: Vec<usize>,
    parsed_choices: FxHashMap<SmolStr, ChoicesId>,
    /// The length of the longest name of a constraint.
    longest_constraint: usize,
    /// Constraints whose name is a macro in GCC, which a port may take for its own use.
    replaceable_constraints: FxHashSet<SmolStr>,
}

/// Adds the predicates, constraints and patterns of `expanded` to `model`.
pub(super) fn fill(
    model: &mut Model,
    expanded: &Expanded,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) {
    model.choices.insert(Choices::default());
    let mut builder = Builder {
        model,
        sources,
        diagnostics,
        predicate_sizes: Vec::new(),
        parsed_choices: FxHashMap::default(),
        longest_constraint: 1,
        replaceable_constraints: FxHashSet::default(),
    };
    builder.add_standard_predicates();
    builder.add_standard_constraints();
    // A pattern may use what is defined after it, so each kind has a pass of its own.
    let is_predicate = |code| matches!(code, Code::DefinePredicate | Code::DefineSpecialPredicate);
    for definition in expanded.definitions.iter().filter(|it| is_predicate(it.node.code)) {
        builder.add_predicate(definition);
    }
    expanded.definitions.iter().for_each(|definition| builder.add_if_constraint(definition));
    expanded.definitions.iter().for_each(|definition| builder.add_if_pattern(definition));
}

impl Builder<'_> {
    fn report(&mut self, definition: &Definition, error: Diagnostic) {
        self.diagnostics.push(definition.with_origin(error));
    }

    /// The code in `text`, unless there is none.
    fn fragment(
        &mut self,
        role: Role,
        definition: &Definition,
        text: Option<&Text>,
    ) -> Option<FragmentId> {
        let text = text.filter(|text| !text.value.trim().is_empty())?;
        Some(self.model.fragments.add(role, definition.language, text))
    }
}

//! Fills the model from the expanded definitions.

mod constraints;
mod patterns;
mod predicates;
mod shapes;
mod templates;

use machdesc_rt::tables::{Choices, ChoicesId};
use machdesc_rt::{Code, FragmentId};
use machdesc_source::{Diagnostic, Diagnostics, Sources};
use rustc_hash::FxHashMap;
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
    /// Whether `m` has been defined under the name of a macro, so that a port may take the letter.
    has_memory_macro: bool,
    /// What `m` was before a port took it, until that has another letter.
    displaced_memory: Option<machdesc_rt::tables::ConstraintKind>,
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
        has_memory_macro: false,
        displaced_memory: None,
    };
    builder.add_standard_predicates();
    builder.add_standard_constraints();
    // A pattern may use what is defined after it, so each kind has a pass of its own.
    let is_predicate = |code| matches!(code, Code::DefinePredicate | Code::DefineSpecialPredicate);
    for definition in expanded.definitions.iter().filter(|it| is_predicate(it.node.code)) {
        builder.add_predicate(definition);
    }
    expanded.definitions.iter().for_each(|definition| builder.add_external_predicates(definition));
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

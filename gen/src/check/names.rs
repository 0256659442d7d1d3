//! The names of patterns, and the attributes that are left in strings.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use machdesc_source::{Diagnostic, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Lint};
use crate::expand::{Field, Node, Text, placeholders};
use crate::model::{Pattern, PatternKind};

impl<'a> Checker<'a> {
    fn attribute_names(&self) -> FxHashSet<&'a str> {
        let mappings = self.description.expanded.mappings.iter();
        mappings.filter(|it| it.is_attribute).map(|it| it.name.value.as_str()).collect()
    }

    /// Looks at all strings but the names of patterns.
    pub(super) fn unexpanded_attributes(&mut self) {
        let attributes = self.attribute_names();
        for (_, pattern) in self.patterns() {
            self.unexpanded(pattern, &pattern.definition.node, &attributes);
        }
    }

    pub(super) fn names(&mut self) {
        let attributes = self.attribute_names();
        let mut by_name: FxHashMap<&str, &Pattern> = FxHashMap::default();
        for (_, pattern) in self.patterns() {
            self.unexpanded_in_text(pattern, &pattern.name, &attributes);
            let Some(name) = pattern.public_name() else {
                if pattern.kind == PatternKind::Expand && pattern.name.value.is_empty() {
                    let message = "an expander without a name can never be called";
                    self.report(
                        &pattern.definition,
                        Lint::GccRejects.at(pattern.name.span, message),
                    );
                }
                continue;
            };
            match by_name.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(pattern),
                Entry::Occupied(first) => self.duplicate(first.get(), pattern),
            }
        }
    }

    /// A port that lives in an old GCC has no choice but to use its forms.
    pub(super) fn dropped_forms(&mut self) {
        if self.description.model.conventions.lives_in_old_gcc {
            return;
        }
        for (form, successor) in &self.description.expanded.dropped_forms {
            let warning =
                Lint::GccRejects.at(form.span, format!("GCC no longer has `{}`", form.value));
            self.found.push(warning.with_help(*successor));
        }
    }

    fn duplicate(&mut self, first: &Pattern, second: &Pattern) {
        let message = format!("two patterns are called `{}`", second.label);
        let label = match first.definition.iterator_values() {
            Some(values) => format!("the first, where {values}"),
            None => "the first".into(),
        };
        let error = Diagnostic::error(second.name.span, message).with_label(first.name.span, label);
        self.report(&second.definition, error);
    }

    /// Reports each `<name>` left in the strings of `node` that was surely meant for an attribute.
    fn unexpanded(&mut self, pattern: &Pattern, node: &Arc<Node>, attributes: &FxHashSet<&str>) {
        for field in &node.fields {
            let Field::Text(text) = field else { continue };
            if text.span != pattern.name.span || text.value != pattern.name.value {
                self.unexpanded_in_text(pattern, text, attributes);
            }
        }
        // Constraints have `<` and `>` of their own, and are checked as constraints.
        for child in node.children().filter(|child| child.constraint_field().is_none()) {
            self.unexpanded(pattern, child, attributes);
        }
    }

    fn unexpanded_in_text(&mut self, pattern: &Pattern, text: &Text, attributes: &FxHashSet<&str>) {
        let is_name = pattern.kind.has_name() && text.span == pattern.name.span;
        for (at, written) in placeholders(&text.value) {
            let before = &text.value[..at];
            if before.rfind("/*") > before.rfind("*/") {
                continue;
            }
            let name = written.rsplit(':').next().unwrap_or(written);
            let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let is_known = attributes.contains(name);
            // Anything else may be a C++ template, or part of the assembly language.
            let near = || nearest(name, attributes.iter().copied()).filter(|_| name.len() > 3);
            if !is_name && (!is_word || (!is_known && near().is_none())) {
                continue;
            }
            let span = self.place(text.span, &format!("<{written}>"));
            let message = match (is_known, pattern.definition.bindings.is_empty()) {
                (true, true) => format!("`<{written}>` is not expanded: no iterator is in use"),
                (true, false) => format!("`<{written}>` has no value for the iterators in use"),
                (false, _) => format!("`<{written}>` is not an attribute, and stays as it is"),
            };
            let mut diagnostic = match is_name && pattern.public_name().is_some() {
                true => Diagnostic::error(span, message),
                false => Lint::UnexpandedAttribute.at(span, message),
            };
            if !is_known {
                diagnostic = diagnostic.suggesting(name, attributes.iter().copied());
            }
            self.report(&pattern.definition, diagnostic);
        }
    }
}

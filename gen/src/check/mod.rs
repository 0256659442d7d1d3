//! Checks and lints of a whole description.
//!
//! Building the model has reported whatever kept a definition from having a meaning. What is left
//! for this stage is what has one, but not the one intended. Where a test hangs on a hook, a
//! lint stays silent. The suspicious lints also judge by the text of code and by a port's habits;
//! a build does not run them.

mod arithmetic;
mod assembly;
mod code;
mod conditions;
mod coverage;
mod dialects;
mod early_clobbers;
mod effects;
mod habit;
mod inclusion;
mod lengths;
mod levels;
mod lints;
mod markers;
mod modes;
mod names;
mod operands;
mod overlap;
mod predicates;
mod reads;
mod reservations;
mod rewrites;
mod samples;
mod shadows;
mod shapes;
mod splits;
mod standard_names;
mod templates;
mod unused;

use std::cell::OnceCell;

use machdesc_rt::Truth;
use machdesc_source::{Diagnostic, Diagnostics, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use self::code::Codes;
use self::conditions::Conditions;
use self::levels::Levels;
pub(crate) use self::lints::Lint;
use self::samples::Samples;
pub(crate) use self::splits::possible_splits;
use crate::Session;
use crate::description::Description;
use crate::expand::Definition;
use crate::inputs::Inputs;
use crate::model::{Pattern, PatternId, PatternKind, StandardNames};

/// Reports what is wrong with `description`, for a build.
pub(crate) fn run(description: &Description, inputs: &Inputs, session: &mut Session) {
    run_lints(description, inputs, false, session);
}

/// Reports what is wrong with `description`, and what is suspicious in it.
#[cfg(feature = "cli")]
pub(crate) fn review(description: &Description, inputs: &Inputs, session: &mut Session) {
    run_lints(description, inputs, true, session);
}

fn run_lints(description: &Description, inputs: &Inputs, is_review: bool, session: &mut Session) {
    let is_whole = !session.has_errors();
    let levels = Levels::new(inputs, is_review, &mut session.diagnostics);
    let codes = Codes::new(&description.model);
    let mut checker = Checker::new(description, &session.sources, &codes, levels.has_suspicious());
    checker.dropped_forms();
    checker.names();
    if !inputs.is_for_numbers {
        checker.unexpanded_attributes();
        checker.standard_names();
        checker.template_operands();
        checker.markers();
        checker.modes();
    }
    // With definitions left out, these would blame the rest for what is missing.
    if is_whole && !inputs.is_for_numbers {
        let tables = samples::tables(&description.model);
        let (samples, conditions) =
            (Samples::new(description, &tables), Conditions::new(description));
        checker.predicates(&samples);
        checker.shadows(&samples, &conditions);
        checker.coverage(&samples, &conditions);
        checker.reservations();
        checker.unused_iterators();
        if checker.is_thorough {
            checker.arithmetic();
            checker.effects();
            checker.templates();
            checker.dialects();
            checker.reads(&samples);
            checker.early_clobbers();
            checker.lengths();
            checker.rewrites(&conditions);
        }
        if levels.is_on(Lint::UnusedDefinition) {
            checker.unused_definitions();
        }
    }
    let mut found: Vec<_> = checker.found.into_iter().collect();
    found.sort_by_key(|diagnostic| diagnostic.span);
    session.diagnostics.extend(found);
    levels.apply(session);
}

/// Drops the warnings that `inputs` or a comment allows, for a command that runs no checks.
pub(crate) fn drop_allowed(inputs: &Inputs, session: &mut Session) {
    Levels::new(inputs, true, &mut session.diagnostics).apply(session);
}

/// The test of whether a warning is one that a build would give too, and so fails when denied.
#[cfg(feature = "cli")]
pub(crate) fn is_denied(inputs: &Inputs) -> impl Fn(&Diagnostic) -> bool + use<> {
    let levels = Levels::new(inputs, false, &mut Diagnostics::default());
    move |warning| warning.lint.and_then(Lint::named).is_none_or(|lint| levels.is_on(lint))
}

/// What all checks read, and what they have found.
struct Checker<'a> {
    description: &'a Description,
    sources: &'a Sources,
    codes: &'a Codes<'a>,
    /// Whether any suspicious lint is on. If not, no time is spent on them.
    is_thorough: bool,
    standard: StandardNames,
    /// The insns that are written with their split, by the place of their definition and their copy.
    split_insns: OnceCell<FxHashMap<CopyKey, &'a Pattern>>,
    /// The patterns that fragments emit with `gen_…`.
    called: OnceCell<FxHashSet<&'a str>>,
    found: Diagnostics,
}

/// Tells a copy of a definition from all others: its place, and those of its iterators' values.
type CopyKey = (Span, Vec<Span>);

fn copy_key(pattern: &Pattern) -> CopyKey {
    let Definition { node, bindings, .. } = &*pattern.definition;
    (node.span, bindings.iter().map(|binding| binding.value.span).collect())
}

impl<'a> Checker<'a> {
    fn new(
        description: &'a Description,
        sources: &'a Sources,
        codes: &'a Codes<'a>,
        is_thorough: bool,
    ) -> Self {
        Checker {
            description,
            sources,
            codes,
            is_thorough,
            standard: StandardNames::new(&description.model.modes.table),
            split_insns: OnceCell::new(),
            called: OnceCell::new(),
            found: Diagnostics::default(),
        }
    }

    /// For the split of a `define_insn_and_split`, its insn.
    fn insn_of(&self, split: &Pattern) -> Option<&'a Pattern> {
        if split.kind != PatternKind::Split {
            return None;
        }
        let insns = self.split_insns.get_or_init(|| {
            let of_kind =
                |kind| self.description.model.patterns.iter().filter(move |it| it.kind == kind);
            let splits: FxHashSet<Span> =
                of_kind(PatternKind::Split).map(|it| it.definition.node.span).collect();
            let insns =
                of_kind(PatternKind::Insn).filter(|it| splits.contains(&it.definition.node.span));
            // What `define_cond_exec` and `define_subst` make comes later, and must not win.
            insns.rev().map(|insn| (copy_key(insn), insn)).collect()
        });
        insns.get(&copy_key(split)).copied()
    }

    /// The patterns whose condition can hold. Like GCC, we ask nothing of the others: iterators
    /// make many copies that are not meant to make sense.
    fn patterns(&self) -> impl Iterator<Item = (PatternId, &'a Pattern)> + use<'a> {
        let description = self.description;
        description.model.patterns().filter(|(_, it)| availability(description, it).is_possible())
    }

    fn report(&mut self, definition: &Definition, diagnostic: Diagnostic) {
        self.found.push(definition.with_origin(diagnostic));
    }

    fn report_any(&mut self, pattern: &Pattern, diagnostic: Option<Diagnostic>) {
        if let Some(diagnostic) = diagnostic {
            self.report(&pattern.definition, diagnostic);
        }
    }

    /// The error for a fault that GCC 4 let pass. In a port for such a GCC it is a warning.
    fn newer_error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        match self.description.model.conventions.is_for_old_gcc {
            true => Lint::GccRejects.at(span, message),
            false => Diagnostic::error(span, message),
        }
    }

    /// The place of `part` within the string at `span`, or else that of the whole.
    fn place(&self, span: Span, part: &str) -> Span {
        self.sources.text(span).find(part).map_or(span, |at| span.slice(at..at + part.len()))
    }

    fn mode_name(&self, mode: machdesc_rt::ModeId) -> &'a str {
        &self.description.model.modes.table[mode].name
    }
}

/// Whether the condition of `pattern` holds.
fn availability(description: &Description, pattern: &Pattern) -> Truth {
    pattern.condition.map_or(Truth::Yes, |test| description.fragments.verdict(test))
}

/// Whether the condition of `pattern` may look at the insn, and so do a predicate's work.
fn tests_operands(description: &Description, pattern: &Pattern) -> bool {
    pattern.condition.is_some_and(|test| {
        let text = &description.model.fragments[test].text.value;
        text.contains("operands") || text.contains("insn")
    })
}

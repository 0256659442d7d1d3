//! Units, reservations and bypasses.

mod bypasses;
mod expression;
mod sets;

use std::sync::Arc;

use machdesc_rt::pipeline::{AutomatonId, Choice, ReservationId};
use machdesc_rt::{Code, FragmentId};
use machdesc_source::{Diagnostic, Diagnostics, Severity, Span};

use super::word::Word;
use super::{ByName, FragmentTable};
use crate::expand::{Definition, Expanded};

machdesc_rt::ids! {
    /// A [`Unit`].
    pub(crate) struct UnitId(u32);
}

/// The pipeline models of a description.
#[derive(Debug, Default)]
pub(crate) struct Pipeline {
    /// By `AutomatonId`: where each is named. Units that name none share one called `pipeline`.
    pub automata: ByName<Span>,
    /// By [`UnitId`].
    pub units: ByName<Unit>,
    /// By `ReservationId`.
    pub reservations: ByName<InsnReservation>,
    /// By `BypassId`.
    pub bypasses: Vec<Bypass>,
    pub choice: Choice,
    /// The option `no-minimization`.
    pub keeps_equal_states: bool,
}

/// A `define_cpu_unit` or `define_query_cpu_unit`.
#[derive(Debug)]
pub(crate) struct Unit {
    pub span: Span,
    pub automaton: AutomatonId,
    pub is_query: bool,
    /// Whether any exclusion, presence or absence set names it.
    pub is_in_set: bool,
    /// The units that cannot be reserved in the same cycle.
    pub excludes: Vec<UnitId>,
    /// One of these must be reserved in full.
    pub presence: Patterns,
    /// None of these may be reserved in full.
    pub absence: Patterns,
}

/// Groups of units, by when they are looked at.
#[derive(Debug, Default)]
pub(crate) struct Patterns {
    /// Before an insn's own units are added.
    pub before: Vec<Vec<UnitId>>,
    /// After it: the `final_…` forms.
    pub after: Vec<Vec<UnitId>>,
}

/// A `define_insn_reservation`.
#[derive(Debug)]
pub(crate) struct InsnReservation {
    /// Its name in the definition.
    pub span: Span,
    pub definition: Arc<Definition>,
    pub latency: u32,
    /// Its expression with every `|` multiplied out, in order of preference.
    pub alternatives: Arc<[Alternative]>,
}

/// One way to reserve units.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Alternative {
    /// How many cycles it lasts, with those of `nothing`.
    pub cycles: usize,
    /// Each unit with its cycle, in order.
    pub uses: Vec<(usize, UnitId)>,
}

/// A `define_bypass`.
#[derive(Debug)]
pub(crate) struct Bypass {
    pub latency: u32,
    /// In order.
    pub producers: Vec<ReservationId>,
    /// In order.
    pub consumers: Vec<ReservationId>,
    pub guard: Option<FragmentId>,
}

/// The model so far.
struct Builder<'a> {
    pipeline: Pipeline,
    diagnostics: &'a mut Diagnostics,
    /// The option `w`: what is odd but harmless is no error.
    is_lenient: bool,
}

const OPTIONS: [&str; 9] = [
    "ndfa",
    "collapse-ndfa",
    "no-minimization",
    "w",
    // These steer only the reports and the table layout of GCC's own generator.
    "no-comb-vect",
    "progress",
    "stats",
    "time",
    "v",
];

impl Pipeline {
    /// Resolves the pipeline forms.
    pub fn build(
        expanded: &Expanded,
        fragments: &mut FragmentTable,
        diagnostics: &mut Diagnostics,
    ) -> Pipeline {
        let forms = |codes: &'static [Code]| {
            expanded.definitions.iter().filter(move |it| codes.contains(&it.node.code))
        };
        let mut builder = Builder { pipeline: Pipeline::default(), diagnostics, is_lenient: false };
        builder.set_options(forms(&[Code::AutomataOption]));
        forms(&[Code::DefineAutomaton]).for_each(|it| builder.add_automata(it));
        forms(&[Code::DefineCpuUnit, Code::DefineQueryCpuUnit])
            .for_each(|it| builder.add_units(it));
        forms(&[Code::ExclusionSet]).for_each(|it| builder.add_exclusions(it));
        forms(&[Code::PresenceSet, Code::FinalPresenceSet]).for_each(|it| builder.add_patterns(it));
        forms(&[Code::AbsenceSet, Code::FinalAbsenceSet]).for_each(|it| builder.add_patterns(it));
        builder.add_reservations(
            forms(&[Code::DefineReservation]),
            forms(&[Code::DefineInsnReservation]),
        );
        builder.add_bypasses(forms(&[Code::DefineBypass]), fragments);
        builder.check_automata_used();
        builder.check_reservations_can_issue();
        builder.pipeline
    }

    /// The name of `unit`.
    pub fn unit_name(&self, unit: UnitId) -> &str {
        self.units.get_index(unit.index()).map_or("", |(name, _)| name)
    }

    /// The name of `reservation`.
    pub fn reservation_name(&self, reservation: ReservationId) -> &str {
        self.reservations.get_index(reservation.index()).map_or("", |(name, _)| name)
    }
}

impl std::ops::Index<UnitId> for Pipeline {
    type Output = Unit;

    fn index(&self, id: UnitId) -> &Unit {
        &self.units[id.index()]
    }
}

impl Builder<'_> {
    fn set_options<'d>(&mut self, definitions: impl Iterator<Item = &'d Arc<Definition>>) {
        let options: Vec<_> = definitions.map(|it| Word::of(&it.node, 0)).collect();
        for option in options.iter().filter(|it| !OPTIONS.contains(&it.text)) {
            self.diagnostics.push(unknown("automata option", *option, OPTIONS));
        }
        let has = |name| options.iter().any(|option| option.text == name);
        self.is_lenient = has("w");
        self.pipeline.keeps_equal_states = has("no-minimization");
        self.pipeline.choice = match (has("ndfa"), has("collapse-ndfa")) {
            (false, _) => Choice::First,
            (true, false) => Choice::Deferred,
            (true, true) => Choice::DeferredWithinCycle,
        };
    }

    fn add_automata(&mut self, definition: &Definition) {
        for name in self.names(definition, 0) {
            match self.pipeline.automata.get(name.text) {
                Some(&first) => self.oddity(duplicate("automaton", name, first)),
                None => _ = self.pipeline.automata.insert(name.text.into(), name.span),
            }
        }
    }

    fn add_units(&mut self, definition: &Definition) {
        let automaton = self.automaton_of(definition);
        for name in self.names(definition, 0) {
            if let Some(first) = self.pipeline.units.get(name.text) {
                self.diagnostics.push(duplicate("unit", name, first.span));
            } else if self.is_definable(name) {
                let unit = Unit {
                    span: name.span,
                    automaton,
                    is_query: definition.node.code == Code::DefineQueryCpuUnit,
                    is_in_set: false,
                    excludes: Vec::new(),
                    presence: Patterns::default(),
                    absence: Patterns::default(),
                };
                self.pipeline.units.insert(name.text.into(), unit);
            }
        }
    }

    /// The automaton of some units. After a fault it is the first, so that the units are known.
    fn automaton_of(&mut self, definition: &Definition) -> AutomatonId {
        let (automata, name) = (&mut self.pipeline.automata, Word::of(&definition.node, 1));
        let found = automata.get_index_of(name.text);
        if found.is_none() && !name.text.is_empty() {
            self.diagnostics.push(unknown("automaton", name, automata.keys().map(|it| &**it)));
        } else if found.is_none() && automata.values().any(|&span| span != Span::NONE) {
            let error = Diagnostic::error(definition.node.span, "these units name no automaton");
            self.diagnostics
                .push(error.with_note("once there is a `define_automaton`, every unit needs one"));
        }
        if automata.is_empty() {
            automata.insert("pipeline".into(), Span::NONE);
        }
        AutomatonId::new(found.unwrap_or(0))
    }

    fn check_automata_used(&mut self) {
        let mut is_used = vec![false; self.pipeline.automata.len()];
        self.pipeline.units.values().for_each(|unit| is_used[unit.automaton.index()] = true);
        let automata = self.pipeline.automata.iter().zip(is_used);
        let unused: Vec<_> = automata
            .filter(|&((_, &span), is_used)| !is_used && span != Span::NONE)
            .map(|((name, &span), _)| Diagnostic::error(span, format!("`{name}` has no units")))
            .collect();
        unused.into_iter().for_each(|it| self.oddity(it));
    }

    /// The names in a list, which must have some.
    fn names<'d>(&mut self, definition: &'d Definition, field: usize) -> Vec<Word<'d>> {
        let list = Word::of(&definition.node, field);
        if list.text.is_empty() || list.list().any(|name| name.text.is_empty()) {
            self.diagnostics.push(Diagnostic::error(list.span, "a name is missing in this list"));
        }
        list.list().filter(|name| !name.text.is_empty()).collect()
    }

    fn is_definable(&mut self, name: Word<'_>) -> bool {
        let message = match name.text {
            "" => "a name is missing here".into(),
            "nothing" => "`nothing` is reserved: it stands for a cycle without units".into(),
            text if text.contains('"') => format!("the name `{text}` has quotes in it"),
            _ => return true,
        };
        self.diagnostics.push(Diagnostic::error(name.span, message));
        false
    }

    fn latency(&mut self, definition: &Definition, field: usize) -> u32 {
        let cycles = definition.node.int(field);
        u32::try_from(cycles).unwrap_or_else(|_| {
            let message = format!("a latency cannot be {cycles}");
            self.diagnostics.push(Diagnostic::error(definition.node.field_span(field), message));
            0
        })
    }

    /// Reports a fault that does no harm. As in GCC, the option `w` makes it a warning.
    fn oddity(&mut self, mut diagnostic: Diagnostic) {
        if self.is_lenient {
            diagnostic.severity = Severity::Warning;
            diagnostic = diagnostic.with_lint("odd-pipeline");
        } else {
            diagnostic = diagnostic.with_note("`(automata_option \"w\")` makes this a warning");
        }
        self.diagnostics.push(diagnostic);
    }
}

pub(super) fn unknown<'a>(
    kind: &str,
    name: Word<'_>,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    Diagnostic::error(name.span, format!("unknown {kind} `{}`", name.text))
        .suggesting(name.text, known)
}

pub(super) fn duplicate(kind: &str, name: Word<'_>, first: Span) -> Diagnostic {
    Diagnostic::error(name.span, format!("the {kind} `{}` is defined twice", name.text))
        .with_label(first, "first defined here")
}

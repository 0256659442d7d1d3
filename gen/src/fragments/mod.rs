//! The C and Rust within a description, in one typed form that is folded, interpreted and emitted.

mod cpp;
pub(crate) mod externals;
pub(crate) mod headers;
mod interpret;
pub(crate) mod ir;
mod macro_values;
pub(crate) mod middle;
pub(crate) mod port;
#[cfg(feature = "cli")]
mod reason;
mod released;
pub(crate) mod roles;
mod rust;
mod solve;
pub(crate) mod target_macros;
pub(crate) mod vocabulary;

use machdesc_rt::{FragmentId, InsnId, Truth};
use machdesc_source::Sources;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::externals::Externals;
use self::headers::Headers;
pub(crate) use self::interpret::Interpreter;
use self::ir::{
    Body, Builder, Callee, Expr, GlobalId, Kind, Mentions, Program, Statement, Type, Value,
};
use self::port::PortNames;
use self::released::Lowerer;
use self::target_macros::TargetMacros;
use self::vocabulary::Reads;
use crate::Session;
use crate::expand::{Expanded, Language};
use crate::inputs::Inputs;
use crate::model::{Fragment, Model, Numbering, PatternKind, Role};

/// How much of C is translated.
///
/// A user's `impl Hooks` has a method for each fragment that the first release could not translate,
/// and for each function and variable that the others name. It must go on compiling, and its
/// methods must go on being called. So each fragment is first lowered as far as that release got,
/// which fixes the methods and options. One that is left over is lowered again with all that we
/// know, and that becomes the default of its method if it needs nothing further from the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subset {
    Released,
    Whole,
}

/// What is known of each fragment of a description.
pub(crate) struct Fragments {
    /// By `FragmentId`.
    translations: Vec<Translation>,
    pub externals: Externals,
    pub headers: Headers,
    pub port: PortNames,
    /// The subset that decides what the hooks are.
    pub subset: Subset,
    /// `FIRST_PSEUDO_REGISTER`, if the headers fix it.
    pub first_pseudo_register: Option<u32>,
    /// `STACK_POINTER_REGNUM`, if the headers fix it.
    pub stack_pointer: Option<u32>,
    pub target: TargetMacros,
    /// The functions and statics that have been reached.
    pub program: Program,
    /// What the headers declare, once a fragment has needed the whole of C++.
    symbols: Option<cpp::Symbols>,
    /// By `PatternId`, once conditions have been folded.
    numbers: Vec<InsnId>,
    printed_peepholes: Vec<InsnId>,
    /// The conditions that have been [parted](Self::part_conditions), each clause with its text.
    clauses: FxHashMap<FragmentId, Vec<(String, Body)>>,
}

#[derive(Default)]
struct Translation {
    /// `None` until it is needed, and for Rust that is not one expression.
    body: Option<Body>,
    /// If there is an obstacle in `body`, or it is loose: the same in the whole of C++.
    fuller: Option<Body>,
    /// For Rust: a `Let` for each macro, constant and option that it names, and a call of each hook.
    bindings: Option<Body>,
    verdict: Option<Truth>,
}

impl Fragments {
    /// Reads the headers, and translates and folds all that matching needs.
    pub fn analyze(
        expanded: &Expanded,
        model: &Model,
        inputs: &Inputs,
        session: &mut Session,
    ) -> Fragments {
        let mut fragments = Fragments {
            translations: model.fragments.iter().map(|_| Translation::default()).collect(),
            externals: Externals::default(),
            headers: Headers::load(inputs, expanded, &model.modes, session),
            port: PortNames::new(expanded, model),
            subset: if inputs.translate_all { Subset::Whole } else { Subset::Released },
            first_pseudo_register: None,
            stack_pointer: None,
            target: TargetMacros::default(),
            program: Program::default(),
            symbols: None,
            numbers: Vec::new(),
            printed_peepholes: Vec::new(),
            clauses: FxHashMap::default(),
        };
        fragments.headers.whole().report_unread(model, &mut session.diagnostics);
        fragments.read_constant_facts(model, inputs.gcc_headers.is_some(), session);
        let conditions = expanded.conditions.iter().flatten();
        let given: FxHashMap<_, _> =
            conditions.map(|(test, truth)| (squeezed(&test.value), *truth)).collect();
        let has_verdicts = expanded.conditions.is_some();
        fragments.translate(model, session, |it| match it.role {
            _ if it.language == Language::Rust => true,
            role if inputs.is_for_numbers => role == Role::Condition && !has_verdicts,
            role => !role.is_block(),
        });
        if has_verdicts {
            for (id, fragment) in model.fragments.iter().filter(|it| it.1.role == Role::Condition) {
                fragments.translations[id.index()].verdict =
                    given.get(&squeezed(&fragment.text.value)).copied();
            }
        }
        fragments
    }

    /// Says which number each pattern has.
    pub fn set_numbering(&mut self, model: &Model, numbering: &Numbering) {
        self.numbers = model.patterns().map(|(id, _)| numbering.number(id)).collect();
        let peepholes =
            numbering.insns().filter(|&(_, id)| model[id].kind == PatternKind::TextPeephole);
        self.printed_peepholes = peepholes.map(|(number, _)| number).collect();
    }

    /// Translates what it takes to start a whole port, if this is one.
    pub fn complete(&mut self, model: &Model, session: &mut Session) {
        if !self.headers.is_whole || !self.program.entries.is_empty() {
            return;
        }
        let rtl = self.target.arena(&model.modes.table);
        self.reader(Builder { rtl: &rtl, is_scalable: model.modes.is_scalable })
            .entries("machdesc_");
        self.translate_target_macros(model, &|_| true, session);
    }

    /// Translates each clause of a whole port's conditions, so that `explain` can name the false one.
    #[cfg(feature = "cli")]
    pub fn part_conditions(&mut self, model: &Model, session: &mut Session) {
        if !self.headers.is_whole {
            return;
        }
        let rtl = self.target.arena(&model.modes.table);
        let build = Builder { rtl: &rtl, is_scalable: model.modes.is_scalable };
        let mut known: FxHashMap<String, Body> = FxHashMap::default();
        for (id, fragment) in model.fragments.iter().filter(|it| it.1.role == Role::Condition) {
            let texts = interpret::clauses(&fragment.text.value);
            if texts.len() < 2 || fragment.language != Language::C {
                continue;
            }
            let mut clauses = Vec::new();
            for text in texts {
                let lower =
                    || self.lower_whole(&text, Role::Condition, build, &mut session.sources);
                let body = known.entry(text.clone()).or_insert_with(lower).clone();
                clauses.push((text, body));
            }
            self.clauses.insert(id, clauses);
        }
    }

    /// All that the fragments and the entries reach.
    fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::default();
        mentions.functions.extend(self.program.entries.values());
        let bodies = self.translations.iter().filter_map(|it| it.body.as_ref());
        bodies
            .chain(self.target.translated.bodies())
            .for_each(|body| mentions.add_body(body, &self.program));
        mentions.close(&self.program);
        mentions
    }

    /// Translates the rest too, which only emitting needs.
    pub fn translate_blocks(&mut self, model: &Model, session: &mut Session) {
        self.translate(model, session, |it| it.language == Language::C && it.role.is_block());
    }

    fn translate(
        &mut self,
        model: &Model,
        session: &mut Session,
        is_wanted: impl Fn(&Fragment) -> bool,
    ) {
        let rtl = self.target.arena(&model.modes.table);
        let build = Builder { rtl: &rtl, is_scalable: model.modes.is_scalable };
        for (id, fragment) in model.fragments.iter().filter(|it| is_wanted(it.1)) {
            let (sources, mut translation) = (&mut session.sources, Translation::default());
            if fragment.language == Language::C || fragment.role == Role::BypassGuard {
                let (text, role) = (&fragment.text.value, fragment.role);
                if self.translations[id.index()].body.is_some() {
                    continue;
                }
                (translation.body, translation.fuller) =
                    self.lower_both(text, role, build, sources);
            } else if let Some(mentions) =
                session.diagnostics.report(rust::read(&fragment.text.value, fragment.text.span))
            {
                let simple = mentions.as_c.as_ref().filter(|_| {
                    !matches!(fragment.role, Role::Preparation | Role::Output | Role::PredicateBody)
                });
                translation.body =
                    simple.map(|text| self.lower(text, fragment.role, build, sources));
                translation.bindings =
                    Some(self.bindings(&mentions, fragment.role, build, sources));
            }
            let is_exact = translation.body.as_ref().is_some_and(|it| it.obstacle().is_none());
            let test = (translation.fuller.as_ref().filter(|_| is_exact))
                .or(translation.body.as_ref())
                .and_then(Body::expression)
                .filter(|it| it.ty == Type::Bool);
            translation.verdict = test.map(|test| solve::verdict(test, build, self));
            self.translations[id.index()] = translation;
            self.headers.report_runaway(fragment.text.span, &mut session.diagnostics);
        }
    }

    /// A fragment as it decides which hooks there are, and as it is run if that differs.
    fn lower_both(
        &mut self,
        text: &str,
        role: Role,
        build: Builder<'_>,
        sources: &mut Sources,
    ) -> (Option<Body>, Option<Body>) {
        if self.headers.is_whole {
            return (Some(self.lower_whole(text, role, build, sources)), None);
        }
        let (first, is_loose) = self.lower_released(self.subset, text, role, build, sources);
        let is_hook = first.obstacle().is_some();
        if !is_hook && !is_loose {
            return (Some(first), None);
        }
        let whole = self.lower_whole(text, role, build, sources);
        // Of a block that is a hook, only the reason is asked for once there is a fuller form.
        let first = match first.obstacle() {
            Some(reason) if self.subset == Subset::Released && role.is_block() => {
                Body { statements: vec![Statement::Do(Expr::opaque(reason))], ..Body::default() }
            }
            _ => first,
        };
        let is_translated = whole.obstacle().is_none();
        match self.subset {
            Subset::Whole if is_translated => (Some(whole), None),
            Subset::Released if is_hook && !is_translated => {
                // What is recovered from the headers may be all that the first release lacked.
                let (again, is_loose) =
                    self.lower_released(Subset::Whole, text, role, build, sources);
                let is_better = !is_loose && again.obstacle().is_none();
                (Some(first), Some(if is_better { again } else { whole }))
            }
            Subset::Released if is_hook || is_translated && asks_no_more(&whole, &first) => {
                (Some(first), Some(whole))
            }
            _ => (Some(first), None),
        }
    }

    fn lower(&mut self, text: &str, role: Role, build: Builder<'_>, sources: &mut Sources) -> Body {
        self.lower_released(self.subset, text, role, build, sources).0
    }

    fn lower_released(
        &mut self,
        subset: Subset,
        text: &str,
        role: Role,
        build: Builder<'_>,
        sources: &mut Sources,
    ) -> (Body, bool) {
        let headers = match subset {
            Subset::Released => &mut self.headers,
            Subset::Whole => self.headers.whole_mut(),
        };
        match headers.expand(text, sources) {
            Ok(tokens) => {
                Lowerer::new(build, &self.port, headers, &mut self.externals, role, subset)
                    .fragment(&tokens)
            }
            Err(fault) => (released::unreadable(role, &fault.message), false),
        }
    }

    fn lower_whole(
        &mut self,
        text: &str,
        role: Role,
        build: Builder<'_>,
        sources: &mut Sources,
    ) -> Body {
        match self.headers.whole_mut().expand(text, sources) {
            Ok(tokens) => self.reader(build).fragment(tokens, role),
            Err(fault) => released::unreadable(role, &fault.message),
        }
    }

    fn reader<'a>(&'a mut self, build: Builder<'a>) -> cpp::Reader<'a> {
        let Fragments { port, headers, externals, program, symbols, .. } = self;
        let headers = headers.whole();
        let symbols = symbols.get_or_insert_with(|| {
            cpp::Symbols::read(cpp::Surroundings { build, port, headers, externals, program })
        });
        cpp::Reader::new(symbols, cpp::Surroundings { build, port, headers, externals, program })
    }

    fn bindings(
        &mut self,
        mentions: &rust::Mentions,
        role: Role,
        build: Builder<'_>,
        sources: &mut Sources,
    ) -> Body {
        let mut names = Vec::new();
        for name in mentions
            .names
            .iter()
            .filter(|name| !name.ends_with("mode") && vocabulary::word(name).is_none())
        {
            let is_macro =
                self.headers.preprocessor.definition(name).is_some_and(|it| !it.is_function_like());
            let is_number = self
                .port
                .constants
                .get(name)
                .is_some_and(|it| matches!(it.value(), Some(Value::Int(_))));
            let is_pattern =
                name.strip_prefix("HAVE_").is_some_and(|it| self.port.patterns.contains_key(it));
            if is_macro
                || is_number
                || is_pattern
                || name.starts_with("TARGET_")
                || self.headers.declarations.symbol(name).is_some()
            {
                names.extend(
                    self.headers
                        .expand(&rust::name_as_c(name), sources)
                        .ok()
                        .map(|tokens| (name.clone(), tokens)),
                );
            }
        }
        Lowerer::new(build, &self.port, &self.headers, &mut self.externals, role, self.subset)
            .bindings(&names, &mentions.hooks)
    }

    /// The typed form of a fragment, if it has one.
    pub fn body(&self, fragment: FragmentId) -> Option<&Body> {
        self.translations[fragment.index()].body.as_ref()
    }

    /// The same with as little left opaque as can be, whether or not the fragment is a hook.
    pub fn fullest_body(&self, fragment: FragmentId) -> Option<&Body> {
        self.translations[fragment.index()].fuller.as_ref().or(self.body(fragment))
    }

    /// For a fragment that is emitted as written, what it needs from the headers.
    pub fn rust_bindings(&self, fragment: FragmentId) -> Option<&Body> {
        self.translations[fragment.index()].bindings.as_ref()
    }

    /// The value of a test, as far as it is known at build time.
    pub fn verdict(&self, test: FragmentId) -> Truth {
        self.translations[test.index()].verdict.unwrap_or(Truth::Unknown)
    }

    /// Whether `expr` reads options alone, and so has one value for a target.
    pub fn reads_options_only(&self, expr: &Expr, is_option: impl Fn(GlobalId) -> bool) -> bool {
        let mut is_fixed = true;
        expr.each_expr(&mut |it| {
            is_fixed &= match &it.kind {
                Kind::Global(id, _) => is_option(*id),
                Kind::Deref(address) => self.is_fixed_at(address),
                Kind::Call(Callee::Word(word), _) => {
                    !matches!(word.reads, Reads::State | Reads::Changes | Reads::Makes)
                }
                Kind::Local(_) | Kind::Frame(_) | Kind::Undeclared(_) => false,
                _ => !it.is_effect(),
            }
        });
        is_fixed
    }

    /// Whether what is at `address` stays as it is once a whole port has started.
    fn is_fixed_at(&self, address: &Expr) -> bool {
        self.headers.is_whole
            && address
                .root()
                .is_some_and(|id| self.program[id].is_option || self.program[id].is_constant)
    }
}

/// Whether `body` names no hook and no variable, and sets none, that `other` does not.
fn asks_no_more(body: &Body, other: &Body) -> bool {
    let asked = |body: &Body| {
        let mut all = rustc_hash::FxHashSet::default();
        body.each_expr(&mut |expr| match expr.kind {
            Kind::Global(id, _) => _ = all.insert((Some(id), None, false)),
            Kind::Call(Callee::Hook(id), _) => _ = all.insert((None, Some(id), false)),
            _ => {}
        });
        for statement in &body.statements {
            statement.any(&mut |inner| {
                if let Statement::Assign(Expr { kind: Kind::Global(id, _), .. }, _) = inner {
                    all.insert((Some(*id), None, true));
                }
                false
            });
        }
        all
    };
    asked(body).is_subset(&asked(other))
}

/// A condition without the white space and backslashes that GCC's list of them changes.
fn squeezed(test: &str) -> SmolStr {
    test.chars().filter(|&c| !c.is_whitespace() && c != '\\').collect()
}

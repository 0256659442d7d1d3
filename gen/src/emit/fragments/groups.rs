//! Sorts the fragments into groups, each of which one function serves.

use std::borrow::Cow;
use std::hash::Hash;

use indexmap::IndexMap;
use machdesc_c::ast::BinaryOp;
use machdesc_rt::{FragmentId, Truth};
use rustc_hash::FxBuildHasher;

use super::copies::{Constant, Outline};
use super::function::{Printer, parameters};
use crate::emit::Subject;
use crate::fragments::ir::{Body, Expr, Kind, Statement, Type};
use crate::model::Role;

/// The way by which the runtime gets to a fragment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Way {
    /// It reads options alone, and runs once. If it is not the whole test, the rest runs if it holds.
    Options {
        is_whole: bool,
    },
    Test,
    Value,
    Adjustment,
    Prepare,
    Template,
}

impl Way {
    pub fn of(role: Role) -> Way {
        match role {
            Role::RegisterClass | Role::AttributeValue => Way::Value,
            Role::ModeAdjustment => Way::Adjustment,
            Role::Preparation => Way::Prepare,
            Role::Output => Way::Template,
            _ => Way::Test,
        }
    }
}

/// What runs for a group.
pub(super) enum Code<'a> {
    /// The body of its first member.
    Translated(Cow<'a, Body>),
    /// The lines of a Rust fragment.
    AsWritten(String),
    /// An expression that needs no function of its own.
    Direct(String),
}

/// One use of a group's function.
pub(super) struct Member {
    /// Its entry in the dispatch table: the id of a fragment, or a [`default_slot`].
    pub slot: usize,
    pub constants: Vec<Constant>,
}

/// Fragments that come to the same, but for constants.
pub(super) struct Group<'a> {
    pub way: Way,
    pub code: Code<'a>,
    /// The fragment of its first member.
    pub first: FragmentId,
    pub members: Vec<Member>,
}

/// The entry for the default of a fragment's method in `Hooks`, given the method's position among
/// those for fragments. It follows the entries of the fragments themselves.
pub(crate) fn default_slot(subject: &Subject, position: usize) -> usize {
    subject.description.model.fragments.iter().len() + position
}

/// The groups, in order of their first members.
pub(super) fn find<'a>(subject: &'a Subject<'a>) -> Vec<Group<'a>> {
    let mut sorter = Sorter { subject, groups: IndexMap::default(), outline: Outline::default() };
    for &id in &subject.needs.fragments {
        sorter.fragment(id);
    }
    let description = subject.description;
    for (position, &id) in subject.api.fragment_hooks.keys().enumerate() {
        if subject.needs.defaults.contains(&id)
            && let Some(body) = description.fragments.fullest_body(id)
        {
            let way = Way::of(description.model.fragments[id].role);
            let slot = default_slot(subject, position);
            sorter.add(id, slot, way, Code::Translated(Cow::Borrowed(body)));
        }
    }
    sorter.groups.into_values().collect()
}

struct Sorter<'a> {
    subject: &'a Subject<'a>,
    /// By their outlines.
    groups: IndexMap<Vec<u8>, Group<'a>, FxBuildHasher>,
    outline: Outline,
}

impl<'a> Sorter<'a> {
    fn fragment(&mut self, id: FragmentId) {
        let (subject, slot) = (self.subject, id.index());
        let (fragments, api) = (&subject.description.fragments, &subject.api);
        let fragment = &subject.description.model.fragments[id];
        let way = Way::of(fragment.role);
        let code = if fragments.verdict(id) != Truth::Unknown {
            Code::Direct(fragments.verdict(id).is_sure().to_string())
        } else if let Some(hook) = api.fragment_hooks.get(&id) {
            Code::Direct(format!("cx.hooks.{hook}(cx, {})", parameters(fragment.role).1))
        } else if let Some(bindings) = fragments.rust_bindings(id) {
            Code::AsWritten(Printer::new(subject, bindings).verbatim(fragment))
        } else if let Some(body) = fragments.fullest_body(id) {
            match body.expression() {
                Some(test) if way == Way::Test => {
                    return self.test(id, body, test);
                }
                _ => Code::Translated(Cow::Borrowed(body)),
            }
        } else {
            return;
        };
        self.add(id, slot, way, code);
    }

    /// A test can come in two parts: what it asks of options, and the rest.
    fn test(&mut self, id: FragmentId, body: &'a Body, test: &'a Expr) {
        let (fragments, api) = (&self.subject.description.fragments, &self.subject.api);
        let mut all = Vec::new();
        add_conjuncts(test, &mut all);
        let count = all.len();
        let (fixed, rest): (Vec<&Expr>, Vec<&Expr>) = all
            .into_iter()
            .partition(|it| fragments.reads_options_only(it, |id| api.option(id).is_some()));
        let both =
            |a, b| Expr::new(Type::Bool, Kind::Binary(BinaryOp::And, Box::new(a), Box::new(b)));
        for (way, tests) in [(Way::Options { is_whole: rest.is_empty() }, fixed), (Way::Test, rest)]
        {
            let part = if tests.len() == count && (way == Way::Test || body.frame_size == 0) {
                Cow::Borrowed(body)
            } else if let Some(test) = tests.into_iter().cloned().reduce(both) {
                let (locals, statements) = (body.locals.clone(), vec![Statement::Return(test)]);
                // Options lie in no frame.
                let (frame_size, operands_at) =
                    if way == Way::Test { (body.frame_size, body.operands_at) } else { (0, None) };
                Cow::Owned(Body { locals, statements, frame_size, operands_at })
            } else {
                continue;
            };
            self.add(id, id.index(), way, Code::Translated(part));
        }
    }

    fn add(&mut self, id: FragmentId, slot: usize, way: Way, code: Code<'a>) {
        let outline = &mut self.outline;
        outline.0.clear();
        (way, std::mem::discriminant(&code)).hash(outline);
        let mut constants = Vec::new();
        match &code {
            Code::Translated(body) => constants = outline.read(body, &self.subject.statics),
            Code::AsWritten(text) | Code::Direct(text) => text.hash(outline),
        }
        // A matcher that is code wants its tests' constants where rustc can see them.
        if self.subject.api.compiles_matcher && way == Way::Test {
            constants.hash(outline);
        }
        let member = Member { slot, constants };
        match self.groups.get_mut(&outline.0) {
            Some(group) => group.members.push(member),
            None => {
                let group = Group { way, code, first: id, members: vec![member] };
                self.groups.insert(outline.0.clone(), group);
            }
        }
    }
}

fn add_conjuncts<'a>(test: &'a Expr, all: &mut Vec<&'a Expr>) {
    match &test.kind {
        Kind::Binary(BinaryOp::And, a, b) => {
            add_conjuncts(a, all);
            add_conjuncts(b, all);
        }
        _ => all.push(test),
    }
}

//! Why an insn matches no pattern, or no split.
//!
//! The match program says what matches. If nothing does, this goes through all patterns,
//! and on past each difference, adding up what it would take to mend the insn. The
//! patterns that would take least are the nearest. It is slow, and meant for an error message.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::operand::satisfies_predicate;
use crate::recog::{candidates, holds};
use crate::tables::{Form, Shape, ShapeField, ShapeId};
use crate::{
    Code, Evaluator, FragmentId, Frame, InsnId, MAX_OPERANDS, ModeId, Operands, Rtx, Truth,
    notation,
};

const NO_MATCH: &str = "matches nothing\n";

/// How many of the nearest patterns are kept.
const NEAREST: usize = 3;

/// What each kind of difference counts. A wrong operation says most that another pattern was meant.
const WRONG_CONDITION: usize = 2;
const WRONG_OPERAND: usize = 3;
const WRONG_MODE: usize = 3;
const WRONG_LENGTH: usize = 3;
const WRONG_CODE: usize = 8;

/// How an insn stands to the patterns of a description. It prints as a message for people.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Account {
    /// The patterns that can match, in order, up to the first that surely does.
    pub matches: Vec<Comparison>,
    /// If none surely does, the nearest of those that cannot, nearest first.
    pub nearest: Vec<Comparison>,
}

/// An insn against one pattern.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The pattern; [`InsnId::NOTHING`] for a split.
    pub insn: InsnId,
    /// Its name, or for a split its place.
    pub name: String,
    /// What surely differs, each as a sentence.
    pub faults: Vec<String>,
    /// What the evaluator cannot tell, each as a claim that must hold.
    pub doubts: Vec<String>,
}

/// Accounts for `pattern` against every `define_insn`. `insn` is only for conditions, and may be nil.
pub fn recognition(cx: &(impl Evaluator + ?Sized), pattern: Rtx, insn: Rtx) -> Account {
    let possible = candidates(cx, pattern, insn);
    if possible.last().is_some_and(|last| last.1.is_sure()) {
        return recognition_among(cx, possible.iter().map(|it| it.0), pattern, insn);
    }
    let rules = cx.tables().insn_matcher.rules.iter();
    let mut insns: Vec<_> = rules.map(|rule| InsnId(rule.pattern)).collect();
    insns.sort();
    insns.dedup();
    recognition_among(cx, insns, pattern, insn)
}

/// The same, against some `define_insn`s.
pub fn recognition_among(
    cx: &(impl Evaluator + ?Sized),
    insns: impl IntoIterator<Item = InsnId>,
    pattern: Rtx,
    insn: Rtx,
) -> Account {
    let candidates = insns.into_iter().filter_map(|id| {
        let it = &cx.tables()[id];
        Some(Candidate { id, name: &it.name, shape: *it.shapes.first()?, condition: it.condition })
    });
    account(cx, candidates, pattern, insn)
}

/// Accounts for `insn` against every `define_split`. If one matches and the insn was still not
/// split, it said `FAIL`.
pub fn splitting(cx: &(impl Evaluator + ?Sized), insn: Rtx) -> Account {
    let candidates = cx.tables().splits.iter().filter_map(|it| {
        let (id, shape) = (InsnId::NOTHING, *it.from.first()?);
        Some(Candidate { id, name: &it.place, shape, condition: it.condition })
    });
    account(cx, candidates, cx.rtl().pattern(insn), insn)
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    id: InsnId,
    name: &'a str,
    shape: ShapeId,
    condition: Option<FragmentId>,
}

fn account<'a>(
    cx: &(impl Evaluator + ?Sized),
    candidates: impl Iterator<Item = Candidate<'a>>,
    pattern: Rtx,
    insn: Rtx,
) -> Account {
    let compare = |candidate: Candidate, is_wordy| {
        let mut walk = Walk::new(cx, is_wordy);
        walk.pattern(candidate, pattern, insn);
        walk
    };
    let describe = |candidate: Candidate| {
        let Walk { faults, doubts, .. } = compare(candidate, true);
        Comparison { insn: candidate.id, name: candidate.name.into(), faults, doubts }
    };
    let (mut account, mut misses) = (Account::default(), Vec::new());
    for candidate in candidates {
        match compare(candidate, false) {
            Walk { cost: 0, .. } => account.matches.push(describe(candidate)),
            Walk { cost, looseness, .. } => misses.push((cost + looseness, candidate)),
        }
        if account.is_matched() {
            return account;
        }
    }
    misses.sort_by_key(|&(cost, _)| cost);
    // One that is much further off than the best is no help.
    let limit = misses.first().map_or(0, |&(best, _)| best + WRONG_OPERAND);
    // Beside a pattern that may match, only a very near miss is worth reading.
    let limit = if account.matches.is_empty() { limit } else { limit.min(WRONG_OPERAND) };
    let nearest = misses.iter().take(NEAREST).take_while(|&&(cost, _)| cost <= limit);
    account.nearest = nearest.map(|&(_, candidate)| describe(candidate)).collect();
    account
}

/// One comparison under way.
struct Walk<'a, E: ?Sized> {
    cx: &'a E,
    /// Whether to put the differences into words, which is only worth it for the nearest.
    is_wordy: bool,
    operands: Operands,
    duplicates: Vec<(u8, Rtx)>,
    cost: usize,
    /// What it counts, in a pattern that misses, to have taken whole operations for operands.
    looseness: usize,
    faults: Vec<String>,
    doubts: Vec<String>,
}

impl<'a, E: Evaluator + ?Sized> Walk<'a, E> {
    fn new(cx: &'a E, is_wordy: bool) -> Self {
        let (duplicates, faults, doubts) = Default::default();
        Walk {
            cx,
            is_wordy,
            operands: [Rtx::NIL; MAX_OPERANDS],
            duplicates,
            cost: 0,
            looseness: 0,
            faults,
            doubts,
        }
    }

    fn fault(&mut self, cost: usize, sentence: impl FnOnce(&Self) -> String) {
        self.cost += cost;
        if self.is_wordy {
            self.faults.push(sentence(self));
        }
    }

    fn doubt(&mut self, claim: impl FnOnce(&Self) -> String) {
        if self.is_wordy {
            self.doubts.push(claim(self));
        }
    }

    fn show(&self, x: Rtx) -> impl fmt::Display {
        notation::display(self.cx.tables(), self.cx.rtl(), x)
    }

    fn mode_name(&self, mode: ModeId) -> &str {
        &self.cx.rtl().modes()[mode].name
    }

    fn pattern(&mut self, candidate: Candidate, x: Rtx, insn: Rtx) {
        let (rtl, shape) = (self.cx.rtl(), &self.cx.tables()[candidate.shape]);
        match (shape, rtl.is(x, Code::Parallel)) {
            (Shape::Node { code: Code::Parallel, .. }, false) => {
                self.elements(shape.children(), &[x])
            }
            (Shape::Node { code, .. }, true) if *code != Code::Parallel => {
                self.elements([candidate.shape], &rtl.elements(x, 0).collect::<Vec<_>>());
                if self.cost == 0 {
                    self.fault(WRONG_LENGTH, |_| {
                        "the pattern has no `parallel` around this".into()
                    });
                }
            }
            _ => self.shape(candidate.shape, x),
        }
        for (number, x) in core::mem::take(&mut self.duplicates) {
            let operand = self.operands[usize::from(number)];
            if !operand.is_nil() && !rtl.equal(operand, x) {
                self.fault(WRONG_OPERAND, |it| {
                    format!(
                        "{} must be the same as operand {number}, {}",
                        it.show(x),
                        it.show(operand)
                    )
                });
            }
        }
        // A condition may take the rest for granted, and so is not safe to run without it.
        let Some(test) = candidate.condition.filter(|_| self.cost == 0) else { return };
        let text = |it: &Self| match it.cx.tables().condition_text(test) {
            Some(text) => format!("the condition `{text}`"),
            None => "its condition".into(),
        };
        self.cx.take_refusal();
        match holds(self.cx, Some(test), &self.operands, insn) {
            Truth::Yes => {}
            Truth::No => self.fault(WRONG_CONDITION, |it| {
                let frame = Frame { operands: &it.operands, insn, ..Frame::EMPTY };
                let clause = it.cx.false_clause(test, &frame);
                let cause = clause.map(|it| format!(", since `{it}` is")).unwrap_or_default();
                format!("{} is false{cause}{}", text(it), it.refusal())
            }),
            Truth::Unknown => self.doubt(|it| text(it) + " holds"),
        }
    }

    fn refusal(&self) -> String {
        self.cx.take_refusal().map(|place| format!(": {place} says no")).unwrap_or_default()
    }

    fn elements(&mut self, shapes: impl IntoIterator<Item = ShapeId>, elements: &[Rtx]) {
        let mut elements = elements.iter();
        for shape in shapes {
            match elements.next() {
                Some(&x) => self.shape(shape, x),
                None => self.fault(WRONG_LENGTH * self.size(shape).min(3) / 2 + 1, |it| {
                    format!("the pattern also has {}", it.sketch(shape))
                }),
            }
        }
        for &x in elements {
            self.fault(WRONG_LENGTH, |it| format!("the pattern has nothing for {}", it.show(x)));
        }
    }

    fn shape(&mut self, id: ShapeId, x: Rtx) {
        let (rtl, shape) = (self.cx.rtl(), &self.cx.tables()[id]);
        match shape {
            Shape::Node { code, mode, fields } => {
                if rtl.code(x) != *code {
                    let is_alike = rtl.code(x).format() == code.format();
                    let cost = if is_alike { WRONG_CODE } else { WRONG_CODE * self.size(id) };
                    self.fault(cost, |it| {
                        format!("the pattern has {} in place of {}", it.sketch(id), it.show(x))
                    });
                    if !is_alike {
                        return;
                    }
                } else if *mode != ModeId::VOID && rtl.mode(x) != *mode {
                    self.fault(WRONG_MODE, |it| {
                        format!("{} must have the mode {}", it.show(x), it.mode_name(*mode))
                    });
                }
                fields
                    .iter()
                    .enumerate()
                    .for_each(|(index, field)| self.field(id, field, x, index));
            }
            &Shape::Operand { form, number, ref parts, .. } => {
                let count = match form {
                    Form::Parallel if rtl.is(x, Code::Parallel) => rtl.elements(x, 0).len(),
                    Form::Parallel => 0,
                    _ => rtl.code(x).format().bytes().take_while(|&letter| letter == b'e').count(),
                };
                if x.is_nil() || count < parts.len() {
                    let cost = WRONG_CODE * self.size(id);
                    return self.fault(cost, |it| {
                        format!("the pattern has {} in place of {}", it.sketch(id), it.show(x))
                    });
                }
                self.operands[usize::from(number)] = x;
                let is_value = matches!(rtl.code(x), Code::Reg | Code::Subreg | Code::Mem)
                    || rtl.code(x).is_constant();
                if form == Form::Plain && !is_value {
                    self.looseness += WRONG_CODE * rtl.children(x).count();
                }
                let before = self.cost;
                parts
                    .iter()
                    .enumerate()
                    .for_each(|(at, &part)| self.shape(part, form.part(rtl, x, at)));
                // As in the matcher, an operator's predicate only sees sound operands.
                if self.cost == before {
                    self.predicate(shape, x);
                }
            }
            Shape::Duplicate { number, .. } => self.duplicates.push((*number, x)),
        }
    }

    fn field(&mut self, node: ShapeId, field: &ShapeField, x: Rtx, index: usize) {
        let rtl = self.cx.rtl();
        match field {
            ShapeField::Exp { shape } => self.shape(*shape, rtl.exp(x, index)),
            ShapeField::Vector { shapes } => {
                self.elements(shapes.iter().copied(), &rtl.elements(x, index).collect::<Vec<_>>())
            }
            ShapeField::Int { value } if rtl.int_field(x, index) != *value => {
                // The number of an `unspec` is its operation.
                let is_operation = matches!(rtl.code(x), Code::Unspec | Code::UnspecVolatile);
                self.fault(if is_operation { WRONG_CODE } else { WRONG_OPERAND }, |it| {
                    format!("the pattern has {} in place of {}", it.sketch(node), it.show(x))
                });
            }
            ShapeField::Int { .. } | ShapeField::Text { .. } => {}
        }
    }

    fn predicate(&mut self, operand: &Shape, x: Rtx) {
        let &Shape::Operand { number, mode, predicate: Some(id), .. } = operand else { return };
        let (predicate, rtl) = (&self.cx.tables()[id], self.cx.rtl());
        let subject = |it: &Self| format!("operand {number}, {},", it.show(x));
        let name = &predicate.name;
        self.cx.take_refusal();
        match satisfies_predicate(self.cx, id, x, mode) {
            Truth::Yes => {}
            Truth::Unknown => self.doubt(|it| format!("{} passes `{name}`", subject(it))),
            Truth::No => {
                let is_other_mode =
                    ![ModeId::VOID, rtl.mode(x)].contains(&mode) && rtl.mode(x) != ModeId::VOID;
                self.fault(WRONG_OPERAND, |it| {
                    match is_other_mode && predicate.codes.contains(rtl.code(x)) {
                        true => format!(
                            "{} fails `{name}` in the mode {}",
                            subject(it),
                            it.mode_name(mode)
                        ),
                        false => format!("{} fails `{name}`{}", subject(it), it.refusal()),
                    }
                });
            }
        }
    }

    fn size(&self, id: ShapeId) -> usize {
        1 + self.cx.tables()[id].children().map(|child| self.size(child)).sum::<usize>()
    }

    /// A shape in brief: its nodes, with `%1` for an operand.
    fn sketch(&self, id: ShapeId) -> String {
        let shape = &self.cx.tables()[id];
        let mut parts: Vec<String> = shape.children().map(|child| self.sketch(child)).collect();
        let head = match shape {
            Shape::Operand { number, .. } | Shape::Duplicate { number, .. } if parts.is_empty() => {
                return format!("%{number}");
            }
            Shape::Operand { number, .. } | Shape::Duplicate { number, .. } => format!("%{number}"),
            Shape::Node { code, mode, fields } => {
                let name = crate::ForkCode::name_of(&self.cx.tables().fork_codes, *code);
                parts.extend(fields.iter().filter_map(|field| match field {
                    ShapeField::Int { value } => Some(format!("{value}")),
                    _ => None,
                }));
                match *mode {
                    ModeId::VOID => String::from(name),
                    mode => format!("{name}:{}", self.mode_name(mode)),
                }
            }
        };
        parts.insert(0, head);
        format!("({})", parts.join(" "))
    }
}

impl Account {
    /// Whether some pattern surely matches.
    pub fn is_matched(&self) -> bool {
        self.matches.last().is_some_and(|last| last.doubts.is_empty())
    }

    /// The message without its verdict, for a caller that has said that nothing matches.
    pub fn reasons(&self) -> String {
        self.with_places(|_| None).trim_start_matches(NO_MATCH).trim_end().into()
    }

    /// The message, with what `place` says of each pattern after its name.
    pub fn with_places(&self, place: impl Fn(InsnId) -> Option<String>) -> String {
        let title = |it: &Comparison| match (it.insn, place(it.insn)) {
            (InsnId::NOTHING, _) => format!("the split at {}", it.name),
            (_, Some(place)) => format!("`{}` ({place})", it.name),
            (_, None) => format!("`{}`", it.name),
        };
        let list = |lines: &[String]| -> String {
            lines.iter().flat_map(|line| ["  - ", line, "\n"]).collect()
        };
        let mut text = String::new();
        for (index, it) in self.matches.iter().enumerate() {
            let start = if index == 0 { "matches" } else { "or else" };
            let proviso = if it.doubts.is_empty() { "" } else { ", provided that:" };
            text += &format!("{start} {}{proviso}\n{}", title(it), list(&it.doubts));
        }
        if self.matches.is_empty() {
            text += NO_MATCH;
        }
        for it in &self.nearest {
            text += &format!("not {}:\n{}", title(it), list(&it.faults));
        }
        text
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.with_places(|_| None).trim_end())
    }
}

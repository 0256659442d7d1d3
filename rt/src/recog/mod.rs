//! Recognition: which pattern does an insn match, and with what operands?
//!
//! The match program tries the rules that a decision tree leaves, in the description's order:
//! structure, then predicates, duplicates and the condition. The first that holds wins. Nothing is
//! allocated.

mod compile;
mod demands;
#[doc(hidden)]
pub mod program;

use alloc::vec::Vec;

#[doc(hidden)]
pub use self::compile::Purpose;
pub use self::program::Program;
#[doc(hidden)]
pub use crate::rtl::{Expected, Link, Words};

use crate::emit::instantiate;
use crate::operand::satisfies_predicate;
use crate::tables::{Form, Rule, Shape, ShapeField, ShapeId, Tables};
use crate::{
    Code, Evaluator, Field, FragmentId, Frame, InsnId, MAX_OPERANDS, ModeId, Operands, Rtl, Rtx,
    Truth, insn_field,
};

/// A pattern, and the operands with which an insn matches it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// The pattern.
    pub insn: InsnId,
    /// Its operands.
    pub operands: Operands,
}

impl Match {
    /// No pattern, and no operands.
    pub const BLANK: Match = Match { insn: InsnId::NOTHING, operands: [Rtx::NIL; MAX_OPERANDS] };
}

/// The first `define_insn` that `pattern` surely matches. `insn` is only for conditions to look
/// at, and may be nil.
#[inline]
pub fn recognize(cx: &(impl Evaluator + ?Sized), pattern: Rtx, insn: Rtx) -> Option<Match> {
    let mut found = Match::BLANK;
    cx.first_match(pattern, insn, &mut found).then_some(found)
}

/// The same into `found`, which saves copying the operands and can serve many calls. Gives whether
/// there is a match. Operands that no pattern of the machine has may be left as they were.
#[inline]
pub fn recognize_into(
    cx: &(impl Evaluator + ?Sized),
    pattern: Rtx,
    insn: Rtx,
    found: &mut Match,
) -> bool {
    cx.first_match(pattern, insn, found)
}

/// [`Evaluator::first_match`] from the tables, even where the machine has the matcher as code.
#[inline]
pub fn first_in_tables(
    cx: &(impl Evaluator + ?Sized),
    pattern: Rtx,
    insn: Rtx,
    found: &mut Match,
) -> bool {
    *found = Match::BLANK;
    let program = &cx.tables().insn_matcher.program;
    let rule = program.find(cx, (pattern, insn), false, &mut found.operands, |_| {});
    found.insn = rule.map_or(InsnId::NOTHING, |rule| InsnId(rule.pattern));
    rule.is_some()
}

/// For a matcher that is code: tries one rule that was too large for it.
#[doc(hidden)]
pub fn by_shape(cx: &dyn Evaluator, rule: usize, x: Rtx, insn: Rtx, found: &mut Match) -> bool {
    let rule = &cx.tables().insn_matcher.rules[rule];
    let matches = try_rule(cx, rule, x, insn, &mut found.operands).is_sure();
    found.insn = if matches { InsnId(rule.pattern) } else { InsnId::NOTHING };
    matches
}

/// Like [`recognize`], but a pattern also matches if it only has more clobbers at its end.
/// Gives `pattern` with those added; the caller must know that the registers are free.
pub fn recognize_with_clobbers(
    cx: &(impl Evaluator + ?Sized),
    pattern: Rtx,
    insn: Rtx,
) -> Option<(Match, Rtx)> {
    let (tables, rtl) = (cx.tables(), cx.rtl());
    let mut operands = [Rtx::NIL; MAX_OPERANDS];
    let program = &tables.insn_matcher.program;
    let rule = program.find(cx, (pattern, insn), true, &mut operands, |_| {})?;
    let id = InsnId(rule.pattern);
    if rule.missing_clobbers == 0 {
        return Some((Match { insn: id, operands }, pattern));
    }
    let mut parts: Vec<Rtx> = match rtl.code(pattern) {
        Code::Parallel => rtl.elements(pattern, 0).collect(),
        _ => [pattern].into(),
    };
    let clobbers = tables[tables[id].shapes[0]].children().skip(parts.len());
    parts.extend(clobbers.map(|clobber| instantiate(tables, rtl, clobber, &operands)));
    let whole = rtl.parallel(&parts);
    Some((Match { insn: id, operands: extract(cx, id, whole) }, whole))
}

/// [`recognize`] for a whole insn, which keeps the answer. Whoever changes its pattern must set
/// its [`insn_field::NUMBER`] back to -1.
pub fn recognize_insn(cx: &(impl Evaluator + ?Sized), insn: Rtx) -> Option<Match> {
    let (rtl, pattern) = (cx.rtl(), cx.rtl().pattern(insn));
    let known = usize::try_from(rtl.int_field(insn, insn_field::NUMBER)).ok();
    if let Some(number) = known.filter(|number| (1..cx.tables().insns.len()).contains(number)) {
        let id = InsnId::new(number);
        return Some(Match { insn: id, operands: extract(cx, id, pattern) });
    }
    let found = recognize(cx, pattern, insn)?;
    rtl.set_field(insn, insn_field::NUMBER, Field::Int(found.insn.0.into()));
    Some(found)
}

/// Each `define_insn` that `pattern` can match, in order, up to the first that it surely does.
pub fn candidates(cx: &(impl Evaluator + ?Sized), pattern: Rtx, insn: Rtx) -> Vec<(InsnId, Truth)> {
    let (program, mut found) = (&cx.tables().insn_matcher.program, Vec::new());
    let doubtful = |rule: &Rule| found.push((InsnId(rule.pattern), Truth::Unknown));
    let sure = program.find(cx, (pattern, insn), false, &mut [Rtx::NIL; MAX_OPERANDS], doubtful);
    found.extend(sure.map(|rule| (InsnId(rule.pattern), Truth::Yes)));
    found
}

/// The operands of `pattern`, which is known to match `insn`. Nothing is tested.
pub fn extract(cx: &(impl Evaluator + ?Sized), insn: InsnId, pattern: Rtx) -> Operands {
    let mut operands = [Rtx::NIL; MAX_OPERANDS];
    if let Some(&shape) = cx.tables()[insn].shapes.first() {
        each_placeholder(cx.tables(), cx.rtl(), shape, pattern, &mut |shape, x| {
            if let Shape::Operand { number, .. } = shape {
                operands[usize::from(*number)] = x;
            }
        });
    }
    operands
}

/// `pattern`, which matches `insn`, with `operands` in place of its own, in duplicates too.
/// An operator keeps its code and takes the new operands.
pub fn rebuild(
    cx: &(impl Evaluator + ?Sized),
    insn: InsnId,
    pattern: Rtx,
    operands: &Operands,
) -> Rtx {
    fn replace(tables: &Tables, rtl: &Rtl, shape: ShapeId, x: Rtx, operands: &Operands) -> Rtx {
        match &tables[shape] {
            Shape::Operand { form: Form::Plain | Form::Scratch, number, .. }
            | Shape::Duplicate { form: Form::Plain, number, .. } => operands[usize::from(*number)],
            shape => {
                let mut shapes = shape.children();
                rtl.map_children(x, |child| {
                    shapes
                        .next()
                        .map_or(child, |shape| replace(tables, rtl, shape, child, operands))
                })
            }
        }
    }
    let shape = cx.tables()[insn].shapes.first();
    shape.map_or(pattern, |&shape| replace(cx.tables(), cx.rtl(), shape, pattern, operands))
}

/// Whether `x` matches `rule`, by its shape. Unless it surely does, `operands` is left all nil.
#[inline(never)]
fn try_rule(
    cx: &(impl Evaluator + ?Sized),
    rule: &Rule,
    x: Rtx,
    insn: Rtx,
    operands: &mut Operands,
) -> Truth {
    let truth = bind(cx, rule.shape, x, operands)
        .and(|| (!rule.has_duplicates || duplicates_agree(cx, rule.shape, x, operands)).into())
        .and(|| holds(cx, rule.condition, operands, insn));
    if !truth.is_sure() {
        *operands = [Rtx::NIL; MAX_OPERANDS];
    }
    truth
}

/// Whether the condition of a pattern holds.
#[inline]
pub(crate) fn holds(
    cx: &(impl Evaluator + ?Sized),
    condition: Option<FragmentId>,
    operands: &Operands,
    insn: Rtx,
) -> Truth {
    condition.map_or(Truth::Yes, |test| cx.test(test, &Frame { operands, insn, ..Frame::EMPTY }))
}

/// Matches structure and predicates, and sets `operands`. Duplicates are passed over, since one
/// may come before its operand.
pub(crate) fn bind(
    cx: &(impl Evaluator + ?Sized),
    shape: ShapeId,
    x: Rtx,
    operands: &mut Operands,
) -> Truth {
    let rtl = cx.rtl();
    match &cx.tables()[shape] {
        Shape::Node { code, mode, fields } => {
            if rtl.code(x) != *code || (*mode != ModeId::VOID && rtl.mode(x) != *mode) {
                return Truth::No;
            }
            Truth::all(fields.iter().enumerate().map(|(index, field)| match field {
                ShapeField::Exp { shape } => bind(cx, *shape, rtl.exp(x, index), operands),
                ShapeField::Int { value } => (rtl.int_field(x, index) == *value).into(),
                ShapeField::Text { .. } => Truth::Yes,
                ShapeField::Vector { shapes } => {
                    let elements = rtl.elements(x, index);
                    Truth::from(elements.len() == shapes.len()).and(|| {
                        Truth::all(
                            shapes
                                .iter()
                                .zip(elements)
                                .map(|(&shape, x)| bind(cx, shape, x, operands)),
                        )
                    })
                }
            }))
        }
        Shape::Operand { form, number, mode, predicate, parts } => {
            if x.is_nil() || (*form == Form::Parallel && !rtl.is(x, Code::Parallel)) {
                return Truth::No;
            }
            operands[usize::from(*number)] = x;
            let part = |(index, &shape)| bind(cx, shape, form.part(rtl, x, index), operands);
            Truth::all(parts.iter().enumerate().map(part))
                .and(|| predicate.map_or(Truth::Yes, |id| satisfies_predicate(cx, id, x, *mode)))
        }
        Shape::Duplicate { .. } => (!x.is_nil()).into(),
    }
}

/// Whether each duplicate within `x` equals its operand.
pub(crate) fn duplicates_agree(
    cx: &(impl Evaluator + ?Sized),
    shape: ShapeId,
    x: Rtx,
    operands: &Operands,
) -> bool {
    let mut agree = true;
    each_placeholder(cx.tables(), cx.rtl(), shape, x, &mut |shape, x| {
        if let Shape::Duplicate { number, .. } = shape {
            agree = agree && cx.rtl().equal(operands[usize::from(*number)], x);
        }
    });
    agree
}

/// Visits each operand and duplicate of `shape`, with the part of `x` in its place.
fn each_placeholder(
    tables: &Tables,
    rtl: &Rtl,
    shape: ShapeId,
    x: Rtx,
    visit: &mut impl FnMut(&Shape, Rtx),
) {
    match &tables[shape] {
        Shape::Node { fields, .. } => {
            for (index, field) in fields.iter().enumerate() {
                match field {
                    ShapeField::Exp { shape } => {
                        each_placeholder(tables, rtl, *shape, rtl.exp(x, index), visit)
                    }
                    ShapeField::Vector { shapes } => {
                        for (&shape, element) in shapes.iter().zip(rtl.elements(x, index)) {
                            each_placeholder(tables, rtl, shape, element, visit);
                        }
                    }
                    ShapeField::Int { .. } | ShapeField::Text { .. } => {}
                }
            }
        }
        operand @ Shape::Operand { form, parts, .. } => {
            visit(operand, x);
            for (index, &part) in parts.iter().enumerate() {
                each_placeholder(tables, rtl, part, form.part(rtl, x, index), visit);
            }
        }
        duplicate @ Shape::Duplicate { .. } => visit(duplicate, x),
    }
}

//! Evaluates the attributes of one insn.
//!
//! What the generator could not fold is left as expressions that name other attributes. Each of
//! those is worked out at most once in a query, so the time is linear in the description. A value
//! is `None` where it hangs on something that is not known; a choice between equal values does not.

use alloc::vec::Vec;

use super::{AttributeId, AttributeTables, Expr, ExprId};
use crate::operand::{choose_alternative, satisfies_predicate};
use crate::pipeline::ReservationId;
use crate::recog::recognize_insn;
use crate::{Code, Evaluator, Frame, InsnId, MAX_OPERANDS, Match, Rtl, Rtx, Truth};

/// Where insns lie, for the attributes that measure a branch.
pub trait Addresses {
    /// `(pc)`: the address from which the distance of `insn` to its target counts.
    fn of_insn(&self, insn: Rtx) -> Option<i64>;
    /// `(match_dup n)`: the address of a `code_label`.
    fn of_label(&self, label: Rtx) -> Option<i64>;
}

/// The attributes of one insn. To ask for several, one `Query` is faster than separate calls.
pub struct Query<'a, E: ?Sized> {
    cx: &'a E,
    tables: &'a AttributeTables,
    insn: Rtx,
    /// `None` if only constant attributes can be asked for.
    found: Option<Match>,
    /// `None` until it is needed.
    alternative: Option<Option<usize>>,
    addresses: Option<&'a dyn Addresses>,
    pub(super) branches_forward: Option<bool>,
    known: Vec<(AttributeId, Option<i64>)>,
}

impl<'a, E: Evaluator + ?Sized> Query<'a, E> {
    /// For `insn`, unless it is neither an `asm` nor surely matches a pattern.
    pub fn new(cx: &'a E, insn: Rtx) -> Option<Self> {
        let rtl = cx.rtl();
        if !rtl.is_instruction(insn) {
            return None;
        }
        let found = match asm_of(rtl, rtl.pattern(insn)) {
            Some(_) => Match { insn: InsnId::NOTHING, operands: [Rtx::NIL; MAX_OPERANDS] },
            None => recognize_insn(cx, insn)?,
        };
        Some(Query::matched(cx, found, insn))
    }

    /// For an insn whose match is known. `insn` is only for fragments to look at, and may be nil.
    pub fn matched(cx: &'a E, found: Match, insn: Rtx) -> Self {
        Query { insn, found: Some(found), ..Query::constants(cx) }
    }

    /// For the constant attributes.
    pub(super) fn constants(cx: &'a E) -> Self {
        Query {
            cx,
            tables: &cx.tables().attributes,
            insn: Rtx::NIL,
            found: None,
            alternative: None,
            addresses: None,
            branches_forward: None,
            known: Vec::new(),
        }
    }

    /// Takes `alternative`, and not the first that the operands meet.
    pub fn with_alternative(self, alternative: usize) -> Self {
        Query { alternative: Some(Some(alternative)), known: Vec::new(), ..self }
    }

    /// Measures branches with `addresses`. Without them, `length` is the most that it can be.
    pub fn with_addresses(self, addresses: &'a dyn Addresses) -> Self {
        Query { addresses: Some(addresses), known: Vec::new(), ..self }
    }

    /// The value of `attribute`: a number, or the index of an enumerated value.
    pub fn value(&mut self, attribute: AttributeId) -> Option<i64> {
        let attribute = match self.tables.lengths {
            Some(lengths) if attribute == lengths.exact && self.addresses.is_none() => lengths.most,
            _ => attribute,
        };
        let expr = self.tables.expr_of(self.found.as_ref().map(|found| found.insn), attribute)?;
        self.evaluate(expr)
    }

    /// The first `define_insn_reservation` whose test holds.
    pub fn reservation(&mut self) -> Option<ReservationId> {
        self.value(self.tables.reservation?)?.try_into().ok().map(ReservationId)
    }

    fn remembered(&mut self, attribute: AttributeId) -> Option<i64> {
        if let Some(&(_, value)) = self.known.iter().find(|(known, _)| *known == attribute) {
            return value;
        }
        // Unknown while it is worked out, so that no table can send a query round in circles.
        let at = self.known.len();
        self.known.push((attribute, None));
        self.known[at].1 = self.value(attribute);
        self.known[at].1
    }

    pub(super) fn holds(&mut self, test: ExprId) -> Truth {
        self.evaluate(test).map(|value| value != 0).into()
    }

    fn evaluate(&mut self, expr: ExprId) -> Option<i64> {
        let (cx, tables) = (self.cx, self.tables);
        match &tables.exprs[expr.index()] {
            Expr::Constant { value } => Some(*value),
            Expr::Attribute { attribute } => self.remembered(*attribute),
            Expr::Is { attribute, values } => {
                Some(values.contains(&self.remembered(*attribute)?).into())
            }
            Expr::IsAlternative { alternatives } => {
                Some(alternatives.contains(&self.alternative()?).into())
            }
            Expr::ByAlternative { values } => match self.alternative() {
                Some(alternative) => self.evaluate(*values.get(alternative)?),
                None => {
                    let first = self.evaluate(*values.first()?);
                    first.filter(|_| values[1..].iter().all(|&it| self.evaluate(it) == first))
                }
            },
            Expr::Cond { arms, otherwise } => self.choose(arms, *otherwise),
            Expr::All { tests } => number(Truth::all(tests.iter().map(|&it| self.holds(it)))),
            Expr::Any { tests } => number(Truth::any(tests.iter().map(|&it| self.holds(it)))),
            Expr::Unary { operator, operand } => operator.apply(self.evaluate(*operand)?),
            Expr::Binary { operator, left, right } => {
                operator.apply(self.evaluate(*left)?, self.evaluate(*right)?)
            }
            Expr::Test { fragment, reads_alternative } => {
                number(cx.test(*fragment, &self.frame(*reads_alternative)))
            }
            Expr::Value { fragment, reads_alternative } => {
                cx.value(*fragment, &self.frame(*reads_alternative))
            }
            Expr::Operand { number: index, predicate, mode } => {
                let op = self.operand(*index)?;
                number(match predicate {
                    _ if op.is_nil() => Truth::No,
                    Some(predicate) => satisfies_predicate(cx, *predicate, op, *mode),
                    None => (cx.rtl().mode(op) == *mode).into(),
                })
            }
            Expr::OwnAddress => self.addresses?.of_insn(self.insn),
            Expr::TargetAddress { number } => {
                let (rtl, op) = (cx.rtl(), self.operand(*number)?);
                let label = if rtl.is(op, Code::LabelRef) { rtl.exp(op, 0) } else { op };
                self.addresses?.of_label(label)
            }
            Expr::Branches { forward } => Some((self.branches_forward? == *forward).into()),
        }
    }

    fn choose(&mut self, arms: &[(ExprId, ExprId)], otherwise: ExprId) -> Option<i64> {
        let (mut chosen, mut doubtful) = (otherwise, None);
        for &(test, value) in arms {
            match self.holds(test) {
                Truth::No => {}
                Truth::Yes => {
                    chosen = value;
                    break;
                }
                Truth::Unknown => {
                    let value = self.evaluate(value)?;
                    if *doubtful.get_or_insert(value) != value {
                        return None;
                    }
                }
            }
        }
        self.evaluate(chosen).filter(|&value| doubtful.is_none_or(|other| other == value))
    }

    fn operand(&self, number: u8) -> Option<Rtx> {
        self.found.as_ref()?.operands.get(usize::from(number)).copied()
    }

    fn alternative(&mut self) -> Option<usize> {
        let (cx, found, insn) = (self.cx, self.found.as_ref()?, self.insn);
        *self.alternative.get_or_insert_with(|| match found.insn {
            InsnId::NOTHING => Some(0),
            _ => choose_alternative(cx, found, insn),
        })
    }

    fn frame(&mut self, reads_alternative: bool) -> Frame<'_> {
        let alternative =
            if reads_alternative { self.alternative() } else { self.alternative.flatten() };
        let operands = self.found.as_ref().map_or(Frame::EMPTY.operands, |found| &found.operands);
        Frame { operands, insn: self.insn, alternative, ..Frame::EMPTY }
    }
}

fn number(truth: Truth) -> Option<i64> {
    (truth != Truth::Unknown).then_some(truth.is_sure().into())
}

/// The `asm_input` or `asm_operands` that `pattern` consists of.
pub(super) fn asm_of(rtl: &Rtl, pattern: Rtx) -> Option<Rtx> {
    match rtl.code(pattern) {
        Code::AsmInput | Code::AsmOperands => Some(pattern),
        Code::Set => Some(rtl.exp(pattern, 1)).filter(|&source| rtl.is(source, Code::AsmOperands)),
        Code::Parallel => asm_of(rtl, rtl.elements(pattern, 0).next()?),
        _ => None,
    }
}

//! Can a test be true, and can it be false?
//!
//! A test becomes a formula over atoms, each a claim about one *term*: a value that is not known
//! but is the same wherever it is read. `?:` is multiplied out, masks become claims about single
//! bits, and comparisons with constants become ranges. A search then looks for values of the terms
//! that satisfy the formula.
//!
//! Invariant: whatever can happen has a solution here. So where the search finds none, the test
//! surely has the other value. Anything that might differ between two readings is a new term each
//! time: a call with effects, and all but options once such a call has run. A search that takes
//! too long counts as a success.

use machdesc_c::ast::{BinaryOp, UnaryOp};
use machdesc_c::fold::IntegerType;
use machdesc_rt::Truth;

use super::Fragments;
use super::ir::{Builder, Callee, Expr, Kind, Type, Value};
use super::vocabulary::Reads;

/// The most cases into which one comparison is multiplied out.
const MAX_CASES: usize = 64;
/// The most nodes that one test may make, and that one search may visit.
const MAX_STEPS: usize = 20_000;

/// The value of `test`, as far as it follows from its form.
pub(super) fn verdict(test: &Expr, build: Builder<'_>, fragments: &Fragments) -> Truth {
    if let Some(&Value::Bool(holds)) = test.value() {
        return holds.into();
    }
    let mut maker = Maker { build, fragments, terms: Vec::new(), epoch: 0, steps: 0 };
    let formula = maker.formula(test);
    let can_be = |wanted| {
        let mut search = Search { terms: &maker.terms, assumed: Vec::new(), steps: 0 };
        search.satisfies(vec![(&formula, wanted)], Vec::new())
    };
    match (can_be(true), can_be(false)) {
        (true, false) => Truth::Yes,
        (false, true) => Truth::No,
        _ => Truth::Unknown,
    }
}

/// Whether `expr` may have more than one case.
fn has_choice(expr: &Expr) -> bool {
    expr.ty == Type::Bool || matches!(expr.kind, Kind::Choose(..)) || expr.parts().any(has_choice)
}

#[derive(Clone, Debug)]
enum Formula {
    /// True if empty.
    All(Vec<Formula>),
    Not(Box<Formula>),
    Atom(usize, Claim),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Claim {
    Equals(i128),
    AtMost(i128),
    Bit(u32),
}

impl Formula {
    fn constant(holds: bool) -> Formula {
        Formula::All(Vec::new()).is(holds)
    }

    fn is(self, wanted: bool) -> Formula {
        if wanted { self } else { Formula::Not(Box::new(self)) }
    }

    fn any(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::All(parts.into_iter().map(|part| part.is(false)).collect()).is(false)
    }
}

struct Term {
    /// `None` for one that is never read again.
    key: Option<(Expr, usize)>,
    range: (i128, i128),
}

struct Maker<'a> {
    build: Builder<'a>,
    fragments: &'a Fragments,
    terms: Vec<Term>,
    /// Counts the effects so far.
    epoch: usize,
    steps: usize,
}

impl Maker<'_> {
    fn formula(&mut self, test: &Expr) -> Formula {
        self.steps += 1;
        match &test.kind {
            Kind::Constant(value, _) => Formula::constant(*value == Value::Bool(true)),
            Kind::Unary(UnaryOp::Not, inner) => self.formula(inner).is(false),
            Kind::Binary(BinaryOp::And, a, b) => {
                Formula::All(vec![self.formula(a), self.formula(b)])
            }
            Kind::Binary(BinaryOp::Or, a, b) => Formula::any([self.formula(a), self.formula(b)]),
            Kind::Choose(test, a, b) => {
                let (test, a, b) = (self.formula(test), self.formula(a), self.formula(b));
                Formula::any([
                    Formula::All(vec![test.clone(), a]),
                    Formula::All(vec![test.is(false), b]),
                ])
            }
            _ if test.has_effects() || self.steps > MAX_STEPS || !test.parts().any(has_choice) => {
                self.comparison(test)
            }
            _ => match self.rebuilt_cases(test) {
                cases if cases.len() == 1 => self.comparison(test),
                cases => {
                    let case = |(guard, test): (Formula, Expr)| {
                        Formula::All(vec![guard, self.formula(&test)])
                    };
                    Formula::any(cases.into_iter().map(case).collect::<Vec<_>>())
                }
            },
        }
    }

    /// The forms that `expr`, which has no effects, takes without `?:`, each with when it does.
    fn cases(&mut self, expr: &Expr) -> Vec<(Formula, Expr)> {
        let (test, a, b) = match &expr.kind {
            Kind::Choose(test, a, b) => (test, (**a).clone(), (**b).clone()),
            Kind::Convert(test) if test.ty == Type::Bool => {
                let [a, b] = [true, false].map(|it| self.build.convert(Expr::truth(it), &expr.ty));
                (test, a, b)
            }
            _ if expr.ty == Type::Bool && expr.value().is_none() => {
                let test = self.formula(expr);
                return vec![
                    (test.clone(), Expr::truth(true)),
                    (test.is(false), Expr::truth(false)),
                ];
            }
            _ => return self.rebuilt_cases(expr),
        };
        let test = self.formula(test);
        let guarded = |(side, wanted): (Expr, bool)| {
            let guard = |(guard, it)| (Formula::All(vec![test.clone().is(wanted), guard]), it);
            self.cases(&side).into_iter().map(guard).collect::<Vec<_>>()
        };
        [(a, true), (b, false)].into_iter().flat_map(guarded).collect()
    }

    /// The same for an operation, from the cases of its operands.
    fn rebuilt_cases(&mut self, expr: &Expr) -> Vec<(Formula, Expr)> {
        let whole = || vec![(Formula::constant(true), expr.clone())];
        if !matches!(
            expr.kind,
            Kind::Unary(..) | Kind::Binary(..) | Kind::Convert(_) | Kind::Call(Callee::Word(_), _)
        ) || expr.ty == Type::Ptr
            || expr.parts().any(|part| part.ty == Type::Ptr)
        {
            return whole();
        }
        let mut combinations = vec![(Vec::new(), Vec::new())];
        for part in expr.parts() {
            let cases = self.cases(part);
            self.steps += combinations.len() * cases.len();
            if combinations.len() * cases.len() > MAX_CASES || self.steps > MAX_STEPS {
                return whole();
            }
            let extended = |(guards, parts): &(Vec<Formula>, Vec<Expr>)| {
                let with = |(guard, part): &(Formula, Expr)| {
                    (
                        [&guards[..], std::slice::from_ref(guard)].concat(),
                        [&parts[..], std::slice::from_ref(part)].concat(),
                    )
                };
                cases.iter().map(with).collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(extended).collect();
        }
        if combinations.len() == 1 {
            return whole();
        }
        let rebuilt = |(guards, parts): (Vec<Formula>, Vec<Expr>)| {
            let built = match (&expr.kind, &parts[..]) {
                (Kind::Unary(op, _), [a]) => self.build.unary(*op, a.clone()),
                (Kind::Binary(op, ..), [a, b]) => self.build.binary(*op, a.clone(), b.clone()),
                (Kind::Call(Callee::Word(word), _), _) => self.build.fold_word(word, parts),
                _ => parts[0].clone(),
            };
            (Formula::All(guards), self.build.convert(built, &expr.ty))
        };
        combinations.into_iter().map(rebuilt).collect()
    }

    fn comparison(&mut self, test: &Expr) -> Formula {
        let number = |it: &Expr| it.value()?.number(&it.ty);
        match &test.kind {
            Kind::Convert(value) if matches!(value.ty, Type::Int(_)) => {
                self.equals(value, 0).is(false)
            }
            Kind::Binary(op, a, b) => match (*op, number(a), number(b)) {
                (BinaryOp::Equal | BinaryOp::NotEqual, None, Some(n)) => {
                    self.equals(a, n).is(*op == BinaryOp::Equal)
                }
                (BinaryOp::Equal | BinaryOp::NotEqual, Some(n), None) => {
                    self.equals(b, n).is(*op == BinaryOp::Equal)
                }
                (BinaryOp::LessEqual | BinaryOp::Greater, None, Some(n)) => {
                    self.atom(a, Claim::AtMost(n)).is(*op == BinaryOp::LessEqual)
                }
                (BinaryOp::Less | BinaryOp::GreaterEqual, None, Some(n)) => {
                    self.atom(a, Claim::AtMost(n - 1)).is(*op == BinaryOp::Less)
                }
                (BinaryOp::GreaterEqual | BinaryOp::Less, Some(n), None) => {
                    self.atom(b, Claim::AtMost(n)).is(*op == BinaryOp::GreaterEqual)
                }
                (BinaryOp::Greater | BinaryOp::LessEqual, Some(n), None) => {
                    self.atom(b, Claim::AtMost(n - 1)).is(*op == BinaryOp::Greater)
                }
                _ if a == b && !a.has_effects() => Formula::constant(matches!(
                    op,
                    BinaryOp::Equal | BinaryOp::LessEqual | BinaryOp::GreaterEqual
                )),
                (BinaryOp::NotEqual, ..) => {
                    self.comparison(&self.build.not(test.clone())).is(false)
                }
                _ => self.atom(test, Claim::Equals(0)).is(false),
            },
            _ => self.atom(test, Claim::Equals(0)).is(false),
        }
    }

    fn equals(&mut self, value: &Expr, number: i128) -> Formula {
        if let (Kind::Binary(BinaryOp::BitAnd, a, b), Type::Int(ty)) = (&value.kind, &value.ty)
            && let Some((masked, &Value::Int(mask))) =
                b.value().map(|it| (a, it)).or(a.value().map(|it| (b, it)))
        {
            let (term, is_set) = (self.term(masked), |bits: i128, bit: u32| bits >> bit & 1 == 1);
            let claim = |bit| match is_set(mask.into(), bit) {
                true => Some(Formula::Atom(term, Claim::Bit(bit)).is(is_set(number, bit))),
                false => is_set(number, bit).then(|| Formula::constant(false)),
            };
            return Formula::All((0..ty.bits.into()).filter_map(claim).collect());
        }
        self.atom(value, Claim::Equals(number))
    }

    fn atom(&mut self, value: &Expr, claim: Claim) -> Formula {
        Formula::Atom(self.term(value), claim)
    }

    fn term(&mut self, value: &Expr) -> usize {
        let range = range_of(&value.ty);
        if let Kind::Convert(inner) = &value.kind
            && matches!(inner.ty, Type::Int(_) | Type::Mode | Type::Code)
            && matches!(value.ty, Type::Int(_))
            && range.0 <= range_of(&inner.ty).0
            && range_of(&inner.ty).1 <= range.1
        {
            return self.term(inner);
        }
        let (mut repeats, mut is_fixed) = (true, true);
        value.each_expr(&mut |it| {
            repeats &= !it.is_effect();
            is_fixed &= match &it.kind {
                Kind::Global(id, _) => self.fragments.externals[*id].is_option,
                Kind::Deref(address) => self.fragments.is_fixed_at(address),
                Kind::Call(Callee::Word(word), _) => {
                    repeats &= word.reads != Reads::Makes || word.name == "GEN_INT";
                    word.reads != Reads::State
                }
                Kind::Local(_) | Kind::Undeclared(_) => false,
                _ => true,
            };
        });
        self.epoch += usize::from(value.has_effects());
        let key = repeats.then(|| (value.clone(), if is_fixed { 0 } else { self.epoch }));
        self.terms.iter().position(|term| repeats && term.key == key).unwrap_or_else(|| {
            self.terms.push(Term { key, range });
            self.terms.len() - 1
        })
    }
}

fn range_of(ty: &Type) -> (i128, i128) {
    let ty = match ty {
        Type::Bool => IntegerType::BOOL,
        Type::Int(ty) => *ty,
        Type::Mode | Type::Code => IntegerType::unsigned(16),
        _ => IntegerType::signed(64),
    };
    ty.range().into_inner()
}

struct Search<'a> {
    terms: &'a [Term],
    assumed: Vec<(usize, Claim, bool)>,
    steps: usize,
}

impl Search<'_> {
    /// Whether each of `goals` can have its value, and each of `choices` a false part.
    fn satisfies<'f>(
        &mut self,
        mut goals: Vec<(&'f Formula, bool)>,
        mut choices: Vec<&'f [Formula]>,
    ) -> bool {
        while let Some((formula, wanted)) = goals.pop() {
            self.steps += 1;
            match formula {
                Formula::Not(inner) => goals.push((inner, !wanted)),
                Formula::All(parts) if wanted => {
                    goals.extend(parts.iter().map(|part| (part, true)))
                }
                Formula::All(parts) => choices.push(parts),
                Formula::Atom(term, claim) => {
                    self.assumed.push((*term, *claim, wanted));
                    if !self.has_value(*term) {
                        return false;
                    }
                }
            }
        }
        // The narrowest choice first, so that a contradiction shows before any branching.
        let narrowest = (0..choices.len()).min_by_key(|&index| choices[index].len());
        let Some(parts) = narrowest.map(|index| choices.swap_remove(index)) else { return true };
        let assumed = self.assumed.len();
        parts.iter().any(|part| {
            self.assumed.truncate(assumed);
            self.steps > MAX_STEPS || self.satisfies(vec![(part, false)], choices.clone())
        })
    }

    /// Whether what is assumed of `term` leaves it a value.
    fn has_value(&self, term: usize) -> bool {
        let claims = || self.assumed.iter().filter(|it| it.0 == term).map(|it| (it.1, it.2));
        let (mut low, mut high) = self.terms[term].range;
        let (mut ones, mut zeros) = (0_i128, 0_i128);
        for claim in claims() {
            match claim {
                (Claim::Equals(n), true) => (low, high) = (low.max(n), high.min(n)),
                (Claim::AtMost(n), true) => high = high.min(n),
                (Claim::AtMost(n), false) => low = low.max(n + 1),
                (Claim::Bit(bit), true) => ones |= 1 << bit,
                (Claim::Bit(bit), false) => zeros |= 1 << bit,
                (Claim::Equals(_), false) => {}
            }
        }
        let is_left = |n: i128| {
            n & ones == ones
                && n & zeros == 0
                && !claims().any(|it| it == (Claim::Equals(n), false))
        };
        ones & zeros == 0 && (high - low > 64 || (low..=high).any(is_left))
    }
}

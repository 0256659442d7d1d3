//! Operations on whole expressions. None looks into an insn or label that it meets: those are
//! referred to, not contained.

use alloc::vec::Vec;

use super::{Field, Kind, Rtl, Rtx};
use crate::Code;

impl Rtl {
    /// Whether `a` and `b` mean the same, as GCC's `rtx_equal_p` and `match_dup` judge it.
    pub fn equal(&self, a: Rtx, b: Rtx) -> bool {
        if a == b {
            return true;
        }
        if self.code(a) != self.code(b) || self.mode(a) != self.mode(b) || self.is_in_chain(a) {
            return false;
        }
        let significant = match self.code(a) {
            // Each scratch is a register of its own.
            Code::Scratch => return false,
            Code::Reg | Code::SymbolRef => 1,
            Code::Mem => 2,
            Code::ConstDouble if self.mode(a) == crate::ModeId::VOID => 2,
            Code::ConstDouble if self.text(a, 1) != self.text(b, 1) => return false,
            Code::ConstDouble => 1,
            _ if self.fields(a).len() != self.fields(b).len() => return false,
            _ => usize::MAX,
        };
        let (first, second) = (self.header(a), self.header(b));
        (0..significant.min(first.count()).min(second.count())).all(|field| {
            let both = |kind| first.holds(field, kind) && second.holds(field, kind);
            if both(Kind::Exp) {
                self.equal(self.exp(a, field), self.exp(b, field))
            } else if both(Kind::Int) {
                self.int_field(a, field) == self.int_field(b, field)
            } else if both(Kind::Vector) {
                let (a, b) = (self.vector(a, field), self.vector(b, field));
                let same = |index| self.equal(self.element(a, index), self.element(b, index));
                self.length(a) == self.length(b) && (0..self.length(a)).all(same)
            } else {
                both(Kind::Text) && self.text(a, field) == self.text(b, field)
            }
        })
    }

    /// The expressions directly within `x`, those in its vectors too.
    pub fn children(&self, x: Rtx) -> impl Iterator<Item = Rtx> {
        let count = if self.is_in_chain(x) { 0 } else { self.header(x).count() };
        (0..count).flat_map(move |field| {
            let single = Some(self.exp(x, field)).filter(|child| !child.is_nil());
            single.into_iter().chain(self.elements(x, field))
        })
    }

    /// Whether `test` holds for `x` or for anything within it.
    pub fn any_within(&self, x: Rtx, test: &mut impl FnMut(Rtx) -> bool) -> bool {
        test(x) || self.children(x).any(|child| self.any_within(child, test))
    }

    /// `x` with each part for which `replace` has an answer replaced. `x` itself is not changed,
    /// and parts that stay the same are shared with it.
    pub fn substitute(&self, x: Rtx, replace: &mut impl FnMut(Rtx) -> Option<Rtx>) -> Rtx {
        replace(x).unwrap_or_else(|| self.map_children(x, |child| self.substitute(child, replace)))
    }

    /// `x` with `map` applied to each of its [`children`](Self::children); a new node if any changes.
    pub fn map_children(&self, x: Rtx, mut map: impl FnMut(Rtx) -> Rtx) -> Rtx {
        if self.is_in_chain(x) {
            return x;
        }
        let mut result = x;
        for (index, field) in self.fields(x).enumerate() {
            let changed = match field {
                Field::Exp(old) if !old.is_nil() => {
                    Some(map(old)).filter(|&new| new != old).map(Field::Exp)
                }
                Field::Vector(_) => {
                    let new: Vec<Rtx> = self.elements(x, index).map(&mut map).collect();
                    let same = self.elements(x, index).eq(new.iter().copied());
                    (!same).then(|| Field::Vector(self.make_vector(&new)))
                }
                _ => None,
            };
            if let Some(field) = changed {
                result = if result == x { self.shallow_copy(x) } else { result };
                self.set_field(result, index, field);
            }
        }
        result
    }

    /// A copy of `x` that can be changed in place. Registers, scratches and constants stay shared.
    pub fn copy(&self, x: Rtx) -> Rtx {
        let is_leaf = matches!(self.code(x), Code::LabelRef | Code::ConstVector)
            || self.children(x).next().is_none();
        if is_leaf {
            return x;
        }
        let copy = self.shallow_copy(x);
        for (index, field) in self.fields(x).enumerate() {
            match field {
                Field::Exp(part) => self.set_field(copy, index, Field::Exp(self.copy(part))),
                Field::Vector(_) => {
                    let parts: Vec<Rtx> = self.elements(x, index).map(|it| self.copy(it)).collect();
                    self.set_field(copy, index, Field::Vector(self.make_vector(&parts)));
                }
                Field::Int(_) | Field::Text(_) => {}
            }
        }
        copy
    }
}

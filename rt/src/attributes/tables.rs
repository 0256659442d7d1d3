//! Attributes, compiled: a sparse matrix of shared expressions, a row for each kind of insn.

use alloc::string::String;
use alloc::vec::Vec;

use crate::{FragmentId, InsnId, ModeId, PredicateId};

crate::ids! {
    /// A column of [`AttributeTables`]. The defined attributes are first, in order; those that
    /// the generator derives, such as the reservation, follow.
    pub struct AttributeId(u32);
    /// An [`Expr`].
    pub struct ExprId(u32);
    /// The attribute values that one or more insns have.
    pub struct RowId(u32);
}

crate::record! {
    /// The attributes of a description, compiled.
    #[derive(Clone, Debug, Default)]
    pub struct AttributeTables {
        /// The defined attributes, by [`AttributeId`].
        pub definitions: Vec<Attribute>,
        /// By [`ExprId`]. Parts come before what they are part of.
        pub exprs: Vec<Expr>,
        /// By [`AttributeId`]: the value that most rows have.
        pub usual: Vec<ExprId>,
        /// By [`RowId`]: the values that are not the usual ones, in order of attribute.
        pub rows: Vec<Vec<(AttributeId, ExprId)>>,
        /// By [`InsnId`]. [`InsnId::NOTHING`] has the row of `define_asm_attributes`.
        pub insn_rows: Vec<RowId>,
        /// The `enabled` attribute.
        pub enabled: Option<AttributeId>,
        /// The `length` attribute, and its bounds.
        pub lengths: Option<Lengths>,
        /// The number of an insn's reservation, or -1.
        pub reservation: Option<AttributeId>,
        /// The `define_delay`s, in order.
        pub delays: Vec<Delay>,
    }

    /// A `define_attr` or `define_enum_attr`.
    #[derive(Clone, Debug)]
    pub struct Attribute {
        /// Its name.
        pub name: String,
        /// The names of its values, by number; empty if it is numeric.
        pub values: Vec<String>,
    }

    /// The columns that give an insn's length.
    #[derive(Clone, Copy, Debug)]
    pub struct Lengths {
        /// `length` as written, which may read addresses.
        pub exact: AttributeId,
        /// The least that it can be, whatever the addresses.
        pub least: AttributeId,
        /// The most that it can be.
        pub most: AttributeId,
    }

    /// A `define_delay`.
    #[derive(Clone, Debug)]
    pub struct Delay {
        /// Whether an insn has these slots.
        pub applies: ExprId,
        /// For each slot, the tests of a candidate, by [`Annul`](super::Annul).
        pub slots: Vec<[ExprId; 3]>,
    }

    /// An expression of an attribute. A test is a number too, and holds unless it is 0.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[allow(missing_docs, reason = "each variant says what its fields are")]
    pub enum Expr {
        /// A number, or a value of an enumerated attribute.
        Constant { value: i64 },
        /// The value of another attribute for the same insn.
        Attribute { attribute: AttributeId },
        /// `eq_attr`: whether `attribute` has one of `values`, which are in order.
        Is { attribute: AttributeId, values: Vec<i64> },
        /// `which_alternative` is one of `alternatives`.
        IsAlternative { alternatives: Vec<usize> },
        /// One of `values` for each alternative.
        ByAlternative { values: Vec<ExprId> },
        /// The value of the first of `arms` whose test holds, or else `otherwise`.
        Cond { arms: Vec<(ExprId, ExprId)>, otherwise: ExprId },
        /// Whether all `tests` hold.
        All { tests: Vec<ExprId> },
        /// Whether any of `tests` holds.
        Any { tests: Vec<ExprId> },
        /// Arithmetic on one value.
        Unary { operator: UnaryOperator, operand: ExprId },
        /// Arithmetic on two, or their comparison.
        Binary { operator: BinaryOperator, left: ExprId, right: ExprId },
        /// `match_test`. The alternative is only worked out for a fragment that reads it.
        Test { fragment: FragmentId, reads_alternative: bool },
        /// `symbol_ref`.
        Value { fragment: FragmentId, reads_alternative: bool },
        /// `match_operand`: whether operand `number` passes `predicate`, or else has `mode`.
        Operand { number: u8, predicate: Option<PredicateId>, mode: ModeId },
        /// `pc`: the address of the insn.
        OwnAddress,
        /// `match_dup`: the address of the label in operand `number`.
        TargetAddress { number: u8 },
        /// `attr_flag`: whether the branch whose slot is being filled goes this way.
        Branches { forward: bool },
    }

    /// An operator on one value. Those on bits take it as a C `int`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[allow(missing_docs, reason = "the names say it")]
    pub enum UnaryOperator {
        Not, Complement, Negate, Abs, FirstSet, LeadingZeros, TrailingZeros, CountOnes, Parity,
        SwapBytes,
    }

    /// An operator on two values.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[allow(missing_docs, reason = "the names say it")]
    pub enum BinaryOperator {
        Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, Min, Max,
        Equal, NotEqual, Less, LessOrEqual, Below, BelowOrEqual,
    }
}

impl AttributeTables {
    /// The attribute called `name`.
    pub fn named(&self, name: &str) -> Option<AttributeId> {
        self.definitions.iter().position(|it| it.name == name).map(AttributeId::new)
    }

    /// The expression of `attribute` for `insn`; its usual one if there is no insn.
    #[inline]
    pub fn expr_of(&self, insn: Option<InsnId>, attribute: AttributeId) -> Option<ExprId> {
        let row = insn.and_then(|insn| self.insn_rows.get(insn.index()));
        let row = row.map_or(&[][..], |row| &self.rows[row.index()]);
        match row.binary_search_by_key(&attribute, |entry| entry.0) {
            Ok(at) => Some(row[at].1),
            Err(_) => self.usual.get(attribute.index()).copied(),
        }
    }
}

impl Expr {
    /// The same expression, of other parts.
    pub fn map_parts(&self, mut map: impl FnMut(ExprId) -> ExprId) -> Expr {
        let mut copy = self.clone();
        match &mut copy {
            Expr::ByAlternative { values: parts }
            | Expr::All { tests: parts }
            | Expr::Any { tests: parts } => parts.iter_mut().for_each(|part| *part = map(*part)),
            Expr::Cond { arms, otherwise } => {
                arms.iter_mut().for_each(|arm| *arm = (map(arm.0), map(arm.1)));
                *otherwise = map(*otherwise);
            }
            Expr::Unary { operand, .. } => *operand = map(*operand),
            Expr::Binary { left, right, .. } => (*left, *right) = (map(*left), map(*right)),
            _ => {}
        }
        copy
    }

    /// The expressions directly within this one.
    pub fn parts(&self) -> impl Iterator<Item = ExprId> {
        let (list, arms, rest): (&[ExprId], &[(ExprId, ExprId)], _) = match self {
            Expr::ByAlternative { values: parts }
            | Expr::All { tests: parts }
            | Expr::Any { tests: parts } => (parts, &[], [None, None]),
            Expr::Cond { arms, otherwise } => (&[], arms, [Some(*otherwise), None]),
            Expr::Unary { operand, .. } => (&[], &[], [Some(*operand), None]),
            Expr::Binary { left, right, .. } => (&[], &[], [Some(*left), Some(*right)]),
            _ => (&[], &[], [None, None]),
        };
        let arms = arms.iter().flat_map(|&(test, value)| [test, value]);
        list.iter().copied().chain(arms).chain(rest.into_iter().flatten())
    }

    /// The attribute that this expression itself reads.
    pub fn attribute(&self) -> Option<AttributeId> {
        match self {
            Expr::Attribute { attribute } | Expr::Is { attribute, .. } => Some(*attribute),
            _ => None,
        }
    }
}

impl UnaryOperator {
    /// The result, unless it overflows.
    pub fn apply(self, value: i64) -> Option<i64> {
        let bits = value as u32;
        Some(match self {
            Self::Not => (value == 0).into(),
            Self::Complement => !value,
            Self::Negate => value.checked_neg()?,
            Self::Abs => value.checked_abs()?,
            Self::FirstSet if bits == 0 => 0,
            Self::FirstSet => (bits.trailing_zeros() + 1).into(),
            Self::LeadingZeros => bits.leading_zeros().into(),
            Self::TrailingZeros => bits.trailing_zeros().into(),
            Self::CountOnes => bits.count_ones().into(),
            Self::Parity => (bits.count_ones() % 2).into(),
            Self::SwapBytes => (bits.swap_bytes() as i32).into(),
        })
    }
}

impl BinaryOperator {
    /// The result, unless it overflows or divides by 0.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Add => left.checked_add(right)?,
            Self::Subtract => left.checked_sub(right)?,
            Self::Multiply => left.checked_mul(right)?,
            Self::Divide => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
            Self::ShiftRight => left.checked_shr(right.try_into().ok()?)?,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::LessOrEqual => (left <= right).into(),
            Self::Below => ((left as u64) < right as u64).into(),
            Self::BelowOrEqual => (left as u64 <= right as u64).into(),
        })
    }
}

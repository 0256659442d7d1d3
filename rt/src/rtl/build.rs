//! Constructors for the common expressions.

use super::{Field, Rtl, Rtx, SHARED_INTS, insn_field};
use crate::{Code, ModeId, Poly};

impl Rtl {
    /// `(const_int value)`
    #[inline]
    pub fn const_int(&self, value: i64) -> Rtx {
        if SHARED_INTS.contains(&value) {
            Self::shared_int(value)
        } else {
            self.make(Code::ConstInt, ModeId::VOID, &[Field::Int(value)])
        }
    }

    /// `(const_double:mode value)`
    pub fn const_double(&self, mode: impl Into<ModeId>, value: f64) -> Rtx {
        self.make(Code::ConstDouble, mode, &[Field::Int(value.to_bits() as i64)])
    }

    /// `(reg:mode number)`
    pub fn reg(&self, mode: impl Into<ModeId>, number: u32) -> Rtx {
        self.make(Code::Reg, mode, &[Field::Int(number.into())])
    }

    /// `(scratch:mode)`
    pub fn scratch(&self, mode: impl Into<ModeId>) -> Rtx {
        self.make(Code::Scratch, mode, &[])
    }

    /// `(subreg:mode inner offset)`, as it stands: nothing is simplified.
    pub fn subreg(&self, mode: impl Into<ModeId>, inner: Rtx, offset: Poly) -> Rtx {
        let fields = [Field::Exp(inner), Field::Int(offset.constant), Field::Int(offset.scaled)];
        self.make(Code::Subreg, mode, &fields)
    }

    /// `(mem:mode address)`, in the default address space and of unknown alignment.
    pub fn mem(&self, mode: impl Into<ModeId>, address: Rtx) -> Rtx {
        self.make(Code::Mem, mode, &[Field::Exp(address), Field::Int(0), Field::Int(0)])
    }

    /// `(symbol_ref:mode "name")`
    pub fn symbol_ref(&self, mode: impl Into<ModeId>, name: &str) -> Rtx {
        self.make(Code::SymbolRef, mode, &[Field::Text(name.into()), Field::Int(0)])
    }

    /// `(label_ref:mode label)`
    pub fn label_ref(&self, mode: impl Into<ModeId>, label: Rtx) -> Rtx {
        self.unary(Code::LabelRef, mode, label)
    }

    /// `(code:mode x)`
    pub fn unary(&self, code: Code, mode: impl Into<ModeId>, x: Rtx) -> Rtx {
        self.make(code, mode, &[Field::Exp(x)])
    }

    /// `(code:mode left right)`
    pub fn binary(&self, code: Code, mode: impl Into<ModeId>, left: Rtx, right: Rtx) -> Rtx {
        self.make(code, mode, &[Field::Exp(left), Field::Exp(right)])
    }

    /// `(code:mode a b c)`
    pub fn ternary(&self, code: Code, mode: impl Into<ModeId>, a: Rtx, b: Rtx, c: Rtx) -> Rtx {
        self.make(code, mode, &[Field::Exp(a), Field::Exp(b), Field::Exp(c)])
    }

    /// `(set destination source)`
    pub fn set(&self, destination: Rtx, source: Rtx) -> Rtx {
        self.binary(Code::Set, ModeId::VOID, destination, source)
    }

    /// `(clobber x)`
    pub fn clobber(&self, x: Rtx) -> Rtx {
        self.unary(Code::Clobber, ModeId::VOID, x)
    }

    /// `(parallel [elements…])`
    pub fn parallel(&self, elements: &[Rtx]) -> Rtx {
        self.make(Code::Parallel, ModeId::VOID, &[Field::Vector(self.make_vector(elements))])
    }

    /// `(sequence [insns…])`
    pub fn sequence(&self, insns: &[Rtx]) -> Rtx {
        self.make(Code::Sequence, ModeId::VOID, &[Field::Vector(self.make_vector(insns))])
    }

    /// An insn, label, barrier or note of `code`, linked to no other and not yet recognized.
    pub fn insn(&self, code: Code, uid: u32, pattern: Rtx) -> Rtx {
        let mut fields: [Field; insn_field::COUNT] = core::array::from_fn(|_| Field::Exp(Rtx::NIL));
        fields[insn_field::BLOCK] = Field::Int(-1);
        fields[insn_field::PATTERN] = Field::Exp(pattern);
        fields[insn_field::LOCATION] = Field::Int(0);
        fields[insn_field::NUMBER] = Field::Int(-1);
        fields[insn_field::UID] = Field::Int(uid.into());
        self.make(code, ModeId::VOID, &fields)
    }
}

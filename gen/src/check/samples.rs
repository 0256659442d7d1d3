//! Trying predicates and constraints on a few plain values.

use machdesc_rt::operand::{satisfies_constraint, satisfies_predicate};
use machdesc_rt::tables::{Operand, Tables};
use machdesc_rt::{
    Code, ConstraintId, Evaluator, FragmentId, Frame, ModeId, RegisterClass, Rtl, Rtx, Truth,
};

use crate::description::Description;
use crate::fragments::Interpreter;
use crate::model::Model;

/// A register number that is a pseudo on any target.
const PSEUDO: u32 = 1 << 20;

/// A value to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sample {
    Register,
    Memory,
    Integer(i64),
}

impl Sample {
    pub fn code(self) -> Code {
        match self {
            Sample::Register => Code::Reg,
            Sample::Memory => Code::Mem,
            Sample::Integer(_) => Code::ConstInt,
        }
    }

    pub fn description(self) -> String {
        match self {
            Sample::Register => "a register".into(),
            Sample::Memory => "memory".into(),
            Sample::Integer(value) => format!("`(const_int {value})`"),
        }
    }
}

/// As much of the tables as predicates and constraints need.
pub(super) fn tables(model: &Model) -> Tables {
    Tables {
        modes: model.modes.table.clone(),
        predicates: model.predicates.values().map(|it| it.predicate.clone()).collect(),
        constraints: model.constraints.values().map(|it| it.constraint.clone()).collect(),
        ..Tables::default()
    }
}

/// The interpreter, told what holds of every [`Sample`] on any target: before allocation, a
/// pseudo is an operand and an address, and an integer is a constant.
pub(super) struct Samples<'a>(Interpreter<'a>);

impl<'a> Samples<'a> {
    pub fn new(description: &'a Description, tables: &'a Tables) -> Self {
        Samples(Interpreter::new(&description.fragments, tables))
    }

    fn make(&self, sample: Sample, mode: ModeId) -> Rtx {
        let rtl = self.rtl();
        let address_mode = rtl.modes().int_of_bits(32).unwrap_or(mode);
        match sample {
            Sample::Register => rtl.reg(mode, PSEUDO),
            Sample::Memory => rtl.mem(mode, rtl.reg(address_mode, PSEUDO)),
            Sample::Integer(value) => rtl.const_int(value),
        }
    }

    /// Whether the predicate of `operand` takes `sample`.
    pub fn takes(&self, operand: &Operand, sample: Sample) -> Truth {
        let x = self.make(sample, operand.mode);
        operand.predicate.map_or(Truth::Yes, |id| satisfies_predicate(self, id, x, operand.mode))
    }

    pub fn meets(&self, constraint: ConstraintId, sample: Sample, mode: ModeId) -> Truth {
        satisfies_constraint(self, constraint, self.make(sample, mode))
    }
}

impl Evaluator for Samples<'_> {
    fn tables(&self) -> &Tables {
        self.0.tables()
    }

    fn rtl(&self) -> &Rtl {
        self.0.rtl()
    }

    fn test(&self, fragment: FragmentId, frame: &Frame<'_>) -> Truth {
        self.0.test(fragment, frame)
    }

    fn value(&self, fragment: FragmentId, frame: &Frame<'_>) -> Option<i64> {
        self.0.value(fragment, frame)
    }

    fn is_legitimate_address(&self, _: ModeId, address: Rtx) -> Truth {
        Truth::from(self.rtl().is(address, Code::Reg)).or(|| Truth::Unknown)
    }

    fn is_legitimate_constant(&self, _: ModeId, _: Rtx) -> Truth {
        Truth::Yes
    }

    fn is_operand_register(&self, _: Rtx) -> Truth {
        Truth::Yes
    }

    fn is_pseudo(&self, _: Rtx) -> Truth {
        Truth::Yes
    }

    fn is_stack_pointer(&self, _: Rtx) -> Truth {
        Truth::No
    }

    fn is_pointer_mode(&self, _: ModeId) -> Truth {
        Truth::Unknown
    }

    fn is_after_allocation(&self) -> Truth {
        Truth::No
    }

    fn is_in_class(&self, _: RegisterClass, _: u32, _: ModeId) -> Truth {
        Truth::Unknown
    }
}

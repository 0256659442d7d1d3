//! Expansion: operations become insns through the patterns with standard names.
//!
//! An operand that a pattern's predicate refuses is first moved to a new pseudo, so a front end
//! can pass any constant, register or valid memory. Finding better insns is left to `combine`.

use machdesc_rt::emit::{generate, optab};
use machdesc_rt::operand::satisfies_predicate;
use machdesc_rt::{Code, InsnId, ModeId, Poly, Rtx};

use crate::{Backend, Error, simplify};

/// Emits insns into the open sequence.
#[derive(Clone, Copy)]
pub struct Expander<'a>(pub Backend<'a>);

/// A test of two values.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// `eq`, `ltu` or the like.
    pub code: Code,
    /// The mode of both values.
    pub mode: ModeId,
    /// The first value.
    pub left: Rtx,
    /// The second value.
    pub right: Rtx,
}

/// The standard operations that can be simplified, with their codes.
const CODES: &[(&str, Code)] = &[
    ("add", Code::Plus),
    ("sub", Code::Minus),
    ("mul", Code::Mult),
    ("udiv", Code::Udiv),
    ("umod", Code::Umod),
    ("and", Code::And),
    ("ior", Code::Ior),
    ("xor", Code::Xor),
    ("ashl", Code::Ashift),
    ("ashr", Code::Ashiftrt),
    ("lshr", Code::Lshiftrt),
];

/// The operations that a pattern with two results can stand in for, and which result each is.
const PAIRED: &[(&str, &str, usize)] =
    &[("div", "divmod", 0), ("mod", "divmod", 1), ("udiv", "udivmod", 0), ("umod", "udivmod", 1)];

impl Expander<'_> {
    /// Copies `source` to `destination`, a register or valid memory.
    pub fn copy(self, destination: Rtx, source: Rtx) -> Result<(), Error> {
        let mode = self.0.rtl().mode(destination);
        self.emit(self.find("mov", &[mode])?, &[destination, source])
    }

    /// A new pseudo that holds `x`.
    pub fn copy_to_register(self, mode: ModeId, x: Rtx) -> Result<Rtx, Error> {
        let register = self.0.context().new_pseudo(mode);
        self.copy(register, x).map(|()| register)
    }

    /// `x` if it is a register, or else a new pseudo that holds it.
    pub fn in_register(self, mode: ModeId, x: Rtx) -> Result<Rtx, Error> {
        if self.0.rtl().is(x, Code::Reg) { Ok(x) } else { self.copy_to_register(mode, x) }
    }

    /// The memory at `address`, which is a value or a sum of values.
    pub fn memory(self, mode: ModeId, address: Rtx) -> Result<Rtx, Error> {
        let is_valid = self.0.target.is_legitimate_address(mode, address).is_sure();
        Ok(self.0.rtl().mem(mode, if is_valid { address } else { self.address(address)? }))
    }

    /// A register that holds `address`, which is a value or a sum of values.
    pub fn address(self, address: Rtx) -> Result<Rtx, Error> {
        let (rtl, mode) = (self.0.rtl(), self.0.context().layout.pointer_mode);
        if !rtl.is(address, Code::Plus) {
            return self.in_register(mode, address);
        }
        let terms = [self.address(rtl.exp(address, 0))?, rtl.exp(address, 1)];
        self.in_register(mode, self.operation("add", mode, &terms)?)
    }

    /// The result of a standard operation such as `"add"` or `"popcount"`.
    pub fn operation(self, name: &str, mode: ModeId, inputs: &[Rtx]) -> Result<Rtx, Error> {
        let rtl = self.0.rtl();
        if let (Some(&(_, code)), &[left, right]) = (CODES.iter().find(|it| it.0 == name), inputs) {
            let simple = simplify::binary(rtl, code, mode, left, right);
            if simple == left || simple == right || rtl.code(simple).is_constant() {
                return Ok(simple);
            }
            let (first, second) = (rtl.exp(simple, 0), rtl.exp(simple, 1));
            if let Some((name, _)) = CODES.iter().find(|it| rtl.is(simple, it.1))
                && !rtl.is(first, Code::Plus)
            {
                return self.operation_as_given(name, mode, &[first, second]);
            }
        }
        self.operation_as_given(name, mode, inputs)
    }

    fn operation_as_given(self, name: &str, mode: ModeId, inputs: &[Rtx]) -> Result<Rtx, Error> {
        let result = || self.0.context().new_pseudo(mode);
        let (pattern, results, wanted) = match self.find(name, &[mode]) {
            Ok(pattern) => (pattern, vec![result()], 0),
            Err(error) => {
                let &(_, pair, wanted) = PAIRED.iter().find(|it| it.0 == name).ok_or(error)?;
                (self.find(pair, &[mode])?, vec![result(), result()], wanted)
            }
        };
        let mut operands = vec![results[0]];
        for &input in inputs {
            operands.push(self.input(pattern, operands.len(), mode, input)?);
        }
        operands.extend(&results[1..]);
        self.emit(pattern, &operands).map(|()| results[wanted])
    }

    /// `x`, a value of mode `from`, cut or extended to mode `to`.
    pub fn convert(self, to: ModeId, from: ModeId, x: Rtx, is_signed: bool) -> Result<Rtx, Error> {
        let rtl = self.0.rtl();
        let size = |mode: ModeId| rtl.modes()[mode].size.constant;
        let (name, code) = if is_signed {
            ("extend", Code::SignExtend)
        } else {
            ("zero_extend", Code::ZeroExtend)
        };
        match rtl.as_int(x) {
            _ if to == from => Ok(x),
            Some(value) if size(to) < size(from) => {
                Ok(rtl.const_int(rtl.modes().truncate(value, to)))
            }
            Some(_) => Ok(simplify::unary(rtl, code, to, x, from)),
            None if size(to) < size(from) => {
                let is_big_endian = self.0.context().layout.big_endian;
                let constant = if is_big_endian { size(from) - size(to) } else { 0 };
                Ok(rtl.subreg(to, self.in_register(from, x)?, Poly { constant, scaled: 0 }))
            }
            None => {
                let pattern = self.find(name, &[from, to])?;
                let result = self.0.context().new_pseudo(to);
                self.emit(pattern, &[result, self.input(pattern, 1, from, x)?]).map(|()| result)
            }
        }
    }

    /// Jumps to `label`.
    pub fn jump(self, label: Rtx) -> Result<(), Error> {
        self.emit(self.find("jump", &[])?, &[label])
    }

    /// Jumps to `label` if `test` holds.
    pub fn branch(self, test: Comparison, label: Rtx) -> Result<(), Error> {
        let pattern = self.find("cbranch", &[test.mode])?;
        let [operator, left, right] = self.comparison(pattern, 1, test)?;
        self.emit(pattern, &[operator, left, right, label])
    }

    /// 1 if `test` holds and 0 if not, as a value of `mode`.
    pub fn truth_value(self, mode: ModeId, test: Comparison) -> Result<Rtx, Error> {
        let pattern = self.find("cstore", &[test.mode])?;
        let own_mode = self.0.target.tables().operands(pattern).first().map_or(mode, |it| it.mode);
        let result = self.0.context().new_pseudo(own_mode);
        let [operator, left, right] = self.comparison(pattern, 2, test)?;
        self.emit(pattern, &[result, operator, left, right])?;
        self.convert(mode, own_mode, result, false)
    }

    /// Whether [`select`](Self::select) can give a value of `mode`.
    pub fn can_select(self, mode: ModeId) -> bool {
        optab(self.0.target, "movcc", &[mode]).is_some()
    }

    /// The first of `values` if `test` holds and the second if not, without a branch.
    pub fn select(self, mode: ModeId, test: Comparison, values: [Rtx; 2]) -> Result<Rtx, Error> {
        let pattern = self.find("movcc", &[mode])?;
        let result = self.0.context().new_pseudo(mode);
        let left = self.in_register(test.mode, test.left)?;
        let operator = self.0.rtl().binary(test.code, ModeId::VOID, left, test.right);
        let (then, otherwise) =
            (self.input(pattern, 2, mode, values[0])?, self.input(pattern, 3, mode, values[1])?);
        self.emit(pattern, &[result, operator, then, otherwise]).map(|()| result)
    }

    /// Emits the standard pattern `name` with `operands` as they are.
    pub fn named(self, name: &str, modes: &[ModeId], operands: &[Rtx]) -> Result<(), Error> {
        self.emit(self.find(name, modes)?, operands)
    }

    /// The operator and its two values, which are operands `first` and the next of `pattern`.
    fn comparison(
        self,
        pattern: InsnId,
        first: usize,
        test: Comparison,
    ) -> Result<[Rtx; 3], Error> {
        let Comparison { code, mode, left, right } = test;
        let (code, left, right) = match code.swapped() {
            Some(swapped) if self.0.rtl().is(left, Code::ConstInt) => (swapped, right, left),
            _ => (code, left, right),
        };
        let left = self.input(pattern, first, mode, left)?;
        let right = self.input(pattern, first + 1, mode, right)?;
        Ok([self.0.rtl().binary(code, ModeId::VOID, left, right), left, right])
    }

    /// `x`, a value of `mode`, in a form that operand `number` of `pattern` takes.
    fn input(self, pattern: InsnId, number: usize, mode: ModeId, x: Rtx) -> Result<Rtx, Error> {
        let target = self.0.target;
        let Some(operand) = target.tables().operands(pattern).get(number) else { return Ok(x) };
        let wanted = if operand.mode == ModeId::VOID { mode } else { operand.mode };
        let x = self.convert(wanted, mode, x, false)?;
        let is_taken = |test| satisfies_predicate(target, test, x, wanted).is_sure();
        if operand.predicate.is_none_or(is_taken) {
            Ok(x)
        } else {
            self.copy_to_register(wanted, x)
        }
    }

    fn find(self, name: &str, modes: &[ModeId]) -> Result<InsnId, Error> {
        optab(self.0.target, name, modes).ok_or_else(|| {
            let in_mode = |&mode: &ModeId| format!(" in {}mode", self.0.rtl().modes()[mode].name);
            Error::NoPattern(format!("`{name}`{}", modes.last().map_or(String::new(), in_mode)))
        })
    }

    fn emit(self, pattern: InsnId, operands: &[Rtx]) -> Result<(), Error> {
        let failed = || {
            let name = &self.0.target.tables()[pattern].name;
            Error::NoPattern(format!("these operands of `{name}`"))
        };
        self.0.context().emit(generate(self.0.target, pattern, operands).ok_or_else(failed)?);
        Ok(())
    }
}

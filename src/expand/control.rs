//! Conditions, jumps and `switch`.

use machdesc_passes::Comparison;
use machdesc_rt::{Code, Rtx};

use super::{Emitted, Expansion, Home};
use crate::tree::{Tree, TreeClass, TreeCode, Type};

/// Up to this many cases are tested one by one. More are halved first.
const MAX_LINEAR_CASES: usize = 4;

impl Expansion<'_> {
    fn new_label(&self) -> Rtx {
        self.backend.context().new_label()
    }

    fn put(&self, label: Rtx) {
        self.backend.context().emit(label);
    }

    /// The label that `tree` defines or jumps to.
    fn label(&mut self, tree: Tree) -> Rtx {
        let (trees, context) = (self.program.trees, self.backend.context());
        let entry = self
            .labels
            .entry(trees.label(tree))
            .or_insert_with(|| (context.new_label(), Some(tree)));
        entry.1 = entry.1.filter(|_| trees.code(tree) != TreeCode::LabelExpr);
        entry.0
    }

    pub(super) fn statement(&mut self, tree: Tree) -> Emitted<()> {
        let operands = self.program.trees.operands(tree);
        match self.program.trees.code(tree) {
            TreeCode::TrapExpr => self.emit.named("trap", &[], &[]),
            TreeCode::ReturnExpr => self.leave(operands.first().copied()),
            code => {
                let label = self.label(tree);
                match code {
                    TreeCode::GotoExpr => self.emit.jump(label),
                    TreeCode::GotoIfExpr => self.branch(operands[0], true, label),
                    TreeCode::SwitchExpr => {
                        let value = self
                            .value(operands[0])
                            .and_then(|it| self.emit.in_register(self.word, it))?;
                        self.dispatch(value, self.ty(operands[0]), &operands[1..], label)
                    }
                    _ => {
                        self.put(label);
                        Ok(())
                    }
                }
            }
        }
    }

    /// Jumps to the one of `cases` that holds `value`, by a binary search.
    fn dispatch(&mut self, value: Rtx, ty: Type, cases: &[Tree], default: Rtx) -> Emitted<()> {
        let (trees, mode, emit, rtl) = (self.program.trees, self.word, self.emit, self.rtl);
        let constant = |value| rtl.const_int(rtl.modes().truncate(value, mode));
        let test = |code, left, right| Comparison { code, mode, left, right: constant(right) };
        if cases.len() > MAX_LINEAR_CASES {
            let ((low, high), upper) = (cases.split_at(cases.len() / 2), self.new_label());
            let code = self.comparison_code(TreeCode::GeExpr, ty);
            emit.branch(test(code, value, *trees.case_range(high[0]).start()), upper)?;
            self.dispatch(value, ty, low, default)?;
            self.put(upper);
            return self.dispatch(value, ty, high, default);
        }
        for &case in cases {
            let test = match trees.case_range(case).into_inner() {
                (low, high) if low == high => test(Code::Eq, value, low),
                (low, high) => test(
                    Code::Leu,
                    emit.operation("sub", mode, &[value, constant(low)])?,
                    high - low,
                ),
            };
            emit.branch(test, self.label(case))?;
        }
        emit.jump(default)
    }

    /// Jumps to `label` if the truth of `test` is `sense`.
    fn branch(&mut self, test: Tree, sense: bool, label: Rtx) -> Emitted<()> {
        let trees = self.program.trees;
        let is_zero = |tree| trees.as_integer(tree) == Some(0);
        match (trees.code(test), trees.operands(test)) {
            (TreeCode::IntegerCst, _) if is_zero(test) == sense => Ok(()),
            (TreeCode::IntegerCst, _) => self.emit.jump(label),
            (TreeCode::EqExpr, &[inner, zero]) if is_zero(zero) => {
                self.branch(inner, !sense, label)
            }
            (TreeCode::NeExpr, &[inner, zero]) if is_zero(zero) => self.branch(inner, sense, label),
            (code @ (TreeCode::TruthAndifExpr | TreeCode::TruthOrifExpr), &[left, right]) => {
                let (decides, past) = (code == TreeCode::TruthOrifExpr, self.new_label());
                self.branch(left, decides, if decides == sense { label } else { past })?;
                self.branch(right, sense, label)?;
                self.put(past);
                Ok(())
            }
            _ => {
                let test = self.comparison(test)?;
                let code = test.code.reversed().filter(|_| !sense).unwrap_or(test.code);
                self.emit.branch(Comparison { code, ..test }, label)
            }
        }
    }

    fn comparison_code(&self, code: TreeCode, ty: Type) -> Code {
        let (signed, unsigned) = match code {
            TreeCode::EqExpr => (Code::Eq, Code::Eq),
            TreeCode::LtExpr => (Code::Lt, Code::Ltu),
            TreeCode::LeExpr => (Code::Le, Code::Leu),
            TreeCode::GtExpr => (Code::Gt, Code::Gtu),
            TreeCode::GeExpr => (Code::Ge, Code::Geu),
            _ => (Code::Ne, Code::Ne),
        };
        if self.program.types.is_signed(ty) { signed } else { unsigned }
    }

    /// The comparison that `test` is, or else `test != 0`.
    pub(super) fn comparison(&mut self, test: Tree) -> Emitted<Comparison> {
        let trees = self.program.trees;
        let (code, left, right) = match (trees.code(test), trees.operands(test)) {
            (code, &[left, right]) if code.class() == TreeClass::TccComparison => {
                (code, left, Some(right))
            }
            _ => (TreeCode::NeExpr, test, None),
        };
        let constant = right.map_or(Some(0), |right| trees.as_integer(right));
        let left = constant.map_or(left, |constant| self.unextended(left, constant));
        let (code, mode) = (self.comparison_code(code, self.ty(left)), self.mode(self.ty(left)));
        let left = self.value(left)?;
        let right = match right.filter(|_| constant.is_none()) {
            Some(right) => self.value(right)?,
            None => self.integer(mode, constant.unwrap_or(0)),
        };
        Ok(Comparison { code, mode, left, right })
    }

    /// What `tree` promotes, if that can hold `constant`: it compares with it in the same way.
    fn unextended(&self, tree: Tree, constant: i64) -> Tree {
        let (trees, types) = (self.program.trees, self.program.types);
        let holds = |&inner: &Tree| {
            types
                .scalar(self.ty(inner))
                .is_some_and(|it| it.bits < 32 && it.range().contains(&constant.into()))
        };
        let is_promotion = trees.code(tree) == TreeCode::ConvertExpr && self.ty(tree) == Type::INT;
        trees.operands(tree).first().copied().filter(|it| is_promotion && holds(it)).unwrap_or(tree)
    }

    pub(super) fn truth_by_branches(&mut self, test: Tree) -> Emitted<Rtx> {
        let (result, end) =
            (self.emit.copy_to_register(self.word, self.rtl.const_int(0))?, self.new_label());
        self.branch(test, false, end)?;
        self.emit.copy(result, self.rtl.const_int(1))?;
        self.put(end);
        Ok(result)
    }

    /// Whether `tree` has its value already, so that evaluating it in vain costs and harms nothing.
    fn is_at_hand(&mut self, tree: Tree) -> bool {
        let trees = self.program.trees;
        match trees.code(tree) {
            TreeCode::LocalDecl => matches!(self.home(trees.local(tree)), Home::Register(_)),
            code => code == TreeCode::IntegerCst,
        }
    }

    /// `?:`, as a conditional move where it can be.
    pub(super) fn choice(&mut self, tree: Tree) -> Emitted<Rtx> {
        let [test, then, otherwise] =
            [0, 1, 2].map(|index| self.program.trees.operand(tree, index));
        let (ty, mode) = (self.ty(tree), self.mode(self.ty(tree)));
        if self.emit.can_select(mode) && self.is_at_hand(then) && self.is_at_hand(otherwise) {
            let test = self.comparison(test)?;
            return self.emit.select(mode, test, [self.value(then)?, self.value(otherwise)?]);
        }
        let (result, second, end) =
            (self.backend.context().new_pseudo(mode), self.new_label(), self.new_label());
        self.branch(test, false, second)?;
        for (arm, next) in [(then, second), (otherwise, end)] {
            let value = self.value(arm)?;
            if !self.program.types.is_void(ty) {
                self.emit.copy(
                    result,
                    if self.is_aggregate(ty) { self.address_value(value)? } else { value },
                )?;
            }
            self.emit.jump(end)?;
            self.put(next);
        }
        Ok(result)
    }
}

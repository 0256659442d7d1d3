//! The value of each tree code. Arithmetic and builtins go by the patterns that `tree.def` names.

use machdesc_rt::Rtx;

use super::{Emitted, Expansion};
use crate::i386;
use crate::tree::{Tree, TreeClass, TreeCode};

impl Expansion<'_> {
    /// The value of `tree`. That of a `void` tree means nothing.
    pub(super) fn value(&mut self, tree: Tree) -> Emitted<Rtx> {
        use TreeCode::*;
        let (trees, nothing) = (self.program.trees, self.rtl.const_int(0));
        let (operand, mode) = (|index| trees.operand(tree, index), self.mode(self.ty(tree)));
        match trees.code(tree) {
            IntegerCst => Ok(self.integer(mode, trees.integer(tree))),
            ConvertExpr if self.program.types.scalar(self.ty(tree)).is_none() => {
                self.value(operand(0))
            }
            ConvertExpr => {
                self.value(operand(0)).and_then(|x| self.resized(mode, self.ty(operand(0)), x))
            }
            AddrExpr => self.address(operand(0)).and_then(|address| self.address_value(address)),
            VaStartExpr => self.address_value(i386::incoming_argument(self.rtl, self.incoming)),
            CompoundExpr => {
                trees.operands(tree).iter().try_fold(nothing, |_, &part| self.value(part))
            }
            CondExpr => self.choice(tree),
            TruthAndifExpr | TruthOrifExpr => self.truth_by_branches(tree),
            ModifyExpr => self.assign(operand(0), operand(1)),
            ClearExpr => self.clear(operand(0)).map(|()| nothing),
            CallExpr => self.call(tree),
            code => match code.class() {
                TreeClass::TccReference => self.load(tree),
                TreeClass::TccComparison => {
                    self.comparison(tree).and_then(|it| self.emit.truth_value(mode, it))
                }
                TreeClass::TccEffect => self.statement(tree).map(|()| nothing),
                _ => self.operation(tree),
            },
        }
    }

    fn operation(&mut self, tree: Tree) -> Emitted<Rtx> {
        let (trees, ty) = (self.program.trees, self.ty(tree));
        let name = match trees.code(tree) {
            code if code.unsigned_pattern().is_empty() || self.program.types.is_signed(ty) => {
                code.pattern()
            }
            code => code.unsigned_pattern(),
        };
        let inputs: Vec<Rtx> =
            trees.operands(tree).iter().map(|&it| self.value(it)).collect::<Emitted<_>>()?;
        self.emit.operation(name, self.mode(ty), &inputs)
    }
}

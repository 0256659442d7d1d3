//! Both sides of a call. `i386::convention` says where arguments and results are.

use machdesc_rt::Rtx;

use super::{Emitted, Expansion, Home};
use crate::i386;
use crate::tree::{Tree, WORD};

impl Expansion<'_> {
    pub(super) fn call(&mut self, call: Tree) -> Emitted<Rtx> {
        let (trees, ty) = (self.program.trees, self.ty(call));
        let operands = trees.operands(call);
        // All calls share one area for their arguments, so whatever may call goes first.
        let mut early = vec![None; operands.len()];
        for (index, &operand) in
            operands.iter().enumerate().rev().filter(|it| trees.has_effects(*it.1))
        {
            early[index] = Some(self.value(operand)?);
        }
        let result_slot = self.is_aggregate(ty).then(|| {
            let alignment = self.program.types.alignment(ty).min(i386::STACK_ALIGNMENT);
            self.frame.allocate(self.backend, self.size(ty), alignment.into())
        });
        let mut offset = 0;
        if let Some(slot) = result_slot {
            self.pass_word(self.address_value(slot)?, offset)?;
            offset += i64::from(WORD);
        }
        for (&argument, value) in operands.iter().zip(&early).skip(1) {
            let (ty, value) = (self.ty(argument), value.map_or_else(|| self.value(argument), Ok)?);
            match self.is_aggregate(ty) {
                true => self.copy_block(
                    i386::outgoing_argument(self.rtl, offset),
                    Some(value),
                    self.size(ty),
                )?,
                false => self.pass_word(self.resized(self.word, ty, value)?, offset)?,
            }
            offset += self.slot_size(ty);
        }
        self.stack.outgoing = self.stack.outgoing.max(offset);
        let callee = early[0].map_or_else(|| self.value(operands[0]), Ok)?;
        if let Some(slot) = result_slot {
            return i386::call_for_struct(self.backend, callee, offset).map(|()| slot);
        }
        let result = i386::call(self.backend, callee, offset)?;
        self.emit.convert(self.mode(ty), self.word, result, false)
    }

    fn pass_word(&self, value: Rtx, offset: i64) -> Emitted<()> {
        self.emit.copy(self.rtl.mem(self.word, i386::outgoing_argument(self.rtl, offset)), value)
    }

    /// Finds the parameters. Those that must be in memory stay where the caller put them.
    pub(super) fn enter(&mut self) -> Emitted<()> {
        if self.is_aggregate(self.function.result) {
            let hidden = self.rtl.mem(self.word, i386::incoming_argument(self.rtl, 0));
            (self.result_address, self.incoming) = (Some(hidden), WORD.into());
            self.stack.returns_struct = true;
        }
        for &id in &self.function.parameters {
            let (local, address) =
                (&self.function.locals[id.0], i386::incoming_argument(self.rtl, self.incoming));
            self.incoming += self.slot_size(local.ty);
            if self.needs_memory(local) && local.alignment <= WORD {
                self.homes[id.0] = Some(Home::Memory(address));
                continue;
            }
            match self.home(id) {
                Home::Register(it) => {
                    self.emit.copy(it, self.rtl.mem(self.mode(local.ty), address))?
                }
                Home::Memory(aligned) => {
                    self.copy_block(aligned, Some(address), self.size(local.ty))?
                }
            }
        }
        Ok(())
    }

    /// Returns, with `result` if there is one.
    pub(super) fn leave(&mut self, result: Option<Tree>) -> Emitted<()> {
        let (ty, value) = (self.function.result, result.map(|it| self.value(it)).transpose()?);
        let value = match (self.result_address, value) {
            (Some(hidden), _) => {
                let address = self.emit.copy_to_register(self.word, hidden)?;
                value.map_or(Ok(()), |from| self.copy_block(address, Some(from), self.size(ty)))?;
                Some(address)
            }
            (None, value) => value.map(|it| self.resized(self.word, ty, it)).transpose()?,
        };
        if !self.program.types.is_void(ty) {
            i386::set_result(self.backend, value)?;
        }
        self.emit.jump(self.exit)
    }
}

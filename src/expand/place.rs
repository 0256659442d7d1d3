//! Objects: where they are, and how they are read and written.

use machdesc_passes::simplify;
use machdesc_rt::{Code, Flag, ModeId, Rtx};

use super::{Emitted, Expansion, Home};
use crate::tree::{Local, LocalId, Tree, TreeCode, Type, WORD};

/// The largest block that is copied or cleared by separate moves.
const MAX_INLINE_BYTES: i64 = 24;
const WORD_BITS: u32 = 8 * WORD;

impl Expansion<'_> {
    pub(super) fn needs_memory(&self, local: &Local) -> bool {
        local.is_addressed
            || self.is_aggregate(local.ty)
            || self.program.types.qualifiers(local.ty).is_volatile
    }

    pub(super) fn home(&mut self, id: LocalId) -> Home {
        let local = &self.function.locals[id.0];
        let home = self.homes[id.0].unwrap_or_else(|| match self.needs_memory(local) {
            true => Home::Memory(self.frame.allocate(
                self.backend,
                self.size(local.ty),
                local.alignment.into(),
            )),
            false => Home::Register(self.backend.context().new_pseudo(self.mode(local.ty))),
        });
        *self.homes[id.0].insert(home)
    }

    fn displaced(&self, address: Rtx, bytes: i64) -> Rtx {
        simplify::binary(self.rtl, Code::Plus, self.word, address, self.rtl.const_int(bytes))
    }

    /// The address of `place`, as a value plus a constant.
    pub(super) fn address(&mut self, place: Tree) -> Emitted<Rtx> {
        let trees = self.program.trees;
        match trees.code(place) {
            TreeCode::LocalDecl => match self.home(trees.local(place)) {
                Home::Memory(address) => Ok(address),
                Home::Register(_) => {
                    unreachable!("the front end marks each local whose address it takes")
                }
            },
            TreeCode::StaticDecl => {
                self.references.push(trees.symbol(place));
                Ok(self.rtl.symbol_ref(self.word, &self.program.symbols[trees.symbol(place)].label))
            }
            TreeCode::ComponentRef => self
                .address(trees.operand(place, 0))
                .map(|whole| self.displaced(whole, trees.offset(place))),
            TreeCode::IndirectRef => self.value(trees.operand(place, 0)),
            _ => self.value(place),
        }
    }

    /// `address` as a constant or a register.
    pub(super) fn address_value(&self, address: Rtx) -> Emitted<Rtx> {
        if self.rtl.code(address).is_constant() { Ok(address) } else { self.emit.address(address) }
    }

    /// The register or memory that the scalar `place` is.
    fn operand(&mut self, place: Tree) -> Emitted<Rtx> {
        let (trees, ty) = (self.program.trees, self.ty(place));
        if trees.code(place) == TreeCode::LocalDecl
            && let Home::Register(register) = self.home(trees.local(place))
        {
            return Ok(register);
        }
        let address = self.address(place)?;
        let memory = self.emit.memory(self.mode(ty), address)?;
        self.rtl.set_flag(memory, Flag::Volatile, self.program.types.qualifiers(ty).is_volatile);
        Ok(memory)
    }

    pub(super) fn load(&mut self, place: Tree) -> Emitted<Rtx> {
        let ty = self.ty(place);
        if let Some((unit, shift, width)) = self.program.trees.bit_field(place) {
            let all = self.load(unit).and_then(|x| self.resized(self.word, self.ty(unit), x))?;
            return self.extract(all, shift, width, ty);
        }
        match self.program.types.scalar(ty) {
            Some(_) => self.operand(place).and_then(|x| self.emit.in_register(self.mode(ty), x)),
            None => self.address(place),
        }
    }

    fn with_constant(&self, operation: &str, x: Rtx, constant: i64) -> Emitted<Rtx> {
        self.emit.operation(operation, self.word, &[x, self.integer(self.word, constant)])
    }

    /// The field of type `ty` in the word `all`.
    fn extract(&self, all: Rtx, shift: u32, width: u32, ty: Type) -> Emitted<Rtx> {
        let field = if self.program.types.is_signed(ty) {
            let at_top = self.with_constant("ashl", all, (WORD_BITS - shift - width).into())?;
            self.with_constant("ashr", at_top, (WORD_BITS - width).into())?
        } else {
            self.with_constant(
                "and",
                self.with_constant("lshr", all, shift.into())?,
                (1 << width) - 1,
            )?
        };
        self.emit.convert(self.mode(ty), self.word, field, false)
    }

    pub(super) fn assign(&mut self, place: Tree, source: Tree) -> Emitted<Rtx> {
        let (ty, value) = (self.ty(place), self.value(source)?);
        if self.is_aggregate(ty) {
            let address = self.address(place)?;
            return self.copy_block(address, Some(value), self.size(ty)).map(|()| address);
        }
        let Some((unit, shift, width)) = self.program.trees.bit_field(place) else {
            let destination = self.operand(place)?;
            self.emit.copy(destination, value)?;
            // Reading a variable again is free, and leaves `value` with one reader.
            let is_variable = self.rtl.is(destination, Code::Reg) && self.rtl.is(value, Code::Reg);
            return Ok(if is_variable { destination } else { value });
        };
        let (memory, mode, mask) =
            (self.operand(unit)?, self.mode(self.ty(unit)), (1 << width) - 1);
        let value = self.resized(self.word, ty, value)?;
        let new =
            self.with_constant("ashl", self.with_constant("and", value, mask)?, shift.into())?;
        let old = self.resized(self.word, self.ty(unit), self.emit.in_register(mode, memory)?)?;
        let others = self.with_constant("and", old, !(mask << shift))?;
        let all = self.emit.operation("ior", self.word, &[others, new])?;
        self.emit.copy(memory, self.emit.convert(mode, self.word, all, false)?)?;
        self.extract(value, 0, width, ty)
    }

    pub(super) fn clear(&mut self, place: Tree) -> Emitted<()> {
        if !self.is_aggregate(self.ty(place)) {
            return self.operand(place).and_then(|it| self.emit.copy(it, self.rtl.const_int(0)));
        }
        self.address(place)
            .and_then(|address| self.copy_block(address, None, self.size(self.ty(place))))
    }

    /// Copies `size` bytes to the address `to`, from another or, without one, from zeros.
    pub(super) fn copy_block(&self, to: Rtx, from: Option<Rtx>, size: i64) -> Emitted<()> {
        let (emit, zero) = (self.emit, self.rtl.const_int(0));
        if size > MAX_INLINE_BYTES {
            let block = |address| emit.address(address).map(|it| self.rtl.mem(ModeId::BLK, it));
            let (to, size) = (block(to)?, self.rtl.const_int(size));
            return match from {
                Some(from) => emit.named("cpymem", &[self.word], &[to, block(from)?, size]),
                None => emit.named("setmem", &[self.word], &[to, size, zero]),
            };
        }
        let mut done = 0;
        while done < size {
            let piece = 1 << (size - done).min(WORD.into()).ilog2();
            let mode = self.rtl.modes().int_of_bits(8 * piece).unwrap_or(self.word);
            let at = |address| emit.memory(mode, self.displaced(address, done));
            emit.copy(at(to)?, from.map_or(Ok(zero), at)?)?;
            done += piece;
        }
        Ok(())
    }
}

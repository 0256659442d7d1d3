//! The reads and writes of a constant expression, each checked against its object.

use machdesc_c::fold::IntegerType;

use super::evaluate::{Evaluated, Evaluator, Exit};
use super::potential::not_constant;
use crate::tree::{Base, Cell, Definition, Field, Image, Symbol, Tree, TreeCode, Value};

impl Evaluator<'_> {
    fn size(&self, tree: Tree) -> u32 {
        self.program.types.size(self.program.trees.ty(tree)).unwrap_or(0)
    }

    fn is_aggregate(&self, tree: Tree) -> bool {
        self.program.types.is_aggregate(self.program.trees.ty(tree))
    }

    fn new_object(&mut self, image: Image) -> usize {
        self.objects.push(Some(image));
        self.objects.len() - 1
    }

    /// A new object that holds `value`, which is that of `tree`.
    pub fn object_with(&mut self, value: Value, tree: Tree) -> Evaluated<usize> {
        let mut image = Image { size: self.size(tree), ..Image::default() };
        let cells = self.cells(value, tree)?;
        (0..).zip(cells).for_each(|(at, cell)| image.set_cell(at, cell));
        Ok(self.new_object(image))
    }

    pub fn address(&mut self, place: Tree) -> Evaluated<Value> {
        let trees = self.program.trees;
        let base = match trees.code(place) {
            TreeCode::StaticDecl => Base::Symbol(trees.symbol(place)),
            TreeCode::LocalDecl => {
                let (local, size) = (trees.local(place), self.size(place));
                let known = self.locals.get(&local).copied();
                let object =
                    known.unwrap_or_else(|| self.new_object(Image { size, ..Image::default() }));
                self.locals.insert(local, object);
                Base::Local(object)
            }
            TreeCode::ComponentRef => {
                let whole = self.address(trees.operand(place, 0))?;
                return Ok(Value { number: whole.number + trees.offset(place), ..whole });
            }
            TreeCode::IndirectRef => return self.value(trees.operand(place, 0)),
            _ => return self.value(place),
        };
        Ok(Value { base: Some(base), number: 0 })
    }

    /// The object that holds the whole of `place` at `address`, and the offset in it.
    fn object(&self, address: Value, place: Tree) -> Evaluated<(&Image, u32)> {
        let image = match address.base {
            Some(Base::Local(object)) => self.objects[object].as_ref(),
            Some(Base::Symbol(id)) => match &self.program.symbols[id] {
                Symbol { is_constant: true, definition: Definition::Data(image), .. } => {
                    Some(image)
                }
                symbol => return Err(Exit::Error(not_constant(self.program, symbol, place))),
            },
            None => None,
        };
        let image = image.ok_or_else(|| self.fault(place, "a pointer to no object is followed"))?;
        let at = address.number as u32;
        match at.checked_add(self.size(place)).is_some_and(|end| end <= image.size) {
            true => Ok((image, at)),
            false => Err(self.fault(place, "an access outside its object")),
        }
    }

    fn change(
        &mut self,
        address: Value,
        place: Tree,
        change: impl FnOnce(&mut Image, u32),
    ) -> Evaluated<()> {
        let (_, at) = self.object(address, place)?;
        let Some(Base::Local(object)) = address.base else {
            return Err(self.fault(place, "a write to a static object"));
        };
        if let Some(image) = &mut self.objects[object] {
            change(image, at);
        }
        Ok(())
    }

    pub fn load(&mut self, place: Tree) -> Evaluated<Value> {
        let trees = self.program.trees;
        if let Some((unit, shift, width)) = trees.bit_field(place) {
            let all = self.load(unit)?;
            return Ok(self.cut(self.number(all, place)? >> shift, width, place));
        }
        let address = self.address(place)?;
        if self.program.types.scalar(trees.ty(place)).is_none() {
            return Ok(address);
        }
        let (image, at) = self.object(address, place)?;
        let value = image.read(at, self.size(place));
        let value = value.ok_or_else(|| self.fault(place, "a read of what has no value"))?;
        self.converted(value, place)
    }

    /// What the bit-field `place` keeps of `number`.
    fn cut(&self, number: i64, width: u32, place: Tree) -> Value {
        let is_signed = self.program.types.is_signed(self.program.trees.ty(place));
        let field = IntegerType { bits: width as u8, is_signed };
        (field.convert((number & ((1 << width) - 1)).into()).value as i64).into()
    }

    /// The bytes of `value`, which is that of `tree`.
    fn cells(&mut self, value: Value, tree: Tree) -> Evaluated<Vec<Option<Cell>>> {
        let (size, mut scalar) = (self.size(tree), Image::default());
        let (image, at) = if self.is_aggregate(tree) {
            self.spend(size, tree)?;
            self.object(value, tree)?
        } else {
            scalar.write(0, size, value);
            (&scalar, 0)
        };
        Ok((at..at + size).map(|at| image.cell(at)).collect())
    }

    pub fn assign(&mut self, place: Tree, source: Tree) -> Evaluated<Value> {
        let value = self.value(source)?;
        if let Some((unit, shift, width)) = self.program.trees.bit_field(place) {
            let (address, number) = (self.address(unit)?, self.number(value, source)?);
            // The whole unit is read to reach a field, so its other bytes must have values too.
            let size = self.size(unit);
            self.change(address, unit, |image, at| {
                (at..at + size)
                    .for_each(|at| image.set_cell(at, image.cell(at).or(Some(Cell::Byte(0)))));
                image.write_bits(at, shift, width, number);
            })?;
            return Ok(self.cut(number, width, place));
        }
        let (address, cells) = (self.address(place)?, self.cells(value, source)?);
        self.change(address, place, |image, at| {
            (at..).zip(cells).for_each(|(at, cell)| image.set_cell(at, cell));
        })?;
        Ok(value)
    }

    pub fn clear(&mut self, place: Tree) -> Evaluated<Value> {
        let (address, size) = (self.address(place)?, self.size(place));
        self.spend(size, place)?;
        self.change(address, place, |image, at| {
            (at..at + size).for_each(|at| image.write(at, 1, 0.into()))
        })?;
        Ok(Value::default())
    }

    /// Evaluates `tree` into a part of a static object.
    pub fn initialize(&mut self, image: &mut Image, field: &Field, tree: Tree) -> Evaluated<()> {
        let value = self.value(tree)?;
        if let Some(bits) = field.bits {
            image.write_bits(field.offset, bits.shift, bits.width, self.number(value, tree)?);
            return Ok(());
        }
        for (at, cell) in (field.offset..).zip(self.cells(value, tree)?) {
            if let Some(Cell::Address { base: Base::Local(_), .. }) = cell {
                return Err(self.fault(tree, "the address of a local variable is kept"));
            }
            image.set_cell(at, cell);
        }
        Ok(())
    }
}

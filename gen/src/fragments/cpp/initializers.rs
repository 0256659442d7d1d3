//! Giving an object its first value: lists in braces, constructors and copies.

use std::iter::Peekable;
use std::vec::IntoIter;

use machdesc_c::types::{Field, Kind as CKind};

use super::operand::{Designator, Form, Operand};
use super::types::Special;
use super::{Read, Reader, Ty};
use crate::fragments::ir::{Expr, Intrinsic, Kind, Statement, Type, Value};

type Elements = Peekable<IntoIter<Operand>>;

fn is_designated(element: &Operand) -> bool {
    matches!(element.form, Form::Designated(..))
}

/// If `operand` is a temporary, the statements that make it at `address` instead.
fn made_at(address: &Expr, operand: &Operand) -> Option<Vec<Statement>> {
    let (Form::Value, Kind::Sequence(statements, temporary)) = (&operand.form, &operand.expr.kind)
    else {
        return None;
    };
    if !matches!(temporary.kind, Kind::Frame(_)) || address.has_effects() {
        return None;
    }
    let mut statements = statements.clone();
    for statement in &mut statements {
        statement.change_each(&mut |expr| {
            if *expr == **temporary {
                *expr = address.clone();
            }
        });
    }
    Some(statements)
}

impl Reader<'_> {
    /// `ty` with what its initializer says of it, which is next. If that is a value, it is taken.
    pub(super) fn completed_type(&mut self, ty: Ty) -> Read<(Ty, Option<Operand>)> {
        let mut value =
            if self.eat("=") || self.peek(0) == "{" { Some(self.assignment()?) } else { None };
        if self.peek(0) == "(" && !self.is_aggregate(ty) {
            let mut arguments = self.arguments()?;
            value = Some(if arguments.len() == 1 {
                arguments.remove(0)
            } else {
                self.construct_scalar(ty, arguments)?
            });
        }
        let Some(given) = &value else { return Ok((ty, None)) };
        let ty = match self.kind(ty) {
            CKind::Array(element, None) => {
                let length = self.length_of(element, given)?;
                self.array_of(element, Some(length as i128))?
            }
            _ => self.inferred(ty, given)?,
        };
        Ok((ty, value))
    }

    /// `ty`, with the type of `given` for its `auto` if it has one.
    pub(super) fn inferred(&mut self, ty: Ty, given: &Operand) -> Read<Ty> {
        let mut base = self.referent(ty).unwrap_or(ty);
        while let Some(to) = self.pointee(base) {
            base = to;
        }
        if self.special(base) != Some(Special::Inferred) {
            return Ok(ty);
        }
        let own = self.type_of_argument(given);
        if self.referent(ty).is_some() {
            let own = if self.is_constant(base) { self.constant_type(own) } else { own };
            return Ok(self.reference_to(own));
        }
        let own = self.types().decayed(own);
        let own = self.plain(own);
        Ok(if self.is_constant(ty) { self.constant_type(own) } else { own })
    }

    /// How many elements `given` has for an array.
    fn length_of(&mut self, element: Ty, given: &Operand) -> Read<usize> {
        match (&given.form, self.kind(given.ty)) {
            (Form::List(all), _) if all.iter().any(is_designated) => {
                let ends = all.iter().scan(0, |end, element| {
                    *end = match element.form {
                        Form::Designated(Designator::Index(index), _) => index + 1,
                        _ => *end + 1,
                    };
                    Some(*end)
                });
                Ok(ends.max().unwrap_or(0))
            }
            (Form::List(all), _) if all.len() == 1 && self.is_string_for(element, &all[0]) => {
                self.length_of(element, &all[0])
            }
            (Form::List(all), _)
                if !self.is_aggregate(element)
                    || all.iter().all(|it| matches!(it.form, Form::List(_))) =>
            {
                Ok(all.len())
            }
            (Form::List(all), _) => {
                let (mut elements, mut count) = (all.clone().into_iter().peekable(), 0);
                while elements.peek().is_some() {
                    self.next_part(Expr::zero(Type::Ptr), element, &mut elements, &mut Vec::new())?;
                    count += 1;
                }
                Ok(count)
            }
            (_, CKind::Array(_, Some(length))) => Ok(length as usize),
            _ => self.fail("the length of an array is not known"),
        }
    }

    fn is_string_for(&mut self, element: Ty, operand: &Operand) -> bool {
        matches!(self.held_as(element), Ok(Type::Int(it)) if it.bits == 8)
            && matches!(self.kind(operand.ty), CKind::Array(..))
    }

    /// Gives the `ty` at `address` the initializer that is next, if one is.
    pub(super) fn initializer(
        &mut self,
        address: Expr,
        ty: Ty,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        if self.peek(0) == "(" && self.is_aggregate(ty) {
            let arguments = self.arguments()?;
            return self.construct(address, ty, arguments, out);
        }
        match self.completed_type(ty)? {
            (_, Some(value)) => self.initialize(address, ty, value, out),
            _ => self.default_initialize(address, ty, out),
        }
    }

    /// Gives the `ty` at `address` the value of `operand`.
    pub(super) fn initialize(
        &mut self,
        address: Expr,
        ty: Ty,
        operand: Operand,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        if !self.is_aggregate(ty) {
            let value = self.convert(operand, ty)?;
            out.push(Statement::Assign(address.load(value.ty.clone()), value));
            return Ok(());
        }
        let has_constructor = self.has_constructor(ty);
        match (operand.form, self.kind(ty)) {
            (Form::List(elements), _) if has_constructor => {
                self.construct(address, ty, elements, out)
            }
            (Form::List(elements), _) if elements.iter().any(is_designated) => {
                out.push(self.zeros(address.clone(), ty)?);
                self.designated_parts(&address, ty, elements, out)
            }
            (Form::List(elements), _) => {
                out.push(self.zeros(address.clone(), ty)?);
                let mut elements = elements.into_iter().peekable();
                match elements.next_if(|first| self.takes_whole(ty, first)) {
                    Some(whole) if elements.peek().is_none() => {
                        self.initialize(address, ty, whole, out)
                    }
                    first => {
                        let mut elements = first
                            .into_iter()
                            .chain(elements)
                            .collect::<Vec<_>>()
                            .into_iter()
                            .peekable();
                        self.nested(|this| this.parts(address, ty, &mut elements, out))?;
                        if elements.peek().is_some() {
                            self.fail("an initializer has too many elements")
                        } else {
                            Ok(())
                        }
                    }
                }
            }
            (_, CKind::Array(_, length)) => {
                let bytes = match &operand.expr.kind {
                    Kind::Constant(Value::Text(text), _) => text.as_bytes().to_vec(),
                    Kind::Static(id) if !self.program[*id].bytes.is_empty() => {
                        self.program[*id].bytes.clone()
                    }
                    _ => return self.fail("it initializes an array with what is not a string"),
                };
                out.push(self.zeros(address.clone(), ty)?);
                let byte_type = self.held_as(Ty::CHAR)?;
                for (index, &byte) in bytes.iter().enumerate().take(length.unwrap_or(0) as usize) {
                    let place =
                        address.clone().at(Expr::long(index as i64), None).load(byte_type.clone());
                    out.push(Statement::Assign(
                        place,
                        Expr::constant(byte_type.clone(), Value::Int((byte as i8).into())),
                    ));
                }
                Ok(())
            }
            (form, _) => self.construct(address, ty, vec![Operand { form, ..operand }], out),
        }
    }

    fn has_constructor(&mut self, ty: Ty) -> bool {
        self.complete(ty);
        self.class(ty).is_some_and(|class| !class.constructors.is_empty())
    }

    /// Whether `operand` is for all of an aggregate, and not for its first part.
    fn takes_whole(&mut self, ty: Ty, operand: &Operand) -> bool {
        match self.kind(ty) {
            CKind::Array(element, _) => self.is_string_for(element, operand),
            _ => self.is_record(operand.ty) && self.base_offset(operand.ty, ty).is_some(),
        }
    }

    /// Initializes each part of an aggregate, which is zeros, from as many of `elements` as it takes.
    fn parts(
        &mut self,
        address: Expr,
        ty: Ty,
        elements: &mut Elements,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        if let CKind::Array(element, length) = self.kind(ty) {
            let size = i64::from(self.size_of(element)?);
            for index in 0..length.unwrap_or(0) {
                let part = address.clone().at(Expr::long(size * i64::from(index)), None);
                match elements.peek() {
                    Some(_) => self.next_part(part, element, elements, out)?,
                    None if self.is_aggregate(element) => {
                        self.default_initialize(part, element, out)?
                    }
                    None => break,
                }
            }
            return Ok(());
        }
        self.complete(ty);
        let is_union = self.types().record(ty).is_some_and(|record| record.is_union);
        for field in self.fields(ty).into_iter().take(if is_union { 1 } else { usize::MAX }) {
            match elements.peek() {
                None => self.default_member(&address, ty, &field, out)?,
                Some(_) if field.bits.is_some() => {
                    let value = elements.next().unwrap_or(Operand::of(Form::List(Vec::new())));
                    self.initialize_member(&address, &field, value, out)?;
                }
                Some(_) => self.next_part(
                    address.clone().at(Expr::long(field.offset.into()), field.name),
                    field.ty,
                    elements,
                    out,
                )?,
            }
        }
        Ok(())
    }

    /// Initializes the parts that `elements` name. One that names none goes after the one before.
    fn designated_parts(
        &mut self,
        address: &Expr,
        ty: Ty,
        elements: Vec<Operand>,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        let (fields, mut next) = (self.fields(ty), 0);
        for element in elements {
            let (position, value) = match element.form {
                Form::Designated(Designator::Index(index), value) => (Some(index), *value),
                Form::Designated(Designator::Member(name), value) => {
                    (fields.iter().position(|field| field.name.as_ref() == Some(&name)), *value)
                }
                _ => (Some(next), element),
            };
            match (position, self.kind(ty)) {
                (Some(index), CKind::Array(element, Some(length))) if index < length as usize => {
                    let offset = i64::from(self.size_of(element)?) * index as i64;
                    let part = address.clone().at(Expr::long(offset), None);
                    self.initialize(part, element, value, out)?;
                }
                (Some(index), _) if let Some(field) = fields.get(index) => {
                    self.initialize_member(address, field, value, out)?;
                }
                _ => return self.fail("it initializes a part that is not there"),
            }
            next = position.unwrap_or(next) + 1;
        }
        Ok(())
    }

    /// Initializes one part, whose braces may be left out.
    fn next_part(
        &mut self,
        address: Expr,
        ty: Ty,
        elements: &mut Elements,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        let is_single = !self.is_aggregate(ty) || self.has_constructor(ty);
        match elements.next_if(|next| {
            is_single || matches!(next.form, Form::List(_)) || self.takes_whole(ty, next)
        }) {
            Some(value) => self.initialize(address, ty, value, out),
            None if self.fields(ty).is_empty() && self.is_record(ty) => {
                self.fail("it initializes an empty struct")
            }
            None => self.nested(|this| this.parts(address, ty, elements, out)),
        }
    }

    pub(super) fn initialize_member(
        &mut self,
        object: &Expr,
        field: &Field,
        value: Operand,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        if field.bits.is_none() {
            let address = object.clone().at(Expr::long(field.offset.into()), field.name.clone());
            return self.initialize(address, field.ty, value, out);
        }
        let (place, value) = (self.part(object.clone(), field)?, self.convert(value, field.ty)?);
        out.push(self.store(place, value)?);
        Ok(())
    }

    /// Gives `field` of the `class` at `object` what it has if nothing else is said.
    pub(super) fn default_member(
        &mut self,
        object: &Expr,
        class: Ty,
        field: &Field,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        let defaults = self.class(class).map_or(&[][..], |class| &class.defaults);
        match defaults.iter().find(|(name, _)| Some(name) == field.name.as_ref()).cloned() {
            Some((_, initializer)) => {
                let value = self.within(initializer, |this| {
                    this.eat("=");
                    this.assignment()
                })?;
                self.initialize_member(object, field, value, out)
            }
            None => self.default_initialize(
                object.clone().at(Expr::long(field.offset.into()), field.name.clone()),
                field.ty,
                out,
            ),
        }
    }

    /// Runs the constructors that an object without an initializer needs.
    fn default_initialize(&mut self, address: Expr, ty: Ty, out: &mut Vec<Statement>) -> Read<()> {
        match self.kind(ty) {
            CKind::Array(element, length) if self.is_aggregate(element) => {
                let (size, before) = (i64::from(self.size_of(element)?), out.len());
                for index in 0..length.unwrap_or(0) {
                    self.default_initialize(
                        address.clone().at(Expr::long(size * i64::from(index)), None),
                        element,
                        out,
                    )?;
                    if out.len() == before {
                        break;
                    }
                }
                Ok(())
            }
            CKind::Record(_) if self.has_constructor(ty) => {
                self.construct(address, ty, Vec::new(), out)
            }
            CKind::Record(_) => {
                for field in self.fields(ty) {
                    self.default_member(&address, ty, &field, out)?;
                }
                self.mark_class(address, ty, out);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// `ty (arguments)` at `address`.
    pub(super) fn construct(
        &mut self,
        address: Expr,
        ty: Ty,
        mut arguments: Vec<Operand>,
        out: &mut Vec<Statement>,
    ) -> Read<()> {
        self.complete(ty);
        let Some(class) = self.class(ty).cloned() else {
            return self.initialize(address, ty, Operand::of(Form::List(arguments)), out);
        };
        if let Some(fault) = class
            .fault
            .filter(|_| address.root().is_none() && !matches!(address.kind, Kind::Local(_)))
        {
            return self.fail(format!("it makes a `{}`, which {fault}", self.spell(ty)));
        }
        let is_copy = matches!(&arguments[..], [only] if self.takes_whole(ty, only));
        let copies = |this: &mut Self, id: super::DeclaredId| {
            let first = this.symbols.functions[id.0].parameters.first().map(|it| it.ty);
            first
                .and_then(|it| this.referent(it))
                .is_some_and(|it| this.plain(it) == this.plain(ty))
        };
        let chosen = self
            .best(&class.constructors, None, &[], &arguments)
            .filter(|&id| !is_copy || copies(self, id));
        match chosen.filter(|id| !self.symbols.functions[id.0].is_defaulted) {
            // A class forbids copies with a constructor that nothing defines. C++ then makes a
            // temporary in the place that it would be copied to.
            Some(id)
                if is_copy
                    && self.symbols.functions[id.0].body.is_none()
                    && self.plain(arguments[0].ty) == self.plain(ty)
                    && let Some(statements) = made_at(&address, &arguments[0]) =>
            {
                out.extend(statements)
            }
            Some(id) => {
                let call =
                    self.call_declared(id, Some(Operand::place(address.clone(), ty)), arguments)?;
                out.push(Statement::Do(call.expr));
            }
            None if is_copy => {
                let reference = self.reference_to(ty);
                let source = self.convert(arguments.remove(0), reference)?;
                out.push(self.copy(address.clone(), source, ty)?);
            }
            None if arguments.is_empty() && (chosen.is_some() || class.constructors.is_empty()) => {
                out.push(self.zeros(address.clone(), ty)?);
                self.fields(ty)
                    .iter()
                    .try_for_each(|field| self.default_member(&address, ty, field, out))?;
            }
            None => {
                return self
                    .fail(format!("no constructor of `{}` takes these arguments", self.spell(ty)));
            }
        }
        self.mark_class(address, ty, out);
        Ok(())
    }

    pub(super) fn construct_temporary(&mut self, ty: Ty, arguments: Vec<Operand>) -> Read<Operand> {
        let (address, mut statements) = (self.new_object(ty)?, Vec::new());
        self.construct(address.clone(), ty, arguments, &mut statements)?;
        Ok(Operand::value(address.after(statements), ty))
    }

    pub(super) fn copy(&mut self, to: Expr, from: Expr, ty: Ty) -> Read<Statement> {
        let size = Expr::constant(Type::SIZE, Value::Int(self.size_of(ty)?.into()));
        Ok(Statement::Do(Intrinsic::Copy.call(vec![to, from, size])))
    }

    fn zeros(&mut self, address: Expr, ty: Ty) -> Read<Statement> {
        let size = Expr::constant(Type::SIZE, Value::Int(self.size_of(ty)?.into()));
        let byte = Expr::zero(Intrinsic::Fill.signature().0.swap_remove(1));
        Ok(Statement::Do(Intrinsic::Fill.call(vec![address, byte, size])))
    }
}

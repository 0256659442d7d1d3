//! Declarations within a function.

use machdesc_c::types::Kind as CKind;
use smol_str::SmolStr;

use super::declarators::Declarator;
use super::operand::Operand;
use super::scope::Entity;
use super::specifiers::Specifiers;
use super::{Read, Reader, Ty};
use crate::fragments::ir::{Expr, Kind, Statement, Static, StaticId, Type};

impl Reader<'_> {
    /// A declaration without its `;`. Gives the last variable that it declares.
    pub(super) fn local_declaration(&mut self, out: &mut Vec<Statement>) -> Read<Operand> {
        let (specifiers, mut last) = (self.specifiers()?, Operand::nothing(Vec::new()));
        while self.peek(0) != ";" {
            let declarator = self.declarator(specifiers.ty.unwrap_or(Ty::VOID))?;
            let Some(name) = declarator.name.clone() else { return self.unexpected() };
            if specifiers.is_typedef {
                self.typedef(name, declarator.ty);
            } else if specifiers.is_extern || matches!(self.kind(declarator.ty), CKind::Function(_))
            {
                self.outer_name(specifiers, declarator)?;
            } else {
                let ty = if specifiers.is_constexpr {
                    self.constant_type(declarator.ty)
                } else {
                    declarator.ty
                };
                last = if specifiers.is_static {
                    self.local_static(&name, ty, out)?
                } else {
                    self.local_variable(&name, ty, out)?
                };
                let is_fixed = specifiers.is_static || last.expr.value().is_some();
                self.declare(
                    name,
                    if is_fixed {
                        Entity::Constant(last.clone())
                    } else {
                        Entity::Local(last.clone(), self.body.number)
                    },
                );
            }
            if !self.eat(",") {
                break;
            }
        }
        Ok(last)
    }

    /// A function or an `extern` variable that is declared within a block.
    fn outer_name(&mut self, specifiers: Specifiers, mut declarator: Declarator) -> Read<()> {
        if !self.symbols.is_whole {
            return self.fail("it declares an external name");
        }
        declarator.owner = Some(super::ScopeId::GLOBAL);
        if matches!(self.kind(declarator.ty), CKind::Function(_)) {
            let id = self.function_declaration(specifiers, declarator)?;
            self.add_function(id);
        } else {
            self.declare_variable(specifiers, declarator, self.since(self.at.start));
        }
        Ok(())
    }

    fn local_variable(
        &mut self,
        name: &SmolStr,
        ty: Ty,
        out: &mut Vec<Statement>,
    ) -> Read<Operand> {
        let (ty, value) = self.completed_type(ty)?;
        if value.is_some() || !self.is_aggregate(ty) {
            return self.new_variable(name, ty, value, out);
        }
        let object = Operand::place(self.new_object(ty)?, ty);
        let name = self.class(ty).map(|class| format!("~{}", class.name)).unwrap_or_default();
        let destructor = self
            .methods(&object, &name)
            .pop()
            .filter(|_| self.class(ty).is_some_and(|it| it.fault.is_some() && it.bases.is_empty()));
        // Only the block that declares an object directly can see to its end.
        let destructor = destructor.filter(|_| self.body.is_in_block);
        let fault = destructor.and_then(|_| self.class(ty)?.fault.take());
        let made = self.initializer(object.expr.clone(), ty, out);
        if let Some(destructor) = destructor {
            self.with_class(ty, |class| class.fault = fault);
            let call = self.call_declared(destructor, Some(object.clone()), Vec::new())?;
            self.body.to_destroy.push(Statement::Do(call.expr));
        }
        made.map(|()| object)
    }

    /// A local that starts as `value`.
    pub(super) fn new_variable(
        &mut self,
        name: &SmolStr,
        ty: Ty,
        value: Option<Operand>,
        out: &mut Vec<Statement>,
    ) -> Read<Operand> {
        if let (Some(value), true) = (&value, self.is_aggregate(ty)) {
            let address = self.new_object(ty)?;
            self.initialize(address.clone(), ty, value.clone(), out)?;
            return Ok(Operand::place(address, ty));
        }
        let held = self.held_as(ty)?;
        if held == Type::Void || value.is_none() && self.is_record(ty) {
            return self.fail(format!("it declares a variable of `{}`", self.spell(ty)));
        }
        let value = value.map(|value| self.convert(value, ty)).transpose()?;
        if let Some(constant) =
            value.clone().filter(|it| it.value().is_some() && self.is_constant(ty))
        {
            return Ok(Operand::value(constant, ty));
        }
        let (id, local) = self.new_local(name.clone(), held, None);
        out.push(Statement::Let(id, value));
        match self.referent(ty) {
            Some(referent) => self.object_at(local, referent),
            None => Ok(Operand::place(local, ty)),
        }
    }

    fn local_static(&mut self, name: &SmolStr, ty: Ty, out: &mut Vec<Statement>) -> Read<Operand> {
        let (variable, mut rest) = self.static_variable(name, ty, &mut |_, _| {})?;
        if !rest.is_empty() {
            // If its value is an expression, a new function makes it anew.
            let holds_rtl =
                self.program.statics.last().is_some_and(|it| !it.expressions.is_empty())
                    || variable.expr.ty == Type::Rtx;
            let expressions = if holds_rtl { vec![(0, 1)] } else { Vec::new() };
            self.program.statics.push(Static {
                name: format!("{name}_is_set").into(),
                size: 1,
                expressions,
                ..Static::default()
            });
            let is_set =
                Expr::new(Type::Ptr, Kind::Static(StaticId::new(self.program.statics.len() - 1)))
                    .load(Type::Bool);
            rest.push(Statement::Assign(is_set.clone(), Expr::truth(true)));
            out.push(Statement::If(self.build.not(is_set), rest, Vec::new()));
        }
        Ok(variable)
    }
}

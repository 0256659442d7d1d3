//! The types that specifiers and declarators spell.

use std::rc::Rc;

use machdesc_c::ast::{
    self, BaseType, Declaration, Declarator, Derived, Name, Parameters, Qualifiers, Rank, Sign,
    Specifiers, TypeName, TypeOrExpr,
};
use machdesc_c::fold::IntegerType;
use machdesc_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::{Binding, Front, Lowered, defined_twice};
use crate::tree::{Kind, MAX_SIZE, Member, Record, Signature, Type, unsupported};

impl Front {
    pub(super) fn type_name(&mut self, name: &TypeName) -> Lowered<Type> {
        let base = self.base_type(&name.specifiers)?;
        let ty = self.derive(base, &name.derived, name.span)?;
        let alignment = self.common_attributes(&name.specifiers)?.alignment;
        Ok(alignment.map_or(ty, |bytes| self.types.aligned(ty, bytes)))
    }

    /// The type of the operand of `sizeof` or `typeof`, which is not evaluated.
    pub(super) fn type_of(&mut self, operand: &TypeOrExpr) -> Lowered<Type> {
        match operand {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => self.expression(expr).map(|tree| self.ty(tree)),
        }
    }

    pub(super) fn integer_type(&mut self, rank: Rank, sign: Sign, span: Span) -> Lowered<Type> {
        Ok(self.types.get(match (rank, sign) {
            (Rank::LongLong, _) => return Err(unsupported(span, "`long long`")),
            (Rank::Short | Rank::Int | Rank::Long, Sign::Plain) => {
                Kind::Integer(rank, Sign::Signed)
            }
            _ => Kind::Integer(rank, sign),
        }))
    }

    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> Lowered<Type> {
        let span = specifiers.span;
        let ty = match &specifiers.base {
            _ if specifiers.is_thread_local => return Err(unsupported(span, "`thread_local`")),
            BaseType::Implicit => Type::INT,
            BaseType::Void => Type::VOID,
            BaseType::Bool => Type::BOOL,
            &BaseType::Integer(rank, sign) => self.integer_type(rank, sign, span)?,
            BaseType::OtherArithmetic(words) if words.contains("omplex") => {
                return Err(unsupported(span, "a complex type"));
            }
            BaseType::OtherArithmetic(words) if words.contains("128") => {
                return Err(unsupported(span, "`__int128`"));
            }
            BaseType::OtherArithmetic(words) => {
                return Err(unsupported(span, format!("`{words}`")));
            }
            BaseType::Inferred => return Err(unsupported(span, "an inferred type")),
            BaseType::Named(name) => match self.lookup(&name.text) {
                Some(Binding::Typedef(ty)) => ty,
                _ => {
                    return Err(Diagnostic::error(
                        name.span,
                        format!("`{}` is not a type", name.text),
                    ));
                }
            },
            BaseType::Record(record) => self.record(record, span)?,
            BaseType::Enum(enumeration) => self.enumeration(enumeration, span)?,
            BaseType::TypeOf { operand, is_unqualified } => {
                let ty = self.type_of(operand)?;
                if *is_unqualified { self.types.unqualified(ty) } else { ty }
            }
        };
        self.qualify(ty, specifiers.qualifiers, span)
    }

    fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Lowered<Type> {
        match qualifiers.is_atomic {
            true => Err(unsupported(span, "`_Atomic`")),
            false => Ok(self.types.qualified(ty, qualifiers)),
        }
    }

    pub(super) fn derive(&mut self, base: Type, steps: &[Derived], span: Span) -> Lowered<Type> {
        steps.iter().try_fold(base, |ty, step| match step {
            Derived::Pointer(qualifiers) => {
                let pointer = self.types.pointer_to(ty);
                self.qualify(pointer, *qualifiers, span)
            }
            Derived::Array(None) => self.array(ty, None, span),
            Derived::Array(Some(length)) => {
                let is_local = !self.block_scopes.is_empty();
                let length = self.constant(length).map_err(|error| match is_local {
                    true => error.with_note("arrays of variable length are not supported"),
                    false => error,
                })?;
                self.array(ty, Some(length), span)
            }
            Derived::Function(parameters) => {
                self.scoped(|it| it.function_type(ty, parameters, span))
            }
            Derived::Reference => Err(unsupported(span, "a reference")),
        })
    }

    pub(super) fn array(
        &mut self,
        element: Type,
        length: Option<i64>,
        span: Span,
    ) -> Lowered<Type> {
        let size = i64::from(self.size_of(element, span)?);
        match length {
            Some(..0) => Err(Diagnostic::error(span, "the length of this array is negative")),
            Some(length) if length.saturating_mul(size) > MAX_SIZE.into() => {
                Err(Diagnostic::error(span, "this array is too large"))
            }
            _ => Ok(self.types.get(Kind::Array(element, length.map(|it| it as u32)))),
        }
    }

    fn function_type(
        &mut self,
        result: Type,
        parameters: &Parameters,
        span: Span,
    ) -> Lowered<Type> {
        if let Kind::Array(..) | Kind::Function(_) = self.types.kind(result) {
            let message = format!("a function cannot return `{}`", self.types.name(result));
            return Err(Diagnostic::error(span, message));
        }
        let result = self.types.unqualified(result);
        let mut signature = Signature { result, parameters: None, is_variadic: false };
        if let Parameters::Prototype { list, is_variadic } = parameters {
            let mut types = Vec::new();
            for (specifiers, declarator) in list {
                let base = self.base_type(specifiers)?;
                self.common_attributes(specifiers)?;
                let ty = self.parameter_type(base, declarator)?;
                // A later parameter can name this one, as in `sizeof`.
                if let Some(name) = &declarator.name {
                    let local = self.new_local(Some(name), ty);
                    self.bind(name, Binding::Local(local))?;
                }
                types.push(ty);
            }
            // `(void)`, through a typedef.
            if types == [Type::VOID] {
                types.clear();
            }
            signature = Signature { result, parameters: Some(types), is_variadic: *is_variadic };
        }
        Ok(self.types.get(Kind::Function(Rc::new(signature))))
    }

    /// An array or a function is passed as a pointer.
    pub(super) fn parameter_type(&mut self, base: Type, declarator: &Declarator) -> Lowered<Type> {
        self.attributes(Attributes::default(), &declarator.attributes)?;
        let ty = self.derive(base, &declarator.derived, declarator.span)?;
        Ok(match *self.types.kind(ty) {
            Kind::Array(element, _) => self.types.pointer_to(element),
            Kind::Function(_) => self.types.pointer_to(ty),
            _ => ty,
        })
    }

    /// The type that `tag` has in the innermost scope, or with `anywhere` in any.
    fn tagged(&self, tag: &Name, anywhere: bool, is_union: Option<bool>) -> Lowered<Option<Type>> {
        let mut scopes = self.scopes().take(if anywhere { usize::MAX } else { 1 });
        match scopes.find_map(|scope| scope.tags.get(&tag.text).copied()) {
            Some(ty) if self.types.record(ty).map(|it| it.is_union) != is_union => {
                Err(Diagnostic::error(
                    tag.span,
                    format!("`{}` is the tag of another kind of type", tag.text),
                ))
            }
            found => Ok(found),
        }
    }

    /// The struct or union that `record` names, which is declared here if it is not found.
    pub(super) fn declare_record(&mut self, record: &ast::Record, anywhere: bool) -> Lowered<Type> {
        let (is_union, tag) = (record.is_union, record.tag.as_ref());
        if let Some(ty) =
            tag.map(|tag| self.tagged(tag, anywhere, Some(is_union))).transpose()?.flatten()
        {
            return Ok(ty);
        }
        let tag = tag.map(|tag| tag.text.clone());
        let ty = self.types.new_record(Record { is_union, tag: tag.clone(), layout: None });
        self.scope().tags.extend(tag.map(|tag| (tag, ty)));
        Ok(ty)
    }

    fn record(&mut self, record: &ast::Record, span: Span) -> Lowered<Type> {
        let ty = self.declare_record(record, record.members.is_none())?;
        let attributes = self.attributes(Attributes::default(), &record.attributes)?;
        let Some(declared) = &record.members else { return Ok(ty) };
        let mut members = Vec::new();
        for member in declared {
            match member {
                ast::Member::Fields(fields) => {
                    self.members(fields, attributes.is_packed, &mut members)?
                }
                ast::Member::StaticAssert(assertion) => self.static_assert(assertion)?,
            }
        }
        let mut seen = FxHashMap::default();
        for (index, &Member { ref name, ty, span, .. }) in members.iter().enumerate() {
            if index + 1 < members.len() || !matches!(self.types.kind(ty), Kind::Array(..)) {
                self.size_of(ty, span)?;
            }
            if let Some(text) = name.clone()
                && let Some(first) = seen.insert(name, span)
            {
                return Err(defined_twice(&Name { text, span }, first));
            }
        }
        if self.types.size(ty).is_some() {
            let span = record.tag.as_ref().map_or(span, |tag| tag.span);
            return Err(Diagnostic::error(
                span,
                format!("`{}` is defined twice", self.types.name(ty)),
            ));
        }
        let layout =
            self.types.lay_out(&members, record.is_union, attributes.alignment.unwrap_or(1))?;
        self.types.complete_record(ty, layout);
        Ok(ty)
    }

    fn members(
        &mut self,
        fields: &Declaration,
        is_packed: bool,
        out: &mut Vec<Member>,
    ) -> Lowered<()> {
        let base = self.base_type(&fields.specifiers)?;
        let mut common = self.common_attributes(&fields.specifiers)?;
        common.is_packed |= is_packed;
        let is_anonymous =
            matches!(&fields.specifiers.base, BaseType::Record(it) if it.tag.is_none());
        if fields.declarators.is_empty() && is_anonymous {
            let Attributes { is_packed, alignment, .. } = common;
            out.push(Member {
                name: None,
                ty: base,
                width: None,
                is_packed,
                alignment,
                span: fields.span,
            });
        }
        for declarator in &fields.declarators {
            let (name, span) =
                (declarator.name.as_ref().map(|it| it.text.clone()), declarator.span);
            let ty = self.derive(base, &declarator.derived, span)?;
            let Attributes { is_packed, alignment, .. } =
                self.attributes(common.clone(), &declarator.attributes)?;
            let width = declarator
                .width
                .as_ref()
                .map(|it| self.width(it, ty, name.is_some()))
                .transpose()?;
            out.push(Member { name, ty, width, is_packed, alignment, span });
        }
        Ok(())
    }

    fn width(&mut self, expr: &ast::Expr, ty: Type, has_name: bool) -> Lowered<u32> {
        let (width, name) = (self.constant(expr)?, self.types.name(ty));
        let message = match self.types.scalar(ty).filter(|_| self.types.is_integer(ty)) {
            Some(it) if (has_name.into()..=it.bits.into()).contains(&width) => {
                return Ok(width as u32);
            }
            Some(_) => format!("a bit-field of type `{name}` cannot have {width} bits"),
            None => format!("a bit-field cannot have the type `{name}`"),
        };
        Err(Diagnostic::error(expr.span, message))
    }

    /// As in GCC, an enum is unsigned unless it has a negative value.
    fn enumeration(&mut self, enumeration: &ast::Enum, span: Span) -> Lowered<Type> {
        let is_packed = self.attributes(Attributes::default(), &enumeration.attributes)?.is_packed;
        let fixed = enumeration.underlying.as_ref().map(|it| self.type_name(it)).transpose()?;
        let Some(enumerators) = &enumeration.enumerators else {
            let known =
                enumeration.tag.as_ref().map(|tag| self.tagged(tag, true, None)).transpose()?;
            let ty = known.flatten().or(fixed);
            return ty
                .ok_or_else(|| unsupported(span, "an enum that is used before its definition"));
        };
        let (mut next, mut least, mut most) = (0, 0, 0);
        for (name, value) in enumerators {
            let value = value.as_ref().map_or(Ok(next), |expr| self.constant(expr))?;
            let ty = fixed.unwrap_or(if i32::try_from(value).is_ok() {
                Type::INT
            } else {
                Type::UNSIGNED
            });
            self.bind(name, Binding::Enumerator(value, ty))?;
            (next, least, most) = (value + 1, value.min(least), value.max(most));
        }
        let holds =
            |it: &IntegerType| [least, most].iter().all(|&end| it.range().contains(&end.into()));
        let ty = match fixed {
            Some(ty) => self.types.scalar(ty).filter(holds).map(|_| ty),
            None => {
                let widths = if is_packed { &[8, 16, 32][..] } else { &[32] };
                let mut candidates =
                    widths.iter().map(|&bits| IntegerType { bits, is_signed: least < 0 });
                candidates.find(holds).map(|it| self.types.like(it))
            }
        };
        let ty = ty.ok_or_else(|| {
            Diagnostic::error(span, "the values of this enum do not fit its type")
        })?;
        self.scope().tags.extend(enumeration.tag.iter().map(|tag| (tag.text.clone(), ty)));
        Ok(ty)
    }
}

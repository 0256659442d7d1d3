//! Declarations, declarators and initializers.

use super::{Dialect, Parsed, Parser};
use crate::ast::{
    Attribute, AttributeSyntax, Declaration, Declarator, Definition, Derived, Designator,
    Initializer, Name, Parameters, Storage, TypeName,
};

impl Parser<'_> {
    /// A declaration with its `;`, or the definition of a function.
    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        let declaration = self.open_declaration()?;
        if !matches!(
            declaration.declarators.last(),
            Some(Declarator { definition: Some(Definition::Body { .. }), .. })
        ) {
            self.expect(";")?;
        }
        Ok(declaration)
    }

    /// A declaration up to its `;`.
    pub(super) fn open_declaration(&mut self) -> Parsed<Declaration> {
        let (start, specifiers) = (self.at, self.specifiers()?);
        let mut declarators = Vec::new();
        while self.peek(0) != ";" || !declarators.is_empty() {
            let mut declarator = self.declarator(self.dialect == Dialect::C)?;
            let name = declarator.name.as_ref().ok_or_else(|| self.expected("a name"))?;
            self.declare(name, specifiers.storage == Some(Storage::Typedef));
            declarator.definition = self.definition(&declarator)?;
            let is_function = matches!(declarator.definition, Some(Definition::Body { .. }));
            declarators.push(declarator);
            if is_function || !self.eat(",") {
                break;
            }
        }
        Ok(Declaration { specifiers, declarators, span: self.span_from(start) })
    }

    fn definition(&mut self, declarator: &Declarator) -> Parsed<Option<Definition>> {
        let is_cpp = self.dialect == Dialect::Cpp;
        Ok(Some(match (declarator.derived.last(), self.peek(0)) {
            (_, "=") => {
                self.at += 1;
                Definition::Initializer(self.initializer()?)
            }
            (Some(Derived::Function(parameters)), next) if next == "{" || self.starts_type() => {
                self.scoped(|parser| parser.function_body(parameters))?
            }
            (_, "{") if is_cpp => Definition::Initializer(self.initializer()?),
            (_, "(") if is_cpp => Definition::Constructor(self.arguments()?),
            _ => return Ok(None),
        }))
    }

    fn function_body(&mut self, declared: &Parameters) -> Parsed<Definition> {
        let mut parameters = Vec::new();
        match declared {
            Parameters::Prototype { list, .. } => {
                list.iter()
                    .filter_map(|(_, it)| it.name.as_ref())
                    .for_each(|name| self.declare(name, false));
            }
            Parameters::Names(_) => {
                while self.peek(0) != "{" {
                    parameters.push(self.declaration()?);
                }
            }
        }
        Ok(Definition::Body { parameters, statements: self.block()? })
    }

    pub(super) fn member_declaration(&mut self) -> Parsed<Declaration> {
        if !self.starts_declaration() {
            return Err(self.expected("the type of a member"));
        }
        let (start, specifiers) = (self.at, self.specifiers()?);
        let mut declarators = Vec::new();
        while !matches!(self.peek(0), ";" | "}") {
            let mut declarator = self.declarator(true)?;
            if self.eat(":") {
                declarator.width = Some(self.conditional()?);
                self.attributes(&mut declarator.attributes)?;
            }
            declarators.push(declarator);
            if !self.eat(",") {
                break;
            }
        }
        if self.peek(0) != "}" {
            self.expect(";")?;
        }
        Ok(Declaration { specifiers, declarators, span: self.span_from(start) })
    }

    /// A type without a declarator.
    pub(super) fn simple_type(&mut self) -> Parsed<TypeName> {
        if !self.starts_type() {
            return Err(self.expected("a type"));
        }
        let specifiers = self.specifiers()?;
        Ok(TypeName { span: specifiers.span, specifiers, derived: Vec::new() })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        let (start, mut ty) = (self.at, self.simple_type()?);
        let declarator = self.declarator(true)?;
        if let Some(name) = declarator.name {
            return Err(machdesc_source::Diagnostic::error(
                name.span,
                format!("unexpected `{}` in a type", name.text),
            ));
        }
        ty.specifiers.attributes.extend(declarator.attributes);
        Ok(TypeName { derived: declarator.derived, span: self.span_from(start), ..ty })
    }

    /// A declarator, with or without a name. In C++, `name (…)` in a block gives constructor
    /// arguments: `takes_parameters` is false there.
    fn declarator(&mut self, takes_parameters: bool) -> Parsed<Declarator> {
        let start = self.at;
        let (mut derived, mut attributes) = (Vec::new(), Vec::new());
        self.attributes(&mut attributes)?;
        let depth = self.depth;
        loop {
            derived.push(match self.peek(0) {
                "*" => {
                    self.at += 1;
                    Derived::Pointer(self.qualifiers(&mut attributes)?)
                }
                "&" if self.dialect == Dialect::Cpp && self.eat("&") => Derived::Reference,
                _ => break,
            });
            self.deepen()?;
        }
        let (mut name, mut inner) = (None, Vec::new());
        if self.is_name_at(0) {
            name = Some(self.name()?);
        } else if self.starts_inner_declarator() {
            let declarator = self.parenthesized(|parser| parser.declarator(true))?;
            (name, inner) = (declarator.name, declarator.derived);
            attributes.extend(declarator.attributes);
        }
        let suffixes = self.suffixes(takes_parameters || !inner.is_empty(), &mut attributes)?;
        self.depth = depth;
        derived.extend(suffixes.into_iter().rev().chain(inner));
        Ok(Declarator {
            name,
            derived,
            attributes,
            width: None,
            definition: None,
            span: self.span_from(start),
        })
    }

    fn starts_inner_declarator(&mut self) -> bool {
        let start = self.at;
        let starts = self.eat("(")
            && self.attributes(&mut Vec::new()).is_ok()
            && (matches!(self.peek(0), "*" | "(" | "[")
                || (self.is_name_at(0) && !self.starts_type()));
        self.at = start;
        starts
    }

    fn suffixes(
        &mut self,
        takes_parameters: bool,
        attributes: &mut Vec<Attribute>,
    ) -> Parsed<Vec<Derived>> {
        let mut suffixes = Vec::new();
        loop {
            self.attributes(attributes)?;
            match self.peek(0) {
                "[" => {
                    self.at += 1;
                    self.eat("static");
                    self.qualifiers(attributes)?;
                    self.eat("static");
                    self.at += usize::from(self.peek(0) == "*" && self.peek(1) == "]");
                    let length = if self.peek(0) == "]" {
                        None
                    } else {
                        Some(self.nested(Self::assignment)?)
                    };
                    self.expect("]")?;
                    suffixes.push(Derived::Array(length));
                }
                "(" if takes_parameters => {
                    self.at += 1;
                    suffixes.push(Derived::Function(self.scoped(Self::parameters)?));
                }
                "asm" | "__asm" | "__asm__" => {
                    self.at += 1;
                    let name = Name { text: "asm".into(), span: self.span_from(self.at - 1) };
                    attributes.push(Attribute {
                        syntax: AttributeSyntax::Compiler,
                        name,
                        arguments: self.group()?.to_vec(),
                    });
                }
                _ => return Ok(suffixes),
            }
            self.deepen()?;
        }
    }

    /// What follows the `(` of a function.
    fn parameters(&mut self) -> Parsed<Parameters> {
        if self.peek(0) == "void" && self.peek(1) == ")" {
            self.at += 2;
            return Ok(Parameters::Prototype { list: Vec::new(), is_variadic: false });
        }
        if self.peek(0) != "..." && !self.starts_declaration() {
            return self.list(")", Self::name).map(Parameters::Names);
        }
        let mut is_variadic = false;
        let list = self.list(")", |parser| {
            if parser.peek(1) == ")" && parser.eat("...") {
                is_variadic = true;
                return Ok(None);
            }
            let (specifiers, declarator) = (parser.specifiers()?, parser.declarator(true)?);
            declarator.name.iter().for_each(|name| parser.declare(name, false));
            Ok(Some((specifiers, declarator)))
        })?;
        Ok(Parameters::Prototype { list: list.into_iter().flatten().collect(), is_variadic })
    }

    pub(super) fn initializer(&mut self) -> Parsed<Initializer> {
        let start = self.at;
        if !self.eat("{") {
            return self.nested(Self::assignment).map(Initializer::Expr);
        }
        let elements = self.list("}", |parser| {
            let mut designators = parser.designators()?;
            if !designators.is_empty() {
                parser.eat("=");
            } else if parser.peek(1) == ":" && parser.is_name_at(0) {
                designators.push(Designator::Field(parser.name()?));
                parser.at += 1;
            }
            Ok((designators, parser.nested(Self::initializer)?))
        })?;
        Ok(Initializer::List(elements, self.span_from(start)))
    }

    pub(super) fn designators(&mut self) -> Parsed<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            designators.push(if self.eat(".") {
                Designator::Field(self.name()?)
            } else if self.eat("[") {
                let low = self.nested(Self::conditional)?;
                let high =
                    if self.eat("...") { Some(self.nested(Self::conditional)?) } else { None };
                self.expect("]")?;
                Designator::Index(low, high)
            } else {
                return Ok(designators);
            });
        }
    }
}

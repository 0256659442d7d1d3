//! Calls: of the vocabulary, of what the description defines, and of hooks.

use machdesc_c::ast::{self, BinaryOp, ExprKind, UnaryOp};
use machdesc_c::header::{Signature, Symbol, Type as CType};
use machdesc_c::parse::{Dialect, Parser};
use machdesc_rt::{Code, ModeId};
use machdesc_source::Span;

use super::Lowerer;
use super::expressions::sequence;
use crate::fragments::externals::Hook;
use crate::fragments::ir::{Callee, Expr, HookId, Input, Kind, OverloadId, Statement, Type, Value};
use crate::fragments::{Subset, vocabulary};

/// What is written as a call or a name and is lowered by a rule of its own.
pub(crate) const SPECIAL_FORMS: &[&str] = &[
    "DONE",
    "FAIL",
    "gcc_unreachable",
    "abort",
    "sprintf",
    "snprintf",
    "strcpy",
    "strcat",
    "fputs",
    "fprintf",
    "RTX_CODE",
];

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: &ast::Expr, written: &[ast::Expr]) -> Expr {
        if let ExprKind::Name(name) = &callee.kind
            && let Some(special) = self.special_form(name, written)
        {
            return special;
        }
        let arguments: Vec<Expr> = written.iter().map(|it| self.value(it)).collect();
        let pointer = match &callee.kind {
            ExprKind::Dereference(pointer) => pointer,
            _ => callee,
        };
        if let Some(path) = self.path(pointer)
            && let CType::Pointer { to, .. } = self.resolved(&path.ty)
            && let CType::Function(signature) = self.resolved(to).clone()
        {
            return self.call_hook(&path.name, [(&*signature, path.span)].into_iter(), arguments);
        }
        match &callee.kind {
            ExprKind::Name(name) | ExprKind::Template(name, _)
                if self.local_named(name).is_none() =>
            {
                self.call_named(name, arguments)
            }
            ExprKind::Member { base, name, .. } => {
                let base = self.value(base);
                self.method(base, &name.text, arguments)
            }
            _ => match self.value(callee) {
                code if code.ty == Type::Insn => self.generate(code, arguments),
                other => {
                    Expr::opaque(other.obstacle().unwrap_or("it calls through a pointer".into()))
                }
            },
        }
    }

    /// The call of the function that a bypass names, with the two insns.
    pub(super) fn guard(&mut self, function: &ast::Expr) -> Expr {
        let ExprKind::Name(name) = &function.kind else { return Expr::opaque("it is not a name") };
        let insns = vec![self.input(Input::Insn), self.input(Input::Op)];
        if self.headers.declarations.symbol(name).is_some() {
            return self.call_named(name, insns);
        }
        // Its use gives its type, so it needs no header.
        let insn = |name: &str| machdesc_c::header::Parameter {
            name: Some(name.into()),
            ty: CType::Named("rtx".into()),
            default: None,
        };
        let signature = Signature {
            result: CType::Bool,
            parameters: vec![insn("producer"), insn("consumer")],
            is_variadic: false,
        };
        self.call_hook(name, [(&signature, Span::NONE)].into_iter(), insns)
    }

    /// A call of the function `name` that serves only to declare it as a hook.
    pub(super) fn mention(&mut self, name: &str) -> Option<Expr> {
        let Symbol::Functions(overloads) = self.headers.declarations.symbol(name)? else {
            return None;
        };
        let function = overloads.first()?;
        let zero = |ty: Type| Expr::constant(ty.clone(), Value::zero(&ty));
        let arguments = function
            .signature
            .parameters
            .iter()
            .map(|it| zero(self.parameter_type(&it.ty)))
            .collect();
        Some(self.call_hook(name, [(&*function.signature, function.span)].into_iter(), arguments))
            .filter(Expr::is_understood)
    }

    fn special_form(&mut self, name: &str, written: &[ast::Expr]) -> Option<Expr> {
        let is_assembly =
            |file: &ast::Expr| matches!(&file.kind, ExprKind::Name(name) if name == "asm_out_file");
        let statements = match (name, written) {
            ("gcc_unreachable" | "abort", []) => vec![Statement::Unreachable],
            ("gcc_assert", [test]) => match self.test(test) {
                test if test.value() == Some(&Value::Bool(false)) => vec![Statement::Unreachable],
                // GCC can be built not to check these, so one that is not understood may go.
                test if test.value().is_some() || !test.is_understood() => Vec::new(),
                test => return Some(self.build.word(name, vec![test])),
            },
            ("sprintf", [buffer, format @ ..]) | ("snprintf", [buffer, _, format @ ..]) => {
                let text = self.formatted(format);
                vec![self.fill(buffer, text)]
            }
            ("strcpy", [buffer, text]) => {
                let text = self.value(text);
                vec![self.fill(buffer, text)]
            }
            ("strcat", [buffer, text]) => {
                let both = Expr::constant(Type::Text, Value::Text("%s%s".into()));
                let text =
                    self.build.word("format", vec![both, self.value(buffer), self.value(text)]);
                vec![self.fill(buffer, text)]
            }
            ("fputs", [text, file]) if is_assembly(file) => {
                return Some(self.build.word("output_text", vec![self.value(text)]));
            }
            ("fprintf", [file, format @ ..]) if is_assembly(file) => {
                return Some(self.build.word("output_text", vec![self.formatted(format)]));
            }
            ("std::swap", [a, b]) => {
                let (a, b) = (self.expression(a), self.expression(b));
                let saved = self.new_local("saved".into(), a.ty.clone(), None);
                if !a.ty.is_plain() && a.ty != Type::Text || a.has_effects() || b.has_effects() {
                    return Some(Expr::opaque("it swaps objects"));
                }
                vec![
                    Statement::Let(saved, Some(a.clone())),
                    self.assign(a, b.clone()),
                    self.assign(b, self.local(saved)),
                ]
            }
            // These three are how simple Rust is written as C.
            ("__rust_not", [operand]) => {
                let operand = self.value(operand);
                let op = if matches!(operand.ty, Type::Int(_)) {
                    UnaryOp::Complement
                } else {
                    UnaryOp::Not
                };
                return Some(self.build.unary(op, operand));
            }
            ("__rust_bits", [ast::Expr { kind: ExprKind::Binary(op, a, b), .. }]) => {
                let (a, b) = (self.value(a), self.value(b));
                let is_truth = a.ty == Type::Bool;
                let result = self.build.binary(*op, a, b);
                return Some(if is_truth { self.build.test(result) } else { result });
            }
            ("__rust_value", [operand]) => {
                let value = self.value(operand);
                return Some(if matches!(value.ty, Type::Int(_)) {
                    self.build.convert(value, &Type::LONG)
                } else {
                    value
                });
            }
            _ => return None,
        };
        Some(sequence(statements, Expr::nothing()))
    }

    fn formatted(&mut self, written: &[ast::Expr]) -> Expr {
        self.build.word("format", written.iter().map(|it| self.value(it)).collect())
    }

    fn fill(&mut self, buffer: &ast::Expr, text: Expr) -> Statement {
        match self.expression(buffer) {
            buffer if self.is_buffer(&buffer) => self.assign(buffer, text),
            _ => Statement::Do(Expr::opaque("it writes through a pointer to characters")),
        }
    }

    fn is_buffer(&self, expr: &Expr) -> bool {
        matches!(expr.kind, Kind::Local(id) if self.buffers.contains(&id))
    }

    fn method(&mut self, base: Expr, name: &str, arguments: Vec<Expr>) -> Expr {
        let build = self.build;
        let (holds, value) = match (name, &base.ty) {
            ("to_constant", Type::Int(_)) => return base,
            ("to_constant", Type::Poly) => {
                let is_narrow = matches!(base.kind, Kind::Call(Callee::Word(word), _) if word.name.starts_with("GET_MODE_"));
                self.is_loose |= !is_narrow;
                return build.convert(base, &Type::INT);
            }
            ("require" | "else_void", Type::Mode) => return base,
            ("is_constant", Type::Poly | Type::Int(_)) => {
                (build.word(name, vec![base.clone()]), base)
            }
            ("exists", Type::Mode) => {
                (build.binary(BinaryOp::NotEqual, base.clone(), build.mode(ModeId::VOID)), base)
            }
            _ => {
                return Expr::opaque(
                    base.obstacle().unwrap_or(format!("it calls the method `{name}`")),
                );
            }
        };
        match arguments.into_iter().next().map(|it| it.kind) {
            None => holds,
            Some(Kind::Address(place)) if !value.has_effects() => {
                let store = sequence(vec![self.assign(*place, value)], Expr::truth(true));
                build.binary(BinaryOp::And, holds, store)
            }
            Some(_) => Expr::opaque(format!("it calls the method `{name}`")),
        }
    }

    /// A word that came after the first release must not take a method out of `Hooks`.
    fn knows_word(&self, name: &str) -> bool {
        self.subset == Subset::Whole
            || !matches!(name, "gen_rtx_fmt_s" | "rtx_format_of" | "template_at_opcode")
    }

    pub(super) fn call_named(&mut self, name: &str, mut arguments: Vec<Expr>) -> Expr {
        let (build, port) = (self.build, self.port);
        self.is_loose |= matches!(name, "__abs" | "strlen" | "strcmp");
        let name = if name == "__abs" { "abs_hwi" } else { name };
        let word = vocabulary::word(name).filter(|_| self.knows_word(name));
        // Only a header's function of the same name could use the arguments again.
        if word.is_some() && self.headers.declarations.symbol(name).is_none() {
            return build.word(name, arguments);
        }
        if let Some(call) = word.and_then(|word| build.call_word(word, arguments.clone())) {
            return call;
        }
        if let Some(&callee) = port.functions.get(name) {
            let (parameters, result): (&[Type], _) = match callee {
                Callee::Predicate(_) => (&[Type::Rtx, Type::Mode], Type::Bool),
                Callee::Constraint(_) => (&[Type::Rtx], Type::Bool),
                _ => (&[Type::Rtx], Type::INT),
            };
            arguments.extend(arguments.is_empty().then(|| Expr::constant(Type::Null, Value::Null)));
            let call = build
                .arguments(parameters, arguments)
                .map(|it| Expr::new(result, Kind::Call(callee, it)));
            return call.unwrap_or_else(|| {
                Expr::opaque(format!("`{name}` does not take these arguments"))
            });
        }
        let code =
            name.strip_prefix("gen_rtx_").and_then(|code| Code::from_name(&code.to_lowercase()));
        if let Some(code) = code.filter(|_| word.is_none()) {
            arguments.insert(0, Expr::constant(Type::Code, Value::Code(code)));
            let maker = format!("gen_rtx_fmt_{}", code.format().replace('u', "e"));
            if !self.knows_word(&maker) {
                return Expr::opaque(format!("`{maker}` does not take these arguments"));
            }
            return build.word(&maker, arguments);
        }
        for (prefix, generates) in
            [("gen_", true), ("maybe_gen_", true), ("code_for_", false), ("maybe_code_for_", false)]
        {
            let Some(pattern) = name.strip_prefix(prefix) else { continue };
            let takes_iterators = arguments.first().is_some_and(|first| first.ty != Type::Rtx);
            if let Some(index) = port.overloads.get_index_of(pattern).filter(|_| takes_iterators) {
                let code = self.overload(OverloadId::new(index), &mut arguments);
                return if generates { self.generate(code, arguments) } else { code };
            }
            if let Some(&pattern) = port.patterns.get(pattern).filter(|_| prefix == "gen_") {
                return self.generate(Expr::constant(Type::Insn, Value::Insn(pattern)), arguments);
            }
        }
        match (name, &arguments[..], self.headers.declarations.symbol(name)) {
            ("as_a" | "safe_as_a", [only], _) => only.clone(),
            ("std::min" | "std::max", [a, b], _) if !a.has_effects() && !b.has_effects() => {
                let op = if name == "std::min" { BinaryOp::Less } else { BinaryOp::Greater };
                build.choose(build.binary(op, b.clone(), a.clone()), b.clone(), a.clone())
            }
            (_, _, Some(Symbol::Functions(overloads))) => self.call_hook(
                name,
                overloads.iter().map(|it| (&*it.signature, it.span)),
                arguments,
            ),
            _ if word.is_some() => Expr::opaque(format!("`{name}` does not take these arguments")),
            _ => Expr::opaque(format!("`{name}` is not declared")),
        }
    }

    fn generate(&self, code: Expr, operands: Vec<Expr>) -> Expr {
        self.build.word("generate", [code].into_iter().chain(operands).collect())
    }

    /// The copy of an `@` pattern that the first of `arguments` select. It takes those away.
    fn overload(&self, id: OverloadId, arguments: &mut Vec<Expr>) -> Expr {
        let parameters = self.port.selector_types(id);
        let selectors = arguments.drain(..parameters.len().min(arguments.len())).collect();
        let Some(selectors) = self.build.arguments(&parameters, selectors) else {
            return Expr::opaque("it gives an `@` pattern the wrong iterator values");
        };
        self.port.selected(id, selectors)
    }

    /// A call of the one of `overloads` that takes `arguments` with the fewest conversions.
    fn call_hook<'s>(
        &mut self,
        name: &str,
        overloads: impl Iterator<Item = (&'s Signature, Span)>,
        arguments: Vec<Expr>,
    ) -> Expr {
        let fitting = overloads.enumerate().filter_map(|(number, (signature, span))| {
            let (cost, converted) = self.fit(signature, &arguments)?;
            Some((cost, number, signature, span, converted))
        });
        let Some((_, number, signature, span, converted)) = fitting.min_by_key(|it| it.0) else {
            let obstacle = arguments.iter().find_map(Expr::obstacle);
            return Expr::opaque(
                obstacle.unwrap_or(format!("`{name}` takes or gives a type with no counterpart")),
            );
        };
        let result = self.ty(&signature.result);
        signature
            .parameters
            .iter()
            .map(|it| &it.ty)
            .chain([&signature.result])
            .for_each(|ty| self.note_enum(ty));
        // The whole of C may have named it first.
        let is_same = |hook: &Hook| {
            hook.name == name
                && hook.span == span
                && hook.result == result
                && hook.parameters.iter().map(|(_, ty)| ty).eq(converted.iter().map(|it| &it.ty))
        };
        let mut key = (name.into(), number);
        if !self.externals.hooks.contains_key(&key) {
            let named = self
                .externals
                .hooks
                .iter()
                .find(|(key, hook)| key.1 > u32::MAX as usize / 2 && is_same(hook));
            key = named.map_or(key, |(known, _)| known.clone());
        }
        let entry = self.externals.hooks.entry(key);
        let id = HookId::new(entry.index());
        entry.or_insert_with(|| {
            let names =
                signature.parameters.iter().map(|it| it.name.clone()).chain([Some("rest".into())]);
            let parameters = names.zip(converted.iter().map(|it| it.ty.clone())).collect();
            let prototype = CType::Function(signature.clone().into()).to_string();
            Hook { name: name.into(), parameters, result: result.clone(), prototype, span }
        });
        if self.subset == Subset::Released {
            self.externals.released_hooks.insert(id);
        }
        Expr::new(result, Kind::Call(Callee::Hook(id), converted))
    }

    /// `arguments` as a function takes them, with its default ones, and how many were converted.
    fn fit(&mut self, signature: &Signature, arguments: &[Expr]) -> Option<(usize, Vec<Expr>)> {
        let result = self.ty(&signature.result);
        if !result.is_plain() && !matches!(result, Type::Void | Type::Text) {
            return None;
        }
        let (mut types, mut given) = (Vec::new(), arguments.to_vec());
        for (index, parameter) in signature.parameters.iter().enumerate() {
            if index == given.len() {
                let is_type = |name: &str| self.headers.declarations.is_type(name);
                let default = Parser::new(parameter.default.as_ref()?, Dialect::Cpp, &is_type)
                    .whole_expression()
                    .ok()?;
                given.push(self.value(&default));
            }
            let ty = Some(self.parameter_type(&parameter.ty))
                .filter(|it| !matches!(it, Type::Unknown | Type::Void | Type::Array(..)))?;
            match self.resolved(&parameter.ty) {
                CType::Reference { is_const: false, .. } if ty != Type::Handle => {
                    given[index] = self.address(given[index].clone())
                }
                CType::Pointer { is_const: false, .. } | CType::Array { .. }
                    if self.is_buffer(&given[index]) =>
                {
                    return None;
                }
                _ => {}
            }
            types.push(ty);
        }
        types.extend(signature.is_variadic.then_some(Type::Rest));
        let is_kin = |a: &Type, b: &Type| std::mem::discriminant(a) == std::mem::discriminant(b);
        let cost = types
            .iter()
            .zip(&given)
            .map(|(ty, it)| usize::from(*ty != it.ty) + usize::from(!is_kin(ty, &it.ty)))
            .sum();
        Some((cost, self.build.arguments(&types, given)?))
    }
}

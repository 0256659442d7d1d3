//! Expressions of the typed form as Rust.
//!
//! These files write text and not tokens, because fragments are most of the output, and parsing
//! them back to format them would take longer than all the rest. A user's text gets in only as an
//! identifier from `names`, or as a literal.

use machdesc_c::ast::{BinaryOp, UnaryOp};
use machdesc_c::fold::IntegerType;
use proc_macro2::Literal;

use super::function::Printer;
use crate::fragments::ir::{Callee, Expr, Intrinsic, Kind, Type, Value};

/// How tightly Rust binds an expression, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Block,
    Or,
    And,
    Comparison,
    Bits,
    Cast,
    Prefix,
    Atom,
}

/// A `ty` as Rust holds it.
pub(crate) fn rust_type(ty: &Type) -> String {
    match ty {
        Type::Int(IntegerType { bits, is_signed }) => {
            format!("{}{bits}", if *is_signed { 'i' } else { 'u' })
        }
        Type::Pointer(to) => format!("gcc::Pointer<'_, {}>", rust_type(to)),
        Type::Array(of, length) => format!("[{}; {length}]", rust_type(of)),
        Type::Unknown | Type::Void | Type::Null => "()".into(),
        Type::Bool => "bool".into(),
        Type::Poly => "rt::Poly".into(),
        Type::Rtx => "rt::Rtx".into(),
        Type::Vector => "rt::RtVec".into(),
        Type::Mode => "rt::ModeId".into(),
        Type::Code => "rt::Code".into(),
        Type::Insn => "rt::InsnId".into(),
        Type::Text => "gcc::Text".into(),
        Type::Flow => "rt::Flow".into(),
        Type::Handle => "gcc::Handle".into(),
        Type::Ptr => "gcc::Ptr".into(),
        Type::RestOfPairs => "&[(rt::Rtx, rt::ModeId)]".into(),
        Type::RestOfRtx => "&[rt::Rtx]".into(),
        Type::Rest => "&[gcc::Argument]".into(),
    }
}

/// What a variable of type `ty` holds until it is set.
pub(crate) fn zero(ty: &Type) -> String {
    match ty {
        Type::Bool => "false".into(),
        Type::Int(_) => "0".into(),
        Type::Rtx => "rt::Rtx::NIL".into(),
        Type::Ptr => "gcc::Ptr::NULL".into(),
        Type::Code => "rt::Code::Unknown".into(),
        Type::Insn => "rt::InsnId::NOTHING".into(),
        Type::Flow => "rt::Flow::Continue".into(),
        Type::Pointer(_) => "&[]".into(),
        Type::Array(of, length) if of.is_plain() => format!("[{}; {length}]", zero(of)),
        Type::Array(of, _) => format!("core::array::from_fn(|_| {})", zero(of)),
        Type::Unknown | Type::Void | Type::Null => "()".into(),
        _ => format!("{}::default()", rust_type(ty)),
    }
}

impl Printer<'_> {
    /// `expr` where its type is given by what surrounds it.
    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        self.bound(expr, Binding::Block, false)
    }

    /// `expr`, in parentheses unless it binds as tightly as `least`. With `is_first`, nothing
    /// before it gives Rust its type.
    pub(super) fn bound(&mut self, expr: &Expr, least: Binding, is_first: bool) -> String {
        let (text, binding) = self.form(expr, is_first);
        if binding < least { format!("({text})") } else { text }
    }

    fn receiver(&mut self, expr: &Expr) -> String {
        self.bound(expr, Binding::Atom, true)
    }

    fn form(&mut self, expr: &Expr, is_first: bool) -> (String, Binding) {
        let text = match &expr.kind {
            Kind::Constant(Value::Int(0), _) if expr.ty == Type::Ptr => zero(&expr.ty),
            Kind::Constant(Value::Int(bits), _) if expr.ty == Type::Ptr => {
                format!("gcc::Ptr({})", *bits as u64)
            }
            Kind::Static(id) => format!("statics::{}", self.names.statics[id]),
            Kind::Function(id) => {
                format!("gcc::Ptr::to_function({} /* {} */)", id.0, self.names.functions[id])
            }
            Kind::Frame(offset) => format!("locals.at({offset})"),
            Kind::Offset(base, bytes, member) => {
                let bytes = self.expr(bytes);
                let member = member.as_ref().filter(|it| {
                    it.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                });
                format!(
                    "{}.at({bytes}{})",
                    self.receiver(base),
                    member.map(|it| format!(" /* {it} */")).unwrap_or_default()
                )
            }
            Kind::Deref(address) if expr.ty == Type::Rtx && !address.is_in_memory() => {
                format!("memory.load_rtx(rtl, {})", self.expr(address))
            }
            Kind::Deref(address) => {
                format!("memory.load::<{}>({})", rust_type(&expr.ty), self.expr(address))
            }
            Kind::Local(_) if let Some(name) = self.text_column(expr) => {
                format!("gcc::Text::Borrowed({name})")
            }
            Kind::Constant(value, name) => {
                return self.constant(value, &expr.ty, name.as_deref(), is_first);
            }
            Kind::Local(_) | Kind::Index(..) => match self.place(expr) {
                (place, true) => place + ".get()",
                (place, false) if expr.ty == Type::Text => place + ".clone()",
                (place, false) => place,
            },
            Kind::Global(id, subscripts) => match self.names.option(*id) {
                Some(field) => subscripts.iter().fold(format!("options.{field}"), |all, it| {
                    format!("{all}[{}]", self.subscript(it))
                }),
                None => self.call(
                    &format!("cx.hooks.{}", self.names.getter(*id)),
                    Some("cx"),
                    subscripts,
                ),
            },
            Kind::Address(place) => match &place.kind {
                Kind::Index(base, subscript) => {
                    return (
                        format!("&{}[{}..]", self.place(base).0, self.subscript(subscript)),
                        Binding::Prefix,
                    );
                }
                _ => format!("core::slice::from_ref(&{})", self.place(place).0),
            },
            Kind::Unary(UnaryOp::Negate, operand) => self.receiver(operand) + ".wrapping_neg()",
            Kind::Unary(_, operand) => {
                return (
                    format!("!{}", self.bound(operand, Binding::Prefix, is_first)),
                    Binding::Prefix,
                );
            }
            Kind::Binary(op, a, b) => return self.binary(*op, a, b),
            Kind::Convert(operand) => return self.conversion(operand, &expr.ty),
            Kind::Choose(test, a, b) => {
                let test = self.bound(test, Binding::Or, false);
                return (
                    format!(
                        "if {test} {{ {} }} else {{ {} }}",
                        self.bound(a, Binding::Block, is_first),
                        self.expr(b)
                    ),
                    Binding::Block,
                );
            }
            // What is lent is given back at the end of a statement.
            Kind::Call(callee, arguments) if arguments.iter().any(Expr::lends) => {
                return (
                    format!(
                        "{{ let result = {}; result }}",
                        self.callee(*callee, arguments, &expr.ty).0
                    ),
                    Binding::Block,
                );
            }
            Kind::Call(callee, arguments) => return self.callee(*callee, arguments, &expr.ty),
            Kind::List(elements) if expr.ty == Type::RestOfPairs => {
                let pairs: Vec<String> =
                    elements.chunks(2).map(|pair| self.call("", None, pair)).collect();
                format!("&[{}]", pairs.join(", "))
            }
            Kind::List(elements) => {
                let element = |it: &Expr| match (&expr.ty, &it.ty) {
                    (Type::Rest, Type::Int(_)) => format!("gcc::Argument::Int({})", self.expr(it)),
                    (Type::Rest, ty) => format!("gcc::Argument::{ty:?}({})", self.expr(it)),
                    _ => self.expr(it),
                };
                let elements = elements.iter().map(element).collect::<Vec<_>>().join(", ");
                format!("{}[{elements}]", if matches!(expr.ty, Type::Array(..)) { "" } else { "&" })
            }
            Kind::Sequence(statements, last) => {
                let statements = self.on_one_line(statements);
                return (
                    format!("{{ {statements} {} }}", self.bound(last, Binding::Block, is_first)),
                    Binding::Block,
                );
            }
            Kind::Opaque(_) | Kind::Undeclared(_) => return self.obstacle(expr),
        };
        (text, Binding::Atom)
    }

    /// What is not translated. Only a port that drives a back end has it printed; else it makes a hook.
    fn obstacle(&self, expr: &Expr) -> (String, Binding) {
        let place = self.sources.file(expr.span).map(|_| self.sources.short_location(expr.span));
        let place = place.map(|place| format!(" ({place})")).unwrap_or_default();
        let reason = expr.obstacle().unwrap_or_default();
        let what = format!("{}{place}, which is not translated, because {reason}", self.title);
        let call = format!("gcc::lacking({})", Literal::string(&what));
        match &expr.ty {
            Type::Unknown | Type::Void => (call, Binding::Atom),
            ty => (format!("{{ let never: {} = {call}; never }}", rust_type(ty)), Binding::Block),
        }
    }

    fn constant(
        &self,
        value: &Value,
        ty: &Type,
        name: Option<&str>,
        is_first: bool,
    ) -> (String, Binding) {
        let text = match value {
            Value::Int(_) => {
                let number = value.number(ty).unwrap_or_default();
                let digits = if number < 4096 || number % 10 == 0 && number & 0xff != 0 {
                    number.to_string()
                } else {
                    format!("{number:#x}")
                };
                let suffix = if is_first { format!("_{}", rust_type(ty)) } else { String::new() };
                let name = name.filter(|it| {
                    it.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                });
                let comment = name.map(|it| format!(" /* {it} */")).unwrap_or_default();
                return (
                    digits + &suffix + &comment,
                    if number < 0 || name.is_some() { Binding::Prefix } else { Binding::Atom },
                );
            }
            Value::Bool(holds) => holds.to_string(),
            Value::Poly(it) => format!("gcc::poly_of({}, {})", it.constant, it.scaled),
            Value::Mode(mode) => format!("mode::{}", self.names.modes[mode.index()]),
            Value::Code(code) => format!("rt::Code::{code:?}"),
            Value::Insn(pattern) => format!("InsnCode::{}", self.names.insn_code(*pattern)),
            Value::Text(text) => format!("gcc::Text::Borrowed({})", Literal::string(text)),
            Value::Done => "rt::Flow::Done".into(),
            Value::Fail => "rt::Flow::Fail".into(),
            Value::Null | Value::Rtx(_) | Value::Vector(_) | Value::List(_) => zero(ty),
        };
        (text, Binding::Atom)
    }

    /// A variable or an element, and whether it is a `Cell`.
    pub(super) fn place(&mut self, expr: &Expr) -> (String, bool) {
        match &expr.kind {
            Kind::Local(id) => (self.locals[id.index()].clone(), self.is_shared(*id)),
            Kind::Index(base, subscript) => {
                let (whole, is_shared) = match base.ty {
                    Type::Pointer(_) => (self.receiver(base), true),
                    _ => self.place(base),
                };
                (format!("{whole}[{}]", self.subscript(subscript)), is_shared)
            }
            _ => (self.receiver(expr), false),
        }
    }

    fn subscript(&mut self, subscript: &Expr) -> String {
        match &subscript.kind {
            Kind::Constant(Value::Int(0..), _) => self.expr(subscript),
            Kind::Convert(inner) if matches!(inner.ty, Type::Int(_) | Type::Bool) => {
                self.cast(inner, "usize")
            }
            _ => self.cast(subscript, "usize"),
        }
    }

    fn cast(&mut self, operand: &Expr, ty: &str) -> String {
        match operand.ty {
            Type::Mode | Type::Insn => format!("{}.0 as {ty}", self.receiver(operand)),
            Type::Poly => format!("gcc::to_constant({}) as {ty}", self.expr(operand)),
            _ => format!("{} as {ty}", self.bound(operand, Binding::Cast, true)),
        }
    }

    fn conversion(&mut self, operand: &Expr, to: &Type) -> (String, Binding) {
        let text = match (&operand.ty, to) {
            (Type::Ptr, Type::Pointer(element)) => {
                return (
                    format!("&memory.lend::<{}>(rtl, {})", rust_type(element), self.expr(operand)),
                    Binding::Prefix,
                );
            }
            (Type::Ptr, Type::Int(_)) => Some(self.receiver(operand) + ".0"),
            (Type::Int(_), Type::Ptr) => Some(format!("gcc::Ptr({})", self.expr(operand))),
            (Type::Ptr, Type::Rtx) | (Type::Rtx, Type::Ptr) => Some(format!(
                "<{} as rt::memory::Stored>::from_bits(rt::memory::Stored::to_bits({}))",
                rust_type(to),
                self.expr(operand)
            )),
            _ => None,
        };
        if let Some(text) = text {
            return (text, Binding::Atom);
        }
        let mut wrapped =
            |maker: &str, ty: &str| (format!("{maker}({})", self.cast(operand, ty)), Binding::Atom);
        match (&operand.ty, to) {
            (_, Type::Mode) => wrapped("rt::ModeId", "u16"),
            (_, Type::Code) => wrapped("rt::Code::from_byte", "u8"),
            (_, Type::Insn) => wrapped("rt::InsnId", "u32"),
            (_, Type::Poly) => wrapped("rt::Poly::fixed", "i64"),
            (Type::Rtx, _) => (format!("!{}.is_nil()", self.receiver(operand)), Binding::Prefix),
            (Type::Pointer(_), _) => {
                (format!("!{}.is_empty()", self.receiver(operand)), Binding::Prefix)
            }
            (from, Type::Bool) => (
                format!("{} != {}", self.bound(operand, Binding::Bits, true), zero(from)),
                Binding::Comparison,
            ),
            _ => (self.cast(operand, &rust_type(to)), Binding::Cast),
        }
    }

    fn binary(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> (String, Binding) {
        use BinaryOp::*;
        let (binding, left, right) = match op {
            Or => (Binding::Or, Binding::Or, Binding::Or),
            And => (Binding::And, Binding::And, Binding::And),
            // After a cast, Rust takes `<` for the start of type arguments.
            Less => (Binding::Comparison, Binding::Prefix, Binding::Bits),
            _ if op.is_comparison() => (Binding::Comparison, Binding::Bits, Binding::Bits),
            BitAnd | BitOr | BitXor => (Binding::Bits, Binding::Cast, Binding::Cast),
            _ if a.ty == Type::Poly => (Binding::Block, Binding::Prefix, Binding::Prefix),
            _ => {
                let count = if op.is_shift() && !matches!(b.value(), Some(Value::Int(0..64))) {
                    self.cast(b, "u32")
                } else {
                    self.expr(b)
                };
                let method = match op {
                    Add => "add",
                    Subtract => "sub",
                    Multiply => "mul",
                    Divide => "div",
                    Remainder => "rem",
                    ShiftLeft => "shl",
                    _ => "shr",
                };
                return (format!("{}.wrapping_{method}({count})", self.receiver(a)), Binding::Atom);
            }
        };
        (
            format!(
                "{} {} {}",
                self.bound(a, left, true),
                op.spelling(),
                self.bound(b, right, false)
            ),
            binding,
        )
    }

    fn callee(&mut self, callee: Callee, arguments: &[Expr], result: &Type) -> (String, Binding) {
        let names = self.names;
        let text = match callee {
            Callee::Function(id) => self.call(&names.callable(id), Some("cx"), arguments),
            Callee::Indirect => {
                let bits = |it| {
                    format!("rt::memory::Stored::to_bits({})", self.bound(it, Binding::Block, true))
                };
                let passed: Vec<String> = arguments[1..].iter().map(bits).collect();
                let (result, function) = (rust_type(result), self.expr(&arguments[0]));
                format!(
                    "<{result} as rt::memory::Stored>::from_bits(functions::indirect(cx, {function}, &[{}]))",
                    passed.join(", ")
                )
            }
            Callee::Intrinsic(Intrinsic::Refuse) => {
                self.call("rt::port::refuse", Some("cx"), arguments)
            }
            Callee::Intrinsic(
                it @ (Intrinsic::ToField | Intrinsic::ToElement | Intrinsic::ToGenerator),
            ) => self.call(&format!("gcc::Ptr::{}", it.name()), None, arguments),
            Callee::Intrinsic(it) => self.call(&format!("memory.{}", it.name()), None, arguments),
            Callee::Word(word) if word.function.is_some() => {
                self.call(&format!("rt::middle::{}", word.name), word.context, arguments)
            }
            Callee::Word(word) => {
                self.call(&format!("gcc::{}", word.name), word.context, arguments)
            }
            Callee::Hook(id) => {
                self.call(&format!("cx.hooks.{}", names.hook(id)), Some("cx"), arguments)
            }
            Callee::Predicate(id) if names.compiles_matcher => self.call(
                &format!(
                    "fragments::matcher::predicate_{} /* {} */ ",
                    id.0,
                    names.predicates[id.index()]
                ),
                Some("cx"),
                arguments,
            ),
            Callee::Predicate(id) => self.call(
                "cx.passes",
                Some(&format!("predicate::{}", names.predicates[id.index()])),
                arguments,
            ),
            Callee::Constraint(id) => self.call(
                "cx.satisfies",
                Some(&format!("constraint::{}", names.constraints[id.index()])),
                arguments,
            ),
            Callee::Attribute(id) => self.call("cx.attribute", Some(&id.0.to_string()), arguments),
            Callee::Overload(id) => {
                self.call(&format!("InsnCode::{}", names.overloads[id.index()]), None, arguments)
            }
        };
        (text, Binding::Atom)
    }

    pub(super) fn call(
        &mut self,
        function: &str,
        first: Option<&str>,
        arguments: &[Expr],
    ) -> String {
        let arguments: Vec<String> = first
            .map(String::from)
            .into_iter()
            .chain(arguments.iter().map(|it| self.argument(it)))
            .collect();
        format!("{function}({})", arguments.join(", "))
    }

    /// A string is passed by reference.
    pub(super) fn argument(&mut self, argument: &Expr) -> String {
        match (&argument.ty, &argument.kind) {
            (_, Kind::Constant(Value::Text(text), _)) => Literal::string(text).to_string(),
            _ if let Some(name) = self.text_column(argument) => name.into(),
            (Type::Void, _) => format!("{{ {}; rt::middle::Unused }}", self.expr(argument)),
            (Type::Text, Kind::Local(_) | Kind::Index(..)) => {
                format!("&{}", self.place(argument).0)
            }
            (Type::Text, _) => format!("&{}", self.receiver(argument)),
            _ => self.expr(argument),
        }
    }
}

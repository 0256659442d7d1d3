//! A fragment as a Rust function: its inputs, then its statements.

use machdesc_source::Sources;
use proc_macro2::{TokenStream, TokenTree};

use super::expression::{Binding, rust_type, zero};
use crate::emit::Subject;
use crate::emit::api::Api;
use crate::fragments::ir::{
    Arm, Body, Callee, Expr, Input, Kind, Label, LocalId, Loop, Statement, Type, diverges,
};
use crate::model::{Fragment, Role};
use crate::rust::names::Scope;
use crate::rust::one_line;

/// What follows `cx` in the parameters of a fragment in `role`, and in a call of it.
pub(crate) fn parameters(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Preparation => ("operands: &mut rt::Operands, insn: rt::Rtx", "operands, insn"),
        Role::Output => (
            "operands: &mut rt::Operands, insn: rt::Rtx, which_alternative: usize",
            "operands, insn, which_alternative",
        ),
        _ => ("frame: &rt::Frame<'_>", "frame"),
    }
}

/// Writes the body of one function.
pub(super) struct Printer<'a> {
    pub names: &'a Api,
    pub sources: &'a Sources,
    /// What it is called in a message, such as "`riscv_reorg`".
    pub title: String,
    body: &'a Body,
    /// The Rust name of each local.
    pub locals: Vec<String>,
    /// The first of the locals that are [columns](super::copies).
    first_column: usize,
    text: String,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(subject: &'a Subject<'_>, body: &'a Body) -> Self {
        let inputs = ["operands", "insn", "which_alternative", "op", "mode"];
        let mut scope = Scope::reserving(
            &[
                &inputs[..],
                &[
                    "cx", "rtl", "options", "frame", "row", "arm", "memory", "locals", "Some",
                    "None", "Ok", "Err",
                ],
            ]
            .concat(),
        );
        let name = |local: &crate::fragments::ir::Local| match local.input {
            Some(_) if inputs.contains(&local.name.as_str()) => local.name.to_string(),
            _ => scope.numbered(&local.name),
        };
        Printer {
            names: &subject.api,
            sources: subject.sources,
            title: "a fragment".into(),
            body,
            locals: body.locals.iter().map(name).collect(),
            first_column: body.locals.len(),
            text: String::new(),
            depth: 2,
        }
    }

    /// Takes the last `count` locals for columns, and writes the lines that read them.
    pub fn with_columns(mut self, count: usize) -> Self {
        self.first_column -= count;
        for (column, local) in self.body.locals[self.first_column..].iter().enumerate() {
            let reader = match &local.ty {
                Type::Text => "text".into(),
                ty => format!("constant::<{}>", rust_type(ty)),
            };
            let name = &self.locals[self.first_column + column];
            self.line(&format!("let {name} = DISPATCH.{reader}(row, {column});"));
        }
        self
    }

    /// The name of `expr`, if it is a column of text, which is a `&str`.
    pub fn text_column(&self, expr: &Expr) -> Option<&str> {
        match expr.kind {
            Kind::Local(id) if expr.ty == Type::Text && id.index() >= self.first_column => {
                Some(&self.locals[id.index()])
            }
            _ => None,
        }
    }

    /// The lines of a translated fragment.
    pub fn translated(mut self, role: Role) -> String {
        self.frame();
        self.inputs(role);
        self.lines()
    }

    /// The same for a test that reads options alone, and has `memory` at hand if it needs it.
    pub fn on_options(self) -> String {
        self.lines()
    }

    /// The parameters of a translated function, each after a comma, and its lines.
    pub fn function(mut self) -> (String, String) {
        let parameters =
            self.body.locals.iter().zip(&self.locals).filter(|(local, _)| local.input.is_some());
        let declared = parameters
            .map(|(local, name)| format!(", mut {name}: {}", rust_type(&local.ty)))
            .collect();
        self.frame();
        (declared, self.lines())
    }

    fn lines(mut self) -> String {
        match self.body.statements.split_last() {
            Some((Statement::Return(result), rest)) => {
                self.statements(rest);
                let result = self.expr(result);
                self.line(&result);
            }
            _ => self.statements(&self.body.statements),
        }
        self.text
    }

    /// Names C's memory, and makes room there for the locals that have an address.
    fn frame(&mut self) {
        let mut uses_memory = self.body.frame_size > 0;
        self.body.each_expr(&mut |it| {
            uses_memory |= matches!(it.kind, Kind::Deref(_) | Kind::Call(Callee::Intrinsic(_), _))
                || it.lends();
        });
        if uses_memory {
            self.line("let memory = &cx.context.memory;");
        }
        if self.body.frame_size > 0 {
            self.line(&format!("let locals = memory.locals({});", self.body.frame_size));
        }
    }

    /// The lines of a Rust fragment: what it may name, then its text, each line with its place.
    pub fn verbatim(mut self, fragment: &Fragment) -> String {
        self.inputs(fragment.role);
        for statement in &self.body.statements {
            let Statement::Let(id, Some(value)) = statement else { continue };
            let keyword = if value.value().is_some() { "const" } else { "let" };
            let (ty, value) = (rust_type(&value.ty), self.expr(value));
            let line = format!("{keyword} {}: {ty} = {value};", self.locals[id.index()]);
            self.line(&line);
        }
        self.line(match fragment.role {
            Role::Preparation => "",
            Role::Output => "",
            Role::ConstraintTest => "let (op, mode, ival) = (frame.op, frame.mode, gcc::ival(rtl, frame.op));",
            Role::RegisterFilter => "let (op, mode, regno) = (frame.op, frame.mode, gcc::REGNO(rtl, frame.op));",
            Role::PredicateTest | Role::PredicateBody => "let (op, mode) = (frame.op, frame.mode);",
            _ => "let (operands, insn, which_alternative) = (frame.operands, frame.insn, frame.alternative.unwrap_or(0));",
        });
        let has = |word| fragment.text.value.contains(word);
        if fragment.role == Role::RegisterFilter && (has("ref_regno") || has("ref_mode")) {
            self.line(
                "let (ref_regno, ref_mode) = (gcc::REGNO(rtl, frame.insn), rtl.mode(frame.insn));",
            );
        }
        self.line("let reload_completed = gcc::reload_completed(cx);");
        let (open, close) = match fragment.role {
            Role::Preparation => ("let () = {", "}; rt::Flow::Continue"),
            Role::Output => ("gcc::Text::from((|| {", "})())"),
            Role::RegisterClass | Role::AttributeValue => ("({", "}) as i64"),
            _ => ("{", "}"),
        };
        self.line(open);
        let text = fragment.text.value.as_str();
        let is_flow = |c: char| !c.is_alphanumeric() && c != '_';
        let code = match fragment.role == Role::Preparation
            && text.split(is_flow).any(|it| it == "DONE" || it == "FAIL")
        {
            true => with_flow(text),
            false => text.to_owned(),
        };
        let file = self.sources.location(fragment.text.span);
        let name = file
            .and_then(|it| it.path.file_name())
            .map(|it| one_line(&it.to_string_lossy()))
            .unwrap_or_default();
        let (first, mut is_open) = (file.map_or(0, |it| it.line), Openness::default());
        for (offset, line) in code.lines().enumerate() {
            // A comment within a string or a comment that goes on would change it.
            let place = if is_open.after(line) {
                String::new()
            } else {
                format!(" // {name}:{}", first + offset)
            };
            self.text += &format!("{line}{place}\n");
        }
        self.line(close);
        self.text
    }

    fn inputs(&mut self, role: Role) {
        let (is_block, mut is_used) = (role.is_block(), vec![false; self.locals.len()]);
        self.body.each_expr(&mut |it| {
            if let Kind::Local(id) = it.kind {
                is_used[id.index()] = true;
            }
        });
        let mut inputs: Vec<_> = (0..is_used.len())
            .filter(|&it| is_used[it])
            .filter_map(|it| Some((LocalId::new(it), self.body.locals[it].input?)))
            .collect();
        // The others are read from the operands before those change their type.
        inputs.sort_by_key(|it| it.1 == Input::Operands);
        for (id, input) in inputs {
            let value = match (input, is_block, self.is_shared(id)) {
                (Input::Operands, true, true) => {
                    "core::cell::Cell::from_mut(&mut operands[..]).as_slice_of_cells()".into()
                }
                (Input::Operands, true, false) => continue,
                (Input::Operands, false, true) => {
                    "frame.operands.map(core::cell::Cell::new)".into()
                }
                (Input::Operands, false, false) => "frame.operands".into(),
                (Input::Operand(number), ..) => format!("operands[{number}]"),
                (Input::Insn, true, _) => "insn".into(),
                (Input::Insn, false, _) => "frame.insn".into(),
                (Input::Alternative, true, _) => "which_alternative as i32".into(),
                (Input::Alternative, false, _) => {
                    "frame.alternative.map_or(-1, |it| it as i32)".into()
                }
                (Input::Op, ..) => "frame.op".into(),
                (Input::Mode, ..) => "frame.mode".into(),
                (Input::Parameter(_), ..) => continue,
            };
            let value = if input == Input::Operands { value } else { self.stored(id, value) };
            self.line(&format!("let mut {} = {value};", self.locals[id.index()]));
        }
        match self.body.operands_at {
            Some(at) if is_block => {
                self.line(&format!("let _operands = memory.adopt(operands, locals.at({at}));"))
            }
            Some(at) => self.line(&format!("memory.store_all(frame.operands, locals.at({at}));")),
            None => {}
        }
    }

    /// Whether a local is kept in cells, so that pointers to it can be made freely.
    pub fn is_shared(&self, id: LocalId) -> bool {
        let local = &self.body.locals[id.index()];
        local.is_shared
            && (local.ty.is_plain() || matches!(&local.ty, Type::Array(of, _) if of.is_plain()))
    }

    fn stored(&self, id: LocalId, value: String) -> String {
        match &self.body.locals[id.index()].ty {
            _ if !self.is_shared(id) => value,
            ty @ Type::Array(..) => {
                format!("<{}>::map({value}, core::cell::Cell::new)", rust_type(ty))
            }
            ty => format!("core::cell::Cell::<{}>::new({value})", rust_type(ty)),
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth.min(24)).chain([line, "\n"]));
    }

    pub fn on_one_line(&mut self, statements: &[Statement]) -> String {
        let outer = std::mem::take(&mut self.text);
        self.statements(statements);
        std::mem::replace(&mut self.text, outer)
            .lines()
            .map(str::trim)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    /// `head`, and `inner` one level deeper.
    fn open(&mut self, head: &str, inner: impl FnOnce(&mut Self)) {
        self.line(head);
        self.depth += 1;
        inner(self);
        self.depth -= 1;
    }

    fn block(&mut self, head: &str, inner: impl FnOnce(&mut Self)) {
        self.open(head, inner);
        self.line("}");
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Let(id, value) => {
                let ty = &self.body.locals[id.index()].ty;
                let value = value.as_ref().map_or_else(|| zero(ty), |it| self.expr(it));
                let annotation = if self.is_shared(*id) {
                    String::new()
                } else {
                    format!(": {}", rust_type(ty))
                };
                format!(
                    "let mut {}{annotation} = {};",
                    self.locals[id.index()],
                    self.stored(*id, value)
                )
            }
            Statement::Assign(place, value) => self.assignment(place, value) + ";",
            Statement::Do(expr) => self.bound(expr, Binding::Atom, false) + ";",
            Statement::If(..) => return self.branches(statement),
            Statement::Loop(it) => return self.repetition(it),
            Statement::Switch(label, value, arms) => return self.switch(*label, value, arms),
            Statement::Break(label) => format!("break 'block{};", label.0),
            Statement::Continue(label) => format!("break 'round{};", label.0),
            Statement::Return(result) => format!("return {};", self.expr(result)),
            Statement::Unreachable | Statement::Mark(_) | Statement::Goto(_) => {
                "gcc::gcc_unreachable();".into()
            }
        };
        self.line(&line);
    }

    fn assignment(&mut self, place: &Expr, value: &Expr) -> String {
        if let Kind::Deref(address) = &place.kind {
            let (value, at) = (self.expr(value), self.expr(address));
            return match place.ty {
                Type::Rtx if !address.is_in_memory() => {
                    format!("memory.store_rtx(rtl, {value}, {at})")
                }
                _ => format!("memory.store::<{}>({value}, {at})", rust_type(&place.ty)),
            };
        }
        if let Kind::Global(id, subscripts) = &place.kind {
            let arguments: Vec<Expr> = subscripts.iter().chain([value]).cloned().collect();
            return self.call(
                &format!("cx.hooks.{}", self.names.setter(*id)),
                Some("cx"),
                &arguments,
            );
        }
        let (target, value) = (self.place(place), self.expr(value));
        match (target, &place.kind) {
            ((target, _), &Kind::Local(id)) if matches!(place.ty, Type::Array(..)) => {
                format!("{target} = {}", self.stored(id, value))
            }
            ((target, true), _) => format!("{target}.set({value})"),
            ((target, false), _) => format!("{target} = {value}"),
        }
    }

    fn branches(&mut self, first: &Statement) {
        let (mut rest, mut keyword) = (std::slice::from_ref(first), "if");
        while let [Statement::If(test, then, otherwise)] = rest {
            let head = format!("{keyword} {} {{", self.bound(test, Binding::Or, false));
            self.open(&head, |this| this.statements(then));
            (rest, keyword) = (otherwise, "} else if");
        }
        if !rest.is_empty() {
            self.open("} else {", |this| this.statements(rest));
        }
        self.line("}");
    }

    fn repetition(&mut self, it: &Loop) {
        let label = if it.label.is_left_by(&it.body) || it.label.is_left_by(&it.step) {
            format!("'block{}: ", it.label.0)
        } else {
            String::new()
        };
        let head = match it.test == Expr::truth(true) {
            true => format!("{label}loop {{"),
            false => format!("{label}while {} {{", self.bound(&it.test, Binding::Or, false)),
        };
        self.block(&head, |this| {
            match it.label.is_continued_by(&it.body) {
                true => this
                    .block(&format!("'round{}: {{", it.label.0), |this| this.statements(&it.body)),
                false => this.statements(&it.body),
            }
            this.statements(&it.step);
        });
    }

    /// A `match`; or, if control falls from one arm into the next, a `match` that finds the first
    /// arm to run.
    fn switch(&mut self, label: Label, value: &Expr, arms: &[Arm]) {
        let falls_through = arms.iter().rev().skip(1).any(|arm| !diverges(&arm.body));
        let body = |arm: &'_ Arm| {
            arm.body.len()
                - usize::from(!falls_through && arm.body.last() == Some(&Statement::Break(label)))
        };
        let mut patterns: Vec<(String, usize)> = Vec::new();
        for (index, arm) in
            arms.iter().enumerate().filter(|it| !it.1.is_default && !it.1.cases.is_empty())
        {
            patterns.push((
                arm.cases.iter().map(|case| self.expr(case)).collect::<Vec<_>>().join(" | "),
                index,
            ));
        }
        patterns
            .push(("_".into(), arms.iter().position(|arm| arm.is_default).unwrap_or(arms.len())));
        let head = format!("match {} {{", self.bound(value, Binding::Or, true));
        let cases = |this: &mut Self| {
            if falls_through {
                this.open(&format!("let arm = {head}"), |this| {
                    patterns.iter().for_each(|(it, index)| this.line(&format!("{it} => {index},")))
                });
                this.line("};");
                let each = arms.iter().enumerate();
                return each.for_each(|(index, arm)| {
                    this.block(&format!("if arm <= {index} {{"), |this| this.statements(&arm.body))
                });
            }
            this.block(&head, |this| {
                for (pattern, index) in &patterns {
                    this.block(&format!("{pattern} => {{"), |this| {
                        this.statements(arms.get(*index).map_or(&[], |arm| &arm.body[..body(arm)]))
                    });
                }
            });
        };
        match arms.iter().any(|arm| label.is_left_by(&arm.body[..body(arm)])) {
            true => self.block(&format!("'block{}: {{", label.0), cases),
            false => cases(self),
        }
    }
}

/// Follows Rust text line by line, to tell where a line ends within a token.
#[derive(Default)]
struct Openness(String);

impl Openness {
    /// Whether a string or a comment is open after `line`.
    fn after(&mut self, line: &str) -> bool {
        // Brackets need not pair up within a line.
        self.0 += &line.replace(['(', ')', '[', ']', '{', '}'], "+");
        self.0.push('\n');
        let is_open = self.0.parse::<TokenStream>().is_err();
        if !is_open {
            self.0.clear();
        }
        is_open
    }
}

/// `text` with each `DONE` and `FAIL` that is a name, and not part of a string, made a `return`.
fn with_flow(text: &str) -> String {
    fn counts(tokens: TokenStream) -> usize {
        let count = |token| match token {
            TokenTree::Group(group) => counts(group.stream()),
            TokenTree::Ident(name) => usize::from(name == "DONE" || name == "FAIL"),
            _ => 0,
        };
        tokens.into_iter().map(count).sum()
    }
    let names = |text: &str| text.parse().map_or(0, counts);
    let mut places: Vec<_> = text.match_indices("DONE").chain(text.match_indices("FAIL")).collect();
    places.sort();
    places.into_iter().rev().fold(text.to_owned(), |text, (at, word)| {
        let mut changed = text.clone();
        changed.replace_range(
            at..at + word.len(),
            if word == "DONE" { "return rt::Flow::Done" } else { "return rt::Flow::Fail" },
        );
        if names(&changed) + 1 == names(&text) { changed } else { text }
    })
}

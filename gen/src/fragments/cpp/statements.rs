//! Statements. Branches that a constant rules out are passed over, unread.

use machdesc_c::token::{Token, TokenKind};
use machdesc_source::Span;
use smol_str::SmolStr;

use super::{Read, Reader, Ty};
use crate::fragments::ir::{Arm, Expr, Label, Statement, Type, Value, diverges};
use crate::model::Role;

/// Whether a `:` after `before` ends the name of a label.
fn ends_label(before: &[Token]) -> bool {
    let Some((name, before)) = before.split_last() else { return false };
    let starts_statement = |it: &Token| matches!(&*it.text, ";" | "{" | "}" | ":" | ")" | "else");
    name.kind == TokenKind::Identifier
        && !name.is("default")
        && before.last().is_none_or(starts_statement)
}

impl Reader<'_> {
    /// Statements up to a `}` or the end.
    pub(super) fn statements(&mut self, out: &mut Vec<Statement>) {
        let mut objects = Vec::new();
        while !matches!(self.peek(0), "}" | "") {
            let before = self.body.to_destroy.len();
            self.body.is_in_block = self.starts_type();
            self.statement_if(!diverges(out), out);
            self.body.is_in_block = false;
            objects.extend(self.body.to_destroy.drain(before..).map(|call| (out.len(), call)));
        }
        for (start, call) in objects.into_iter().rev() {
            let mut scope = out.split_off(start);
            self.destroy_on_leaving(&mut scope, &call, &mut Vec::new());
            if !diverges(&scope) {
                scope.push(call);
            }
            out.extend(scope);
        }
    }

    /// Puts `call` before each jump out of `statements`. `inner` are the loops and switches within them.
    fn destroy_on_leaving(
        &mut self,
        statements: &mut Vec<Statement>,
        call: &Statement,
        inner: &mut Vec<Label>,
    ) {
        for mut statement in std::mem::take(statements) {
            match &mut statement {
                Statement::Return(value) => {
                    if value.value().is_none() {
                        *value = self.copied(value.clone(), statements);
                    }
                    statements.push(call.clone());
                }
                Statement::Break(label) | Statement::Continue(label) if !inner.contains(label) => {
                    statements.push(call.clone())
                }
                Statement::Goto(_) => statements
                    .push(Statement::Do(self.stop("it has a `goto` and a destructor").into_expr())),
                Statement::Loop(it) => inner.push(it.label),
                Statement::Switch(label, ..) => inner.push(*label),
                _ => {}
            }
            for list in statement.lists_mut() {
                self.destroy_on_leaving(list, call, inner);
            }
            statements.push(statement);
        }
    }

    /// One statement, if control can get to its start or jump into it.
    pub(super) fn statement_if(&mut self, is_reached: bool, out: &mut Vec<Statement>) {
        let start = self.at.start;
        if !is_reached {
            // What it declares may be used after a later label.
            let is_declaration = self.starts_type();
            self.skip_statement();
            let follows_label = is_declaration && self.has_label(self.at.tokens(), true);
            if !follows_label && !self.has_label(self.since(start).tokens(), false) {
                return;
            }
            self.go_to(start);
        }
        self.statement(out);
    }

    /// Whether something outside `tokens` can jump into them.
    fn has_label(&self, tokens: &[Token], ends_with_block: bool) -> bool {
        let (mut depth, mut has_switch) = (0, false);
        for (at, token) in tokens.iter().enumerate() {
            match &*token.text {
                "{" => depth += 1,
                "}" if depth == 0 && ends_with_block => return false,
                "}" => depth -= 1,
                "switch" => has_switch = true,
                "case" | "default" if !has_switch => return true,
                ":" if ends_label(&tokens[..at]) => return true,
                _ => {}
            }
        }
        false
    }

    /// One statement with its labels. One that is not understood becomes an obstacle.
    pub(super) fn statement(&mut self, out: &mut Vec<Statement>) {
        let (start, open, mut own) = (self.at.clone(), self.body.open.len(), Vec::new());
        match self.nested(|this| this.labelled(&mut own)) {
            Ok(()) => out.extend(own),
            Err(stop) => {
                self.body.open.truncate(open);
                self.at = start;
                self.skip_statement();
                out.push(Statement::Do(stop.into_expr()));
            }
        }
    }

    pub(super) fn inner(&mut self, is_reached: bool) -> Vec<Statement> {
        let mut statements = Vec::new();
        self.scoped(|this| this.statement_if(is_reached, &mut statements));
        statements
    }

    fn label_named(&mut self, name: SmolStr) -> Label {
        self.body.has_jumps = true;
        let new = self.new_label();
        *self.body.labels.entry(name).or_insert(new)
    }

    fn labelled(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        loop {
            if self.is_name_at(0) && self.peek(1) == ":" {
                let name = self.take();
                self.take();
                out.push(Statement::Mark(self.label_named(name)));
            } else if matches!(self.peek(0), "case" | "default") {
                // One within a block is an arm of its own, which jumps here.
                let (label, mut arm) = (self.new_label(), Arm::default());
                self.case_labels(&mut arm)?;
                arm.body.push(Statement::Goto(label));
                self.body.has_jumps = true;
                let mut switches = self.body.open.iter_mut().filter_map(|it| it.switch.as_mut());
                if let Some((_, jumps)) = switches.next_back() {
                    jumps.push(arm);
                }
                out.push(Statement::Mark(label));
            } else {
                return self.unlabelled(out);
            }
        }
    }

    fn unlabelled(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        let is_preparation = self.body.role == Some(Role::Preparation);
        let keyword = SmolStr::from(self.peek(0));
        let statement = match &*keyword {
            "}" => return Ok(()),
            ";" => return self.expect(";"),
            "{" => {
                self.take();
                self.scoped(|this| this.statements(out));
                return self.expect("}");
            }
            "if" => return self.scoped(|this| this.branches_of_if(out)),
            "switch" => return self.scoped(|this| this.switch(out)),
            "while" | "for" => return self.scoped(|this| this.repetition(out)),
            "do" => return self.do_while(out),
            "using" => return self.using(),
            "static_assert" | "_Static_assert" => {
                self.skip_statement();
                return Ok(());
            }
            "break" | "continue" => {
                self.take();
                let target =
                    self.body.open.iter().rfind(|it| keyword == "break" || it.switch.is_none());
                let Some(label) = target.map(|it| it.label) else {
                    return self.fail(format!("`{keyword}` is outside a loop"));
                };
                if keyword == "break" {
                    Statement::Break(label)
                } else {
                    Statement::Continue(label)
                }
            }
            "goto" => {
                self.take();
                let name = self.name()?;
                Statement::Goto(self.label_named(name))
            }
            "return" => {
                let span = self.span();
                self.take();
                match self.result(out)? {
                    // `explain` names the `return` that said no.
                    Statement::Return(value)
                        if value.span == Span::NONE || value.value().is_some() =>
                    {
                        Statement::Return(Expr { span, ..value })
                    }
                    other => other,
                }
            }
            "DONE" | "FAIL" if is_preparation => {
                self.take();
                Statement::Return(Expr::constant(
                    Type::Flow,
                    if keyword == "DONE" { Value::Done } else { Value::Fail },
                ))
            }
            _ => {
                self.simple_statement(out)?;
                return self.expect(";");
            }
        };
        out.push(statement);
        self.expect(";")
    }

    /// A declaration or an expression, without its `;`.
    pub(super) fn simple_statement(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        if self.starts_declaration() {
            return self.local_declaration(out).map(|_| ());
        }
        let value = self.expression()?;
        out.extend(self.effects_of(value)?);
        Ok(())
    }

    pub(super) fn starts_declaration(&mut self) -> bool {
        if self.is_name_at(0) && self.is_name_at(1) && !matches!(self.peek(0), "new" | "delete") {
            return true;
        }
        if !self.starts_type() {
            return false;
        }
        // `T (a).f ();` is an expression, and `T (*f) (…);` a declaration.
        let start = self.at.clone();
        let is_construction = self.is_name_at(0)
            && self.qualified_name().is_ok()
            && matches!(self.peek(0), "(" | "{")
            && self.peek(1) != "*";
        self.at = start;
        !is_construction
    }

    /// What follows `return`.
    fn result(&mut self, out: &mut Vec<Statement>) -> Read<Statement> {
        match self.body.role {
            Some(role) if role != Role::Preparation && self.peek(0) != ";" => {
                return self.fragment_value(role).map(Statement::Return);
            }
            Some(_) => return self.fail("it has a `return` that does not suit its role"),
            None if self.peek(0) == ";" => return Ok(Statement::Return(Expr::nothing())),
            None => {}
        }
        if self.body.result == Some(Ty::BOOL) && self.peek(0) != "{" {
            return Ok(Statement::Return(self.whole_test()));
        }
        let value = if self.peek(0) == "{" { self.assignment()? } else { self.expression()? };
        let ty = match self.body.result {
            Some(ty) => ty,
            None => self.rvalue(value.clone())?.ty,
        };
        self.body.result = Some(ty);
        if let Some(address) = self.body.result_address.clone() {
            self.initialize(address.clone(), ty, value, out)?;
            return Ok(Statement::Return(address));
        }
        if ty == Ty::VOID {
            out.extend(self.effects_of(value)?);
            return Ok(Statement::Return(Expr::nothing()));
        }
        self.convert(value, ty).map(Statement::Return)
    }

    /// `(test)`, which may declare a variable in `out`.
    pub(super) fn condition(&mut self, out: &mut Vec<Statement>) -> Read<Expr> {
        // `if REG_P (x)` counts on the parentheses of a macro that is a function here.
        if self.is_name_at(0) && self.peek(1) == "(" {
            let name = self.take();
            let call = self.arguments().and_then(|arguments| self.call_named(&name, arguments));
            return call.and_then(|call| self.test(call));
        }
        self.parenthesized(|this| match this.starts_declaration() {
            true => this.local_declaration(out).and_then(|variable| this.test(variable)),
            false => Ok(this.whole_test()),
        })
    }

    fn branches_of_if(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        // Each arm, with the statements that come before its test.
        let (mut arms, mut last, mut is_reached) = (Vec::new(), Vec::new(), true);
        while self.eat("if") {
            self.eat("constexpr");
            let mut before = Vec::new();
            let test = match is_reached {
                true => self.condition(&mut before)?,
                false => {
                    self.parenthesized(|this| Ok((this.skip_until(&[]), Expr::truth(false)).1))?
                }
            };
            let then = self.inner(test != Expr::truth(false));
            is_reached &= test != Expr::truth(true);
            arms.push((before, test, then));
            if !self.eat("else") {
                break;
            }
            if self.peek(0) != "if" {
                last = self.inner(is_reached);
                break;
            }
        }
        out.extend(arms.into_iter().rfold(last, |otherwise, (mut before, test, then)| {
            match test.value() {
                Some(Value::Bool(false)) if then.is_empty() => before.extend(otherwise),
                Some(Value::Bool(true)) if otherwise.is_empty() => before.extend(then),
                _ => before.push(Statement::If(test, then, otherwise)),
            }
            before
        }));
        Ok(())
    }
}

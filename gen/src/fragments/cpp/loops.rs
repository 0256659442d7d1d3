//! `while`, `do` and both kinds of `for`.

use machdesc_c::ast::BinaryOp;
use machdesc_c::types::Kind as CKind;

use super::declarators::Declarator;
use super::functions::Open;
use super::operand::{Form, Operand};
use super::scope::Entity;
use super::{Read, Reader, Ty};
use crate::fragments::ir::{Expr, Label, Loop, Statement};

impl Reader<'_> {
    fn loop_body(&mut self, label: Label, is_reached: bool) -> Vec<Statement> {
        self.body.open.push(Open { label, switch: None });
        let body = self.inner(is_reached);
        self.body.open.pop();
        body
    }

    pub(super) fn repetition(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        let (label, mut first, mut step) = (self.new_label(), Vec::new(), Vec::new());
        let mut test = Expr::truth(true);
        if self.take() == "while" {
            test = self.condition(&mut first)?;
            if !first.is_empty() {
                let leaves = self.build.not(std::mem::replace(&mut test, Expr::truth(true)));
                first.push(Statement::If(leaves, vec![Statement::Break(label)], Vec::new()));
            }
        } else {
            self.expect("(")?;
            let start = self.at.start;
            self.skip_until(&[";"]);
            let is_range = self.peek(0) != ";";
            self.go_to(start);
            if is_range {
                (test, step) = self.range(out, &mut first)?;
            } else {
                if self.peek(0) != ";" {
                    self.simple_statement(out)?;
                }
                self.expect(";")?;
                if self.peek(0) != ";" {
                    test = self.whole_test();
                }
                self.expect(";")?;
                if self.peek(0) != ")" {
                    self.simple_statement(&mut step)?;
                }
            }
            self.expect(")")?;
        }
        first.extend(self.loop_body(label, test != Expr::truth(false)));
        if test != Expr::truth(false) || !first.is_empty() {
            out.push(Statement::Loop(Loop { label, test, body: first, step }.into()));
        }
        Ok(())
    }

    /// `T x : range`. Gives the test and the step, and declares `x` in `first`.
    fn range(
        &mut self,
        out: &mut Vec<Statement>,
        first: &mut Vec<Statement>,
    ) -> Read<(Expr, Vec<Statement>)> {
        let base = self.specifiers()?.ty.unwrap_or(Ty::VOID);
        let Declarator { name: Some(name), ty, .. } = self.declarator(base)? else {
            return self.unexpected();
        };
        self.expect(":")?;
        let mut range = self.assignment()?;
        if let Form::List(elements) = &range.form
            && let Some(element) = elements.first().map(|it| it.ty)
        {
            let element = self.types().decayed(element);
            let array = self.array_of(element, Some(elements.len() as i128))?;
            range = self.cast(range, array)?;
        }
        let range = self.stable(range, out)?;
        let mut ends = Vec::new();
        for end in ["begin", "end"] {
            let value = match self.kind(range.ty) {
                CKind::Array(_, Some(length)) => {
                    let count = Expr::long(if end == "end" { length.into() } else { 0 });
                    self.operate(BinaryOp::Add, range.clone(), Operand::value(count, Ty::INT))?
                }
                _ => {
                    let methods = self.methods(&range, end);
                    let Some(method) = self.best(&methods, Some(&range), &[], &[]) else {
                        return self.fail("it loops over an object");
                    };
                    self.call_declared(method, Some(range.clone()), Vec::new())?
                }
            };
            ends.push(self.new_variable(&end.into(), value.ty, Some(value), out)?);
        }
        let test = self
            .operate(BinaryOp::NotEqual, ends[0].clone(), ends[1].clone())
            .and_then(|it| self.test(it))?;
        let step = self.step("++", ends[0].clone(), false).and_then(|it| self.effects_of(it))?;
        let element = self.dereference(ends.swap_remove(0))?;
        let ty = self.inferred(ty, &element)?;
        let variable = self.new_variable(&name, ty, Some(element), first)?;
        self.declare(name, Entity::Local(variable, self.body.number));
        Ok((test, step))
    }

    pub(super) fn do_while(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        self.take();
        let label = self.new_label();
        let body = self.loop_body(label, true);
        self.expect("while")?;
        let test = self.parenthesized(|this| Ok(this.whole_test()))?;
        if test == Expr::truth(false) && !label.is_left_by(&body) && !label.is_continued_by(&body) {
            out.extend(body);
        } else {
            let step = vec![Statement::If(
                self.build.not(test),
                vec![Statement::Break(label)],
                Vec::new(),
            )];
            out.push(Statement::Loop(Loop { label, test: Expr::truth(true), body, step }.into()));
        }
        self.expect(";")
    }
}

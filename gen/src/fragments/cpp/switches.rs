//! `switch`, with the arms that a constant rules out passed over.

use machdesc_c::ast::UnaryOp;

use super::functions::Open;
use super::{Read, Reader};
use crate::fragments::ir::{Arm, Expr, Kind, Label, Statement, Type, Value, diverges};

impl Reader<'_> {
    /// The `case`s and `default` that are next.
    pub(super) fn case_labels(&mut self, arm: &mut Arm) -> Read<()> {
        let Some(ty) = self.body.open.iter().rev().find_map(|it| Some(it.switch.as_ref()?.0))
        else {
            return self.unexpected();
        };
        while matches!(self.peek(0), "case" | "default") {
            if self.take() == "default" {
                arm.is_default = true;
            } else {
                let case = self.conditional()?;
                let case = self.convert(case, ty)?;
                let case = self.constant_value(case);
                if case.value().is_none() {
                    return self.fail("a `case` is not a known constant");
                }
                if self.eat("...") {
                    let (low, high) = (
                        case.value().and_then(|it| it.number(&case.ty)),
                        self.integer_constant()?.value,
                    );
                    let range = low
                        .filter(|low| high - low < 4096)
                        .ok_or_else(|| self.stop("it has a wide range of cases"))?
                        + 1..=high;
                    arm.cases.extend(
                        range.map(|number| self.build.convert(Expr::long(number as i64), &case.ty)),
                    );
                }
                arm.cases.push(case);
            }
            self.expect(":")?;
        }
        Ok(())
    }

    pub(super) fn switch(&mut self, out: &mut Vec<Statement>) -> Read<()> {
        self.take();
        let is_bare = self.peek(0) != "(";
        // GCC's `GET_CODE (x)` brings its own parentheses, and ours does not.
        let value = if is_bare {
            self.expression()?
        } else {
            self.parenthesized(|this| {
                if this.starts_declaration() {
                    this.local_declaration(out)
                } else {
                    this.expression()
                }
            })?
        };
        let mut value = self.rvalue(value)?;
        let first_case = self.at.tokens().iter().skip_while(|token| !token.is("case")).nth(1);
        if first_case.is_some_and(|token| token.text.starts_with("CODE_FOR_")) {
            // Patterns have no numbers yet.
            value = self.cast(value, self.built_in("insn_code"))?;
        }
        if !matches!(value.expr.ty, Type::Mode | Type::Code | Type::Insn) {
            value = self.operate_on(UnaryOp::Plus, value)?;
        }
        let (label, is_block) = (self.new_label(), self.eat("{"));
        self.body.open.push(Open { label, switch: Some((value.ty, Vec::new())) });
        // Control never gets to what stands before the first label.
        let mut arms = vec![Arm::default()];
        while !matches!(self.peek(0), "}" | "") {
            if matches!(self.peek(0), "case" | "default") {
                let mut arm = Arm::default();
                self.case_labels(&mut arm)?;
                arms.push(arm);
            }
            let (is_first, last) = (arms.len() == 1, arms.len() - 1);
            let (body, mut lowered) = (&mut arms[last].body, Vec::new());
            // With a constant, an arm is reached by its label or from the one before.
            self.statement_if(!diverges(body) && !is_first, &mut lowered);
            // What an arm declares, later arms see.
            for statement in lowered {
                let Statement::Let(id, value) = statement else {
                    body.push(statement);
                    continue;
                };
                out.push(Statement::Let(id, None));
                body.extend(value.map(|value| {
                    Statement::Assign(Expr::new(value.ty.clone(), Kind::Local(id)), value)
                }));
            }
            if !is_block {
                break;
            }
        }
        let jumps =
            self.body.open.pop().and_then(|it| it.switch).map_or(Vec::new(), |(_, jumps)| jumps);
        if is_block {
            self.expect("}")?;
        }
        if !self.body.has_jumps || arms[0].body.is_empty() {
            arms.remove(0);
        }
        arms.splice(0..0, jumps);
        out.extend(self.folded_switch(label, value.expr, arms));
        Ok(())
    }

    /// A switch, or the arms that a constant `value` leads to.
    fn folded_switch(&mut self, label: Label, value: Expr, mut arms: Vec<Arm>) -> Vec<Statement> {
        let Some(known) =
            value.value().filter(|it| !self.body.has_jumps && !matches!(it, Value::Insn(_)))
        else {
            return vec![Statement::Switch(label, value, arms)];
        };
        let entry =
            arms.iter().position(|arm| arm.cases.iter().any(|case| case.value() == Some(known)));
        let (entry, mut body) = (entry.or(arms.iter().position(|arm| arm.is_default)), Vec::new());
        for arm in arms.drain(entry.unwrap_or(arms.len())..) {
            if !diverges(&body) {
                body.extend(arm.body);
            }
        }
        body.pop_if(|last| *last == Statement::Break(label));
        if !label.is_left_by(&body) {
            return body;
        }
        vec![Statement::Switch(
            label,
            value,
            vec![Arm { cases: Vec::new(), is_default: true, body }],
        )]
    }
}

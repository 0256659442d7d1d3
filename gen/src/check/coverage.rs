//! Patterns against each other: RTL that nothing takes up.

use std::cmp::Reverse;

use machdesc_rt::tables::{Form, Shape, ShapeId, Template};
use machdesc_rt::{Code, CodeClass};
use machdesc_source::Diagnostic;

use super::conditions::{ClauseId, Conditions};
use super::overlap::Index;
use super::samples::{Sample, Samples};
use super::shapes::Shapes;
use super::{Checker, Lint};
use crate::expand::Node;
use crate::model::{Operand, Pattern, PatternId, PatternKind};

impl Checker<'_> {
    pub(super) fn coverage(&mut self, samples: &Samples, conditions: &Conditions) {
        let model = &self.description.model;
        let [mut insns, mut splits, mut clobberless] = std::array::from_fn(|_| Index::new(model));
        // A build only asks for the insns of the few expanders that have no preparation.
        let mut asked = Index::new(model);
        for (id, pattern) in self.patterns() {
            if pattern.kind == PatternKind::Expand && !self.is_prepared(pattern) {
                pattern.shapes.iter().for_each(|&shape| asked.insert(id, shape));
            }
        }
        for (id, pattern) in self.patterns() {
            match pattern.kind {
                PatternKind::Insn
                    if !self.is_thorough
                        && !asked.any(pattern.shapes[0], |_| true).is_possible() => {}
                PatternKind::Insn => {
                    insns.insert(id, pattern.shapes[0]);
                    if let [_, others @ ..] = pattern.written_rtl()
                        && others.iter().all(|it| it.code == Code::Clobber)
                        && let Some(first) = Shapes(model)
                            .get(pattern.shapes[0])
                            .children()
                            .next()
                            .filter(|_| !others.is_empty())
                    {
                        clobberless.insert(id, first);
                    }
                }
                PatternKind::Split => splits.insert(id, pattern.shapes[0]),
                _ => {}
            }
        }
        for (_, pattern) in self.patterns() {
            match pattern.kind {
                PatternKind::Insn => self.hash(pattern, &splits),
                PatternKind::Expand => {
                    self.expansion(pattern, &insns, samples);
                    if self.is_thorough {
                        self.expansion_condition(pattern, &insns, conditions);
                        self.prepared_expansion(pattern, &insns, samples);
                    }
                }
                PatternKind::Split | PatternKind::Peephole if self.is_thorough => {
                    // The combiner, which runs splits of their own, adds the clobbers that an insn needs.
                    let may_add_clobbers =
                        self.insn_of(pattern).is_none() && !conditions.is_after_allocation(pattern);
                    self.replacement(pattern, &insns, may_add_clobbers.then_some(&clobberless));
                    if conditions.is_after_allocation(pattern) {
                        self.bare_scratches(pattern, &insns);
                    }
                }
                _ => {}
            }
        }
    }

    fn hash(&mut self, insn: &Pattern, splits: &Index) {
        let model = &self.description.model;
        let is_hash = |it: &Template| matches!(it, Template::Text { text } if text.trim() == "#");
        let is_meant =
            |split: PatternId| Shapes(model).is_meant_for(model[split].shapes[0], insn.shapes[0]);
        // An insn is split before it is made conditional.
        let is_predicated_copy = insn.label.starts_with("*p ");
        if insn.templates.iter().any(is_hash)
            && !is_predicated_copy
            && !splits.any(insn.shapes[0], is_meant).is_possible()
        {
            let span = self.place(insn.template_span(), "#");
            let message = format!("`#` asks for a split, and none can match `{}`", insn.label);
            self.report(&insn.definition, Lint::HashWithoutSplit.at(span, message));
        }
    }

    fn replacement(&mut self, rewrite: &Pattern, insns: &Index, clobberless: Option<&Index>) {
        // A peephole for insns that do not exist, such as a spare copy from an iterator, never runs.
        let is_unknown = |&shape: &ShapeId| !insns.any(shape, |_| true).is_possible();
        let is_idle =
            rewrite.kind == PatternKind::Peephole && rewrite.shapes.iter().any(is_unknown);
        if is_idle || self.codes.of(rewrite.preparation).may_finish() {
            return;
        }
        for (&shape, node) in rewrite.replacement.iter().zip(rewrite.emitted_rtl()) {
            let is_taken = |index: &Index| index.any(shape, |_| true).is_possible();
            let is_judged = is_insn(node) && (node.code != Code::Parallel || clobberless.is_none());
            if is_judged && !is_taken(insns) && !clobberless.is_some_and(is_taken) {
                let warning = Lint::UnmatchedRewrite
                    .at(node.span, "this is emitted, and no insn can match it");
                self.report(&rewrite.definition, warning);
            }
        }
    }

    /// The allocator may give a register to a `match_scratch`, even where its constraint is `X`.
    fn bare_scratches(&mut self, split: &Pattern, insns: &Index) {
        let model = &self.description.model;
        let clobbers =
            split.written_rtl().iter().enumerate().filter(|(_, it)| it.code == Code::Clobber);
        for (index, clobber) in clobbers {
            let Some(scratch) = clobber.node(0).filter(|it| it.code == Code::Scratch) else {
                continue;
            };
            let takers = insns
                .overlapping(split.shapes[0])
                .unwrap_or_default()
                .into_iter()
                .map(|id| &model[id]);
            let mut theirs = takers.filter_map(|insn| insn.written_rtl().get(index)?.node(0));
            if let Some(operand) = theirs.find(|it| it.code == Code::MatchScratch) {
                let warning = Lint::BareScratch
                    .at(
                        scratch.span,
                        "this does not match once the scratch has been given a register",
                    )
                    .with_label(operand.span, "the insn allows that")
                    .with_help("write `(match_scratch N)`");
                self.report(&split.definition, warning);
            }
        }
    }

    /// Preparation statements can emit anything and change any operand, so only an expander without
    /// them is known by its RTL.
    fn expansion(&mut self, pattern: &Pattern, insns: &Index, samples: &Samples) {
        let model = &self.description.model;
        // What a secondary reload is given is for the target's hook to say.
        if self.is_prepared(pattern) || pattern.label.starts_with("reload_") {
            return;
        }
        for (&shape, node) in pattern.shapes.iter().zip(pattern.written_rtl()) {
            if !is_insn(node) {
                continue;
            }
            let Some(mut takers) = insns.overlapping(shape) else { continue };
            // The one that spells out the most is the likeliest to be meant.
            takers.sort_by_key(|&id| Reverse(Shapes(model).size(model[id].shapes[0])));
            let warning = if takers.is_empty() {
                let message = format!("`{}` emits this, and no insn can match it", pattern.label);
                Some(Lint::UnmatchedExpansion.at(node.span, message))
            } else {
                let mut operands = pattern.operands.iter().flatten();
                operands.find_map(|it| self.untaken(pattern, shape, it, &takers, samples))
            };
            warning.into_iter().for_each(|warning| self.report(&pattern.definition, warning));
        }
    }

    /// As [`expansion`](Self::expansion), for the operands that a preparation leaves alone.
    fn prepared_expansion(&mut self, expander: &Pattern, insns: &Index, samples: &Samples) {
        let (preparation, condition) =
            (self.codes.of(expander.preparation), self.codes.of(expander.condition));
        if !self.is_prepared(expander)
            || preparation.may_finish()
            || preparation.shares_operands
            || preparation.has_any(&[
                "FAIL", "Fail", "gen_rtx_", "operand0", "operand1", "operand2", "operand3",
            ])
        {
            return;
        }
        for (&shape, node) in expander.shapes.iter().zip(expander.written_rtl()) {
            let Some(takers) = is_insn(node).then(|| insns.overlapping(shape)).flatten() else {
                continue;
            };
            let is_untouched = |&(number, _): &(usize, &Operand)| {
                !preparation.mentioned.contains(number) && !condition.mentioned.contains(number)
            };
            let mut operands = expander.numbered_operands().filter(is_untouched);
            let warning = match takers[..] {
                [] if preparation
                    .mentioned
                    .iter()
                    .any(|number| expander.operand(number).is_some()) =>
                {
                    None
                }
                [] => Some(
                    Lint::UnmatchedRewrite
                        .at(node.span, "this is emitted, and no insn can match it"),
                ),
                _ => {
                    operands.find_map(|(_, it)| self.untaken(expander, shape, it, &takers, samples))
                }
            };
            self.report_any(
                expander,
                warning.map(|it| it.with_lint(Lint::UnmatchedRewrite.name())),
            );
        }
    }

    fn is_prepared(&self, expander: &Pattern) -> bool {
        let text =
            expander.preparation.map_or("", |id| &self.description.model.fragments[id].text.value);
        !text.trim_matches([' ', '\t', '\n', '{', '}']).is_empty()
    }

    fn expansion_condition(&mut self, expander: &Pattern, insns: &Index, conditions: &Conditions) {
        let preparation = self.codes.of(expander.preparation);
        // The port's own code calls the expanders with other names, and tests what it must.
        let is_standard =
            expander.public_name().is_some_and(|name| self.standard.parse(name).is_some());
        if !is_standard
            || preparation.may_finish()
            || preparation.has_any(&["FAIL", "Fail", "gen_rtx_"])
        {
            return;
        }
        for (&shape, node) in expander.shapes.iter().zip(expander.written_rtl()) {
            if is_insn(node)
                && let Some(takers) = insns.overlapping(shape)
            {
                self.report_any(expander, self.wider_condition(expander, &takers, conditions));
            }
        }
    }

    /// The warning for an option that all of `takers` need, besides all that `expander` does.
    ///
    /// Where their conditions differ in more, one option may imply another, so nothing is said.
    fn wider_condition(
        &self,
        expander: &Pattern,
        takers: &[PatternId],
        conditions: &Conditions,
    ) -> Option<Diagnostic> {
        let model = &self.description.model;
        let takers = || takers.iter().map(|&id| &model[id]);
        let first =
            takers().next().filter(|_| takers().all(|it| conditions.implies(it, expander)))?;
        let is_lacking = |clause: &&ClauseId| {
            let name = conditions.text(**clause).trim_start_matches('!');
            name.bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
                && !conditions.clauses(expander).contains(clause)
                && !conditions.is_basis_of(**clause, expander)
                && takers().all(|it| conditions.clauses(it).contains(clause))
        };
        let option = conditions.text(*conditions.clauses(first).iter().find(is_lacking)?);
        let message = format!(
            "`{}` does not ask for `{option}`, but every insn for what it emits does",
            expander.label
        );
        let warning = Lint::WideCondition.at(expander.condition_span(), message);
        Some(
            warning
                .with_label(first.condition_span(), format!("the condition of `{}`", first.label)),
        )
    }

    /// The warning for a kind of value that `operand` lets in and none of `takers` does.
    fn untaken(
        &self,
        pattern: &Pattern,
        shape: ShapeId,
        operand: &Operand,
        takers: &[PatternId],
        samples: &Samples,
    ) -> Option<Diagnostic> {
        let (model, number) = (&self.description.model, operand.node.int(0) as u8);
        let shapes = Shapes(model);
        if operand.form != Form::Plain || operand.data.predicate.is_none() {
            return None;
        }
        let places =
            takers.iter().map(|&id| shapes.counterpart(shape, model[id].shapes[0], number));
        let places: Vec<&Shape> = places.collect::<Option<_>>()?;
        let is_stranded = |&sample: &Sample| {
            places.iter().all(|place| !shapes.codes(place).contains(sample.code()))
                && !(sample.code() == Code::ConstInt && is_never_constant(pattern, operand))
                && samples.takes(&operand.data, sample).is_sure()
        };
        let sample =
            [Sample::Register, Sample::Memory, Sample::Integer(1)].into_iter().find(is_stranded)?;
        let message = format!(
            "`{}` takes {} as operand {number}, and then emits what no insn matches",
            pattern.label,
            sample.description()
        );
        let mut warning = Lint::UnmatchedExpansion.at(operand.node.field_span(1), message);
        if let &Shape::Operand { number, .. } = places[0]
            && let Some(theirs) = &model[takers[0]].operands[usize::from(number)]
        {
            let label = format!("`{}` does not", model[takers[0]].label);
            warning = warning.with_label(theirs.node.field_span(1), label);
        }
        Some(warning.with_help("narrow the predicate, or force the operand into a register"))
    }
}

/// Whether emitted RTL must be recognized. A `use` never is, and an expander may just build a
/// value for its caller.
fn is_insn(node: &Node) -> bool {
    matches!(
        node.code,
        Code::Set | Code::Parallel | Code::Call | Code::TrapIf | Code::UnspecVolatile
    )
}

/// Whether a compiler would never put a constant in `operand`: it is written, or the operation
/// would be folded, or the operands swapped.
fn is_never_constant(pattern: &Pattern, operand: &Operand) -> bool {
    let mut nodes = pattern.written_rtl().iter().flat_map(Node::descendants);
    let parent = nodes.find(|it| it.node(0).is_some_and(|first| first.span == operand.node.span));
    parent.is_some_and(|it| it.code.class() != CodeClass::Binary)
}

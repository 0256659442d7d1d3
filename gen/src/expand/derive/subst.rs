//! `define_subst`: rewriting the RTL of the patterns that ask for it.
//!
//! The subst's input is matched against a pattern's RTL, and captures parts of it. Its output is
//! then built with those parts in place of its `match_dup`s, and with its own operands given the
//! lowest free numbers. Every alternative of the pattern meets every alternative of the subst.
//! A pattern that asks for a subst which does not match it is dropped.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::iter::repeat_n;
use std::sync::Arc;

use machdesc_rt::{Code, ModeId};
use machdesc_source::{Diagnostic, Diagnostics};
use rustc_hash::FxHashMap;

use super::{CONDITION, Groups, NAME, RTL, SETTINGS, TEMPLATE, alternatives, plain_value, setting};
use crate::expand::{Definition, Field, Node, Outcome, join_conditions};

/// The field of a `define_subst` that holds its output.
const OUTPUT: usize = 3;
/// The most alternatives that a subst may multiply a pattern's to.
const MAX_ALTERNATIVES: usize = 1024;

pub(super) fn apply(forms: &[Arc<Definition>], groups: &mut Groups, diagnostics: &mut Diagnostics) {
    let of_kind = |code| forms.iter().map(|it| &*it.node).filter(move |node| node.code == code);
    let substs: Vec<&Node> = of_kind(Code::DefineSubst).collect();
    for subst in &substs {
        if !of_kind(Code::DefineSubstAttr).any(|attribute| attribute.str(1) == subst.str(NAME)) {
            diagnostics.push(Diagnostic::error(
                subst.field_span(NAME),
                "no `define_subst_attr` names this `define_subst`",
            ));
        }
    }
    let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    substs
        .iter()
        .enumerate()
        .for_each(|(index, it)| by_name.entry(it.str(NAME)).or_default().push(index));
    let mut keep = |pattern: &mut Arc<Definition>| {
        let names = pattern.node.vector(SETTINGS).iter().filter_map(|it| it.attribute_name());
        let named: BTreeSet<_> = names.filter_map(|name| by_name.get(name)).flatten().collect();
        let substs: Vec<&Node> = named.into_iter().map(|&index| substs[index]).collect();
        // Iterators can make several substs of one name, of which the first that matches applies.
        for subst in &substs {
            if asks_for(&pattern.node, subst) {
                let rewritten =
                    rewrite(&pattern.node, subst).map_err(|error| pattern.with_origin(error));
                if let Some(node) = diagnostics.report(rewritten).flatten() {
                    Arc::make_mut(pattern).node = node;
                }
            }
        }
        !substs.iter().any(|subst| asks_for(&pattern.node, subst))
    };
    groups.insns.retain_mut(|(insn, _)| keep(insn));
    groups.others.retain_mut(|other| other.node.code != Code::DefineExpand || keep(other));
}

fn asks_for(pattern: &Node, subst: &Node) -> bool {
    setting(pattern, subst.str(NAME)).and_then(|it| plain_value(it)) == Some("yes")
}

/// `pattern` under `subst`; `None` if that does not match it.
fn rewrite(pattern: &Node, subst: &Node) -> Outcome<Option<Arc<Node>>> {
    let mut captures = Captures::default();
    if !captures.match_all(pattern.vector(RTL).iter(), subst.vector(RTL).iter())? {
        return Ok(None);
    }
    let (own, added) =
        (count_alternatives(pattern.vector(RTL)), count_alternatives(subst.vector(OUTPUT)));
    if own * added > MAX_ALTERNATIVES {
        return Err(Diagnostic::error(
            pattern.span,
            format!(
                "`{}` gives this more than the limit of {MAX_ALTERNATIVES} alternatives",
                subst.str(NAME)
            ),
        ));
    }
    let is_insn = pattern.code == Code::DefineInsn;
    let mut builder =
        Output { captures, own, added, taken: BTreeSet::new(), defined: BTreeSet::new() };
    let mut rtl = Vec::new();
    for output in subst.vector(OUTPUT) {
        builder.reserve_captured_numbers(output)?;
        let built = builder.build(output);
        let built = builder.repeats_as_duplicates(&built);
        rtl.push(if is_insn { built } else { built.map_constraints(&|_| "".into()) });
    }
    let mut result = pattern.clone();
    result.fields[RTL] = Field::Vector(rtl.into());
    result.fields[CONDITION] = Field::string(
        join_conditions(subst.str(CONDITION), pattern.str(CONDITION)),
        pattern.field_span(CONDITION),
    );
    if let Some(list) = pattern.str(TEMPLATE).strip_prefix('@').filter(|_| is_insn && added > 1) {
        result.fields[TEMPLATE] = Field::string(
            format!("@{}", vec![list.trim_start(); added].join("\n")),
            pattern.field_span(TEMPLATE),
        );
    }
    let updated = |setting: &Arc<Node>| match setting.code {
        Code::SetAttr if setting.str(0) == subst.str(NAME) => Ok(setting.with_str(1, "no")),
        _ if !is_insn || added < 2 => Ok(setting.clone()),
        Code::SetAttr if setting.str(1).contains(',') => {
            Ok(setting.with_str(1, repeat_list(setting.str(1), added)))
        }
        Code::SetAttr => Ok(setting.clone()),
        _ => Err(Diagnostic::error(
            setting.span,
            format!("`{}` adds alternatives, so only `set_attr` can be used here", subst.str(NAME)),
        )),
    };
    result.fields[SETTINGS] =
        Field::Vector(pattern.vector(SETTINGS).iter().map(updated).collect::<Outcome<_>>()?);
    Ok(Some(Arc::new(result)))
}

fn count_alternatives(rtl: &[Arc<Node>]) -> usize {
    let operands = rtl
        .iter()
        .flat_map(Node::descendants)
        .filter(|it| it.code == Code::MatchOperand && !it.str(2).is_empty());
    operands.map(|operand| alternatives(operand.str(2))).next().unwrap_or(1)
}

/// The modifier that a list starts with, which applies to all of it, and the rest.
fn split_modifier(list: &str) -> (&str, &str) {
    list.split_at(usize::from(list.starts_with(['=', '+', '%'])))
}

/// `a,b` as `a,b,a,b`.
fn repeat_list(list: &str, times: usize) -> Cow<'_, str> {
    match split_modifier(list.trim_start()) {
        ("", "") => "".into(),
        _ if times < 2 => list.into(),
        (modifier, rest) => (modifier.to_owned() + &vec![rest; times].join(",")).into(),
    }
}

/// `a,b` as `a,a,b,b`.
fn repeat_each(list: &str, times: usize) -> String {
    let (modifier, rest) = split_modifier(list.trim_start());
    if modifier.is_empty() && rest.is_empty() {
        return String::new();
    }
    let items: Vec<_> = rest.split(',').flat_map(|item| repeat_n(item, times)).collect();
    modifier.to_owned() + &items.join(",")
}

/// The part of the pattern that each operand of the subst's input has matched.
#[derive(Default)]
struct Captures(FxHashMap<i64, Arc<Node>>);

impl Captures {
    fn match_all<'a>(
        &mut self,
        nodes: impl Iterator<Item = &'a Arc<Node>> + Clone,
        inputs: impl Iterator<Item = &'a Arc<Node>> + Clone,
    ) -> Outcome<bool> {
        if nodes.clone().count() != inputs.clone().count() {
            return Ok(false);
        }
        for (node, input) in nodes.zip(inputs) {
            if !self.matches(node, input)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Only an operand's mode and predicate are compared; of other RTL, the code alone.
    fn matches(&mut self, node: &Arc<Node>, input: &Arc<Node>) -> Outcome<bool> {
        let has_mode = input.mode == ModeId::VOID || input.mode == node.mode;
        let has_predicate =
            node.code != input.code || input.str(1).is_empty() || input.str(1) == node.str(1);
        let matches = match input.code {
            Code::MatchOperand => {
                has_predicate
                    && (has_mode || matches!(node.code, Code::MatchDup | Code::MatchOpDup))
            }
            Code::MatchOperator => {
                has_predicate && has_mode && self.match_all(node.children(), input.children())?
            }
            Code::MatchDup
            | Code::MatchOpDup
            | Code::MatchParDup
            | Code::MatchScratch
            | Code::MatchParallel => {
                return Err(Diagnostic::error(
                    input.span,
                    format!("the input of a `define_subst` cannot have a `{}`", input.code),
                ));
            }
            code => {
                return Ok(code == node.code && self.match_all(node.children(), input.children())?);
            }
        };
        self.0.insert(input.int(0), node.clone());
        Ok(matches)
    }
}

/// The building of a subst's output.
struct Output {
    captures: Captures,
    /// How many alternatives the pattern has, and how many the subst.
    own: usize,
    added: usize,
    taken: BTreeSet<i64>,
    defined: BTreeSet<i64>,
}

impl Output {
    fn reserve_captured_numbers(&mut self, output: &Arc<Node>) -> Outcome {
        for duplicate in output.descendants().filter(|it| it.code == Code::MatchDup) {
            let missing = || {
                Diagnostic::error(
                    duplicate.span,
                    format!("the input has no operand {}", duplicate.int(0)),
                )
            };
            let captured = self.captures.0.get(&duplicate.int(0)).ok_or_else(missing)?;
            let operands = captured.descendants().filter(|it| {
                matches!(it.code, Code::MatchOperand | Code::MatchOperator | Code::MatchParallel)
            });
            self.taken.extend(operands.map(|operand| operand.int(0)));
        }
        Ok(())
    }

    fn build(&mut self, output: &Arc<Node>) -> Arc<Node> {
        if matches!(output.code, Code::MatchDup | Code::MatchOpDup)
            && let Some(captured) = self.captures.0.get(&output.int(0))
        {
            return captured.map_constraints(&|list| repeat_list(list, self.added));
        }
        let mut node = Arc::unwrap_or_clone(output.map_children(|child| self.build(child)));
        if let Some(field) = output.constraint_field() {
            node.fields[field] =
                Field::string(repeat_each(output.str(field), self.own), output.field_span(field));
        }
        if matches!(output.code, Code::MatchOperand | Code::MatchOperator) {
            let number = (0..).find(|number| !self.taken.contains(number)).unwrap_or_default();
            self.taken.insert(number);
            node.fields[0] = Field::Int(number, output.field_span(0));
        }
        Arc::new(node)
    }

    /// A part that the output uses twice defines its operands only once.
    fn repeats_as_duplicates(&mut self, node: &Arc<Node>) -> Arc<Node> {
        match node.code {
            Code::MatchOperand if self.defined.insert(node.int(0)) => node.clone(),
            Code::MatchOperand => Node::new(Code::MatchDup, node.span, [node.fields[0].clone()]),
            _ => node.map_children(|child| self.repeats_as_duplicates(child)),
        }
    }
}

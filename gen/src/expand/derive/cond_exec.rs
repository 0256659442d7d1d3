//! `define_cond_exec`: a predicated twin for each insn whose `predicable` attribute allows one.
//!
//! The twin's `predicable` setting becomes `ce_enabled`, and `enabled` comes to depend on that, so
//! that only the alternatives that can be predicated are left to it.

use std::sync::Arc;

use machdesc_rt::Code;
use machdesc_source::{Diagnostic, Diagnostics, Span};

use super::{
    CONDITION, Groups, NAME, RTL, SETTINGS, TEMPLATE, alternatives, const_string, flag_attribute,
    plain_value, remade, setting,
};
use crate::expand::{Definition, Field, Node, Outcome, join_conditions};

const PREDICABLE: &str = "predicable";
const ENABLED: &str = "enabled";
const ENABLED_IF_PREDICATED: &str = "ce_enabled";
const ENABLED_OTHERWISE: &str = "nonce_enabled";

pub(super) fn apply(
    predicates: &[Arc<Definition>],
    groups: &mut Groups,
    diagnostics: &mut Diagnostics,
) -> Outcome {
    let Some(first) = predicates.first() else { return Ok(()) };
    let attribute = groups.attributes.iter().find(|it| it.node.str(NAME) == PREDICABLE).cloned();
    let attribute = attribute.ok_or_else(|| {
        Diagnostic::error(
            first.node.span,
            "`define_cond_exec` needs an attribute called `predicable`",
        )
    })?;
    let mut needs_attributes = false;
    for predicate in predicates {
        for (insn, split) in &groups.insns {
            if diagnostics.report(is_predicable(&insn.node, &attribute.node)) != Some(true) {
                continue;
            }
            let operands = || insn.node.descendants().filter(|it| defines_operand(it));
            let first_free = operands().map(|it| it.int(0).saturating_add(1)).max().unwrap_or(0);
            let count = operands()
                .filter_map(|it| Some(alternatives(it.str(it.constraint_field()?))))
                .max()
                .unwrap_or(1);
            let test = shifted(only_test(&predicate.node)?, first_free, count);
            let twin = twin(&insn.node, &predicate.node, &test, first_free);
            needs_attributes |= setting(&twin, ENABLED_IF_PREDICATED).is_some();
            groups.others.push(remade(insn, twin));
            groups
                .others
                .extend(split.iter().map(|split| remade(split, split_twin(&split.node, &test))));
        }
    }
    if needs_attributes {
        for name in [ENABLED_IF_PREDICATED, ENABLED_OTHERWISE] {
            groups
                .attributes
                .insert(0, remade(first, flag_attribute(name, "yes", first.node.span)));
        }
        for enabled in groups.attributes.iter_mut().filter(|it| it.node.str(NAME) == ENABLED) {
            let default =
                only_if(ENABLED_IF_PREDICATED, enabled.node.fields[2].clone(), enabled.node.span);
            *enabled = remade(enabled, enabled.node.with(2, default));
        }
    }
    Ok(())
}

fn defines_operand(node: &Node) -> bool {
    matches!(
        node.code,
        Code::MatchOperand | Code::MatchScratch | Code::MatchOperator | Code::MatchParallel
    )
}

/// Whether any alternative of `insn` can be predicated.
fn is_predicable(insn: &Node, attribute: &Node) -> Outcome<bool> {
    let [no, yes] = attribute.str(1).split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        return Err(Diagnostic::error(
            attribute.field_span(1),
            "`predicable` must have two values, the false one first",
        ));
    };
    let default = attribute.node(2).filter(|it| it.code == Code::ConstString).map(|it| it.str(0));
    let (value, span) = setting(insn, PREDICABLE)
        .map_or((default, attribute.field_span(2)), |it| (plain_value(it), it.span));
    match value {
        Some(value) if value == yes || value.contains(',') => Ok(true),
        Some(value) if value == no => Ok(false),
        _ => Err(Diagnostic::error(
            span,
            format!("`predicable` must be the constant `{no}` or `{yes}`"),
        )),
    }
}

fn only_test(predicate: &Node) -> Outcome<&Arc<Node>> {
    let [test] = predicate.vector(0) else {
        return Err(Diagnostic::error(predicate.span, "`define_cond_exec` takes exactly one test"));
    };
    match test.descendants().find(|it| it.code == Code::MatchOperand && alternatives(it.str(2)) > 1)
    {
        Some(operand) => Err(Diagnostic::error(
            operand.field_span(2),
            "an operand of `define_cond_exec` has just one alternative",
        )),
        None => Ok(test),
    }
}

/// `test` with its operands numbered after an insn's, and with as many alternatives.
fn shifted(test: &Arc<Node>, by: i64, count: usize) -> Arc<Node> {
    let mut node = test.map_children(|child| shifted(child, by, count));
    if defines_operand(test) || test.code == Code::MatchDup {
        node = node.with(0, Field::Int(test.int(0).saturating_add(by), test.field_span(0)));
    }
    match test.code == Code::MatchOperand && !test.str(2).is_empty() {
        true => node.with_str(2, vec![test.str(2); count].join(",")),
        false => node,
    }
}

fn under(test: &Arc<Node>, rtl: Arc<Node>) -> Arc<Node> {
    Node::new(Code::CondExec, rtl.span, [Field::Node(test.clone()), Field::Node(rtl)])
}

fn twin(insn: &Node, predicate: &Node, test: &Arc<Node>, shift: i64) -> Arc<Node> {
    let text = |field, value: &str| Field::string(value, insn.field_span(field));
    let settings = insn.vector(SETTINGS).iter().chain(predicate.vector(3));
    let fields = [
        text(NAME, &format!("*p {}", insn.str(NAME))),
        Field::Vector([under(test, Node::as_one(insn.vector(RTL), insn.span))].into()),
        text(CONDITION, &join_conditions(predicate.str(1), insn.str(CONDITION))),
        text(TEMPLATE, &prefixed(insn.str(TEMPLATE), &shift_operands(predicate.str(2), shift))),
        Field::Vector(twin_settings(settings, insn.span).into()),
    ];
    Node::new(Code::DefineInsn, insn.span, fields)
}

fn split_twin(split: &Node, test: &Arc<Node>) -> Arc<Node> {
    let matched = Field::Vector([under(test, Node::as_one(split.vector(0), split.span))].into());
    split.with(0, matched).with(
        2,
        Field::Vector(split.vector(2).iter().map(|rtl| under(test, rtl.clone())).collect()),
    )
}

fn twin_settings<'a>(settings: impl Iterator<Item = &'a Arc<Node>>, span: Span) -> Vec<Arc<Node>> {
    let renamed = |setting: &Arc<Node>| {
        let name = match setting.attribute_name() {
            Some(PREDICABLE) => ENABLED_IF_PREDICATED,
            Some(ENABLED) => ENABLED_OTHERWISE,
            _ => return setting.clone(),
        };
        match setting.node(0) {
            Some(attribute) => setting.with(0, Field::Node(attribute.with_str(0, name))),
            None => setting.with_str(0, name),
        }
    };
    let mut settings: Vec<_> = settings.map(renamed).collect();
    let sets = |name| settings.iter().any(|it| it.attribute_name() == Some(name));
    if sets(ENABLED_IF_PREDICATED) && sets(ENABLED_OTHERWISE) {
        let both = only_if(
            ENABLED_IF_PREDICATED,
            only_if(ENABLED_OTHERWISE, const_string("yes", span), span),
            span,
        );
        let enabled = Node::new(Code::Attr, span, [Field::string(ENABLED, span)]);
        settings.push(Node::new(Code::Set, span, [Field::Node(enabled), both]));
    }
    settings
}

/// `value` where the attribute `flag` is `yes`, and else `no`.
fn only_if(flag: &str, value: Field, span: Span) -> Field {
    let test =
        Node::new(Code::EqAttr, span, [Field::string(flag, span), Field::string("yes", span)]);
    Field::Node(Node::new(
        Code::IfThenElse,
        span,
        [Field::Node(test), value, const_string("no", span)],
    ))
}

/// `template` with `by` added to the number in each `%` code.
fn shift_operands(template: &str, by: i64) -> String {
    let shift = |code: &str| {
        let digits = code.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(code);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        match digits[..digits.len() - rest.len()].parse::<i64>() {
            Ok(number) => {
                format!("{}{}{rest}", &code[..code.len() - digits.len()], number.saturating_add(by))
            }
            Err(_) => code.into(),
        }
    };
    let shift_all = |part: &str| {
        let codes = part
            .split('%')
            .enumerate()
            .map(|(index, code)| if index == 0 { code.into() } else { shift(code) });
        codes.collect::<Vec<_>>().join("%")
    };
    template.split("%%").map(shift_all).collect::<Vec<_>>().join("%%")
}

/// `template` with `prefix` before each instruction. Code must print the predicate itself.
fn prefixed(template: &str, prefix: &str) -> String {
    let line = |line: &str| {
        let text = line.trim_start();
        match text.is_empty() || text.starts_with('#') {
            true => line.into(),
            false => format!("{}{prefix} {text}", &line[..line.len() - text.len()]),
        }
    };
    match template.strip_prefix('@') {
        _ if prefix.is_empty() || template.starts_with('*') => template.into(),
        Some(list) => {
            format!("@{}", list.split('\n').map(line).collect::<Vec<String>>().join("\n"))
        }
        None => format!("{prefix} {template}"),
    }
}

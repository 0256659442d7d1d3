//! The definitions that others imply, and the order in which generators see them all.

mod cond_exec;
mod mnemonic;
mod split;
mod subst;

use std::sync::Arc;

use machdesc_rt::Code;
use machdesc_source::{Diagnostics, Span};

use super::{Definition, Field, Node};

/// The fields of a `define_insn`.
const NAME: usize = 0;
const RTL: usize = 1;
const CONDITION: usize = 2;
const TEMPLATE: usize = 3;
const SETTINGS: usize = 4;

/// The definitions, in the groups in which GCC hands them out.
#[derive(Default)]
struct Groups {
    attributes: Vec<Arc<Definition>>,
    operands: Vec<Arc<Definition>>,
    /// Each with its split, if it was written with one.
    insns: Vec<(Arc<Definition>, Option<Arc<Definition>>)>,
    others: Vec<Arc<Definition>>,
}

/// `written` with every compound form resolved into plain ones. Insns move to the front,
/// unless it `keeps_order`.
pub(super) fn complete(
    written: Vec<Arc<Definition>>,
    keeps_order: bool,
    diagnostics: &mut Diagnostics,
) -> Vec<Arc<Definition>> {
    use Code::*;
    let (mut groups, mut predicates, mut substs) = (Groups::default(), Vec::new(), Vec::new());
    for definition in written {
        match definition.node.code {
            DefineAttr | DefineEnumAttr => groups.attributes.push(definition),
            DefinePredicate
            | DefineSpecialPredicate
            | DefineConstraint
            | DefineRegisterConstraint
            | DefineMemoryConstraint
            | DefineSpecialMemoryConstraint
            | DefineRelaxedMemoryConstraint
            | DefineAddressConstraint => groups.operands.push(definition),
            DefineInsn if keeps_order && !groups.others.is_empty() => {
                groups.others.push(definition)
            }
            DefineInsn => groups.insns.push((definition, None)),
            DefineInsnAndSplit | DefineInsnAndRewrite => {
                let (insn, split) = split::separate(&definition, diagnostics);
                groups.others.push(split.clone());
                groups.insns.push((insn, Some(split)));
            }
            DefineCondExec => predicates.push(definition),
            DefineSubst | DefineSubstAttr => substs.push(definition),
            _ => groups.others.push(definition),
        }
    }
    let predicated = cond_exec::apply(&predicates, &mut groups, diagnostics);
    diagnostics.report(predicated);
    subst::apply(&substs, &mut groups, diagnostics);
    mnemonic::fill(&mut groups);
    let insns = groups.insns.into_iter().map(|(insn, _)| insn);
    groups.attributes.into_iter().chain(groups.operands).chain(insns).chain(groups.others).collect()
}

/// A definition that comes from where `origin` does.
pub(super) fn remade(origin: &Definition, node: Arc<Node>) -> Arc<Definition> {
    Arc::new(Definition { node, overload: None, ..origin.clone() })
}

/// `(set_attr name value)`
pub(super) fn set_attr(name: &str, value: &str, span: Span) -> Arc<Node> {
    Node::new(Code::SetAttr, span, [Field::string(name, span), Field::string(value, span)])
}

fn const_string(value: &str, span: Span) -> Field {
    Field::Node(Node::new(Code::ConstString, span, [Field::string(value, span)]))
}

/// `(define_attr name "no,yes" (const_string default))`
pub(super) fn flag_attribute(name: &str, default: &str, span: Span) -> Arc<Node> {
    Node::new(
        Code::DefineAttr,
        span,
        [Field::string(name, span), Field::string("no,yes", span), const_string(default, span)],
    )
}

/// The number of alternatives in a constraint string that is not empty.
fn alternatives(constraints: &str) -> usize {
    constraints.split(',').count()
}

/// The last setting of the attribute `name` in a pattern.
fn setting<'a>(pattern: &'a Node, name: &str) -> Option<&'a Arc<Node>> {
    pattern.vector(SETTINGS).iter().rfind(|it| it.attribute_name() == Some(name))
}

/// The value that `setting` gives, if it is plain text.
fn plain_value(setting: &Node) -> Option<&str> {
    match setting.code {
        Code::SetAttr => Some(setting.str(1)),
        _ => setting
            .node(1)
            .filter(|value| value.code == Code::ConstString)
            .map(|value| value.str(0)),
    }
}

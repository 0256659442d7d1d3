//! The `mnemonic` attribute, whose values are taken from the output templates.

use std::sync::Arc;

use super::{Groups, NAME, SETTINGS, TEMPLATE, set_attr, setting};
use crate::expand::Field;
use crate::expand::hash_order::HashOrder;

const MNEMONIC: &str = "mnemonic";

/// If the description has the attribute, sets it in each insn that does not itself.
pub(super) fn fill(groups: &mut Groups) {
    let Some(attribute) = groups.attributes.iter_mut().find(|it| it.node.str(NAME) == MNEMONIC)
    else {
        return;
    };
    let mut values = HashOrder::with_slots(1024);
    for (insn, _) in
        groups.insns.iter_mut().filter(|(insn, _)| setting(&insn.node, MNEMONIC).is_none())
    {
        let template = insn.node.str(TEMPLATE);
        let lines = template.strip_prefix('@').unwrap_or(template).lines().map(str::trim_start);
        let mnemonics: Vec<_> = lines.filter(|line| !line.is_empty()).map(mnemonic).collect();
        if !mnemonics.is_empty() && !template.starts_with('*') {
            mnemonics.iter().flatten().for_each(|name| values.insert(name));
            let list: Vec<_> = mnemonics.iter().map(|name| name.unwrap_or("*")).collect();
            let added = set_attr(MNEMONIC, &list.join(","), insn.node.field_span(TEMPLATE));
            let node = insn.node.with(
                SETTINGS,
                Field::Vector(insn.node.vector(SETTINGS).iter().cloned().chain([added]).collect()),
            );
            Arc::make_mut(insn).node = node;
        }
    }
    attribute
        .node
        .str(1)
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .for_each(|name| values.insert(name));
    let node = attribute.node.with_str(1, values.into_names().collect::<Vec<_>>().join(","));
    Arc::make_mut(attribute).node = node;
}

/// The first word of `line`, if that is a single instruction.
fn mnemonic(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
    Some(&line[..line.len() - rest.len()])
        .filter(|word| !word.is_empty() && !rest.contains(';') && !rest.contains("\\n"))
}

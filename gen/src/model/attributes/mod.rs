//! Attributes, their values for each insn, and delay slots.

mod cycles;
mod exprs;
mod fold;
mod lower;

use machdesc_rt::Code;
use machdesc_rt::attributes::{AttributeId, Delay, Expr, ExprId, RowId};
use machdesc_source::{Diagnostic, Diagnostics, Span};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

pub(crate) use self::exprs::Exprs;
pub(crate) use self::fold::{Folder, Values, ValuesId};
use self::lower::Lowerer;
use super::pipeline::{duplicate, unknown};
use super::word::Word;
use super::{ByName, Model, PatternId, PatternKind, Pool};
use crate::expand::{Definition, Expanded, Node};

/// The attributes of a description.
#[derive(Debug, Default)]
pub(crate) struct Attributes {
    /// By `AttributeId`.
    pub definitions: ByName<Attribute>,
    pub exprs: Exprs,
    /// By `RowId`. The first is that of `define_asm_attributes`.
    pub rows: Pool<Row>,
    /// By `PatternId`; `None` for those that are never insns.
    pattern_rows: Vec<Option<RowId>>,
    /// The test of each `define_insn_reservation`, by `ReservationId`.
    pub reservation_tests: Vec<ExprId>,
    pub delays: Vec<Delay>,
}

/// A `define_attr` or `define_enum_attr`.
#[derive(Debug)]
pub(crate) struct Attribute {
    /// The names of its values, by number; empty if it is numeric.
    pub values: Vec<SmolStr>,
    /// Whether it has one value for all insns.
    pub is_constant: bool,
    /// Its name in the definition.
    pub span: Span,
    /// The `define_enum` that its values are from.
    pub enum_name: Option<SmolStr>,
    pub default: ExprId,
}

/// What one or more patterns say of their attributes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    /// At least 1.
    pub alternatives: usize,
    /// In order of attribute.
    pub settings: Vec<(AttributeId, ExprId)>,
}

impl Attributes {
    /// The row of an `asm`.
    pub const ASM_ROW: RowId = RowId(0);

    /// Resolves the attributes. The rest of `model` is complete; fragments may be added to it.
    pub fn build(
        expanded: &Expanded,
        model: &mut Model,
        diagnostics: &mut Diagnostics,
    ) -> Attributes {
        let forms = |codes: &'static [Code]| {
            expanded.definitions.iter().filter(move |it| codes.contains(&it.node.code))
        };
        let mut attributes = Attributes::default();
        let declared: Vec<_> = forms(&[Code::DefineAttr, Code::DefineEnumAttr])
            .filter(|it| attributes.declare(&it.node, expanded, diagnostics))
            .collect();

        let Model { patterns, predicates, fragments, pipeline, .. } = model;
        let mut lowerer = Lowerer::new(&mut attributes, predicates, fragments, diagnostics);
        for (index, definition) in declared.iter().enumerate() {
            lowerer.set_default(definition, AttributeId::new(index));
        }
        let mut asm_forms = forms(&[Code::DefineAsmAttributes]);
        let asm = asm_forms.next_back();
        let row = asm.map(|it| lowerer.row(it, it.node.vector(0), 1));
        let row = row.unwrap_or(Row { alternatives: 1, settings: Vec::new() });
        lowerer.attributes.rows.insert(row);
        let mut first_users: Vec<Option<&Definition>> = vec![asm.map(|it| &**it)];
        for pattern in patterns.iter() {
            let is_insn = matches!(pattern.kind, PatternKind::Insn | PatternKind::TextPeephole);
            let row = is_insn.then(|| {
                let (settings, count) = (pattern.attribute_settings(), pattern.alternatives.max(1));
                let row = lowerer.row(&pattern.definition, settings, count);
                let (index, is_new) = lowerer.attributes.rows.insert_full(row);
                first_users.extend(is_new.then_some(Some(&*pattern.definition)));
                RowId::new(index)
            });
            lowerer.attributes.pattern_rows.push(row);
        }
        for reservation in pipeline.reservations.values() {
            let test = lowerer.insn_test(&reservation.definition, 2);
            lowerer.attributes.reservation_tests.push(test);
        }
        forms(&[Code::DefineDelay]).for_each(|it| lowerer.add_delay(it));
        cycles::check(&attributes, &first_users, diagnostics);
        attributes
    }

    /// The attribute called `name`.
    pub fn named(&self, name: &str) -> Option<AttributeId> {
        self.definitions.get_index_of(name).map(AttributeId::new)
    }

    /// The name of `attribute`.
    pub fn name(&self, attribute: AttributeId) -> &str {
        self.definitions.get_index(attribute.index()).map_or("", |(name, _)| name)
    }

    /// The row of `pattern`, if it is an insn.
    pub fn row_of(&self, pattern: PatternId) -> Option<RowId> {
        self.pattern_rows[pattern.index()]
    }

    /// The expression of `attribute` in `row`, as written.
    pub fn expr_of(&self, row: RowId, attribute: AttributeId) -> ExprId {
        let settings = &self.rows[row.index()].settings;
        match settings.binary_search_by_key(&attribute, |setting| setting.0) {
            Ok(at) => settings[at].1,
            Err(_) => self[attribute].default,
        }
    }

    /// Adds an attribute without its default, and says whether it is new.
    fn declare(&mut self, node: &Node, expanded: &Expanded, diagnostics: &mut Diagnostics) -> bool {
        let (name, list) = (Word::of(node, 0), Word::of(node, 1));
        if let Some(first) = self.definitions.get(name.text) {
            diagnostics.push(duplicate("attribute", name, first.span));
            return false;
        }
        let enum_name = (node.code == Code::DefineEnumAttr).then(|| SmolStr::from(list.text));
        let values: Vec<SmolStr> = match enum_name.as_ref().map(|it| expanded.enums.get(it)) {
            None => values_in(list, diagnostics),
            Some(Some(found)) => found.values.iter().map(|it| it.name.value.clone()).collect(),
            Some(None) => {
                diagnostics.push(unknown("enum", list, expanded.enums.keys().map(|it| &**it)));
                Vec::new()
            }
        };
        let is_constant = node.node(2).is_some_and(|default| default.code == Code::Const);
        if name.text == "length" && !values.is_empty() {
            diagnostics.push(Diagnostic::error(list.span, "`length` must be numeric"));
        } else if is_constant && list.text.is_empty() {
            let message = format!("the constant attribute `{}` needs a list of values", name.text);
            diagnostics.push(Diagnostic::error(name.span, message));
        }
        let default = self.exprs.add(Expr::Constant { value: 0 });
        let attribute = Attribute { values, is_constant, span: name.span, enum_name, default };
        self.definitions.insert(name.text.into(), attribute);
        true
    }
}

impl std::ops::Index<AttributeId> for Attributes {
    type Output = Attribute;

    fn index(&self, id: AttributeId) -> &Attribute {
        &self.definitions[id.index()]
    }
}

fn values_in(list: Word<'_>, diagnostics: &mut Diagnostics) -> Vec<SmolStr> {
    let mut seen = FxHashSet::default();
    // As in GCC, a list may end in a comma.
    let values = list.list().filter(|value| !value.text.is_empty()).filter(|value| {
        let is_new = seen.insert(value.text);
        if !is_new {
            let message = format!("the value `{}` is listed twice", value.text);
            diagnostics.push(Diagnostic::error(value.span, message));
        }
        is_new
    });
    values.map(|value| value.text.into()).collect()
}

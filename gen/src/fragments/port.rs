//! The names that a description itself gives its fragments.

use machdesc_rt::attributes::AttributeId;
use machdesc_rt::vocabulary::{CODE_CLASSES, MODE_CLASSES};
use machdesc_rt::{Code, ConstraintId, PredicateId};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::ir::{Callee, Expr, Kind, OverloadId, Type, Value};
use crate::expand::{Expanded, IteratorValue};
use crate::model::{ByName, Model, PatternId};

/// The copies of a pattern with an `@` name, each with the values that select it.
pub(crate) type Overloads = ByName<Vec<(Vec<IteratorValue>, PatternId)>>;

/// Names that win over those of headers.
pub(crate) struct PortNames {
    /// Modes, codes, constants and the values of attributes.
    pub constants: FxHashMap<SmolStr, Expr>,
    /// Predicates, `satisfies_constraint_…` and `get_attr_…`.
    pub functions: FxHashMap<SmolStr, Callee>,
    /// The insns and expanders that have a `gen_…` function.
    pub patterns: FxHashMap<SmolStr, PatternId>,
    pub overloads: Overloads,
    /// The first copy of each of those that some values select.
    copies: FxHashMap<(OverloadId, Vec<Value>), PatternId>,
}

impl PortNames {
    pub fn new(expanded: &Expanded, model: &Model) -> PortNames {
        let (mut patterns, mut overloads) = (FxHashMap::default(), Overloads::default());
        for (id, pattern) in model.patterns() {
            if let Some(name) = pattern.public_name() {
                patterns.entry(name.into()).or_insert(id);
            }
            if let Some(overload) =
                pattern.definition.overload.as_ref().filter(|_| pattern.kind.has_name())
            {
                overloads
                    .entry(overload.name.clone())
                    .or_default()
                    .push((overload.arguments.clone(), id));
            }
        }
        let mut copies = FxHashMap::default();
        for (index, rows) in overloads.values().enumerate() {
            for (values, pattern) in rows {
                let values = values.iter().map(|value| selector(value).1).collect();
                copies.entry((OverloadId::new(index), values)).or_insert(*pattern);
            }
        }
        PortNames {
            copies,
            constants: constants(expanded, model),
            functions: functions(model),
            patterns,
            overloads,
        }
    }

    /// The `@` pattern called `name`.
    pub fn overload(&self, name: &str) -> Option<OverloadId> {
        self.overloads.get_index_of(name).map(OverloadId::new)
    }

    /// The types of the values that select one of its copies.
    pub fn selector_types(&self, id: OverloadId) -> Vec<Type> {
        self.overloads[id.index()][0].0.iter().map(|value| selector(value).0).collect()
    }

    /// The copy that `selectors` select, which have those types.
    pub fn selected(&self, id: OverloadId, selectors: Vec<Expr>) -> Expr {
        let values: Option<Vec<Value>> = selectors.iter().map(|it| it.value().cloned()).collect();
        match values.and_then(|values| self.copies.get(&(id, values))) {
            Some(&pattern) => Expr::constant(Type::Insn, Value::Insn(pattern)),
            None => Expr::new(Type::Insn, Kind::Call(Callee::Overload(id), selectors)),
        }
    }
}

pub(super) fn selector(value: &IteratorValue) -> (Type, Value) {
    match *value {
        IteratorValue::Mode(mode) => (Type::Mode, Value::Mode(mode)),
        IteratorValue::Code(code) => (Type::Code, Value::Code(code)),
        IteratorValue::Int(number) => (Type::LONG, Value::Int(number)),
    }
}

fn constants(expanded: &Expanded, model: &Model) -> FxHashMap<SmolStr, Expr> {
    let mut all = FxHashMap::default();
    let mut number = |name: SmolStr, value: i64| {
        let kind = Kind::Constant(Value::Int(value), Some(name.clone()));
        all.insert(name, Expr { kind, ..Expr::int(value) });
    };
    MODE_CLASSES.iter().for_each(|&(name, class)| number(name.into(), class as i64));
    CODE_CLASSES.iter().for_each(|&(name, class)| number(name.into(), class as i64));
    for (name, attribute) in
        model.attributes.definitions.iter().filter(|it| it.1.enum_name.is_none())
    {
        for (index, value) in attribute.values.iter().enumerate() {
            number(format!("{name}_{value}").to_uppercase().into(), index as i64);
        }
    }
    for (name, constant) in &expanded.constants {
        constant.value.into_iter().for_each(|value| number(name.clone(), value));
    }
    for &code in Code::ALL.iter().filter(|&&code| code.is_rtl()) {
        all.entry(code.name().to_uppercase().into())
            .or_insert(Expr::constant(Type::Code, Value::Code(code)));
    }
    for fork in &expanded.fork_codes {
        let constant = Expr::constant(Type::Code, Value::Code(fork.code));
        all.insert(fork.name.to_uppercase().into(), constant);
    }
    for (id, mode) in model.modes.table.iter() {
        for name in [format_smolstr!("{}mode", mode.name), format_smolstr!("E_{}mode", mode.name)] {
            all.insert(name, Expr::constant(Type::Mode, Value::Mode(id)));
        }
    }
    // A variable in GCC, and so a local may hide it.
    if let Some(byte) = all.get("QImode").cloned() {
        all.insert("byte_mode".into(), byte);
    }
    all.insert("CODE_FOR_nothing".into(), Expr::constant(Type::Insn, Value::Null));
    all
}

fn functions(model: &Model) -> FxHashMap<SmolStr, Callee> {
    let predicates = model.predicates.keys().enumerate();
    let predicates =
        predicates.map(|(index, name)| (name.clone(), Callee::Predicate(PredicateId::new(index))));
    let constraints = model.constraints.keys().enumerate().map(|(index, name)| {
        let mangled = name.replace('_', "__").replace('<', "_l").replace('>', "_g");
        (
            format_smolstr!("satisfies_constraint_{mangled}"),
            Callee::Constraint(ConstraintId::new(index)),
        )
    });
    // The length that GCC gives is the one that branch shortening has found, so that is a hook.
    let attributes = model.attributes.definitions.keys().enumerate().filter(|it| it.1 != "length");
    let attributes = attributes.map(|(index, name)| {
        (format_smolstr!("get_attr_{name}"), Callee::Attribute(AttributeId::new(index)))
    });
    predicates.chain(constraints).chain(attributes).collect()
}

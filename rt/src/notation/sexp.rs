//! RTL as standard S-expressions: `(plus SI (reg SI 1) (const_int VOID 4))`.
//!
//! A node is its code, its mode and its fields as [`Rtl`] lays them out. A vector is `#(…)`, nil
//! is `()`, and an insn or label within an expression is `(code_label VOID uid)`. Flags are left out.

use lexpr::Value;

use super::MAX_NESTING;
use crate::{Code, Field, Rtl, Rtx};

/// The expression `x` as a value.
pub fn to_value(rtl: &Rtl, x: Rtx) -> Value {
    if x.is_nil() {
        return Value::Null;
    }
    let head = [rtl.code(x).name(), &rtl.modes()[rtl.mode(x)].name].map(Value::symbol);
    if rtl.is_in_chain(x) {
        return Value::list(head.into_iter().chain([rtl.uid(x).into()]));
    }
    let field = |(index, field)| match field {
        Field::Int(value) => Value::from(value),
        Field::Exp(part) => to_value(rtl, part),
        Field::Vector(_) => Value::vector(rtl.elements(x, index).map(|it| to_value(rtl, it))),
        Field::Text(text) => Value::string(&*text),
    };
    Value::list(head.into_iter().chain(rtl.fields(x).enumerate().map(field)))
}

/// The expression that `value` stands for; `None` if it is not RTL.
pub fn from_value(rtl: &Rtl, value: &Value) -> Option<Rtx> {
    nested(rtl, value, MAX_NESTING)
}

fn nested(rtl: &Rtl, value: &Value, levels: usize) -> Option<Rtx> {
    let items = value.to_ref_vec()?;
    let [code, mode, fields @ ..] = &items[..] else { return items.is_empty().then_some(Rtx::NIL) };
    let (code, mode) = (Code::from_name(code.as_symbol()?)?, rtl.modes().named(mode.as_symbol()?)?);
    let part = |value: &Value| nested(rtl, value, levels.checked_sub(1)?);
    let field = |&value: &&Value| match value {
        Value::Number(number) => number.as_i64().map(Field::Int),
        Value::String(text) => Some(Field::Text((**text).into())),
        Value::Vector(elements) => {
            let elements: Option<Vec<Rtx>> = elements.iter().map(part).collect();
            Some(Field::Vector(rtl.make_vector(&elements?)))
        }
        _ => part(value).map(Field::Exp),
    };
    Some(match (code, &fields.iter().map(field).collect::<Option<Vec<_>>>()?[..]) {
        (Code::Pc, []) => Rtx::PC,
        (Code::ConstInt, &[Field::Int(value)]) => rtl.const_int(value),
        (_, &[Field::Int(uid)]) if (Code::DebugInsn..=Code::Note).contains(&code) => {
            rtl.insn(code, uid.try_into().ok()?, Rtx::NIL)
        }
        (_, fields) => rtl.make(code, mode, fields),
    })
}

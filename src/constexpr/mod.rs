//! Constant expressions, as two walks over tree codes.
//!
//! [`potential`] decides whether a tree can be constant, without knowing any value. It runs on the
//! body of each `constexpr` function where that is defined. [`evaluate`] computes a value, and
//! finds the faults that depend on values: overflow, a bad pointer, a loop that does not end.

mod evaluate;
mod memory;
mod potential;

use machdesc_c::ast::{BinaryOp, UnaryOp};
use machdesc_c::fold::{DataModel, Fault, Integer};
use machdesc_source::Diagnostic;

pub use potential::check_function;

use crate::tree::{Field, Image, Local, Program, Tree, TreeCode, Value};

/// The value of the scalar `tree`, which stands in a function that has `locals`.
pub fn value(program: Program<'_>, locals: &[Local], tree: Tree) -> Result<Value, Diagnostic> {
    potential::check_expression(program, locals, tree)?;
    evaluate::Evaluator::new(program).run(|it| it.value(tree))
}

/// Evaluates `tree` into the part `field` of `image`.
pub fn initialize(
    program: Program<'_>,
    locals: &[Local],
    image: &mut Image,
    field: &Field,
    tree: Tree,
) -> Result<(), Diagnostic> {
    potential::check_expression(program, locals, tree)?;
    evaluate::Evaluator::new(program).run(|it| it.initialize(image, field, tree))
}

/// The operators of C that are one tree code each.
pub const OPERATORS: [(BinaryOp, TreeCode); 16] = [
    (BinaryOp::Add, TreeCode::PlusExpr),
    (BinaryOp::Subtract, TreeCode::MinusExpr),
    (BinaryOp::Multiply, TreeCode::MultExpr),
    (BinaryOp::Divide, TreeCode::TruncDivExpr),
    (BinaryOp::Remainder, TreeCode::TruncModExpr),
    (BinaryOp::ShiftLeft, TreeCode::LshiftExpr),
    (BinaryOp::ShiftRight, TreeCode::RshiftExpr),
    (BinaryOp::BitAnd, TreeCode::BitAndExpr),
    (BinaryOp::BitOr, TreeCode::BitIorExpr),
    (BinaryOp::BitXor, TreeCode::BitXorExpr),
    (BinaryOp::Equal, TreeCode::EqExpr),
    (BinaryOp::NotEqual, TreeCode::NeExpr),
    (BinaryOp::Less, TreeCode::LtExpr),
    (BinaryOp::LessEqual, TreeCode::LeExpr),
    (BinaryOp::Greater, TreeCode::GtExpr),
    (BinaryOp::GreaterEqual, TreeCode::GeExpr),
];

/// The result of arithmetic or a comparison; `None` for any other code.
pub fn fold(code: TreeCode, operands: &[Integer]) -> Option<Result<Integer, Fault>> {
    let model = DataModel::ILP32;
    Some(match (code, operands) {
        (TreeCode::NegateExpr, &[operand]) => model.unary(UnaryOp::Negate, operand),
        (TreeCode::BitNotExpr, &[operand]) => model.unary(UnaryOp::Complement, operand),
        (_, &[left, right]) => {
            model.binary(OPERATORS.iter().find(|it| it.1 == code)?.0, left, right)
        }
        _ => return None,
    })
}

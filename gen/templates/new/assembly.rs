//! From operators and RTL to assembly.

use {{ library }}::generated::{Mode, Options};
use {{ library }}::{Operator, assemble, expand, machine};

#[test]
fn an_operator_becomes_an_instruction() {
    let machine = machine(Options::default());
    let [r1, r2, r3] = [1, 2, 3].map(|number| machine.rtl().reg(Mode::SI, number));
    let text = |sign: &str, right| {
        let operator: Operator = sign.parse().unwrap();
        assemble(&machine, expand(&machine, operator, [r1, r2, right]).unwrap())
    };
    let constant = |value| machine.rtl().const_int(value);
    assert_eq!(text("+", r3).unwrap(), "\tadd\tr1, r2, r3\n");
    assert_eq!(text("+", constant(1)).unwrap(), "\tinc\tr1, r2\n");
    assert_eq!(text("|", constant(255)).unwrap(), "\tori\tr1, r2, 255\n");
    assert_eq!(text("-", constant(4096)).unwrap_err(), "no pattern matches");
}

#[test]
fn constraints_choose_the_alternative() {
    let machine = machine(Options::default());
    let text = |rtl| assemble(&machine, machine.read(rtl).unwrap());
    assert_eq!(text("(set (reg:SI 1) (mem:SI (reg:SI 2)))").unwrap(), "\tload\tr1, [r2]\n");
    assert_eq!(text("(set (mem:SI (reg:SI 2)) (reg:SI 1))").unwrap(), "\tstore\tr1, [r2]\n");
    let copy = "(set (mem:SI (reg:SI 1)) (mem:SI (reg:SI 2)))";
    assert_eq!(text(copy).unwrap_err(), "no alternative fits");
}

#[test]
fn an_option_takes_patterns_away() {
    let machine = machine(Options { lacks_logic: true });
    let operands = [machine.rtl().reg(Mode::SI, 1); 3];
    assert!(expand(&machine, Operator::Subtract, operands).is_some());
    assert!(expand(&machine, Operator::And, operands).is_none());
}


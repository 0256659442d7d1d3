//! Operands in AT&T syntax. `md/i386.md` lists the letters.

use machdesc_rt::{Code, Rtl, Rtx};

use super::address::Address;
use super::data::escaped;

/// By register number, without the `e`.
const NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

pub fn operand(rtl: &Rtl, x: Rtx, letter: Option<char>) -> Result<String, String> {
    let size = || rtl.modes().fixed_size(rtl.mode(x)).unwrap_or(0);
    match (letter, rtl.code(x)) {
        (Some('C'), code) => condition(code).map(String::from),
        (Some('l'), Code::LabelRef) => operand(rtl, rtl.exp(x, 0), letter),
        (Some('l'), Code::CodeLabel) => Ok(format!(".L{}", rtl.label_number(x))),
        (Some('P' | 'c'), code) if code.is_constant() => constant(rtl, x),
        (Some('P'), _) => Ok(format!("*{}", operand(rtl, x, None)?)),
        (Some('b'), Code::Reg) => register(rtl, x, 1),
        (Some('w'), Code::Reg) => register(rtl, x, 2),
        (Some('k'), Code::Reg) => register(rtl, x, 4),
        (None, Code::Reg) => register(rtl, x, size()),
        (None | Some('b' | 'w' | 'k'), Code::Mem) => address(rtl, rtl.exp(x, 0)),
        (None | Some('b' | 'w' | 'k'), _) => Ok(format!("${}", constant(rtl, x)?)),
        (Some(letter), code) => Err(format!("`%{letter}` cannot print a `{}`", code.name())),
    }
}

pub fn address(rtl: &Rtl, x: Rtx) -> Result<String, String> {
    let Address { base, index, displacement } =
        Address::of(rtl, x).ok_or("the address is not valid")?;
    let displacement = displacement.map_or(Ok(String::new()), |it| constant(rtl, it))?;
    let base = base.map_or(Ok(String::new()), |it| register(rtl, it, 4))?;
    Ok(match index {
        None if base.is_empty() => displacement,
        None => format!("{displacement}({base})"),
        Some((index, 1)) => format!("{displacement}({base},{})", register(rtl, index, 4)?),
        Some((index, scale)) => {
            format!("{displacement}({base},{},{scale})", register(rtl, index, 4)?)
        }
    })
}

fn register(rtl: &Rtl, x: Rtx, size: i64) -> Result<String, String> {
    let number = rtl.int_field(x, 0);
    match (size, NAMES.get(number as usize)) {
        (4, Some(name)) => Ok(format!("%e{name}")),
        (2, Some(name)) => Ok(format!("%{name}")),
        (1, Some(name)) if name.ends_with('x') => Ok(format!("%{}l", &name[..1])),
        _ => Err(format!("register {number} has no name for {size} bytes")),
    }
}

fn constant(rtl: &Rtl, x: Rtx) -> Result<String, String> {
    match (rtl.code(x), rtl.text(x, 0), rtl.as_int(rtl.exp(x, 1))) {
        (Code::ConstInt, ..) => Ok(rtl.int_field(x, 0).to_string()),
        (Code::SymbolRef, Some(name), _) => Ok(escaped(&name)),
        (Code::Const, ..) => constant(rtl, rtl.exp(x, 0)),
        (Code::Plus, _, Some(offset)) => Ok(format!("{}{offset:+}", constant(rtl, rtl.exp(x, 0))?)),
        (code, ..) => Err(format!("a `{}` is not an operand", code.name())),
    }
}

fn condition(code: Code) -> Result<&'static str, String> {
    Ok(match code {
        Code::Eq => "e",
        Code::Ne => "ne",
        Code::Lt => "l",
        Code::Le => "le",
        Code::Gt => "g",
        Code::Ge => "ge",
        Code::Ltu => "b",
        Code::Leu => "be",
        Code::Gtu => "a",
        Code::Geu => "ae",
        _ => return Err(format!("a `{}` is not a condition", code.name())),
    })
}

//! What the description does not say: which addresses are valid, and how operands are written.
//!
//! `machdesc hooks md/machine.md --header md/machine.h` lists the methods that are needed.

use machdesc_rt::{ModeId, RegisterClass, Rtx};

use crate::Machine;
use crate::generated::Hooks;

pub const REGISTER_COUNT: u32 = 16;

/// The hooks.
pub struct Cpu;

impl Hooks for Cpu {
    fn is_legitimate_address(&self, cx: &Machine, _: ModeId, address: Rtx) -> bool {
        cx.rtl().as_reg(address).is_some()
    }

    fn is_legitimate_constant(&self, cx: &Machine, _: ModeId, x: Rtx) -> bool {
        cx.rtl().as_int(x).is_some()
    }

    fn is_operand_register(&self, _: &Machine, _number: u32, _: ModeId) -> bool {
        true
    }

    fn is_in_class(&self, _: &Machine, _: RegisterClass, number: u32, _: ModeId) -> bool {
        number < REGISTER_COUNT
    }

    fn print_operand(
        &self,
        cx: &Machine,
        out: &mut String,
        x: Rtx,
        letter: Option<char>,
    ) -> Result<(), String> {
        let rtl = cx.rtl();
        match (letter, rtl.as_reg(x), rtl.as_int(x), rtl.as_mem(x)) {
            (Some(letter), ..) => return Err(format!("`%{letter}` has no meaning")),
            (_, Some(number), ..) => *out += &format!("r{number}"),
            (_, _, Some(value), _) => *out += &value.to_string(),
            (.., Some(address)) => self.print_address(cx, out, address)?,
            _ => return Err(format!("{} is not an operand", cx.display(x))),
        }
        Ok(())
    }

    fn print_address(&self, cx: &Machine, out: &mut String, address: Rtx) -> Result<(), String> {
        let base = cx.rtl().as_reg(address).ok_or("an address must be a register")?;
        *out += &format!("[r{base}]");
        Ok(())
    }
}

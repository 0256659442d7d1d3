// What each test program starts with: the toy machine and its hooks.

mod machine {
    include!("machine.rs");
}

use std::cell::Cell;

use machdesc_rt::vocabulary::{Pointer, Text};
use machdesc_rt::{self as rt, Code, ModeId, Rtx};
use machine::*;

#[derive(Default)]
struct Toy {
    calls: Cell<i32>,
}

impl Hooks for Toy {
    fn is_legitimate_address(&self, cx: &Machine<Self>, _: ModeId, address: Rtx) -> bool {
        cx.rtl().is(address, Code::Reg)
    }

    fn is_legitimate_constant(&self, _: &Machine<Self>, _: ModeId, _: Rtx) -> bool {
        true
    }

    fn is_operand_register(&self, _: &Machine<Self>, number: u32, _: ModeId) -> bool {
        i64::from(number) != constants::FLAGS_REG
    }

    fn is_in_class(&self, _: &Machine<Self>, class: rt::RegisterClass, number: u32, _: ModeId) -> bool {
        class.0 as i32 == header::GENERAL_REGS || number < 4
    }

    fn print_operand(&self, cx: &Machine<Self>, out: &mut String, x: Rtx, _: Option<char>) -> Result<(), String> {
        match (cx.rtl().as_reg(x), cx.rtl().as_int(x), cx.rtl().as_mem(x)) {
            (Some(number), ..) => *out += &format!("r{number}"),
            (_, Some(value), _) => *out += &format!("#{value}"),
            (.., Some(address)) => return self.print_address(cx, out, address),
            _ => return Err("not an operand".into()),
        }
        Ok(())
    }

    fn print_address(&self, cx: &Machine<Self>, out: &mut String, address: Rtx) -> Result<(), String> {
        out.push('@');
        self.print_operand(cx, out, address, None)
    }

    fn toy_split_constant(&self, _: &Machine<Self>, value: i64, high: Pointer<'_, i32>, low: Pointer<'_, i32>) -> bool {
        high[0].set(-128);
        low[0].set(value as i32 & 127);
        value & !127 == 128
    }

    fn toy_suffix(&self, _: &Machine<Self>, mode: ModeId, is_signed: bool) -> Text {
        format!(".{}{}", if is_signed { 's' } else { 'u' }, Mode::from_id(mode).unwrap().size().constant).into()
    }

    fn toy_calls(&self, _: &Machine<Self>) -> i32 {
        self.calls.get()
    }

    fn set_toy_calls(&self, _: &Machine<Self>, value: i32) {
        self.calls.set(value);
    }

    fn output_jump(&self, _: &Machine<Self>, _: &mut rt::Operands, _: Rtx, _: usize) -> Text {
        "jmp".into()
    }
}

fn toy(options: Options) -> Machine<Toy> {
    let layout = rt::Layout {
        pointer_mode: mode::SI,
        word_mode: mode::SI,
        first_pseudo_register: header::FIRST_PSEUDO_REGISTER as u32,
        stack_pointer: 14,
        big_endian: false,
        dialect: Some(1),
    };
    Machine::new(Toy::default(), options, layout)
}

#[allow(dead_code)]
fn insn(cx: &Machine<Toy>, pattern: &str) -> Rtx {
    cx.context().new_insn(cx.read(pattern).unwrap())
}

//! `riscv DUMP [--assembly] [GCC_OPTION...]`

use std::io::Write;
use std::process::ExitCode;

use machdesc_rt::Rtx;
use riscv::{Riscv, Target, lengths};

fn main() -> ExitCode {
    let (flags, paths): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    let [path] = &paths[..] else {
        eprintln!("usage: run DUMP [--assembly] [GCC_OPTION...]");
        return ExitCode::from(2);
    };
    let cx = Riscv::target(&flags);
    let describe = |function: &Vec<Rtx>| {
        riscv::enter(&cx, function);
        if flags.iter().any(|it| it == "--assembly") {
            assembly(&cx, function)
        } else {
            patterns(&cx, function)
        }
    };
    match riscv::read_dump(&cx, path) {
        Ok(functions) => {
            // A reader that has seen enough is no fault.
            _ = std::io::stdout()
                .write_all(functions.iter().map(describe).collect::<String>().as_bytes());
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

/// A line for each insn: its uid, and the pattern that it matches.
fn patterns(cx: &Target, function: &[Rtx]) -> String {
    let line = |&insn: &Rtx| match cx.recognize(insn) {
        Some(found) => format!("{}\t{}\n", cx.rtl().uid(insn), cx.insn_name(found.insn)),
        None => format!("{}\n", cx.rtl().uid(insn)),
    };
    function.iter().filter(|&&insn| cx.rtl().is_instruction(insn)).map(line).collect()
}

/// What `gcc -dp` prints for each insn, but for its cost.
fn assembly(cx: &Target, function: &[Rtx]) -> String {
    let lines = |(&insn, length): (&Rtx, i64)| {
        let found = cx.recognize(insn).filter(|_| cx.rtl().is_instruction(insn))?;
        let mut note =
            format!("\t# {}\t[l={length}]  {}", cx.rtl().uid(insn), cx.insn_name(found.insn));
        let Some(alternative) = cx.alternative(insn, &found) else {
            return Some(format!("\t# no alternative fits{note}\n"));
        };
        if cx.tables().alternative_count(found.insn) > 1 {
            note += &format!("/{alternative}");
        }
        let text =
            cx.assembly(insn, &found, alternative).unwrap_or_else(|error| format!("\t# {error}\n"));
        Some(text.replacen('\n', &(note + "\n"), 1))
    };
    function.iter().zip(lengths::shortened(cx, function)).filter_map(lines).collect()
}

//! From GCC's command-line options to the variables that the description reads.

use machdesc_rt::Layout;

use crate::Target;
use crate::machine::header::*;
use crate::machine::{Options, mode};

/// The options that only the hooks read.
#[derive(Clone, Debug, Default)]
pub struct Riscv {
    pub(crate) ignores_signed_zeros: bool,
    pub(crate) honors_signaling_nans: bool,
}

impl Riscv {
    /// The target that Debian's `riscv64-linux-gnu-gcc` compiles for with `flags`. Those that have
    /// no bearing on patterns are passed over.
    pub fn target(flags: &[String]) -> Target {
        let value = |name: &str| flags.iter().rev().find_map(|flag| flag.strip_prefix(name));
        // The last of `yes` and `no` decides.
        let choice = |yes: &[&str], no: &[&str]| {
            let mut given = flags.iter().rev().map(String::as_str);
            given
                .find(|flag| yes.contains(flag) || no.contains(flag))
                .map(|flag| yes.contains(&flag))
        };
        let switch = |name: &str| choice(&[&format!("-m{name}")], &[&format!("-mno-{name}")]);

        let arch = value("-march=").unwrap_or("rv64gc");
        let letters =
            arch.get(4..).unwrap_or_default().split(['_', 'z']).next().unwrap_or_default();
        let has =
            |letter| letters.contains(letter) || (letters.contains('g') && "mafd".contains(letter));
        let is_pic = choice(
            &["-fpic", "-fPIC", "-fpie", "-fPIE"],
            &["-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE"],
        ) != Some(false);
        let model = match value("-mcmodel=") {
            _ if is_pic => CM_PIC,
            Some("medany") => CM_MEDANY,
            _ => CM_MEDLOW,
        };
        let bits = |flags: &[(i32, bool)]| flags.iter().filter(|it| it.1).map(|it| it.0).sum();
        let options = Options {
            target_flags: bits(&[
                (MASK_64BIT, arch.starts_with("rv64")),
                (MASK_MUL, has('m')),
                (MASK_DIV, switch("div").unwrap_or(has('m'))),
                (MASK_ATOMIC, has('a')),
                (MASK_HARD_FLOAT, has('f') || has('d')),
                (MASK_DOUBLE_FLOAT, has('d')),
                (MASK_FDIV, switch("fdiv").unwrap_or(has('f') || has('d'))),
                (MASK_RVC, has('c')),
                (MASK_RVE, has('e')),
                (MASK_STRICT_ALIGN, switch("strict-align").unwrap_or(true)),
                (MASK_SAVE_RESTORE, switch("save-restore").unwrap_or(false)),
                (MASK_EXPLICIT_RELOCS, switch("explicit-relocs").unwrap_or(model == CM_MEDLOW)),
            ]),
            riscv_zb_subext: bits(
                &[(MASK_ZBA, "zba"), (MASK_ZBB, "zbb"), (MASK_ZBC, "zbc"), (MASK_ZBS, "zbs")]
                    .map(|it| (it.0, arch.contains(it.1))),
            ),
            riscv_zi_subext: bits(&[(
                MASK_ZIFENCEI,
                letters.contains('g') || arch.contains("zifencei"),
            )]),
            riscv_microarchitecture: if value("-mtune=") == Some("sifive-7-series") {
                sifive_7
            } else {
                generic
            },
            riscv_cmodel: model,
            flag_pic: is_pic.into(),
            TARGET_PLT: switch("plt").unwrap_or(true).into(),
        };
        let hooks = Riscv {
            ignores_signed_zeros: choice(
                &["-ffast-math", "-Ofast", "-fno-signed-zeros"],
                &["-fsigned-zeros"],
            ) == Some(true),
            honors_signaling_nans: choice(&["-fsignaling-nans"], &["-fno-signaling-nans"])
                == Some(true),
        };
        let word = if arch.starts_with("rv64") { mode::DI } else { mode::SI };
        let layout = Layout {
            pointer_mode: word,
            word_mode: word,
            first_pseudo_register: FIRST_PSEUDO_REGISTER as u32,
            stack_pointer: STACK_POINTER_REGNUM as u32,
            big_endian: false,
            dialect: None,
        };
        Target::new(hooks, options, layout)
    }
}

/// Whether a bit of `target_flags` is set.
pub(crate) fn has_flag(cx: &Target, mask: i32) -> bool {
    cx.options().target_flags & mask != 0
}

/// The bytes in an integer register.
pub(crate) fn word_size(cx: &Target) -> i64 {
    if has_flag(cx, MASK_64BIT) { 8 } else { 4 }
}

//! The C library in `libc/`, which mdcc carries as text and compiles for each program.

use super::{Options, Session, Unit};

/// What the library is called in messages.
pub const NAME: &str = "<built in>/libc.c";

/// What every file starts with.
pub const BUILTINS: &str = include_str!("../../libc/include/builtins.h");

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../libc/include/", $name)))),*]
    };
}

/// What `#include` finds when no `-I` folder has it.
pub const HEADERS: &[(&str, &str)] = headers! {
    "assert.h" "ctype.h" "limits.h" "stdarg.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h"
    "stdlib.h" "string.h"
};

const SOURCE: &str = concat!(
    include_str!("../../libc/system.c"),
    include_str!("../../libc/ctype.c"),
    include_str!("../../libc/string.c"),
    include_str!("../../libc/stdlib.c"),
    include_str!("../../libc/stdio.c"),
);

impl Session {
    /// The library as assembly. Its symbols are weak, so that a program can define its own.
    pub(super) fn library(&mut self) -> Option<Unit> {
        let file = self.sources.built_in(NAME, SOURCE);
        self.translate(file, &Options::default(), true)
    }
}

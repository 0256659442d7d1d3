// Generates `machine.rs` and `operator.rs` from `md/`.

use machdesc::def::{Column, Enum, Table};
use machdesc::{Build, Machine, Operations};

fn main() {
    let operators = Table::new("md/operators.def");
    let columns = [Column::variant(), Column::string("sign"), Column::string("pattern")];
    // The build fails, and says what to add, if a row names a pattern that is not there.
    let patterns = Operations::new(operators.clone(), "OPERATOR", [2], "SI");
    Build::new()
        .generate(Machine::new("md/machine.md").header("md/machine.h").requires(patterns))
        .generate(Enum::new("Operator", operators).row("OPERATOR", columns).display("sign"))
        .run();
}

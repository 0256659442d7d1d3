use machdesc::Build;
use machdesc::def::{Struct, Table};

fn main() {
    let derives = ["Debug", "Default", "PartialEq", "serde::Serialize", "serde::Deserialize"];
    let options = Struct::new("Options", Table::new("options.def"), "OPTION");
    Build::new().generate(derives.into_iter().fold(options, Struct::derive)).run();
}

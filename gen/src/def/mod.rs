//! X-macro tables as Rust: an [`Enum`] with a variant for each row, or a [`Struct`] with a field
//! for each.
//!
//! ```
//! use machdesc::Build;
//! use machdesc::def::{Column, Enum, Integer, Table};
//!
//! let folder = tempfile::tempdir()?;
//! let table = folder.path().join("tree.def");
//! std::fs::write(&table, r#"DEFTREECODE (PLUS_EXPR, "plus_expr", tcc_binary, 2)"#)?;
//!
//! let columns = [
//!     Column::variant(),
//!     Column::string("name"),
//!     Column::identifier("class", "TreeClass"),
//!     Column::integer("operand_count", Integer::U8),
//! ];
//! let codes = Enum::new("TreeCode", Table::new(table)).row("DEFTREECODE", columns);
//! // A build script needs only `Build::new().generate(codes).run()`.
//! Build::new().out_dir(folder.path()).generate(codes).try_run().unwrap();
//! assert!(std::fs::read_to_string(folder.path().join("tree_code.rs"))?.contains("PlusExpr"));
//! # std::io::Result::Ok(())
//! ```

mod cells;
mod checks;
mod column;
pub(crate) mod comments;
mod constants;
pub(crate) mod derives;
mod emit;
pub(crate) mod enumeration;
mod flag_set;
pub(crate) mod infer;
mod layout;
mod lists;
mod outline;
pub(crate) mod reading;
pub(crate) mod rows;
pub(crate) mod structure;
pub(crate) mod table;
mod type_names;

pub use self::column::{Column, Integer};
pub use self::enumeration::Enum;
pub use self::structure::Struct;
pub use self::table::Table;

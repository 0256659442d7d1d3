//! The one C front end of machdesc. It serves `.def` tables, target macros, the fragments in a
//! description, prototypes, `GTY` structs and mdcc.
//!
//! This preprocesses an expression, parses it, and folds it as a compiler for a 64-bit host would:
//!
//! ```
//! use machdesc_c::fold::DataModel;
//! use machdesc_c::parse::{Dialect, Parser};
//! use machdesc_c::preprocess::{Options, Preprocessor};
//! use machdesc_source::{Diagnostics, Sources};
//!
//! let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
//! let mut preprocessor = Preprocessor::new(Options::default(), &mut sources, &mut diagnostics);
//! let file = sources.add("mask.h", "#define BIT(n) (1L << (n))\nBIT (40) | BIT (1)");
//! let tokens = preprocessor.run(file, &mut sources, &mut diagnostics);
//!
//! let is_type = |_: &str| false;
//! let expression = Parser::new(&tokens, Dialect::C, &is_type).whole_expression().unwrap();
//! let folded = DataModel::LP64.fold(&expression, &|_: &str| None).unwrap();
//! assert_eq!(folded.value, 0x100_0000_0002);
//! ```

pub mod ast;
pub mod fold;
pub mod header;
pub mod lex;
pub mod literal;
pub mod parse;
pub mod preprocess;
pub mod token;
pub mod types;

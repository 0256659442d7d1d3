//! Source files, byte spans and diagnostics, shared by the `.md` reader and the C front end.
//!
//! ```
//! use machdesc_source::{Diagnostic, Diagnostics, Sources, Style};
//!
//! let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
//! let file = sources.add("cpu.md", "(plsu:SI a b)");
//! let error = Diagnostic::error(file.span.slice(1..5), "unknown code `plsu`");
//! diagnostics.push(error.suggesting("plsu", ["plus", "minus"]));
//!
//! let shown = diagnostics.render(&sources, Style::Plain);
//! assert!(shown.contains("--> cpu.md:1:2") && shown.contains("did you mean `plus`?"));
//! ```

mod bytes;
mod diagnostic;
mod files;
mod render;
mod span;
mod stack;

pub use bytes::{kept_byte, original_bytes};
pub use diagnostic::{Details, Diagnostic, Diagnostics, Label, Severity, nearest};
pub use files::{Location, MAX_FILE_BYTES, SourceFile, Sources};
pub use render::Style;
pub use span::Span;
pub use stack::with_deep_stack;

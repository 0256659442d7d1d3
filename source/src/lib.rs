//! Source files, byte spans and diagnostics, shared by the `.md` reader and the C front end.

mod diagnostic;
mod files;
mod render;
mod span;
mod stack;

pub use diagnostic::{Details, Diagnostic, Diagnostics, Label, Severity, nearest};
pub use files::{Location, MAX_FILE_BYTES, SourceFile, Sources};
pub use render::Style;
pub use span::Span;
pub use stack::with_deep_stack;

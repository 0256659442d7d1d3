//! X-macro tables.

pub(crate) mod rows;

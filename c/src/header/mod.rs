//! The declarations of a header that fragments can name.

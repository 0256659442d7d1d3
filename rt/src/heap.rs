//! A mark-and-sweep heap for generated types.

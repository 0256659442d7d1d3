//! mdcc.

fn main() {}

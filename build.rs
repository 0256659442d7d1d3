//! Generates the back end from `md/`.

fn main() {}

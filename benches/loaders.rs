//! What the loaders cost.

fn main() {}

//! Runs an x86-64 macOS program on Linux.

fn main() {}

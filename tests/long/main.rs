//! The checks that take minutes or install large packages: `make test-long`.

#[path = "../support/mod.rs"]
mod support;

mod installing;
mod programs;

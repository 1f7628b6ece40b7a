//! The checks that take minutes or install large packages: `make test-long`.

extern crate OpenCL as clmux;

#[path = "../support/mod.rs"]
mod support;

mod installing;
mod programs;

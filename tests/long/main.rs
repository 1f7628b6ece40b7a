//! The checks that take minutes or install large packages: `make test-long`.

extern crate OpenCL as clmux;

#[path = "../support/mod.rs"]
mod support;

#[path = "../macos/runner_path.rs"]
mod runner_path;

mod installing;
mod programs;

//! The real macOS library and command for Intel processors, run on Linux by `runner/`.

extern crate OpenCL as clmux;

#[path = "../support/mod.rs"]
mod support;

mod command;
mod drivers;
mod framework;
mod images;
mod mac;
mod programs;
mod runner_path;
mod suite;
mod tools;

//! What the tests and benchmarks share. Every test drives the built library from another process.

// Each program that includes this uses a part of it.
#![allow(dead_code, unused_imports)]

pub mod build;
pub mod functions;
mod run;
mod sandbox;

pub use run::{Output, Run};
pub use sandbox::Sandbox;

//! The `clmux` command, run as a user would on failures that are set up for real.

extern crate OpenCL as clmux;

#[path = "../support/mod.rs"]
mod support;

mod binding;
mod causes;
mod cure;
mod doctor;
mod gpus;
mod interface;
mod list;
mod machine;
mod other_loaders;
mod phone;
mod probing;
mod program;
mod run;
mod switch;
mod watch;

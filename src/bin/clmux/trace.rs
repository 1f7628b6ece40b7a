//! `clmux trace`: runs a program on clmux, and shows its OpenCL calls.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, ValueHint};

#[derive(Args)]
pub struct Options {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn trace(options: &Options) -> ExitCode {
    crate::run::run(&options.command)
}

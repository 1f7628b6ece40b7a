//! `clmux trace`: runs a program on clmux, with the variables that switch the trace on.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{Args, ValueHint};
use clmux::settings::trace::{anchored, expand};

use crate::error::Result;
use crate::run;

#[derive(Args)]
pub struct Options {
    /// Also print every call, when it begins and when it returns
    #[arg(short, long)]
    calls: bool,
    /// Don't print the calls that fail
    #[arg(long, conflicts_with = "calls")]
    no_errors: bool,
    /// Don't print the summary at exit
    #[arg(long)]
    no_summary: bool,
    /// Write the text to this file (%p is the process's number)
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a timeline for Perfetto to this file (%p as above)
    #[arg(short, long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// Returns only if the program can't be started.
pub fn trace(options: &Options) -> ExitCode {
    run::warn_if_unreachable(&options.command[0]);
    run::exec(traced(options))
}

fn traced(options: &Options) -> Result<Command> {
    let mut command = run::on_clmux(&options.command)?;
    let parts = [
        ("calls", options.calls),
        ("errors", !options.no_errors),
        ("summary", !options.no_summary),
    ];
    let wanted: Vec<_> =
        parts.into_iter().filter_map(|(word, is_on)| is_on.then_some(word)).collect();
    command.env("CLMUX_TRACE", if wanted.is_empty() { "off".into() } else { wanted.join(",") });
    for (variable, file) in
        [("CLMUX_TRACE_FILE", &options.output), ("CLMUX_TIMELINE", &options.timeline)]
    {
        if let Some(file) = file {
            command.env(variable, prepare(file)?);
        }
    }
    Ok(command)
}

/// Empties the file, since the library appends. Gives a name that holds in any working directory.
fn prepare(pattern: &Path) -> Result<PathBuf> {
    let path = expand(pattern, 0);
    let is_shared = path == expand(pattern, 1);
    // Opening and closing a pipe would end its reader's input.
    if is_shared && path.metadata().map_or(true, |found| found.is_file() || found.is_dir()) {
        File::create(&path)
            .map_err(|error| format!("can't write to {}: {error}", path.display()))?;
    }
    Ok(anchored(pattern))
}

//! The `clmux` command: says why OpenCL doesn't work, and what to do about it.

extern crate OpenCL as clmux;

mod arguments;
mod conditions;
mod doctor;
mod error;
mod list;
mod loaders;
mod outcome;
mod private;
mod probe;
mod processes;
mod progress;
mod python;
mod run;
mod search;
mod shell;
mod survey;
mod switch;
mod terminal;
mod trace;
mod twins;
mod user_file;
mod wildcard;

use std::process::ExitCode;

use arguments::{Action, Arguments};
use clap::{CommandFactory, Parser};
use error::Result;

/// The command could not do its job, as against finding that OpenCL is broken. Clap's is the same.
const TROUBLE: u8 = 2;

fn main() -> ExitCode {
    let Arguments { action, options } = Arguments::parse();
    perform(action.unwrap_or(Action::List(options))).unwrap_or_else(|error| {
        terminal::complain(error);
        TROUBLE.into()
    })
}

fn perform(action: Action) -> Result<ExitCode> {
    let status = |is_healthy| if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    processes::allow_waiting();
    match action {
        Action::List(options) => return list::list(&options).map(status),
        Action::Doctor(options) => return doctor::doctor(&options).map(status),
        Action::Run { command } => return Ok(run::run(&command)),
        Action::Trace(options) => return Ok(trace::trace(&options)),
        Action::Disable { name } => switch::disable(&name)?,
        Action::Enable { name } => switch::enable(&name)?,
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut arguments::public(), "clmux", &mut script);
            terminal::print(String::from_utf8(script)?)?;
        }
        Action::Manual { folder } => {
            std::fs::create_dir_all(&folder)?;
            clap_mangen::generate_to(Arguments::command(), folder)?;
        }
        Action::Probe => probe::answer()?,
    }
    Ok(ExitCode::SUCCESS)
}

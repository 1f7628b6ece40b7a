//! The build tasks that the Makefile runs as `cargo xtask`.

mod cross;
mod dist;
mod emulate;
mod inspect;
mod licences;
mod project;
mod target;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::cross::Parts;
use crate::project::{Project, say};
use crate::target::Target;

const USAGE: &str = "usage: cargo xtask TASK, where no TARGET means all of them
    cross [TARGET...]      build the library and the command
    inspect [TARGET...]    build them, and check what can be read from their files
    dist [TARGET...]       build the packages
    licences [TARGET]      print the licences of the code that is linked in (default: the host's)
    emulate                test the library for other Linux processors under qemu
    clippy                 run Clippy for every target";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match Project::open().and_then(|project| run(&project, &arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(project: &Project, arguments: &[&str]) -> Result<()> {
    match arguments {
        ["cross", names @ ..] => {
            for target in Target::named(names)? {
                println!("{}", cross::build(project, target, Parts::All)?.display());
            }
        }
        ["inspect", names @ ..] => inspect::run(project, &Target::named(names)?)?,
        ["dist", names @ ..] => dist::run(project, &Target::named(names)?)?,
        ["licences"] => print!("{}", licences::collect(project, &project.about_rustc("host")?)?),
        ["licences", triple] => print!("{}", licences::collect(project, triple)?),
        ["emulate"] => emulate::run(project)?,
        ["clippy"] => cross::clippy(project)?,
        _ => bail!(USAGE),
    }
    Ok(())
}

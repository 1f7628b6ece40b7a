//! The build tasks that the Makefile runs as `cargo xtask`.

mod cross;
mod project;
mod target;

use std::env;

use anyhow::{Result, bail};

use crate::project::Project;
use crate::target::Target;

const USAGE: &str = "usage: cargo xtask TASK
    cross [TARGET...]      build the library and the command for other systems
    clippy                 run Clippy for every target";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let project = Project::open()?;
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cross", names @ ..] => {
            for target in Target::named(names)? {
                println!("{}", cross::build(&project, target, cross::Parts::All)?.display());
            }
            Ok(())
        }
        ["clippy"] => cross::clippy(&project),
        _ => bail!(USAGE),
    }
}

//! Lets the `clmux` command read its own file, and start itself again.

use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use super::system::program_path;

pub fn own_file() -> io::Result<PathBuf> {
    program_path().ok_or_else(|| io::Error::other("can't find the running program's own file"))
}

/// Goes through the dynamic linker if this process did, since there may be no other way.
pub fn own_command() -> io::Result<Command> {
    let (started, file) = (env::current_exe()?.canonicalize()?, own_file()?);
    let mut command = Command::new(&started);
    command.args((started != file).then_some(file));
    Ok(command)
}

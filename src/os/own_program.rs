//! The files that this process runs from.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use super::format::Image;
use super::system::{is_of_another_file, program_path};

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

/// Whether `path` named the running program or this library, but now leads to another file, `real`.
pub fn is_replaced(path: &Path, real: &Path) -> bool {
    let is_library = Image::own().is_some_and(|own| own.path() == path);
    // Linux adds this to the name of a program whose file is gone.
    path.as_os_str().as_encoded_bytes().ends_with(b" (deleted)")
        || (is_library && is_of_another_file(is_replaced as *const () as usize, real))
}

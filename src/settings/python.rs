//! Finds the virtual environment of a Python interpreter.
//!
//! The interpreter in such an environment is a link to the system's, so the program's real path
//! says nothing about the environment. Python itself goes by the name that it was started under.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::variables::Variables;
use crate::os;

/// The path by which this process was started. A bare name was looked up in `PATH`, which may have
/// changed since, so the system is asked what was found.
pub fn started_as() -> Option<PathBuf> {
    let name = PathBuf::from(env::args_os().next()?);
    if name.iter().count() > 1 || !is_python(&name) { Some(name) } else { os::started_path() }
}

/// `started_as` gives the path by which the program was started. Nothing is looked up for other programs.
pub fn virtual_environment(
    program: &Path,
    started_as: impl FnOnce() -> Option<PathBuf>,
    variables: &Variables,
) -> Option<PathBuf> {
    if !is_python(program.as_os_str().to_ascii_lowercase().as_ref()) {
        return None;
    }
    let Some(interpreter) = started_as().filter(|path| is_python(path)) else {
        // The name is lost where a program changes its title, and in macOS's `Python.app`.
        let activated = variables.path("VIRTUAL_ENV").filter(|folder| folder.is_absolute());
        return activated.filter(|folder| is_virtual(folder) && is_own(folder));
    };
    let prefix = interpreter.parent()?.canonicalize().ok()?.parent()?.to_path_buf();
    (is_virtual(&prefix) && (interpreter.is_absolute() || is_own(&prefix))).then_some(prefix)
}

fn is_virtual(prefix: &Path) -> bool {
    prefix.join("pyvenv.cfg").is_file()
}

/// An environment's owner is trusted with its drivers. So where it isn't certain that the program
/// runs in it, as with a relative name after a change of directory, it must be the user's or root's.
fn is_own(prefix: &Path) -> bool {
    prefix.metadata().is_ok_and(|folder| [0, os::effective_user()].contains(&folder.uid()))
}

fn is_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b"python") || name.starts_with(b"pypy")
}

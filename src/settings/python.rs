//! Finds the virtual environment of a Python interpreter.
//!
//! The interpreter in such an environment is a link to the system's, so the program's real path
//! says nothing about the environment. Python itself goes by the name that it was started under.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use super::variables::Variables;

/// `started_as` gives the program's first argument. Nothing is looked up for other programs.
pub fn virtual_environment(
    program: &Path,
    started_as: impl FnOnce() -> Option<OsString>,
    variables: &Variables,
) -> Option<PathBuf> {
    if !is_python(program.as_os_str().to_ascii_lowercase().as_ref()) {
        return None;
    }
    let environment = match started_as().map(PathBuf::from).filter(|name| is_python(name)) {
        Some(name) if name.iter().count() > 1 => prefix_of(&name),
        Some(name) => {
            let mut on_path = variables.paths("PATH").into_iter().map(|folder| folder.join(&name));
            prefix_of(&on_path.find(|file| file.is_file())?)
        }
        // The name is lost where a program changes its title, and in macOS's `Python.app`.
        None => variables.path("VIRTUAL_ENV").filter(|folder| folder.is_absolute()),
    };
    environment.filter(|folder| folder.join("pyvenv.cfg").is_file())
}

fn is_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b"python") || name.starts_with(b"pypy")
}

fn prefix_of(interpreter: &Path) -> Option<PathBuf> {
    Some(path::absolute(interpreter).ok()?.parent()?.canonicalize().ok()?.parent()?.into())
}

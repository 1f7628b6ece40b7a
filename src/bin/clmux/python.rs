//! Finds the pyopencl that a Python interpreter would import, without starting the interpreter.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clmux::settings::{Settings, split_paths};

use crate::wildcard::expand;

pub fn is_interpreter(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
}

/// The environment's interpreter and its [`pyopencl`], if it has both.
pub fn of_environment(settings: &Settings) -> Option<(PathBuf, PathBuf)> {
    let interpreter = settings.environment.as_ref()?.join("bin/python");
    pyopencl(&interpreter, settings).map(|module| (interpreter, module))
}

/// The compiled module, which is the part of pyopencl that links OpenCL.
pub fn pyopencl(interpreter: &Path, settings: &Settings) -> Option<PathBuf> {
    let real = interpreter.canonicalize().ok().filter(|_| is_interpreter(interpreter))?;
    // Most interpreters are links to a file such as python3.12, which is also their folder's name.
    let name = real.file_name()?.to_str().filter(|name| name.contains('.')).unwrap_or("python3*");
    let packages_in = |prefix: &Path| expand(prefix, &format!("lib/{name}/*-packages"));

    let mut folders = split_paths(&env::var_os("PYTHONPATH").unwrap_or_default());
    let environment = settings.environment.as_deref();
    folders.extend(environment.into_iter().flat_map(packages_in));
    if environment.is_none_or(sees_other_packages) {
        let prefix = real.parent()?.parent()?;
        folders
            .extend(env::home_dir().into_iter().flat_map(|home| packages_in(&home.join(".local"))));
        folders.extend(packages_in(&prefix.join("local")));
        folders.extend(packages_in(prefix));
        folders.push(prefix.join("lib/python3/dist-packages"));
    }
    folders.iter().flat_map(|folder| expand(folder, "pyopencl/_cl.*so")).next()
}

/// A virtual environment hides the packages outside it, unless it was made not to.
fn sees_other_packages(environment: &Path) -> bool {
    let text = fs::read_to_string(environment.join("pyvenv.cfg"));
    text.map_or(true, |text| text.contains("include-system-site-packages = true"))
}

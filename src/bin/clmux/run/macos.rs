//! Finds the reasons for which macOS keeps a program from our library.

use std::fs;
use std::path::Path;

use crate::loaders::{self, APPLE, Binary, Loader, OwnLibrary};

/// System Integrity Protection removes the `DYLD_` variables when a program in these folders starts.
const PROTECTED: [&str; 6] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/libexec", "/System"];

pub fn obstacle(program: &Path) -> Option<String> {
    let file = loaders::locate(program).ok()?;
    let interpreter = loaders::shebang(&file).first().and_then(|it| fs::canonicalize(it).ok());
    let runs = interpreter.unwrap_or(file);
    let name = runs.display();
    if PROTECTED.iter().any(|folder| runs.starts_with(folder)) {
        return Some(format!(
            "macOS removes DYLD_LIBRARY_PATH when it starts {name}. Name an interpreter that is \
             not the system's, as in `clmux run python3 app.py`, or use clmux run inside the script"
        ));
    }
    let binary = Binary::read(&runs).ok()??;
    let architecture = binary.architecture;
    if binary.is_hardened {
        Some(format!("{name} is signed to ignore DYLD_LIBRARY_PATH"))
    } else if Binary::loadable(&OwnLibrary::find().ok()?.file, architecture).is_none() {
        Some(format!("{name} is built for {architecture:?}, and this clmux is not"))
    } else if let Loader::Linked(loader) = loaders::examine(&runs).ok()?.loader
        && loaders::identify(&loader) == Some(APPLE)
    {
        Some(format!("{name} links Apple's framework, which no loader can displace"))
    } else {
        None
    }
}

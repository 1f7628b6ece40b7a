//! Finds the reasons for which macOS keeps a program from our library.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::loaders::{self, APPLE, Binary, Loader, OwnLibrary};

/// System Integrity Protection removes the `DYLD_` variables when a program in these folders starts.
const PROTECTED: [&str; 6] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/libexec", "/System"];

/// The kernel reads no more than this of a script's first line.
const LONGEST_FIRST_LINE: u64 = 512;

pub fn obstacle(program: &Path) -> Option<String> {
    let file = loaders::locate(program).ok()?;
    let runs = interpreter(&file).and_then(|it| it.canonicalize().ok()).unwrap_or(file);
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

/// The program that a script names after `#!`.
fn interpreter(script: &Path) -> Option<PathBuf> {
    let mut start = Vec::new();
    File::open(script).ok()?.take(LONGEST_FIRST_LINE).read_to_end(&mut start).ok()?;
    let line = start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let name = line.trim_ascii_start().split(u8::is_ascii_whitespace).next()?;
    Some(OsStr::from_bytes(name).into())
}

//! Finds the file that a command's name means, and the interpreter that a script asks for.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::shell;

/// Finds a program as the shell would, or else any file of that name, and follows its links.
pub fn locate(program: &Path) -> Result<PathBuf> {
    let file = which::which(program).unwrap_or_else(|_| program.into());
    let file = file.canonicalize().ok().filter(|file| file.is_file());
    Ok(file.ok_or_else(|| format!("no program {} was found", shell::quote(program)))?)
}

/// The words after a script's `#!`, starting with its interpreter. Other files have none.
pub fn shebang(script: &Path) -> Vec<OsString> {
    // No kernel reads more than this of the first line.
    const LONGEST: u64 = 512;
    let mut start = Vec::new();
    let _ = File::open(script).and_then(|file| file.take(LONGEST).read_to_end(&mut start));
    let line = start.strip_prefix(b"#!").and_then(|it| it.split(|&byte| byte == b'\n').next());
    let words = line.unwrap_or_default().split(u8::is_ascii_whitespace);
    words.filter(|word| !word.is_empty()).map(|word| OsStr::from_bytes(word).into()).collect()
}

//! Answers questions about loaders by reading files: which loader a file is, which one a program
//! gets, and where our own library is. Nothing here loads a library or runs the user's program.

mod binary;
mod bionic;
mod dyld;
mod elf;
mod linking;
mod own;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use binary::{Binary, Format};
pub use linking::{Linking, Loader, is_named_like_a_loader};
pub use own::OwnLibrary;

use crate::{Result, shell};

pub const OURS: &str = "clmux";
pub const APPLE: &str = "Apple's framework";

/// Each loader's name, and what it answers about itself through `cl_loader_info`.
const SIGNATURES: [(&str, &str); 3] = [
    (OURS, "The clmux project"),
    ("ocl-icd", "OCL Icd free software"),
    ("the Khronos loader", "Khronos OpenCL ICD Loader"),
];

/// The name of the loader in a file, if it is one that we know.
pub fn identify(file: &Path) -> Option<&'static str> {
    if dyld::is_framework(file) {
        return Some(APPLE);
    }
    let bytes = fs::read(file).ok()?;
    let has = |text: &str| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
    SIGNATURES.into_iter().find(|(_, signature)| has(signature)).map(|(name, _)| name)
}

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

/// What the dynamic linker does when it loads a program or a library.
pub fn examine(file: &Path) -> Result<Linking> {
    let own = Binary::of_this_command()?;
    let binary = Binary::read(file)?;
    if let Some(binary) = binary.as_ref().filter(|binary| binary.format != own.format) {
        let (file, format) = (file.display(), binary.format);
        return Err(format!("{file} is for another system: its format is {format:?}").into());
    }
    // A script has no search path of its own, and neither has this command.
    let binary = binary.as_ref().unwrap_or(&own);
    match own.format {
        Format::Elf => elf::examine(binary, &own),
        Format::MachO => {
            let foreign = Some(binary.architecture).filter(|&its| its != own.architecture);
            Ok(Linking { foreign, ..dyld::examine(binary) })
        }
    }
}

//! `clmux run`: becomes the program, with the dynamic linker pointed at our library.

mod links;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::Result;
use crate::loaders::OwnLibrary;
use crate::terminal::complain;

/// The variable that loads a library first, and the one that adds a folder to the search.
const VARIABLES: (Option<&str>, &str) = match env::consts::OS.as_bytes() {
    b"macos" => (Some("DYLD_INSERT_LIBRARIES"), "DYLD_LIBRARY_PATH"),
    // A preloaded loader would capture the symbols of the vendor's own libOpenCL.so.
    b"android" => (None, "LD_LIBRARY_PATH"),
    _ => (Some("LD_PRELOAD"), "LD_LIBRARY_PATH"),
};

/// Returns only on failure, with the statuses that `env` uses.
pub fn run(words: &[OsString]) -> ExitCode {
    let mut command = Command::new(&words[0]);
    if let Err(error) = point_at_our_library(command.args(&words[1..])) {
        complain(error);
        return 125.into();
    }
    let error = command.exec();
    complain(format_args!("can't run {}: {error}", words[0].display()));
    if error.kind() == ErrorKind::NotFound { 127 } else { 126 }.into()
}

/// The preload displaces a loader that the program brings; the folder answers `dlopen`.
fn point_at_our_library(command: &mut Command) -> Result<()> {
    let (file, folder) = links::nameable(OwnLibrary::find()?)?;
    let (preload, search) = VARIABLES;
    if let Some(preload) = preload {
        // What is there stays first, as a sanitizer's runtime must, unless it is a loader.
        let is_loader = |item: &Path| {
            item.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libOpenCL"))
        };
        let separators = if cfg!(target_os = "macos") { ":" } else { ": " };
        command.env(preload, insert(env::var_os(preload), separators, &file, is_loader));
    }
    command.env(search, insert(env::var_os(search), ":", &folder, |_| true));
    Ok(())
}

/// Puts `new` into a list once, before the first item that it must precede.
fn insert(
    list: Option<OsString>,
    separators: &str,
    new: &Path,
    precedes: fn(&Path) -> bool,
) -> OsString {
    let (list, new) = (list.unwrap_or_default().into_vec(), new.as_os_str().as_bytes());
    // An empty item means the working directory, which an empty list must not gain.
    let items = list.split(|byte| separators.as_bytes().contains(byte));
    let mut items: Vec<_> = items.filter(|&item| !list.is_empty() && item != new).collect();
    let position = items.iter().position(|item| precedes(OsStr::from_bytes(item).as_ref()));
    items.insert(position.unwrap_or(items.len()), new);
    OsString::from_vec(items.join(&b':'))
}

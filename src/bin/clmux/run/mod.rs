//! `clmux run`: becomes the program, with the dynamic linker pointed at our library.

mod links;
mod macos;
mod signals;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use clmux::os::{SYSTEM, System};

use crate::error::Result;
use crate::loaders::{OwnLibrary, is_named_like_a_loader};
use crate::terminal::complain;

/// AddressSanitizer stops a program in which any library is loaded before its own, in case that one
/// defines `malloc`. Ours doesn't.
const ANY_LINK_ORDER: &str = "verify_asan_link_order=0";

pub fn run(words: &[OsString]) -> ExitCode {
    warn_if_unreachable(&words[0]);
    exec(on_clmux(words))
}

/// A program and its arguments, set up to run on clmux with the signal settings that we inherited.
pub fn on_clmux(words: &[OsString]) -> Result<Command> {
    let (file, folder) = links::nameable(OwnLibrary::find()?)?;
    let mut command = Command::new(&words[0]);
    signals::pass_on(command.args(&words[1..]));
    let mut add = |variable, separators, new: &Path, precedes| {
        command.env(variable, insert(env::var_os(variable), separators, new, precedes));
    };
    match SYSTEM {
        System::Linux => {
            // The preload displaces a loader that the program brings, and the folder answers
            // `dlopen`. Other preloads stay ahead of ours unless they are loaders.
            add("LD_PRELOAD", ": ", &file, is_named_like_a_loader as fn(&Path) -> bool);
            add("LD_LIBRARY_PATH", ":", &folder, |_| true);
            add("ASAN_OPTIONS", ":", ANY_LINK_ORDER.as_ref(), |_| true);
        }
        // A preloaded loader would capture the symbols of the vendor's own libOpenCL.so.
        System::Android => add("LD_LIBRARY_PATH", ":", &folder, |_| true),
        // This variable outranks even an absolute path. Unlike DYLD_INSERT_LIBRARIES, it does not
        // kill a child of another architecture, for which dyld just goes on searching.
        System::MacOs => add("DYLD_LIBRARY_PATH", ":", &folder, |_| true),
    }
    Ok(command)
}

/// Becomes the program. Returns only on failure, with the statuses that `env` uses.
pub fn exec(command: Result<Command>) -> ExitCode {
    let Ok(mut command) = command.map_err(complain) else { return 125.into() };
    let error = command.exec();
    complain(format_args!("can't run {}: {error}", command.get_program().display()));
    if error.kind() == ErrorKind::NotFound { 127 } else { 126 }.into()
}

/// Tells the user when macOS will keep clmux from a program, which would otherwise go unnoticed.
pub fn warn_if_unreachable(program: &OsStr) {
    if SYSTEM == System::MacOs
        && let Some(reason) = macos::obstacle(program.as_ref())
    {
        complain(format_args!("{} will not run on clmux: {reason}", program.display()));
    }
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

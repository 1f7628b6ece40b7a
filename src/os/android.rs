//! Android, with bionic.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{env, fs};

pub use super::kernel::started_path;
pub(super) use super::kernel::{is_executable, is_of_another_file, is_readable, may_be_mapped};
use super::systems::System;

pub const SYSTEM: System = System::Android;

/// Whether the process has rights that whoever set its environment lacks. `AT_SECURE` can't tell,
/// because every app inherits it from the SELinux transition that started zygote.
pub fn is_privileged() -> bool {
    // SAFETY: none of these takes an argument.
    unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() }
}

/// The running program's file, with links followed.
///
/// From Android 10, an app may not execute its own files, so Termux may start a program as
/// `linker64 PROGRAM`. The kernel then takes the linker for the program.
pub fn program_path() -> Option<PathBuf> {
    let started = env::current_exe().ok()?;
    if !["linker", "linker64"].iter().any(|linker| started.ends_with(linker)) {
        return Some(started);
    }
    let arguments = fs::read("/proc/self/cmdline").ok()?;
    fs::canonicalize(OsStr::from_bytes(arguments.split(|&byte| byte == 0).nth(1)?)).ok()
}

/// Nothing to do: the linker flag `-z nodelete` keeps this library loaded.
pub fn pin_library() {}

/// Bionic doesn't run a library's destructors at exit.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = super::ending::end_at_exit;

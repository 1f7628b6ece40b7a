//! Android, with bionic.

use std::path::PathBuf;

pub(super) use super::kernel::{is_executable, is_readable};
use super::systems::System;

pub const SYSTEM: System = System::Android;

/// Whether the process has rights that whoever set its environment lacks. `AT_SECURE` can't tell,
/// because every app inherits it from the SELinux transition that started zygote.
pub fn is_privileged() -> bool {
    // SAFETY: none of these takes an argument.
    unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() }
}

/// The running program's file, with links followed.
pub fn program_path() -> Option<PathBuf> {
    std::env::current_exe().ok()
}

/// Nothing to do: the linker flag `-z nodelete` keeps this library loaded.
pub fn pin_library() {}

/// Bionic doesn't run a library's destructors at exit.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = super::ending::end_at_exit;

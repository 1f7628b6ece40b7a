//! Linux, with glibc or musl.

use std::path::PathBuf;

pub use super::kernel::started_path;
pub(super) use super::kernel::{is_executable, is_of_another_file, is_readable, may_be_mapped};
use super::systems::System;

pub const SYSTEM: System = System::Linux;

/// Whether the process has rights that whoever set its environment lacks.
pub fn is_privileged() -> bool {
    // SAFETY: takes no pointer.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

/// The running program's file, with links followed.
pub fn program_path() -> Option<PathBuf> {
    std::env::current_exe().ok()
}

/// Nothing to do: the linker flag `-z nodelete` keeps this library loaded.
pub fn pin_library() {}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = super::elf::prepare;

/// A library's destructor runs after all exit handlers, however late the library was opened. Where
/// a program has linked `libOpenCL.a`, the priority puts it after the program's own destructors.
#[used]
#[unsafe(link_section = ".fini_array.00100")]
static DESTRUCTOR: extern "C" fn() = super::ending::end;

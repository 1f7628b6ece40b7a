//! macOS.

use std::ffi::c_int;
use std::path::{Path, PathBuf};

use super::library::Library;
use super::macho::Image;
use super::systems::System;

pub const SYSTEM: System = System::MacOs;

/// Whether the process has rights that whoever set its environment lacks.
pub fn is_privileged() -> bool {
    // SAFETY: takes no argument.
    unsafe { libc::issetugid() != 0 }
}

/// The path that the system was given to start this process, with no link resolved.
pub fn started_path() -> Option<PathBuf> {
    std::env::current_exe().ok()
}

/// The running program's file, with links followed.
pub fn program_path() -> Option<PathBuf> {
    started_path()?.canonicalize().ok()
}

/// Keeps this library loaded through any `dlclose`.
pub fn pin_library() {
    if let Some(own) = Image::own() {
        let _never_closed = Library::already_open(own.path());
    }
}

/// Mach-O's destructor sections are deprecated in favour of this.
#[used]
#[unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")]
static CONSTRUCTOR: extern "C" fn() = super::ending::end_at_exit;

unsafe extern "C" {
    static mach_task_self_: u32;

    fn mach_vm_region(
        task: u32,
        start: &mut u64,
        length: &mut u64,
        flavor: c_int,
        facts: &mut [c_int; FACTS],
        count: &mut u32,
        unused_port: &mut u32,
    ) -> c_int;
}

/// The length of `vm_region_basic_info_64` in words. The first is the protection.
const FACTS: usize = 9;

fn allows(address: usize, access: c_int) -> Option<bool> {
    const VM_REGION_BASIC_INFO_64: c_int = 9;
    let (mut start, mut facts) = (address as u64, [0; FACTS]);
    // SAFETY: the kernel writes no more than `FACTS` words.
    let status = unsafe {
        let (task, flavor, count) = (mach_task_self_, VM_REGION_BASIC_INFO_64, &mut (FACTS as u32));
        mach_vm_region(task, &mut start, &mut 0, flavor, &mut facts, count, &mut 0)
    };
    match status {
        // For an address that isn't mapped, the answer is about the next region.
        libc::KERN_SUCCESS => Some(start <= address as u64 && facts[0] & access != 0),
        libc::KERN_INVALID_ADDRESS => Some(false),
        _ => None,
    }
}

pub(super) fn is_readable(address: usize) -> Option<bool> {
    allows(address, libc::VM_PROT_READ)
}

pub(super) fn is_executable(address: usize) -> Option<bool> {
    allows(address, libc::VM_PROT_EXECUTE)
}

/// Here `is_readable` is just as quiet, so this adds nothing.
pub(super) fn may_be_mapped(_: usize) -> bool {
    true
}

/// dyld knows a file only by the path that it had when it was opened.
pub(super) fn is_of_another_file(_: usize, _: &Path) -> bool {
    false
}

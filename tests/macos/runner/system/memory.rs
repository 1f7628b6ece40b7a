//! Memory, and the Mach kernel's call for examining it without crashing.

use std::ffi::{c_int, c_void};
use std::{fs, ptr};

use crate::translation::{Flags, Symbols, succeed};

const MAP: Flags = Flags(&[
    (0x1, libc::MAP_SHARED),
    (0x2, libc::MAP_PRIVATE),
    (0x10, libc::MAP_FIXED),
    (0x1000, libc::MAP_ANONYMOUS),
]);
const KERN_SUCCESS: c_int = 0;
const KERN_INVALID_ADDRESS: c_int = 1;
const KERN_INVALID_ARGUMENT: c_int = 4;

static OWN_TASK: u32 = 0x103;
static STACK_GUARD: usize = 0x00C1_0C1C_1C1C_1C00;

pub fn symbols() -> Symbols {
    crate::symbols! {
        mmap, mach_vm_region, memset_pattern16,
        mach_task_self_ = &raw const OWN_TASK, mach_port_deallocate = succeed,
        __bzero = libc::explicit_bzero, __stack_chk_guard = &raw const STACK_GUARD,
        ___chkstk_darwin = probe_stack,
    }
}

/// Maps zeroed memory for good.
pub fn allocate(length: usize, protection: c_int) -> usize {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel picks free addresses.
    let start = unsafe { libc::mmap(ptr::null_mut(), length, protection, flags, -1, 0) };
    assert_ne!(start, libc::MAP_FAILED);
    start as usize
}

unsafe extern "C" fn mmap(
    at: *mut c_void,
    length: usize,
    protection: c_int,
    flags: c_int,
    file: c_int,
    offset: i64,
) -> *mut c_void {
    libc::mmap(at, length, protection, MAP.to_linux(flags), file, offset)
}

unsafe extern "C" fn memset_pattern16(to: *mut u8, pattern: &[u8; 16], length: usize) {
    (0..length).for_each(|index| to.add(index).write(pattern[index % 16]));
}

/// Linux grows a stack unasked. The caller expects every register to be kept.
#[unsafe(naked)]
extern "C" fn probe_stack() {
    std::arch::naked_asm!("ret")
}

/// As on macOS, an address that is not mapped gives the next region above it.
unsafe extern "C" fn mach_vm_region(
    task: u32,
    address: &mut usize,
    length: *mut usize,
    flavour: c_int,
    info: *mut [c_int; 9],
    words: &u32,
    object: *mut u32,
) -> c_int {
    const VM_REGION_BASIC_INFO_64: c_int = 9;
    if task != OWN_TASK || flavour != VM_REGION_BASIC_INFO_64 || *words < 9 {
        return KERN_INVALID_ARGUMENT;
    }
    let region = |line: &str| {
        let mut fields = line.split(['-', ' ']).map(|field| usize::from_str_radix(field, 16).ok());
        let access = line.split(' ').nth(1)?.bytes().zip([1, 2, 4]);
        let protection: c_int = access.filter(|it| it.0 != b'-').map(|it| it.1).sum();
        Some((fields.next()??, fields.next()??, protection))
    };
    let maps = fs::read("/proc/self/maps").unwrap();
    let maps = String::from_utf8_lossy(&maps);
    let found = maps.lines().filter_map(region).find(|&(_, end, _)| *address < end);
    let Some((start, end, protection)) = found else { return KERN_INVALID_ADDRESS };
    *address = start;
    length.write(end - start);
    info.write([protection, 7, 0, 0, 0, 0, 0, 0, 0]);
    object.write(0);
    KERN_SUCCESS
}

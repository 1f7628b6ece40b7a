//! Asks a loader that is not clmux how many devices it would give a program.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;

use clmux::api::query::ask_handles;
use clmux::api::types::CL_DEVICE_TYPE_ALL;
use clmux::api::{Function, signature};

/// Gives `None` if the library doesn't open, or lacks the functions.
pub fn count_devices(loader: &OsStr) -> Option<usize> {
    let path = CString::new(loader.as_bytes()).ok()?;
    // SAFETY: the path and the names are C strings, and the library is never closed. A loader's
    // functions have the specification's signatures, and get the pointers of `ask_handles`.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL).as_mut()?;
        let mut find = |name: &CStr| Function::new(libc::dlsym(library, name.as_ptr()));
        let platforms = find(c"clGetPlatformIDs")?.cast::<signature::clGetPlatformIDs>();
        let devices = find(c"clGetDeviceIDs")?.cast::<signature::clGetDeviceIDs>();
        let platforms = ask_handles(|size, list, count| platforms(size, list, count));
        let counts = platforms.unwrap_or_default().into_iter().map(|platform| {
            ask_handles(|size, list, count| {
                devices(platform, CL_DEVICE_TYPE_ALL, size, list, count)
            })
            .map_or(0, |devices| devices.len())
        });
        Some(counts.sum())
    }
}

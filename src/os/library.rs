//! A shared library that is open for good, and its functions.

use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::thread::undisturbed;
use crate::api::Function;

/// Every symbol is bound at once. A driver that was bound later could get the symbols of a library
/// that another driver has loaded meanwhile, and a missing one would kill the program.
pub(super) const FLAGS: c_int = libc::RTLD_NOW | libc::RTLD_LOCAL;

/// It is never closed: its constructors have run, and may have left threads or exit handlers.
#[derive(PartialEq, Eq)]
pub struct Library(usize);

impl Library {
    /// The error is the dynamic linker's message.
    pub(super) fn dlopen(path: &CStr) -> Result<Self, String> {
        // SAFETY: running the constructors of the libraries that are configured is a loader's job.
        unsafe { Self::from_handle(libc::dlopen(path.as_ptr(), FLAGS)) }
            .ok_or_else(|| linker_error().unwrap_or_default())
    }

    /// The library of this path, if the process has it already.
    pub fn already_open(path: &Path) -> Option<Self> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: this loads nothing.
        unsafe {
            Self::from_handle(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))
        }
    }

    /// # Safety
    /// `handle` is NULL, or came from the dynamic linker and is never closed.
    pub(super) unsafe fn from_handle(handle: *mut c_void) -> Option<Self> {
        (!handle.is_null()).then_some(Self(handle as usize))
    }

    /// Searches the library, then the libraries that it needs.
    pub fn function(&self, name: &CStr) -> Option<Function> {
        // SAFETY: the handle is open.
        unsafe { symbol(self.0 as _, name) }
    }
}

/// # Safety
/// `dlsym` takes this handle.
pub(super) unsafe fn symbol(handle: *mut c_void, name: &CStr) -> Option<Function> {
    // SAFETY: as above. The symbol is taken as a bare address.
    let function = Function::new(unsafe { libc::dlsym(handle, name.as_ptr()) });
    if function.is_none() {
        // Or the program's next `dlerror` would get our message.
        // SAFETY: takes no argument.
        undisturbed(|| unsafe { libc::dlerror() });
    }
    function
}

/// A function of one of the system's own libraries.
pub(super) fn system_function(library: &CStr, name: &CStr) -> Option<Function> {
    Library::dlopen(library).ok()?.function(name)
}

/// Why this thread's last call to the dynamic linker failed, in English.
pub(super) fn linker_error() -> Option<String> {
    // SAFETY: `dlerror` gives NULL or a C string, which is copied at once.
    undisturbed(|| unsafe {
        let message = libc::dlerror();
        (!message.is_null()).then(|| CStr::from_ptr(message).to_string_lossy().into())
    })
}

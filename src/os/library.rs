//! Opening a shared library, for good, and finding its functions.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::os::unix::{self, RTLD_LAZY, RTLD_LOCAL};

use super::{OpenError, android, library_file};
use crate::api::Function;

/// How a library is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Plain,
    /// Through Android's namespace for vendor libraries, if there is one.
    Sphal,
}

/// An open library. It is never closed: its constructors have run, and may have left threads or
/// exit handlers behind.
pub struct Library(ManuallyDrop<unix::Library>);

/// Lazy, because some drivers refer to symbols that they never use and nobody defines.
pub(super) const FLAGS: i32 = RTLD_LAZY | RTLD_LOCAL;

impl Library {
    pub fn open(path: &Path, access: Access) -> Result<Self, OpenError> {
        // A file that can't be read may still open: from dyld's cache, or in another namespace.
        let denied = match library_file::check(path) {
            Err(OpenError::PermissionDenied) => true,
            verdict => verdict.map(|()| false)?,
        };
        let opened = match access {
            Access::Plain => Self::dlopen(path),
            Access::Sphal => android::open_in_sphal(path),
        };
        opened.map_err(|message| match OpenError::from_message(path, &message) {
            OpenError::Missing if denied => OpenError::PermissionDenied,
            error => error,
        })
    }

    pub(super) fn dlopen(path: &Path) -> Result<Self, String> {
        // SAFETY: running the constructors of the libraries that are configured is a loader's job.
        match unsafe { unix::Library::open(Some(path.as_os_str()), FLAGS) } {
            Ok(library) => Ok(Self(ManuallyDrop::new(library))),
            // Its own text leaves out the system's reason.
            Err(libloading::Error::DlOpen { source }) => Err(source.to_string()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// # Safety
    /// `handle` is NULL or came from the dynamic linker.
    pub(super) unsafe fn from_handle(handle: *mut c_void) -> Option<Self> {
        // SAFETY: as above.
        (!handle.is_null())
            .then(|| Self(ManuallyDrop::new(unsafe { unix::Library::from_raw(handle) })))
    }

    /// The program and the libraries whose symbols all others see first.
    pub fn global() -> Option<Self> {
        // SAFETY: this opens nothing new.
        unsafe { Self::from_handle(libc::dlopen(std::ptr::null(), FLAGS)) }
    }

    /// Searches the library, then the libraries that it needs.
    pub fn function(&self, name: &str) -> Option<Function> {
        // SAFETY: the symbol is taken as a bare address.
        Function::new(unsafe { self.0.get::<*mut c_void>(name) }.ok()?.into_raw())
    }
}

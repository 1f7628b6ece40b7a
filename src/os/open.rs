//! Opens a driver's or a layer's library, or says why that failed.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::library::Library;
use super::open_error::OpenError;
use super::thread::undisturbed;
use super::{SYSTEM, System, dyld, library_file, sphal};

/// How a library is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Plain,
    /// Through Android's namespace for vendor libraries, if there is one.
    Sphal,
}

pub fn open_library(path: &Path, access: Access) -> Result<Library, OpenError> {
    // A file that can't be read may still open: from dyld's cache, or in another namespace.
    let denied = match undisturbed(|| library_file::check(path)) {
        Err(OpenError::PermissionDenied) => true,
        verdict => verdict.map(|()| false)?,
    };
    let name = CString::new(path.as_os_str().as_bytes()).map_err(|_| OpenError::Missing)?;
    let opened = match access {
        Access::Plain if SYSTEM == System::MacOs => dyld::open(&name),
        Access::Plain => Library::dlopen(&name),
        Access::Sphal => sphal::open_in_sphal(&name),
    };
    let read = |it: &str| dyld::read_error(it).unwrap_or_else(|| OpenError::from_message(path, it));
    opened.map_err(|message| match read(&message) {
        OpenError::Missing if denied => OpenError::PermissionDenied,
        error => error,
    })
}

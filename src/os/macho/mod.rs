//! What an address points at, on macOS.
//!
//! Nothing here calls `dlopen`. That waits while any library's constructor runs, and that
//! constructor may be waiting for us.

mod layout;

use std::ffi::{CStr, OsStr, c_void};
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::api::Function;
use layout::Layout;

unsafe extern "C" {
    fn _NSGetMachExecuteHeader() -> *const c_void;
}

/// A loaded library or program. It stays loaded for `'a`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Image<'a> {
    layout: Layout<'a>,
    path: &'a Path,
}

impl<'a> Deref for Image<'a> {
    type Target = Layout<'a>;

    fn deref(&self) -> &Layout<'a> {
        &self.layout
    }
}

impl Image<'static> {
    /// The library, or program, that this code is part of.
    pub fn own() -> Option<Self> {
        // SAFETY: the value can't outlive the code that uses it.
        unsafe { Self::containing(describe as *const () as usize) }
    }

    pub fn program() -> Option<Self> {
        // SAFETY: the program is never unloaded.
        unsafe { Self::containing(_NSGetMachExecuteHeader() as usize) }
    }
}

impl<'a> Image<'a> {
    /// # Safety
    /// Whatever is loaded at this address stays loaded for `'a`.
    pub unsafe fn containing(address: usize) -> Option<Self> {
        let info = describe(address).filter(|info| !info.dli_fname.is_null())?;
        // SAFETY: dyld's name for the image, which lives as long as that does.
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr(info.dli_fname) }.to_bytes());
        // SAFETY: dyld has validated the image.
        let layout = unsafe { Layout::at(info.dli_fbase as usize) };
        Some(Self { layout, path: path.as_ref() })
    }

    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// The function that this image itself exports under the name.
    pub fn export(&self, name: &CStr) -> Option<Function> {
        Function::new(self.exported(name)? as _)
    }

    /// The name of the function that starts at this address.
    pub fn names_at(&self, address: usize) -> impl Iterator<Item = &'a CStr> {
        let is_exact = |info: &libc::Dl_info| info.dli_saddr as usize == address;
        let info = describe(address).filter(|info| self.contains(address) && is_exact(info));
        // SAFETY: a symbol that has an address has a name, in this image.
        info.map(|info| unsafe { CStr::from_ptr(info.dli_sname) }).into_iter()
    }
}

/// What `dladdr` knows of an address.
fn describe(address: usize) -> Option<libc::Dl_info> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: the address is not read, and `info` is filled on success.
    unsafe { (libc::dladdr(address as _, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

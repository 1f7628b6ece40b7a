//! What an address points at, on systems whose libraries are ELF files.
//!
//! Once the library has been loaded, nothing here calls `dlopen`, `dlsym` or `dladdr`. They wait while any library's constructor
//! runs, and that constructor may be waiting for us.

mod search;
mod segments;
mod symbols;
mod unwind;

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[allow(unused_imports, reason = "only glibc has anything to prepare")]
pub(super) use search::prepare;
use segments::Segments;

use super::kernel::getauxval;
use crate::api::Function;

/// A loaded library or program. It stays loaded for `'a`.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    segments: Segments<'a>,
    path: &'a CStr,
}

impl PartialEq for Image<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.segments.is(&other.segments)
    }
}

impl Image<'static> {
    /// The library, or program, that this code is part of.
    pub fn own() -> Option<Self> {
        // SAFETY: the value can't outlive the code that uses it.
        unsafe { Self::containing(Self::own as *const () as usize) }
    }

    pub fn program() -> Option<Self> {
        const AT_PHDR: libc::c_ulong = 3;
        // SAFETY: the program is never unloaded.
        unsafe { Self::containing(getauxval(AT_PHDR) as usize) }
    }
}

impl<'a> Image<'a> {
    /// # Safety
    /// Whatever is loaded at this address stays loaded for `'a`.
    pub unsafe fn containing(address: usize) -> Option<Self> {
        // SAFETY: as above.
        unsafe { search::containing(address) }.map(|(segments, path)| Self { segments, path })
    }

    pub fn path(&self) -> &'a Path {
        OsStr::from_bytes(self.path.to_bytes()).as_ref()
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments.contain(address)
    }

    /// Whether the address is mapped executable, as constants are too on some processors.
    pub fn is_executable(&self, address: usize) -> bool {
        self.segments.code().any(|code| code.contains(&address))
    }

    /// Whether a function starts at this address, if the unwind table says either way.
    pub fn starts_function(&self, address: usize) -> Option<bool> {
        unwind::starts_function(&self.segments, address)
    }

    /// The function that this image itself exports under the name.
    pub fn export(&self, name: &CStr) -> Option<Function> {
        let mut defined = symbols::functions(self.segments).filter(|symbol| symbol.is_defined);
        Function::new(defined.find(|symbol| symbol.name() == name)?.address as _)
    }

    /// The names under which the dynamic linker gives out this address. In a program, that can be
    /// a stub that jumps to a library's function.
    pub fn names_at(&self, address: usize) -> impl Iterator<Item = &'a CStr> {
        let named = symbols::functions(self.segments).filter(move |it| it.address == address);
        named.map(|symbol| symbol.name())
    }

    /// The segments that hold the image's strings.
    pub fn constants(&self) -> impl Iterator<Item = &'a [u8]> {
        self.segments.constants()
    }
}

//! What the loader needs from the operating system, behind safe types.

pub mod android;
#[cfg(not(target_os = "macos"))]
mod elf;
mod library;
mod library_file;
#[cfg(target_os = "macos")]
mod macho;
mod memory;
mod open_error;
pub mod profile;

#[cfg(not(target_os = "macos"))]
pub use elf::Image;
pub use library::{Access, Library};
#[cfg(target_os = "macos")]
pub use macho::Image;
pub use memory::Memory;
pub use open_error::OpenError;

impl Image {
    /// The library, or program, that this code is part of.
    pub fn own() -> Option<Self> {
        Self::containing(effective_user as *const () as usize)
    }
}

pub fn effective_user() -> u32 {
    // SAFETY: takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}

/// Whether the process has rights that whoever set its environment lacks.
pub fn is_privileged() -> bool {
    // SAFETY: none of these takes a pointer.
    unsafe {
        #[cfg(target_os = "linux")]
        return libc::getauxval(libc::AT_SECURE) != 0;
        #[cfg(target_os = "macos")]
        return libc::issetugid() != 0;
        // Every app inherits AT_SECURE from the SELinux transition that started zygote.
        #[cfg(target_os = "android")]
        return libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid();
    }
}

pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: nothing is unloaded, so the handler is still there at exit.
    unsafe { libc::atexit(handler) };
}

/// What `dladdr` knows of an address.
fn describe(address: usize) -> Option<libc::Dl_info> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: the address is not read, and `info` is filled on success.
    unsafe { (libc::dladdr(address as _, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

fn starts_symbol(address: usize) -> bool {
    describe(address).is_some_and(|info| info.dli_saddr as usize == address)
}

/// # Safety
/// `name` is NULL or a C string that lives as long as its library.
unsafe fn path_from(name: *const std::ffi::c_char) -> &'static std::path::Path {
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: as above, and nothing is unloaded.
    let name = if name.is_null() { c"" } else { unsafe { std::ffi::CStr::from_ptr(name) } };
    std::ffi::OsStr::from_bytes(name.to_bytes()).as_ref()
}

/// Keeps this library loaded through any `dlclose`. On ELF systems a linker flag has done that.
pub fn pin_library() {
    if cfg!(target_os = "macos")
        && let Some(own) = Image::own()
    {
        let _never_closed = Library::dlopen(own.path());
    }
}

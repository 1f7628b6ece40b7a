//! Opens a library in `sphal`, the linker namespace that Android keeps for vendors' libraries.
//!
//! The functions for that are found at run time, because the NDK and some Android versions lack
//! them. That also lets the tests run this code on Linux.

use std::ffi::{CStr, c_char, c_int, c_void};

use once_cell::race::OnceBox;

use super::library::{FLAGS, Library, linker_error, system_function};
use crate::api::Function;

/// `android_dlextinfo`.
#[repr(C)]
struct OpenOptions {
    flags: u64,
    reserved_address: usize,
    reserved_size: usize,
    relro_fd: c_int,
    library_fd: c_int,
    library_fd_offset: i64,
    namespace: usize,
}

const ANDROID_DLEXT_USE_NAMESPACE: u64 = 0x200;

/// The ways into `sphal` that this system has.
struct Sphal {
    /// `android_dlopen_ext`, and the namespace to give it.
    namespace: Option<(Function, usize)>,
    /// `android_load_sphal_library`.
    helper: Option<Function>,
}

impl Sphal {
    fn find() -> Self {
        let lookup = system_function(c"libdl.so", c"__loader_android_get_exported_namespace")
            .or_else(|| system_function(c"libdl.so", c"android_get_exported_namespace"))
            .or_else(|| system_function(c"libdl_android.so", c"android_get_exported_namespace"));
        type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;
        // SAFETY: bionic's signature.
        let sphal = lookup.map(|lookup| unsafe { lookup.cast::<Lookup>()(c"sphal".as_ptr()) });
        let sphal = sphal.filter(|sphal| !sphal.is_null()).map(|sphal| sphal as usize);
        Self {
            namespace: system_function(c"libdl.so", c"android_dlopen_ext").zip(sphal),
            helper: system_function(c"libvndksupport.so", c"android_load_sphal_library"),
        }
    }

    /// `Err(None)` where there is no namespace to try.
    fn open_in_namespace(&self, path: &CStr) -> Result<Library, Option<String>> {
        let (open, namespace) = self.namespace.ok_or(None)?;
        let options = OpenOptions {
            flags: ANDROID_DLEXT_USE_NAMESPACE,
            reserved_address: 0,
            reserved_size: 0,
            relro_fd: 0,
            library_fd: 0,
            library_fd_offset: 0,
            namespace,
        };
        type Open = unsafe extern "C" fn(*const c_char, c_int, *const OpenOptions) -> *mut c_void;
        // SAFETY: bionic's signature.
        unsafe { Library::from_handle(open.cast::<Open>()(path.as_ptr(), FLAGS, &options)) }
            .ok_or_else(linker_error)
    }

    fn open_with_helper(&self, path: &CStr) -> Option<Library> {
        type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
        // SAFETY: libvndksupport's signature.
        unsafe { Library::from_handle(self.helper?.cast::<Open>()(path.as_ptr(), FLAGS)) }
    }
}

/// Tries the namespace, then the system's helper, then plain `dlopen`. The namespace's message is
/// the one kept: the helper swallows its own, and the last only says that it may not look.
pub(super) fn open_in_sphal(path: &CStr) -> Result<Library, String> {
    static SPHAL: OnceBox<Sphal> = OnceBox::new();
    let sphal = SPHAL.get_or_init(|| Box::new(Sphal::find()));
    sphal.open_in_namespace(path).or_else(|first| match sphal.open_with_helper(path) {
        Some(library) => Ok(library),
        None => Library::dlopen(path).map_err(|last| first.unwrap_or(last)),
    })
}

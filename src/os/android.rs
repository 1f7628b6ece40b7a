//! Android's linker namespaces and its log. Their functions are found at run time, because most
//! are missing from the NDK and from some Android versions.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use once_cell::race::OnceBox;

use super::library::{FLAGS, Library};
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
const ANDROID_LOG_INFO: c_int = 4;

fn system_function(library: &str, name: &str) -> Option<Function> {
    Library::dlopen(library.as_ref()).ok()?.function(name)
}

/// The ways into `sphal` that this system has.
struct Sphal {
    /// `android_dlopen_ext`, and the namespace to give it.
    namespace: Option<(Function, usize)>,
    /// `android_load_sphal_library`.
    helper: Option<Function>,
}

impl Sphal {
    fn find() -> Self {
        let lookup = system_function("libdl.so", "__loader_android_get_exported_namespace")
            .or_else(|| system_function("libdl.so", "android_get_exported_namespace"))
            .or_else(|| system_function("libdl_android.so", "android_get_exported_namespace"));
        type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;
        // SAFETY: bionic's signature.
        let sphal = lookup.map(|lookup| unsafe { lookup.cast::<Lookup>()(c"sphal".as_ptr()) });
        let sphal = sphal.filter(|sphal| !sphal.is_null()).map(|sphal| sphal as usize);
        Self {
            namespace: system_function("libdl.so", "android_dlopen_ext").zip(sphal),
            helper: system_function("libvndksupport.so", "android_load_sphal_library"),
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
        // SAFETY: bionic's signature; dlerror gives NULL or a C string.
        unsafe {
            Library::from_handle(open.cast::<Open>()(path.as_ptr(), FLAGS, &options)).ok_or_else(
                || {
                    let message = libc::dlerror();
                    (!message.is_null()).then(|| CStr::from_ptr(message).to_string_lossy().into())
                },
            )
        }
    }

    fn open_with_helper(&self, path: &CStr) -> Option<Library> {
        type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
        // SAFETY: libvndksupport's signature.
        unsafe { Library::from_handle(self.helper?.cast::<Open>()(path.as_ptr(), FLAGS)) }
    }
}

/// Tries the namespace, then the system's helper, then plain `dlopen`. The namespace's message is
/// the one kept: the helper swallows its own, and the last only says that it may not look.
pub(super) fn open_in_sphal(path: &Path) -> Result<Library, String> {
    static SPHAL: OnceBox<Sphal> = OnceBox::new();
    let sphal = SPHAL.get_or_init(|| Box::new(Sphal::find()));
    let c_path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    sphal.open_in_namespace(&c_path).or_else(|first| match sphal.open_with_helper(&c_path) {
        Some(library) => Ok(library),
        None => Library::dlopen(path).map_err(|last| first.unwrap_or(last)),
    })
}

/// Sends each write to logcat as one entry, tagged `clmux`.
pub struct Logcat(Function);

impl Logcat {
    pub fn open() -> Option<Self> {
        system_function("liblog.so", "__android_log_write").map(Self)
    }
}

impl io::Write for Logcat {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = CString::new(bytes.trim_ascii_end())?;
        type Write = unsafe extern "C" fn(c_int, *const c_char, *const c_char) -> c_int;
        // SAFETY: liblog's signature.
        unsafe { self.0.cast::<Write>()(ANDROID_LOG_INFO, c"clmux".as_ptr(), line.as_ptr()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

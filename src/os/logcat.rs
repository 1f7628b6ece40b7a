//! Android's log. Its function is found at run time, so that we need not link `liblog`.

use std::ffi::{CString, c_char, c_int};

use super::library::system_function;
use crate::api::Function;

#[derive(Clone, Copy)]
pub(super) struct Logcat(Function);

impl Logcat {
    pub fn open() -> Option<Self> {
        system_function(c"liblog.so", c"__android_log_write").map(Self)
    }

    /// Makes each line an entry, tagged `clmux`.
    pub fn write(self, text: &[u8]) {
        const ANDROID_LOG_INFO: c_int = 4;
        type Write = unsafe extern "C" fn(c_int, *const c_char, *const c_char) -> c_int;
        for line in text.trim_ascii_end().split(|&byte| byte == b'\n').flat_map(CString::new) {
            // SAFETY: liblog's signature.
            unsafe { self.0.cast::<Write>()(ANDROID_LOG_INFO, c"clmux".as_ptr(), line.as_ptr()) };
        }
    }
}

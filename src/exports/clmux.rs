//! Our own C API, from which cbindgen makes `include/clmux.h`. It adds no symbol to the library.

use std::ffi::c_char;

/// Gives the start-up report: every place searched, every driver and layer, and why any was
/// skipped, with the fix. It is UTF-8 text, one line each, for people: its wording may change.
///
/// Get the function from `clGetExtensionFunctionAddress(CLMUX_GET_REPORT)`, which gives NULL on any
/// other loader, and works with no platform. It answers as `clGet*Info` does: `*size_ret` gets the
/// size with the final NUL, and `text` the report. Either may be NULL. Any thread may call it.
///
/// Returns `CL_SUCCESS`; `CL_INVALID_VALUE` if `text` is not NULL and `size` is too small; or
/// `CL_INVALID_OPERATION` to a driver or layer that asks during start-up.
pub type clmuxGetReport_fn =
    unsafe extern "C" fn(size: usize, text: *mut c_char, size_ret: *mut usize) -> i32;

const _: clmuxGetReport_fn = crate::loader::extensions::clmuxGetReport;

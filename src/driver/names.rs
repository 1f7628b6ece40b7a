//! The symbols that tell what kind of library a driver is.

use std::ffi::CStr;

/// Through this, an ICD gives out the function that lists its platforms.
pub const LOOKUP: &CStr = c"clGetExtensionFunctionAddress";
/// That function, which many ICDs also export.
pub const ICD_ENTRY: &CStr = c"clIcdGetPlatformIDsKHR";
/// A library that exports this can be linked by programs, as a loader or a direct driver can.
pub const PLATFORM_IDS: &CStr = c"clGetPlatformIDs";

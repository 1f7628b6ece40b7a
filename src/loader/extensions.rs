//! Extension lookup, and the two extension functions that are the loader's own.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::record;
use crate::api::query::answer_text;
use crate::api::status::{CL_INVALID_OPERATION, CL_INVALID_VALUE};
use crate::api::types::*;
use crate::api::{Function, Slot, signature};
use crate::dispatch::{Platforms, platform_function};
use crate::driver::Platform;
use crate::driver::loaders::VENDOR;

pub(super) unsafe extern "system" fn clGetExtensionFunctionAddress(
    name: *const c_char,
) -> *mut c_void {
    // SAFETY: the caller's contract.
    unsafe { look_up(name, None, by_suffix) }
}

/// Asks the drivers whose suffix ends the name, and then those that have none, as direct drivers.
#[inline(always)]
fn by_suffix(name: &CStr) -> Option<Function> {
    let platforms = &Platforms::get()?.all;
    for has_suffix in [true, false] {
        for platform in platforms {
            let suffix = platform.suffix().as_bytes();
            if suffix.is_empty() != has_suffix
                && name.to_bytes().ends_with(suffix)
                && let Some(function) = platform.driver_extension(name)
            {
                return Some(function);
            }
        }
    }
    None
}

pub(super) unsafe extern "system" fn clGetExtensionFunctionAddressForPlatform(
    platform: cl_platform_id,
    name: *const c_char,
) -> *mut c_void {
    const SLOT: Slot = Slot::clGetExtensionFunctionAddressForPlatform;
    // SAFETY: the caller's contract; slots are typed.
    unsafe {
        look_up(name, Some(platform), |name| {
            let (function, handle, listed) = platform_function(SLOT, platform)?;
            let look_up = function.cast::<signature::clGetExtensionFunctionAddressForPlatform>();
            Function::new(look_up(handle, name.as_ptr()))
                .or_else(|| listed?.unlisted_extension(name))
        })
    }
}

/// The function that a platform gives only by name, if one that may share its tables gives another.
/// Our export can't tell their objects apart.
#[cold]
fn beyond_export(handle: cl_platform_id, slot: Slot) -> Option<Function> {
    let platform = Platforms::find(handle).filter(|it| it.own_function(slot).is_none())?;
    let function = platform.extension_for_empty(slot)?;
    let table = |it: &Platform| it.table().map(|table| table.address());
    let differs = |other: &&Platform| {
        (other.is_of_same_driver(platform) || table(other) == table(platform))
            && other.extension_for_empty(slot) != Some(function)
    };
    Platforms::get()?.all.iter().any(differs).then_some(function)
}

unsafe fn look_up(
    name: *const c_char,
    platform: Option<cl_platform_id>,
    ask_drivers: impl FnOnce(&CStr) -> Option<Function>,
) -> *mut c_void {
    if name.is_null() {
        return null_mut();
    }
    // SAFETY: the caller's contract.
    let name = unsafe { CStr::from_ptr(name) };
    own_answer(name.to_bytes(), platform)
        .unwrap_or_else(|| ask_drivers(name))
        .map_or(null_mut(), Function::pointer)
}

/// `None` for a name that is left to the drivers.
fn own_answer(name: &[u8], platform: Option<cl_platform_id>) -> Option<Option<Function>> {
    // SAFETY: both queries are function pointers.
    Some(match name {
        b"clGetICDLoaderInfoOCLICD" => {
            Some(unsafe { Function::erase::<GetLoaderInfo>(clGetICDLoaderInfoOCLICD) })
        }
        b"clmuxGetReport" => Some(unsafe { Function::erase::<GetReport>(clmuxGetReport) }),
        // A program could use these to take a driver from under its loader.
        b"clIcdGetPlatformIDsKHR"
        | b"clIcdGetFunctionAddressForPlatformKHR"
        | b"clIcdSetPlatformDispatchDataKHR" => None,
        _ => {
            let (slot, export) = dispatched(name)?;
            platform.and_then(|platform| beyond_export(platform, slot)).or(Some(export))
        }
    })
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    /// An extension function that has a slot is given as our export, which suits every platform.
    #[inline(always)]
    fn dispatched(name: &[u8]) -> Option<(Slot, Function)> {
        // The exports are built on this module, so they are named as a program would name them.
        unsafe extern "system" {
            $(fn $name($($argument: $type),*) -> $returned;)*
        }
        $(if const { Slot::$name.is_extension() && Slot::$name.is_exported() }
            && name == stringify!($name).as_bytes()
        {
            return Some((Slot::$name, erase!($name, $name)));
        })*
        None
    }
}

type GetLoaderInfo = unsafe extern "system" fn(cl_uint, size_t, *mut c_void, *mut size_t) -> cl_int;

/// `cl_loader_info`.
unsafe extern "system" fn clGetICDLoaderInfoOCLICD(
    name: cl_uint,
    size: size_t,
    value: *mut c_void,
    size_ret: *mut size_t,
) -> cl_int {
    const CL_ICDL_OCL_VERSION: cl_uint = 1;
    const CL_ICDL_VERSION: cl_uint = 2;
    const CL_ICDL_NAME: cl_uint = 3;
    const CL_ICDL_VENDOR: cl_uint = 4;
    let text = match name {
        CL_ICDL_OCL_VERSION => "OpenCL 3.1",
        CL_ICDL_VERSION => env!("CARGO_PKG_VERSION"),
        CL_ICDL_NAME => "clmux",
        CL_ICDL_VENDOR => VENDOR,
        _ => return CL_INVALID_VALUE,
    };
    // SAFETY: the caller's contract.
    unsafe { answer_text(text, size, value, size_ret) }
}

type GetReport = unsafe extern "C" fn(size_t, *mut c_char, *mut size_t) -> cl_int;

/// Declared for C programs in `exports/clmux.rs`.
pub unsafe extern "C" fn clmuxGetReport(
    size: size_t,
    text: *mut c_char,
    size_ret: *mut size_t,
) -> cl_int {
    match record::REPORT.get() {
        // SAFETY: the caller's contract.
        Some(report) => unsafe { answer_text(&report.to_string(), size, text.cast(), size_ret) },
        None => CL_INVALID_OPERATION,
    }
}

//! The functions that have no object to route on, which the loader answers itself.

use super::extensions::{clGetExtensionFunctionAddress, clGetExtensionFunctionAddressForPlatform};
use crate::api::query::{answer_handles, context_property, properties};
use crate::api::refusal::fail;
use crate::api::status::*;
use crate::api::types::*;
use crate::api::{Calls, Function, Slot};
use crate::dispatch::{Path, Platforms};
use crate::driver::Platform;

/// How calls of `slot` go, beneath any layers.
pub fn path(router: &Platforms, slot: Slot) -> Path {
    answered_by_loader(slot).map_or_else(|| router.path(slot), Path::through)
}

pub fn answered_by_loader(slot: Slot) -> Option<Function> {
    written_by_hand!(slot =>
        clGetPlatformIDs,
        clCreateContextFromType,
        clGetGLContextInfoKHR,
        clUnloadCompiler,
        clGetExtensionFunctionAddress,
        clGetExtensionFunctionAddressForPlatform,
    )
}

unsafe extern "system" fn clGetPlatformIDs(
    num_entries: cl_uint,
    list: *mut cl_platform_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    let handles = Platforms::get().map_or(&[][..], |router| &router.handles);
    // SAFETY: the caller's contract.
    unsafe { answer_handles(handles, CL_PLATFORM_NOT_FOUND_KHR, num_entries, list, count_ret) }
}

unsafe extern "system" fn clCreateContextFromType(
    list: *const cl_context_properties,
    kind: cl_device_type,
    notify: error_callback,
    user_data: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_context {
    // SAFETY: the caller's contract.
    unsafe {
        let create = |platform: &Platform, list| {
            platform.clCreateContextFromType(list, kind, notify, user_data, errcode_ret)
        };
        match Platforms::get().and_then(|router| router.platform_in(list)) {
            // A driver with several platforms must be told which one is our default.
            Some(platform) if platform.has_siblings => {
                create(platform, naming(platform, list).as_ptr())
            }
            Some(platform) => create(platform, list),
            None => fail(CL_INVALID_PLATFORM, errcode_ret),
        }
    }
}

/// The properties, with this platform added unless they name one.
#[cold]
unsafe fn naming(
    platform: &Platform,
    list: *const cl_context_properties,
) -> Vec<cl_context_properties> {
    // SAFETY: the caller's contract.
    let (given, named) = unsafe { (properties(list), context_property(list, CL_CONTEXT_PLATFORM)) };
    let added = named.is_none().then_some((CL_CONTEXT_PLATFORM, platform.handle.address() as _));
    let mut all = Vec::new();
    given.chain(added).for_each(|(name, value)| all.extend([name, value]));
    all.push(0);
    all
}

unsafe extern "system" fn clGetGLContextInfoKHR(
    list: *const cl_context_properties,
    name: cl_gl_context_info,
    size: size_t,
    value: *mut c_void,
    size_ret: *mut size_t,
) -> cl_int {
    // SAFETY: the caller's contract.
    unsafe {
        let ask =
            |platform: &Platform| platform.clGetGLContextInfoKHR(list, name, size, value, size_ret);
        Platforms::get()
            .and_then(|router| router.platform_in(list))
            .map_or(CL_INVALID_PLATFORM, ask)
    }
}

/// `cl_khr_icd` makes this do nothing.
unsafe extern "system" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}

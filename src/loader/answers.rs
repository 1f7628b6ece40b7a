//! The functions that have no object to route on, which the loader answers itself.

use super::extensions::{clGetExtensionFunctionAddress, clGetExtensionFunctionAddressForPlatform};
use super::record::UNORDERED;
use crate::api::query::{answer_handles, context_property, platform_property, properties};
use crate::api::refusal::fail;
use crate::api::status::*;
use crate::api::types::*;
use crate::api::{Function, Slot, signature};
use crate::dispatch::{Platforms, answer_at_once, platform_function};

#[inline(always)]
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

/// Lets later calls come straight here, without asking whether the loader has started.
pub fn open_shortcuts() {
    for slot in Slot::ALL {
        if let Some(answer) = answered_by_loader(slot) {
            // SAFETY: slots are typed.
            unsafe { answer_at_once(slot, answer) };
        }
    }
}

unsafe extern "system" fn clGetPlatformIDs(
    num_entries: cl_uint,
    list: *mut cl_platform_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    let handles = Platforms::get().map(|platforms| &platforms.handles).or_else(|| UNORDERED.get());
    let handles = handles.map_or(&[][..], Vec::as_slice);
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
    // SAFETY: the caller's contract; slots are typed.
    unsafe {
        let found = platform_property(list)
            .and_then(|platform| platform_function(Slot::clCreateContextFromType, platform));
        let Some((function, platform, listed)) = found else {
            return fail(CL_INVALID_PLATFORM, errcode_ret);
        };
        let create = function.cast::<signature::clCreateContextFromType>();
        // A driver with several platforms must be told which one is our default.
        if listed.is_some_and(|listed| listed.has_siblings()) {
            create(naming(platform, list).as_ptr(), kind, notify, user_data, errcode_ret)
        } else {
            create(list, kind, notify, user_data, errcode_ret)
        }
    }
}

/// The properties, with this platform added unless they name one.
#[cold]
unsafe fn naming(
    platform: cl_platform_id,
    list: *const cl_context_properties,
) -> Vec<cl_context_properties> {
    // SAFETY: the caller's contract.
    let (given, named) = unsafe { (properties(list), context_property(list, CL_CONTEXT_PLATFORM)) };
    let added = named.is_none().then_some((CL_CONTEXT_PLATFORM, platform.address() as _));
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
    // SAFETY: the caller's contract; slots are typed.
    unsafe {
        let found = platform_property(list)
            .and_then(|platform| platform_function(Slot::clGetGLContextInfoKHR, platform));
        let Some((function, ..)) = found else { return CL_INVALID_PLATFORM };
        function.cast::<signature::clGetGLContextInfoKHR>()(list, name, size, value, size_ret)
    }
}

/// `cl_khr_icd` makes this do nothing.
unsafe extern "system" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}

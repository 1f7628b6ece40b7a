//! What a call does when it has no handle to route on.

use super::platforms::Platforms;
use crate::api::query::context_property;
use crate::api::refusal::{fail, invalid_handle};
use crate::api::status::*;
use crate::api::types::*;
use crate::api::{Calls, Function, Slot};
use crate::driver::Platform;

pub fn function(slot: Slot) -> Function {
    written_by_hand!(slot => clGetPlatformInfo, clGetDeviceIDs, clUnloadPlatformCompiler, clCreateContext, clWaitForEvents)
        .unwrap_or_else(|| invalid_handle(slot))
}

fn on_default_platform(call: impl FnOnce(&Platform) -> cl_int) -> cl_int {
    Platforms::find(Opaque::NULL).map_or(CL_INVALID_PLATFORM, call)
}

unsafe extern "system" fn clGetPlatformInfo(
    _: cl_platform_id,
    name: cl_platform_info,
    size: size_t,
    value: *mut c_void,
    size_ret: *mut size_t,
) -> cl_int {
    // SAFETY: the caller's contract.
    on_default_platform(|platform| unsafe {
        platform.clGetPlatformInfo(platform.handle(), name, size, value, size_ret)
    })
}

unsafe extern "system" fn clGetDeviceIDs(
    _: cl_platform_id,
    kind: cl_device_type,
    num_entries: cl_uint,
    devices: *mut cl_device_id,
    num_devices: *mut cl_uint,
) -> cl_int {
    // SAFETY: the caller's contract.
    on_default_platform(|platform| unsafe {
        platform.clGetDeviceIDs(platform.handle(), kind, num_entries, devices, num_devices)
    })
}

unsafe extern "system" fn clUnloadPlatformCompiler(_: cl_platform_id) -> cl_int {
    // SAFETY: the platform's own handle.
    on_default_platform(|platform| unsafe { platform.clUnloadPlatformCompiler(platform.handle()) })
}

unsafe extern "system" fn clCreateContext(
    properties: *const cl_context_properties,
    num_devices: cl_uint,
    devices: *const cl_device_id,
    notify: error_callback,
    user_data: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_context {
    // SAFETY: the caller's contract.
    unsafe {
        if num_devices != 0 && !devices.is_null() {
            return fail(CL_INVALID_DEVICE, errcode_ret);
        }
        // Apple's GL sharing takes its devices from the share group.
        let share_group =
            context_property(properties, CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE);
        let direct = Platforms::get().and_then(|platforms| platforms.direct);
        match share_group.and(direct) {
            Some(apple) => apple.clCreateContext(
                properties,
                num_devices,
                devices,
                notify,
                user_data,
                errcode_ret,
            ),
            None => fail(CL_INVALID_VALUE, errcode_ret),
        }
    }
}

unsafe extern "system" fn clWaitForEvents(num_events: cl_uint, events: *const cl_event) -> cl_int {
    if num_events == 0 || events.is_null() { CL_INVALID_VALUE } else { CL_INVALID_EVENT }
}

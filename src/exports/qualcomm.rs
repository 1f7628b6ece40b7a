//! Qualcomm's functions that MNN and MACE look up in `libOpenCL.so` by name. They have no slot, so
//! each goes to the one platform that has it, and fails for any other.

use std::ffi::CString;

use once_cell::race::OnceBox;

use super::{clGetCommandQueueInfo, clGetDeviceInfo};
use crate::api::Function;
use crate::api::query::{ask_value, put};
use crate::api::refusal::Failure;
use crate::api::status::*;
use crate::api::types::*;
use crate::dispatch::Platforms;
use crate::loader;

type Provider = Option<(cl_platform_id, Function)>;
/// The platform that a handle belongs to, where that can be asked.
type Owner = Result<Option<cl_platform_id>, cl_int>;

fn provider(name: &str) -> Provider {
    let c_name = CString::new(name).ok()?;
    loader::start()
        .and(Platforms::get())?
        .all
        .iter()
        .find_map(|platform| Some((platform.handle(), platform.vendor_function(&c_name)?)))
}

unsafe fn of_device(device: cl_device_id) -> Owner {
    // SAFETY: the caller's contract.
    let query = |size, value, size_ret| unsafe {
        clGetDeviceInfo(device, CL_DEVICE_PLATFORM, size, value, size_ret)
    };
    ask_value(Opaque::NULL, query).map(Some).ok_or(CL_INVALID_DEVICE)
}

unsafe fn of_queue(queue: cl_command_queue) -> Owner {
    // SAFETY: the caller's contract.
    unsafe {
        let query = |size, value, size_ret| {
            clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, size, value, size_ret)
        };
        of_device(ask_value(Opaque::NULL, query).ok_or(CL_INVALID_COMMAND_QUEUE)?)
    }
}

/// Only the provider can have made a recording.
unsafe fn of_recording(recording: *mut c_void) -> Owner {
    if recording.is_null() { Err(CL_INVALID_VALUE) } else { Ok(None) }
}

macro_rules! qualcomm_functions {
    ($($name:ident ($($argument:ident: $type:ty),*) -> $returned:ty, $owner:ident($handle:ident) $(, fails $status:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name($($argument: $type),*) -> $returned {
            static PROVIDER: OnceBox<Provider> = OnceBox::new();
            // SAFETY: the caller's contract; the function was found under this name.
            unsafe {
                let status = match (PROVIDER.get_or_init(|| Box::new(provider(stringify!($name)))), $owner($handle)) {
                    (Some((platform, function)), Ok(owner)) if owner.is_none_or(|owner| owner == *platform) => {
                        return function.cast::<unsafe extern "system" fn($($type),*) -> $returned>()($($argument),*);
                    }
                    (_, Ok(_)) => CL_INVALID_OPERATION,
                    (_, Err(status)) => status,
                };
                $(put($status, status);)?
                Failure::failure(status)
            }
        }
    )*};
}

qualcomm_functions! {
    clGetDeviceImageInfoQCOM (device: cl_device_id, width: size_t, height: size_t,
        format: *const cl_image_format, name: cl_uint, size: size_t, value: *mut c_void,
        size_ret: *mut size_t) -> cl_int, of_device(device);
    clNewRecordingQCOM (queue: cl_command_queue, errcode_ret: *mut cl_int)
        -> *mut c_void, of_queue(queue), fails errcode_ret;
    clEndRecordingQCOM (recording: *mut c_void) -> cl_int, of_recording(recording);
    clRetainRecordingQCOM (recording: *mut c_void) -> cl_int, of_recording(recording);
    clReleaseRecordingQCOM (recording: *mut c_void) -> cl_int, of_recording(recording);
    clEnqueueRecordingQCOM (queue: cl_command_queue, recording: *mut c_void, num_arguments: size_t,
        arguments: *const c_void, num_offsets: size_t, offsets: *const c_void,
        num_global_sizes: size_t, global_sizes: *const c_void, num_local_sizes: size_t,
        local_sizes: *const c_void, num_events: cl_uint, events: *const cl_event,
        event: *mut cl_event) -> cl_int, of_queue(queue);
    clEnqueueRecordingSVMQCOM (queue: cl_command_queue, recording: *mut c_void,
        num_arguments: size_t, arguments: *const c_void, num_svm_arguments: size_t,
        svm_arguments: *const c_void, num_offsets: size_t, offsets: *const c_void,
        num_global_sizes: size_t, global_sizes: *const c_void, num_local_sizes: size_t,
        local_sizes: *const c_void, num_exec_infos: size_t, exec_infos: *const c_void,
        num_events: cl_uint, events: *const cl_event, event: *mut cl_event)
        -> cl_int, of_queue(queue);
}

//! The functions that Qualcomm's `libOpenCL.so` exports beyond the standard ones. Programs for
//! Adreno GPUs link to them or look them up by name, so a replacement must export them too.
//!
//! They have no place in the standard dispatch table, so each is looked up in the drivers by name.

use std::ffi::CString;
use std::ptr::null_mut;

use once_cell::race::OnceBox;

use super::{
    clGetCommandQueueInfo, clGetContextInfo, clGetDeviceInfo, clGetEventInfo, clGetMemObjectInfo,
};
use crate::api::Function;
use crate::api::query::{ask_value, put};
use crate::api::refusal::Failure;
use crate::api::status::{CL_INVALID_OPERATION, Status};
use crate::api::types::*;
use crate::dispatch::Platforms;
use crate::loader;

const CL_CONTEXT_DEVICES: cl_context_info = 0x1081;
const CL_CONTEXT_NUM_DEVICES: cl_context_info = 0x1083;
const CL_MEM_CONTEXT: cl_mem_info = 0x1106;
const CL_EVENT_CONTEXT: cl_event_info = 0x11D4;

/// Every platform, and its function of one name if it has one.
struct Providers(Vec<(cl_platform_id, Option<Function>)>);

impl Providers {
    /// `None` while a driver or layer calls in during start-up.
    fn of(name: &str) -> Option<Self> {
        let name = CString::new(name).ok()?;
        let platforms = loader::start().and(Platforms::get())?.all.iter();
        Some(Self(platforms.map(|it| (it.handle(), it.vendor_function(&name))).collect()))
    }

    /// The function of the platform that owns the call's handle. If the owner is unknown, the
    /// first driver that has the function judges the handle itself.
    fn choose(&self, owner: impl FnOnce() -> Option<cl_platform_id>) -> Option<Function> {
        let first = self.0.iter().find_map(|&(_, function)| function)?;
        let owner = if self.0.len() > 1 { owner() } else { None };
        let owning = self.0.iter().find(|&&(platform, _)| Some(platform) == owner);
        owning.map_or(Some(first), |&(_, function)| function)
    }
}

type GetInfo<H> = unsafe extern "system" fn(H, cl_uint, size_t, *mut c_void, *mut size_t) -> cl_int;

/// Asks an object for another object that it belongs to.
unsafe fn parent<H: Copy, P: Opaque>(get_info: GetInfo<H>, handle: H, name: cl_uint) -> Option<P> {
    // SAFETY: the caller's contract, and the pointers of `ask_value`.
    ask_value(P::NULL, |size, value, size_ret| unsafe {
        get_info(handle, name, size, value, size_ret)
    })
}

/// A handle whose platform can be found with standard queries.
trait Owned {
    /// The handle must be valid or NULL.
    unsafe fn owner(self) -> Option<cl_platform_id>;
}

macro_rules! owned_through_parent {
    ($($handle:ty: $get_info:ident($name:ident) -> $parent:ty;)*) => {$(
        impl Owned for $handle {
            unsafe fn owner(self) -> Option<cl_platform_id> {
                // SAFETY: the caller's contract, and a valid object has a valid parent.
                unsafe { parent::<_, $parent>($get_info, self, $name)?.owner() }
            }
        }
    )*};
}

owned_through_parent! {
    cl_command_queue: clGetCommandQueueInfo(CL_QUEUE_DEVICE) -> cl_device_id;
    cl_mem: clGetMemObjectInfo(CL_MEM_CONTEXT) -> cl_context;
    cl_event: clGetEventInfo(CL_EVENT_CONTEXT) -> cl_context;
}

impl Owned for cl_device_id {
    unsafe fn owner(self) -> Option<cl_platform_id> {
        // SAFETY: the caller's contract.
        unsafe { parent(clGetDeviceInfo, self, CL_DEVICE_PLATFORM) }
    }
}

impl Owned for cl_context {
    unsafe fn owner(self) -> Option<cl_platform_id> {
        // SAFETY: the caller's contract; each answer is given room of its own size.
        unsafe {
            let query = |name, size, value| clGetContextInfo(self, name, size, value, null_mut());
            let count = ask_value(0_u32, |size, to, _| query(CL_CONTEXT_NUM_DEVICES, size, to))?;
            let mut devices = vec![cl_device_id::NULL; count as usize];
            let size = size_of_val(devices.as_slice());
            Status::check(query(CL_CONTEXT_DEVICES, size, devices.as_mut_ptr().cast())).ok()?;
            devices.first()?.owner()
        }
    }
}

/// A pointer or a size that no query can be asked of, such as one of Qualcomm's own objects.
type Word = *mut c_void;

impl Owned for Word {
    unsafe fn owner(self) -> Option<cl_platform_id> {
        None
    }
}

/// A row's first argument decides the platform. `fails` names the argument that takes the status.
macro_rules! qualcomm_functions {
    ($($name:ident ($handle:ident: $handle_type:ty $(, $argument:ident: $type:ty)*)
        -> $returned:ty $(, fails $status:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name($handle: $handle_type $(, $argument: $type)*) -> $returned {
            static PROVIDERS: OnceBox<Providers> = OnceBox::new();
            let find = || Providers::of(stringify!($name)).map(Box::new).ok_or(());
            let providers = PROVIDERS.get_or_try_init(find).ok();
            type Signature = unsafe extern "system" fn($handle_type $(, $type)*) -> $returned;
            // SAFETY: the caller's contract; the function was found under this name.
            unsafe {
                if let Some(function) = providers.and_then(|it| it.choose(|| $handle.owner())) {
                    return function.cast::<Signature>()($handle $(, $argument)*);
                }
                $(put($status, CL_INVALID_OPERATION);)?
            }
            Failure::failure(CL_INVALID_OPERATION)
        }
    )*};
}

// The number and the widths of the arguments are those that Qualcomm's own loader passes on, in its
// 32-bit and its 64-bit build. Arguments that are named by a letter have no public description.
qualcomm_functions! {
    clCreateBufferFromImageQCOM (image: cl_mem, flags: cl_mem_flags, errcode_ret: *mut cl_int)
        -> cl_mem, fails errcode_ret;
    clCreateFromEGLImageIMG (context: cl_context, flags: cl_mem_flags, c: Word, d: Word,
        errcode_ret: *mut cl_int) -> cl_mem, fails errcode_ret;
    clGetDeviceImageInfoQCOM (device: cl_device_id, width: size_t, height: size_t, format: Word,
        name: cl_uint, size: size_t, value: Word, size_ret: Word) -> cl_int;
    clGetImageRequirementsInfoEXT (context: cl_context, properties: Word, flags: cl_mem_flags,
        format: Word, description: Word, name: cl_uint, size: size_t, value: Word, size_ret: Word)
        -> cl_int;
    clQueryImageInfoQCOM (device: cl_device_id, flags: cl_mem_flags, format: Word,
        description: Word, name: cl_uint, size: size_t, value: Word, size_ret: Word) -> cl_int;
    clSetPerfHintQCOM (context: cl_context, hint: cl_uint) -> cl_int;

    clGetMLInterfaceQCOM (interface_ret: Word, major: cl_int, minor: cl_uint) -> cl_int;
    clQueryMLInterfaceVersionsQCOM (majors: Word, minors: Word, num_entries: cl_uint,
        count_ret: Word) -> cl_int;

    clNewRecordingQCOM (queue: cl_command_queue, errcode_ret: *mut cl_int)
        -> Word, fails errcode_ret;
    clEndRecordingQCOM (recording: Word) -> cl_int;
    clRetainRecordingQCOM (recording: Word) -> cl_int;
    clReleaseRecordingQCOM (recording: Word) -> cl_int;
    clEnqueueRecordingQCOM (queue: cl_command_queue, recording: Word, num_arguments: size_t,
        arguments: Word, num_offsets: size_t, offsets: Word, num_global_sizes: size_t,
        global_sizes: Word, num_local_sizes: size_t, local_sizes: Word, num_events: cl_uint,
        events: Word, event: Word) -> cl_int;
    clEnqueueRecordingSVMQCOM (queue: cl_command_queue, recording: Word, num_arguments: size_t,
        arguments: Word, num_svm_arguments: size_t, svm_arguments: Word, num_offsets: size_t,
        offsets: Word, num_global_sizes: size_t, global_sizes: Word, num_local_sizes: size_t,
        local_sizes: Word, num_exec_infos: size_t, exec_infos: Word, num_events: cl_uint,
        events: Word, event: Word) -> cl_int;

    clGetPerfMonitorGroupInfoQCOM (device: cl_device_id, group: Word, name: cl_uint, size: size_t,
        value: Word, size_ret: Word) -> cl_int;
    clGetPerfMonitorCounterInfoQCOM (device: cl_device_id, counter: Word, name: cl_uint,
        size: size_t, value: Word, size_ret: Word) -> cl_int;
    clCreatePerfMonitorQCOM (context: cl_context, device: cl_device_id, num_counters: cl_int,
        counters: Word, errcode_ret: *mut cl_int) -> Word, fails errcode_ret;
    clRetainPerfMonitorQCOM (monitor: Word) -> cl_int;
    clReleasePerfMonitorQCOM (monitor: Word) -> cl_int;
    clEnqueueBeginPerfMonitorQCOM (queue: cl_command_queue, monitor: Word, num_events: cl_uint,
        events: Word, event: Word) -> cl_int;
    clEnqueueEndPerfMonitorQCOM (queue: cl_command_queue, monitor: Word, num_events: cl_uint,
        events: Word, event: Word) -> cl_int;
    clEnqueueReadPerfMonitorQCOM (queue: cl_command_queue, monitor: Word, is_blocking: cl_bool,
        values: Word, num_events: cl_uint, events: Word, event: Word) -> cl_int;
    clGetPerfMonitorInfoQCOM (monitor: Word, name: cl_uint, size: size_t, value: Word,
        size_ret: Word) -> cl_int;

    clDataExtensionQCOM (context: cl_context, b: cl_uint, c: Word, d: Word, e: cl_uint, f: Word,
        g: Word, h: Word, errcode_ret: *mut cl_int) -> Word, fails errcode_ret;
    clEnqueueXNDRangeKernelQCOM (queue: cl_command_queue, b: Word, c: cl_uint, d: Word, e: Word,
        f: Word, g: Word, h: Word, i: Word) -> cl_int;
    clEventWaitForSubmissionQCOM (event: cl_event) -> cl_int;
    clGetSyncObjFromCLEventQCOM (event: cl_event, b: Word) -> cl_int;
}

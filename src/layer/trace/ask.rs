//! The trace's own questions to a driver. Each handle in them must be live.

use super::entry::Word;
use crate::api::query::{ask_text, ask_value};
use crate::api::status::CL_SUCCESS;
use crate::api::types::*;
use crate::api::{Calls, LiveTable};

pub const CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: cl_uint = 0x1003;
pub const CL_DEVICE_MAX_WORK_ITEM_SIZES: cl_uint = 0x1005;
pub const CL_DEVICE_MAX_MEM_ALLOC_SIZE: cl_uint = 0x1010;
pub const CL_DEVICE_LOCAL_MEM_SIZE: cl_uint = 0x1023;
pub const CL_CONTEXT_REFERENCE_COUNT: cl_uint = 0x1080;
pub const CL_CONTEXT_DEVICES: cl_uint = 0x1081;
pub const CL_QUEUE_CONTEXT: cl_uint = 0x1090;
pub const CL_QUEUE_REFERENCE_COUNT: cl_uint = 0x1092;
pub const CL_QUEUE_PROPERTIES_ARRAY: cl_uint = 0x1098;
pub const CL_MEM_SIZE: cl_uint = 0x1102;
pub const CL_MEM_REFERENCE_COUNT: cl_uint = 0x1105;
pub const CL_MEM_CONTEXT: cl_uint = 0x1106;
pub const CL_IMAGE_ELEMENT_SIZE: cl_uint = 0x1111;
pub const CL_SAMPLER_REFERENCE_COUNT: cl_uint = 0x1150;
pub const CL_PROGRAM_REFERENCE_COUNT: cl_uint = 0x1160;
pub const CL_PROGRAM_DEVICES: cl_uint = 0x1163;
pub const CL_PROGRAM_KERNEL_NAMES: cl_uint = 0x1168;
pub const CL_PROGRAM_BUILD_STATUS: cl_uint = 0x1181;
pub const CL_PROGRAM_BUILD_LOG: cl_uint = 0x1183;
pub const CL_KERNEL_FUNCTION_NAME: cl_uint = 0x1190;
pub const CL_KERNEL_NUM_ARGS: cl_uint = 0x1191;
pub const CL_KERNEL_REFERENCE_COUNT: cl_uint = 0x1192;
pub const CL_KERNEL_CONTEXT: cl_uint = 0x1193;
pub const CL_KERNEL_ARG_TYPE_NAME: cl_uint = 0x1198;
pub const CL_KERNEL_ARG_NAME: cl_uint = 0x119A;
pub const CL_KERNEL_WORK_GROUP_SIZE: cl_uint = 0x11B0;
pub const CL_KERNEL_COMPILE_WORK_GROUP_SIZE: cl_uint = 0x11B1;
pub const CL_KERNEL_LOCAL_MEM_SIZE: cl_uint = 0x11B2;
pub const CL_EVENT_COMMAND_QUEUE: cl_uint = 0x11D0;
pub const CL_EVENT_REFERENCE_COUNT: cl_uint = 0x11D2;
pub const CL_EVENT_COMMAND_EXECUTION_STATUS: cl_uint = 0x11D3;
pub const CL_EVENT_CONTEXT: cl_uint = 0x11D4;
pub const CL_PROFILING_COMMAND_QUEUED: cl_uint = 0x1280;
pub const CL_PROFILING_COMMAND_START: cl_uint = 0x1282;
pub const CL_PROFILING_COMMAND_END: cl_uint = 0x1283;

/// The subject of a question, which also chooses the `clGet*Info` function.
#[derive(Clone, Copy)]
pub enum About {
    Device(u64),
    Context(u64),
    Queue(u64),
    Mem(u64),
    Image(u64),
    Program(u64),
    Build { program: u64, device: u64 },
    Kernel(u64),
    WorkGroup { kernel: u64, device: u64 },
    Argument { kernel: u64, index: cl_uint },
    Event(u64),
    Profile(u64),
}

/// A reference to an event, which the trace holds until it releases it.
pub struct HeldEvent(u64);

impl HeldEvent {
    /// # Safety
    /// The caller hands over one reference to the event.
    pub unsafe fn new(event: u64) -> Self {
        Self(event)
    }

    pub fn handle(&self) -> u64 {
        self.0
    }

    pub fn release(self, driver: Driver) {
        // SAFETY: the reference is ours.
        unsafe { driver.0.clReleaseEvent(Word::from_word(self.0)) };
    }
}

/// The functions beneath the trace.
#[derive(Clone, Copy)]
pub struct Driver(pub &'static LiveTable);

impl Driver {
    #[inline(always)]
    unsafe fn ask(
        self,
        about: About,
        name: cl_uint,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        macro_rules! ask {
            ($function:ident, $($subject:expr),*) => {
                // SAFETY: the caller's contract.
                unsafe { self.0.$function($(Word::from_word($subject),)* name, size, value, size_ret) }
            };
        }
        match about {
            About::Device(device) => ask!(clGetDeviceInfo, device),
            About::Context(context) => ask!(clGetContextInfo, context),
            About::Queue(queue) => ask!(clGetCommandQueueInfo, queue),
            About::Mem(mem) => ask!(clGetMemObjectInfo, mem),
            About::Image(image) => ask!(clGetImageInfo, image),
            About::Program(program) => ask!(clGetProgramInfo, program),
            About::Build { program, device } => ask!(clGetProgramBuildInfo, program, device),
            About::Kernel(kernel) => ask!(clGetKernelInfo, kernel),
            About::WorkGroup { kernel, device } => ask!(clGetKernelWorkGroupInfo, kernel, device),
            About::Argument { kernel, index } => ask!(clGetKernelArgInfo, kernel, index.into()),
            About::Event(event) => ask!(clGetEventInfo, event),
            About::Profile(event) => ask!(clGetEventProfilingInfo, event),
        }
    }

    /// The answer is a `T`.
    #[inline(always)]
    pub unsafe fn number<T: Word + Copy + Default>(
        self,
        about: About,
        name: cl_uint,
    ) -> Option<u64> {
        // SAFETY: the caller's contract.
        let query = |size, value, size_ret| unsafe { self.ask(about, name, size, value, size_ret) };
        ask_value(T::default(), query).map(T::into_word)
    }

    pub unsafe fn text(self, about: About, name: cl_uint) -> Option<String> {
        // SAFETY: the caller's contract.
        ask_text(|size, value, size_ret| unsafe { self.ask(about, name, size, value, size_ret) })
    }

    /// The answer is a list of sizes or handles. It is empty if the driver gives none.
    pub unsafe fn words(self, about: About, name: cl_uint) -> Vec<u64> {
        let (mut bytes, mut size) = (vec![0_u8; 1024], 0);
        // SAFETY: the caller's contract.
        let status =
            unsafe { self.ask(about, name, bytes.len(), bytes.as_mut_ptr().cast(), &mut size) };
        bytes.truncate(if status == CL_SUCCESS { size } else { 0 });
        bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word) as u64).collect()
    }

    pub unsafe fn device_name(self, device: u64) -> String {
        // SAFETY: the caller's contract.
        unsafe { self.text(About::Device(device), CL_DEVICE_NAME) }.unwrap_or("the device".into())
    }
}

//! The specification's types, and the few of its constants that a loader needs.

pub use std::ffi::{c_char, c_uchar, c_void};

pub type size_t = usize;
pub type cl_int = i32;
pub type cl_uint = u32;
pub type cl_ulong = u64;

macro_rules! aliases {
    ($($base:ty: $($name:ident)*;)*) => { $($(pub type $name = $base;)*)* };
}

aliases! {
    cl_int: cl_GLint;
    cl_uint: cl_GLenum cl_GLuint cl_addressing_mode cl_bool cl_buffer_create_type
        cl_command_queue_info cl_context_info cl_device_info cl_event_info cl_filter_mode
        cl_gl_context_info cl_gl_object_type cl_gl_texture_info cl_image_info cl_kernel_arg_info
        cl_kernel_exec_info cl_kernel_info cl_kernel_sub_group_info cl_kernel_work_group_info
        cl_mem_info cl_mem_object_type cl_pipe_info cl_platform_info cl_profiling_info
        cl_program_build_info cl_program_info cl_sampler_info;
    cl_ulong: cl_command_queue_properties cl_device_partition_property_ext cl_device_type
        cl_map_flags cl_mem_flags cl_mem_migration_flags cl_mem_properties cl_queue_properties
        cl_sampler_properties cl_svm_mem_flags;
    isize: cl_context_properties cl_device_partition_property cl_egl_image_properties_khr
        cl_pipe_properties;
    c_void: cl_image_desc cl_image_format;
}

/// A pointer-sized value that passes through the loader unchanged.
pub trait Opaque: Copy {
    const NULL: Self;
    fn at(address: usize) -> Self;
    fn address(self) -> usize;
}

macro_rules! opaque {
    ($($name:ident)*) => {$(
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub *mut c_void);

        // SAFETY: only the value is shared; OpenCL handles belong to no thread.
        unsafe impl Send for $name {}
        unsafe impl Sync for $name {}

        impl Opaque for $name {
            const NULL: Self = Self(std::ptr::null_mut());
            fn at(address: usize) -> Self {
                Self(address as _)
            }
            #[inline(always)]
            fn address(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

opaque! {
    cl_platform_id cl_device_id cl_context cl_command_queue cl_mem cl_sampler cl_program cl_kernel
    cl_event cl_GLsync CLeglDisplayKHR CLeglImageKHR CLeglSyncKHR

    // Callbacks, which only drivers call.
    context_callback error_callback event_callback mem_callback native_kernel program_callback
    svm_free_callback
}

pub const CL_PLATFORM_VERSION: cl_platform_info = 0x0901;
pub const CL_PLATFORM_NAME: cl_platform_info = 0x0902;
pub const CL_PLATFORM_EXTENSIONS: cl_platform_info = 0x0904;
pub const CL_PLATFORM_ICD_SUFFIX_KHR: cl_platform_info = 0x0920;

pub const CL_DEVICE_TYPE_DEFAULT: cl_device_type = 1 << 0;
pub const CL_DEVICE_TYPE_CPU: cl_device_type = 1 << 1;
pub const CL_DEVICE_TYPE_GPU: cl_device_type = 1 << 2;
pub const CL_DEVICE_TYPE_ACCELERATOR: cl_device_type = 1 << 3;
pub const CL_DEVICE_TYPE_CUSTOM: cl_device_type = 1 << 4;
pub const CL_DEVICE_TYPE_ALL: cl_device_type = 0xFFFF_FFFF;

pub const CL_DEVICE_TYPE: cl_device_info = 0x1000;
pub const CL_DEVICE_NAME: cl_device_info = 0x102B;
pub const CL_DEVICE_PLATFORM: cl_device_info = 0x1031;

pub const CL_CONTEXT_PLATFORM: cl_context_properties = 0x1084;
pub const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: cl_context_properties = 0x1000_0000;

pub const CL_QUEUE_DEVICE: cl_command_queue_info = 0x1091;
pub const CL_QUEUE_PROPERTIES: cl_queue_properties = 0x1093;
pub const CL_QUEUE_SIZE: cl_queue_properties = 0x1094;
pub const CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE: cl_command_queue_properties = 1 << 0;
pub const CL_QUEUE_ON_DEVICE: cl_command_queue_properties = 1 << 2;
pub const CL_QUEUE_ON_DEVICE_DEFAULT: cl_command_queue_properties = 1 << 3;

/// What an ICD 2 driver's table holds in place of `clGetPlatformIDs` and `clUnloadCompiler`.
/// The 32-bit tag is the low half of the 64-bit one.
pub const CL_ICD2_TAG_KHR: usize = 0x4F50_454E_434C_3331_u64 as usize;

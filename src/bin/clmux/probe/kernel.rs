//! Builds and runs a small kernel on one device, and checks every number that comes back.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::time::Instant;

use clmux::api::Calls;
use clmux::api::query::ask_text;
use clmux::api::status::{CL_SUCCESS, Status};
use clmux::api::types::*;
use clmux::loader::OpenCl;

use super::messages::{KernelTest, last_lines};
use super::queries::device_value;
use crate::outcome::milliseconds;

const CL_DEVICE_COMPILER_AVAILABLE: cl_device_info = 0x1028;
const CL_PROGRAM_BUILD_LOG: cl_program_build_info = 0x1183;
const CL_MEM_COPY_HOST_PTR: cl_mem_flags = 1 << 5;
const CL_TRUE: cl_bool = 1;

const ITEMS: usize = 64;
const SOURCE: &CStr = c"__kernel void check(__global uint *numbers) {
    uint i = get_global_id(0);
    numbers[i] = numbers[i] * 3 + i;
}";

/// # Safety
/// The loader has listed this platform and this device.
pub unsafe fn test(platform: cl_platform_id, device: cl_device_id) -> KernelTest {
    // SAFETY: as above.
    if unsafe { device_value(device, CL_DEVICE_COMPILER_AVAILABLE) } == Some([0; 4]) {
        return KernelTest::NoCompiler;
    }
    let mut log = String::new();
    // SAFETY: as above.
    unsafe { run(platform, device, &mut log) }
        .unwrap_or_else(|cause| KernelTest::Failed { cause, output: last_lines(&log) })
}

/// Calls a function that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), OpenCl.$function($($argument),*))
    };
}

/// Calls a function that returns an object, with the status as its last argument.
macro_rules! create {
    ($function:ident($($argument:expr),*)) => {{
        let mut status = CL_SUCCESS;
        let object = OpenCl.$function($($argument),*, &mut status);
        check(stringify!($function), status)?;
        if object.address() == 0 {
            return Err(format!("{} gave NULL and no error", stringify!($function)));
        }
        object
    }};
}

fn check(function: &str, status: cl_int) -> Result<(), String> {
    Status::check(status).map_err(|status| format!("{function} gave {status}"))
}

/// After a failure the objects are left to the end of the process: the driver can't be trusted.
///
/// # Safety
/// As for [`test`].
unsafe fn run(
    platform: cl_platform_id,
    device: cl_device_id,
    log: &mut String,
) -> Result<KernelTest, String> {
    let began = Instant::now();
    let input: [u32; ITEMS] = std::array::from_fn(|item| 1000 + 7 * item as u32);
    let mut numbers = input;
    let (size, data) = (size_of_val(&numbers), numbers.as_mut_ptr().cast());
    let properties = [CL_CONTEXT_PLATFORM, platform.address() as cl_context_properties, 0];
    let build_ms;
    // SAFETY: each handle has just been listed or made, and each pointer is to a local of the size
    // that goes with it. The read blocks, so the driver has finished with `numbers` after it.
    unsafe {
        let context =
            create!(clCreateContext(properties.as_ptr(), 1, &device, Opaque::NULL, null_mut()));
        let queue = create!(clCreateCommandQueue(context, device, 0));
        let program = create!(clCreateProgramWithSource(context, 1, &mut SOURCE.as_ptr(), null()));
        let building = Instant::now();
        call!(clBuildProgram(program, 1, &device, c"".as_ptr(), Opaque::NULL, null_mut()))
            .inspect_err(|_| {
                let text = ask_text(|size, value, size_ret| {
                    OpenCl.clGetProgramBuildInfo(
                        program,
                        device,
                        CL_PROGRAM_BUILD_LOG,
                        size,
                        value,
                        size_ret,
                    )
                });
                *log = text.unwrap_or_default();
            })?;
        build_ms = milliseconds(building.elapsed());
        let kernel = create!(clCreateKernel(program, c"check".as_ptr()));
        let buffer = create!(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data));
        call!(clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast()))?;
        call!(clEnqueueNDRangeKernel(
            queue,
            kernel,
            1,
            null(),
            &ITEMS,
            null(),
            0,
            null(),
            null_mut()
        ))?;
        call!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, null(), null_mut()))?;
        call!(clFinish(queue))?;
        call!(clReleaseMemObject(buffer))?;
        call!(clReleaseKernel(kernel))?;
        call!(clReleaseProgram(program))?;
        call!(clReleaseCommandQueue(queue))?;
        call!(clReleaseContext(context))?;
    }
    for (item, (given, found)) in input.into_iter().zip(numbers).enumerate() {
        let expected = given * 3 + item as u32;
        if found != expected {
            return Err(format!(
                "the kernel gave a wrong result: {found} for {expected}, at item {item}"
            ));
        }
    }
    Ok(KernelTest::Passed { build_ms, total_ms: milliseconds(began.elapsed()) })
}

//! Computes cubes on the first device through the opencl3 crate, and prints them.

use std::error::Error;
use std::ptr::null_mut;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const COUNT: usize = 32;
const SOURCE: &str = "kernel void cube(global int *v) { int i = get_global_id(0); v[i] = i*i*i; }";

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new(get_all_devices(CL_DEVICE_TYPE_ALL)?[0]);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let kernel = Kernel::create(&program, "cube")?;
    let mut cubes = [0_i32; COUNT];
    // SAFETY: the buffer, the launch and the array all have COUNT items, and the read blocks.
    unsafe {
        let buffer = Buffer::<i32>::create(&context, CL_MEM_WRITE_ONLY, COUNT, null_mut())?;
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(COUNT)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut cubes, &[])?;
    }
    assert!((0..).zip(cubes).all(|(index, cube)| cube == index * index * index));
    println!("{}: {cubes:?}", device.name()?);
    Ok(())
}

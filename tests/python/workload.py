"""Uses pyopencl widely on the first platform, runs a kernel on every other, and names the loader."""

import ctypes
import threading

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }
"""
IMAGE_SOURCE = """
kernel void sample(read_only image2d_t image, sampler_t sampler, global float *out) {
    int x = get_global_id(0);
    out[x] = read_imagef(image, sampler, (int2)(x, 1)).y;
}
"""
FILLED = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR


def loader_name():
    look_up = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddress
    look_up.restype = ctypes.c_void_p
    signature = ctypes.CFUNCTYPE(
        ctypes.c_int, ctypes.c_uint, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_void_p
    )
    name = ctypes.create_string_buffer(128)
    signature(look_up(b"clGetICDLoaderInfoOCLICD"))(3, len(name), name, None)
    return name.value.decode()


def read(queue, buffer, like):
    result = np.empty_like(like)
    cl.enqueue_copy(queue, result, buffer)
    return result


def run_kernel(queue, program):
    data = np.arange(4096, dtype=np.int32)
    buffer = cl.Buffer(queue.context, FILLED, hostbuf=data)
    program.twice(queue, data.shape, None, buffer)
    assert (read(queue, buffer, data) == 2 * data).all()


def use_widely(queue, program):
    context, device = queue.context, queue.device
    run_kernel(queue, cl.Program(context, [device], program.binaries).build())

    data = np.arange(4096, dtype=np.int32)
    whole = cl.Buffer(context, FILLED, hostbuf=data)
    gate, called = cl.UserEvent(context), threading.Event()
    done = program.twice(queue, (2048,), None, whole.get_sub_region(8192, 8192), wait_for=[gate])
    done.set_callback(cl.command_execution_status.COMPLETE, lambda status: called.set())
    gate.set_status(cl.command_execution_status.COMPLETE)
    cl.wait_for_events([done])
    assert called.wait(60)
    assert (read(queue, whole, data) == np.concatenate([data[:2048], 2 * data[2048:]])).all()

    pixels = np.arange(2 * 8 * 4, dtype=np.float32).reshape(2, 8, 4)
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
    out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 8 * 4)
    image = cl.image_from_array(context, pixels, 4)
    cl.Program(context, IMAGE_SOURCE).build().sample(queue, (8,), None, image, sampler, out)
    assert (read(queue, out, np.empty(8, np.float32)) == pixels[1, :, 1]).all()


print("loader:", loader_name())
for index, platform in enumerate(cl.get_platforms()):
    queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
    program = cl.Program(queue.context, SOURCE).build()
    run_kernel(queue, program)
    if index == 0:
        use_widely(queue, program)
    print(platform.name)

"""Runs a kernel through pyopencl, and prints the platform and the result."""

import numpy
import pyopencl

platform = pyopencl.get_platforms()[0]
context = pyopencl.Context(platform.get_devices())
queue = pyopencl.CommandQueue(context)
number = numpy.zeros(1, numpy.int32)
buffer = pyopencl.Buffer(context, pyopencl.mem_flags.WRITE_ONLY, number.nbytes)
program = pyopencl.Program(context, "__kernel void answer(__global int *n) { *n = 6 * 7; }").build()
program.answer(queue, (1,), None, buffer)
pyopencl.enqueue_copy(queue, number, buffer)
print(platform.name, number[0])

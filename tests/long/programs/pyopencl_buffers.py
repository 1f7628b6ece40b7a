"""Fills and reads a buffer on the platform whose version contains the argument."""

import sys

import numpy as np
import pyopencl as cl

[platform] = [each for each in cl.get_platforms() if sys.argv[1] in each.version]
context = cl.Context(platform.get_devices()[:1])
queue = cl.CommandQueue(context)
numbers = np.zeros(1000, dtype=np.int32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, numbers.nbytes)
cl.enqueue_fill_buffer(queue, buffer, np.int32(7), 0, numbers.nbytes)
cl.enqueue_copy(queue, numbers, buffer)
assert (numbers == 7).all()
print(platform.version, numbers.sum())

"""Uses pyopencl's kernels, arrays, mappings and events on PoCL, and prints the results."""

import threading

import numpy as np
import pyopencl as cl
import pyopencl.array

COUNT = 1000
SOURCE = "kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }"

[platform] = [each for each in cl.get_platforms() if "PoCL" in each.version]
print(platform.version)
context = cl.Context(platform.get_devices()[:1])
queue = cl.CommandQueue(context)
numbers = np.arange(COUNT, dtype=np.int32)
array = cl.array.to_device(queue, numbers)

gate, called_back = cl.UserEvent(context), threading.Event()
square = cl.Program(context, SOURCE).build().square
squared = square(queue, (COUNT,), None, array.data, wait_for=[gate])
squared.set_callback(cl.command_execution_status.COMPLETE, lambda _: called_back.set())
gate.set_status(cl.command_execution_status.COMPLETE)
squared.wait()
assert called_back.wait(60)

assert (array.map_to_host() == numbers**2).all()
print("sum:", cl.array.sum(array + 1).get())

try:
    cl.Program(context, "not a program").build()
except cl.Error as error:
    print("bad source:", cl.status_code.to_string(error.code))

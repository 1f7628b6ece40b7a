"""Does what examples/vector_add.c does, through pyopencl."""

import ctypes
import os

import numpy as np
import pyopencl as cl
import pyopencl.array

# Only the loader that pyopencl has already brought in will do.
lookup = ctypes.CDLL("libOpenCL.so.1", os.RTLD_NOLOAD).clGetExtensionFunctionAddress
lookup.restype = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_uint, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_void_p
)


def loader_info(query):
    text = ctypes.create_string_buffer(128)
    lookup(b"clGetICDLoaderInfoOCLICD")(query, len(text), text, None)
    return text.value.decode()


print("loader:", loader_info(3), loader_info(2))
device = cl.get_platforms()[0].get_devices()[0]
print("device:", device.name)
numbers = np.arange(1024, dtype=np.int32)
on_device = cl.array.to_device(cl.CommandQueue(cl.Context([device])), numbers)
right = np.count_nonzero((on_device + on_device).get() == 2 * numbers)
print(f"result: {right} of {len(numbers)} sums are right")

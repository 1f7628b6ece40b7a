"""Does what examples/vector_add.c does, through pyopencl."""

import ctypes

import numpy as np
import pyopencl as cl
import pyopencl.array

# As for pyopencl's own calls, the process's global symbols come first, then what pyopencl links.
scopes = [ctypes.CDLL(None), ctypes.CDLL(cl._cl.__file__)]
loader = next(scope for scope in scopes if hasattr(scope, "clGetPlatformIDs"))
lookup = loader.clGetExtensionFunctionAddress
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

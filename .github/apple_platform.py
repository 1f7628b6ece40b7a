"""Checks that pyopencl reaches Apple's platform, and no other, through clmux."""

import ctypes
import sys

import numpy
import pyopencl
import pyopencl.array


def loader_is_clmux() -> bool:
    """Asks the loader that pyopencl links, which is found through its extension module."""
    look_up = ctypes.CDLL(pyopencl._cl.__file__).clGetExtensionFunctionAddress
    look_up.restype = ctypes.c_void_p
    return look_up(b"clmuxGetReport") is not None


def run_kernel(platform: pyopencl.Platform) -> None:
    queue = pyopencl.CommandQueue(pyopencl.Context(platform.get_devices()[:1]))
    numbers = numpy.arange(1000, dtype=numpy.float32)
    on_device = pyopencl.array.to_device(queue, numbers)
    numpy.testing.assert_array_equal((on_device + on_device).get(), numbers + numbers)


def main() -> None:
    assert loader_is_clmux(), "pyopencl is using another loader"
    platforms = pyopencl.get_platforms()
    assert [platform.name for platform in platforms] == ["Apple"], platforms
    if "--run-kernel" in sys.argv:
        run_kernel(platforms[0])


if __name__ == "__main__":
    main()

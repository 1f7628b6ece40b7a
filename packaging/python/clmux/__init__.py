"""Importing this puts the modules that are imported after it on clmux, an OpenCL loader.

import clmux
import pyopencl

print(clmux.report())
"""

# Every program pays for these at its start. pathlib alone would take longer than all the rest.
import ctypes
import os
import sys

from clmux._loaded import loaded_libraries

__all__ = ["report"]

_FILE_NAME = "libOpenCL.dylib" if sys.platform == "darwin" else "libOpenCL.so"
_GetReport = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_size_t, ctypes.c_char_p, ctypes.POINTER(ctypes.c_size_t)
)


def report() -> str:
    """Gives the start-up report: every place searched, and every driver with why it was skipped.

    It loads the drivers if no OpenCL call has yet. The text is for people, and may change.
    """
    from importlib.util import find_spec

    # Importing pyopencl sets this, and pip's PoCL is found by it. The search happens only once.
    if (pyopencl := find_spec("pyopencl")) and pyopencl.origin:
        os.environ.setdefault("PYOPENCL_HOME", os.path.dirname(pyopencl.origin))
    get_report = _GetReport(_report_address(_library))
    size = ctypes.c_size_t()
    status = get_report(0, None, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    if status := status or get_report(size, text, None):
        raise RuntimeError(f"clmuxGetReport failed with status {status}")
    return text.value.decode()


def _report_address(loader: ctypes.CDLL) -> int:
    """Gives 0 for any loader but clmux."""
    look_up = loader.clGetExtensionFunctionAddress
    look_up.argtypes, look_up.restype = [ctypes.c_char_p], ctypes.c_size_t
    return int(look_up(b"clmuxGetReport"))


def _is_clmux(loader: str) -> bool:
    """Prefers to read the file, since asking another loader makes it load its drivers."""
    if os.path.isabs(loader) and os.path.isfile(loader):
        with open(loader, "rb") as file:
            return b"The clmux project" in file.read()
    # The file is gone, or the working directory may have changed. The linker still knows the name.
    try:
        return _report_address(ctypes.CDLL(loader, os.RTLD_NOLOAD)) != 0
    except (OSError, AttributeError):
        return False


def _choose_library() -> str:
    """A module keeps the loader that it had when it was imported."""
    names = ("libOpenCL.", "libOpenCL-")
    loaders = [path for path in loaded_libraries() if os.path.basename(path).startswith(names)]
    if not loaders:
        return os.path.join(os.path.dirname(__file__), _FILE_NAME)
    # Under `clmux run`, the first loader answers even for a module that brings its own.
    first_answers_all = hasattr(ctypes.CDLL(None), "clGetPlatformIDs")
    for loader in loaders[:1] if first_answers_all else loaders:
        if not _is_clmux(loader):
            raise ImportError(
                f"clmux was imported too late: another OpenCL loader, {loader}, is already loaded. "
                "Put `import clmux` before every module that uses OpenCL, such as pyopencl. "
                "In a notebook, restart the kernel first."
            )
    return loaders[0]


# Global symbols come before those of the loader that a later module brings or links.
_library = ctypes.CDLL(_choose_library(), ctypes.RTLD_GLOBAL)

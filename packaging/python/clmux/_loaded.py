"""Lists the libraries in this process, as `ctypes.util.dllist` does from Python 3.14."""

import ctypes
import os
import sys


class _Image(ctypes.Structure):
    """The start of C's `struct dl_phdr_info`."""

    _fields_ = [("address", ctypes.c_void_p), ("name", ctypes.c_char_p)]


def loaded_libraries() -> list[str]:
    """Gives the paths that they were loaded by, in the order in which they were loaded."""
    # PyDLL keeps Python's lock, so the callback can't wait for it while it holds the linker's.
    system = ctypes.PyDLL(None)
    names: list[bytes | None] = []
    if sys.platform == "darwin":
        system._dyld_get_image_name.restype = ctypes.c_char_p
        names += map(system._dyld_get_image_name, range(system._dyld_image_count()))
    else:

        def visit(image: "ctypes._Pointer[_Image]") -> int:
            names.append(image.contents.name)
            return 0

        system.dl_iterate_phdr(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(_Image))(visit), None)
    return [os.fsdecode(name) for name in names if name]

"""Checks a Mach-O file's ad-hoc signature as the kernel would: check_signature.py FILE OFFSET"""

import hashlib
import struct
import sys
from pathlib import Path

SIGNATURE_MAGIC: int = 0xFADE0CC0
DIRECTORY_MAGIC: int = 0xFADE0C02
AD_HOC: int = 0x2


def find_fault(image: bytes, offset: int) -> str | None:
    magic, _, _, _, directory_offset = struct.unpack_from(">5I", image, offset)
    if magic != SIGNATURE_MAGIC:
        return "it is not where the file says"
    directory = image[offset + directory_offset :]
    magic, flags, hashes, signed_length, page_bits = struct.unpack_from(">I8xII12xI3xB", directory)
    if magic != DIRECTORY_MAGIC or not flags & AD_HOC:
        return "it is not ad hoc"
    if signed_length != offset:
        return "it leaves part of the file out"
    signed, page = image[:offset], 1 << page_bits
    digests = (hashlib.sha256(signed[at : at + page]).digest() for at in range(0, offset, page))
    if not directory[hashes:].startswith(b"".join(digests)):
        return "the file has changed since it was made"
    return None


def main(file: str, offset: str) -> None:
    fault = find_fault(Path(file).read_bytes(), int(offset)) if offset else "there is none"
    if fault:
        sys.exit(f"{file}: wrong signature: {fault}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Memory for the modules that Cython compiles. There, `buffers.pxd` turns each of these into a line of C.

A view is valid only while its owner lives and keeps its size, and compiled code does not check its bounds.
"""

from __future__ import annotations

from typing import Any


def view(owner: bytes) -> bytes:
    """The bytes, as numbers."""
    return owner


def writable(owner: bytearray) -> bytearray:
    return owner


def integers(owner: bytearray) -> Any:
    """The bytes, as 32-bit integers."""
    return memoryview(owner).cast("i")


def find_byte(data: bytes, byte: int, start: int, end: int) -> int:
    """Where the byte first stands from `start` on, or else `end`."""
    found = data.find(byte, start, end)
    return end if found < 0 else found


def decode(data: bytes | bytearray, start: int, end: int) -> str:
    return data[start:end].decode(errors="replace")

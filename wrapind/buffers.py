"""Memory for the modules that Cython compiles. There, `buffers.pxd` turns each of these into a line of C.

A view is valid only while its owner lives and keeps its size, and compiled code does not check its bounds.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Any


def view(owner: bytes) -> bytes:
    """The bytes, as numbers."""
    return owner


def utf8(text: str) -> bytes:
    """A view of the text as UTF-8. Compiled, it is made once and kept with the text."""
    return text.encode()


def utf8_size(text: str) -> int:
    return len(text.encode())


def allocate(size: int) -> bytearray:
    """Compiled, it is not cleared."""
    return bytearray(size)


def writable(owner: bytearray, first: int) -> Any:
    return memoryview(owner)[first:]


def integers(owner: bytearray, first: int) -> Any:
    """The bytes as 32-bit integers, from this one on."""
    return memoryview(owner)[4 * first : len(owner) // 4 * 4].cast("i")


def long_integers(owner: bytearray) -> Any:
    return memoryview(owner).cast("q")


def widened(number: int) -> int:
    """As 64 bits, so that it can be shifted."""
    return number


@cache
def _pattern(byte: int) -> re.Pattern[bytes]:
    return re.compile(re.escape(bytes([byte])))  # a memoryview has no `find`


def find_byte(data: bytes | bytearray, byte: int, start: int, end: int) -> int:
    """Where the byte first stands from `start` on, or else `end`."""
    found = _pattern(byte).search(data, start, end) if start < end else None
    return found.start() if found else end


def word(data: bytes, start: int) -> int:
    """Eight bytes as one integer, the first lowest. Compiled, the last of them is its sign."""
    return int.from_bytes(data[start : start + 8], "little")


def move(source: bytes, start: int, target: bytearray, to: int, size: int) -> None:
    target[to : to + size] = source[start : start + size]


def copy(data: bytes, start: int, end: int) -> bytes:
    return bytes(data[start:end])


def decode(data: bytes | bytearray, start: int, end: int) -> str:
    return str(data[start:end], errors="replace")

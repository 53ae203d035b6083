"""The two looks at encoding that every page gets, compiled so that a sound page pays next to nothing."""

from __future__ import annotations

from typing import Any

from wrapind import buffers

_BLOCK = 64
_SETTLED = 16


def tally(content: bytes) -> tuple[int, int]:
    """The non-ASCII characters of UTF-8 and the stray bytes, counted until one kind is well ahead."""
    data, size = buffers.view(content), len(content)
    at = whole = strays = 0
    while at < size:
        while at + _BLOCK < size and _is_ascii(data, at):
            at += _BLOCK
        while at < size and data[at] < 0x80:
            at += 1
        if at == size or not -_SETTLED < whole - 2 * strays < _SETTLED:
            break
        length = _sequence_length(data, at, size)
        whole += length > 1
        strays += length == 1
        at += length
    return whole, strays


def _is_ascii(data: bytes, start: int) -> bool:
    high = 0
    for offset in range(64):  # a constant, so that the compiler takes many bytes at once
        high |= data[start + offset]
    return high < 0x80


def _sequence_length(data: bytes, at: int, size: int) -> int:
    first = data[at]
    length = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    if not 0xC2 <= first <= 0xF4 or at + length > size:
        return 1
    for offset in range(1, length):
        if data[at + offset] & 0xC0 != 0x80:
            return 1
    return length


def any_suspect(rows: list[dict[str, Any]]) -> bool:
    """Whether some value is worth a closer look by `encoding.garbled`."""
    for row in rows:
        for cell in row.values():
            if type(cell) is str:
                if _is_suspect(cell):
                    return True
            elif type(cell) is list:
                for item in cell:
                    if _is_suspect(item) if type(item) is str else type(item) is dict and any_suspect([item]):
                        return True
    return False


def _is_suspect(value: str) -> bool:
    if value.isascii():
        return False
    previous = 0
    for character in value:
        code = ord(character)
        if code == 0xFFFD or (code >= 0x80 and 0xC2 <= previous <= 0xF4):
            return True
        previous = code
    return False

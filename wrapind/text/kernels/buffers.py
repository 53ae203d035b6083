"""Arrays for the kernels. Where those are compiled, `buffers.pxd` makes each a pointer.

An owner is a bytearray or a contiguous numpy array of the right type, and must outlive what points into it.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

Pointer: TypeAlias = Any


def room(count: int) -> bytearray:
    """For so many numbers of any type. Compiled, it starts with whatever the memory held."""
    return bytearray(8 * count)


def longs(owner: object) -> Pointer:
    return _cast(owner, np.int64)


def ints(owner: object) -> Pointer:
    return _cast(owner, np.int32)


def doubles(owner: object) -> Pointer:
    return _cast(owner, np.float64)


def as_keys(pointer: Pointer) -> Pointer:
    return _cast(pointer, np.uint64)


def as_ints(pointer: Pointer) -> Pointer:
    return _cast(pointer, np.int32)


def keys(owner: object) -> Pointer:
    return _cast(owner, np.uint64)


def floats(owner: object) -> Pointer:
    return _cast(owner, np.float32)


def past(pointer: Pointer, count: int) -> Pointer:
    """The numbers after the first so many."""
    return pointer[count:]


keys_past = longs_past = past  # C has one for each type


def _cast(owner: Any, kind: type) -> Pointer:
    return np.frombuffer(owner, kind).data

"""Array types, and the form in which models are saved: named arrays, with no pickle."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wrapind.errors import WrapindError

Array: TypeAlias = NDArray[Any]
MAX_UNPACKED_BYTES = 2**30


def pack(**arrays: Any) -> bytes:
    """An .npz file that, unlike numpy's own, holds no time stamp."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, np.asarray(array), allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED, 1)
    return content.getvalue()


@contextmanager
def unpacking(content: bytes) -> Iterator[Mapping[str, Array]]:
    """The arrays of `pack`. Whatever is missing or malformed inside the block becomes a message."""
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            if sum(member.file_size for member in arrays.zip.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"more than {MAX_UNPACKED_BYTES >> 20} MB unpacked")
            yield arrays
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise WrapindError(
            f"the weights file is not this kind of model ({error}); induce the wrapper again"
        ) from None


def starts_of(lengths: Array) -> Array:
    """Where each of several runs begins, when they are laid end to end."""
    starts: Array = np.cumsum(lengths) - lengths
    return starts


def ranges(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, end to end."""
    indices: Array = np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())
    return indices


def sigmoid(scores: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
    return chances

"""What a model sees of a batch of sequences: features as 64-bit keys, computed once per distinct token."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from wrapind.tagging.arrays import Array, ranges, starts_of

ABSENT = 0
"""The key of no feature."""
_ODD = np.uint64(0x9E3779B97F4A7C15)
_Item = TypeVar("_Item", bound=Hashable)


def keys_of(strings: Iterable[str]) -> Array:
    """A key for each string that is the same in every run; `ABSENT` for the empty one."""
    return np.array([crc32(string.encode("utf-8", "surrogatepass")) for string in strings], np.uint64)


def combine(first: Array, *others: Array | int) -> Array:
    """A well-mixed key for each combination of keys or small numbers."""
    key: Array = first.astype(np.uint64)
    for other in others:
        key = (key + np.uint64(1)) * _ODD
        key ^= key >> np.uint64(29)
        key += np.asarray(other).astype(np.uint64)
    return key * _ODD


def distinct(items: Sequence[_Item]) -> tuple[list[_Item], Array]:
    """The distinct items in order of appearance, and each item's index among them."""
    index = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return list(index), np.fromiter(map(index.__getitem__, items), np.intp, len(items))


class Channel(NamedTuple):
    """Features that a token shares with all others of its kind, such as those of its spelling."""

    name: str
    keys: Array
    """A row of features for each kind."""
    kinds: Array | None = None
    """Each token's row in `keys`; None where each token has a row to itself."""
    offsets: Sequence[int] = (0,)
    """The neighbours whose features a token sees."""


class Evidence:
    """Sequences laid end to end, and their features."""

    def __init__(self, lengths: Array, channels: Sequence[Channel] = ()) -> None:
        self.lengths = lengths
        self.channels = list(channels)
        self.starts = starts_of(lengths)
        self.size = int(lengths.sum())
        self.sequence = np.repeat(np.arange(len(lengths)), lengths)
        """The index of each token's sequence."""

    @classmethod
    def of_strings(cls, sequences: Sequence[Sequence[tuple[str, ...]]], window: int) -> Evidence:
        """Evidence from tokens that are tuples of feature names."""
        tokens, kinds = distinct(list(chain.from_iterable(sequences)))
        names, name_kinds = distinct(list(chain.from_iterable(tokens)))
        counts = np.fromiter(map(len, tokens), np.intp, len(tokens))
        keys = np.zeros((len(tokens), counts.max(initial=1)), np.uint64)
        keys[np.arange(keys.shape[1]) < counts[:, None]] = keys_of(names)[name_kinds]
        lengths = np.fromiter(map(len, sequences), np.intp, len(sequences))
        return cls(lengths, [Channel("token", keys, kinds, range(-window, window + 1))])

    def shifted(self, values: Array, offset: int, edge: int = 0) -> Array:
        """The value of each token's neighbour at `offset`, or `edge` where the sequence has none."""
        if not offset:
            return values
        moved = np.roll(values, -offset)
        overhang = np.minimum(abs(offset), self.lengths)
        moved[ranges(self.starts + (self.lengths - overhang) * (offset > 0), overhang)] = edge
        return moved

    def views(self) -> Iterator[tuple[Array, Array | None]]:
        """For each channel and offset: a table of keys, and each token's row in it."""
        for name, keys, kinds, offsets in self.channels:
            if kinds is not None:  # one more row stands for the edge of the sequence
                keys = np.vstack([keys, np.eye(1, keys.shape[1], dtype=np.uint64)])
            present = keys != ABSENT
            for offset in offsets:
                table = combine(keys, crc32(f"{name}{offset}".encode())) * present
                yield table, None if kinds is None else self.shifted(kinds, offset, len(keys) - 1)

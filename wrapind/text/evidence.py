"""What a model sees of a batch of sequences: features as 64-bit keys, computed once per distinct token."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from wrapind.text.arrays import Array, ranges, starts_of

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
        key += np.uint64(1)
        key *= _ODD
        key ^= key >> np.uint64(29)
        key = np.add(key, other, dtype=np.uint64, casting="unsafe")
    key *= _ODD
    return key


def distinct(items: Sequence[_Item]) -> tuple[list[_Item], Array]:
    """The distinct items in order of appearance, and each item's index among them."""
    index = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return list(index), np.fromiter(map(index.__getitem__, items), np.intp, len(items))


def grouped(keys: Array) -> tuple[Array, Array]:
    """Each well-mixed key's group of equal keys, and the first member of each group.

    The index rides in the key's low bits, because a plain sort is several times quicker than `np.unique`.
    """
    bits = np.uint64(len(keys).bit_length())
    ordered = np.sort(keys >> bits << bits | np.arange(len(keys), dtype=np.uint64))
    members = (ordered & np.uint64(2 ** int(bits) - 1)).view(np.int64)
    ordered >>= bits
    opens = np.ones(len(keys), bool)
    opens[1:] = ordered[1:] != ordered[:-1]
    groups = np.empty(len(keys), np.intp)
    groups[members] = np.cumsum(opens) - 1
    return groups, members[opens]


@cache
def _salt(name: str, offset: int) -> Array:
    """An odd factor: it mixes keys without merging any, and leaves `ABSENT` as it is."""
    return combine(keys_of([name]), offset + 64, 0) | np.uint64(1)


class View(NamedTuple):
    """A channel at one offset, with keys that no other view has."""

    keys: Array
    kinds: Array | None
    caution: float


class Channel(NamedTuple):
    """Features that a token shares with all others of its kind, such as those of its spelling."""

    name: str
    keys: Array
    """A row of features for each kind."""
    kinds: Array | None = None
    """Each token's row in `keys`; None where each token has a row to itself."""
    offsets: Sequence[int] = (0,)
    """The neighbours whose features a token sees."""
    caution: float = 1.0
    """Multiplies the penalty on these features' weights."""


class Evidence:
    """Sequences laid end to end, and their features."""

    def __init__(self, lengths: Array, channels: Sequence[Channel] = ()) -> None:
        self.lengths = lengths
        self.channels = list(channels)
        self.starts = starts_of(lengths)
        self._edges: dict[int, Array] = {}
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
        if offset not in self._edges:
            overhang = np.minimum(abs(offset), self.lengths)
            self._edges[offset] = ranges(self.starts + (self.lengths - overhang) * (offset > 0), overhang)
        moved = np.concatenate([values[offset:], values[:offset]])
        moved[self._edges[offset]] = edge
        return moved

    def views(self) -> Iterator[View]:
        for name, keys, kinds, offsets, caution in self.channels:
            if kinds is not None:  # one more row stands for the edge of the sequence
                keys = np.hstack([keys.T, np.eye(keys.shape[1], 1, dtype=np.uint64)]).T
            for offset in offsets:
                table = keys * _salt(name, offset)
                rows = None if kinds is None else self.shifted(kinds, offset, len(keys) - 1)
                yield View(table, rows, caution)

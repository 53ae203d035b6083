"""What a model sees of a batch of sequences: features as 64-bit keys, computed once per distinct token."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.kernels.lookup import Table, mix_all, seal

ABSENT = 0
"""The key of no feature."""
_SEAL = np.uint64(seal(1))
_Item = TypeVar("_Item", bound=Hashable)


def keys_of(strings: Iterable[str]) -> Array:
    """A key for each string that is the same in every run; `ABSENT` for the empty one."""
    return np.array([crc32(string.encode("utf-8", "surrogatepass")) for string in strings], np.uint64)


def combine(first: Array, *others: Array | int) -> Array:
    """A well-mixed key for each combination of keys or small numbers."""
    key: Array = first.astype(np.uint64, order="C")
    spread = np.empty_like(key)
    for other in others:
        np.copyto(spread, other, casting="unsafe")
        mix_all(key, spread)
    key *= _SEAL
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


class View(NamedTuple):
    """A channel at one offset, with keys that no other view has."""

    keys: Array
    kinds: Array | None
    caution: float


class Channel:
    """Features that a token shares with all others of its kind, such as those of its spelling.

    A token sees those of its neighbours at `offsets`. `caution` multiplies the penalty on their weights.
    """

    def __init__(self, name: str, offsets: Sequence[int] = (0,), caution: float = 1.0) -> None:
        self.name, self.offsets, self.caution = name, offsets, caution
        factors = combine(keys_of([name] * len(offsets)), np.array(offsets) + 64, 0) | np.uint64(1)
        self.salts: list[tuple[int, int]] = list(zip(offsets, factors.tolist()))
        """For each offset, an odd factor: it mixes keys without merging any, and leaves `ABSENT` as it is."""


def table(channel: Channel, keys: Array, kinds: Array | None = None) -> Table:
    """A row of keys for each kind, and each token's kind; or a row for each token."""
    if kinds is not None:
        kinds = np.ascontiguousarray(kinds, np.int64)
        if len(kinds) and not 0 <= kinds.min() <= kinds.max() < len(keys):
            raise ValueError("a token's kind has no row")
    return Table(channel, np.ascontiguousarray(keys, np.uint64), kinds, keys.shape[1], len(keys))


def table_of_strings(channel: Channel, rows: Sequence[tuple[str, ...]]) -> Table:
    """From the names of each token's features."""
    tokens, kinds = distinct(rows)
    names, name_kinds = distinct(list(chain.from_iterable(tokens)))
    counts = np.fromiter(map(len, tokens), np.intp, len(tokens))
    keys = np.zeros((len(tokens), counts.max(initial=1)), np.uint64)
    keys[np.arange(keys.shape[1]) < counts[:, None]] = keys_of(names)[name_kinds]
    return table(channel, keys, kinds)


@cache
def _window(reach: int) -> Channel:
    return Channel("token", range(-reach, reach + 1))


class Evidence:
    """Sequences laid end to end, and their features."""

    def __init__(self, lengths: Array, tables: Sequence[Table] = (), size: int | None = None) -> None:
        self.lengths, self.tables = np.ascontiguousarray(lengths, np.int64), tables
        self.size = int(lengths.sum()) if size is None else size
        self._edges: dict[int, Array] = {}

    @cached_property
    def starts(self) -> Array:
        return starts_of(self.lengths)

    @cached_property
    def sequence(self) -> Array:
        """The index of each token's sequence."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @classmethod
    def of_strings(cls, sequences: Sequence[Sequence[tuple[str, ...]]], window: int) -> Evidence:
        """Evidence from tokens that are tuples of feature names."""
        channel = _window(window)
        lengths = np.fromiter(map(len, sequences), np.intp, len(sequences))
        return cls(lengths, [table_of_strings(channel, list(chain.from_iterable(sequences)))])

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
        for own in self.tables:
            keys = np.frombuffer(own.keys, np.uint64, own.rows * own.width).reshape(own.rows, own.width)
            if own.kinds is not None:  # one more row stands for the edge of the sequence
                keys = np.vstack([keys, np.eye(1, own.width, dtype=np.uint64)])
            kinds = None if own.kinds is None else np.frombuffer(own.kinds, np.int64, self.size)
            for offset, salt in own.channel.salts:
                rows = None if kinds is None else self.shifted(kinds, offset, own.rows)
                yield View(keys * np.uint64(salt), rows, own.channel.caution)

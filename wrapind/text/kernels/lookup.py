"""Features as 64-bit keys: how they are made, numbered and found, and how their weights are added up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from wrapind.text.kernels import buffers

ODD = 0x9E3779B97F4A7C15
ALL_BITS = 0xFFFFFFFFFFFFFFFF


def mix(key: int, other: int) -> int:
    """One more part of a key that `seal` finishes. Saved weights hold these keys."""
    key = (key + 1) * ODD & ALL_BITS
    return (key ^ key >> 29) + other & ALL_BITS


def seal(key: int) -> int:
    return key * ODD & ALL_BITS


def pair(key: int, other: int) -> int:
    return seal(mix(key, other))


def run_key(values: buffers.Pointer, count: int) -> int:
    total = 0
    for place in range(count):
        total = total + values[place] * (pair(mix(place, 1), 1) | 1) & ALL_BITS
    return pair(total, count)


def mix_all(keys: Any, others: Any) -> None:
    """`mix` for each entry of two arrays of one length, into the first."""
    key, other = buffers.keys(keys), buffers.keys(others)
    for index in range(keys.size):
        key[index] = mix(key[index], other[index])


def run_keys(values: Any, lengths: Any) -> Any:
    """A key for each run of values, when runs of these lengths are laid end to end."""
    values, lengths = np.ascontiguousarray(values, np.uint64), np.ascontiguousarray(lengths, np.int64)
    if lengths.sum() != len(values) or lengths.min(initial=0) < 0:
        raise ValueError("the runs do not add up to the values")
    keys = np.empty(len(lengths), np.uint64)
    key, value, length = buffers.keys(keys), buffers.keys(values), buffers.longs(lengths)
    for run in range(len(lengths)):
        key[run] = run_key(value, length[run])
        value = buffers.keys_past(value, length[run])
    return keys


class Numbering:
    """Numbers at most `most` distinct, sealed keys from 0, in the order that they come."""

    def __init__(self, most: int) -> None:
        self._make_room(most)

    def _make_room(self, most: int) -> None:
        self.count, self._shift, size = 0, 63, 2
        while size <= most + most // 2:
            self._shift, size = self._shift - 1, 2 * size
        self._last = size - 1
        self._slot_memory, self._key_memory = buffers.room(size // 2), buffers.room(most)
        self._slots, self._keys = buffers.ints(self._slot_memory), buffers.keys(self._key_memory)
        slots = self._slots
        for slot in range(size):
            slots[slot] = -1

    def _slot(self, key: int) -> int:
        slot = key >> self._shift
        while self._slots[slot] >= 0 and self._keys[self._slots[slot]] != key:
            slot = (slot + 1) & self._last
        return slot

    def known(self, key: int) -> int:
        """The key's number, or -1."""
        number: int = self._slots[self._slot(key)]
        return number

    def number(self, key: int) -> int:
        slot = self._slot(key)
        if self._slots[slot] < 0:
            self._slots[slot], self._keys[self.count] = self.count, key
            self.count += 1
        number: int = self._slots[slot]
        return number


class KeyIndex:
    """Finds well-mixed keys in a sorted array by their leading bits."""

    def __init__(self, keys: Any) -> None:
        self.keys = np.append(np.asarray(keys, np.uint64), np.uint64(ALL_BITS))
        self.size = len(self.keys) - 1
        bits = (len(self.keys) * 2).bit_length()
        self._shift = 64 - bits
        counts = np.bincount((self.keys >> np.uint64(self._shift)).view(np.int64), minlength=1 << bits)
        self._first_memory = (np.cumsum(counts) - counts).astype(np.int32)
        self._first, self._keys = buffers.ints(self._first_memory), buffers.keys(self.keys)

    def rows(self, keys: buffers.Pointer, salt: int, count: int, rows: buffers.Pointer) -> None:
        """The index of each key times the salt, or one past the last for a key that is not there."""
        # Short loops without branches let many reads of memory overlap.
        first, known, shift, size = self._first, self._keys, self._shift, self.size
        for cell in range(count):
            rows[cell] = first[(keys[cell] * salt & ALL_BITS) >> shift]
        for cell in range(count):
            is_behind = known[rows[cell]] < keys[cell] * salt & ALL_BITS
            rows[cell] += is_behind
        for cell in range(count):
            row, key = rows[cell], keys[cell] * salt & ALL_BITS
            while known[row] < key:
                row += 1
            is_known = known[row] == key
            rows[cell] = size + (row - size) * is_known

    def find(self, keys: Any) -> Any:
        """`rows` for each entry of an array."""
        keys = np.ascontiguousarray(keys, np.uint64)
        rows = np.empty(keys.shape, np.int64)
        self.rows(buffers.keys(keys), 1, keys.size, buffers.longs(rows))
        return rows


class Table:
    """A channel's features in one batch: `width` keys for each of `rows` kinds, and each token's kind.

    Without kinds, each token has a row to itself.
    """

    def __init__(self, channel: Any, keys: Any, kinds: Any, width: int, rows: int) -> None:
        self.channel, self.keys, self.kinds, self.width, self.rows = channel, keys, kinds, width, rows
        self.key = buffers.keys(keys)

    def new_row(self) -> buffers.Pointer:
        self.rows += 1
        return buffers.keys_past(self.key, (self.rows - 1) * self.width)


class Weights:
    """A row of weights for each key of an index."""

    def __init__(self, index: KeyIndex, weights: Any) -> None:
        if weights.shape[0] != index.size:
            raise ValueError("there are not as many rows of weights as keys")
        self._index, self._outputs = index, weights.shape[1]
        self._width = (self._outputs + 3) // 4 * 4
        memory = np.zeros(len(weights) * self._width + 16, np.float32)
        self._memory = memory[-memory.ctypes.data % 64 // 4 :][: len(weights) * self._width]  # on cache lines
        self._memory.reshape(-1, self._width)[:, : self._outputs] = weights
        self._weights = buffers.floats(self._memory)

    def scores(self, tables: Sequence[Table], lengths: Any, size: int) -> Any:
        """For each of `size` tokens, the sum of its features' weights. Each kind is summed once."""
        kinds = cells = 0
        for table in tables:
            kinds, cells = max(kinds, table.rows + 1), max(cells, table.rows * table.width + 1)
        scores = np.zeros((size, self._width), np.float32)
        sum_memory, scratch = buffers.room(kinds * self._width // 2), buffers.room(2 * cells + 1)
        score, sums, length = buffers.floats(scores), buffers.floats(sum_memory), buffers.longs(lengths)
        for table in tables:
            for offset, salt in table.channel.salts:
                if table.kinds is None:
                    self._add(score, table, salt, buffers.longs(scratch), False)
                    continue
                for cell in range((table.rows + 1) * self._width):
                    sums[cell] = 0
                self._add(sums, table, salt, buffers.longs(scratch), True)
                _spread(score, sums, self._width, table, offset, length, len(lengths))
        return scores[:, : self._outputs]

    def _add(
        self, sums: buffers.Pointer, table: Table, salt: int, rows: buffers.Pointer, edged: bool
    ) -> None:
        """Adds each kind's weights to its sums. With `edged`, one more kind stands for a sequence's edge."""
        count, absent, edge = table.rows * table.width, self._index.size, [1]
        self._index.rows(table.key, salt, count, rows)
        targets, cell, found = buffers.longs_past(rows, count + 1), 0, 0
        for kind in range(table.rows):
            for _ in range(table.width):
                row = rows[cell]
                rows[found], targets[found], is_known = row, kind * self._width, row != absent
                cell, found = cell + 1, found + is_known
        if edged:
            self._index.rows(edge, salt, 1, buffers.longs_past(rows, found))
            targets[found] = table.rows * self._width
            found += 1 if rows[found] != absent else 0
        weights, cells, width, touched = self._weights, buffers.as_ints(self._weights), self._width, 0
        for index in range(found):  # asks for all the rows at once, where the next loop would wait for each
            touched |= cells[rows[index] * width]
        targets[found] = touched
        for index in range(found):
            _add_row(buffers.past(sums, targets[index]), buffers.past(weights, rows[index] * width), width)


def _spread(
    scores: buffers.Pointer,
    sums: buffers.Pointer,
    width: int,
    table: Table,
    offset: int,
    lengths: buffers.Pointer,
    count: int,
) -> None:
    """Adds to each token's scores the sums of the kind of its neighbour at `offset`."""
    kinds, low = buffers.longs(table.kinds), 0
    for sequence in range(count):
        high = low + lengths[sequence]
        for token in range(low, high):
            kind = kinds[token + offset] if low <= token + offset < high else table.rows
            _add_row(buffers.past(scores, token * width), buffers.past(sums, kind * width), width)
        low = high


def _add_row(sums: buffers.Pointer, row: buffers.Pointer, width: int) -> None:
    for column in range(width):
        sums[column] += row[column]

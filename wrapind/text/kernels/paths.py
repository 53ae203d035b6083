"""The one lattice: forward-backward, the values that are likely under it, and Viterbi."""

from __future__ import annotations

from math import log
from typing import Any

import numpy as np

from wrapind.text.kernels import buffers

_FLOOR = -29.0  # keeps some path alive, however sure and however wrong the emissions are
_NEGLIGIBLE = 1e-24  # smaller shares are dropped, so that no product leaves the range of a float
_HUGE = 1e30
_FREE, _CONTESTED = -1, -2


class Arcs:
    """Weighted moves from one state to another."""

    def __init__(self, moves: Any, allowed: Any = None) -> None:
        sources, targets = np.nonzero(moves if allowed is None else allowed)
        self._memory = (
            sources.astype(np.int64),
            targets.astype(np.int64),
            moves[sources, targets].astype(np.float32),
        )
        self.sources, self.targets = buffers.longs(self._memory[0]), buffers.longs(self._memory[1])
        self.weights, self.count = buffers.floats(self._memory[2]), len(sources)

    def add(self, before: buffers.Pointer, after: buffers.Pointer) -> None:
        sources, targets, weights = self.sources, self.targets, self.weights
        for arc in range(self.count):
            after[targets[arc]] += before[sources[arc]] * weights[arc]


class Step:
    """A product with a matrix of moves that is a few `arcs` and a dense `block`.

    States with equal moves share a row of the block (`rows`) or a column (`columns`); one past the last is
    for the states that have none. Both its sides are multiples of 4.
    """

    def __init__(self, arcs: Any, block: Any, rows: Any, columns: Any) -> None:
        self.arcs, self.states = Arcs(arcs), len(rows)
        self.height, self.width = block.shape
        self.gathering = Arcs(rows[:, None] == np.arange(len(block)))
        self._memory = np.ascontiguousarray(block, np.float32), columns.astype(np.int64)
        self.block, self.columns = buffers.floats(self._memory[0]), buffers.longs(self._memory[1])

    def take(self, before: buffers.Pointer, after: buffers.Pointer, scratch: buffers.Pointer) -> None:
        height, width, columns = self.height, self.width, self.columns
        for index in range(height + width + 1):
            scratch[index] = 0
        self.gathering.add(before, scratch)
        joined = buffers.past(scratch, height)
        for quarter in range(height // 4):
            a, b, c, d = (
                scratch[4 * quarter],
                scratch[4 * quarter + 1],
                scratch[4 * quarter + 2],
                scratch[4 * quarter + 3],
            )
            rows = buffers.past(self.block, 4 * quarter * width)
            for column in range(width):
                joined[column] += (a * rows[column] + b * rows[width + column]) + (
                    c * rows[2 * width + column] + d * rows[3 * width + column]
                )
        for state in range(self.states):
            after[state] = joined[columns[state]]
        self.arcs.add(before, after)


class Trellis:
    """A chain's probabilities. Emissions are scores, a row for each token of sequences laid end to end."""

    def __init__(self, start: Any, onwards: Step, backwards: Step, end: Any) -> None:
        self.onwards, self.backwards, self.states = onwards, backwards, len(start)
        self._memory = start.astype(np.float32), end.astype(np.float32)
        self.start, self.end = buffers.floats(self._memory[0]), buffers.floats(self._memory[1])

    def posterior(self, emissions: Any, lengths: Any) -> tuple[Any, Any, Any, float]:
        """By token and state: forward, backward, and backward times emitted; and the log-partition."""
        tables, memory = np.empty((4, *emissions.shape), np.float32), buffers.room(2 * self.states + 8)
        scores, length, scratch = buffers.floats(emissions), buffers.longs(lengths), buffers.floats(memory)
        table, size, total = buffers.floats(tables), emissions.size, 0.0
        for sequence in range(len(lengths)):
            if length[sequence]:
                total += self._run(scores, length[sequence], table, size, scratch, True)
                scores = buffers.past(scores, length[sequence] * self.states)
                table = buffers.past(table, length[sequence] * self.states)
        return tables[1], tables[2], tables[3], total

    def _run(
        self,
        scores: buffers.Pointer,
        length: int,
        table: buffers.Pointer,
        size: int,
        scratch: buffers.Pointer,
        measured: bool,
    ) -> float:
        """Fills four tables, `size` apart: emitted, forward, backward, and backward times emitted."""
        states, total, tiny, huge, zero, one = self.states, 0.0, _NEGLIGIBLE, _HUGE, 0.0, 1.0
        product = 1.0
        for token in range(length):
            emitted, here = buffers.past(table, token * states), buffers.past(table, size + token * states)
            peak = _exponentiate(buffers.past(scores, token * states), emitted, states)
            if token:
                self.onwards.take(buffers.past(table, size + (token - 1) * states), here, scratch)
            else:
                for state in range(states):
                    here[state] = self.start[state]
            mass = max(_dot(here, emitted, states), one / huge)
            scale = one / mass
            for state in range(states):
                emitted[state] *= scale
                share = here[state] * emitted[state]
                here[state] = share if share > tiny else zero
            if measured:
                total, product = total + peak, product * mass
                if not 1e-200 < product < 1e200:
                    total, product = total + log(product), 1.0
        mass = max(_dot(buffers.past(table, size + (length - 1) * states), self.end, states), one / huge)
        for token in range(length - 1, -1, -1):
            emitted, here = buffers.past(table, token * states), buffers.past(table, size + token * states)
            back, onward = buffers.past(here, size), buffers.past(here, 2 * size)
            if token < length - 1:
                self.backwards.take(buffers.past(onward, states), back, scratch)
            else:
                for state in range(states):
                    back[state] = self.end[state] / mass
            for state in range(states):
                share = back[state]
                back[state] = share if here[state] > zero else zero
            for state in range(states):
                share = back[state] * emitted[state]
                onward[state] = share if share < huge else huge
        return total + log(product * mass) if measured else 0.0

    def values(self, emissions: Any, lengths: Any, fields: list[Field], least: float) -> Any:
        """The first token, end token, field and probability of each value with more than the `least`."""
        length, longest, states = buffers.longs(lengths), 0, self.states
        for sequence in range(len(lengths)):
            longest = max(longest, length[sequence])
        size = longest * states
        memory, found = buffers.room(2 * size + 2 * states + 8), Found(len(emissions) + 8)
        scores, table = buffers.floats(emissions), buffers.floats(memory)
        scratch, origin = buffers.past(table, 4 * size), 0
        for sequence in range(len(lengths)):
            if length[sequence]:
                self._run(
                    buffers.past(scores, origin * states), length[sequence], table, size, scratch, False
                )
                for field in fields:
                    field.follow(table, size, length[sequence], scratch, least, origin, found)
                origin += length[sequence]
        return found.columns()


class Field:
    """A field's states that open a value, all of its states, and the moves that go on with a value."""

    def __init__(self, number: int, opening: Any, own: Any, moves: Any) -> None:
        self.number, self.states, self.arcs = number, len(moves), Arcs(moves)
        self._memory = opening.astype(np.int64), own.astype(np.int64)
        self.opening, self.own = buffers.longs(self._memory[0]), buffers.longs(self._memory[1])
        self.opening_count, self.own_count = len(opening), len(own)

    def follow(
        self,
        table: buffers.Pointer,
        size: int,
        length: int,
        scratch: buffers.Pointer,
        least: float,
        origin: int,
        found: Found,
    ) -> None:
        """Follows each likely opening. The mass that does not go on is a value that ends."""
        states, opening, own = self.states, self.opening, self.own
        carried, moved = scratch, buffers.past(scratch, states)
        for first in range(length):
            forward, mass = buffers.past(table, size + first * states), 0.0
            for index in range(self.opening_count):
                mass += forward[opening[index]] * forward[size + opening[index]]
            if not mass > least:
                continue
            for index in range(self.own_count):
                carried[own[index]] = moved[own[index]] = 0
            for index in range(self.opening_count):
                carried[opening[index]] = forward[opening[index]]
            for end in range(first + 1, length + 1):
                longer = 0.0
                if end < length:
                    emitted = buffers.past(table, end * states)
                    self.arcs.add(carried, moved)
                    for index in range(self.own_count):
                        state = own[index]
                        carried[state], moved[state] = moved[state] * emitted[state], 0
                        longer += carried[state] * emitted[2 * size + state]
                if mass - longer > least:
                    found.add(origin + first, origin + end, self.number, mass - longer)
                if not longer > least:
                    break
                mass = longer


class Found:
    """Columns of spans, which grow."""

    def __init__(self, room: int) -> None:
        self.count = 0
        self._keep(
            [np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)]
        )

    def _keep(self, columns: list[Any]) -> None:
        self._memory, self._room = columns, len(columns[0])
        self.first, self.end, self.field = (
            buffers.longs(columns[0]),
            buffers.longs(columns[1]),
            buffers.longs(columns[2]),
        )
        self.confidence = buffers.doubles(columns[3])

    def add(self, first: int, end: int, field: int, confidence: float) -> None:
        if self.count == self._room:
            self._keep([np.tile(column, 2) for column in self._memory])
        row, self.count = self.count, self.count + 1
        self.first[row], self.end[row], self.field[row], self.confidence[row] = first, end, field, confidence

    def columns(self) -> list[Any]:
        return [column[: self.count] for column in self._memory]


def round_off(confidences: Any) -> None:
    """To three places, and to 1 at most."""
    confidence = buffers.doubles(confidences)
    for span in range(len(confidences)):
        thousandths = int(1000 * min(confidence[span], 1.0) + 0.5) if confidence[span] > 0 else 0
        confidence[span] = thousandths / 1000.0


def best(firsts: Any, ends: Any, confidences: Any, threshold: float) -> list[int]:
    """In order, the spans that reach the threshold and overlap no better one that was kept."""
    first, end, confidence = buffers.longs(firsts), buffers.longs(ends), buffers.doubles(confidences)
    count, low, high = len(firsts), first[0] if len(firsts) else 0, 0
    for span in range(count):
        if not 0 <= first[span] < end[span]:
            raise ValueError("a span is empty")
        low, high = min(low, first[span]), max(high, end[span])
    memory, contested = buffers.room(high - low), []
    owner = buffers.longs(memory)
    for token in range(high - low):
        owner[token] = _FREE
    for span in range(count):
        if confidence[span] >= threshold:
            for token in range(first[span] - low, end[span] - low):
                owner[token] = span if owner[token] == _FREE else _CONTESTED
    for span in range(count):
        if confidence[span] >= threshold and not _holds_all(owner, first[span] - low, end[span] - low, span):
            contested.append((-confidence[span], first[span], end[span], span))
            for token in range(first[span] - low, end[span] - low):
                owner[token] = _FREE
    for rival in sorted(contested):
        span = rival[3]
        if _holds_all(owner, first[span] - low, end[span] - low, _FREE):
            for token in range(first[span] - low, end[span] - low):
                owner[token] = span
    return [
        owner[token]
        for token in range(high - low)
        if owner[token] >= 0 and first[owner[token]] == token + low
    ]


def _holds_all(owner: buffers.Pointer, first: int, end: int, span: int) -> bool:
    while first < end and owner[first] == span:
        first += 1
    return first == end


def viterbi(emissions: Any, lengths: Any, start: Any, arcs: Arcs, end: Any) -> tuple[Any, Any]:
    """Each token's state on the best path, and each sequence's best score. No sequence is empty."""
    states, length = len(start), buffers.longs(lengths)
    paths, totals = np.zeros(len(emissions), np.int64), np.empty(len(lengths))
    path, scores = buffers.longs(paths), buffers.floats(emissions)
    for sequence in range(len(lengths)):
        count = length[sequence]
        table, trail = np.full((count, states), -np.inf), np.zeros((count, states), np.int32)
        table[0] = start
        score, source = buffers.doubles(table), buffers.ints(trail)
        for token in range(count):
            here = token * states
            for arc in range(arcs.count if token else 0):
                arriving = score[here - states + arcs.sources[arc]] + arcs.weights[arc]
                if arriving > score[here + arcs.targets[arc]]:
                    score[here + arcs.targets[arc]], source[here + arcs.targets[arc]] = (
                        arriving,
                        arcs.sources[arc],
                    )
            for state in range(states):
                score[here + state] += scores[here + state]
        finals = table[count - 1] + end
        path[count - 1], totals[sequence] = finals.argmax(), finals.max()
        for token in range(count - 1, 0, -1):
            path[token - 1] = source[token * states + path[token]]
        path, scores = buffers.longs_past(path, count), buffers.past(scores, count * states)
    return paths, totals


def _exponentiate(scores: buffers.Pointer, emitted: buffers.Pointer, count: int) -> float:
    """exp(score - peak) as a series that is squared five times, which unlike `exp` can be vectorised."""
    peak, floor, one = -_HUGE, _FLOOR, 1.0
    for index in range(count):
        peak = scores[index] if scores[index] > peak else peak
    for index in range(count):
        x = scores[index] - peak
        emitted[index] = x if x > floor else floor
    c1, c2, c3, c4, c5, c6, c7 = 1.0 / 32, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040
    for index in range(count):
        x = emitted[index] * c1
        x = one + x * (one + x * (c2 + x * (c3 + x * (c4 + x * (c5 + x * (c6 + x * c7))))))
        x *= x
        x *= x
        x *= x
        x *= x
        emitted[index] = x * x
    return peak


def _dot(left: buffers.Pointer, right: buffers.Pointer, count: int) -> float:
    sums = [0.0, 0.0, 0.0, 0.0]
    for quarter in range(count // 4):
        for lane in range(4):
            sums[lane] += left[4 * quarter + lane] * right[4 * quarter + lane]
    for index in range(count - count % 4, count):
        sums[0] += left[index] * right[index]
    return (sums[0] + sums[1]) + (sums[2] + sums[3])

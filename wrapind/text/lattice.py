"""Forward-backward and Viterbi over a batch of sequences, for every tagger and for constraints.

Scores add, and minus infinity forbids. Emissions are a row for each token of sequences laid end to end.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array, starts_of
from wrapind.text.kernels import paths
from wrapind.text.spans import Spans

OUTSIDE = -1
_PLAUSIBLE = 0.03


class Chain(NamedTuple):
    """The scores of starting in a state, of going from one (row) to another (column), and of ending."""

    start: Array
    transitions: Array
    end: Array


class States(NamedTuple):
    """For each state: the field that it is part of, or OUTSIDE; and whether it opens a value."""

    field: Array
    opens: Array

    def spans_of(self, path: Array) -> Spans:
        """The values along a path of states."""
        field, opens = self.field[path], self.opens[path]
        first = np.flatnonzero(opens)
        breaks = np.append(np.flatnonzero(opens | (field == OUTSIDE)), len(path))
        return Spans(
            first, breaks[np.searchsorted(breaks, first, "right")], field[first], np.ones(len(first))
        )


class Posterior(NamedTuple):
    marginals: Array
    """The probability of each state at each token."""
    expected_counts: Chain
    """How often each start, transition and end is expected to be used."""
    log_partition: float
    """The logarithm of the summed weight of all paths, added over the sequences."""


class Lattice:
    """A chain, ready to run. With `states`, it also finds values."""

    def __init__(self, chain: Chain, states: States | None = None) -> None:
        self.chain, self._size = chain, len(chain.start)
        if chain.transitions.shape != (self._size, self._size) or len(chain.end) != self._size:
            raise ValueError("the parts of the chain differ in size")
        start, self._moves, end = (np.exp(np.minimum(part, 60), dtype=np.float32) for part in chain)
        self._trellis = paths.Trellis(start, *_steps(self._moves), end)
        self._fields = []
        if states:
            for field in range(states.field.max() + 1):
                own = states.field == field
                going_on = self._moves * (own[:, None] & own & ~states.opens)
                self._fields.append(
                    paths.Field(field, np.flatnonzero(own & states.opens), np.flatnonzero(own), going_on)
                )

    def plausible_spans(self, emissions: Array, lengths: Array) -> Spans:
        """Every value that has some probability, with that probability: the mass of the paths through it."""
        return Spans(
            *self._trellis.values(*_checked(emissions, lengths, self._size), self._fields, _PLAUSIBLE)
        )

    def posterior(self, emissions: Array, lengths: Array) -> Posterior:
        lengths = lengths[lengths > 0]
        forward, marginals, arriving, log_partition = self._trellis.posterior(
            *_checked(emissions, lengths, self._size)
        )
        marginals *= forward
        firsts = starts_of(lengths)
        arriving[firsts] = 0
        transitions = (forward[:-1].T @ arriving[1:]) * self._moves
        start, end = marginals[firsts].sum(axis=0), marginals[firsts + lengths - 1].sum(axis=0)
        return Posterior(marginals, Chain(start, transitions, end), log_partition)


def viterbi(emissions: Array, lengths: Array, chain: Chain) -> tuple[Array, Array]:
    """Each token's state on the best path, and the best score of each sequence that is not empty."""
    arcs = paths.Arcs(chain.transitions, np.isfinite(chain.transitions))
    return paths.viterbi(
        *_checked(emissions, lengths[lengths > 0], len(chain.start)), chain.start, arcs, chain.end
    )


def _checked(emissions: Array, lengths: Array, states: int) -> tuple[Array, Array]:
    if emissions.shape != (sum(lengths.tolist()), states):
        raise ValueError("the emissions are not a row for each token and a column for each state")
    return np.ascontiguousarray(emissions, np.float32), np.ascontiguousarray(lengths, np.int64)


def _steps(moves: Array) -> tuple[paths.Step, paths.Step]:
    """Onwards and backwards. Most states follow only a few others, and the rest share most of their moves."""
    busy = np.count_nonzero(moves, axis=0) > max(3, len(moves) // 8)
    dense, arcs = moves * busy, moves * ~busy
    (rows, sources), (columns, targets) = _groups(dense), _groups(dense.T)
    block = np.zeros((len(sources) + -len(sources) % 4, len(targets) + -len(targets) % 4), np.float32)
    block[: len(sources), : len(targets)] = dense[sources][:, targets]
    rows[rows < 0], columns[columns < 0] = block.shape
    return paths.Step(arcs, block, rows, columns), paths.Step(arcs.T, block.T, columns, rows)


def _groups(rows: Array) -> tuple[Array, Array]:
    """The number of each row among the distinct ones, or -1 if it is all zero; and one row of each number."""
    numbers = {bytes(rows.shape[1] * rows.itemsize): -1}
    groups = np.array([numbers.setdefault(row.tobytes(), len(numbers) - 1) for row in rows])
    found, firsts = np.unique(groups, return_index=True)
    return groups, firsts[found >= 0]

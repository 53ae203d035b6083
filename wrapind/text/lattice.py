"""Forward-backward and Viterbi over a batch of sequences, for the HMM, the CRF and constraints.

Scores add, and minus infinity forbids. Rows are laid out by step, longest sequence first, so that each
step is one matrix product over every sequence that is still running.
"""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array, ranges, row_maxima, starts_of


class Chain(NamedTuple):
    """The scores of starting in a state, of going from one (row) to another (column), and of ending."""

    start: Array
    transitions: Array
    end: Array


class Lattice:
    """The layout of sequences of these lengths. Emissions are a row for each token, in the tokens' order."""

    def __init__(self, lengths: Array) -> None:
        self.lengths = lengths = lengths[lengths > 0]
        self.size = int(lengths.sum())
        longest_first = np.argsort(-lengths, kind="stable")
        running = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        step = np.repeat(np.arange(len(running)), running)
        rank = ranges(np.zeros_like(running), running)
        self.token = starts_of(lengths)[longest_first][rank] + step
        """The token in each row."""
        self.row = np.empty_like(self.token)
        self.row[self.token] = np.arange(self.size)
        self.last_rows = self.row[np.cumsum(lengths) - 1]
        bounds = [0, *np.cumsum(running).tolist()]
        self.opening = slice(0, len(lengths))
        self.steps = [
            (slice(before, before + end - start), slice(start, end))
            for before, (start, end) in zip(bounds, pairwise(bounds[1:]))
        ]
        """For each step but the first: the rows that it comes from, and its own."""

    @cached_property
    def previous_rows(self) -> Array:
        """The row before each row that is not an opening one."""
        rows: Array = self.row[self.token[self.opening.stop :] - 1]
        return rows

    def viterbi(self, emissions: Array, chain: Chain) -> tuple[Array, Array]:
        """Each token's state on the best path, and each sequence's best score."""
        table = emissions[self.token]
        table[self.opening] += chain.start
        # Most transitions are forbidden, so each state looks only at those that lead to it.
        allowed = np.isfinite(chain.transitions)
        sources = np.argsort(~allowed, axis=0, kind="stable")[: max(allowed.sum(axis=0).max(), 1)]
        arrivals = np.take_along_axis(chain.transitions, sources, axis=0).astype(table.dtype)
        for before, rows in self.steps:
            table[rows] += (table[before][:, sources] + arrivals).max(axis=1)
        finals = table[self.last_rows] + chain.end
        states = np.zeros(self.size, np.intp)
        states[self.last_rows] = finals.argmax(axis=1)
        for before, rows in reversed(self.steps):
            states[before] = (table[before] + chain.transitions.T[states[rows]]).argmax(axis=1)
        return states[self.row], finals.max(axis=1)


class Posterior:
    """Forward-backward, with probabilities rescaled at each step. Its arrays are in the lattice's rows."""

    def __init__(self, lattice: Lattice, emissions: Array, chain: Chain) -> None:
        self.lattice = lattice
        start, self.moves, end = (np.exp(part).astype(emissions.dtype) for part in chain)
        emitted = emissions.take(lattice.token, axis=0)
        peaks = row_maxima(emitted)
        emitted -= peaks[:, None]
        # The floor keeps some path alive, however sure and however wrong the emissions are.
        np.exp(np.maximum(emitted, np.log(np.finfo(emitted.dtype).tiny) / 3, out=emitted), out=emitted)

        ones = np.ones((len(start), 1), emitted.dtype)
        forward, totals = np.empty_like(emitted), np.empty((lattice.size, 1), emitted.dtype)
        forward[lattice.opening] = start
        for before, rows in [(None, lattice.opening), *lattice.steps]:
            here = forward[rows]
            if before:
                np.dot(forward[before], self.moves, out=here)
            here *= emitted[rows]
            here /= np.dot(here, ones, out=totals[rows])
        emitted /= totals
        endings = forward[lattice.last_rows] @ end

        backward, back = np.empty_like(emitted), self.moves.T.copy()
        backward[lattice.last_rows] = end / endings[:, None]
        for before, rows in reversed(lattice.steps):
            np.dot(backward[rows] * emitted[rows], back, out=backward[before])

        self.forward, self.backward, self.emitted = forward, backward, emitted
        self.log_partition = float(
            sum(part.sum(dtype=float) for part in (peaks, np.log(totals), np.log(endings)))
        )
        """The logarithm of the summed weight of all paths, added over the sequences."""

    @cached_property
    def marginals(self) -> Array:
        """The probability of each state at each token, in the tokens' order."""
        marginals: Array = (self.forward * self.backward).take(self.lattice.row, axis=0)
        return marginals

    def expected_counts(self) -> Chain:
        """How often each start, transition and end is expected to be used."""
        lattice, later = self.lattice, slice(self.lattice.opening.stop, None)
        leaving = self.forward.take(lattice.previous_rows, axis=0)
        transitions = (leaving.T @ (self.backward[later] * self.emitted[later])) * self.moves
        start, end = (
            (self.forward[rows] * self.backward[rows]).sum(axis=0)
            for rows in (lattice.opening, lattice.last_rows)
        )
        return Chain(start, transitions, end)

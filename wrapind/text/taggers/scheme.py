"""What the states of a lattice mean: from spans to states, and from a lattice back to spans."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array, ranges
from wrapind.text.lattice import Chain, Posterior
from wrapind.text.spans import Spans

OUTSIDE = -1
_PLAUSIBLE = 0.03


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

    def plausible_spans(self, posterior: Posterior) -> Spans:
        """Every value that has some probability, with that probability: the mass of the paths through it.

        Each likely opening is followed token by token. The mass that does not go on is a value that ends.
        """
        lattice = posterior.lattice
        # By field: its states that open a value, and those that go on with one.
        ordered, fields = np.argsort(self.field, kind="stable"), self.field.max() + 1
        ordered = ordered[self.field[ordered] != OUTSIDE]
        opening, going_on = (
            ordered[self.opens[ordered] == opens].reshape(fields, -1) for opens in (True, False)
        )
        belongs = (self.field[:, None] == np.arange(fields)) & self.opens[:, None]
        masses = (posterior.forward * posterior.backward) @ belongs.astype(posterior.forward.dtype)
        rows, field = np.divmod(np.flatnonzero(masses > _PLAUSIBLE), fields)
        first, mass = lattice.token[rows], masses[rows, field]
        carried = posterior.forward[rows[:, None], opening[field]]
        moves, later_moves = (
            posterior.moves[part[:, :, None], going_on[:, None]] for part in (opening, going_on)
        )
        following = np.append(lattice.row, 0)
        parts, size = [], 1
        while len(first):
            rows = following[first + size]
            cells = rows[:, None] * len(self.field) + going_on[field]
            carried = np.einsum("ni,nij->nj", carried, moves[field]) * posterior.emitted.take(cells)
            carried[rows < lattice.opening.stop] = 0
            longer, moves = np.einsum("nj,nj->n", carried, posterior.backward.take(cells)), later_moves
            parts.append(Spans(first, first + size, field, mass - longer))
            alive = longer > _PLAUSIBLE
            first, field, carried, mass, size = (
                first[alive],
                field[alive],
                carried[alive],
                longer[alive],
                size + 1,
            )
        spans = Spans.joined(parts)
        return spans.take(spans.confidence > _PLAUSIBLE)


class TagScheme:
    """BIO tags, refined so that a value's end is a state too.

    State 0 is outside. Each field then has: begin, inside, last, single, and the outside token just after
    it, which lets a field be followed by another across a comma or a dash.
    """

    BEGIN, INSIDE, LAST, SINGLE, AFTER = range(5)

    def __init__(self, fields: int) -> None:
        self.size = 1 + 5 * fields
        self.role = role = np.append(OUTSIDE, np.tile(np.arange(5), fields))
        self.owner = owner = np.append(OUTSIDE, np.repeat(np.arange(fields), 5))
        opens = np.isin(role, [self.BEGIN, self.SINGLE])
        self.closes = np.isin(role, [self.LAST, self.SINGLE])
        self.states = States(np.where(role == self.AFTER, OUTSIDE, owner), opens)
        outside, same = self.states.field == OUTSIDE, owner[:, None] == owner
        self.may_end = outside | self.closes
        self.allowed = (
            (self.may_end[:, None] & opens)
            | (outside[:, None] & (role == OUTSIDE))
            | (self.closes[:, None] & (role == self.AFTER) & same)
            | (~self.may_end[:, None] & np.isin(role, [self.INSIDE, self.LAST]) & same)
        )

    def aspects(self) -> Array:
        """Which of a token's scores (rows) add up to each tag's score (columns)."""
        field, opens = self.states
        belongs = field == np.arange(field.max() + 1)[:, None]
        rows = [[field == OUTSIDE, opens, self.closes], belongs, belongs & opens, belongs & self.closes]
        return np.vstack(rows).astype(np.float32)

    def chain(self, transitions: Array) -> Chain:
        """A sequence starts as if after an outside token, so it can be cut at any such token."""
        moves = np.where(self.allowed, transitions.astype(np.float32), -np.inf)
        return Chain(moves[0], moves, np.where(self.may_end, 0, -np.inf))

    def path(self, spans: Spans, lengths: Array) -> Array:
        """The state of each token."""
        path = np.zeros(lengths.sum(), np.intp)
        base, sizes = 1 + 5 * spans.field, spans.end - spans.first
        followed = ~np.isin(spans.end, np.cumsum(lengths))
        path[spans.end[followed]] = base[followed] + self.AFTER
        path[ranges(spans.first, sizes)] = np.repeat(base + self.INSIDE, sizes)
        path[spans.end - 1] = base + self.LAST
        path[spans.first] = base + np.where(sizes == 1, self.SINGLE, self.BEGIN)
        return path

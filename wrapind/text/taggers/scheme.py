"""What the states of a lattice mean: from spans to states."""

from __future__ import annotations

import numpy as np

from wrapind.text.arrays import Array, ranges
from wrapind.text.lattice import OUTSIDE, Chain, States
from wrapind.text.spans import Spans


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

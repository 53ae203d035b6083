"""What the states of a lattice mean: from spans to states."""

from __future__ import annotations

from itertools import product

import numpy as np

from wrapind.text.arrays import Array, ranges
from wrapind.text.lattice import OUTSIDE, Chain, States
from wrapind.text.spans import Spans


class TagScheme:
    """BIO tags, refined so that a value's end is a state too.

    State 0 is outside. Each field then has: begin, inside, last, single, and the outside token just after
    it, which lets a field be followed by another across a comma or a dash.

    With `counted`, further states say of an inside or last token that it is its value's second, third and so
    on up to that number. A last state then stands for a whole segment, which makes the chain semi-Markov.
    """

    BEGIN, INSIDE, LAST, SINGLE, AFTER = range(5)

    def __init__(self, fields: int, counted: int = 1) -> None:
        self.counted = counted
        own = [
            (self.BEGIN, 1),
            (self.INSIDE, counted + 1),
            (self.LAST, counted + 1),
            (self.SINGLE, 1),
            (self.AFTER, 0),
        ]
        states = [(OUTSIDE, OUTSIDE, 0), *((field, *state) for field in range(fields) for state in own)]
        states += product(range(fields), (self.INSIDE, self.LAST), range(2, counted + 1))
        self.size = len(states)
        owner, role, place = np.array(states).T
        self.owner = owner
        self.tag = np.where(role == OUTSIDE, 0, 1 + 5 * owner + role)
        """The state that each would be if nothing were counted."""
        opens = np.isin(role, [self.BEGIN, self.SINGLE])
        self.closes = np.isin(role, [self.LAST, self.SINGLE])
        self.states = States(np.where(role == self.AFTER, OUTSIDE, owner), opens)
        outside, same = self.states.field == OUTSIDE, owner[:, None] == owner
        self.may_end = outside | self.closes
        self.allowed = (
            (self.may_end[:, None] & opens)
            | (outside[:, None] & (role == OUTSIDE))
            | (self.closes[:, None] & (role == self.AFTER) & same)
            | (~self.may_end[:, None] & (np.minimum(place, counted)[:, None] + 1 == place) & same)
        )
        self._inside = np.zeros((2, counted + 2, fields), np.intp)
        self._inside[self.closes[~outside] * 1, place[~outside], owner[~outside]] = np.flatnonzero(~outside)
        self.segments = self._inside[1, 1:-1].ravel()
        """By number of tokens and then by field, the state at the end of such a value."""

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
        tokens = ranges(spans.first, sizes)
        places, field = tokens - np.repeat(spans.first - 1, sizes), np.repeat(spans.field, sizes)
        is_last = places == np.repeat(sizes, sizes)
        path[tokens] = self._inside[is_last * 1, np.minimum(places, self.counted + 1), field]
        return path

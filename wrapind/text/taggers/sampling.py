"""Training on less of a long text's plain prose, which teaches nothing that a sample of it does not."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from wrapind.text.arrays import Array, ranges
from wrapind.text.evidence import Evidence, View, combine, grouped
from wrapind.text.features import Features
from wrapind.text.spans import Spans

_MARGIN = 5
"""This many tokens on each side of a value are always kept."""
_OFTEN = 40
_SELDOM = 0.01
_STRETCH, _ONE_IN = 12, 8


class Excerpt(Evidence):
    """Some of the tokens, with the features that they had in the whole. Each gap starts a new sequence."""

    def __init__(self, whole: Evidence, kept: Array) -> None:
        self._whole, self.rows = whole, np.flatnonzero(kept)
        opens = ~whole.shifted(kept, -1)[kept]
        super().__init__(np.diff(np.flatnonzero(opens), append=len(opens)))

    def views(self) -> Iterator[View]:
        for view in self._whole.views():
            if view.kinds is None:
                yield view._replace(keys=view.keys[self.rows])
            else:
                yield view._replace(kinds=view.kinds[self.rows])


def informative(features: Features, truth: Spans) -> tuple[Excerpt, Spans]:
    """The evidence without most of the tokens whose forms are common and next to never part of a value."""
    near, size = features.order.shifted, len(features.tokens)
    inside = np.zeros(size, bool)
    inside[ranges(truth.first, truth.end - truth.first)] = True
    kind = grouped(combine(near(features.form, -1), features.form, near(features.form, 1)))[0]
    word = features.tokens.word
    counts = np.bincount(kind)
    telling = ((counts < _OFTEN) | (np.bincount(kind, inside) > _SELDOM * counts))[kind]
    telling |= (np.bincount(word, inside) > 5 * _SELDOM * np.bincount(word))[word]
    kept = telling | (np.arange(size) // _STRETCH % _ONE_IN == 0)
    for offset in range(-_MARGIN, _MARGIN + 1):
        kept |= near(inside, offset)
    first = (np.cumsum(kept) - 1)[truth.first]
    return Excerpt(features.evidence, kept), truth._replace(first=first, end=first + truth.end - truth.first)

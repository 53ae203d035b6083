"""Spans of tokens in a batch, and the choice among those that overlap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array


class Spans(NamedTuple):
    """Parallel arrays. Tokens are counted through the whole batch, and `end` is exclusive."""

    first: Array
    end: Array
    field: Array
    confidence: Array

    @classmethod
    def of(cls, rows: Sequence[tuple[int, int, int]]) -> Spans:
        """Certain spans, from (first, end, field)."""
        first, end, field = np.array(rows, np.intp).reshape(-1, 3).T
        return cls(first, end, field, np.ones(len(rows)))

    @classmethod
    def joined(cls, parts: Sequence[Spans]) -> Spans:
        return cls(*map(np.concatenate, zip(cls.of([]), *parts)))

    def take(self, which: Array) -> Spans:
        return Spans(*(column[which] for column in self))

    def rows(self) -> list[tuple[int, int, int, float]]:
        return list(zip(*(column.tolist() for column in self)))

    def best(self, threshold: float) -> Spans:
        """In order, the spans that reach the threshold and overlap no better one that was kept."""
        spans = self.take(self.confidence >= threshold)
        spans = spans.take(np.argsort(spans.first, kind="stable"))
        contested = np.zeros(len(spans.first), bool)
        contested[1:] = spans.first[1:] < np.maximum.accumulate(spans.end)[:-1]
        contested[:-1] |= spans.first[1:] < spans.end[:-1]
        kept, taken = ~contested, set[int]()
        rivals = np.flatnonzero(contested)
        for index in rivals[np.argsort(-spans.confidence[rivals], kind="stable")]:
            tokens = range(spans.first[index], spans.end[index])
            if taken.isdisjoint(tokens):
                taken.update(tokens)
                kept[index] = True
        return spans.take(kept)

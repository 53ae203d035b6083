"""Spans of tokens in a batch, and the choice among those that overlap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array
from wrapind.text.kernels import paths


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
        return self.take(np.array(self.typed().chosen(threshold), np.intp))

    def typed(self) -> Spans:
        """In the types that the kernels read."""
        first, end, field = (np.ascontiguousarray(column, np.int64) for column in self[:3])
        if not len(first) == len(end) == len(field) == len(self.confidence):
            raise ValueError("the columns of the spans differ in length")
        return Spans(first, end, field, np.ascontiguousarray(self.confidence, np.float64))

    def chosen(self, threshold: float) -> list[int]:
        """The indices of the `best`, of spans that are `typed`."""
        return paths.best(self.first, self.end, self.confidence, threshold)

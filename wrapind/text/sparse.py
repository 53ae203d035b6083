"""Sparse matrices of ones, which say what each token is and which features each kind has."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from wrapind.text.arrays import Array


class Ones:
    """A one at each (row, column); the rows come in rising order.

    A small job's is multiplied in numpy, since all its training takes less time than importing scipy.
    """

    def __init__(self, rows: Array, columns: Array, shape: tuple[int, int], is_small: bool) -> None:
        self.rows, self.columns, self.shape, self.is_small = rows, columns, shape, is_small

    @classmethod
    def of_rows(cls, columns: Array, per_row: Array, width: int, is_small: bool) -> Ones:
        rows = np.repeat(np.arange(len(per_row), dtype=np.int32), per_row)
        return cls(rows, columns, (len(per_row), width), is_small)

    def part(self, rows: Array | None = None, columns: Array | None = None) -> Ones:
        """Only the rows and columns that these masks keep."""
        rows = np.ones(self.shape[0], bool) if rows is None else rows
        columns = np.ones(self.shape[1], bool) if columns is None else columns
        kept = rows[self.rows] & columns[self.columns]
        return Ones(
            (np.cumsum(rows, dtype=np.int32) - 1)[self.rows[kept]],
            (np.cumsum(columns, dtype=np.int32) - 1)[self.columns[kept]],
            (int(rows.sum()), int(columns.sum())),
            self.is_small,
        )

    def times(self, dense: Array) -> Array:
        if self.is_small:
            return _sums(dense, self.columns, self.rows, self.shape[0])
        product: Array = self._matrix @ dense
        return product

    def transposed_times(self, dense: Array) -> Array:
        if self.is_small:
            return _sums(dense, self.rows, self.columns, self.shape[1])
        product: Array = self._transposed @ dense
        return product

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_matrix

        pointers = np.append(0, np.cumsum(np.bincount(self.rows, minlength=self.shape[0])))
        return csr_matrix((np.ones(len(self.rows), np.float32), self.columns, pointers), self.shape)

    @cached_property
    def _transposed(self) -> Any:
        return self._matrix.T


def _sums(dense: Array, sources: Array, targets: Array, height: int) -> Array:
    """Adds each source row of `dense` to its target row."""
    sums = [np.bincount(targets, column.take(sources), height) for column in np.atleast_2d(dense.T)]
    return np.stack(sums, axis=1, dtype=dense.dtype).reshape(height, *dense.shape[1:])

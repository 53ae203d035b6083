"""Linear scores over evidence: what the CRF and the boundary classifiers have in common."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wrapind.text.arrays import Array, sigmoid
from wrapind.text.evidence import ABSENT, Evidence, grouped

_NEGLIGIBLE = 0.01
_BLOCK_BYTES = 100_000
_MEMORY = 6

Objective = Callable[[Array], tuple[float, Array]]
"""Parameters to (loss, gradient)."""


class KeyIndex:
    """Finds well-mixed keys in a sorted array by their leading bits, several times faster than bisection."""

    def __init__(self, keys: Array) -> None:
        bits = len(keys).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        counts = np.bincount((keys >> self._shift).view(np.int64), minlength=2**bits)
        self._first = (np.cumsum(counts) - counts).astype(np.int32)
        self._keys = np.append(keys, np.uint64(2**64 - 1))

    def find(self, keys: Array) -> Array:
        """The index of each key; one past the last for a key that is not there."""
        wanted = keys.ravel()
        rows = self._first.take((wanted >> self._shift).view(np.int64)).astype(np.intp)
        met = self._keys.take(rows)
        behind = np.flatnonzero(met < wanted)
        while len(behind):
            rows[behind] += 1
            met[behind] = further = self._keys.take(rows[behind])
            behind = behind[further < wanted[behind]]
        # Arithmetic, because `np.where` mispredicts a branch for every other key.
        last = len(self._keys) - 1
        found: Array = (rows - last) * (met == wanted) + last
        return found.reshape(keys.shape)


class Linear:
    """A weight for each feature and output. Weights are rounded as they will be saved."""

    def __init__(self, keys: Array, weights: Array) -> None:
        weights = np.where(np.abs(weights) < _NEGLIGIBLE, 0, weights).astype(np.float16)
        used = weights.any(axis=1)
        self.keys = keys[used]
        self.weights = np.vstack([weights[used], np.zeros(weights.shape[1])], dtype=np.float32)
        self._index = KeyIndex(self.keys)

    def scores(self, evidence: Evidence) -> Array:
        """A row of outputs for each token."""
        total = np.zeros((evidence.size, self.weights.shape[1]), np.float32)
        for keys, kinds, _ in evidence.views():
            table = total if kinds is None else np.zeros((len(keys), total.shape[1]), np.float32)
            _add_rows(table, self.weights, self._index.find(keys.T))
            if kinds is not None:
                _add_rows(total, table, kinds[None])
        return total

    def to_arrays(self) -> dict[str, Array]:
        used = self.weights[:-1] != 0
        values = self.weights[:-1][used].astype(np.float16)
        return {"keys": self.keys, "used": np.packbits(used, axis=1), "values": values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], outputs: int) -> Linear:
        used = np.unpackbits(arrays["used"], axis=1, count=outputs).astype(bool)
        weights = np.zeros(used.shape, np.float32)
        weights[used] = arrays["values"]
        return cls(arrays["keys"].astype(np.uint64), weights)


def _add_rows(total: Array, table: Array, choices: Array) -> None:
    """Adds `table[rows]` for each row of choices, in blocks that stay in the processor's cache."""
    size = _BLOCK_BYTES // total.strides[0] + 1 if len(total) else 1
    for start in range(0, len(total), size):
        block = total[start : start + size]
        for rows in choices[:, start : start + size]:
            block += table.take(rows, axis=0)


class Design:
    """Evidence as two sparse factors (token to kind, kind to feature), for training.

    A weight is learned only for a feature that was seen with that output, or `common` times in all.
    `worth` lets a token count as less than one time; a feature seen less than once is left out.
    """

    def __init__(
        self, evidence: Evidence, targets: Array, common: float = np.inf, worth: Array | None = None
    ) -> None:
        tables, columns, height = [], [], 0
        cautions: list[float] = []
        for keys, kinds, caution in evidence.views():
            if kinds is None:
                for column in keys.T:
                    rows, firsts = grouped(column)
                    tables.append(column[firsts, None])
                    columns.append(rows + height)
                    height += len(firsts)
            else:
                used = np.bincount(kinds, minlength=len(keys)) > 0
                tables.append(keys[used])
                columns.append((np.cumsum(used) - 1)[kinds] + height)
                height += len(tables[-1])
            cautions += [caution] * (len(tables) - len(cautions))
        keys = np.concatenate([table.ravel() for table in tables])
        features, firsts = grouped(keys)
        keys = keys[firsts]
        widths = np.repeat([table.shape[1] for table in tables], [len(table) for table in tables])
        kinds_in_order, per_token = np.stack(columns, axis=1).ravel(), np.full(evidence.size, len(columns))
        to_kind = _ones(kinds_in_order, per_token, height)
        to_feature = _ones(features, widths, len(keys))
        self._to_kind, self._to_feature = to_kind, to_feature

        counts = self._by_feature(np.ones(evidence.size) if worth is None else worth)
        seen = self._by_feature(targets.astype(np.float32))
        learned = ((seen > 0) | (counts >= common)[:, None]) & (keys != ABSENT)[:, None]
        learned &= (counts >= 0.99)[:, None]
        kept = learned.any(axis=1)
        live = to_feature @ kept > 0
        self._to_kind, self._to_feature = to_kind[:, live], to_feature[live][:, kept]
        self.keys = keys[kept]
        self.cells = np.flatnonzero(learned[kept])
        """Where the parameters lie in the matrix of weights."""
        by_feature = np.zeros(len(keys), np.float32)
        by_feature[features] = np.repeat(cautions, [table.size for table in tables])
        self.caution = by_feature[kept][self.cells // targets.shape[1]]
        self._weights = np.zeros((len(self.keys), targets.shape[1]), np.float32)

    def scores(self, parameters: Array) -> Array:
        scores: Array = self._to_kind @ (self._to_feature @ self._spread(parameters))
        return scores

    def totals(self, per_token: Array) -> Array:
        """For each parameter, the sum of its output's values over the tokens that have its feature."""
        totals: Array = self._by_feature(per_token).take(self.cells)
        return totals

    def linear(self, parameters: Array) -> Linear:
        return Linear(self.keys, self._spread(parameters))

    def _by_feature(self, per_token: Array) -> Array:
        totals: Array = self._to_feature.T @ (self._to_kind.T @ per_token)
        return totals

    def _spread(self, parameters: Array) -> Array:
        self._weights.ravel()[self.cells] = parameters
        return self._weights


def _ones(columns: Array, per_row: Array, width: int) -> Any:
    """A sparse matrix with a one in each of these columns, row after row."""
    from scipy.sparse import csr_array  # only training pays for scipy's import

    pointers = np.append(0, np.cumsum(per_row)).astype(np.int32)
    return csr_array(
        (np.ones(len(columns), np.float32), columns.astype(np.int32), pointers), (len(per_row), width)
    )


def minimize(
    objective: Objective, curvature: Array, penalty: Array | float, iterations: int, tolerance: float
) -> Array:
    """The parameters that minimise `objective(x) + penalty * x**2 / 2`, by L-BFGS from zero.

    `curvature` guesses each parameter's second derivative. It puts rare and common features on one scale,
    which saves iterations and does not move the minimum. The search ends when three steps together gain
    less than `tolerance` of the loss.
    """
    from scipy import optimize

    scale = (1 / np.sqrt(curvature + penalty)).astype(np.float32)
    losses: deque[float] = deque(maxlen=4)

    def evaluate(point: Array) -> tuple[float, Array]:
        parameters = np.multiply(point, scale, dtype=np.float32)
        loss, gradient = objective(parameters)
        pull = np.multiply(parameters, penalty, dtype=np.float32)
        return loss + float(pull @ parameters) / 2, (gradient + pull) * scale

    def watch(intermediate_result: Any) -> None:
        losses.append(intermediate_result.fun)
        if len(losses) == losses.maxlen and losses[0] - losses[-1] < tolerance * losses[-1]:
            raise StopIteration

    options = {"maxiter": iterations, "maxcor": _MEMORY}
    best = optimize.minimize(
        evaluate, np.zeros(len(scale)), jac=True, method="L-BFGS-B", callback=watch, options=options
    )
    parameters: Array = (best.x * scale).astype(np.float32)
    return parameters


def regress(
    design: Design, targets: Array, weights: Array, penalty: float, used: Array | bool = True
) -> Array:
    """All the logistic regressions at once, on the parameters that are `used`."""
    signs = 1 - 2 * targets
    pulls = signs * weights

    def objective(parameters: Array) -> tuple[float, Array]:
        wrong = design.scores(parameters) * signs
        error = sigmoid(wrong)
        losses = np.maximum(wrong, 0) - np.log(np.maximum(error, 1 - error))
        return float(np.vdot(losses, weights)), design.totals(error * pulls) * used

    return minimize(objective, 0.05 * design.totals(weights * targets), penalty, 40, tolerance=5e-3)

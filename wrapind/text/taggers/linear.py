"""Linear scores over evidence: what the CRF and the boundary classifiers have in common."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wrapind.text.arrays import Array, sigmoid
from wrapind.text.evidence import ABSENT, Evidence, combine, grouped
from wrapind.text.kernels.lookup import KeyIndex, Weights

_NEGLIGIBLE = 0.01
_MEMORY = 4

Objective = Callable[[Array], tuple[float, Array]]
"""Parameters to (loss, gradient)."""


class Linear:
    """A weight for each feature and output. Weights are rounded as they will be saved."""

    def __init__(self, keys: Array, weights: Array) -> None:
        weights = np.where(np.abs(weights) < _NEGLIGIBLE, 0, weights).astype(np.float16)
        used = weights.any(axis=1)
        self.keys = keys[used]
        self.weights = weights[used]
        self._weights = Weights(KeyIndex(self.keys), self.weights)

    def scores(self, evidence: Evidence) -> Array:
        """A row of outputs for each token."""
        scores: Array = self._weights.scores(evidence.tables, evidence.lengths, evidence.size)
        return scores

    def to_arrays(self) -> dict[str, Array]:
        used = self.weights != 0
        values = self.weights[used]
        return {"keys": self.keys, "used": np.packbits(used, axis=1), "values": values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], outputs: int, prefix: str = "") -> Linear:
        used = np.unpackbits(arrays[f"{prefix}used"], axis=1, count=outputs).astype(bool)
        weights = np.zeros(used.shape, np.float32)
        weights[used] = arrays[f"{prefix}values"]
        return cls(arrays[f"{prefix}keys"].astype(np.uint64), weights)


class Design:
    """Evidence as two sparse factors (token to kind, kind to feature), for training.

    A weight is learned only for a feature that was seen with that output, or `common` times in all.
    `worth` lets a token count as less than one time; a feature seen less than once is left out.
    With `merged`, features of exactly the same tokens share parameters, as a penalty by `caution` makes
    them do anyway.
    """

    def __init__(
        self,
        evidence: Evidence,
        targets: Array,
        common: float = np.inf,
        worth: Array | None = None,
        merged: bool = False,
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
        kept = np.flatnonzero(learned.any(axis=1))
        by_feature = np.zeros(len(keys), np.float32)
        by_feature[features] = np.repeat(cautions, [table.size for table in tables])
        self._keys, boldness = keys[kept], 1 / by_feature[kept]
        self._group = firsts = np.arange(len(kept))
        if merged:  # equal sums of random numbers mean the same tokens
            marks = self._by_feature(np.random.default_rng(0).integers(2**31, size=evidence.size) * 1.0)
            self._group, firsts = grouped(combine(marks[kept], counts[kept]))
        together = np.bincount(self._group, boldness).astype(np.float32)
        self._shares = boldness / together[self._group]
        to_feature = to_feature[:, kept[firsts]]
        live = np.diff(to_feature.indptr) > 0
        self._to_kind, self._to_feature = to_kind[:, live], to_feature[live]
        self.cells = np.flatnonzero(learned[kept[firsts]])
        """Where the parameters lie in the matrix of weights."""
        self.caution = 1 / together[self.cells // targets.shape[1]]
        self._weights = np.zeros((len(firsts), targets.shape[1]), np.float32)

    def scores(self, parameters: Array) -> Array:
        scores: Array = self._to_kind @ (self._to_feature @ self._spread(parameters))
        return scores

    def totals(self, per_token: Array) -> Array:
        """For each parameter, the sum of its output's values over the tokens that have its feature."""
        totals: Array = self._by_feature(per_token).take(self.cells)
        return totals

    def linear(self, parameters: Array, least: float = 0) -> Linear:
        """Without the features that have no weight of the `least`."""
        weights = self._spread(parameters)
        kept = np.abs(weights).max(axis=1)[self._group] * self._shares >= least
        return Linear(self._keys[kept], weights[self._group[kept]] * self._shares[kept, None])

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

"""L-BFGS (Nocedal 1980) with an L2 penalty.

scipy's is built for bounds and double precision: on models of this size its own steps cost more than the
objective does, and importing it takes longer than training on a few documents.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import numpy as np

from wrapind.text.arrays import Array

Objective = Callable[[Array], tuple[float, Array]]
"""Parameters to (loss, gradient)."""

_MEMORY = 6
_SUFFICIENT_DECREASE = 1e-4
_SMALLEST_STEP = 1e-8


def minimize(
    objective: Objective, curvature: Array, penalty: Array | float, iterations: int, tolerance: float = 1e-3
) -> Array:
    """The parameters that minimise `objective(x) + penalty * x**2 / 2`, starting from zero.

    `curvature` guesses each parameter's second derivative. It puts rare and common features on one scale,
    which saves iterations and does not move the minimum.
    """
    scale = (1 / np.sqrt(curvature + penalty)).astype(np.float32)

    def evaluate(point: Array) -> tuple[float, Array]:
        parameters = point * scale
        loss, gradient = objective(parameters)
        pull = np.multiply(parameters, penalty, dtype=np.float32)
        return loss + float(pull @ parameters) / 2, (gradient + pull) * scale

    point: Array = np.zeros_like(scale)
    loss, gradient = evaluate(point)
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    losses = deque([loss], maxlen=4)
    for _ in range(iterations):
        direction = _direction(gradient, history)
        slope, step = float(direction @ gradient), 1.0
        while slope < 0 and step > _SMALLEST_STEP:
            move = step * direction
            with np.errstate(all="ignore"):  # a step that overflows is only too long
                new_loss, new_gradient = evaluate(point + move)
            if -np.inf < new_loss <= loss + _SUFFICIENT_DECREASE * step * slope:
                break
            step *= 0.3
        else:
            break
        change = new_gradient - gradient
        if (agreement := float(move @ change)) > 1e-10:
            history.append((move, change, agreement))
        point, loss, gradient = point + move, new_loss, new_gradient
        losses.append(loss)
        if len(losses) == losses.maxlen and losses[0] - loss < tolerance * loss:
            break
    best: Array = point * scale
    return best


def _direction(gradient: Array, history: deque[tuple[Array, Array, float]]) -> Array:
    direction: Array = -gradient
    if not history:
        return direction / max(float(np.linalg.norm(gradient)), 1.0)
    shares = []
    for move, change, agreement in reversed(history):
        shares.append(float(move @ direction) / agreement)
        direction -= shares[-1] * change
    _, change, agreement = history[-1]
    direction *= agreement / float(change @ change)
    for (move, change, agreement), share in zip(history, reversed(shares)):
        direction += (share - float(change @ direction) / agreement) * move
    return direction

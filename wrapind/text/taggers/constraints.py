"""Decoding under "at most one" and "exactly one" of a field in a sequence.

The chain is copied once for each subset of the constrained fields, so that a state also says which of them
have occurred. Viterbi on that chain is exact. As it doubles with each field, only the fields that a path
has broken the rule for are added, and the sequence is decoded again.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from wrapind.text.arrays import Array
from wrapind.text.lattice import Chain, States, viterbi

_MOST_STATES = 1200


def broken(fields: Array, limited: Collection[int], required: Collection[int]) -> list[int]:
    """The constrained fields that do not occur as often as they must, given the field of each value."""
    counts = {field: np.count_nonzero(fields == field) for field in sorted({*limited, *required})}
    return [field for field, count in counts.items() if count > 1 or (not count and field in required)]


def constrained_path(
    emissions: Array, chain: Chain, states: States, limited: Collection[int], required: Collection[int]
) -> Array:
    """The best path of one sequence that keeps the constraints, or as many of them as can be kept."""
    lengths, size = np.array([len(emissions)]), len(states.field)
    path, _ = viterbi(emissions, lengths, chain)
    while fields := broken(states.spans_of(path).field, limited, required):
        if 2 * len(chain.start) > _MOST_STATES:
            break
        opens = np.resize(states.opens & (states.field == fields[0]), len(chain.start))
        chain = _counting(chain, opens, fields[0] in required)
        doubled, score = viterbi(np.tile(emissions, len(chain.start) // size), lengths, chain)
        if not np.isfinite(score[0]):
            break
        path = doubled % size
    return path


def _counting(chain: Chain, opens: Array, required: bool) -> Chain:
    """Two copies of the chain, before and after a field's one value; only `opens` lead across."""
    start, moves, end = chain
    not_opening, opening = np.where(opens, -np.inf, 0), np.where(opens, 0, -np.inf)
    never = np.full_like(moves, -np.inf)
    return Chain(
        np.concatenate([start + not_opening, start + opening]),
        np.block([[moves + not_opening, moves + opening], [never, moves + not_opening]]),
        np.concatenate([never[0] if required else end, end]),
    )

"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

Tags do not each have weights of their own. A feature speaks for "in this field", "begins this field" or
"ends this field", and for the same three of any field; a tag's score is the sum of those that are true of
it. So a rare field borrows from the others what a value's edges look like. The likelihood is
taken with a margin against wrong tags (softmax-margin, Gimpel and Smith 2010).
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from wrapind.text.arrays import Array, pack, starts_of, unpacking
from wrapind.text.evidence import Evidence
from wrapind.text.features import Features
from wrapind.text.lattice import OUTSIDE, Lattice
from wrapind.text.spans import Spans
from wrapind.text.taggers.linear import Design, Linear, minimize
from wrapind.text.taggers.sampling import informative
from wrapind.text.taggers.scheme import TagScheme

_PENALTY = 1.0
_TRANSITION_PENALTY = 0.003
_ITERATIONS = 30
_MARGIN, _MISS_MARGIN = 4.0, 2.0
"""By how much the true tag should beat a wrong one; and by how much more where that one says "outside"."""
_TEMPER = 0.5
"""Margins inflate the weights. Scaled back by this, their marginals can be read as probabilities."""
_COMMON = {False: 4, True: 16}
"""A feature seen this often also gets weights against tags; by whether the training set is large."""
_LEAST_WEIGHT = 0.02
"""Features with no weight of this size are most of a model and next to none of its accuracy."""
_LARGE = 10_000
"""With more training tokens than this, features that are rare and only ever outside are dropped."""


class Crf:
    def __init__(self, fields: Sequence[str], linear: Linear, transitions: Array) -> None:
        self.fields = list(fields)
        self._scheme = TagScheme(len(fields))
        self.states = self._scheme.states
        self.chain = self._scheme.chain(transitions)
        self._lattice = Lattice(self.chain, self.states)
        self._linear, self._transitions = linear, transitions
        self._aspects = self._scheme.aspects()

    @classmethod
    def fit(cls, features: Features, truth: Spans, fields: Sequence[str]) -> Crf:
        likelihood = Likelihood(*informative(features, truth), len(fields))
        counts, caution = likelihood.counts, likelihood.design.caution
        # A common feature can explain much with a small weight, so it pays more for a large one.
        penalty = np.append(_PENALTY * caution, np.full(len(counts) - len(caution), _TRANSITION_PENALTY))
        penalty = (penalty * np.sqrt(counts + 1)).astype(np.float32)
        parameters = minimize(likelihood, 0.2 * counts, penalty, _ITERATIONS, tolerance=3e-3)
        weights, transitions = likelihood.split(_TEMPER * parameters)
        return cls(fields, likelihood.design.linear(weights, _LEAST_WEIGHT), transitions.astype(np.float16))

    def emissions(self, features: Features) -> Array:
        emissions: Array = self._linear.scores(features.evidence) @ self._aspects
        return emissions

    def propose(self, features: Features) -> Spans:
        return self._lattice.plausible_spans(self.emissions(features), features.tokens.lengths)

    def to_bytes(self) -> bytes:
        return pack(fields=self.fields, transitions=self._transitions, **self._linear.to_arrays())

    @classmethod
    def from_bytes(cls, content: bytes) -> Crf:
        with unpacking(content) as arrays:
            fields = arrays["fields"].tolist()
            linear = Linear.from_arrays(arrays, len(TagScheme(len(fields)).aspects()))
            return cls(fields, linear, arrays["transitions"])


class Likelihood:
    """The negative log-likelihood of the true tags, and its gradient."""

    def __init__(self, evidence: Evidence, truth: Spans, fields: int) -> None:
        self._scheme = scheme = TagScheme(fields)
        self._aspects = scheme.aspects()
        path = scheme.path(truth, evidence.lengths)
        self._lengths = evidence.lengths[evidence.lengths > 0]
        targets = self._aspects.T[path]
        is_large = evidence.size > _LARGE
        worth = np.where(path, 1, 1 / 3) if is_large else None
        self.design = Design(evidence, targets, _COMMON[is_large], worth, merged=True)
        self._ties = _ties(scheme)
        previous = np.roll(path, 1)
        previous[starts_of(self._lengths)] = 0
        moves = np.bincount(self._ties[previous, path], minlength=self._ties.max() + 1)
        self.counts = np.concatenate([self.design.totals(targets), moves], dtype=np.float32)
        """How often each parameter is used by the true tags."""
        field, inside = scheme.states.field, scheme.states.field != OUTSIDE
        wrong = (field[:, None] != field) | (inside & ~np.eye(scheme.size, dtype=bool))
        self._margins = (_MARGIN * wrong + _MISS_MARGIN * (inside[:, None] & ~inside)).astype(np.float32)[
            path
        ]

    def split(self, parameters: Array) -> tuple[Array, Array]:
        """The features' weights, and the matrix of transition scores."""
        count = len(self.design.cells)
        return parameters[:count], parameters[count:][self._ties]

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        weights, transitions = self.split(parameters)
        emissions = self.design.scores(weights) @ self._aspects
        emissions += self._margins
        posterior = Lattice(self._scheme.chain(transitions)).posterior(emissions, self._lengths)
        start, moves, _ = posterior.expected_counts
        moves[0] += start
        expected = [
            self.design.totals(posterior.marginals @ self._aspects.T),
            np.bincount(self._ties.ravel(), moves.ravel()),
        ]
        gradient = np.concatenate(expected, dtype=np.float32) - self.counts
        return posterior.log_partition - float(self.counts.astype(float) @ parameters), gradient


def _ties(scheme: TagScheme) -> Array:
    """The parameter of each transition. One field follows another alike whatever their lengths."""
    source = np.where(scheme.closes, 1 + 5 * scheme.owner + scheme.LAST, np.arange(scheme.size))
    target = np.where(scheme.states.opens, 1 + 5 * scheme.owner, np.arange(scheme.size))
    pairs = np.where(scheme.allowed, source[:, None] * scheme.size + target, 0)
    ties: Array = np.unique(pairs, return_inverse=True)[1].reshape(pairs.shape)
    return ties

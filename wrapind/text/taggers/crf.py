"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

Tags do not each have weights of their own. A feature speaks for "in this field", "begins this field" or
"ends this field", and for the same three of any field; a tag's score is the sum of those that are true of
it. So a rare field borrows from the others what a value's edges look like. The likelihood is
taken with a margin against wrong tags (softmax-margin, Gimpel and Smith 2010).

The semi-Markov CRF (Sarawagi and Cohen 2004) adds features of a whole value. Its states count a value's
tokens, so it runs on the same lattice, and a value may be longer than those that the features cover.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import numpy as np

from wrapind.text.arrays import Array, pack, starts_of, unpacking
from wrapind.text.evidence import Evidence
from wrapind.text.features import Features
from wrapind.text.lattice import OUTSIDE, Lattice
from wrapind.text.spans import Spans
from wrapind.text.taggers.linear import Design, Linear, minimize
from wrapind.text.taggers.sampling import informative
from wrapind.text.taggers.scheme import TagScheme
from wrapind.text.taggers.segments import LONGEST, segment_evidence

_PENALTY = 1.0
_TRANSITION_PENALTY = 0.003
_ITERATIONS = 35
_MARGIN, _MISS_MARGIN = 4.0, 2.0
"""By how much the true tag should beat a wrong one; and by how much more where that one says "outside"."""
_TEMPER = 0.5
"""Margins inflate the weights. Scaled back by this, their marginals can be read as probabilities."""
_COMMON = {False: 4, True: 8}
"""A feature seen this often also gets weights against tags; by whether the training set is large."""
_COMMON_SEGMENTS = 16
_PREFIXES = ("", "segment_")
_LEAST_WEIGHT = 0.02
"""Features with no weight of this size are most of a model and next to none of its accuracy."""
_LARGE = 10_000
"""With more training tokens than this, features that are rare and only ever outside are dropped."""


class Crf:
    COUNTED = 1

    def __init__(self, fields: Sequence[str], linears: Sequence[Linear], transitions: Array) -> None:
        """`linears` score the tokens and then, if there are two, the segments."""
        self.fields = list(fields)
        self._scheme = scheme = TagScheme(len(fields), self.COUNTED)
        self.states, self.chain = scheme.states, scheme.chain(transitions[scheme.tag][:, scheme.tag])
        self._lattice = Lattice(self.chain, self.states)
        self._linears, self._transitions = linears, transitions
        self._aspects = scheme.aspects()

    @classmethod
    def fit(cls, features: Features, truth: Spans, fields: Sequence[str]) -> Self:
        evidence, truth = informative(features, truth)
        segments = segment_evidence(features, evidence.rows) if cls.COUNTED > 1 else None
        likelihood = Likelihood(evidence, truth, len(fields), segments)
        counts, designs = likelihood.counts, likelihood.designs
        caution = np.concatenate([design.caution for design in designs])
        # A common feature can explain much with a small weight, so it pays more for a large one.
        penalty = np.append(_PENALTY * caution, np.full(len(counts) - len(caution), _TRANSITION_PENALTY))
        penalty = (penalty * np.sqrt(counts + 1)).astype(np.float32)
        parameters = minimize(likelihood, 0.2 * counts, penalty, _ITERATIONS, tolerance=3e-3)
        weights, transitions = likelihood.split(_TEMPER * parameters)
        linears = [design.linear(own, _LEAST_WEIGHT) for design, own in zip(designs, weights)]
        return cls(fields, linears, transitions.astype(np.float16))

    def emissions(self, features: Features) -> Array:
        emissions: Array = self._linears[0].scores(features.evidence) @ self._aspects
        if self.COUNTED > 1:
            scores = self._linears[1].scores(segment_evidence(features))
            emissions[:, self._scheme.segments] += scores.reshape(len(emissions), len(self._scheme.segments))
        return emissions

    def propose(self, features: Features) -> Spans:
        return self._lattice.plausible_spans(self.emissions(features), features.tokens.lengths)

    def to_bytes(self) -> bytes:
        arrays = {
            prefix + name: array
            for prefix, linear in zip(_PREFIXES, self._linears)
            for name, array in linear.to_arrays().items()
        }
        return pack(fields=self.fields, transitions=self._transitions, **arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with unpacking(content) as arrays:
            fields = arrays["fields"].tolist()
            outputs = [len(TagScheme(len(fields)).aspects())] + [len(fields)] * (cls.COUNTED > 1)
            linears = [Linear.from_arrays(arrays, count, prefix) for count, prefix in zip(outputs, _PREFIXES)]
            return cls(fields, linears, arrays["transitions"])


class SemiCrf(Crf):
    COUNTED = LONGEST


class Likelihood:
    """The negative log-likelihood of the true tags, and its gradient."""

    def __init__(
        self, evidence: Evidence, truth: Spans, fields: int, segments: Evidence | None = None
    ) -> None:
        self._scheme = scheme = TagScheme(fields, LONGEST if segments else 1)
        self._aspects, self._lengths = scheme.aspects(), evidence.lengths[evidence.lengths > 0]
        path, is_large = scheme.path(truth, evidence.lengths), evidence.size > _LARGE
        targets = self._outputs(np.eye(scheme.size, dtype=np.float32)[path])
        worth = np.where(path, 1, 1 / 3) if is_large else None
        self.designs = [Design(evidence, targets[0], _COMMON[is_large], worth, merged=True)]
        if segments:
            self.designs.append(Design(segments, targets[1], _COMMON_SEGMENTS, merged=True))
        self._tag_ties = _ties(TagScheme(fields))
        self._ties = self._tag_ties[scheme.tag][:, scheme.tag]
        previous = np.roll(path, 1)
        previous[starts_of(self._lengths)] = 0
        moves = np.bincount(self._ties[previous, path], minlength=self._ties.max() + 1)
        self.counts = np.concatenate([*map(Design.totals, self.designs, targets), moves], dtype=np.float32)
        """How often each parameter is used by the true tags."""
        field, inside = scheme.states.field, scheme.states.field != OUTSIDE
        wrong = (field[:, None] != field) | (inside & (scheme.tag[:, None] != scheme.tag))
        margins = _MARGIN * wrong + _MISS_MARGIN * (inside[:, None] & ~inside)
        self._margins = margins.astype(np.float32)[path]

    def split(self, parameters: Array) -> tuple[list[Array], Array]:
        """The weights of each design, and the scores of the transitions between tags."""
        *weights, moves = np.split(parameters, np.cumsum([len(design.cells) for design in self.designs]))
        return weights, moves[self._tag_ties]

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        (weights, transitions), scheme = self.split(parameters), self._scheme
        emissions = self.designs[0].scores(weights[0]) @ self._aspects
        emissions += self._margins
        if scheme.counted > 1:
            emissions[:, scheme.segments] += self.designs[1].scores(weights[1]).reshape(len(emissions), -1)
        chain = scheme.chain(transitions[scheme.tag][:, scheme.tag])
        marginals, (start, moves, _), log_partition = Lattice(chain).posterior(emissions, self._lengths)
        moves[0] += start
        expected = [
            *map(Design.totals, self.designs, self._outputs(marginals)),
            np.bincount(self._ties.ravel(), moves.ravel()),
        ]
        gradient = np.concatenate(expected, dtype=np.float32) - self.counts
        return log_partition - float(self.counts.astype(float) @ parameters), gradient

    def _outputs(self, states: Array) -> list[Array]:
        """From the probabilities of the states to those of each design's outputs."""
        outputs = [states @ self._aspects.T]
        if self._scheme.counted > 1:
            outputs.append(states.take(self._scheme.segments, axis=1).reshape(len(states) * LONGEST, -1))
        return outputs


def _ties(scheme: TagScheme) -> Array:
    """The parameter of each transition. One field follows another alike whatever their lengths."""
    source = np.where(scheme.closes, 1 + 5 * scheme.owner + scheme.LAST, np.arange(scheme.size))
    target = np.where(scheme.states.opens, 1 + 5 * scheme.owner, np.arange(scheme.size))
    pairs = np.where(scheme.allowed, source[:, None] * scheme.size + target, 0)
    ties: Array = np.unique(pairs, return_inverse=True)[1].reshape(pairs.shape)
    return ties

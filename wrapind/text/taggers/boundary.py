"""Boundary classification (ELIE: Finn and Kushmerick 2004), for pages and texts alike.

Each field has a classifier for "begins here" and one for "ends here" over a window of tokens; a model of
the field's length pairs them. The second level is trained only near true boundaries, so it answers "given
that a value begins there, where does it end?" and finds the partner of a lone boundary. We use logistic
regression where ELIE has support vector machines, for its probabilities.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from wrapind.errors import WrapindError
from wrapind.text.arrays import Array, pack, ranges, sigmoid, unpacking
from wrapind.text.evidence import Evidence
from wrapind.text.spans import Spans
from wrapind.text.taggers.linear import Design, Linear, regress

Sequences: TypeAlias = Sequence[Sequence[tuple[str, ...]]]
NamedSpans: TypeAlias = Sequence[Sequence[tuple[int, int, str]]]
"""For each sequence: (first token, end token (exclusive), field)."""

_BEGIN, _END, _BEGIN_GIVEN_END, _END_GIVEN_BEGIN = range(4)
_BALANCED_MASS = 10.0
_MEMBER_SHARE = 0.6
"""The share of the weights that one member of an ensemble may use."""
_PLAUSIBLE = 0.03
_LONGEST_KNOWN = 2000


class BoundaryModel:
    def __init__(self, fields: Sequence[str], linear: Linear, sizes: Array, window: int = 0) -> None:
        """`sizes` counts the training spans by field and number of tokens."""
        self.fields = list(fields)
        self.window = window
        self._linear = linear
        self._sizes = sizes
        self._reach = _reach(sizes)
        self._size_fit = _size_fit(sizes, int(self._reach.max()) + 1)

    @classmethod
    def train(
        cls,
        sequences: Sequences,
        spans: NamedSpans,
        *,
        window: int = 4,
        second_level: bool = False,
        ensemble: int = 1,
        balanced: bool = True,
    ) -> BoundaryModel:
        """Learn from tokens that are tuples of feature names.

        `ensemble` classifiers vote, each on a different share of the features. `balanced` gives a few
        examples the weight of all the other tokens, so that look-alikes get middling probabilities.
        """
        evidence = Evidence.of_strings(sequences, window)
        fields = sorted({field for row in spans for _, _, field in row})
        truth = _numbered(evidence, spans, fields)
        model = cls.fit(
            evidence, truth, fields, second_level=second_level, ensemble=ensemble, balanced=balanced
        )
        model.window = window
        return model

    @classmethod
    def fit(
        cls,
        evidence: Evidence,
        truth: Spans,
        fields: Sequence[str],
        *,
        second_level: bool,
        ensemble: int,
        balanced: bool,
        penalty: float = 1.0,
    ) -> BoundaryModel:
        """As `train`, on evidence that is already in arrays."""
        if not len(truth.first):
            raise WrapindError("the boundary classifier needs at least one labelled value")
        size = np.minimum(truth.end - truth.first, _LONGEST_KNOWN)
        sizes = np.zeros((len(fields), size.max() + 1), np.int32)
        np.add.at(sizes, (truth.field, size), 1)
        targets, weights = _examples(evidence.size, truth, _reach(sizes), second_level)
        if balanced:
            for side in (targets, 1 - targets):
                mass = (weights * side).sum(axis=0)
                weights *= 1 + side * (_BALANCED_MASS / np.maximum(mass, 1) - 1)
        design = Design(evidence, targets)
        random = np.random.default_rng(0)
        share = _MEMBER_SHARE if ensemble > 1 else 1.0
        members = [random.random(len(design.cells)) < share for _ in range(ensemble)]
        # The members are linear, so their mean is one classifier and the vote costs nothing later.
        parameters = np.mean([regress(design, targets, weights, penalty, used) for used in members], axis=0)
        return cls(fields, design.linear(parameters), sizes)

    def scores(self, sequences: Sequences, spans: NamedSpans) -> list[list[float]]:
        """The probability of each of the given spans."""
        evidence = Evidence.of_strings(sequences, self.window)
        asked = _numbered(evidence, spans, self.fields)
        found = iter(self._confidence(self._probabilities(evidence), asked).tolist())
        return [[next(found) for _ in row] for row in spans]

    def predict(
        self, sequences: Sequences, threshold: float = 0.5
    ) -> list[list[tuple[int, int, str, float]]]:
        """For each sequence, in order and without overlaps: (first, end, field, confidence)."""
        evidence = Evidence.of_strings(sequences, self.window)
        found: list[list[tuple[int, int, str, float]]] = [[] for _ in sequences]
        for first, end, field, confidence in self.propose(evidence).best(threshold).rows():
            sequence = evidence.sequence[first]
            start = int(evidence.starts[sequence])
            found[sequence].append((first - start, end - start, self.fields[field], confidence))
        return found

    def propose(self, evidence: Evidence) -> Spans:
        """Every span that is plausible at all; they may overlap."""
        chances = self._probabilities(evidence)
        given = _BEGIN_GIVEN_END if chances.shape[1] > 2 else _BEGIN
        parts = []
        for field, reach in enumerate(self._reach):
            begins, lasts = (np.flatnonzero(chances[:, given + side, field] > _PLAUSIBLE) for side in (0, 1))
            low = np.searchsorted(lasts, begins)
            counts = np.searchsorted(lasts, begins + reach) - low
            first, last = np.repeat(begins, counts), lasts[ranges(low, counts)]
            pairs = Spans(first, last + 1, np.full_like(first, field), first)
            pairs = pairs._replace(confidence=self._confidence(chances, pairs))
            together = evidence.sequence[first] == evidence.sequence[last]
            parts.append(pairs.take(together & (pairs.confidence > _PLAUSIBLE)))
        return Spans.joined(parts)

    def _probabilities(self, evidence: Evidence) -> Array:
        """By token, classifier and field."""
        scores = self._linear.scores(evidence)
        return sigmoid(scores).reshape(len(scores), scores.shape[1] // len(self.fields), len(self.fields))

    def _confidence(self, chances: Array, spans: Spans) -> Array:
        at_first, at_last = chances[spans.first, :, spans.field].T, chances[spans.end - 1, :, spans.field].T
        if chances.shape[1] > 2:
            forwards = at_first[_BEGIN] * at_last[_END_GIVEN_BEGIN]
            both = (forwards + at_last[_END] * at_first[_BEGIN_GIVEN_END]) / 2
        else:
            both = np.sqrt(at_first[_BEGIN] * at_last[_END])
        size = np.minimum(spans.end - spans.first, self._size_fit.shape[1] - 1)
        confidence: Array = both * self._size_fit[spans.field, size]
        return confidence

    def to_bytes(self) -> bytes:
        outputs = self._linear.weights.shape[1]
        arrays = self._linear.to_arrays()
        return pack(fields=self.fields, sizes=self._sizes, window=self.window, outputs=outputs, **arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> BoundaryModel:
        with unpacking(content) as arrays:
            linear = Linear.from_arrays(arrays, int(arrays["outputs"]))
            return cls(arrays["fields"].tolist(), linear, arrays["sizes"], int(arrays["window"]))


def _numbered(evidence: Evidence, spans: NamedSpans, fields: Sequence[str]) -> Spans:
    numbers = {field: number for number, field in enumerate(fields)}
    rows = []
    for start, length, row in zip(evidence.starts.tolist(), evidence.lengths.tolist(), spans, strict=True):
        for first, end, field in row:
            if field not in numbers:
                raise WrapindError(f"the boundary classifier has seen no {field!r}; label one")
            if not 0 <= first < end <= length:
                raise WrapindError(f"tokens {first} to {end} are not a span of a sequence of {length}")
            rows.append((start + first, start + end, numbers[field]))
    return Spans.of(rows)


def _reach(sizes: Array) -> Array:
    """For each field, the most tokens that a value may have. A few examples say little about that."""
    longest = np.where(sizes, np.arange(sizes.shape[1]), 0).max(axis=1)
    reach: Array = (longest * (1.25 + 3 / np.maximum(sizes.sum(axis=1), 1))).astype(np.intp) + 3
    return reach


def _size_fit(sizes: Array, limit: int) -> Array:
    """How usual each number of tokens is for each field, from 0 to 1: a flattened kernel estimate."""
    seen = np.flatnonzero(sizes.any(axis=0))
    distance = np.log1p(np.arange(limit + 1)) - np.log1p(seen)[:, None]
    density = np.array([row[seen] @ np.exp(-(distance**2) / (0.2 + 1 / (row.sum() or 1))) for row in sizes])
    fit: Array = (density / np.maximum(density.max(axis=1, keepdims=True), 1e-9) + 1e-3) ** 0.15
    return np.minimum(fit, 1)


def _examples(size: int, truth: Spans, reach: Array, second_level: bool) -> tuple[Array, Array]:
    """What each classifier should say of each token, and whether that token is an example for it."""
    targets = np.zeros((size, 4 if second_level else 2, len(reach)), np.float32)
    targets[truth.first, _BEGIN::2, truth.field] = 1
    targets[truth.end - 1, _END::2, truth.field] = 1
    weights = np.ones_like(targets)
    if second_level:
        weights[:, _BEGIN_GIVEN_END:] = 0
        for first, end, field, _ in truth.rows():
            far = max(reach[field], end - first)
            weights[max(end - far, 0) : end, _BEGIN_GIVEN_END, field] = 1
            weights[first : first + far, _END_GIVEN_BEGIN, field] = 1
    return targets.reshape(size, -1), weights.reshape(size, -1)

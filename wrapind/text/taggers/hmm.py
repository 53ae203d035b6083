"""A hidden Markov model for extraction (Freitag and McCallum 1999; nested as in Borkar et al. 2001).

Each field has inner states for a value's first, middle, last and only token, and states for the tokens just
before and after it. A state emits a lexical class and then a word of that class, with Witten-Bell smoothing,
so a word that was never seen is judged by its class.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array, pack, starts_of, unpacking
from wrapind.text.characters import NEW_LINE
from wrapind.text.evidence import combine
from wrapind.text.features import Features
from wrapind.text.kernels.lookup import KeyIndex
from wrapind.text.lattice import OUTSIDE, Chain, Lattice, States
from wrapind.text.spans import Spans
from wrapind.text.taggers.scheme import TagScheme

_LEAD_IN = 2
"""The tokens before a value that have states of their own."""
_UNSEEN_MOVE = 0.02
_SMALLEST_COUNT = 0.01


class Counts(NamedTuple):
    """How often each symbol (a word in a lexical class) and each move was seen with each state."""

    symbols: Array
    classes: Array
    emitted: Array
    moves: Array
    """With one more row and column, for the start and the end."""

    def __or__(self, other: Counts) -> Counts:
        symbols, classes, emitted = (np.concatenate(pair) for pair in zip(self[:3], other[:3]))
        return _tally(symbols, classes, emitted, self.moves + other.moves)


class Hmm:
    def __init__(self, fields: Sequence[str], counts: Counts) -> None:
        self.fields = list(fields)
        emitted = np.where(counts.emitted < _SMALLEST_COUNT, 0, counts.emitted).astype(np.float32)
        self._counts = counts._replace(emitted=emitted)
        self.states, allowed = _topology(len(fields))
        moves = (counts.moves + _UNSEEN_MOVE) * allowed
        with np.errstate(divide="ignore"):
            scores = np.log(moves / moves.sum(axis=1, keepdims=True)).astype(np.float32)
        self.chain = Chain(scores[-1, :-1], scores[:-1, :-1], scores[:-1, -1])
        self._lattice = Lattice(self.chain, self.states)
        classes, class_of = np.unique(counts.classes, return_inverse=True)
        self._symbols, self._classes = KeyIndex(counts.symbols), KeyIndex(classes)
        self._known, self._unknown = _emission_tables(emitted, class_of, len(classes))

    @classmethod
    def fit(cls, features: Features, truth: Spans, fields: Sequence[str]) -> Hmm:
        """Count along the true paths."""
        lengths = features.tokens.lengths[features.tokens.lengths > 0]
        path, size = _path(truth, lengths, len(fields)), len(_topology(len(fields))[0].field)
        edged = np.insert(path, np.append(starts_of(lengths), len(path)), size)
        moves = np.zeros((size + 1, size + 1))
        np.add.at(moves, (edged[:-1], edged[1:]), 1)
        return cls(fields, _tally(*_observe(features), np.eye(size, dtype=np.float32)[path], moves))

    def reestimated(self, unlabelled: Features, weight: float, rounds: int = 3) -> Hmm:
        """Baum-Welch: this model's counts, plus `weight` times those expected of the unlabelled texts."""
        model, observed = self, _observe(unlabelled)
        for _ in range(rounds):
            posterior = model._lattice.posterior(model.emissions(unlabelled), unlabelled.tokens.lengths)
            moves = np.zeros_like(self._counts.moves)
            moves[-1, :-1], moves[:-1, :-1], moves[:-1, -1] = posterior.expected_counts
            model = Hmm(
                self.fields, self._counts | _tally(*observed, weight * posterior.marginals, weight * moves)
            )
        return model

    def emissions(self, features: Features) -> Array:
        symbols, classes = _observe(features)
        rows = self._symbols.find(symbols)
        emissions: Array = self._unknown.take(self._classes.find(classes), axis=0)
        known = rows < len(self._known)
        emissions[known] = self._known[rows[known]]
        return emissions

    def propose(self, features: Features) -> Spans:
        """Every span that is plausible at all, with its posterior probability."""
        return self._lattice.plausible_spans(self.emissions(features), features.tokens.lengths)

    def to_bytes(self) -> bytes:
        return pack(fields=self.fields, **self._counts._asdict())

    @classmethod
    def from_bytes(cls, content: bytes) -> Hmm:
        with unpacking(content) as arrays:
            return cls(arrays["fields"].tolist(), Counts(*(arrays[name] for name in Counts._fields)))


def _observe(features: Features) -> tuple[Array, Array]:
    """Each token's symbol and lexical class."""
    tokens = features.tokens
    layout = np.minimum(tokens.gap, 1) + (tokens.gap >= NEW_LINE)
    classes = combine(features.form, features.known, features.expression, layout, *features.listed.T)
    if features.grammar:
        classes = combine(classes, features.grammar.keys("pos"))
    return combine(classes, features.lower), classes


def _tally(symbols: Array, classes: Array, emitted: Array, moves: Array) -> Counts:
    distinct, firsts, rows = np.unique(symbols, return_index=True, return_inverse=True)
    totals = np.stack([np.bincount(rows, column) for column in emitted.T], axis=1)
    return Counts(distinct, classes[firsts], totals, moves)


def _emission_tables(emitted: Array, class_of: Array, classes: int) -> tuple[Array, Array]:
    """Log probabilities by state: of each known symbol, and of an unknown one of each class (or of none)."""
    in_class, variety = np.zeros((2, classes + 1, emitted.shape[1]))
    np.add.at(in_class, class_of, emitted)
    np.add.at(variety, class_of, np.minimum(emitted, 1))
    overall = in_class.sum(axis=1, keepdims=True) + 1
    class_variety = np.minimum(in_class, 1).sum(axis=0) + 1
    # Rare classes share out what a state holds back more evenly than they occur.
    prior = np.sqrt(overall) / np.sqrt(overall).sum()
    of_class = (in_class + class_variety * prior) / (in_class.sum(axis=0) + class_variety)
    words = np.bincount(class_of, minlength=classes + 1)[:, None] + 1
    per_count = of_class / (in_class + variety + 1)
    held_back = per_count * (variety + 1) / (overall + words)
    known = emitted * per_count[class_of] + (emitted.sum(axis=1, keepdims=True) + 1) * held_back[class_of]
    return np.log(known, dtype=np.float32), np.log(held_back, dtype=np.float32)


def _topology(fields: int) -> tuple[States, Array]:
    """The tag scheme's states and then each field's lead-in states; and the moves that they allow."""
    scheme = TagScheme(fields)
    extra = _LEAD_IN * fields
    states = States(
        np.append(scheme.states.field, [OUTSIDE] * extra), np.append(scheme.states.opens, [False] * extra)
    )
    allowed = np.zeros((scheme.size + extra + 1,) * 2, bool)
    allowed[: scheme.size, : scheme.size] = scheme.allowed
    allowed[-1, : scheme.size] = scheme.allowed[0]
    allowed[: scheme.size, -1] = scheme.may_end
    from_outside = np.append(np.flatnonzero(scheme.states.field == OUTSIDE), -1)
    allowed[from_outside, scheme.size : -1] = True
    for field in range(fields):
        nearest = scheme.size + _LEAD_IN * field
        allowed[nearest, :-1] = states.opens & (states.field == field)
        allowed[nearest + np.arange(1, _LEAD_IN), nearest + np.arange(_LEAD_IN - 1)] = True
    return states, allowed


def _path(truth: Spans, lengths: Array, fields: int) -> Array:
    scheme = TagScheme(fields)
    path = scheme.path(truth, lengths)
    tokens, states = truth.first, scheme.size + _LEAD_IN * truth.field
    for distance in range(_LEAD_IN):
        free = ~np.isin(tokens, starts_of(lengths)) & (path[tokens - 1] == 0)
        tokens, states = tokens[free] - 1, states[free]
        path[tokens] = states + distance
    return path

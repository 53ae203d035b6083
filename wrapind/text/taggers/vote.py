"""Several models' opinions of each span, and what the rest of the text says of it, as one probability."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.characters import SIGN
from wrapind.text.evidence import combine
from wrapind.text.features import Features
from wrapind.text.kernels.lookup import run_keys
from wrapind.text.spans import Spans

_DOUBT = 0.02
"""No model is believed to be surer than this of anything."""


def pooled(proposals: Sequence[Spans]) -> tuple[Spans, Array]:
    """Every proposed span with its mean confidence, and each model's log-odds for it in a column."""
    spans = Spans.joined(proposals)
    _, firsts, rows = np.unique(combine(*spans[:3]), return_index=True, return_inverse=True)
    chances = np.zeros((len(firsts), len(proposals)))
    chances[rows, np.repeat(range(len(proposals)), [len(part.first) for part in proposals])] = (
        spans.confidence
    )
    opinions = np.log((chances + _DOUBT) / (1 - np.minimum(chances, 1) + _DOUBT))
    return spans.take(firsts)._replace(confidence=chances.mean(axis=1)), opinions


def circumstances(features: Features, spans: Spans) -> Array:
    """A column for each term of `rules.text.Vote`, in its order."""
    first, end, field, confidence = spans
    sizes = end - first
    inside = ranges(first, sizes)
    document = features.tokens.document[first]
    words = combine(run_keys(features.lower[inside], sizes), document, field)
    echo = _sums(words, confidence, words) - confidence

    def spread(column: Array) -> Array:
        return np.repeat(column, sizes)

    def covering(key: Array, wanted: Array) -> Array:
        """The summed confidence of the spans that hold a token with the wanted key."""
        return _sums(key, spread(confidence), wanted)

    last = np.maximum.reduceat(
        np.where(features.kind[inside] > SIGN, inside, spread(first)), starts_of(sizes)
    )
    word_in, word = combine(features.lower[inside], spread(document)), combine(features.lower[last], document)
    this_field = covering(combine(word_in, spread(field)), combine(word, field))
    here = covering(inside, last)
    partial_echo = this_field - covering(combine(inside, spread(field)), combine(last, field))
    rival = covering(word_in, word) - here - partial_echo
    kind = combine(document, field)
    crowding = _sums(kind, confidence, kind) - this_field
    overlap = np.maximum(here, covering(inside, first)) - confidence
    terms = np.stack([np.ones(len(first)), echo, partial_echo, rival, crowding, overlap], axis=1)
    bounded: Array = np.clip(terms, 0, 1)
    return bounded


def _sums(keys: Array, amounts: Array, wanted: Array) -> Array:
    """The sum of the amounts under each wanted key; every one of them is among `keys`."""
    distinct, rows = np.unique(keys, return_inverse=True)
    sums: Array = np.bincount(rows, amounts)[np.searchsorted(distinct, wanted)]
    return sums

"""The semi-Markov CRF's features of a whole value: a row for each token and each length that ends there."""

from __future__ import annotations

import numpy as np

from wrapind.text.arrays import Array
from wrapind.text.characters import NEW_LINE
from wrapind.text.evidence import ABSENT, Channel, Evidence, combine, keys_of, table
from wrapind.text.features import Features

LONGEST = 8
"""Tokens. A longer value is judged token by token, as in the plain CRF."""
_VALUE = Channel("value", caution=0.3)


def segment_evidence(features: Features, tokens: Array | slice = slice(None)) -> Evidence:
    """Of the segments that end at these tokens."""
    near, form, lower, gap = features.order.shifted, features.form, features.lower, features.tokens.gap
    after, gap_after, word_after = near(form, 1), near(gap, 1), near(lower, 1)
    words = shape = outline = classes = breaks = np.zeros(len(form), np.int64)
    rows = []
    for size in range(1, LONGEST + 1):
        first, word, gap_before = (near(column, 1 - size) for column in (form, lower, gap))
        before, word_before = near(form, -size), near(lower, -size)
        words, shape = combine(words, word), combine(shape, first)
        # The outline is the shape without repeats, so that names of two words and of three are alike.
        outline = np.where(
            (first == near(form, 2 - size)) & (size > 1), outline.astype(np.uint64), combine(outline, first)
        )
        classes = classes | 1 << near(features.known, 1 - size)
        parts = [
            (np.full_like(form, size), breaks),
            (words,),
            (shape,),
            (outline,),
            (outline, before, after),
            (outline, gap_before, gap_after),
            (word_before, outline),
            (outline, word_after),
            (word_before, word_after),
            (word, form, after),
            (before, first, lower),
            (classes, breaks),
        ]
        columns = [combine(*(part[tokens] for part in own), number) for number, own in enumerate(parts)]
        for name, listed in zip(keys_of(features.word_lists), features.entry_sizes.T):
            columns.append(np.where(listed[tokens] >> size & 1, combine(name[None], 1), np.uint64(ABSENT)))
        rows.append(np.stack(columns, axis=1))
        breaks = np.minimum(breaks + (gap_before >= NEW_LINE), 2)
    keys = np.stack(rows, axis=1).reshape(-1, len(columns))
    return Evidence(np.array([len(keys)]), [table(_VALUE, keys)])

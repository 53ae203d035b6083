"""From the shared features to the tensors of the network, in pieces of a size that it reads well."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.characters import NEW_LINE, UPPER
from wrapind.text.evidence import ABSENT, Evidence
from wrapind.text.features import Features
from wrapind.text.kernels.lookup import KeyIndex
from wrapind.text.taggers.neural.network import CHARACTER_CODES, Inputs

_PIECE = 96
_LETTERS = 14
_CHANNELS = (
    "spelling",
    "word",
    "leftwards",
    "rightwards",
    "place",
    "name",
    "mentions",
    "lists",
    "speech",
    "syntax",
    "wordnet",
)


def _columns(features: Features) -> Iterator[Array]:
    tables = [table for table in features.evidence.tables if table.channel.name in _CHANNELS]
    for keys, kinds, _ in Evidence(features.tokens.lengths, tables).views():
        yield from (column[kinds] for column in keys.T)


def vocabulary(features: Features) -> Array:
    """The sorted keys of the features that occur more than once."""
    counted = (np.unique(column, return_counts=True) for column in _columns(features))
    return np.unique(np.concatenate([keys[(counts > 1) & (keys != ABSENT)] for keys, counts in counted]))


class Sheet:
    """A batch of texts, ready for the network. No piece starts at a token that is `uncut`."""

    def __init__(self, features: Features, index: KeyIndex, uncut: Array | None = None) -> None:
        self.tokens = tokens = features.tokens
        self._features = np.stack([index.find(column).astype(np.int32) for column in _columns(features)], 1)
        # A long word keeps its two ends.
        sizes, place = tokens.word_sizes[:, None], np.arange(_LETTERS)
        letter = (
            tokens.word_starts[:, None] + place + np.maximum(sizes - _LETTERS, 0) * (2 * place >= _LETTERS)
        )
        codes = 2 * tokens.letters.astype(np.int64) + (tokens.letter_kinds == UPPER)
        self._spellings = (1 + codes.take(letter, mode="clip") % (CHARACTER_CODES - 1)) * (place < sizes)
        merit = np.minimum(tokens.gap, 1) + (tokens.gap >= NEW_LINE) + 2.0 * tokens.opens_sentence
        self.lengths = _pieces(tokens.lengths, merit if uncut is None else np.where(uncut, -1, merit))
        self.starts = starts_of(self.lengths)

    def rows(self, pieces: list[int]) -> Array:
        return ranges(self.starts[pieces], self.lengths[pieces])

    def texts(self, pieces: list[int]) -> list[str]:
        tokens, firsts = self.tokens, self.starts[pieces]
        places = zip(
            tokens.document[firsts], tokens.start[firsts], tokens.end[firsts + self.lengths[pieces] - 1]
        )
        return [tokens.texts[document][start:end] for document, start, end in places]

    def inputs(self, pieces: list[int], vectors: Tensor | None, device: torch.device) -> Inputs:
        """`vectors` are those of these pieces' tokens."""
        rows = self.rows(pieces)
        distinct, words = np.unique(self.tokens.word[rows], return_inverse=True)
        arrays = self.lengths[pieces], self._features[rows], self._spellings[distinct], words
        lengths, features, spellings, word = (torch.as_tensor(array, device=device) for array in arrays)
        return Inputs(
            lengths, features, spellings, word, None if vectors is None else vectors.to(device).float()
        )


def _pieces(lengths: Array, merit: Array) -> Array:
    """Each text is cut before the token of most merit in the latter part of each stretch."""
    ends, allowed = [], np.append(np.flatnonzero(merit >= 0), len(merit))
    for start, end in zip(starts_of(lengths).tolist(), np.cumsum(lengths).tolist()):
        while end - start > _PIECE:
            start += _PIECE - int(merit[start + _PIECE : start + _PIECE // 3 : -1].argmax())
            start = int(allowed[np.searchsorted(allowed, start)])
            ends.append(start)
        ends.append(end)
    return np.diff(np.unique([0, *ends]))

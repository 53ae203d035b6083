"""The one tokenizer: runs of letters, runs of digits and single signs, with offsets and sentence starts.

It works on the code points of a whole batch at once, and keeps what it learns of a word's spelling once
for each distinct word.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.evidence import combine, grouped

SPACE, MARK, SIGN, IDEOGRAPH, DIGIT, LOWER, UPPER = range(7)
"""The kinds of character. Letters of scripts that have no case count as LOWER."""
JOINED, SPACED, WIDE, NEW_LINE, INDENTED, PARAGRAPH, FIRST = range(7)
"""The kinds of gap before a token."""

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_FULL_STOPS = [ord(sign) for sign in ".!?…؟।"]
_WIDE_STOPS = [ord(sign) for sign in "。！？"]
_FOLDED = dict(zip("‘’“”–—", "''\"\"--"))


@lru_cache(maxsize=2**16)
def _character(code: int) -> tuple[int, int]:
    """A character's kind, and its code point once case and typography are folded."""
    character = chr(code)
    folded = ord(_FOLDED.get(character, character.lower()[0]))
    if character.isspace() or character in "\u200b\ufeff":
        return SPACE, folded
    if character.isdecimal():
        return DIGIT, ord("0") + int(character)
    if unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return MARK, folded
    if not character.isalpha():
        return SIGN, folded
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return IDEOGRAPH, folded
    return UPPER if character.istitle() else LOWER, folded


def _classify(codes: Array) -> tuple[Array, Array]:
    present = np.append(np.arange(128), np.unique(codes[codes >= 128]))
    kinds, folded = np.zeros(present[-1] + 1, np.uint8), np.zeros(present[-1] + 1, np.uint32)
    kinds[present], folded[present] = zip(*map(_character, present.tolist()))
    return kinds.take(codes), folded


def run_keys(values: Array, lengths: Array) -> Array:
    """A key for each run of values, when runs of these lengths (none empty) are laid end to end."""
    starts = starts_of(lengths)
    places = np.arange(len(values)) - np.repeat(starts, lengths)
    factors = combine(np.arange(lengths.max(initial=0)), 1, 1) | np.uint64(1)
    return combine(np.add.reduceat(values * factors.take(places), starts), lengths)


class Tokens:
    """The tokens of several texts, end to end. `start` and `end` count characters within each text."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        joined = "\n".join(["", *texts, ""])
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        kinds, folded = _classify(codes)
        starts, ends = _edges(kinds)
        origins = starts_of(np.array([len(text) + 1 for text in texts], np.intp)) + 1
        firsts = np.searchsorted(starts, origins)
        self.lengths = np.diff(firsts, append=len(starts))
        """The number of tokens in each text."""
        self.document = np.repeat(np.arange(len(texts)), self.lengths)
        self.start, self.end = starts - origins[self.document], ends - origins[self.document]
        self.gap = _gaps(codes, starts, ends)
        self.gap[firsts[self.lengths > 0]] = FIRST

        sizes = ends - starts
        self.word, sample = grouped(run_keys(codes[kinds != SPACE], sizes))
        self.word_sizes = sizes[sample]
        """`word` is each token's index among the distinct words; the rest is by distinct word."""
        self.word_starts = starts_of(self.word_sizes)
        letters = ranges(starts[sample], self.word_sizes)
        self.letters, self.letter_kinds = folded[codes[letters]], kinds[letters]
        self.lower = run_keys(self.letters, self.word_sizes)
        self.initial, self.initial_kind = self.letters[self.word_starts], self.letter_kinds[self.word_starts]

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def opens_sentence(self) -> Array:
        """True at each sentence's first token. The stop after an initial or a short title ends none."""
        kind = self.initial_kind[self.word]
        short = ((self.word_sizes <= 2) & (self.initial_kind == UPPER))[self.word]
        stop = np.isin(self.initial, _FULL_STOPS)[self.word] & ~(np.roll(short, 1) & (self.gap == JOINED))
        opens: Array = np.roll(stop, 1) & (self.gap > JOINED) & ((kind != LOWER) | (self.gap >= NEW_LINE))
        opens |= np.roll(np.isin(self.initial, _WIDE_STOPS)[self.word], 1) | (self.gap >= PARAGRAPH)
        return opens

    def covering(self, text: int, places: Sequence[Sequence[Any]]) -> list[tuple[int, int]]:
        """The first and end token of each (start, end, ...) of characters in one of the texts."""
        own = slice(*np.searchsorted(self.document, [text, text + 1]))
        first = np.searchsorted(self.end[own], [place[0] for place in places], "right") + own.start
        end = np.searchsorted(self.start[own], [place[1] for place in places]) + own.start
        return list(zip(first.tolist(), end.tolist()))

    def strings(self) -> list[str]:
        places = zip(self.document.tolist(), self.start.tolist(), self.end.tolist())
        return [self.texts[document][start:end] for document, start, end in places]


def _edges(kinds: Array) -> tuple[Array, Array]:
    """Where tokens start and end. A combining mark stays with the character before it."""
    group = np.minimum(kinds, LOWER)
    marks = np.flatnonzero(kinds == MARK)
    if len(marks):
        bases = np.maximum.accumulate(np.where(kinds == MARK, 0, np.arange(len(kinds))))[marks]
        group[marks] = np.maximum(group[bases], MARK)
    breaks = (group[1:] != group[:-1]) | (kinds[1:] == SIGN) | (kinds[1:] == IDEOGRAPH)
    solid = kinds != SPACE
    return np.flatnonzero(breaks & solid[1:]) + 1, np.flatnonzero(breaks & solid[:-1]) + 1


def _gaps(codes: Array, starts: Array, ends: Array) -> Array:
    before = codes[starts - 1]
    breaks = np.bincount(np.searchsorted(starts, np.flatnonzero(codes == 10)), minlength=len(starts) + 1)[:-1]
    gap: Array = np.clip(starts - np.roll(ends, 1), JOINED, WIDE).astype(np.uint8)
    gap[before == 9] = WIDE
    gap[breaks == 1] = INDENTED
    gap[before == 10] = NEW_LINE
    gap[breaks > 1] = PARAGRAPH
    return gap

"""Tokens with their lexical classes: forms, known words, expressions and the user's word lists."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from wrapind.rules.text import Language
from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.evidence import Evidence, combine, keys_of
from wrapind.text.grammar import Grammar
from wrapind.text.kernels.scan import Classes, Lexicon
from wrapind.text.lexicon import WORD_CLASSES
from wrapind.text.tokens import Column, Tokens

# Each token has a one-letter form, so that expressions are found by a search over tokens, not characters:
# signs stand for themselves; d and n are short and long numbers, y a year; I is an initial, C a capitalised
# word, U one in capitals, l any other word; the classes below have letters of their own.
_CLASS_FORMS = {"month": "M", "weekday": "W", "meridiem": "P", "hour": "H", "currency": "$", "scale": "K"}
_EXPRESSIONS = re.compile(
    rb"(?P<time>d(?:[:.]d){1,2}(?:P|[iI]\.[iI]\.?)|d:d(?::d)?|d(?:P|[iI]\.[iI]\.)|d?H)"
    rb"|(?P<date>(?:W,?)?(?:M\.?d(?:,?y)?|M\.?,?y|d-M-[dy]|dM(?:,?y)?|[dy][-/]d[-/][dy]))"
    rb"|(?P<amount>\$[dny](?:[.,][dn])*K?)"
    rb"|(?P<range>[dny]--?[dny](?!:))"
)


class Words:
    """Arrays with an entry for each token."""

    lower = Column(kind=np.uint64)
    """The key of the word, whatever its case."""
    form = Column()
    kind = Column()
    """That of its first character."""
    known = Column()
    """0, or the number of its class of known words."""
    expression = Column()
    """0, or four times the kind of expression that it is in (a time, a date...), plus 1 if it is first there
    and 2 if it is last."""

    def __init__(
        self,
        texts: Sequence[str],
        word_lists: Mapping[str, Sequence[str]] | None = None,
        language: Language = Language(),  # noqa: B008 - it is immutable
    ) -> None:
        self.tokens = tokens = Tokens(texts)
        self.language, self.grammar = language, Grammar(tokens, language.spacy) if language.spacy else None
        self.word_lists = word_lists or {}
        self.kernel = Classes(tokens.kernel, _lexicon())

    @cached_property
    def order(self) -> Evidence:
        return Evidence(self.tokens.lengths)

    @cached_property
    def listed(self) -> Array:
        """A column for each of the user's word lists: 0, or the list and the token's place in the entry."""
        marks = np.zeros((len(self.tokens), len(self.word_lists)), np.uint64)
        for number, (name, found) in enumerate(zip(self.word_lists, self._entries)):
            place = np.zeros(len(self.tokens), np.intp)
            for size, first in found.items():
                longer = _marked(len(place), first, first + size, np.ones_like(first))
                place = np.where(longer, longer, place)
            marks[:, number] = combine(place, keys_of([name])) * (place > 0)
        return marks

    @cached_property
    def entry_sizes(self) -> Array:
        """A column for each word list: a bit for the number of tokens of each entry that ends here."""
        sizes = np.zeros((len(self.tokens), len(self.word_lists)), np.int64)
        for number, found in enumerate(self._entries):
            for size, first in found.items():
                sizes[first + size - 1, number] |= 1 << min(size, 62)
        return sizes

    @cached_property
    def _entries(self) -> list[dict[int, Array]]:
        """For each word list, and each number of tokens, where its entries start."""
        found: list[dict[int, Array]] = [{} for _ in self.word_lists]
        for own, entries in zip(found, self.word_lists.values()):
            for size, keys in _entry_keys(tuple(entries)).items():
                phrases = combine(*(self.order.shifted(self.lower, offset) for offset in range(size)))
                own[size] = np.flatnonzero(keys[np.searchsorted(keys, phrases) % len(keys)] == phrases)
        return found


@cache
def _lexicon() -> Lexicon:
    tokens = Tokens(list(WORD_CLASSES.values()))
    keys, firsts = np.unique(tokens.lower[tokens.word], return_index=True)
    forms = bytes([0, *(ord(_CLASS_FORMS.get(name, "\0")) for name in WORD_CLASSES)])
    return Lexicon(keys, (tokens.document[firsts] + 1).tolist(), forms, _EXPRESSIONS.match)


def _marked(size: int, first: Array, end: Array, kind: Array) -> Array:
    """0 outside the spans; inside, four times the kind, plus 1 at the first token and 2 at the last."""
    marks = np.zeros(size, np.intp)
    marks[ranges(first, end - first)] = np.repeat(4 * kind, end - first)
    marks[first] |= 1
    marks[end - 1] |= 2
    return marks


@lru_cache(maxsize=64)
def _entry_keys(entries: tuple[str, ...]) -> dict[int, Array]:
    """The sorted keys of a word list's entries, by their number of tokens, shortest first."""
    tokens = Tokens(entries)
    lower, starts = tokens.lower[tokens.word], starts_of(tokens.lengths)
    return {
        size: np.unique(combine(*(lower[starts[tokens.lengths == size] + offset] for offset in range(size))))
        for size in np.unique(tokens.lengths[tokens.lengths > 0]).tolist()
    }

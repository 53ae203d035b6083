"""Tokens with their lexical classes: forms, known words, expressions and the user's word lists."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.evidence import Evidence, combine, keys_of
from wrapind.text.grammar import Grammar
from wrapind.text.lexicon import WORD_CLASSES
from wrapind.text.tokens import DIGIT, LOWER, SIGN, UPPER, Tokens

# Each token has a one-letter form, so that expressions are found by a search over tokens, not characters:
# signs stand for themselves; d and n are short and long numbers, y a year; I is an initial, C a capitalised
# word, U one in capitals, l any other word; the classes below have letters of their own.
_CLASS_FORMS = {"month": "M", "weekday": "W", "meridiem": "P", "hour": "H", "currency": "$", "scale": "K"}
_EXPRESSIONS = re.compile(
    r"(?=[dyMWH$n])(?:"
    r"(?P<time>d(?:[:.]d){1,2}(?:P|[iI]\.[iI]\.?)|d:d(?::d)?|d(?:P|[iI]\.[iI]\.)|d?H)"
    r"|(?P<date>(?:W,?)?(?:M\.?d(?:,?y)?|M\.?,?y|d-M-[dy]|dM(?:,?y)?|[dy][-/]d[-/][dy]))"
    r"|(?P<amount>\$[dny](?:[.,][dn])*K?)"
    r"|(?P<range>[dny]--?[dny](?!:)))"
)


class Words:
    """Arrays with an entry for each token; those named `word_...` have one for each distinct word."""

    def __init__(
        self,
        texts: Sequence[str],
        word_lists: Mapping[str, Sequence[str]] | None = None,
        spacy: str | None = None,
    ) -> None:
        self.tokens = tokens = Tokens(texts)
        self.grammar = Grammar(tokens, spacy) if spacy else None
        self.word_lists = word_lists or {}
        self.order = Evidence(tokens.lengths)
        keys, classes = _known_words()
        rows = np.searchsorted(keys, tokens.lower) % len(keys)
        self.word_class = np.where(keys[rows] == tokens.lower, classes[rows], 0)
        self.word_form = self._forms()
        self.lower, self.form = tokens.lower[tokens.word], self.word_form[tokens.word]
        self.kind, self.known = tokens.initial_kind[tokens.word], self.word_class[tokens.word]

    def _forms(self) -> Array:
        tokens = self.tokens
        sizes, kind = tokens.word_sizes, tokens.initial_kind
        final = tokens.letter_kinds[tokens.word_starts + sizes - 1]
        year = (sizes == 4) & np.isin(tokens.initial, [ord("1"), ord("2")])
        year &= np.isin(tokens.letters.take(tokens.word_starts + 1, mode="clip"), [*b"089"])
        cases = {
            "d": (kind == DIGIT) & (sizes <= 2),
            "y": (kind == DIGIT) & year,
            "n": kind == DIGIT,
            "I": (kind == UPPER) & (sizes == 1),
            "U": (kind == UPPER) & (final == UPPER),
            "C": kind == UPPER,
            "i": (kind == LOWER) & (sizes == 1),
            "l": kind > SIGN,
            "~": tokens.initial > 126,
        }
        forms = np.select(list(cases.values()), list(map(ord, cases)), tokens.initial.astype(int))
        by_class = np.array([0, *(ord(_CLASS_FORMS.get(name, "\0")) for name in WORD_CLASSES)])
        return np.where(by_class[self.word_class], by_class[self.word_class], forms).astype(np.uint8)

    @cached_property
    def expression(self) -> Array:
        """0, or the kind of expression that a token is in (a time, a date...) and its place there."""
        found = [
            (*match.span(), match.lastindex) for match in _EXPRESSIONS.finditer(self.form.tobytes().decode())
        ]
        first, end, kind = np.array(found, np.intp).reshape(-1, 3).T
        whole = self.tokens.document[first] == self.tokens.document[end - 1]
        return _marked(len(self.tokens), first[whole], end[whole], kind[whole])

    @cached_property
    def listed(self) -> Array:
        """A column for each of the user's word lists: 0, or the list and the token's place in the entry."""
        marks = np.zeros((len(self.tokens), len(self.word_lists)), np.uint64)
        for column, (name, entries) in enumerate(self.word_lists.items()):
            place = np.zeros(len(self.tokens), np.intp)
            for size, keys in _entry_keys(tuple(entries)).items():
                phrases = combine(*(self.order.shifted(self.lower, offset) for offset in range(size)))
                first = np.flatnonzero(keys[np.searchsorted(keys, phrases) % len(keys)] == phrases)
                longer = _marked(len(place), first, first + size, np.ones_like(first))
                place = np.where(longer, longer, place)
            marks[:, column] = combine(place, keys_of([name])) * (place > 0)
        return marks


@cache
def _known_words() -> tuple[Array, Array]:
    """The sorted keys of the built-in words, and the number of each one's class, from 1."""
    tokens = Tokens(list(WORD_CLASSES.values()))
    keys, firsts = np.unique(tokens.lower[tokens.word], return_index=True)
    return keys, tokens.document[firsts] + 1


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

"""Where each word and class of the pattern notation lies in the training texts, counted in tokens.

The pattern learners try many thousands of patterns on this index. Those that they keep are then run by the
real matcher, which has the last word.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from wrapind.text.arrays import Array, starts_of
from wrapind.text.characters import FIRST, NEW_LINE
from wrapind.text.evidence import distinct
from wrapind.text.language.lexicons import shared_kind
from wrapind.text.language.terms import GRAMMAR, SOURCES, TERM, outermost, terms_in
from wrapind.text.learning.examples import Example, token_spans
from wrapind.text.matching.classes import LINE_END, LINE_START, MOST_REPEATS, Classes
from wrapind.text.tokens import Tokens

START = "Start"
NOWHERE = -1
LONG_CLASSES = ("Line", "Clause", "Sentence")
_UNUSED = (START, "End", "Token", "Money")
_BETWEEN = "\n\0\n"
_MOST_OF_AN_ASPECT = 40
_TAG = regex.compile(r"<(/?[A-Za-z][A-Za-z0-9]*+)(?:\s[^<>]*+)?/?>")


class Item(NamedTuple):
    """One of several terms, which are classes (`Name`), tags (`<br>`) or tokens in lower case."""

    terms: tuple[str, ...]
    repeat: str = ""

    def __str__(self) -> str:
        return "|".join(self.terms) + self.repeat


class Terms:
    """Places are token numbers through all the texts; `NOWHERE` is the end of a match that failed."""

    def __init__(self, examples: Sequence[Example], fields: Sequence[str], classes: Classes) -> None:
        self.tokens = tokens = Tokens([example.text for example in examples])
        self.words = [word.lower() for word in tokens.strings()]
        vocabulary, numbers = distinct(self.words)
        self._numbers = {word: number for number, word in enumerate(vocabulary)}
        # Two more entries let the place after the last token, and NOWHERE, be looked up like any other.
        self._word = np.append(numbers, [NOWHERE] * 2)
        self.document = np.append(tokens.document, [NOWHERE] * 2)
        self.gap = np.append(tokens.gap, [FIRST] * 2)
        self.everywhere = np.arange(len(tokens))
        self.truth, self.origins = token_spans(tokens, examples, fields)

        joined = _BETWEEN.join(tokens.texts)
        origins = starts_of(np.array([len(text) + len(_BETWEEN) for text in tokens.texts]))[tokens.document]
        self._place = np.full((2, len(joined) + 1), NOWHERE, np.int32)
        self._place[0, origins + tokens.start] = self.everywhere
        self._place[1, origins + tokens.end] = self.everywhere + 1
        self._ends: dict[str, Array] = {}
        self._starts: dict[str, Array] = {}
        for name, source in classes.named.items():
            if name not in _UNUSED:
                found = regex.finditer(rf"(?isV0)(?=\S)(?:{source})", joined, overlapped=True)
                self._index(name, [match.span() for match in found])
        tags: dict[str, list[tuple[int, int]]] = {}
        for tag in _TAG.finditer(joined):
            tags.setdefault(f"<{tag[1].lower()}>", []).append(tag.span())
        for name, places in tags.items():
            if len(places) > 1:
                self._index(name, places)
        self.language = language = classes.language
        self._unindexed: dict[str, list[tuple[int, int]]] = {}
        for source in (*[GRAMMAR] * bool(language.spacy), *language.knowledge):
            self._index_language(source)

    def _index_language(self, source: str) -> None:
        """Of the many terms of an aspect, only those that are commonest in and around the values."""
        places: dict[str, list[tuple[int, int]]] = {}
        origin = 0
        for text, found in zip(self.tokens.texts, terms_in(self.tokens.texts, source, self.language.spacy)):
            for term, start, end in found:
                places.setdefault(term, []).append((origin + start, origin + end))
            origin += len(text) + len(_BETWEEN)
        places = {term: list(outermost(own)) for term, own in places.items() if TERM.fullmatch(term)}
        near = np.zeros(len(self._word), bool)
        near[np.clip(np.add.outer(self.truth.first, range(-3, 1)), 0, None)] = True
        near[np.clip(np.add.outer(self.truth.end, range(3)), 0, len(self.tokens) - 1)] = True
        uses = {term: near[self._place[0, [start for start, _ in own]]].sum() for term, own in places.items()}
        for aspect in SOURCES:
            terms = [term for term in uses if term.startswith(aspect) and uses[term] > 1]
            for term in sorted(terms, key=lambda term: -uses[term])[:_MOST_OF_AN_ASPECT]:
                self._index(term, places.pop(term))
        self._unindexed |= places

    def shared_kind(self, one: str, other: str) -> str | None:
        """The term for WordNet's narrowest class of both words, where the learners draw on WordNet."""
        term = f"kind:{shared_kind(one, other)}" if "wordnet" in self.language.knowledge else ""
        if term in self._unindexed:
            self._index(term, self._unindexed.pop(term))
        return term if term in self._ends else None

    def _index(self, term: str, places: list[tuple[int, int]]) -> None:
        start, end = np.array(places, np.intp).reshape(-1, 2).T
        first, after = self._place[0, start], self._place[1, end]
        whole = (first >= 0) & (after >= 0) & (self.document[first] == self.document[after - 1])
        if whole.any():
            self._ends[term], self._starts[term] = np.full((2, len(self._word)), NOWHERE, np.int32)
            self._ends[term][first[whole]] = after[whole]
            self._starts[term][after[whole][::-1]] = first[whole][::-1]

    def is_literal(self, term: str) -> bool:
        return term in self._numbers and term not in self._ends

    def after(self, item: Item, places: Array) -> Array:
        """Where the item ends, if it starts at each place."""
        ends = self._step(item.terms, places, forwards=True)
        if item.repeat == "?":
            return np.where(ends >= 0, ends, places)
        going = np.flatnonzero(ends >= 0) if item.repeat else ends[:0]
        for _ in range(MOST_REPEATS - 1):
            if not len(going):
                break
            further = self._step(item.terms, ends[going], forwards=True)
            fits = (further >= 0) & (self.gap[ends[going]] < NEW_LINE)
            going = going[fits]
            ends[going] = further[fits]
        return ends

    def before(self, item: Item, places: Array) -> Array:
        """Where the item starts, if it ends at each place."""
        return self._step(item.terms, places, forwards=False)

    def _step(self, terms: tuple[str, ...], places: Array, forwards: bool) -> Array:
        term = terms[0]
        if term in self._ends:
            found = (self._ends if forwards else self._starts)[term].take(places)
        elif term[1:] and "&" in term:  # only fillers have these, and they are read forwards
            own, condition = (self._ends[part].take(places) for part in term.split("&"))
            found = np.where(condition >= 0, own, NOWHERE)
        elif term in (START, LINE_START, LINE_END):
            found = np.where(self.gap.take(places) >= (FIRST if term == START else NEW_LINE), places, NOWHERE)
        else:
            fits = self._word.take(places - (not forwards)) == self._numbers[term]
            found = np.where(fits, places + (1 if forwards else -1), NOWHERE)
        return np.where(found >= 0, found, self._step(terms[1:], places, forwards)) if terms[1:] else found

    def starting(self, place: int) -> dict[str, int]:
        """The terms that start at a place, with their ends; the token itself comes last."""
        found = {term: int(ends[place]) for term, ends in self._ends.items() if ends[place] >= 0}
        return found | {self.words[place]: place + 1}

    def ending(self, place: int) -> dict[str, int]:
        found = {term: int(starts[place]) for term, starts in self._starts.items() if starts[place] >= 0}
        return found | {self.words[place - 1]: place - 1}

"""Which name a pronoun stands for.

For he and she, the names nearby are ranked by a log-linear model (Denis and Baldridge 2008), whose weights
benchmarks/text_pronouns.py fits to GAP's development set. `it` goes by subjects and objects.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from wrapind.rules.text import Coreference
from wrapind.text.arrays import Array, unpacking
from wrapind.text.evidence import Evidence
from wrapind.text.grammar import Word
from wrapind.text.language.lexicons import given_names
from wrapind.text.language.roles import Tree
from wrapind.text.taggers.linear import Linear

SEXES = {**dict.fromkeys(("he", "him", "his"), "he"), **dict.fromkeys(("she", "her", "hers"), "she")}
_TITLES = {
    **dict.fromkeys(
        ("mr", "sir", "lord", "king", "prince", "duke", "father", "brother", "son", "husband", "uncle"), "he"
    ),
    **dict.fromkeys(
        (
            "mrs",
            "ms",
            "miss",
            "lady",
            "dame",
            "queen",
            "princess",
            "mother",
            "sister",
            "daughter",
            "wife",
            "aunt",
            "actress",
        ),
        "she",
    ),
}
_SUBJECTS, _OBJECTS = ("nsubj", "nsubjpass"), ("dobj",)
_MOST_BEFORE, _MOST_AFTER = 14, 3
_SURE = 0.3


class Name(NamedTuple):
    first: int
    head: int
    """Its last word."""
    words: tuple[str, ...]


class Discourse(Tree):
    """A parsed text with its names, each tied to the fullest name of the same thing."""

    def __init__(self, text: str, words: Sequence[Word]) -> None:
        super().__init__(words)
        self.text = text
        self.sentence = self._sentences()
        self.names = list(self._names())
        self._firsts = [name.first for name in self.names]
        self.fullest = self._fullest()
        self._mentions = Counter(self.fullest)

    def spelled(self, index: int) -> str:
        return self.text[self.words[index].start : self.words[index].end]

    def place(self, name: Name) -> tuple[int, int]:
        return self.words[name.first].start, self.words[name.head].end

    def _sentences(self) -> list[int]:
        """Each word's sentence, which ends where no arc of the parse passes."""
        crossing = [0] * (len(self.words) + 1)
        for index, word in enumerate(self.words):
            crossing[min(index, index + word.head) + 1] += 1
            crossing[max(index, index + word.head) + 1] -= 1
        return list(accumulate(not arcs for arcs in accumulate(crossing)))

    def _is_named(self, index: int) -> bool:
        word = self.words[index]
        return self.text[word.start].isupper() and (
            word.pos == "propn" or (word.entity in ("PERSON", "ORG") and word.pos not in ("det", "pron"))
        )

    def _names(self) -> Iterator[Name]:
        """Runs of proper nouns, with the small words that the parser or the recogniser has inside them."""
        words, first = self.words, 0
        while first < len(words):
            if not self._is_named(first):
                first += 1
                continue
            last = first
            while step := next((n for n in (1, 2) if self._goes_on(first, last, last + n)), 0):
                last += step
            yield Name(
                first, last, tuple(self.spelled(n).lower().rstrip(".") for n in range(first, last + 1))
            )
            first = last + 1

    def _goes_on(self, first: int, last: int, index: int) -> bool:
        words = self.words
        if index >= len(words) or not self._is_named(index) or self.sentence[index] != self.sentence[last]:
            return False
        if index == last + 1:
            return words[last].head > 0 or (
                bool(words[last].entity) and words[last].entity == words[index].entity
            )
        between = words[last + 1]
        return between.lemma not in (",", "and", "'s") and (
            between.end == words[index].start == between.start + 1 == words[last].end + 1
            or (bool(between.entity) and between.entity == words[last].entity == words[index].entity)
        )

    def _fullest(self) -> list[int]:
        """A name is short for the one earlier name that it starts or ends, or is the initials of."""
        longer: dict[tuple[str, ...], dict[tuple[str, ...], int]] = {}
        seen: dict[tuple[str, ...], int] = {}
        fullest = []
        for number, name in enumerate(self.names):
            bare = name.words[
                name.words[0] in (*_TITLES, "dr", "prof", "professor") and len(name.words) > 1 :
            ]
            rivals = longer.get(bare, {})
            if (
                bare not in seen
                and len(rivals) == 1
                and self._alike(name, self.names[next(iter(rivals.values()))])
            ):
                fullest.append(next(iter(rivals.values())))
                continue
            fullest.append(seen.setdefault(name.words, number))
            if len(bare) > 1:
                is_person = self.words[name.head].entity == "PERSON"
                shorts = (
                    [bare[:1], bare[-1:], bare[-2:]]
                    if is_person
                    else [bare[:1], bare[:2], ("".join(w[:1] for w in bare if w not in ("of", "for", "&")),)]
                )
                for short in shorts:
                    longer.setdefault(short, {}).setdefault(bare, fullest[-1])
        return fullest

    def _alike(self, short: Name, full: Name) -> bool:
        """Boston is not short for Boston Consulting, nor Mrs Quill for Adam Quill."""
        is_place, was_place = (
            self.words[name.head].entity in ("GPE", "LOC", "NORP") for name in (short, full)
        )
        is_initials = len(short.words) == 1 and short.words[0] not in full.words
        if is_initials:
            return self.spelled(short.head).isupper()
        return {self._sex(short), self._sex(full)} != {"he", "she"} and (
            self.words[full.head].entity == "PERSON" or not (is_place or was_place)
        )

    def _sex(self, name: Name) -> str:
        return _TITLES.get(name.words[0]) or next(
            filter(None, map(given_names().get, name.words[: max(len(name.words) - 1, 1)])), ""
        )

    def nearby(self, pronoun: int) -> range:
        at = bisect_left(self._firsts, pronoun)
        return range(max(at - _MOST_BEFORE, 0), min(at + _MOST_AFTER, len(self.names)))

    def _clause(self, index: int) -> list[int]:
        line = [index]
        while self.words[line[-1]].head and len(line) < 12:
            line.append(line[-1] + self.words[line[-1]].head)
        return line

    def described(self, pronoun: int) -> list[tuple[str, ...]]:
        """The features of each name nearby, and last those of standing for none of them."""
        words, own, nearby = self.words, self.words[pronoun], self.nearby(pronoun)
        sex, above = SEXES[self.spelled(pronoun).lower()], self._clause(pronoun)
        fits = {}
        for n in nearby:
            name = self.names[n]
            known = (
                _TITLES.get(words[max(name.first - 1, 0)].lemma)
                or _TITLES.get(words[name.head + words[name.head].head].lemma)
                or self._sex(self.names[self.fullest[n]])
            )
            fits[n] = "same" if known == sex else known if known in ("", "both") else "other"
        types = {n: words[self.names[self.fullest[n]].head].entity for n in nearby}
        likely = [n for n in nearby if fits[n] != "other" and (types[n] == "PERSON" or fits[n])]
        rows, deps = [], [words[index].dep for index in above]
        for n in nearby:
            name, word = self.names[n], words[self.names[n].head]
            line, side = self._clause(name.head), "after" if name.first > pronoun else "before"
            apart = f"{side} {min(abs(self.sentence[pronoun] - self.sentence[name.head]), 3)}"
            passed = [
                k
                for k in likely
                if self.fullest[k] != self.fullest[n] and (name.head < self.names[k].head < pronoun)
            ]
            subjects = min(sum(words[self.names[k].head].dep in _SUBJECTS for k in passed), 2)
            governor = words[line[min(1, len(line) - 1)]]
            role = f"{word.dep} {governor.dep}" if word.dep in ("appos", "conj", "poss", "pobj") else word.dep
            top = next((index for index in line if index in above), None)
            steps = "" if top is None else f"{min(line.index(top), 3)} {min(above.index(top), 4)}"
            route = (
                "" if top is None else f"{word.dep} {deps[: above.index(top)][-2:]} {min(line.index(top), 2)}"
            )
            between = range(name.head + 1, pronoun)[-60:]
            echoes = [k for k in between if SEXES.get(self.spelled(k).lower()) == sex]
            is_echoed = bool(echoes) and all(self.names[k].head > echoes[0] for k in passed)
            features = [
                f"sex {fits[n]}",
                f"type {types[n]} {word.entity}",
                f"type {types[n]} {fits[n]}",
                f"size {min(len(name.words), 4)} {fits[n]}",
                f"apart {apart}",
                f"apart {apart} {word.dep}",
                f"apart {apart} {own.dep}",
                f"words {side} {abs(pronoun - name.head).bit_length()}",
                f"role {role}",
                f"dep {word.dep}",
                f"parallel {word.dep} {own.dep} {top is None} {side}",
                f"under {word.dep} {governor.lemma if governor.pos == 'adp' else governor.pos}",
                f"passed {side} {min(len(passed), 4)}",
                f"subjects {side} {subjects}",
                f"subjects {subjects} {word.dep} {apart}",
                f"passed {min(len(passed), 2)} {side} {own.dep}",
                f"steps {side} {steps} {own.dep}",
                f"steps {side} {steps} {word.dep} {own.dep}",
                f"route {side} {route} {own.dep == 'poss'}",
                f"depth {min(len(line), 6)} {top is None}",
                f"mentions {min(self._mentions[self.fullest[n]], 4)}",
                f"opens {n == (likely or [-1])[0]} {self.fullest[n] == n} {len(name.words) == 1}",
                f"echo {is_echoed} {min(len(echoes), 2)} {word.dep in _SUBJECTS}",
                f"left {words[name.first - 1].tag if name.first else ''}",
                f"right {words[name.head + 1].tag if name.head + 1 < len(words) else ''}",
                f"left {words[name.first - 1].lemma if name.first else ''} {side}",
                f"ending {sex} {self.names[self.fullest[n]].words[0][-1:]} {fits[n]}",
            ]
            rows.append(tuple(features))
        return [*rows, ("none", f"none {min(len(likely), 3)}")]

    def person(self, pronoun: int, method: Coreference, model: Model | None = None) -> int | None:
        """The fullest name that he or she stands for."""
        if not (nearby := self.nearby(pronoun)):
            return None
        linear, heads = model or _model(method)
        scores = linear.scores(Evidence.of_strings([self.described(pronoun)], 0))[:, 0].astype(float)
        if method == "neural":
            scores[:-1] += self.attended(pronoun) @ heads
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        totals = np.bincount([self.fullest[n] - nearby[0] + len(self.names) for n in nearby], chances[:-1])
        return (
            int(totals.argmax()) + nearby[0] - len(self.names)
            if totals.max() >= max(_SURE, chances[-1])
            else None
        )

    def attended(self, pronoun: int) -> Array:
        from wrapind.text.taggers.neural.attention import attention

        places = [self.place(self.names[n]) for n in self.nearby(pronoun)]
        shares = attention().between(self.text, self.words[pronoun].start, places)
        centred: Array = shares - shares.mean(axis=0)
        return centred

    def thing(self, pronoun: int, known: dict[int, int]) -> int | None:
        """The name that `it` stands for: the last subject before it or, for an object, the last object.

        `known` has the earlier pronouns. If that is a common noun or a person, the pronoun is left alone.
        """
        words, own = self.words, self.words[pronoun]
        verb = pronoun + own.head
        is_empty = (
            words[verb].lemma in ("be", "seem", "appear", "take", "make", "become")
            and self.child(verb, "ccomp", "xcomp") is not None
        )
        is_empty |= (
            words[verb].tag == "VBN" and own.dep == "nsubjpass" and self.child(verb, "ccomp") is not None
        )
        if own.dep not in (*_SUBJECTS, *_OBJECTS, "poss") or (
            own.dep != "poss" and (is_empty or words[verb].lemma in ("rain", "snow"))
        ):
            return None
        wanted = _OBJECTS if own.dep in _OBJECTS else _SUBJECTS
        for index in range(pronoun - 1, -1, -1):
            if self.sentence[index] < self.sentence[pronoun] - 1:
                break
            if words[index].dep not in wanted or words[index].tag in ("WDT", "WP"):
                continue
            if index in known:
                return known[index] if words[index].lemma in ("it", "its") else None
            number = bisect_left(self._firsts, index + 1) - 1
            if number < 0 or self.names[number].head < index or self.child(index, "conj") is not None:
                return None
            name = self.names[self.fullest[number]]
            is_person = words[name.head].entity == "PERSON" and bool(self._sex(name))
            return None if is_person else self.fullest[number]
        return None


class Model(NamedTuple):
    linear: Linear
    heads: Array
    """The weight of each head of attention."""


@cache
def _model(method: Coreference) -> Model:
    with unpacking(files(__package__).joinpath(f"pronouns-{method}.npz").read_bytes()) as arrays:
        return Model(Linear.from_arrays(arrays, 1), arrays["heads"])

"""Pairs of nearby values, and the classifier that says how the two of a pair are linked.

Its features follow Zhou, Su, Zhang and Zhang (2005): the two values, the words between and around them, the
other values in between and, with a parser, the dependency path. Relations and the roles of events are both
links. A link has two outputs: the earlier value is its head, or the later one is.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wrapind.text.arrays import Array, pack, sigmoid, unpacking
from wrapind.text.characters import NEW_LINE
from wrapind.text.evidence import Evidence
from wrapind.text.features import Features
from wrapind.text.grammar import Word
from wrapind.text.language.lexicons import verb_frames
from wrapind.text.language.roles import role_labeller
from wrapind.text.spans import Spans
from wrapind.text.taggers.linear import Design, Linear, regress

MOST_TOKENS_APART = 100
MOST_VALUES_APART = 12
_PENALTY = 0.5
_BLOCK = 20_000
_SIZES = np.searchsorted([0, 1, 2, 3, 4, 6, 9, 14, 22, 40], np.arange(MOST_TOKENS_APART + 1)).tolist()


class Pairs:
    """Each value with those that follow it closely in the same text. `values` are in order."""

    def __init__(self, features: Features, values: Spans, fields: Sequence[str]) -> None:
        self.features, self.values, self.fields = features, values, fields
        left = np.repeat(np.arange(len(values.first)), MOST_VALUES_APART)
        right = left + np.resize(np.arange(1, MOST_VALUES_APART + 1), len(left))
        self.left, self.right = left[right < len(values.first)], right[right < len(values.first)]
        document = features.tokens.document[values.first]
        self.keep((document[self.left] == document[self.right]) & (self.distances() <= MOST_TOKENS_APART))

    def __len__(self) -> int:
        return len(self.left)

    def keep(self, which: Array) -> None:
        self.left, self.right = self.left[which], self.right[which]

    def distances(self) -> Array:
        distances: Array = np.maximum(self.values.first[self.right] - self.values.end[self.left], 0)
        return distances

    def kinds(self) -> tuple[Array, Array]:
        """The field of each pair's earlier value, and of its later one."""
        return self.values.field[self.left], self.values.field[self.right]

    def sentences_apart(self) -> Array:
        sentence = np.cumsum(self.features.tokens.opens_sentence)
        apart: Array = sentence[self.values.first[self.right]] - sentence[self.values.end[self.left] - 1]
        return apart

    def are_close(self) -> Array:
        """In one sentence, with no other value of either field between: how far a pattern may skip."""
        field, close = self.values.field, self.sentences_apart() <= 0
        for step in range(1, MOST_VALUES_APART):
            other = field.take(self.left + step, mode="clip")
            close &= (self.left + step >= self.right) | (
                (other != field[self.left]) & (other != field[self.right])
            )
        return close

    def route(self, left: int, right: int, lexical: bool = True) -> str:
        """The dependency path from one value to another, such as `nsubj< buy >dobj`; empty without one."""
        grammar, ends = self.features.grammar, self.values.end
        route = grammar.route(ends[left] - 1, ends[right] - 1) if grammar else None
        if not route:
            return ""
        up, top, down = route
        steps = [
            [word.lemma if lexical and word.pos == "adp" else word.dep for word in words]
            for words in (up, down)
        ]
        summit = [top.lemma if lexical else top.pos] if up and down else []
        return " ".join([*(f"{step}<" for step in steps[0]), *summit, *(f">{step}" for step in steps[1])])

    def evidence(self, block: slice = slice(None)) -> Evidence:
        apart = self.sentences_apart()[block].tolist()
        places = zip(self.left[block].tolist(), self.right[block].tolist(), apart)
        return Evidence.of_strings([[tuple(dict.fromkeys(self._described(*place))) for place in places]], 0)

    @cached_property
    def _outline(self) -> tuple[list[str], list[list[str]], list[int]]:
        """The texts with each value as one word, its field; each value's own words; and its place."""
        tokens, words = self.features.tokens, [word.lower() for word in self.features.tokens.strings()]
        breaks = np.where(tokens.gap >= NEW_LINE, tokens.gap, 0).tolist()
        outline, spelled, places, done = ["", ""], [], [], 0
        for first, end, field, _ in [*self.values.rows(), (len(words), len(words), 0, 0)]:
            for token in range(done, min(first + 1, len(words))):
                outline += ["¶"] * bool(breaks[token]) + [words[token]] * (token < first)
            spelled.append(words[first:end])
            places.append(len(outline))
            outline.append(f"<{field}>" if first < end else "¶")
            done = end
        return outline, spelled, places

    def _described(self, left: int, right: int, sentences: int) -> Iterator[str]:
        outline, spelled, places = self._outline
        start, end = places[left], places[right]
        between, first, second = outline[start + 1 : end], outline[start], outline[end]
        both, size = first + second, _SIZES[min(len(between), MOST_TOKENS_APART)]
        before, after = outline[start - 2 : start], outline[end + 1 : end + 3]
        after = after[:1] if after[0] == "¶" else after
        before = before[1:] if before[1] == "¶" else before
        inner = [outline[place] for place in places[left + 1 : right]]
        rivals = f"{first in inner} {second in inner}"
        yield from (both, f"size {size}", f"size {both} {size}", f"values {both} {min(len(inner), 3)}")
        yield from (f"sentences {min(sentences, 2)}", f"rivals {rivals}", f"rivals {both} {rivals}")
        yield from (f"inner {both} {' '.join(inner[:3])}", f"before {before[-1]}", f"after {after[0]}")
        yield from (f"before {both} {before}", f"after {both} {after}", f"around {before[-1]} {after[0]}")
        yield from (f"opens {both} {between[:1]}", f"closes {both} {between[-1:]}", f"opens {between[:2]}")
        yield from (f"closes {between[-2:]}", f"after {both} {after[0]} {min(size, 3)}")
        yield from (
            f"first {spelled[left][-1]}",
            f"second {spelled[right][-1]}",
            f"commas {between.count(',')}",
        )
        if len(between) <= 6:
            yield f"exactly {both} {between}"
            yield f"roughly {both} {[word if len(word) < 4 else '' for word in between]}"
        near = between if len(between) <= 20 else between[:10] + between[-10:]
        yield from (f"word {word}" for word in near)
        yield from (f"stem {both} {word[:4]}" for word in near)
        yield from (f"two {one} {other}" for one, other in pairwise(near[:4] + near[4:][-4:]))
        if self.features.grammar:
            route = self.route(left, right)
            yield from (f"route {both} {route}", f"route {route}", f"steps {min(len(route.split()), 8)}")
            yield f"shape {both} {self.route(left, right, lexical=False)}"
            yield from (f"via {both} {step}" for step in route.split()[:8])
        if "roles" in self.features.language.knowledge:
            yield from self._shared_verbs(left, right, both)

    @cached_property
    def _roles(self) -> list[dict[Word, str]]:
        """For each value, its role under each verb that has its last word in an argument."""
        tokens, last = self.features.tokens, self.values.end - 1
        propositions = role_labeller(self.features.language.spacy or "")(tokens.texts)
        places = [[(one, verb) for verb, arguments in own for one in arguments] for own in propositions]
        starts = [sorted(own, key=lambda place: place[0].start) for own in places]
        found = []
        for text, at in zip(tokens.document[last].tolist(), tokens.start[last].tolist()):
            end = bisect_right(starts[text], at, key=lambda place: place[0].start)
            found.append(
                {
                    verb: one.role
                    for one, verb in starts[text][max(end - MOST_VALUES_APART, 0) : end]
                    if at < one.end
                }
            )
        return found

    def _shared_verbs(self, left: int, right: int, both: str) -> Iterator[str]:
        first, second = self._roles[left], self._roles[right]
        shared = [verb for verb in first if verb in second]
        yield f"verbs {both} {min(len(shared), 2)}"
        for verb in shared:
            for name in ("", verb.lemma, *verb_frames().get(verb.lemma, ())[:4]):
                yield f"roles {both} {first[verb]} {second[verb]} {name}"


class Links(NamedTuple):
    """Labelled pairs: a row of outputs for each. `allowed` has the outputs seen with each two fields."""

    pairs: Pairs
    names: list[str]
    targets: Array
    allowed: Array

    @classmethod
    def of(cls, pairs: Pairs, links: Iterable[tuple[int, int, str]], names: Sequence[str]) -> Links:
        """From (index of the head, index of the tail, name)."""
        rows = {pair: row for row, pair in enumerate(zip(pairs.left.tolist(), pairs.right.tolist()))}
        targets = np.zeros((len(pairs), 2 * len(names)), np.float32)
        for head, tail, name in links:
            if (row := rows.get((min(head, tail), max(head, tail)))) is not None:
                targets[row, 2 * names.index(name) + (tail < head)] = 1
        allowed = np.zeros((len(pairs.fields), len(pairs.fields), targets.shape[1]), bool)
        np.logical_or.at(allowed, pairs.kinds(), targets > 0)
        # A link that was seen in one order may come in the other.
        allowed |= allowed.transpose(1, 0, 2)[:, :, np.arange(targets.shape[1]) ^ 1]
        possible = np.asarray(allowed[pairs.kinds()].any(axis=1))
        pairs.keep(possible)
        return cls(pairs, list(names), targets[possible], allowed)

    def has(self, name: str) -> bool:
        return name in self.names and bool(self.targets[:, 2 * self.names.index(name) :][:, :2].any())


class PairClassifier:
    """A logistic regression for each output."""

    def __init__(self, fields: Sequence[str], names: Sequence[str], linear: Linear, allowed: Array) -> None:
        self.fields, self.names = list(fields), list(names)
        self._linear, self._allowed = linear, allowed

    @classmethod
    def fit(cls, links: Links) -> PairClassifier:
        design = Design(links.pairs.evidence(), links.targets, common=1)
        weights = links.allowed[links.pairs.kinds()].astype(np.float32)
        parameters = regress(design, links.targets, weights, _PENALTY)
        return cls(links.pairs.fields, links.names, design.linear(parameters), links.allowed)

    def possible(self, pairs: Pairs) -> Array:
        return np.asarray(self._allowed[pairs.kinds()].any(axis=1))

    def chances(self, pairs: Pairs, second_opinion: Array | None = None) -> Array:
        """The probability of each output for each pair. The second opinion is a network's log-odds."""
        blocks = [slice(start, start + _BLOCK) for start in range(0, len(pairs), _BLOCK)]
        odds = np.vstack([self._linear.scores(pairs.evidence(block)) for block in blocks])
        if second_opinion is not None:
            odds = (odds + second_opinion) / 2
        chances: Array = sigmoid(odds) * self._allowed[pairs.kinds()]
        return chances

    def to_bytes(self) -> bytes:
        return pack(fields=self.fields, names=self.names, allowed=self._allowed, **self._linear.to_arrays())

    @classmethod
    def from_bytes(cls, content: bytes) -> PairClassifier:
        with unpacking(content) as arrays:
            linear = Linear.from_arrays(arrays, 2 * len(arrays["names"]))
            return cls(arrays["fields"].tolist(), arrays["names"].tolist(), linear, arrays["allowed"])

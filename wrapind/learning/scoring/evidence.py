"""What unlabelled pages say: how much each value that some rule finds there looks like the field.

Three kinds of evidence are added up, as log odds: the value's shape and surroundings beside those of the
values that are not in dispute, the votes of independent rules, and the boundary classifier.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice, pairwise
from math import exp, log, tanh
from typing import TypeAlias

from wrapind.drift.surroundings import is_struck, texts_after, texts_before
from wrapind.learning.examples import Context, Task
from wrapind.learning.scoring.candidates import Candidate
from wrapind.matching.fields import IN_ATTRIBUTE, IN_PIECES, IN_TEXT, Found
from wrapind.pages.tape import Tape
from wrapind.pages.tree import END, tree_of
from wrapind.types.shapes import family_of, shape_of

Values: TypeAlias = tuple[str, ...]
Classifier: TypeAlias = Callable[[list[tuple[Tape, Found]]], list[float | None]]
"""How likely each value is to be the field, where the classifier can tell."""


_WEIGHTS = {
    "shape": 0.5,
    "kind": 1.0,
    "length": 0.6,
    "edges": 0.4,
    "before": 0.9,
    "after": 0.25,
    "tag": 0.4,
    "caption": 0.9,
}
_SHAPE = ("shape", "kind", "length", "edges")
_NEAR = 400
_PROSE = 64
"""Past this many characters, a text may have any length."""
_AGREED = 0.8
_FAR = 900
"""The values of one list seldom lie further apart than this."""
_MOST_CLASSIFIED = 150


def values_of(found: list[Found]) -> Values:
    return tuple(each.value for each in found)


def _traits(tape: Tape, found: Found, scope_start: int) -> dict[str, object]:
    value = found.value
    shape = shape_of(value)
    traits: dict[str, object] = {
        "shape": shape,
        "kind": family_of(shape),
        "length": min(len(value), _PROSE).bit_length(),
        "edges": (value[0].isalnum() or value[0], value[-1].isalnum() or value[-1]),
    }
    tree = tree_of(tape)
    after = next(texts_after(tree, found.end, found.end + _NEAR), "")[:20]
    if found.kind in (IN_TEXT, IN_PIECES):
        before = next(texts_before(tree, found.start, max(found.start - _NEAR, scope_start)), ("",))[0]
        traits["before"] = re.sub(r"\d+", "0", before[-30:]).rstrip("s:")
        traits["after"] = re.sub(r"\d+", "0", after)
        opener = tree.tokens[tree.index_at(found.start - 1)]
        classes = "" if opener.kind == END else tree.attributes(opener.element).get("class", "")
        traits["tag"] = re.sub(r"\d+", "", classes)
    elif found.kind == IN_ATTRIBUTE:
        traits["caption"] = re.sub(r"\d+", "0", after)
    return traits


def _widest_gap(found: list[Found]) -> int:
    return max((second.start - first.end for first, second in pairwise(found)), default=0)


class _Norm:
    """How usual each trait is among values that are taken to be right."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[object]] = defaultdict(Counter)

    def add(self, traits: dict[str, object]) -> None:
        for name, trait in traits.items():
            self.counts[name][trait] += 1

    def surprise(self, name: str, trait: object) -> float:
        counts = self.counts.get(name)
        if not counts or trait in counts:
            return 0.0
        distance = 1.0
        if name == "length":
            distance = min(abs(trait - seen) for seen in counts) - 0.7  # type: ignore[operator]
        singles = sum(count == 1 for count in counts.values())
        # Good-Turing: traits seen once say how often a new one is to be expected.
        novelty = (singles * (1 if counts.total() > 1 else 0.4) + 0.4) / (counts.total() + 0.8)
        return _WEIGHTS[name] * distance * min(max(-log(novelty), 0.6 * (name == "length")), 3.0)


class Evidence:
    def __init__(self, task: Task, candidates: list[Candidate]) -> None:
        self.task = task
        self.candidates = candidates
        self._traits: dict[tuple[Tape, Found], dict[str, object]] = {}
        least = min(candidate.cost for candidate in candidates)
        self.weights = {c: exp(-0.7 * (c.cost - least)) for c in candidates}
        self.votes = [self._votes(index) for index in range(len(task.unlabelled))]
        self._sites = {c: (c.spot, *(f[0].start for _, f in self._labelled_values(c, 1))) for c in candidates}
        self._shows_struck = False
        self.shapes = _Norm()
        self.surroundings: dict[object, _Norm] = defaultdict(_Norm)
        self._widest_gap = 0
        self._learn_norms()
        self._dissents: dict[Candidate, float] = {}
        self.classified: dict[tuple[Tape, Found], float] = {}
        self._odds: dict[tuple[int, object, tuple[Found, ...]], float] = {}

    def traits(self, context: Context, found: Found) -> dict[str, object]:
        key = (context.sample.tape, found)
        if key not in self._traits:
            self._traits[key] = _traits(
                *key, context.scope.start if context.scope.start <= found.start else 0
            )
        return self._traits[key]

    def _votes(self, index: int) -> dict[Values, float]:
        """Each answer's share of the votes. Rules on one landmark vote once, and on one occurrence weakly."""
        ballots: dict[Values, dict[object, dict[object, float]]] = {}
        for candidate in self.candidates:
            by_landmark = ballots.setdefault(values_of(candidate.outputs[index]), {}).setdefault(
                candidate.spot, {}
            )
            by_landmark[candidate.landmark] = max(
                by_landmark.get(candidate.landmark, 0), self.weights[candidate]
            )
        votes = {
            values: sum(
                0.7 * max(weights.values()) + 0.3 * sum(weights.values()) for weights in by_spot.values()
            )
            for values, by_spot in ballots.items()
        }
        total = sum(votes.values())
        return {values: vote / total for values, vote in votes.items()}

    def _learn_norms(self) -> None:
        for count, candidate in enumerate({self.site(c): c for c in reversed(self.candidates)}.values()):
            for context, found in self._labelled_values(candidate, 40):
                self._widest_gap = max(self._widest_gap, _widest_gap(found))
                self._shows_struck |= is_struck(context.sample.tape, found[0])
                self._add(self.site(candidate), context, found, with_shapes=not count)
        for index, context in enumerate(self.task.unlabelled):
            votes = self.votes[index]
            agreed = max(filter(None, votes), key=votes.__getitem__, default=())
            blank = votes.get((), 0)
            if agreed and votes[agreed] >= _AGREED * (1 - blank) and blank < 0.7:
                readers = {
                    self.site(c): c.outputs[index]
                    for c in self.candidates
                    if values_of(c.outputs[index]) == agreed
                }
                for count, (spot, found) in enumerate(readers.items()):
                    self._add(spot, context, found, with_shapes=not count)

    def _labelled_values(self, candidate: Candidate, most: int) -> list[tuple[Context, list[Found]]]:
        right = (
            e.context
            for e, verdict in zip(self.task.examples, candidate.verdicts)
            if e.wanted and not verdict
        )
        return [(context, candidate.find(context, self.task.many)) for context in islice(right, most)]

    def site(self, candidate: Candidate) -> object:
        """Rules that read the same stretch of source have the same surroundings."""
        return self._sites.get(candidate, candidate.spot)

    def adopt(self, variant: Candidate, original: Candidate) -> None:
        self.weights[variant], self._sites[variant] = self.weights[original], self._sites[original]

    def _add(self, spot: object, context: Context, found: list[Found], with_shapes: bool) -> None:
        for each in found[:8] if with_shapes else ():
            self.shapes.add({name: self.traits(context, each)[name] for name in _SHAPE})
        self.surroundings[spot].add(
            {n: t for n, t in self.traits(context, found[0]).items() if n not in _SHAPE}
        )

    def classify(self, classifier: Classifier, spot: object) -> None:
        """Score the disputed values of the rules that read the occurrence which the classifier learned."""
        disputed = {
            (context.sample.tape, found): None
            for candidate in [c for c in self.candidates if c.spot == spot][:12]
            for context, votes, output in zip(self.task.unlabelled, self.votes, candidate.outputs)
            if len(votes) > 1
            for found in output[:1]
        }
        values = list(disputed)[:_MOST_CLASSIFIED]
        self.classified = {value: sure for value, sure in zip(values, classifier(values)) if sure is not None}
        if self.classified:
            self._odds.clear()

    def oddness(self, candidate: Candidate, index: int) -> tuple[float, float]:
        """How unusual the values' shapes are, and how unusual their surroundings."""
        context, found = self.task.unlabelled[index], candidate.outputs[index]
        each = [sum(self.shapes.surprise(n, self.traits(context, f)[n]) for n in _SHAPE) for f in found[:30]]
        around = self.traits(context, found[0]).items()
        norm = self.surroundings[self.site(candidate)]
        surroundings = sum(norm.surprise(n, t) for n, t in around if n not in _SHAPE)
        is_scattered = _widest_gap(found) > max(_FAR, 3 * self._widest_gap)
        is_crossed = not self._shows_struck and is_struck(context.sample.tape, found[0])
        return (sum(each) / len(each) + max(each)) / 2, surroundings + 2.6 * is_scattered + 5 * is_crossed

    def odds(self, candidate: Candidate, index: int) -> float:
        """The log odds that the candidate's answer in this scope is right, if it gives one."""
        found = candidate.outputs[index]
        key = (index, self.site(candidate), tuple(found))
        if key not in self._odds:
            votes, values = self.votes[index], values_of(found)
            rival = max(
                (vote * self._opposition(other, values) for other, vote in votes.items() if other != values),
                default=0.0,
            )
            odds = 1.3 + 1.8 * (votes.get(values, 0) - rival) - sum(self.oddness(candidate, index))
            if (sure := self.classified.get((self.task.unlabelled[index].sample.tape, found[0]))) is not None:
                odds += 1.0 * (sure - 0.5)
            self._odds[key] = odds
        return (
            self._odds[key]
            - 2.5 * self._dissent(candidate)
            - 3.5 * self._takes_a_look_alike(candidate, index)
        )

    def _takes_a_look_alike(self, candidate: Candidate, index: int) -> bool:
        """It has further matches on the labelled pages, and the rules that have none find nothing here."""
        if not candidate.has_look_alikes:
            return False
        exact = [c for c in self.candidates if c.spot == candidate.spot and not c.has_look_alikes]
        return (
            len(exact) > 1
            and min(c.cost for c in exact) < candidate.cost + 0.7
            and not any(c.outputs[index] for c in exact)
        )

    @staticmethod
    def _opposition(other: Values, values: Values) -> float:
        """A rule that finds nothing says less against a value than one that finds another."""
        return 0.0 if other == values else 1.0 if other else 0.35

    def _dissent(self, candidate: Candidate) -> float:
        """How often the other rules outvote it. Such a rule is not to be believed where it answers alone."""
        if candidate not in self._dissents:
            margins = [
                max(vote * self._opposition(other, values) for other, vote in votes.items() if other)
                - votes.get(values, 0)
                for votes, values in zip(self.votes, map(values_of, candidate.outputs))
                if values and any(votes) and votes.get((), 0) < 0.5
            ]
            self._dissents[candidate] = sum(max(margin, 0) for margin in margins) / (len(margins) + 1)
        return self._dissents[candidate]

    def gain(self, candidate: Candidate, index: int) -> float:
        """From -1, a wrong value, to 1, a right one. A blank is 0."""
        return tanh(self.odds(candidate, index) / 2) if candidate.outputs[index] else 0.0

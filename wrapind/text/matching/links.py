"""Links between the values of a text: relations, by pattern and by classifier, and the roles of records."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wrapind.errors import WrapindError
from wrapind.rules.notation import parse
from wrapind.rules.text import RECORD, RelationPattern, TextRules
from wrapind.text.arrays import Array
from wrapind.text.features import Features
from wrapind.text.matching.classes import Classes
from wrapind.text.matching.joint import Bond, Reading
from wrapind.text.matching.layers import LayeredPattern
from wrapind.text.matching.tagger import Tagged
from wrapind.text.spans import Spans
from wrapind.text.taggers.models import batches
from wrapind.text.taggers.pairs import PairClassifier, Pairs

_RIVALS_TRIED, _WORTH_TRYING = 3, 0.1
_BENEFIT = 0.5
"""The power to which a rival's confidence is raised: the benefit of the doubt that a relation gives it."""
_ENDS = re.compile(r"\s*\{(Head|Tail)\}(.*)\{(?!\1)(?:Head|Tail)\}\s*", re.DOTALL)


class Link(NamedTuple):
    """`head` and `tail` are indices among a text's values."""

    head: int
    tail: int
    name: str
    confidence: float


class _Relation:
    def __init__(self, rule: RelationPattern, classes: Classes, rules: TextRules) -> None:
        if not (ends := _ENDS.fullmatch(rule.pattern)):
            raise WrapindError(
                f"the relation pattern {rule.pattern!r} needs {{Head}} at one end and {{Tail}} at the other"
            )
        if rule.path and not rules.spacy:
            raise WrapindError(
                f"the `path` of {rule.relation!r} needs a parser; name a pipeline under `spacy`"
            )
        self.rule, self.head_first = rule, ends[1] == "Head"
        self.between = classes.compile(f"{{Start}} {ends[2]} {{End}}")
        if isinstance(self.between, LayeredPattern):
            raise WrapindError(f"the relation pattern {rule.pattern!r} takes grammar only as its `path`")
        self.skips = len(parse(ends[2])) > 1


class Linker:
    def __init__(
        self, rules: TextRules, weights: Mapping[str, bytes], network: Callable[[Pairs], Array | None]
    ) -> None:
        """`network` gives the opinion of a tagger that has learned the links too."""
        self._rules, self._network = rules, network
        self._classifier: PairClassifier | None = None
        if rules.pairs:
            if rules.pairs.weights not in weights:
                raise WrapindError(f"{rules.pairs.weights!r} is not listed under `weights`; add it there")
            self._classifier = PairClassifier.from_bytes(weights[rules.pairs.weights])
        if rules.anchor and not (self._classifier and RECORD in self._classifier.names):
            raise WrapindError("`anchor` needs the `pairs` that `induce` learns from labels with `records`")
        named = [field for rule in rules.relations for field in (rule.head, rule.tail)]
        self._fields = list(dict.fromkeys([*(self._classifier.fields if self._classifier else ()), *named]))
        self._patterns: dict[tuple[str, str], list[_Relation]] = {}
        classes = Classes(rules.word_lists, rules.language)
        for rule in rules.relations:
            relation = _Relation(rule, classes, rules)
            order = (rule.head, rule.tail) if relation.head_first else (rule.tail, rule.head)
            self._patterns.setdefault(order, []).append(relation)

    def link(self, texts: Sequence[str], values: Sequence[Sequence[Tagged]]) -> list[list[Link]]:
        """For each text, the links between its values, in order."""
        found: list[dict[tuple[int, int, str], float]] = [{} for _ in texts]
        starts = [[value[0] for value in own] for own in values]
        for features, places in batches(texts, self._rules):
            rows, origins = [], []
            for passage, (text, start, end) in enumerate(places):
                inside = range(bisect_left(starts[text], start), bisect_left(starts[text], end))
                numbers = [n for n in inside if values[text][n][2] in self._fields]
                own = [values[text][n] for n in numbers]
                tokens = features.tokens.covering(passage, [(v[0] - start, v[1] - start) for v in own])
                for number, value, (first, last) in zip(numbers, own, tokens):
                    if first < last:
                        rows.append((first, last, self._fields.index(value[2])))
                        origins.append((text, number, value[3]))
            spans = Spans.of(rows)._replace(confidence=np.array([origin[2] for origin in origins]))
            for head, tail, name, confidence in (
                *self._classified(features, spans),
                *self._matched(features, spans),
            ):
                found[origins[head][0]][origins[head][1], origins[tail][1], name] = confidence
        if self._rules.anchor:
            for links, roles in zip(found, map(self._nearest, values)):
                links.update((link[:3], link.confidence) for link in roles)
        return [sorted(Link(*link, confidence) for link, confidence in own.items()) for own in found]

    def bonds(self, texts: Sequence[str], readings: Sequence[Reading]) -> list[Reading]:
        """With the relations between their values and, if those have a say, with the likeliest rivals."""
        found = self._bonds(texts, [reading.values for reading in readings])
        for rank in range(_RIVALS_TRIED if self._rules.pairs and self._rules.pairs.say else 0):
            tried = {
                n: r.rivals[rank]
                for n, r in enumerate(readings)
                if r.rivals[rank:] and r.rivals[rank][3] >= _WORTH_TRYING
            }
            swapped = [
                sorted(
                    [
                        (*rival[:3], rival[3] ** _BENEFIT),
                        *(v for v in readings[n].values if v[1] <= rival[0] or rival[1] <= v[0]),
                    ]
                )
                for n, rival in tried.items()
            ]
            for (number, rival), bonds in zip(tried.items(), self._bonds([texts[n] for n in tried], swapped)):
                found[number] += [bond for bond in bonds if rival[:3] in (bond[0][:3], bond[1][:3])]
        return [reading._replace(bonds=bonds) for reading, bonds in zip(readings, found)]

    def settled(self, texts: Sequence[str], readings: Sequence[Reading]) -> list[list[Link]]:
        """The links of these readings: their own relations, and the roles of records among their values."""
        roles = (
            self.link(texts, [own.values for own in readings]) if self._rules.anchor else [[] for _ in texts]
        )
        found = []
        for reading, links in zip(readings, roles):
            numbers = {value[0]: number for number, value in enumerate(reading.values)}
            own = [
                Link(numbers[head[0]], numbers[tail[0]], name, sure)
                for head, tail, name, sure in reading.bonds
            ]
            found.append(sorted([*own, *(link for link in links if link.name == RECORD)]))
        return found

    def _bonds(self, texts: Sequence[str], values: Sequence[Sequence[Tagged]]) -> list[list[Bond]]:
        return [
            [
                (own[head], own[tail], name, confidence)
                for head, tail, name, confidence in links
                if name != RECORD
            ]
            for own, links in zip(values, self.link(texts, values))
        ]

    def _nearest(self, values: Sequence[Tagged]) -> Iterator[Link]:
        """A field that the classifier never saw, such as an entity, belongs with the nearest anchor."""
        anchors = [number for number, value in enumerate(values) if value[2] == self._rules.anchor]
        learned = self._classifier.fields if self._classifier else ()
        for number, (start, _, field, _) in enumerate(values):
            if anchors and field not in learned:
                at = bisect_left(anchors, number)
                distance, head = min((abs(values[n][0] - start), n) for n in anchors[max(at - 1, 0) : at + 1])
                if head != number:
                    yield Link(head, number, RECORD, 1 / (1 + distance))

    def _classified(self, features: Features, values: Spans) -> Iterator[Link]:
        if not (self._classifier and self._rules.pairs):
            return
        known = np.flatnonzero(values.field < len(self._classifier.fields))
        pairs = Pairs(features, values.take(known), self._classifier.fields)
        pairs.keep(self._classifier.possible(pairs))
        if not len(pairs):
            return
        chances = self._classifier.chances(pairs, self._network(pairs))
        # A relation is no surer than its two values; a record that is made anyway takes its likeliest roles.
        sure = pairs.values.confidence[pairs.left] * pairs.values.confidence[pairs.right]
        chances[:, np.repeat([name != RECORD for name in self._classifier.names], 2)] *= sure[:, None]
        for row, output in np.argwhere((chances >= self._rules.pairs.threshold) & (chances > 0)).tolist():
            ends = int(known[pairs.left[row]]), int(known[pairs.right[row]])
            head, tail = ends[::-1] if output % 2 else ends
            yield Link(head, tail, self._classifier.names[output // 2], float(chances[row, output]))

    def _matched(self, features: Features, values: Spans) -> Iterator[Link]:
        if not self._patterns:
            return
        pairs, tokens = Pairs(features, values, self._fields), features.tokens
        for left, right, close in zip(pairs.left.tolist(), pairs.right.tolist(), pairs.are_close().tolist()):
            text = tokens.texts[tokens.document[values.first[left]]]
            between = text[tokens.end[values.end[left] - 1] : tokens.start[values.first[right]]]
            kinds = self._fields[values.field[left]], self._fields[values.field[right]]
            for relation in self._patterns.get(kinds, ()):
                path = relation.rule.path
                fits = (close or not relation.skips) and relation.between.fits(between)
                if fits and (not path or path.split() == pairs.route(left, right).split()):
                    head, tail = (left, right) if relation.head_first else (right, left)
                    yield Link(head, tail, relation.rule.relation, 1.0)

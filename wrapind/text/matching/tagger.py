"""Text rules, compiled: texts in, labelled stretches of characters out."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from wrapind.errors import WrapindError
from wrapind.rules.text import ENTITY_CLASSES, TextPattern, TextRules
from wrapind.text.matching.joint import Joint, Reading

if TYPE_CHECKING:
    from wrapind.matching.patterns import Pattern
    from wrapind.text.taggers.models import Ensemble
    from wrapind.text.taggers.neural.entities import EntityTagger

Tagged: TypeAlias = tuple[int, int, str, float]
"""(start, end, field, confidence)."""


class TextTagger:
    def __init__(self, rules: TextRules, weights: Mapping[str, bytes]) -> None:
        self._single = {*rules.at_most_one, *rules.exactly_one}
        self._entities = rules.entities
        self._patterns = list(_compiled(rules))
        self.ensemble: Ensemble | None = None
        self.fields = {field for rule, _ in self._patterns for field in rule.fields} | set(rules.entities)
        """The fields that the rules can find."""
        if rules.models:  # only then is numpy imported
            from wrapind.text.taggers import models

            self.ensemble = models.Ensemble(rules, weights)
            self.fields.update(self.ensemble.fields)
        self._field_of: dict[str, str] = {kind: field for field, kind in rules.entities.items()}
        if len(self._field_of) < len(rules.entities):
            raise WrapindError("two fields take the same type under `entities`; keep one")
        self._pretrained: EntityTagger | None = None
        if kinds := [kind for kind in self._field_of if kind not in ENTITY_CLASSES]:
            from wrapind.text.taggers.neural.entities import entity_tagger

            self._pretrained = entity_tagger(rules.entity_model)
            self._pretrained.check(kinds)
        self._threshold = rules.threshold
        self.joint, self._has_constraints = Joint(rules), bool(rules.constraints)

    def tag(self, texts: Sequence[str]) -> list[list[Tagged]]:
        """For each text, its values in order. They never overlap."""
        if not self._has_constraints:
            return self._values(texts, None)
        return [self.joint.best(text, reading).values for text, reading in zip(texts, self.read(texts))]

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """Each text's plain reading, before any `constraints`, with its rivals."""
        rivals: list[list[Tagged]] = [[] for _ in texts]
        return list(map(reading_of, self._values(texts, rivals), rivals))

    def _values(self, texts: Sequence[str], rivals: list[list[Tagged]] | None) -> list[list[Tagged]]:
        found = self.ensemble.tag(texts, rivals) if self.ensemble else [[] for _ in texts]
        if not (self._patterns or self._single or self._pretrained):
            return found
        if self._pretrained:
            for values, entities in zip(found, self._pretrained.find(texts)):
                values += [
                    (start, end, self._field_of[kind], confidence)
                    for start, end, kind, confidence in entities
                    if kind in self._field_of and confidence >= self._threshold
                ]
        found = [[*self._matches(text), *values] for text, values in zip(texts, found)]
        for own, values in zip(rivals or (), found):
            own += values
        return [
            settled(values, len(text), self._single, self._entities) for text, values in zip(texts, found)
        ]

    def _matches(self, text: str) -> Iterator[Tagged]:
        for rule, pattern in self._patterns:
            yield from matches(rule, pattern, text)


def _compiled(rules: TextRules) -> Iterator[tuple[TextPattern, Pattern]]:
    entities = [
        TextPattern(f"{{{name}}}", (field,))
        for kind, name in ENTITY_CLASSES.items()
        for field in rules.entities
        if rules.entities[field] == kind
    ]
    if not (rules.patterns or entities):
        return
    from wrapind.text.matching.classes import Classes

    classes = Classes(rules.word_lists, rules.language)
    for rule in (*rules.patterns, *entities):
        pattern = classes.compile(rule.pattern)
        if not rule.fields or pattern.slots != len(rule.fields):
            raise WrapindError(
                f"the pattern {rule.pattern!r} takes {pattern.slots} values but names {len(rule.fields)} "
                "`fields`; name one for each {Class}, and write {_Class} for what is not taken"
            )
        yield rule, pattern


def reading_of(values: list[Tagged], plausible: Iterable[Tagged]) -> Reading:
    rivals = {value[:3]: value for value in sorted(plausible, key=lambda value: value[3])}
    for value in values:
        rivals.pop(value[:3], None)
    return Reading(values, list(reversed(rivals.values())))


def matches(rule: TextPattern, pattern: Pattern, text: str) -> Iterator[Tagged]:
    for slots in pattern.find_all(text):
        for (start, end), field in zip(slots, rule.fields):
            if start < end:
                yield start, end, field, rule.confidence


def settled(
    values: Iterable[Tagged], length: int, single: Iterable[str] = (), yielding: Collection[str] = ()
) -> list[Tagged]:
    """In order, the values that overlap no more confident one, with only the best of each `single` field.

    A value of a `yielding` field gives way to any other.
    """
    taken, filled, kept = bytearray(length), dict.fromkeys(single, False), []
    for value in sorted(values, key=lambda value: (value[2] in yielding, -value[3])):
        start, end, field, _ = value
        if not filled.get(field) and taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(value)
            if field in filled:
                filled[field] = True
    return sorted(kept)

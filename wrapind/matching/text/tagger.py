"""Text rules, compiled: texts in, labelled stretches of characters out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from wrapind.errors import WrapindError
from wrapind.rules.text import TextPattern, TextRules

if TYPE_CHECKING:
    from wrapind.matching.patterns import Pattern
    from wrapind.tagging.models import Ensemble

Tagged: TypeAlias = tuple[int, int, str, float]
"""(start, end, field, confidence)."""


class TextTagger:
    def __init__(self, rules: TextRules, weights: Mapping[str, bytes]) -> None:
        self._single = {*rules.at_most_one, *rules.exactly_one}
        self._patterns = list(_compiled(rules))
        self._ensemble: Ensemble | None = None
        self.fields = {field for rule in rules.patterns for field in rule.fields}
        """The fields that the rules can find."""
        if rules.models:  # only then is numpy imported
            from wrapind.tagging import models

            self._ensemble = models.Ensemble(rules, weights)
            self.fields.update(self._ensemble.fields)

    def tag(self, texts: Sequence[str]) -> list[list[Tagged]]:
        """For each text, its values in order. They never overlap."""
        found = self._ensemble.tag(texts) if self._ensemble else [[] for _ in texts]
        if not (self._patterns or self._single):
            return found
        return [
            settled([*self._matches(text), *values], len(text), self._single)
            for text, values in zip(texts, found)
        ]

    def _matches(self, text: str) -> Iterator[Tagged]:
        for rule, pattern in self._patterns:
            yield from matches(rule, pattern, text)


def _compiled(rules: TextRules) -> Iterator[tuple[TextPattern, Pattern]]:
    if not rules.patterns:
        return
    from wrapind.matching.text.classes import Classes

    classes = Classes(rules.word_lists)
    for rule in rules.patterns:
        pattern = classes.compile(rule.pattern)
        if not rule.fields or pattern.slots != len(rule.fields):
            raise WrapindError(
                f"the pattern {rule.pattern!r} takes {pattern.slots} values but names {len(rule.fields)} "
                "`fields`; name one for each {Class}, and write {_Class} for what is not taken"
            )
        yield rule, pattern


def matches(rule: TextPattern, pattern: Pattern, text: str) -> Iterator[Tagged]:
    for slots in pattern.find_all(text):
        for (start, end), field in zip(slots, rule.fields):
            if start < end:
                yield start, end, field, rule.confidence


def settled(values: Iterable[Tagged], length: int, single: Iterable[str] = ()) -> list[Tagged]:
    """In order, the values that overlap no more confident one, with only the best of each `single` field."""
    taken, filled, kept = bytearray(length), dict.fromkeys(single, False), []
    for value in sorted(values, key=lambda value: -value[3]):
        start, end, field, _ = value
        if not filled.get(field) and taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(value)
            if field in filled:
                filled[field] = True
    return sorted(kept)

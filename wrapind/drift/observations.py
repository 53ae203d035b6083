"""A close look at one page: each value as text, with what stands around it."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, TypeVar

from wrapind.drift.surroundings import label_of, prefix_of, unit_after
from wrapind.matching.reading import Found
from wrapind.matching.records import PageMatcher, Record
from wrapind.matching.rows import Child
from wrapind.matching.scopes import Scope, stretch, whole
from wrapind.pages.page import Page

_Item = TypeVar("_Item")
_MOST_MATCHES = 40
_NEARBY = 600


def evenly(items: Sequence[_Item], count: int) -> list[_Item]:
    """At most `count` of them, evenly spaced."""
    return list(items) if len(items) <= count else [items[i * len(items) // count] for i in range(count)]


class Place(NamedTuple):
    label: str | None
    unit: str | None
    matches: int | None


class Sight:
    """The records of a page, before any value is converted."""

    def __init__(self, matcher: PageMatcher, page: Page, is_labelled: bool = False) -> None:
        self.matcher = matcher
        self.is_labelled = is_labelled
        self.tape = matcher.tape(page)
        self.records = matcher.records(self.tape) if matcher.belongs(self.tape) else []

    def of_children(self, name: str, matcher: PageMatcher) -> Sight:
        """With all the page's children of one field for its records. `matcher` has their rules."""
        sight = copy(self)
        children = (child for _, record in self.records for child in record[name] if isinstance(child, Child))
        sight.matcher, sight.records = matcher, [(child.scope, child.record) for child in children]
        return sight

    def having(self, name: str) -> list[tuple[Scope, Record]]:
        return [(scope, record) for scope, record in self.records if record[name]]

    def floor(self, name: str, scope: Scope) -> int:
        """How far back a value's label may stand."""
        return 0 if self.matcher.spec.fields[name].level or not self.matcher.spec.record else scope.start

    def place(self, name: str, scope: Scope, found: Found) -> Place:
        floor = min(self.floor(name, scope), found.start)
        limit = scope.end if scope.start <= found.start < scope.end else len(self.tape.data)
        return Place(
            label_of(self.tape, found, floor, bool(self.matcher.spec.record)),
            unit_after(self.tape, found, limit),
            self._matches(name, scope, found),
        )

    def prefix(self, name: str, scope: Scope, record: Record) -> str | None:
        """The words right before the field's value, unless they are another field's."""
        found = record[name][0]
        text = prefix_of(self.tape, found, min(self.floor(name, scope), found.start))
        values = (each.value for other in record if other != name for each in record[other])
        return text if text and not any(text in value for value in values) else None

    def _matches(self, name: str, scope: Scope, found: Found) -> int | None:
        """How many a rule that counts has to choose from, or how many rivals stand next to a first match."""
        field = self.matcher.fields[name]
        if field.field.many or field.field.level or len(field.rules) != 1 or field.field.uses_model:
            return None
        rule = field.rules[0]
        if not rule.left or rule.rule.region:
            return None
        start = scope.start if rule.rule.nth else max(self.tape.data.rfind(b"<", 0, found.start), 0)
        if rule.rule.nth or self.matcher.spec.record:
            others = rule.every(self.tape, scope, _MOST_MATCHES)
        else:
            nearby = stretch(self.tape, start, min(found.end + _NEARBY, scope.end))
            others = [found, *rule.every(self.tape, nearby, _MOST_MATCHES)]
        return len(others) if rule.rule.nth else len({other.value for other in others})

    def count_on_page(self, name: str) -> int | None:
        """How often the field's rule matches on the whole page, inside records or not."""
        field = self.matcher.fields[name]
        if len(field.rules) != 1 or not field.field.left or field.field.uses_model:
            return None
        rule, page = field.rules[0], whole(self.tape)
        if rule.region:
            return len(rule.region.find(self.tape, page, page.end))
        return sum(1 for found in rule.every(self.tape, page) if found.value)

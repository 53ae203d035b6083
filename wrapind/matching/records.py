"""A whole wrapper for pages, compiled: scopes are cut, fields matched in each, and rows put together."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import compress, repeat
from typing import TYPE_CHECKING, Any, TypeAlias

from wrapind.errors import PageError, WrapindError
from wrapind.matching.columns import UNSURE, can_run_in_bulk, column
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.fields import Found, RuleMatcher
from wrapind.matching.outcome import Outcome, Row, ValueSpan
from wrapind.matching.scopes import Scope, cutter, region_finder, whole
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.tree import tree_of
from wrapind.rules.model import PAGE_LEVEL, Field, Spec

if TYPE_CHECKING:
    from wrapind.matching.models import Models

Record: TypeAlias = dict[str, list[Found]]
_Reader: TypeAlias = Callable[["FieldMatcher", Tape, list[Scope]], list[Any]]
_BULK = 4
_HEAD = 4096
_MAY_STAY_OPEN = ("p", "li", "dd", "dt", "option")
_CLOSED = re.compile(rb"</(?:html|body)")


class FieldMatcher:
    """A field's rules, tried in order."""

    def __init__(self, field: Field, rules: list[RuleMatcher]) -> None:
        self.field = field
        self.rules = rules
        self.plain = rules[0] if rules and rules[0].is_plain else None
        self.runs_in_bulk = bool(rules) and can_run_in_bulk(rules[0], field.many)

    def find(self, tape: Tape, scope: Scope) -> list[Found]:
        for rule in self.rules:
            if found := rule.find(tape, scope, self.field.many):
                return found
        return []

    def find_each(self, tape: Tape, scopes: list[Scope]) -> list[list[Found]]:
        return [self.find(tape, scope) for scope in scopes]

    def value(self, tape: Tape, scope: Scope) -> str | list[str] | None:
        if self.plain:
            values = self.plain.plain_values(tape, scope[0], scope[1], self.field.many)
            if values:
                return values if self.field.many else values[0]
            if values is not None and len(self.rules) == 1:
                return None
        found = self.find(tape, scope)
        return None if not found else [each.value for each in found] if self.field.many else found[0].value

    def values(self, tape: Tape, scopes: list[Scope]) -> list[Any]:
        if not self.runs_in_bulk or len(scopes) < _BULK:
            return [self.value(tape, scope) for scope in scopes]
        values = column(self.rules[0], tape, scopes, self.field.many)
        open_cases = (UNSURE, None) if len(self.rules) > 1 else (UNSURE,)
        if all(values):
            return values
        return [self.value(tape, s) if value in open_cases else value for value, s in zip(values, scopes)]


class PageMatcher:
    def __init__(self, spec: Spec, weights: Mapping[str, bytes]) -> None:
        self.spec = spec
        self.weights = weights
        bytes(4 * 2**20)  # glibc then keeps its heap between pages, and does not fault it in for each
        self.landmarks = [left_delimiter(landmark) for landmark in spec.landmarks]
        self.region = region_finder(spec.region) if spec.region else None
        self.groups = {name: cutter(group) for name, group in spec.groups.items()}
        self.cutter = cutter(spec.record) if spec.record else None
        self.fields = {name: self._compile(name, field) for name, field in spec.fields.items()}
        self.own = [name for name, field in spec.fields.items() if not field.level] or list(spec.fields)
        self.witnesses = [name for name, field in spec.fields.items() if _needs_a_landmark(field, spec)]
        self.required = [name for name, field in spec.fields.items() if field.required]

    @cached_property
    def models(self) -> Models:
        from wrapind.matching.models import Models

        return Models(self.spec, self.weights)

    def _compile(self, name: str, field: Field) -> FieldMatcher:
        try:
            rules = [
                RuleMatcher(
                    rule, field.paragraphs, self.models.tagger(name, rule) if rule.uses_model else None
                )
                for rule in (field, *field.otherwise)
                if not rule.is_blank
            ]
        except WrapindError as error:
            raise WrapindError(f"field {name!r}: {error}") from None
        return FieldMatcher(field, rules)

    def match_many(self, pages: Sequence[Page], spans: bool) -> list[Outcome]:
        return [self.match(page, spans) for page in pages]

    def match(self, page: Page, spans: bool) -> Outcome:
        tape = Tape(page.utf8(self.spec.encoding))
        rows = self._rows(tape)
        belongs = bool(rows and any(map(rows[0].get, self.witnesses))) or self.belongs(tape)
        if not rows or not belongs:
            from wrapind.matching.misfits import likely_cause

            return Outcome(misfit=likely_cause(tape, belongs and bool(self.landmarks), bool(self.cutter)))
        if tape.data[-1] not in b">\n" and _breaks_off(tape):
            raise PageError("it breaks off in the middle, as an interrupted download does; fetch it again")
        if not spans:
            return Outcome(rows)
        return Outcome(rows, spans=self._spans(tape, [record for _, record in self.records(tape)]))

    def _rows(self, tape: Tape) -> list[Row]:
        if self.cutter or self.region:
            return self._table(tape, FieldMatcher.values)[1]
        page = whole(tape)
        row = {name: matcher.value(tape, page) for name, matcher in self.fields.items()}
        return [row] if self._is_record(row) else []

    def _is_record(self, row: Row) -> bool:
        return any(map(row.get, self.own)) and all(map(row.get, self.required))

    def belongs(self, tape: Tape) -> bool:
        size = len(tape.data)
        return not self.landmarks or any(landmark.search(tape, 0, size) for landmark in self.landmarks)

    def scopes(self, tape: Tape) -> tuple[list[Scope], dict[str, list[Scope]]]:
        """The records' scopes, and those of each level above them."""
        page = whole(tape)
        region = next(self.region.find(tape, 0, page[1]), None) if self.region else page
        levels = {PAGE_LEVEL: [page]}
        if not region:
            return [], levels
        edges: list[int] = []
        for name, group in self.groups.items():
            levels[name] = _clipped(group.cut(tape, 0, region[1]), edges)
            edges = sorted([*edges, *(scope[0] for scope in levels[name])])
        if not self.cutter:
            return [region], levels
        return _clipped(self.cutter.cut(tape, region[0], region[1]), edges), levels

    def records(self, tape: Tape) -> list[tuple[Scope, Record]]:
        """Each row's scope, and its values with their places."""
        scopes, rows = self._table(tape, FieldMatcher.find_each)
        return [
            (scope, {name: found or [] for name, found in row.items()}) for scope, row in zip(scopes, rows)
        ]

    def _table(self, tape: Tape, read: _Reader) -> tuple[list[Scope], list[Row]]:
        scopes, levels = self.scopes(tape)
        if not scopes:
            return [], []
        columns = {}
        for name, matcher in self.fields.items():
            if level := matcher.field.level:
                values = [*read(matcher, tape, levels[level]), None]
                held = map(values.__getitem__, holder_indexes(levels[level], scopes))
                columns[name] = list(map(copy, held) if matcher.field.many else held)
            else:
                columns[name] = read(matcher, tape, scopes)
        rows = list(map(dict, map(zip, repeat(list(columns)), zip(*columns.values()))))
        if all(all(columns[name]) for name in self.required) and any(all(columns[n]) for n in self.own):
            return scopes, rows
        kept = list(map(self._is_record, rows))
        return list(compress(scopes, kept)), list(compress(rows, kept))

    def _spans(self, tape: Tape, records: list[Record]) -> list[ValueSpan]:
        from wrapind.matching.places import byte_span, character_offsets

        values = [
            (row, name, f) for row, record in enumerate(records) for name in record for f in record[name]
        ]
        places = [byte_span(tape, found) for _, _, found in values]
        offsets = character_offsets(tape.data, {offset for place in places for offset in place or ()})
        confidences = [found.confidence for _, _, found in values]
        if self.spec.boundary:
            confidences = self.models.confidences(tape, [(name, found) for _, name, found in values])
        bounds = [(offsets[place[0]], offsets[place[1]]) if place else (None, None) for place in places]
        return [
            ValueSpan(row, name, found.value, start, end, confidence)
            for (row, name, found), (start, end), confidence in zip(values, bounds, confidences)
        ]


def _breaks_off(tape: Tape) -> bool:
    """A document that stops in mid-line, inside an element whose end tag no minifier would leave out."""
    folded = tape.folded
    if b"<html" not in folded[:_HEAD] or tape.data[-1:].isspace() or _CLOSED.search(folded):
        return False
    size = len(folded)
    return any(element.name not in _MAY_STAY_OPEN for element in tree_of(tape).around(size, size).lineage())


def _needs_a_landmark(field: Field, spec: Spec) -> bool:
    """Then a value of it spares the search for one."""
    return all(
        rule.left in spec.landmarks or (rule.region and rule.region.head in spec.landmarks)
        for rule in (field, *field.otherwise)
    )


def _clipped(scopes: list[Scope], edges: list[int]) -> list[Scope]:
    """No scope runs into the next group of a level above it."""
    if not edges:
        return scopes
    edges = [*edges, 2**62]
    return [(start, min(end, edges[bisect_right(edges, start)]), extra) for start, end, extra in scopes]


def holder_indexes(holders: list[Scope], scopes: list[Scope]) -> list[int]:
    """For each scope, the index of the holder in which it starts, or -1."""
    starts = [holder[0] for holder in holders]
    indexes = (bisect_right(starts, scope[0]) - 1 for scope in scopes)
    return [i if i >= 0 and scope[0] < holders[i][1] else -1 for i, scope in zip(indexes, scopes)]

"""Building a page's rows: it is cut into records, and each field's rules are run in each."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

from wrapind.matching import scopes
from wrapind.matching.fields import Found, Reading, RuleMatcher
from wrapind.matching.outcome import Row
from wrapind.matching.scopes import Scope, cutter, region_finder
from wrapind.pages.tape import Tape
from wrapind.rules.model import PAGE_LEVEL, Field, Spec


class FieldMatcher:
    """A field's rules, tried in order."""

    def __init__(self, name: str, field: Field, rules: list[RuleMatcher]) -> None:
        self.name = name
        self.field = field
        self.rules = rules
        self.many, self.required, self.level = field.many, field.required, field.level

    def read(self, reading: Reading, scope: Scope) -> Any:
        for rule in self.rules:
            found = rule.read(reading, scope, self.many)
            if found is not None:
                return found
        return None

    def find(self, tape: Tape, scope: Scope) -> list[Found]:
        return _listed(self.read(Reading(tape, True), scope))


def _listed(found: Any) -> list[Found]:
    return [] if found is None else found if isinstance(found, list) else [found]


class RowBuilder:
    def __init__(self, spec: Spec, fields: list[FieldMatcher]) -> None:
        self.fields = fields
        self.region = region_finder(spec.region) if spec.region else None
        self.groups = {name: cutter(group) for name, group in spec.groups.items()}
        self.cutter = cutter(spec.record) if spec.record else None
        self.blank = dict.fromkeys(spec.fields)
        levels = [field.level for field in spec.fields.values()]
        self.has_levels = any(levels)
        self.has_only_levels = all(levels)

    def rows(self, tape: Tape) -> list[Row]:
        return self._build(Reading(tape, False), None)

    def records(self, tape: Tape) -> list[tuple[Scope, dict[str, list[Found]]]]:
        kept: list[Scope] = []
        rows = self._build(Reading(tape, True), kept)
        return list(zip(kept, [{name: _listed(found) for name, found in row.items()} for row in rows]))

    def scopes(self, tape: Tape) -> tuple[list[Scope], dict[str, list[Scope]]]:
        """The records' scopes, and those of each level above them."""
        page = scopes.whole(tape)
        regions = [page] if self.region is None else self.region.find(tape, page)
        levels = {PAGE_LEVEL: [page]}
        if not regions or self.cutter is None:
            return regions, levels
        region = regions[0]
        edges: list[int] = []
        for name, group in self.groups.items():
            levels[name] = _clipped(group.cut(tape, scopes.between(page.opening, region.closing)), edges)
            edges = sorted(edges + _openings(levels[name]))
        return _clipped(self.cutter.cut(tape, region), edges), levels

    def _build(self, reading: Reading, kept: list[Scope] | None) -> list[Row]:
        records, levels = self.scopes(reading.tape)
        shared = self._shared(reading, records, levels) if self.has_levels and records else {}
        rows = []
        for index, scope in enumerate(records):
            row, is_record = self.blank.copy(), False
            for field in self.fields:
                value = field.read(reading, scope) if field.level is None else shared[field.name][index]
                if value is not None:
                    row[field.name] = value.copy() if field.many and field.level is not None else value
                    is_record |= field.level is None or self.has_only_levels
                elif field.required:
                    is_record = False
                    break
            if is_record:
                rows.append(row)
                if kept is not None:
                    kept.append(scope)
        return rows

    def _shared(
        self, reading: Reading, records: list[Scope], levels: dict[str, list[Scope]]
    ) -> dict[str, list[Any]]:
        """For each field of a level above the records, its value for each record."""
        shared = {}
        for field in self.fields:
            if field.level is not None:
                values = [field.read(reading, holder) for holder in levels[field.level]]
                indexes = holder_indexes(levels[field.level], records)
                shared[field.name] = [values[index] if index >= 0 else None for index in indexes]
        return shared


def _openings(cut: list[Scope]) -> list[int]:
    return [scope.opening for scope in cut]


def _clipped(cut: list[Scope], edges: list[int]) -> list[Scope]:
    """No scope runs into the next group of a level above it."""
    for scope in cut if edges else []:
        index = bisect_right(edges, scope.opening)
        if index < len(edges):
            scope.closing = min(scope.closing, edges[index])
    return cut


def holder_indexes(holders: list[Scope], held: list[Scope]) -> list[int]:
    """For each scope, the index of the holder in which it starts, or -1."""
    openings, indexes = _openings(holders), []
    for scope in held:
        index = bisect_right(openings, scope.opening) - 1
        holder = holders[index] if index >= 0 else None
        indexes.append(index if holder is not None and scope.opening < holder.closing else -1)
    return indexes

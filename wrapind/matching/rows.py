"""Building a page's rows: it is cut into records, and each field's rules are run in each."""

from __future__ import annotations

from bisect import bisect_right
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from wrapind.matching import checks, doubts, scopes
from wrapind.matching.checks import Checker
from wrapind.matching.doubts import Doubt
from wrapind.matching.fields import RuleMatcher
from wrapind.matching.outcome import Row
from wrapind.matching.reading import Found, Reading
from wrapind.matching.scopes import Scope, cutter, region_finder
from wrapind.pages.tape import Tape
from wrapind.rules.model import KEY, PAGE_LEVEL, VALUE, Field, Spec

_NOT_THE_FIRST_MATCH = (
    "many",
    "nth",
    "join",
    "column",
    "row",
    "css",
    "xpath",
    "tagger",
    "boundary",
)
DITTO_MARKS = ('"', "”", "„", "〃", "''", "»", "do.", "ditto", "Ditto", "idem", "同上")


class Child(Found):
    """A child record. To whatever does not look into it, it is its first value."""

    scope: Scope
    record: dict[str, list[Found]]


class FieldMatcher:
    """A field's rules, tried in order; or the builder of its child records."""

    def __init__(
        self, name: str, field: Field, rules: list[RuleMatcher], children: RowBuilder | None = None
    ) -> None:
        self.name = name
        self.field = field
        self.rules = rules
        self.many, self.required, self.level = field.many, field.required, field.level
        self.children, self.pairs = children, field.pairs
        self.path, self.is_always = name, False
        self.checker: Checker | None = None
        self.second: RuleMatcher | None = None
        self.rival: RuleMatcher | None = None
        """What finds a further value like the first."""
        if len(rules) == 1 and field.left and not any(getattr(field, key) for key in _NOT_THE_FIRST_MATCH):
            loose = doubts.loosened(field)
            is_same = not loose and not field.region
            self.rival = rules[0] if is_same else RuleMatcher(replace(loose or field, region=None))
        self.is_shared = field.level is not None or field.ditto
        """Its values are found for all the records at once."""
        self.marks_record = not self.is_shared and not any(rule.rule.always_answers for rule in rules)

    def check_with(self, path: str, checker: Checker | None) -> None:
        self.path, self.checker = path, checker
        self.is_always = (
            checker is not None and checker.check.always and bool(self.rules) and not self.is_shared
        )
        if checker is not None and checker.check.second:
            self.second = RuleMatcher(checker.check.second, self.field.paragraphs)

    def read(self, reading: Reading, scope: Scope) -> Any:
        if self.children is not None:
            return self._read_children(reading, scope, self.children) or None
        found = first = None
        for rule in self.rules:
            found = first = rule.read(reading, scope, self.many)
            if found is not None:
                if self.checker is not None:
                    found = self._checked(reading, scope, rule, self.checker, found)
                break
        # What misled the first rule may mislead the second as well.
        if (
            self.second is not None
            and found is first
            and (not self.is_always if found is None else reading.doubts is not None)
        ):
            other = self.second.read(reading, scope, self.many)
            if other is not None and other != found:
                return self.reconsidered(reading, scope, found, other)
        return found

    def reconsidered(self, reading: Reading, scope: Scope, found: Any, other: Any) -> Any:
        """`other` is what the second rule reads, if it was asked."""
        if found is not None and other is not None:
            reason = doubts.disagreement(found, other)
        else:
            values, reason = doubts.reconsidered(self, reading.tape, scope)
            kept: list[Any] = values if reading.with_places else [each.value for each in values]
            found = None if not kept else kept if self.many else kept[0]
        if reason is not None and reading.doubts is not None:
            reading.doubts.append(Doubt(self.path, reason))
        return found

    def _checked(
        self, reading: Reading, scope: Scope, rule: RuleMatcher, checker: Checker, found: Any
    ) -> Any:
        reason = None
        if not checker.passes(reading, scope, found):
            return self.reconsidered(reading, scope, found, None)
        if checker.is_single and reading.doubts is not None:
            other = self._rival(reading, checker, scope, found)
            reason = None if other is None else doubts.rivalry(found, other)
        elif checker.matches and reading.doubts is not None and rule.count(reading, scope) != checker.matches:
            reason = doubts.miscount(found, reading.seen, checker.matches)
        if reason is not None and reading.doubts is not None:
            reading.doubts.append(Doubt(self.path, reason))
        return found

    def count_matches(self, tape: Tape, scope: Scope) -> int:
        rule = self.rules[0]
        return rule.count(Reading(tape, False), scope)

    def _rival(self, reading: Reading, checker: Checker, scope: Scope, found: Any) -> Any:
        price = checks.next_price(reading, checker, scope)
        other = checks.rival(reading, self.rival, scope) if self.rival is not None else None
        return (
            other if other is not None and other != found and checker.passes(reading, scope, other) else price
        )

    def has_rival(self, tape: Tape, checker: Checker, scope: Scope) -> bool:
        reading, rule = Reading(tape, False), self.rules[0]
        found = rule.read(reading, scope, False)
        return found is not None and self._rival(reading, checker, scope, found) is not None

    def _read_children(self, reading: Reading, scope: Scope, builder: RowBuilder) -> Any:
        if reading.with_places:
            children = [child_of(within, record) for within, record in builder.records_in(reading, scope)]
            return _distinct(children) if self.pairs else children
        rows = builder.build(reading, scope, None)
        return _open_table(rows) if self.pairs else rows

    def copy(self, reading: Reading, value: Any) -> Any:
        """Rows share no list, so that changing one changes no other."""
        if self.children is not None and not reading.with_places:
            return deepcopy(value)
        return value.copy() if self.many else value

    def find(self, tape: Tape, scope: Scope) -> list[Found]:
        return _listed(self.read(Reading(tape, True), scope))

    def doubts_in(self, tape: Tape, scope: Scope) -> list[Doubt]:
        reading = Reading(tape, False)
        noted = reading.doubts = list[Doubt]()
        self.read(reading, scope)
        return noted


def _listed(found: Any) -> list[Found]:
    return [] if found is None else found if isinstance(found, list) else [found]


def child_of(scope: Scope, record: dict[str, list[Found]]) -> Child:
    child = Child(*next(filter(None, record.values()))[0])
    child.scope, child.record = scope, record
    return child


def _distinct(pairs: list[Child]) -> list[Child]:
    """Those that `_open_table` keeps."""
    firsts: dict[str, list[Found]] = {}
    kept = []
    for pair in pairs:
        value = pair.record[VALUE]
        first = firsts.setdefault(pair.record[KEY][0].value, value)
        if first is value or _texts(first) != _texts(value):
            kept.append(pair)
    return kept


def _texts(values: list[Found]) -> list[Any]:
    return [list(map(_texts, v.record.values())) if isinstance(v, Child) else v.value for v in values]


def _open_table(pairs: list[Row]) -> dict[str, Any]:
    """A key that comes again with another value is numbered, as in "Colour (2)", so that none is lost."""
    table: dict[str, Any] = {}
    repeats: dict[str, int] = {}
    for pair in pairs:
        key = name = pair[KEY]
        while name in table and (name != key or table[name] != pair[VALUE]):
            repeats[key] = repeats.get(key, 1) + 1
            name = f"{key} ({repeats[key]})"
        table[name] = pair[VALUE]
    return table


class RowBuilder:
    def __init__(self, spec: Spec, fields: list[FieldMatcher]) -> None:
        self.fields = fields
        self.region = region_finder(spec.region) if spec.region else None
        self.groups = {name: cutter(group) for name, group in spec.groups.items()}
        self.cutter = cutter(spec.record) if spec.record else None
        self.blank = dict.fromkeys(spec.fields)
        self.has_shared = any(field.is_shared for field in fields)
        self.is_unmarked = not any(field.marks_record for field in fields)

    def rows(
        self, tape: Tape, noted: list[Doubt] | None = None, kept: list[Scope] | None = None
    ) -> list[Row]:
        """`noted`, the doubts, and `kept`, the rows' scopes, are filled on request."""
        reading = Reading(tape, False)
        reading.doubts = noted
        return self.build(reading, scopes.whole(tape), kept)

    def records_in(self, reading: Reading, page: Scope) -> list[tuple[Scope, dict[str, list[Found]]]]:
        kept: list[Scope] = []
        rows = self.build(reading, page, kept)
        return list(zip(kept, [{name: _listed(found) for name, found in row.items()} for row in rows]))

    def scopes(self, tape: Tape, page: Scope) -> tuple[list[Scope], dict[str, list[Scope]]]:
        """The records' scopes, and those of each level above them. A child's `page` is its parent."""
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

    def build(self, reading: Reading, page: Scope, kept: list[Scope] | None) -> list[Row]:
        records, levels = self.scopes(reading.tape, page)
        shared = self._shared(reading, records, levels) if self.has_shared and records else {}
        rows = []
        for index, scope in enumerate(records):
            row, is_record, lacks_one = self.blank.copy(), False, False
            noted = 0 if reading.doubts is None else len(reading.doubts)
            for field in self.fields:
                value = shared[field.name][index] if field.is_shared else field.read(reading, scope)
                if value is not None:
                    row[field.name] = field.copy(reading, value) if field.is_shared else value
                    is_record |= field.marks_record or self.is_unmarked
                elif field.required:
                    is_record = False
                    break
                else:
                    lacks_one |= field.is_always
            if is_record:
                if lacks_one:
                    self._look_again(reading, scope, row)
                rows.append(row)
                if kept is not None:
                    kept.append(scope)
            elif reading.doubts is not None and len(reading.doubts) > noted:
                del reading.doubts[noted:]  # they are about no row
        return rows

    def _look_again(self, reading: Reading, scope: Scope, row: Row) -> None:
        for field in self.fields:
            if field.is_always and row[field.name] is None:
                row[field.name] = field.reconsidered(reading, scope, None, None)
        if self.cutter is not None and reading.doubts is not None:
            usual = [field.name for field in self.fields if field.is_always]
            reading.doubts += doubts.mostly_blank(usual, row)

    def _shared(
        self, reading: Reading, records: list[Scope], levels: dict[str, list[Scope]]
    ) -> dict[str, list[Any]]:
        """For each field of a level above the records, or with `ditto`, its value for each record."""
        shared = {}
        for field in self.fields:
            if field.level is not None:
                values = [field.read(reading, holder) for holder in levels[field.level]]
                indexes = holder_indexes(levels[field.level], records)
                shared[field.name] = [values[index] if index >= 0 else None for index in indexes]
            elif field.is_shared:
                shared[field.name] = _carried_down([field.read(reading, scope) for scope in records])
        return shared


def _carried_down(values: list[Any]) -> list[Any]:
    above = None
    for index, value in enumerate(values):
        if value is None or (value[0] if isinstance(value, Found) else value) in DITTO_MARKS:
            values[index] = above
        above = values[index]
    return values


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

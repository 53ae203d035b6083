"""Finding remembered fields among the columns of new pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from wrapind.discovery.columns import Column, Unit
from wrapind.discovery.listings import Listing
from wrapind.discovery.matcher.evidence import CONTRADICTED, Candidate, of_place, of_values, shape_fit
from wrapind.discovery.matcher.memory import Memory
from wrapind.discovery.nodes import Node, run_of
from wrapind.discovery.parts import DATE, cut
from wrapind.discovery.survey import LIST_PAGES, Reading, Survey
from wrapind.discovery.worth import Appraisal
from wrapind.drift.observations import evenly
from wrapind.drift.surroundings import whole_number
from wrapind.learning.examples import Sample
from wrapind.matching.fields import Found, part_of
from wrapind.matching.patterns import Pattern
from wrapind.matching.records import PageMatcher
from wrapind.matching.scopes import stretch

SURE = 2.6
"""The points that a column needs before it is taken for a field."""
MARGIN = 0.7
"""How far it must lead every column that has other values."""
_ORDER = 0.9
"""The points for standing among the other fields as before."""
_LEAST_FIT = 0.38
_SHORTLIST = 60
_CLASSIFIED = 6
_LISTS = 4
_TIME = r"(?:\W{1,3}(?:at )?\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?(?-i: [A-Z]{2,4}\b)?)"
_DATE_AND_TIME = re.compile(DATE.pattern + _TIME, re.IGNORECASE)
_SHAPE_PARTS = {"9": r"\d+(?:,\d{3})*", "a": r"[^\W\d_]+"}


@dataclass
class Match:
    candidate: Candidate
    points: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.points.values())

    @property
    def is_sure(self) -> bool:
        """Where the page gives the values another name, looking right is not enough."""
        proof = max(self.points.get(name, 0) for name in ("known values", "old rule", "markup", "unit"))
        return self.score >= SURE and (self.points["label"] > CONTRADICTED or proof >= 2)

    @property
    def column(self) -> Column:
        return self.candidate.column

    @property
    def reasons(self) -> str:
        names = [name for name, points in self.points.items() if points >= 1 and name != "prominence"]
        return ", ".join(sorted(names, key=self.points.__getitem__, reverse=True))


@dataclass
class Matching:
    reading: Reading
    found: dict[str, Match] = field(default_factory=dict)
    doubts: dict[str, list[Match]] = field(default_factory=dict)
    """For each other field, the columns that it could be, if any."""
    ranked: dict[str, list[Match]] = field(default_factory=dict)
    """For every field, all the columns that were weighed."""

    @property
    def score(self) -> float:
        """A few right-looking records, such as those of a box of links, must not beat the page's own list."""
        share = self.reading.listing.merit if self.reading.listing else 1
        return sum(min(match.score, 8) for match in self.found.values()) * (0.25 + share)

    def left_out(self, samples: list[Sample]) -> list[Sample]:
        """The pages on which it found few of its fields, or none."""
        if self.reading.listing:
            done = {unit.sample for unit in self.reading.listing.records}
            return [sample for sample in samples[:LIST_PAGES] if sample not in done]
        counts = Counter(record for match in self.found.values() for record in match.column.cells)
        return [unit.sample for i, unit in enumerate(self.reading.units) if 2 * counts[i] < len(self.found)]


class Finder:
    """`wrong` are the fields whose old rules now give other values, and so are no evidence."""

    def __init__(self, matcher: PageMatcher, wrong: set[str]) -> None:
        spec = matcher.spec
        known = spec.profile.fields if spec.profile else {}
        self.matcher = matcher
        self.wrong = wrong
        self.order = [name for name in known if name in spec.fields] if not wrong else []
        self.memories = [Memory(name, field, known.get(name)) for name, field in spec.fields.items()]

    def best(self, survey: Survey, has_frame: bool) -> Matching | None:
        matchings = map(self._match, self._readings(survey, has_frame))
        return max(matchings, key=lambda matching: matching.score, default=None)

    def _readings(self, survey: Survey, has_frame: bool) -> Iterator[Reading]:
        if not self.matcher.spec.record:
            yield survey.as_pages()
            return
        if has_frame and (listing := self._old_list(survey)):
            yield survey.as_list(listing)
            return
        lists = [listing for listing in survey.lists[:_LISTS] if listing.merit > 0.3 * survey.lists[0].merit]
        yield from map(survey.as_list, lists)
        if survey.is_empty_shell or not lists or lists[0].merit < 0.3 or self.matcher.spec.record.script:
            yield from map(survey.as_list, survey.embedded_lists[:2])

    def _old_list(self, survey: Survey) -> Listing | None:
        """The records as the old wrapper still cuts them."""
        units = []
        for sample, page in survey.pages:
            for scope, _ in self.matcher.records(sample.tape):
                if scope.node is None and (nodes := list(_within(page, scope.start, scope.end))):
                    units.append(Unit(sample, run_of(nodes)))
        units = [unit for unit in units if unit.node.texts]
        return Listing(units, 1.0, 0) if units else None

    def _match(self, reading: Reading) -> Matching:
        candidates = [Candidate(column, reading) for column in reading.columns]
        appraisal = Appraisal(reading)
        ranked = {memory.name: self._ranked(memory, candidates, appraisal) for memory in self.memories}
        matching = Matching(reading, ranked=dict(ranked))
        claims: dict[str, Match] = {}
        while ranked:
            name = max(ranked, key=lambda name: _lead(ranked[name]))
            matches = ranked.pop(name)
            _yield_to(matches, list(claims.values()))
            if matches:
                claims[name] = matches[0]
            rivals = [match for match in matches[1:] if _is_rival(match, matches[0])]
            if not matches or not matches[0].is_sure or rivals:
                matching.doubts[name] = [m for m in matches[:1] if m.score > SURE - 1.5] + rivals[:1]
                continue
            del claims[name]
            matching.found[name] = best = self._as_before(name, matches)
            for other, theirs in ranked.items():
                self._account_for(best, name, other, theirs)
        if all(match.column.level for match in matching.found.values()):  # no record, so no place for them
            matching.doubts |= {name: [match] for name, match in matching.found.items()}
            matching.found = {}
        return matching

    def _as_before(self, name: str, matches: list[Match]) -> Match:
        """A field that was read as people see it stays so, though its twin for machines is better named."""
        old, best = self.matcher.spec.fields[name], matches[0]
        if old.attribute or old.script or old.json is not None:
            return best
        close = (match for match in matches if match.score > best.score - 2.5 and not differ(match, best))
        shown = (match for match in close if not match.column.attribute and not match.column.is_embedded)
        return next(
            (match for match in shown if len(match.column.cells) >= 0.9 * len(best.column.cells)), best
        )

    def _account_for(self, taken: Match, name: str, other: str, theirs: list[Match]) -> None:
        """A column is one field only; and fields that shared an element, as a link and its text, still do."""
        mine, rule = (self.matcher.spec.fields[each] for each in (name, other))
        shared = bool(mine.left) and (mine.left, mine.region, mine.nth) == (rule.left, rule.region, rule.nth)
        near = list(taken.column.slot.lineage())[:3]
        for match in theirs:
            if match.column.values == taken.column.values and match.column.slot is taken.column.slot:
                match.points["taken"] = -6.0
            elif not differ(match, taken) and (mine.attribute, mine.pattern) == (
                rule.attribute,
                rule.pattern,
            ):
                match.points["taken"] = -2.0
            elif match.column.slot in near or taken.column.slot in list(match.column.slot.lineage())[:3]:
                is_its_link = "href" in (match.column.attribute, taken.column.attribute)
                match.points["neighbour"] = max(1.2 * shared, 0.4 * is_its_link)
        if {name, other} <= set(self.order) and not (mine.script or rule.script):
            was_after = self.order.index(other) > self.order.index(name)
            for match in theirs:
                if (is_after := _is_after(match.column, taken.column)) is not None:
                    step = (1 if is_after == was_after else -1) * _ORDER / max(len(self.order) - 1, 2)
                    match.points["order"] = match.points.get("order", 0) + step
        theirs.sort(key=lambda match: -match.score)

    def _ranked(self, memory: Memory, candidates: list[Candidate], appraisal: Appraisal) -> list[Match]:
        reading = appraisal.reading
        own = [Candidate(column, reading) for column in _cut_for(memory, candidates)]
        fitting = (c for c in [*candidates, *own] if shape_fit(memory, c) >= _LEAST_FIT)
        matches = [Match(candidate, of_values(memory, candidate)) for candidate in fitting]
        old = self._old_values(memory, reading)
        for match in matches:
            agreeing = sum(match.column.values.get(record) == values for record, values in old.items())
            match.points["old rule"] = 3.0 * (agreeing / max(len(old), len(match.column.cells))) ** 2
            is_promising = match.score > -2.5 or match.column.label
            match.points["prominence"] = _prominence(appraisal, match.column) if is_promising else -9.0
        matches.sort(key=lambda match: -match.score - 2 * bool(match.column.label))
        others = [other for other in self.memories if other is not memory]
        for match in (matches := matches[: _SHORTLIST if len(reading.units) > 2 else 8 * _SHORTLIST]):
            match.points |= of_place(memory, match.candidate, others)
        _corroborate(matches)
        matches.sort(key=lambda match: -match.score)
        if self.matcher.spec.boundary and memory.name not in self.wrong:
            for match in matches[:_CLASSIFIED]:
                places = evenly(list(match.column.cells.items()), 3)
                values = [(reading.units[record].sample.tape, found[0]) for record, found in places]
                scores = self.matcher.models.classifier.scores(memory.name, values)
                match.points["classifier"] = 1.2 * sum(score or 0 for score in scores) / len(scores)
        return sorted(matches, key=lambda match: -match.score)

    def _old_values(self, memory: Memory, reading: Reading) -> dict[int, tuple[str, ...]]:
        """Often only the records' frame has changed, and the field's own rule still works inside a record."""
        values = {}
        finder = self.matcher.fields[memory.name]
        for record, (sample, node) in enumerate(reading.units if memory.name not in self.wrong else ()):
            start, end = (0, len(sample.tape.data)) if memory.field.level else (node.start, node.end)
            if found := finder.find(sample.tape, stretch(sample.tape, start, end)):
                values[record] = tuple(each.value for each in found)
        return values


def _is_after(column: Column, other: Column) -> bool | None:
    """None where they are in one place, or in none that can be compared."""
    record = next((record for record in column.cells if record in other.cells), None)
    if record is None or column.is_embedded or other.is_embedded:
        return None
    mine, theirs = ((each.cells[record][0].start, each.cells[record][0].offset) for each in (column, other))
    return mine > theirs if mine != theirs else None


def _yield_to(matches: list[Match], claims: list[Match]) -> None:
    """What another field is in doubt about, and suits better, is no safe choice for this one."""
    for match in matches:
        if any(claim.score > match.score and claim.column.values == match.column.values for claim in claims):
            match.points["taken"] = -2.0
    matches.sort(key=lambda match: -match.score)


def _is_rival(match: Match, best: Match) -> bool:
    is_close = match.score > best.score - MARGIN and len(match.column.cells) > 0.6 * len(best.column.cells)
    return is_close and differ(match, best)


def _corroborate(matches: list[Match]) -> None:
    """Embedded data that calls the same values by the field's name speaks for them where they are shown."""
    named = [m for m in matches if m.points["markup"] >= 1.5 and (m.column.is_embedded or m.column.attribute)]
    for match in matches:
        mine = match.column.values
        for witness in (each for each in named if each.column.slot is not match.column.slot):
            same = sum(mine.get(record) == values for record, values in witness.column.values.items())
            if same > 0.6 * len(mine) and not match.column.is_embedded:
                match.points["embedded data"] = 1.0


def _prominence(appraisal: Appraisal, column: Column) -> float:
    """What people want in general, less the signs that the profile speaks to better."""
    ignored = (
        "base",
        "missing",
        "constant",
        "varied",
        "link",
        "image",
        "long",
        "many",
        "attribute",
        "of the page",
    )
    return (0.5 if appraisal.reading.listing else 0.65) * appraisal.worth(column, ignored)


def _lead(matches: list[Match]) -> float:
    """The surest fields choose first."""
    if not matches:
        return -99.0
    rival = next((match.score for match in matches[1:] if differ(match, matches[0])), 0.0)
    return 2 * matches[0].score - max(rival, 0.0)


def differ(one: Match, other: Match) -> bool:
    """Not the same values, nor the same with more or fewer words around them or in another notation."""
    mine, theirs = one.column.values, other.column.values
    shared = evenly([record for record in mine if record in theirs], 20)

    def is_alike(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
        a, b = sorted((" ".join(first).casefold(), " ".join(second).casefold()), key=len)
        if one.candidate.dates > 0.5 and other.candidate.dates > 0.5:
            numbers = [{int(number) % 100 for number in re.findall(r"\d+", text)[:3]} for text in (a, b)]
            return len(numbers[0] & numbers[1]) >= 2
        is_cut_short = len(a) > 40 and b.startswith(a[:35])
        return (
            a == b
            or is_cut_short
            or (bool(re.search(rf"(?<!\w){re.escape(a)}(?!\w)", b)) and (len(a) > 3 or is_one_place))
        )

    is_one_place = one.column.slot is other.column.slot
    return bool(shared) and sum(is_alike(mine[record], theirs[record]) for record in shared) < 0.6 * len(
        shared
    )


def _within(node: Node, start: int, end: int) -> Iterator[Node]:
    for child in node.children:
        if start <= child.start and child.end <= end:
            yield child
        elif child.start < end and start < child.end:
            yield from _within(child, start, end)


def _cut_for(memory: Memory, candidates: list[Candidate]) -> Iterator[Column]:
    """What the field's old pattern, or its remembered shape, finds inside longer texts."""
    patterns = [Pattern(memory.field.pattern)] if memory.field.pattern else []
    searches = [DATE, _DATE_AND_TIME] if memory.is_date else []
    for shape in (s for s, share in memory.shapes.items() if "9" in s and share > 0.3 and not memory.is_date):
        body = "".join(_SHAPE_PARTS.get(character, re.escape(character)) for character in shape)
        searches.append(re.compile(rf"(?<![\w.,:/-]){body}(?![\w]|[.,:/-]\d)"))
    for candidate in candidates:
        column, value = candidate.column, candidate.values[0]
        if column.whole or column.many or len(value) > 200 or column.attribute in ("href", "src", "class"):
            continue
        for regex in list[re.Pattern[str] | Pattern]([*patterns, *searches]):

            def cutter(found: Found, regex: re.Pattern[str] | Pattern = regex) -> list[Found]:
                if isinstance(regex, Pattern):
                    span = regex.bounds(found.value)
                else:
                    span = match.span() if (match := regex.search(found.value)) else None
                return [part_of(found, *whole_number(found.value, *span))] if span else []

            if any(cutter(found[0]) for found in evenly(list(column.cells.values()), 3)):
                part = cut(column, "unlabelled" if regex in patterns else "trimmed", cutter)
                if not part.values.items() <= column.values.items():
                    yield part

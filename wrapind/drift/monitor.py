"""The tally of a wrapper's health over many pages. Tallies add up, across processes and resumed runs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import islice

from msgspec import Struct

from wrapind.drift.observations import Sight, evenly
from wrapind.drift.surroundings import cut_number, is_struck, words_of
from wrapind.matching.misfits import is_foreign
from wrapind.matching.outcome import Outcome
from wrapind.matching.records import PageMatcher
from wrapind.pages.page import Page
from wrapind.rules.model import Spec
from wrapind.types.shapes import (
    TEXT,
    as_example,
    family_of,
    has_usual_length,
    resemblance,
    shape_of,
)

EXAMPLES_KEPT = 3
_VALUES_A_PAGE = 8
_NUMBERS_A_PAGE = 50
_RECORDS_A_PAGE = 40
_PLACES_A_PAGE = 2
_LONGEST_SAMPLE = 500
_LONGEST_STRIDE = 512
"""How the cause starts where a page without rows is an error, a login form or the like."""


class Test(Struct, array_like=True):
    """How often one thing was looked at, on how many pages, and how often it was off."""

    tried: int = 0
    off: int = 0
    pages: int = 0
    examples: list[tuple[str, str]] = []
    """The page, and what was found there."""

    def add(self, page: str, tried: int, faults: list[str]) -> None:
        self.tried += tried
        self.off += len(faults)
        self.pages += tried > 0
        if faults and len(self.examples) < EXAMPLES_KEPT:
            self.examples.append((page.encode(errors="backslashreplace").decode(), faults[0]))

    def merge(self, other: Test) -> None:
        self.tried += other.tried
        self.off += other.off
        self.pages += other.pages
        self.examples += other.examples[: EXAMPLES_KEPT - len(self.examples)]


class Health(Struct):
    pages: int = 0
    """Pages that gave rows."""
    rows: int = 0
    blanks: dict[str, int] = {}
    blank_on: dict[str, str] = {}
    """For each field, the first page on which no row had it."""
    tests: dict[str, dict[str, Test]] = {}
    """By field ("" for whole pages) and by what was tested."""
    samples: dict[str, list[str]] = {}
    """The first few different values of each field."""
    children: dict[str, Health] = {}
    """For each field that holds child records, theirs on the pages that were looked at."""

    @property
    def is_mostly_foreign(self) -> bool:
        """Whether the pages without rows are errors, login forms and the like, more than of a new design."""
        tests = self.tests.get("", {})
        return tests.get("foreign", Test()).off > tests.get("no rows", Test()).off

    def test(self, field: str, kind: str) -> Test:
        return self.tests.setdefault(field, {}).setdefault(kind, Test())

    def sample(self, field: str, values: list[str]) -> None:
        kept = self.samples.get(field, [])
        if len(kept) < EXAMPLES_KEPT:
            self.samples[field] = list(dict.fromkeys(kept + values))[:EXAMPLES_KEPT]

    def merge(self, other: Health) -> None:
        self.pages += other.pages
        self.rows += other.rows
        for field, count in other.blanks.items():
            self.blanks[field] = self.blanks.get(field, 0) + count
        self.blank_on = other.blank_on | self.blank_on
        for field, tests in other.tests.items():
            for kind, test in tests.items():
                self.test(field, kind).merge(test)
        for field, values in other.samples.items():
            self.sample(field, values)
        for field, health in other.children.items():
            self.children.setdefault(field, Health()).merge(health)


class Monitor:
    """Counts the blanks of every page, and takes a close look at ever fewer pages as a run goes on."""

    def __init__(self, spec: Spec, weights: Mapping[str, bytes], *, thorough: bool = False) -> None:
        self.spec = spec
        self.thorough = thorough
        self._weights = weights
        self._names = list(spec.fields)
        known = spec.profile.fields if spec.profile else {}
        self._profiles = {name: known[name] for name in spec.fields if name in known}
        self._seen = self._next_look = 0
        lists = (name for name, field in spec.fields.items() if field.fields)
        self._children = {name: Monitor(spec.of_children(name), weights, thorough=thorough) for name in lists}

    @cached_property
    def _matcher(self) -> PageMatcher | None:
        """Values in free text have no template around them to look at."""
        return PageMatcher(self.spec, self._weights) if self.spec.text is None else None

    def count(self, page: Page, outcome: Outcome, health: Health) -> bool:
        """Returns whether it is this page's turn for a `look`."""
        rows = outcome.rows
        if not rows:
            cause = outcome.misfit or "nothing was found in it"
            kind = "foreign" if is_foreign(cause) else "no rows"
            health.test("", kind).add(page.name, 1, [str(cause)])
            return False
        health.pages += 1
        health.rows += len(rows)
        if not all(map(all, map(dict.values, rows))):  # quicker than comparing each value with None
            self._count_blanks(page, outcome, health)
        self._seen += 1
        return self._seen >= self._next_look

    def look(self, page: Page, health: Health) -> None:
        """Test a page's values, and what stands around them, against the profile."""
        self._next_look = self._seen + (1 if self.thorough else min(1 + self._seen // 4, _LONGEST_STRIDE))
        if (self._profiles or self.thorough) and self._matcher:
            self._test_page(page.name, Sight(self._matcher, page), health)

    def _count_blanks(self, page: Page, outcome: Outcome, health: Health) -> None:
        gappy = [row for row in outcome.rows if None in row.values()]
        for name in self._names if gappy else ():
            if count := [row[name] for row in gappy].count(None):
                health.blanks[name] = health.blanks.get(name, 0) + count
                if count == len(outcome.rows) and name not in health.blank_on:
                    health.blank_on[name] = page.name.encode(errors="backslashreplace").decode()

    def _test_page(self, page: str, sight: Sight, health: Health) -> None:
        count, profile = len(sight.records), self.spec.profile
        if profile and self.spec.record:
            low, high = profile.records
            health.test("", "records").add(page, 1, [str(count)] * (not 0.7 * low <= count <= 3 * high))
            if profile.counter in self.spec.fields and (total := sight.count_on_page(profile.counter or "")):
                health.test("", "lost").add(page, 1, [f"{count} of {total}"] * (count < 0.9 * total))
        for name in self._names:
            if name in self._children:
                self._children[name]._test_children(
                    page, name, sight, health.children.setdefault(name, Health())
                )
                continue
            having = sight.having(name)
            lists = [record[name] for _, record in evenly(having, _VALUES_A_PAGE)]
            values = list(dict.fromkeys(found.value for each in lists for found in each[:3]))
            health.sample(name, [value[:_LONGEST_SAMPLE] for value in values[:EXAMPLES_KEPT]])
            if self.spec.fields[name].pattern and not self.spec.fields[name].many:
                firsts = [record[name][0] for _, record in evenly(having, _NUMBERS_A_PAGE)]
                cuts = [f"{f.value} of {whole}" for f in firsts if (whole := cut_number(sight.tape, f))]
                health.test(name, "cut").add(page, len(firsts), cuts)
            if not values or name not in self._profiles:
                continue
            self._test_values(page, name, values, health)
            if self._profiles[name].several:
                lone = [as_example(each[0].value) for each in lists if len(each) == 1]
                health.test(name, "several").add(page, len(lists), lone)
            health.test(name, "varied").add(page, len(lists), [])
            self._test_places(page, name, sight, health)
            if self._profiles[name].shapes:
                self._test_novelties(page, name, sight, health)

    def _test_children(self, page: str, field: str, parents: Sight, health: Health) -> None:
        assert self._matcher
        sight = parents.of_children(field, self._matcher)
        health.pages += bool(sight.records)
        health.rows += len(sight.records)
        for name in self._names:
            if count := len(sight.records) - len(sight.having(name)):
                health.blanks[name] = health.blanks.get(name, 0) + count
                if count == len(sight.records):
                    health.blank_on.setdefault(name, page.encode(errors="backslashreplace").decode())
        self._test_page(page, sight, health)

    def _test_novelties(self, page: str, name: str, sight: Sight, health: Health) -> None:
        """What no value of the profile had. A sale shows on a few records only, so more are looked at."""
        profile, having = self._profiles[name], sight.having(name)
        firsts = [record[name][0] for _, record in evenly(having, _RECORDS_A_PAGE)]
        if not profile.struck:
            struck = [as_example(found.value) for found in firsts if is_struck(sight.tape, found)]
            health.test(name, "struck").add(page, len(firsts), struck)
        if len(firsts) > 1 and TEXT not in profile.shapes and sum(profile.shapes.values()) > 0.995:
            strays = (as_example(f.value) for f in firsts if shape_of(f.value) not in profile.shapes)
            health.test(name, "shape on a page").add(page, 1, list(islice(strays, 1)))
        if not profile.label and not profile.prefixed:
            prefix = sight.prefix(name, *having[0]) or ""
            is_new = prefix and not set(words_of(prefix)) & set(profile.near.split())
            health.test(name, "label added").add(page, 1, [as_example(prefix)] if is_new else [])

    def _test_values(self, page: str, name: str, values: list[str], health: Health) -> None:
        profile = self._profiles[name]
        shapes = {value: shape_of(value) for value in values}
        families = set(map(family_of, profile.shapes))
        faults = {
            "shape": [value for value in values if profile.shapes and shapes[value] not in profile.shapes],
            "family": [value for value in values if families and family_of(shapes[value]) not in families],
            "length": [value for value in values if not has_usual_length(value, profile)],
        }
        fits = {value: resemblance(value, shapes[value], profile) for value in values}
        for other, theirs in self._profiles.items():
            closer = [
                v for v in values if fits[v] < 3 and resemblance(v, shapes[v], theirs) > max(fits[v], 1)
            ]
            if closer:
                faults[f"like {other}"] = closer
                faults[f"of {other}"] = [value for value in closer if value in theirs.examples]
        for kind, found in faults.items():
            health.test(name, kind).add(page, len(values), [as_example(value) for value in found])

    def _test_places(self, page: str, name: str, sight: Sight, health: Health) -> None:
        profile = self._profiles[name]
        if not (profile.label or profile.unit or profile.matches):
            return
        having = evenly(sight.having(name), _PLACES_A_PAGE)
        places = [sight.place(name, scope, record[name][0]) for scope, record in having]
        # A label that has only gone says nothing of the value; another in its place does.
        labels = [place.label for place in places if place.label and profile.label]
        strange = [as_example(text) for text in labels if not is_same_label(text, profile.label or "")]
        health.test(name, "label").add(page, len(labels), strange)
        units = [place.unit for place in places if place.unit and profile.unit]
        health.test(name, "unit").add(
            page, len(units), [u for u in units if u[:3] != (profile.unit or "")[:3]]
        )
        counts = [place.matches for place in places if place.matches and profile.matches]
        if len(strange) == len(labels):
            health.test(name, "matches").add(
                page, len(counts), [str(n) for n in counts if n != profile.matches]
            )


def is_same_label(text: str, other: str) -> bool:
    """ "Director" is "Directors", but "List price" is not "Price"."""
    return (words_of(text) or text.casefold()) == (words_of(other) or other.casefold())

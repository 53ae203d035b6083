"""From a tally to findings: what differs from the profile by more than chance would explain."""

from __future__ import annotations

from collections.abc import Iterator
from math import exp, lgamma, prod
from typing import NamedTuple

from wrapind.drift.monitor import Health, Test
from wrapind.rules.model import Profile, Spec
from wrapind.rules.profile import FieldProfile
from wrapind.types.shapes import as_example

_RARE = 0.002
_UNLIKELY = 0.03
_UNITS_A_PAGE = 4
"""The records of one page resemble each other, so a page counts as this many at most."""
_MOST_UNITS = 200
_ENOUGH_TO_MISS_A_FIELD = 8


class Finding(NamedTuple):
    """One way in which the pages no longer fit. Without a field, it is about the pages as a whole."""

    field: str | None
    kind: str
    """Of pages: no rows, lost, records. Of a field: blank, or the test that its values failed."""
    message: str
    examples: tuple[tuple[str, str], ...] = ()
    """Each a page, and what was found on it."""


def chance(before: float, sampled: float, now: float, units: float) -> float:
    """How likely a share of `now` or more is, after a share of `before` (the beta-binomial's tail)."""
    size = max(round(min(units, _MOST_UNITS)), 1)
    a, b = before * sampled + 0.5, (1 - before) * sampled + 0.5

    def log_beta(x: float, y: float) -> float:
        return lgamma(x) + lgamma(y) - lgamma(x + y)

    return sum(
        exp(log_beta(a + k, b + size - k) - log_beta(a, b) - log_beta(k + 1, size - k + 1)) / (size + 1)
        for k in range(round(now * size), size + 1)
    )


def _has_risen(before: float, sampled: float, now: float, units: float, least: float = 0.25) -> bool:
    """Has a fault become commoner by at least `least`? One that is now everywhere needs less proof."""
    if now - before < least:
        return False
    is_total = now > 0.97 and before < 0.3 and units >= 3
    return chance(before, sampled, now, units) < (_UNLIKELY if is_total else _RARE)


def judge(spec: Spec, health: Health, *, is_strict: bool = False) -> list[Finding]:
    """Nothing, where the pages fit. If strict, no pages are too few to name a rule that never matched."""
    return [*_of_pages(spec, health), *_of_fields(spec, health, is_strict)]


def _of_children(name: str, spec: Spec, health: Health, is_strict: bool) -> Iterator[Finding]:
    """A record without children is no fault, unless they stand on its page or hardly any has them now."""
    children, own = spec.of_children(name), health.children.get(name, Health())
    if spec.profile and name in spec.profile.fields:
        was, blank = spec.profile.fields[name].filled, health.blanks.get(name, 0) / health.rows
        is_gone = blank == 1 and was > 0.2 and _is_many(health)
        if is_gone or (
            blank > 0.8 and health.pages >= 3 and _has_risen(1 - was, spec.profile.pages, blank, health.pages)
        ):
            message = f"{1 - blank:.0%} of the rows have children, where {was:.0%} had"
            yield Finding(name, "blank", message, _blank(name, health))
    for finding in [*_lost(children, own), *_of_fields(children, own, is_strict)]:
        yield finding._replace(field=f"{name}.{finding.field}" if finding.field else name)


def _of_fields(spec: Spec, health: Health, is_strict: bool) -> list[Finding]:
    findings: list[Finding] = []
    if not health.pages:
        return findings
    known = spec.profile.fields if spec.profile else {}
    chances = {}
    # A field that was added after the profile has yet to show that its rule works at all.
    is_enough = bool(spec.profile) or is_strict or _is_many(health)
    for name, field in spec.fields.items():
        if field.fields:
            findings += _of_children(name, spec, health, is_strict)
            if name in known or health.blanks.get(name) != health.rows:
                continue
        if (cut := health.tests.get(name, {}).get("cut")) and 0 < cut.off < cut.tried:
            findings.append(Finding(name, "cut", "its pattern takes a part of a number", tuple(cut.examples)))
        if spec.profile and name in known:
            verdict = _FieldVerdict(name, known[name], spec.profile, health, field.level is not None)
            findings += verdict.findings()
            chances[name] = verdict.chance_of_blanks()
        elif field.is_blank and not field.otherwise and not field.fields:
            continue
        elif spec.text is None and health.blanks.get(name) == health.rows and is_enough:
            message = f"none of the {health.rows:,} rows has a value"
            findings.append(Finding(name, "blank", message, _blank(name, health)))
    # One blank on a page or two is an optional field, but most fields blank at once is another template.
    gone = [name for name in chances if health.blanks.get(name) == health.rows and known[name].filled > 0.9]
    is_most = (
        2 * len(gone) > len(chances) and len(gone) > 1 and prod(map(chances.__getitem__, gone)) < _UNLIKELY
    )
    # A rule that was learned from one page has yet to show that it works on any other.
    if is_most or (spec.profile and spec.profile.pages == 1):
        named = {finding.field for finding in findings}
        why = (
            "nor have most of the other fields"
            if is_most
            else "and was learned from one page; label this too"
        )
        message = f"it has no value, {why}"
        findings += [
            Finding(name, "blank", message, _blank(name, health)) for name in gone if name not in named
        ]
    return findings


def _is_many(health: Health) -> bool:
    return health.pages >= _ENOUGH_TO_MISS_A_FIELD or (health.pages > 2 and health.rows >= 60)


def _blank(name: str, health: Health) -> tuple[tuple[str, str], ...]:
    return ((health.blank_on[name], "nothing"),) if name in health.blank_on else ()


def _of_pages(spec: Spec, health: Health) -> Iterator[Finding]:
    tests, profile = health.tests.get("", {}), spec.profile
    empty, foreign = tests.get("no rows", Test()), tests.get("foreign", Test())
    total = health.pages + empty.off + foreign.off
    before, sampled = (profile.empty, profile.pages) if profile else (0.0, 10)
    share = empty.off / max(health.pages + empty.off, 1)
    if spec.text is not None:
        is_off = bool(profile) and _has_risen(before, min(sampled, 20), share, total, 0.5)
    else:
        # A search may well find nothing, but a page of one record has no such excuse.
        least = 0.25 if spec.record else 0.1
        is_off = (share - before >= least and empty.off > 1) or 2 * health.pages <= total * (1 - before)
    if is_off and total:
        count = total - health.pages
        yield Finding(
            None,
            "no rows",
            f"{count:,} of {total:,} pages gave no rows",
            tuple(empty.examples or foreign.examples),
        )
    if not profile:
        return
    records, (low, high) = tests.get("records", Test()), profile.records
    if lost := _lost(spec, health):
        yield from lost
    elif low >= 0.8 * high and profile.pages > 2 and records.off == records.tried >= 3:
        usual = str(low) if low == high else f"{low} to {high}"
        yield Finding(None, "records", f"no page has the usual {usual} records", tuple(records.examples))


def _lost(spec: Spec, health: Health) -> list[Finding]:
    lost, profile = health.tests.get("", {}).get("lost", Test()), spec.profile
    if not profile or lost.off < max(0.3 * lost.tried, 1) or (profile.pages <= 1 and lost.off < lost.tried):
        return []
    message = f"records are being missed: {profile.counter} stands on the page more often than in the rows"
    return [Finding(None, "lost", message, tuple(lost.examples))]


class _FieldVerdict:
    def __init__(
        self, name: str, own: FieldProfile, profile: Profile, health: Health, is_shared: bool
    ) -> None:
        self.name, self.own, self.health = name, own, health
        self.pages = profile.pages
        self.per_page = 1 if is_shared else _UNITS_A_PAGE
        self.sampled = profile.pages * min(sum(profile.records) / 2, self.per_page)
        self.tests = health.tests.get(name, {})
        self.blank = health.blanks.get(name, 0) / health.rows

    def _blank_units(self) -> tuple[float, float]:
        """An optional field is often missing from a whole page at once."""
        if self.own.filled < 0.95:
            return self.pages, self.health.pages
        return self.sampled, min(self.health.rows, self.per_page * self.health.pages)

    def chance_of_blanks(self) -> float:
        sampled, units = self._blank_units()
        return chance(1 - self.own.filled, sampled, self.blank, units)

    def _is_off(self, kind: str, before: float, least: float, per_page: int = _UNITS_A_PAGE) -> bool:
        test = self.tests.get(kind)
        if not test or not test.tried:
            return False
        per_page = min(per_page, self.per_page)
        sampled = max(min(self.sampled * self.own.filled, self.pages * per_page), 1)
        return _has_risen(
            before, sampled, test.off / test.tried, min(test.tried, per_page * test.pages), least
        )

    def _share(self, kind: str, field: str | None = None) -> float:
        """Of all the values looked at; some tests are tallied only where they fail."""
        tests = self.health.tests.get(field or self.name, {})
        return tests[kind].off / tests["shape"].tried if kind in tests else 0.0

    def _finding(self, kind: str, message: str) -> Finding:
        return Finding(self.name, kind.partition(" ")[0], message, tuple(self.tests[kind].examples))

    def findings(self) -> Iterator[Finding]:
        own = self.own
        sampled, units = self._blank_units()
        is_gone = self.blank == 1 and own.filled > 0.2 and self.health.pages >= 3 and self.health.rows >= 30
        if is_gone or _has_risen(1 - own.filled, sampled, self.blank, units):
            message = f"{1 - self.blank:.0%} of the rows have a value, where {own.filled:.0%} had"
            yield Finding(self.name, "blank", message, _blank(self.name, self.health))
        if finding := self._of_place() or self._of_values():
            yield finding

    def _of_place(self) -> Finding | None:
        own = self.own
        for kind, message in (
            ("label", f"its caption was {own.label!r} and is now another"),
            ("unit", f"it was followed by {own.unit!r} and is now by another word"),
            ("matches", f"its rule matched {own.matches} in a record and now matches another number"),
        ):
            test = self.tests.get(kind)
            if not test or test.off < max(0.6 * test.tried, 1):
                continue
            if test.off >= (3 if kind == "matches" else 2) or (kind == "label" and self.pages >= 3):
                return self._finding(kind, message)
        struck, added = self.tests.get("struck", Test()), self.tests.get("label added", Test())
        if struck.off >= 2 or struck.off == struck.tried == 1:
            return self._finding("struck", "it reads values that are crossed out, as an old price is")
        # Words that differ from page to page are data, not a label.
        if added.off >= max(0.8 * added.tried, 3) and len({text for _, text in added.examples}) == 1:
            return self._finding("label added", f"it had no caption and now follows {added.examples[0][1]!r}")
        return None

    def _of_values(self) -> Finding | None:
        own = self.own
        looked = self.tests.get("shape", Test())
        if not looked.tried:
            return None
        like = [kind for kind in self.tests if kind.startswith("like ")]
        closest = max(like, key=self._share, default="")
        other = closest.removeprefix("like ")
        is_like_other = self._share(closest) >= 0.6
        hint = f"; they look like those of {other}" if is_like_other else ""
        was = ", ".join(map(repr, own.examples[:2]))
        # Names and codes take many shapes, so a few of them prove little about the rest.
        is_loose = any(map(str.isalpha, "".join(own.shapes))) and min(self.pages, self.health.pages) < 2
        kind = "family" if is_loose or self.sampled < 2 else "shape"
        if self._is_off(kind, max(1 - sum(own.shapes.values()), 0), 0.4):
            return self._finding(kind, f"its values have another shape than {was}{hint}")
        strays = self.tests.get("shape on a page", Test())
        if strays.off >= max(0.8 * strays.tried, 3) and self._is_off("shape on a page", 0, 0.8, per_page=1):
            return self._finding(
                "shape on a page", f"page after page has a value of another shape than {was}"
            )
        is_swapped = is_like_other and self._share(f"like {self.name}", other) >= 0.6 and self.sampled >= 3
        if looked.tried >= 3 and (is_swapped or self._share(f"of {other}") >= 0.6):
            return self._finding(closest, f"its values look like those of {other}, and not like {was}")
        if self._is_off("length", 0.02, 0.7, per_page=2):
            return self._finding("length", f"its values are much longer or shorter than {was}{hint}")
        if own.several >= 0.6 and self._is_off("several", 1 - own.several, own.several - 0.02):
            return self._finding("several", "it has one value where it had several")
        samples, tried = self.health.samples[self.name], self.tests["varied"].tried
        others_vary = any(len(values) > 1 for values in self.health.samples.values())
        # When its icon is renamed, a count is 0 and a `has` is "no" in every row.
        should_vary = own.distinct >= 0.8 if own.commonest is None else own.commonest**tried < 1e-4
        if len(samples) == 1 and others_vary and should_vary and min(self.sampled, tried) >= 5:
            return Finding(self.name, "constant", f"every row has the same value, {as_example(samples[0])!r}")
        return None

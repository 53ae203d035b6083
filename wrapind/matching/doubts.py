"""A value that fails its check gives way to the right one, or to none; else it is a doubt."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.matching.checks import (
    DISPLACED,
    HOLDS_UNSEEN,
    LOOK_ALIKE,
    MISSHAPEN,
    Checker,
    like_elements,
)
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.fields import RuleMatcher, rule_matcher
from wrapind.matching.misfits import error_page
from wrapind.matching.outcome import Note, Row
from wrapind.matching.reading import IN_SCRIPT, NOWHERE, Found
from wrapind.matching.scopes import Scope
from wrapind.pages.tape import HIDDEN, OLD, STRUCK, Tape
from wrapind.pages.text import visible_text
from wrapind.rules.model import Profile, Region, Rule, Spec, checksum

if TYPE_CHECKING:
    from wrapind.matching.rows import FieldMatcher

_MOST_TRIED = 40
_BESIDE = 400
_GLIMPSE = 5000
_LONGEST_SHOWN = 60
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+")
_NOUGHTS = re.compile(r"(?<=\d)[.,]00?(?!\d)")
_ELSEWHERE = HIDDEN | STRUCK | OLD | LOOK_ALIKE | DISPLACED


class Doubt(NamedTuple):
    field: str | None
    reason: str


class PageCheck:
    """Of a page as a whole: where its records stand, or that its one record has its usual fields."""

    def __init__(self, spec: Spec, profile: Profile) -> None:
        self.profile = profile
        place = profile.place
        is_current = spec.record and place and place.of in (None, checksum(spec.record))
        self.place = Checker(place) if place and is_current else None
        self.is_list = spec.record is not None
        self.usual = [
            name for name, field in profile.fields.items() if field.filled == 1 and name in spec.fields
        ]

    def test(self, tape: Tape, rows: list[Row], records: list[Scope], doubts: list[Doubt]) -> str | None:
        """Adds to the doubts. Returns why the page should give no rows, if it should not."""
        if self.is_list:
            if self.place and (stray := self.place.stray_record(tape, records)):
                words = shown(visible_text(tape, stray.start, min(stray.end, stray.start + _GLIMPSE)))
                doubts.append(
                    Doubt(
                        None,
                        f"the record {words} is hidden, lacks a cell or is not where records usually are",
                    )
                )
            if (
                self.place
                and self.profile.beside is not None
                and len(likes := like_elements(tape, records)) > self.profile.beside
            ):
                texts = [text for start, end in likes if (text := visible_text(tape, start, end))]
                if len(texts) > self.profile.beside:
                    count = len(texts) - self.profile.beside
                    reason = f"{count} like the records gave no row, such as {shown(texts[-1])}"
                    doubts.append(Doubt(None, reason))
        elif doubts or None in rows[0].values():
            blank = [name for name in self.usual if rows[0][name] is None]
            lacking = {*blank, *(doubt.field for doubt in doubts)}.intersection(self.usual)
            if lacking and (cause := error_page(tape)):
                if 2 * len(lacking) >= len(self.usual):
                    return cause
                doubts.append(Doubt(None, cause))
            else:
                doubts += mostly_blank(self.usual, rows[0])
        return None


def mostly_blank(usual: list[str], row: Row) -> list[Doubt]:
    blank = [name for name in usual if row[name] is None]
    if len(blank) < 2 or 2 * len(blank) <= len(usual) or 2 * list(row.values()).count(None) <= len(row):
        return []
    known = next(filter(None, row.values()), "")
    return [Doubt(None, f"the row of {shown(known)} lacks most of its usual fields: {', '.join(blank)}")]


def reconsidered(field: FieldMatcher, tape: Tape, scope: Scope) -> tuple[list[Found], str | None]:
    """The field's values, and why they are in doubt if they are."""
    assert field.checker
    checker, many = field.checker, field.field.many
    values, reason = _best_of(field.rules, many, checker, tape, scope)
    if (reason or not values) and checker.check.loose and (loose := loosened(field.rules[0].rule)):
        others, its_reason = _best_of([rule_matcher(loose)], many, checker, tape, scope)
        if others and not (values and its_reason):
            values, reason = others, its_reason
    if not values and checker.check.always:
        reason = _why_missed(field.rules[0].rule, checker, tape, scope)
    if field.second is None or (values and not reason):
        return values, reason
    others, its_reason = _best_of([field.second], many, checker, tape, scope)
    if others and not its_reason and others[0].kind not in (IN_SCRIPT, NOWHERE) and checker.check.inside:
        return others, None  # it stands in the usual element, so it is no other fact
    return values, reason or (disagreement(None, others) if others else None)


def _why_missed(rule: Rule, checker: Checker, tape: Tape, scope: Scope) -> str | None:
    """For figures that were never blank: what the page shows where they should be."""
    check = checker.check
    if rule.pattern and check.shape == "figures" and (rule.left or rule.column):
        texts = rule_matcher(replace(rule, pattern=None)).every(tape, scope, 2)
        if len(texts) == 1 and any(map(str.isdigit, texts[0].value)):
            return f"its pattern does not fit {shown(texts[0])}"
    if checker.sign and check.unit and (check.inside or scope.start):
        home = Rule(left=check.inside[-1]) if check.inside else Rule(pattern="{Text}")
        for found in rule_matcher(home).find(tape, scope, False, checker.odd_inner_looks):
            sign = re.escape(check.unit)
            if price := re.search(rf"{sign} ?\d[\d.,]*|\d[\d.,]* ?{sign}", found.value):
                return f"its rule reads nothing, though {shown(price[0])} stands in its usual element"
    return None


@lru_cache(maxsize=1024)
def loosened(rule: Rule) -> Rule | None:
    """`<div> <b>` as any `<b>` in the `<div>`, for a page that has put something between the two."""
    head, _, tag = (rule.left or "").rpartition("<")
    if rule.region or rule.nth or rule.join or not head.strip() or not tag.endswith(">"):
        return None
    try:
        opened, last = left_delimiter(head).opened, left_delimiter(f"<{tag}")
    except WrapindError:  # that `<` was no tag's
        return None
    if not opened or not last.last_tag:
        return None
    return replace(rule, region=Region(head.strip(), f"</{opened[-1]}>"), left=f"<{tag}")


def _best_of(
    rules: list[RuleMatcher], many: bool, checker: Checker, tape: Tape, scope: Scope
) -> tuple[list[Found], str | None]:
    fallback: tuple[list[Found], str | None] = [], None
    for rule in rules:
        if not (found := rule.find(tape, scope, many)):
            continue
        faults = [_faults(checker, tape, scope, each) for each in found]
        if many:
            kept = [(each, fault) for each, fault in zip(found, faults) if not fault & LOOK_ALIKE]
            reasons = (_reason(*each) for each in kept if each[1] & _ELSEWHERE)
            if kept:
                return [each for each, _ in kept], next(reasons, None)
        elif not faults[0] & (_ELSEWHERE | HOLDS_UNSEEN):
            return found, _reason(found[0], faults[0])
        elif better := _in_its_place(checker, rule, tape, scope, found[0], faults[0]):
            return [better], _reason(better, 0 if checker.fits(better.value) else MISSHAPEN)
        elif not faults[0] & LOOK_ALIKE and not fallback[1]:
            fallback = found, _reason(found[0], faults[0])
    return fallback


def _faults(checker: Checker, tape: Tape, scope: Scope, found: Found) -> int:
    start = None if found.kind in (IN_SCRIPT, NOWHERE) else found.start
    return checker.faults_of(tape, scope, found.value, start, found.end)


def fault_of(checker: Checker, tape: Tape, scope: Scope, found: Found) -> str | None:
    """Why a value fails its check."""
    faults = _faults(checker, tape, scope, found)
    is_look_alike = faults & LOOK_ALIKE
    return (
        f"{shown(found)} is a look-alike in {checker.check.outside}"
        if is_look_alike
        else _reason(found, faults)
    )


def _in_its_place(
    checker: Checker, rule: RuleMatcher, tape: Tape, scope: Scope, first: Found, faults: int
) -> Found | None:
    """The first match that stands where it should, read without what is struck out or hidden in it."""
    if not faults & _ELSEWHERE:
        return next(iter(rule.find(tape, scope, False, checker.odd_inner_looks)), None)
    if rule.rule.nth:
        return None  # a rule that counts cannot tell which match has taken the place
    # What replaces a struck or hidden value stands right beside it; a match further on is another's.
    reach = scope.end if faults & (DISPLACED | LOOK_ALIKE) else first.end + _BESIDE
    matches = rule.every(tape, scope, _MOST_TRIED, True, checker.odd_inner_looks)
    near = (found for found in matches if found.value and found.start <= reach)
    return next((found for found in near if not _faults(checker, tape, scope, found) & _ELSEWHERE), None)


def _reason(found: Found, faults: int) -> str | None:
    for fault, words in (
        (STRUCK | OLD, "is crossed out"),
        (HIDDEN, "is hidden on the page"),
        (DISPLACED, "does not stand in its usual element"),
        (HOLDS_UNSEEN, "is crossed out or hidden"),
        (MISSHAPEN, "is unlike its other values"),
    ):
        if faults & fault:
            return f"{shown(found.value)} {words}"
    return None


def shown(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value)} values from {shown(value[0])}" if len(value) > 1 else shown(value[0])
    text = str(value.value if isinstance(value, Found) else value)
    return repr(text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…")


def disagreement(value: object, other: object) -> str | None:
    """A page spells one fact in several ways, so only values with little in common disagree."""
    own, its = (_words(value), _words(other)) if value else (set(), set())
    if own and 2 * len(own & its) >= min(len(own), len(its)) + 0.5:
        return None
    return (
        f"its rule reads {'nothing' if value is None else shown(value)}, but its second rule {shown(other)}"
    )


def _words(value: object) -> set[str]:
    text = " ".join(value) if isinstance(value, list) else str(value or "")
    return set(_WORD.findall(_NOUGHTS.sub("", text.casefold())))


def miscount(value: object, count: int, usual: int) -> str:
    return f"{shown(value)} was found by counting, among {count} matches where there were always {usual}"


def rivalry(value: object, other: object) -> str:
    return f"{shown(other)} stands beside {shown(value)}, where there was always one value"


def as_notes(doubts: Iterable[Doubt]) -> list[Note]:
    """One for each field."""
    reasons: dict[str | None, list[str]] = {}
    for doubt in doubts:
        reasons.setdefault(doubt.field, []).append(doubt.reason)
    return [
        Note(field, "doubt", first + f" (and {len(others)} more in doubt)" * bool(others))
        for field, (first, *others) in reasons.items()
    ]

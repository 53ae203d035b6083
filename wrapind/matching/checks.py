"""The check of each value as it is read: is it in its usual element, plain to see, and of its usual shape?"""

from __future__ import annotations

from typing import Any
from unicodedata import category

from wrapind import buffers
from wrapind.matching import scopes
from wrapind.matching.delimiters import Hit, Left, left_delimiter
from wrapind.matching.fields import RuleMatcher
from wrapind.matching.reading import IN_SCRIPT, IN_TEXT, NOWHERE, Reading
from wrapind.matching.scopes import Scope
from wrapind.pages import codes, scanner
from wrapind.pages.tape import HIDDEN, OLD, STRUCK, Tape
from wrapind.rules.model import Check

HOLDS_UNSEEN, LOOK_ALIKE, DISPLACED, MISSHAPEN = 8, 16, 32, 64
"""With the looks of its elements, what may be wrong with a value."""
MOST_UNDER = 7
NO_DEEPER = "."
"""As the last name of `under`: no further element holds the value."""
_MOST_WRAPPERS, _NEAR = 3, 120
_FIGURES, _WORDS, _IN_TEXT, _IN_SCRIPT, _NOWHERE = 1, 2, IN_TEXT, IN_SCRIPT, NOWHERE
_PLACEHOLDERS = ("N/A", "n/a", "TBA", "TBD")  # the page itself says that it has no value yet


class Checker:
    def __init__(self, check: Check) -> None:
        self.check = check
        self.homes = [left_delimiter(home) for home in check.inside]
        self.elsewhere = left_delimiter(check.outside) if check.outside else None
        self.first = left_delimiter(check.first) if check.first else None
        self.shape = {"figures": _FIGURES, "words": _WORDS, None: 0}[check.shape]
        self.longest = check.longest or 2**30
        self.unit, self.exceptions = check.unit, (*check.but, *_PLACEHOLDERS)
        is_currency = check.unit and len(check.unit) == 1 and category(check.unit) == "Sc"
        self.sign = check.unit.encode()[-1] if check.unit and is_currency else 0
        """The last byte of its currency's sign."""
        self.matches = check.matches or 0
        self.is_single = check.single
        struck = 0 if "be struck" in check.may else STRUCK | OLD * (check.shape == "figures")
        self.odd_looks = struck | HIDDEN * ("be hidden" not in check.may)
        self.odd_inner_looks = struck | HIDDEN * ("hold hidden" not in check.may)
        names = (check.under or "").split()[:MOST_UNDER]
        self.under = int.from_bytes(bytes([codes.code_of(n) for n in names if n != NO_DEEPER]), "little")
        self.under_mask = int.from_bytes(b"\xff" * len(names), "little")

    def passes(self, reading: Reading, scope: Scope, found: Any) -> bool:
        """The value that was just read; of a list, the looks of each and the places of the first and last."""
        if isinstance(found, list):
            first = reading.first_start
            if reading.looks & self.odd_looks or (
                first and self.faults(reading.tape, reading.hit, scope, first, first)
            ):
                return False
        elif not self.fits(found[0] if reading.with_places else found):
            return False
        is_placed = reading.kind not in (_IN_SCRIPT, _NOWHERE)
        return not is_placed or not self.faults(reading.tape, reading.hit, scope, reading.start, reading.end)

    def faults(self, tape: Tape, hit: Hit, scope: Scope, start: int, end: int) -> int:
        """Of the place between two cursors."""
        first, holder = scope.opening >> 32, tape.holder(start)
        faults, element, depth, outermost = 0, holder, 0, 0
        while element >= first and depth < scanner.DEEPEST:
            faults |= tape.looks(element, self.odd_looks)
            outermost = (outermost & (buffers.widened(1) << 48) - 1) << 8 | tape.codes[element]
            element, depth = tape.parents[element], depth + 1
        for token in range(start >> 32, min(end >> 32, tape.count)):
            if codes.OTHER <= tape.codes[token] < codes.END and tape.looks(token, self.odd_inner_looks):
                faults |= HOLDS_UNSEEN
        if self.elsewhere is not None and is_inside(tape, hit, holder, first, self.elsewhere):
            return faults | LOOK_ALIKE
        if outermost & self.under_mask != self.under:
            return faults | DISPLACED
        missed = 0
        for home in self.homes:
            if not is_inside(tape, hit, holder, first, home):
                missed += 1
                if missed == len(self.homes) or home.search(
                    tape, hit, scope.opening, scope.closing, scope.closing
                ):
                    return faults | DISPLACED
        if self.first is not None and (
            not self.first.search(tape, hit, scope.opening, start, scope.closing)
            or tape.element_end(hit.tag, start) < start
        ):
            return faults | DISPLACED
        return faults

    def stray_record(self, tape: Tape, records: list[Scope]) -> Scope | None:
        """The first or the last if it is out of place, or any that is hidden, struck or short."""
        hit, page = Hit.__new__(Hit), scopes.whole(tape)
        for record in (records[0], records[len(records) - 1]):
            start = tape.after(record.opening >> 32) if tape.tag_at(record.start) else record.opening
            if self.faults(tape, hit, page, start, start) & DISPLACED:
                return record
        if self.check.full and (short := _short_row(tape, records)) is not None:
            return short
        cleared = 0
        for record in records if self.odd_looks else []:
            element = tape.holder(record.opening)
            while element > cleared:  # those before hold the last record too
                if tape.looks(element, self.odd_looks):
                    return record
                element = tape.parents[element]
            cleared = (record.opening >> 32) - 1
        return None

    def fits(self, value: str) -> bool:
        if len(value) > self.longest:
            return False
        for character in value:
            if not self.shape or (character.isnumeric() if self.shape == _FIGURES else character.isalpha()):
                return self.unit is None or self.unit in value or value in self.exceptions
        return value in self.exceptions

    def faults_of(self, tape: Tape, scope: Scope, value: str, start: int | None, end: int) -> int:
        """The same by offsets, and with the value's shape. A value in a script has no `start`."""
        faults = 0 if self.fits(value) else MISSHAPEN
        if start is None:
            return faults
        return faults | self.faults(tape, Hit.__new__(Hit), scope, tape.cursor(start), tape.cursor(end))


def is_inside(tape: Tape, hit: Hit, element: int, first: int, tag: Left) -> bool:
    """Is the element, or one that holds it and starts from the token `first` on, the one that `tag` names?"""
    step, depth = tag.first, 0
    while element >= first and depth < scanner.DEEPEST:
        if tape.codes[element] == step.code and step.match(tape, hit, tape.before(element), tape.end):
            return True
        element, depth = tape.parents[element], depth + 1
    return False


def _short_row(tape: Tape, records: list[Scope]) -> Scope | None:
    shortest, fewest, most = None, tape.size, 0
    for record in records:
        row, cells = record.opening >> 32, 0
        if row < tape.count and tape.codes[row] == codes.TR:
            for token in range(row + 1, min(tape.element_end(row, tape.end) >> 32, tape.count)):
                cells += tape.parents[token] == row and tape.codes[token] in (codes.TD, codes.TH)
            if cells < fewest:
                shortest, fewest = record, cells
            most = max(most, cells)
    return shortest if fewest < most else None


def next_price(reading: Reading, checker: Checker, scope: Scope) -> str | None:
    """The text after the value just read, in the element above its own, if that has the same currency."""
    tape, start, sign = reading.tape, reading.end, checker.sign
    if not sign or reading.kind != _IN_TEXT or start >= scope.closing:
        return None
    outer = tape.parents[tape.holder(reading.start)]
    end = tape.element_end(outer, scope.closing) if outer else scope.closing
    last = min(end & 0x7FFFFFFF, (start & 0x7FFFFFFF) + _NEAR)
    if buffers.find_byte(tape.view, sign, start & 0x7FFFFFFF, last) == last:
        return None
    reading.writer.omits = checker.odd_inner_looks
    reading.writer.add(start, min(end, tape.cursor(last)), 0)
    text = reading.writer.take()
    return text if checker.unit and checker.unit in text else None


def rival(reading: Reading, rule: RuleMatcher, scope: Scope) -> Any:
    """The rule's next value after the one just read, within the element two above that one's own."""
    tape, cursor = reading.tape, reading.end
    if reading.kind in (_IN_SCRIPT, _NOWHERE) or cursor >= scope.closing:
        return None
    element = tape.parents[tape.parents[tape.holder(reading.start)]]
    limit = tape.element_end(element, scope.closing) if element else scope.closing
    return rule.read(reading, scopes.between(cursor, limit), False)


def like_elements(tape: Tape, records: list[Scope]) -> list[tuple[int, int]]:
    """Where the records' siblings lie that have their tag's name and about their size, and are in none."""
    siblings: list[int] = []
    cursor, parent, code, smallest, largest = 0, 0, 0, tape.size, 0
    for index in range(len(records)):
        record = records[index]
        token = min(record.opening >> 32, tape.count - 1)
        if tape.before(token) != record.opening or not codes.OTHER <= tape.codes[token] < codes.END:
            return []
        following = records[index + 1] if index + 1 < len(records) else None
        for _ in range(_MOST_WRAPPERS if len(records) > 1 else 0):  # an element around just this record
            outer = tape.parents[token]
            if tape.before(outer) < max(cursor, tape.after(0)):
                break
            if following is not None and tape.element_end(outer, following.closing) > following.opening:
                break
            token = outer
        if tape.parents[token] != parent or not code:
            if parent:
                _add_children(
                    tape, siblings, parent, code, cursor, tape.element_end(parent, tape.before(token))
                )
            parent, code = tape.parents[token], tape.codes[token]
            cursor = max(cursor, tape.after(parent))
        _add_children(tape, siblings, parent, code, cursor, tape.before(token))
        end = tape.element_end(token, tape.end if following is None else following.opening)
        cursor = max(cursor, end, record.closing)
        size = (end & 0x7FFFFFFF) - tape.starts[token]
        smallest, largest = min(smallest, size), max(largest, size)
    if records:
        _add_children(
            tape, siblings, parent, code, cursor, tape.element_end(parent, tape.end) if parent else tape.end
        )
    found = []
    for token in siblings:
        end = tape.inner_end(token)
        is_header = tape.codes[tape.after(token) >> 32] == codes.TH
        if smallest <= 2 * (end - tape.starts[token]) <= 6 * largest and not is_header:
            found.append((tape.starts[token], end))
    return found


def _add_children(tape: Tape, found: list[int], parent: int, code: int, cursor: int, limit: int) -> None:
    token = tape.next_token(code, cursor >> 32, limit) if cursor & 0x7FFFFFFF < limit & 0x7FFFFFFF else 0
    while token:
        if tape.parents[token] == parent:
            found.append(token)
        token = tape.next_token(code, token + 1, limit)

"""Values that a page draws and does not write: four filled stars are 4, and a basket button is "yes"."""

from __future__ import annotations

from wrapind.matching import delimiters
from wrapind.matching.delimiters import Hit, Left, left_delimiter
from wrapind.pages.tape import Tape
from wrapind.rules.model import YES_OR_NO, Rule, choices


class Icons:
    """A rule's `count` and `half`, or its `has` and `says`."""

    def __init__(self, rule: Rule) -> None:
        self.counted = [left_delimiter(each) for each in choices(rule.count)]
        self.halves = [left_delimiter(each) for each in choices(rule.half)]
        self.sought = [left_delimiter(each) for each in choices(rule.has)]
        self.exceptions = [left_delimiter(each) for each in choices(rule.without)]
        self.not_whole = self.exceptions + self.halves
        self.words = (*(choices(rule.says) or YES_OR_NO), "")
        self.only_visible = rule.visible

    def read(self, tape: Tape, hit: Hit, start: int, end: int) -> str:
        """What the stretch between two cursors shows."""
        index = 0
        for left in self.sought:
            if self._count(left, self.exceptions, tape, hit, start, end, 1):
                break
            index += 1
        if self.sought:
            return self.words[index]
        halves = 0
        for left in self.counted:
            halves += 2 * self._count(left, self.not_whole, tape, hit, start, end, tape.size)
        for left in self.halves:
            halves += self._count(left, self.exceptions, tape, hit, start, end, tape.size)
        return f"{halves // 2}.5" if halves % 2 else str(halves // 2)

    def _count(
        self, left: Left, others: list[Left], tape: Tape, hit: Hit, start: int, end: int, most: int
    ) -> int:
        count, cursor = 0, start
        while count < most:
            cursor = left.search(tape, hit, cursor, end, end)
            if not cursor:
                break
            tag = hit.tag or tape.holder(cursor)
            if self.only_visible and is_hidden_within(tape, tag, start):
                continue
            if not others or not tag or not delimiters.earliest(others, tape, hit, tape.before(tag), cursor):
                count += 1
        return count


def is_hidden_within(tape: Tape, element: int, floor: int) -> bool:
    """Is it hidden, or in a hidden element that starts at or after the cursor `floor`?"""
    while element and element >= floor >> 32:
        if tape.is_hidden(element):
            return True
        element = tape.parents[element]
    return False

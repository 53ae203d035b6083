"""A compiled rule: from a scope to the values in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from wrapind.matching.delimiters import left_delimiter, occurrences, right_delimiter
from wrapind.matching.expressions import attribute_value
from wrapind.matching.patterns import compiled
from wrapind.matching.scopes import Scope, region_finder
from wrapind.pages.extent import element_end
from wrapind.pages.syntax import TAG
from wrapind.pages.tables import HEADER_PATH, grid_around
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, paragraph_text, plain_text, separate_texts, visible_text
from wrapind.rules.model import Rule, choices
from wrapind.rules.notation import escape

IN_TEXT, IN_ATTRIBUTE, IN_SCRIPT, NOWHERE, IN_PIECES = range(5)
LINE_BREAK = "<br>"
EVERY_TAG = "<*>"


class Found(NamedTuple):
    """A value, the stretch of source that it was read from, and its offset in that stretch's text."""

    value: str
    start: int
    end: int
    kind: int = IN_TEXT
    offset: int = 0
    confidence: float | None = None


_Place: TypeAlias = tuple[int, int, int]
"""Where the attributes of the tag before it start (-1: no tag), then its own start and end."""
Tagger: TypeAlias = Callable[[Tape, Found], list[Found]]
"""A model that picks the values out of what a rule found."""


class RuleMatcher:
    def __init__(self, rule: Rule, paragraphs: bool = False, tagger: Tagger | None = None) -> None:
        self.rule = rule
        self.tagger = tagger
        self.region = region_finder(rule.region) if rule.region else None
        self.left = left_delimiter(rule.left) if rule.left is not None else None
        self.right = right_delimiter(choices(rule.right), self.left)
        self.attribute = attribute_value(rule.attribute) if rule.attribute and not rule.boundary else None
        self.omitted = [left_delimiter(text) for text in choices(rule.without)]
        self.keeps_lines = paragraphs or not {LINE_BREAK, EVERY_TAG}.isdisjoint(choices(rule.split))
        self.text_of = (
            plain_text if self.right.is_raw else paragraph_text if self.keeps_lines else visible_text
        )
        if EVERY_TAG in choices(rule.split):
            self.text_of = separate_texts
        self.pattern = compiled(rule.pattern) if rule.pattern is not None else None
        separators = [
            "\n" if text in (LINE_BREAK, EVERY_TAG) else text for text in choices(rule.split) if text
        ]
        separators.sort(key=len, reverse=True)
        self.separator = re.compile("|".join(map(re.escape, separators))) if separators else None
        self.is_cell = rule.row is not None or rule.column is not None
        self.selector = self.scripts = self.path = None
        if rule.css or rule.xpath:
            from wrapind.matching.selectors import Selector

            self.selector = Selector(rule.css, rule.xpath)
        if rule.script is not None or rule.json is not None:
            from wrapind.matching.embedded import JsonPath, Scripts

            self.scripts = Scripts(rule.script) if rule.script is not None else None
            self.path = JsonPath(rule.json) if rule.json is not None else None
        self.is_refined = bool(self.pattern or self.separator or self.path or tagger)
        self.is_plain = bool(self.left) and not (
            any([self.attribute, self.omitted, self.selector, self.scripts, self.path, self.separator])
            or any([tagger, self.is_cell, rule.nth, rule.region and rule.region.every])
        )

    def plain_values(self, tape: Tape, start: int, end: int, many: bool) -> list[str] | None:
        """The short way to a plain rule's values, without their places; None where only `find` can tell."""
        if self.region:
            start, end, _ = next(self.region.find(tape, start, end), (0, -1, None))
            if end < 0:
                return []
        values = []
        while self.left and (match := self.left.search(tape, start, end)):
            start = self.right.find(tape, match.end(), end)
            text = self.text_of(tape.data[match.end() : start]) if start >= 0 else None
            if not (text := self.pattern.take(text) if self.pattern and text else text):
                return None
            values.append(text)
            if not many:
                break
        return values if values or not self.region else None

    def find(self, tape: Tape, scope: Scope, many: bool) -> list[Found]:
        """The rule's values in the first region that has any."""
        for texts in self.texts_by_region(tape, scope):
            if found := self._choose(self._refined(tape, texts) if self.is_refined else texts, many):
                return found
        return []

    def every(self, tape: Tape, scope: Scope) -> Iterator[Found]:
        """All that `nth` counts, blanks too, in the first region that has any."""
        for texts in self.texts_by_region(tape, scope):
            found = None
            for found in self._refined(tape, texts) if self.is_refined else texts:
                yield found
            if found:
                return

    def texts_by_region(self, tape: Tape, scope: Scope) -> Iterable[Iterable[Found]]:
        """What the rule reaches, before any pattern, split or model cuts values from it."""
        if not self.region:
            return (self._reach(tape, *scope),)
        texts = (self._reach(tape, *region) for region in self.region.find(tape, scope[0], scope[1]))
        return (chain.from_iterable(texts),) if self.region.every else texts

    def _choose(self, values: Iterable[Found], many: bool) -> list[Found]:
        nth = self.rule.nth
        if nth is not None and nth < 0:
            values = list(values)[nth:] if many else list(values)[nth : nth + 1 or None]
        elif nth is not None:
            values = (value for count, value in enumerate(values, 1) if count >= nth)
        if many:
            return [found for found in values if found.value]
        for found in values:
            return [found] if found.value else []
        return []

    def _reach(self, tape: Tape, start: int, end: int, extra: Any) -> Iterable[Found]:
        if self.scripts or (self.path and isinstance(extra, dict)):
            return self._embedded(tape, start, end, extra)
        if self.selector:
            return self._selected(tape, start, end)
        place = self._cell(tape, start, end, extra) if self.is_cell else (-1, start, end)
        return self._texts(tape, place) if place else ()

    def _texts(self, tape: Tape, place: _Place) -> Iterator[Found]:
        """What the delimiters bound inside one place."""
        attributes, position, limit = place
        left, right = self.left, self.right
        while True:
            if left:
                match = left.search(tape, position, limit)
                if not match:
                    return
                attributes, position = match.start(1) if match.lastindex else -1, match.end()
            if self.attribute:
                yield from self._attribute(tape, self.attribute, attributes, position)
            else:
                end = right.find(tape, position, limit) if left or self.rule.right else limit
                if end >= 0:
                    if self.omitted:
                        yield self._text_without(tape, position, end)
                    else:
                        yield Found(self.text_of(tape.data[position:end]), position, end)
                    position = end
                elif not right.elements:
                    return  # no later start has an end either
            if not left:
                return

    @staticmethod
    def _attribute(tape: Tape, attribute: re.Pattern[bytes], start: int, end: int) -> Iterator[Found]:
        if start < 0:  # the scope's own tag, such as the record's
            tag = TAG.match(tape.folded, end)
            start, end = (tag.end(2), tag.end()) if tag else (0, 0)
        if value := attribute.match(tape.folded, start, end):
            first, last = value.span(value.lastindex or 0)
            yield Found(attribute_text(tape.data[first:last]), first, last, IN_ATTRIBUTE)

    def _text_without(self, tape: Tape, start: int, end: int) -> Found:
        pieces, position = [], start
        while gap := next(occurrences(self.omitted, tape, position, end), None):
            left, match = gap
            pieces.append(tape.data[position : match.start()])
            position = element_end(tape, left.opened, match.end(), end) if left.opened else match.end()
        source = b"".join([*pieces, tape.data[position:end]])
        return Found(self.text_of(source), start, end, IN_PIECES if pieces else IN_TEXT)

    def _cell(self, tape: Tape, start: int, end: int, extra: Any) -> _Place | None:
        row, column = self.rule.row, self.rule.column
        cell = None
        if isinstance(extra, tuple) and not (row and column):
            cell = extra[0].under(column or row, extra[1])
        elif (
            column
            and not row
            and tape.folded.startswith(b"<tr", start)
            and (grid := grid_around(tape, start))
        ):
            cell = grid.under(column, bisect_right(grid.spans, (start, len(tape.data))) - 1)
        if not cell and not isinstance(extra, tuple):
            words = (column or row or "").rpartition(HEADER_PATH)[2].split() or [""]
            hint = left_delimiter(escape(max(words, key=len).rstrip(":") or ":"))
            while not cell and (match := hint.search(tape, start, end)):
                grid, start = grid_around(tape, match.start()), match.end()
                cell = grid.crossing(row, column) if grid else None
        return (cell.start + 3, cell.inner_start, cell.inner_end) if cell else None

    def _selected(self, tape: Tape, start: int, end: int) -> Iterator[Found]:
        assert self.selector
        for found in self.selector.select(tape, start, end, bool(self.region)):
            if isinstance(found, str):
                yield Found(" ".join(found.split()), start, end, NOWHERE)
            else:
                yield from self._texts(tape, (found.after_name, found.inner_start, found.inner_end))

    def _embedded(self, tape: Tape, start: int, end: int, record: Any) -> Iterator[Found]:
        from wrapind.matching.embedded import json_at, json_text

        for first, last in self.scripts.find(tape, start, end) if self.scripts else [(start, end)]:
            if self.path:
                for node in self.path.follow(json_at(tape, first, last) if self.scripts else record):
                    yield Found(json_text(node), first, last, IN_SCRIPT)
            else:
                yield Found(
                    " ".join(tape.data[first:last].decode(errors="replace").split()), first, last, IN_SCRIPT
                )

    def _refined(self, tape: Tape, texts: Iterable[Found]) -> Iterator[Found]:
        for text in texts:
            parts = [text]
            if self.path and text.kind != IN_SCRIPT:
                from wrapind.matching.embedded import json_text, read_json

                nodes = self.path.follow(read_json(text.value))
                parts = [Found(json_text(node), text.start, text.end, IN_SCRIPT) for node in nodes]
            if self.pattern:
                parts = [
                    part_of(part, *bounds) for part in parts if (bounds := self.pattern.bounds(part.value))
                ]
            if self.separator:
                parts = [piece for part in parts for piece in _split(part, self.separator)]
                if self.text_of is separate_texts:
                    parts = _placed(parts, visible_text(tape.data[text.start : text.end]))
            if self.tagger:
                parts = [tagged for part in parts for tagged in self.tagger(tape, part)]
            yield from parts


def part_of(found: Found, start: int, end: int) -> Found:
    """The value between two offsets of another, without white space at its ends."""
    text = found.value[start:end]
    value = text.lstrip()
    start += len(text) - len(value)
    # Offsets count a paragraph break as the one space that it is in the plain visible text.
    offset = found.offset + start - found.value.count("\n\n", 0, start)
    return Found(value.rstrip(), found.start, found.end, found.kind, offset)


def _split(found: Found, separator: re.Pattern[str]) -> Iterator[Found]:
    start = 0
    for match in separator.finditer(found.value):
        yield part_of(found, start, match.start())
        start = match.end()
    yield part_of(found, start, len(found.value))


def _placed(parts: list[Found], text: str) -> list[Found]:
    """The parts with their offsets in the visible text, where no line break stands between them."""
    placed, offset = [], 0
    for part in parts:
        offset = max(text.find(part.value, offset), offset)
        placed.append(part._replace(offset=offset))
        offset += len(part.value)
    return placed


@lru_cache(maxsize=8192)
def rule_matcher(rule: Rule) -> RuleMatcher:
    return RuleMatcher(rule)

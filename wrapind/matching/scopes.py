"""The stretches that fields are looked for in: regions, groups and records."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any, TypeAlias

from stringzilla import find, rfind

from wrapind.matching.delimiters import Left, Match, Right, Step, left_delimiter, occurrences, right_delimiter
from wrapind.pages.extent import counted_content
from wrapind.pages.tables import grid_at
from wrapind.pages.tape import Tape
from wrapind.rules.model import Region, Splitter, choices

Scope: TypeAlias = tuple[int, int, Any]
"""Start, end, and what else it is: None, a table's (grid, line), or a JSON object."""

_SMALL_RECORD = 1000
_LAST_RECORD = 3000


def whole(tape: Tape) -> Scope:
    return 0, len(tape.data), None


class RegionFinder:
    def __init__(self, region: Region) -> None:
        self.every = region.every
        self.heads = [left_delimiter(head) for head in choices(region.head)]
        self.tails: dict[Left | None, Right | None] = {}
        heads: list[Left | None] = [*self.heads]
        for head in heads or [None]:
            tail = right_delimiter(choices(region.tail), head)
            self.tails[head] = None if tail.ends_with_line else tail

    def find(self, tape: Tape, start: int, end: int) -> Iterator[Scope]:
        """Each region in turn. Where the tail never comes, the region runs to `end`."""
        while True:
            head = None
            if self.heads:
                if len(self.heads) == 1:
                    head, match = self.heads[0], self.heads[0].search(tape, start, end)
                else:
                    head, match = next(occurrences(self.heads, tape, start, end), (None, None))
                if not match:
                    return
                start = match.end()
            tail = self.tails[head]
            stop = tail.find(tape, start, end) if tail else end
            stop = end if stop < 0 else stop
            yield start, stop, None
            if not head:
                return
            start = stop


@lru_cache(maxsize=4096)
def region_finder(region: Region) -> RegionFinder:
    return RegionFinder(region)


class Cutter:
    """A compiled splitter."""

    def __init__(self, splitter: Splitter) -> None:
        self.splitter = splitter
        self.opens = [left_delimiter(text) for text in choices(splitter.open)]
        self.closes = {left: right_delimiter(choices(splitter.close), left) for left in self.opens}
        self.counters = {
            left: counted_content(close.only_element).match
            if close.only_element and close.only_element != b"p"
            else None
            for left, close in self.closes.items()
        }
        self.exceptions = [left_delimiter(text) for text in choices(splitter.unless)]
        if splitter.css or splitter.xpath:
            from wrapind.matching.selectors import Selector

            self.selector = Selector(splitter.css, splitter.xpath)
            self._cut = self._selected
        elif splitter.script:
            from wrapind.matching.embedded import JsonPath, Scripts

            self.scripts, self.path = Scripts(splitter.script), JsonPath(splitter.json or "")
            self._cut = self._objects
        else:
            self._cut = self._table_lines if splitter.table else self._delimited

    def cut(self, tape: Tape, start: int, end: int) -> list[Scope]:
        scopes = self._cut(tape, start, end)
        for exception in self.exceptions:
            scopes = [scope for scope in scopes if not exception.search(tape, scope[0], scope[1])]
        return scopes

    def _delimited(self, tape: Tape, start: int, end: int) -> list[Scope]:
        first = next(occurrences(self.opens, tape, start, end), None)
        if not first:
            return []
        last = max(rfind(tape.folded, left.steps[-1].literal or b"<", start, end) for left in self.opens)
        near_end = min(max(last, first[1].end()) + _LAST_RECORD, end)
        near_end = edge if (edge := find(tape.folded, b"<", near_end, end)) >= 0 else end  # cut no tag in two
        if len(self.opens) > 1 or len(first[0].steps) > 1:
            tape.mask(first[1].start(), near_end)
            pairs = list(occurrences(self.opens, tape, start, end))
            lefts, found = [left for left, _ in pairs], [match for _, match in pairs]
        else:
            found = self._opens(tape, first[0].steps[0], first[1], near_end, end)
            lefts = [first[0]] * len(found)
        starts = [match.start() for match in found]
        limits = [*starts[1:], end]
        if self.splitter.close is None:
            return list(zip(starts, limits, repeat(None)))
        has_tables = find(tape.folded, b"<table", found[0].end(), starts[-1]) >= 0
        scopes: list[Scope] = []
        for left, match, limit in zip(lefts, found, limits):
            if match.start() < start:
                continue
            close = self.closes[left]
            # The next record bounds the harm that broken markup could do to a mere count of tags.
            # Only a cell can hide an end tag from its element, so records with tables are checked in full.
            if limit < end and (counter := self.counters[left]) and not has_tables:
                content = counter(tape.folded, match.end(), limit)
                if content and content.end() < limit and tape.is_outside(content.end(), match.end()):
                    scopes.append((match.start(), content.end(), None))
                    continue
            # A bare `<li>` or `<tr>` inside a record belongs to it; a marked one starts the next record.
            holds_its_like = left.is_bare_tag and any(
                opened[0] == left.last_tag for opened, _ in close.elements
            )
            start = close.find(tape, match.end(), end if holds_its_like else limit)
            start = limit if start < 0 else start
            scopes.append((match.start(), start, None))
        return scopes

    @staticmethod
    def _opens(tape: Tape, step: Step, first: Match, near_end: int, end: int) -> list[Match]:
        """Many hits are coming, so it is quicker to blank the decoys among the records than to check each."""
        begin, second = first.start(), step.search(tape, first.end(), end)
        if second and second.start() - begin > _SMALL_RECORD:
            tape.mask_hiders(begin, near_end)
        else:
            tape.mask(begin, near_end)
        found = [first, *step.search_all(tape, first.end(), near_end)]
        return found + step.search_all(tape, found[-1].end(), end)

    def _table_lines(self, tape: Tape, start: int, end: int) -> list[Scope]:
        scopes: list[Scope] = []
        for _, table in occurrences(self.opens or [left_delimiter("<table>")], tape, start, end):
            grid = grid_at(tape, table.end())
            if grid.spans:
                tape.mask(table.end(), grid.spans[-1][1])
            grid = grid.turned if self.splitter.table == "columns" else grid
            scopes += [(*span, (grid, line)) for line, span in enumerate(grid.spans) if span[0] < end]
        return sorted(scopes, key=lambda scope: scope[0]) if self.splitter.table == "rows" else scopes

    def _selected(self, tape: Tape, start: int, end: int) -> list[Scope]:
        found = self.selector.select(tape, start, end)
        return [(each.start, each.inner_end, None) for each in found if not isinstance(each, str)]

    def _objects(self, tape: Tape, start: int, end: int) -> list[Scope]:
        from wrapind.matching.embedded import json_at

        return [
            (first, last, node)
            for first, last in self.scripts.find(tape, start, end)
            for node in self.path.follow(json_at(tape, first, last))
            if isinstance(node, dict)
        ]


@lru_cache(maxsize=1024)
def cutter(splitter: Splitter) -> Cutter:
    return Cutter(splitter)

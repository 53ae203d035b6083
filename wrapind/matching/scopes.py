"""The stretches that fields are looked for in: regions, groups and records."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from stringzilla import rfind

from wrapind.matching.delimiters import Left, Right, left_delimiter, occurrences, right_delimiter
from wrapind.pages.markup import Markup
from wrapind.rules.model import Region, Splitter, choices

Scope: TypeAlias = tuple[int, int, Any]
"""Start, end, and what else it is: None, a table's (grid, line), or a JSON object."""


def whole(markup: Markup) -> Scope:
    return 0, len(markup.data), None


class RegionFinder:
    def __init__(self, region: Region) -> None:
        self.heads = [left_delimiter(head) for head in choices(region.head)]
        self.tails: dict[Left | None, Right | None] = {}
        for head in self.heads or [None]:
            tail = right_delimiter(choices(region.tail), head)
            self.tails[head] = None if tail.ends_with_line else tail

    def find(self, markup: Markup, start: int, end: int) -> Iterator[Scope]:
        """Each region in turn. Where the tail never comes, the region runs to `end`."""
        while True:
            head = None
            if self.heads:
                head, match = next(occurrences(self.heads, markup, start, end), (None, None))
                if not match:
                    return
                start = match.end()
            tail = self.tails[head]
            stop = tail.find(markup, start, end) if tail else end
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

    def cut(self, markup: Markup, start: int, end: int) -> list[Scope]:
        scopes = self._cut(markup, start, end)
        for exception in self.exceptions:
            scopes = [scope for scope in scopes if not exception.search(markup, scope[0], scope[1])]
        return scopes

    def _delimited(self, markup: Markup, start: int, end: int) -> list[Scope]:
        self._mask_records(markup, start, end)
        found = list(occurrences(self.opens, markup, start, end))
        limits = [match.start() for _, match in found[1:]] + [end]
        if self.splitter.close is None:
            return [(match.start(), limit, None) for (_, match), limit in zip(found, limits)]
        scopes: list[Scope] = []
        for (left, match), limit in zip(found, limits):
            if match.start() < start:
                continue
            close = self.closes[left]
            # A bare `<li>` or `<tr>` inside a record belongs to it; a marked one starts the next record.
            holds_its_like = left.is_bare_tag and any(
                opened[0] == left.last_tag for opened, _ in close.elements
            )
            start = close.find(markup, match.end(), end if holds_its_like else limit)
            start = limit if start < 0 else start
            scopes.append((match.start(), start, None))
        return scopes

    def _mask_records(self, markup: Markup, start: int, end: int) -> None:
        """Many hits are coming, so it is quicker to blank the decoys among the records than to check each."""
        first = next(occurrences(self.opens, markup, start, end), None)
        if first:
            last = max(
                rfind(markup.folded, left.steps[-1].literal or b"<", start, end) for left in self.opens
            )
            markup.mask(first[1].start(), min(last + 4000, end))

    def _table_lines(self, markup: Markup, start: int, end: int) -> list[Scope]:
        from wrapind.pages.tables import grid_at

        scopes: list[Scope] = []
        for _, table in occurrences(self.opens or [left_delimiter("<table>")], markup, start, end):
            grid = grid_at(markup, table.end())
            if grid.spans:
                markup.mask(table.end(), grid.spans[-1][1])
            grid = grid.turned if self.splitter.table == "columns" else grid
            scopes += [(*span, (grid, line)) for line, span in enumerate(grid.spans)]
        return sorted(scopes, key=lambda scope: scope[0]) if self.splitter.table == "rows" else scopes

    def _selected(self, markup: Markup, start: int, end: int) -> list[Scope]:
        found = self.selector.select(markup, start, end)
        return [(element.start, element.inner_end, None) for element in found if not isinstance(element, str)]

    def _objects(self, markup: Markup, start: int, end: int) -> list[Scope]:
        from wrapind.matching.embedded import json_at

        return [
            (first, last, node)
            for first, last in self.scripts.find(markup, start, end)
            for node in self.path.follow(json_at(markup, first, last))
            if isinstance(node, dict)
        ]


@lru_cache(maxsize=1024)
def cutter(splitter: Splitter) -> Cutter:
    return Cutter(splitter)

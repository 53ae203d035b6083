"""Which record a place belongs to, going by the page's structure and not by the order of the clicks."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, takewhile

from wrapind.discovery.siblings import siblings
from wrapind.labels.locate import Locator, locator_of
from wrapind.labels.model import Value
from wrapind.pages.elements import BLOCKS, HEADINGS
from wrapind.pages.page import Page
from wrapind.pages.tree import START, Element

_STEP = 1024
_MOST_BYTES_AHEAD = 2 * 2**20
_CELLS = ("td", "th")
_BLOCK = 2
_BREAKS = {"br": 1, "dd": 1, "td": 1, "th": 1, "dt": 3, **dict.fromkeys(HEADINGS, 3), "hr": 4}
"""What starts a line, a block or, likeliest, a record."""
_Look = tuple[str, str]


class Layout:
    """A page's elements, by the offsets that labels use: those of its decoded source."""

    def __init__(self, page: Page) -> None:
        self.page, self.source = page, page.source()
        self.tree = locator_of(page).tree
        pieces = (self.source[start : start + _STEP] for start in range(0, len(self.source), _STEP))
        self._bytes_before = [0, *accumulate(len(piece.encode(errors="replace")) for piece in pieces)]

    def byte(self, offset: int) -> int:
        step = min(offset, len(self.source)) // _STEP
        return self._bytes_before[step] + len(self.source[step * _STEP : offset].encode(errors="replace"))

    def character(self, byte: int) -> int:
        step = bisect_right(self._bytes_before, byte) - 1
        rest = self.tree.tape.data[self._bytes_before[step] : byte]
        return min(step * _STEP, len(self.source)) + len(rest.decode(errors="replace"))

    def element(self, offset: int) -> Element:
        """The one that holds this character, in its text or its start tag."""
        index = self.tree.index_at(self.byte(offset))
        return self.tree.tokens[index].element if index >= 0 else self.tree.root

    def attribute(self, offset: int) -> str | None:
        byte, spans = self.byte(offset), self.tree.attribute_spans(self.element(offset))
        return next((name for name, start, end in spans if start <= byte < end), None)

    def look(self, element: Element) -> _Look:
        return element.name, self.tree.attributes(element).get("class", "")

    def within(self, element: Element) -> Iterator[Element]:
        return (t.element for t in self.tree.tokens[element.first + 1 : element.last] if t.kind == START)

    def children(self, element: Element) -> list[Element]:
        return [each for each in self.within(element) if each.parent is element]

    def siblings(self, one: Value, other: Value) -> list[Value]:
        return siblings(self.page, one, other)

    def likeness(self, one: int, other: int) -> int:
        """How alike two places are marked up; 0 where they cannot be of one field."""
        first, second = self.element(one), self.element(other)
        if self.look(first) != self.look(second) or self.attribute(one) != self.attribute(other):
            return 0
        if not (first.parent and second.parent and first.parent.name == second.parent.name):
            return 0
        ranks = {self.children(each.parent or each).index(each) for each in (first, second)}
        return 1 + 2 * (self.look(first.parent) == self.look(second.parent)) + (len(ranks) == 1)

    def break_between(self, start: int, end: int) -> int:
        """How strongly the markup between two places parts them."""
        tree = self.tree
        tokens = tree.tokens[tree.index_at(self.byte(start)) + 1 : tree.index_at(self.byte(end)) + 1]
        starts = [_BREAKS.get(t.name, _BLOCK * (t.name in BLOCKS)) for t in tokens if t.kind == START]
        is_preformatted = any(each.name == "pre" for each in self.element(start).lineage())
        return max([*starts, is_preformatted and "\n" in self.source[start:end]])

    def end_of_section(self, heading: int) -> int:
        """Where the next heading like this one starts."""
        own = self.element(heading)
        looks = [self.look(each) for each in islice(own.lineage(), 2)]
        starts = (token.element for token in self.tree.tokens[own.last :] if token.kind == START)
        like = (
            each
            for each in starts
            if each.name == own.name
            and [self.look(e) for e in islice(each.lineage(), 2)] == looks
            and self.tree.attributes(each).get("colspan") == self.tree.attributes(own).get("colspan")
        )
        return next((self.character(each.start) for each in like), len(self.source))


def read_ahead(page: Page) -> Locator | None:
    """Do now what the first click on a page would wait for."""
    if page.is_text or len(page.content) > _MOST_BYTES_AHEAD:
        return None
    locator = locator_of(page)
    _ = locator.texts, locator.attributes
    return locator


def layout_of(page: Page) -> Layout:
    return _layout(page.content, page.encoding)


@lru_cache(maxsize=3)
def _layout(content: bytes | str, encoding: str | None) -> Layout:
    return Layout(Page(content, encoding=encoding))


class Homes:
    """A record's home is the largest element that holds its anchor, one of its values, and no other's."""

    def __init__(self, layout: Layout, anchors: Sequence[int]) -> None:
        self.layout, self.anchors = layout, anchors
        lineages = [list(layout.element(anchor).lineage()) for anchor in anchors]
        self._counts = Counter(element for lineage in lineages for element in lineage)
        self._homes = {self._branch(anchor): index for index, anchor in enumerate(anchors)}
        self._homes.pop(None, None)

    def _branch(self, place: int) -> Element | None:
        """The largest element around a place that holds at most one anchor."""
        lineage = self.layout.element(place).lineage()
        return next(reversed(list(takewhile(lambda each: self._counts[each] < 2, lineage))), None)

    def holder(self, place: int) -> int | None:
        """The record in whose home, or in whose column of a table, the place lies."""
        if (index := self._homes.get(self._branch(place))) is not None:
            return index
        cell = next((each for each in self.layout.element(place).lineage() if each.name in _CELLS), None)
        columns = {self._column(home): i for home, i in self._homes.items() if home and home.name in _CELLS}
        return columns.get(self._column(cell)) if cell else None

    def _column(self, cell: Element) -> tuple[Element | None, int]:
        table = next((each for each in cell.lineage() if each.name == "table"), None)
        return table, self.layout.children(cell.parent or self.layout.tree.root).index(cell)

    def has_an_item(self, place: int) -> bool:
        """It has a block or a named element to itself. A bare `<b>` shows nothing of where records are."""
        item = self._branch(place)
        return item is not None and (item.name in BLOCKS or bool(self.layout.look(item)[1]))

    def share_an_item(self, one: int, other: int) -> bool:
        return self._branch(one) is self._branch(other)

    def record_at(self, place: int) -> int | None:
        """Where records have no element of their own, it is the neighbour with the lesser break between."""
        if (index := self.holder(place)) is not None:
            return index
        if not any(self._counts[each] > 1 for each in islice(self.layout.element(place).lineage(), 6)):
            return None
        ranked = sorted((anchor, index) for index, anchor in enumerate(self.anchors))
        middle = bisect_right(ranked, (place, len(ranked)))
        neighbours = ranked[max(middle - 1, 0) : middle + 1]
        return min(neighbours, key=lambda each: self.layout.break_between(*sorted((each[0], place))))[1]

    def is_heading(self, place: int) -> bool:
        """It is in no record, and stands over some."""
        if self.holder(place) is not None or place > max(self.anchors):
            return False
        branch = self._branch(place)
        names = {each.name for each in self.layout.element(place).lineage() if self._counts[each] < 2}
        is_like_a_home = any(home and branch and home.name == branch.name != "tr" for home in self._homes)
        return not is_like_a_home and not names.isdisjoint({*HEADINGS, "caption", "th", "legend", "summary"})

    def is_in_another_item(self, place: int, index: int) -> bool:
        """It lies in an element like this record's home, which is then a record of its own.

        A record may also take two like elements. So one of the two must have a free spot where the other has
        its value.
        """
        anchor = self.anchors[index]
        item, home = self._branch(place), self._branch(anchor)
        if (
            not (item and home)
            or item in self._homes
            or item.name != home.name
            or not self.has_an_item(place)
        ):
            return False
        if item.name == "tr" and (
            not self.layout.look(item)[1] or self.layout.look(item) != self.layout.look(home)
        ):
            return False
        own, other = self._way(anchor, home), self._way(place, item)
        return own != other and (self._leads(own, item) or self._leads(other, home))

    def _way(self, place: int, top: Element) -> list[_Look]:
        lineage = takewhile(lambda each: each is not top, self.layout.element(place).lineage())
        return [self.layout.look(each) for each in lineage][::-1]

    def _leads(self, way: list[_Look], top: Element) -> bool:
        reached = [top]
        for look in way:
            reached = [
                e for each in reached for e in self.layout.children(each) if self.layout.look(e) == look
            ]
        return bool(way and reached)

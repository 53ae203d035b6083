"""The open table around a place: rows of two cells, terms with their definitions, or `Key: value` lines."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise

from wrapind.annotator.placing import Layout
from wrapind.labels.model import Value
from wrapind.pages.elements import BLOCKS
from wrapind.pages.text import text_places, visible_text
from wrapind.pages.tree import Element

_LONGEST_KEY = 80
_MOST_TOKENS = 5000
_Stretch = tuple[int, int]


def pairs_around(layout: Layout, place: int) -> list[tuple[Value, Value]]:
    """Those of the innermost element that has at least two, of which one holds the place."""
    for holder in islice(layout.element(place).lineage(), 6):
        if holder.last - holder.first > _MOST_TOKENS:
            break
        pairs = list(_pairs(layout, holder))
        spans = [(key.at[0], value.at[1]) for key, value in pairs if key.at and value.at]
        if len(pairs) > 1 and any(start <= place < end for start, end in spans):
            return pairs
    return []


def _pairs(layout: Layout, holder: Element) -> Iterator[tuple[Value, Value]]:
    children = layout.children(holder)
    if terms := [(one, other) for one, other in pairwise(children) if (one.name, other.name) == ("dt", "dd")]:
        cut = [_two_parts(layout, *map(_inside, pair)) for pair in terms]
    elif any(child.name in BLOCKS and child.name != "br" for child in children):
        cut = [_item(layout, child) for child in children]
    else:
        edges = [
            edge for child in children if child.name == "br" for edge in (child.start, child.inner_start)
        ]
        edges = [holder.inner_start, *edges, holder.inner_end]
        cut = [_line(layout, line) for line in zip(edges[::2], edges[1::2])]
    if 2 * sum(map(bool, cut)) > len(cut):
        yield from filter(None, cut)


def _inside(element: Element) -> _Stretch:
    return element.inner_start, element.inner_end


def _item(layout: Layout, item: Element) -> tuple[Value, Value] | None:
    cells = [each for each in layout.children(item) if visible_text(layout.tree.tape, *_inside(each))]
    if len(cells) == 2:
        return _two_parts(layout, _inside(cells[0]), (cells[1].start, item.inner_end))
    return _line(layout, _inside(item)) if len(cells) < 2 or item.name != "tr" else None


def _two_parts(layout: Layout, key: _Stretch, value: _Stretch) -> tuple[Value, Value] | None:
    name = visible_text(layout.tree.tape, *key).rstrip(":： ")
    return _pair(_part(layout, key, 0, len(name)), _part(layout, value, 0, None))


def _line(layout: Layout, line: _Stretch) -> tuple[Value, Value] | None:
    text = visible_text(layout.tree.tape, *line).replace("：", ":")
    name, _, rest = text.partition(":")
    return _pair(
        _part(layout, line, 0, len(name.rstrip())), _part(layout, line, len(text) - len(rest.lstrip()), None)
    )


def _part(layout: Layout, stretch: _Stretch, start: int, end: int | None) -> Value | None:
    """Some characters of a stretch's visible text."""
    text = visible_text(layout.tree.tape, *stretch)[start:end]
    starts, ends = (edges[start:end] for edges in text_places(layout.tree.tape, *stretch))
    return Value(text, (layout.character(starts[0]), layout.character(ends[-1]))) if text and starts else None


def _pair(key: Value | None, value: Value | None) -> tuple[Value, Value] | None:
    return (key, value) if key and value and len(key.text) <= _LONGEST_KEY else None

"""The rest of a list, from two of its values.

A labelled list is taken to be whole, and nobody wants to click twenty tags. So the second click brings in
the neighbours that are marked up, or set apart, as those two are.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from wrapind.labels.locate import Locator, Spot, locator_of
from wrapind.labels.model import Value
from wrapind.matching.places import character_offsets
from wrapind.pages.page import Page
from wrapind.pages.text import attribute_text, visible_text
from wrapind.pages.tree import SCRIPT, START, TEXT, Element, Tree

MOST_SIBLINGS = 500
_LONGEST_SEPARATOR = 3


class _Item(NamedTuple):
    text: str
    start: int
    end: int


def siblings(page: Page, one: Value, other: Value) -> list[Value]:
    """The values of the run that these two belong to, themselves included; none if they show no pattern."""
    locator, source = locator_of(page), page.source()
    spots = [spot for value in (one, other) if (spot := _spot(locator, source, value))]
    if len(spots) < 2:
        return []
    first, second = sorted(spots, key=lambda spot: spot.start)
    if first.attribute != second.attribute:
        return []
    find = _separated if first.first == second.first else _marked_up
    items = find(locator, first, second)[:MOST_SIBLINGS]
    offsets = character_offsets(locator.data, [edge for item in items for edge in item[1:]])
    return [Value(text, (offsets[start], offsets[end])) for text, start, end in items]


def _spot(locator: Locator, source: str, value: Value) -> Spot | None:
    if not value.at:
        return None
    start, end = (len(source[:offset].encode(errors="replace")) for offset in value.at)
    return next((spot for spot in locator.spots(value.text, start, end) if spot.kind != SCRIPT), None)


def _separated(locator: Locator, first: Spot, second: Spot) -> list[_Item]:
    """Parts of one text, as in "red, green, blue". What stands before the first may be a caption."""
    separator = first.text[first.cut[1] : second.cut[0]]
    if not 0 < len(separator.strip()) <= _LONGEST_SEPARATOR:
        return []
    items, position, end = [], first.start, locator.tree.tokens[first.first].end
    for part in first.text[first.cut[0] :].split(separator)[:MOST_SIBLINGS]:
        for spot in locator.spots(part.strip(), position, end)[:1]:
            items.append(_Item(spot.value, spot.start, spot.end))
            position = spot.end
    return items


def _marked_up(locator: Locator, first: Spot, second: Spot) -> list[_Item]:
    if not (first.is_whole and second.is_whole):
        return []
    tree = locator.tree
    parent, path, other_path = _paths(tree, first, second)
    if [element.name for element in path] != [element.name for element in other_path]:
        return []
    shape = [(a.name, _classes(tree, a) & _classes(tree, b)) for a, b in zip(path, other_path)]
    found = _in_column(list(_alike(tree, parent, shape, first.attribute)), first, second)
    chosen = [
        index
        for index, (item, _) in enumerate(found)
        for spot in (first, second)
        if item.start <= spot.start < item.end and item.text == spot.value
    ]
    if len(chosen) != 2:
        return []

    def gap(index: int) -> list[str]:
        """What stands between two items. A caption or a line break there ends the run."""
        tokens = tree.tokens[found[index][1].stop : found[index + 1][1].start]
        return [t.name or visible_text(tree.tape, t.start, t.end) for t in tokens]

    low, high = chosen
    usual = gap(low)
    while low > 0 and gap(low - 1) == usual:
        low -= 1
    while high + 1 < len(found) and gap(high) == usual:
        high += 1
    return [item for item, _ in found[low : high + 1]]


def _in_column(found: list[tuple[_Item, range]], *spots: Spot) -> list[tuple[_Item, range]]:
    """Where each row holds several such values and both were the n-th of theirs, the n-th of each."""
    rows = [list(row) for _, row in groupby(found, lambda pair: pair[1])]
    ranks = {
        rank
        for row in rows
        for rank, (item, _) in enumerate(row)
        if any(item.start <= spot.start < item.end for spot in spots)
    }
    return [row[rank] for rank in ranks for row in rows if rank < len(row)] if len(ranks) == 1 else found


def _paths(tree: Tree, first: Spot, second: Spot) -> tuple[Element, list[Element], list[Element]]:
    """The innermost element that holds both, and the elements from there down to each."""
    one, other = (
        [*(tree.tokens[s.first].element if s.attribute else tree.around(s.start, s.end)).lineage()][::-1]
        for s in (first, second)
    )
    shared = sum(a is b for a, b in zip(one, other))
    return one[shared - 1] if shared else tree.root, one[shared:], other[shared:]


def _classes(tree: Tree, element: Element) -> set[str]:
    return set(tree.attributes(element).get("class", "").split())


def _alike(
    tree: Tree, parent: Element, shape: list[tuple[str, set[str]]], attribute: str | None
) -> Iterator[tuple[_Item, range]]:
    """Each value at the end of such a path, with the tokens of the parent's child that holds it."""
    for index in range(parent.first + 1, parent.last):
        token = tree.tokens[index]
        element = token.element
        if token.kind != (START if shape else TEXT) or element.depth != parent.depth + len(shape):
            continue
        path = [*element.lineage()][: len(shape)][::-1]
        if not all(
            e.name == name and classes <= _classes(tree, e) for e, (name, classes) in zip(path, shape)
        ):
            continue
        if attribute:
            spans = [(start, end) for name, start, end in tree.attribute_spans(element) if name == attribute]
        else:
            spans = [(element.inner_start, element.inner_end) if shape else (token.start, token.end)]
        for start, end in spans[:1]:
            if text := (attribute_text if attribute else visible_text)(tree.tape, start, end):
                yield _Item(text, start, end), _tokens_of(tree, path[0]) if path else range(index, index + 1)


def _tokens_of(tree: Tree, element: Element) -> range:
    has_end_tag = element.last < len(tree.tokens) and tree.tokens[element.last].element is element
    return range(element.first, element.last + has_end_tag)

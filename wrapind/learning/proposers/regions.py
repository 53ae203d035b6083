"""Proposes heads and tails: what sets a page's list apart from look-alikes before and after it."""

from __future__ import annotations

from collections.abc import Iterator

from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.marks import BARE, joined
from wrapind.pages.tree import END, START, TEXT
from wrapind.rules.model import Region
from wrapind.rules.notation import escape

_LANDMARKS = 8
_REACH = 60
NEVER = "</html>"


def _landmarks(anchors: Anchors, indexes: range) -> Iterator[tuple[str, float]]:
    """Delimiters for the tokens next to the list, nearest first."""
    marks, tree, count = anchors.marks, anchors.tree, 0
    for distance, index in enumerate(indexes):
        token = anchors.tokens[index]
        found: list[tuple[str, float]] = []
        if token.kind == TEXT:
            source = tree.tape.data[token.start : token.end].split()
            if (mark := marks.of_text(tree, token)) and mark.cost < BARE:
                found.append(mark)
            for words in (source[:2], source[-2:]) if len(source) > 2 else ():
                text = b" ".join(words)
                if text.replace(b" ", b"").rstrip(b":.").isalpha() and marks.share(text) > 0.4:
                    found.append((escape(text.decode()), 2.8 - marks.share(text)))
        elif token.kind == START:
            own = marks.of_element(tree, token.element)
            found += [*own[:2], own[-1]]
            found += [(a.left, a.cost) for a in anchors.adjacent(index) if a.landmark == index - 1][:2]
        elif token.kind == END and index and (plain := marks.plain(tree, token)):
            found.append((plain if indexes.step < 0 else joined("*", plain), BARE))
        yield from ((text, cost + 0.04 * distance) for text, cost in found)
        count += any(cost < BARE for _, cost in found)
        if count == _LANDMARKS:
            return


def propose(
    anchors: Anchors, start: int, end: int
) -> tuple[dict[Region, float], dict[str, float], dict[str, float]]:
    """For a list that runs from `start` to `end`: the elements around it, then heads, then tails."""
    tree = anchors.tree
    elements: dict[Region, float] = {}
    for height, holder in enumerate(anchors.holders(tree.around(start, end))[:7]):
        for anchor in sorted(anchors.adjacent(holder.first), key=lambda anchor: anchor.cost)[:5]:
            elements.setdefault(Region(anchor.left), anchor.cost + 0.1 * height)
        elements.setdefault(Region(f"<{holder.name}>"), BARE + 0.1 * height)
    first, last = tree.index_at(start), tree.index_at(end - 1)
    heads = _landmarks(anchors, range(first - 1, max(first - _REACH, -1), -1))
    tails = _landmarks(anchors, range(last + 1, min(last + _REACH, len(tree.tokens))))
    return elements, dict(reversed(list(heads))), dict(reversed(list(tails)))

"""Which occurrence of a value a label is likely to mean. People copy what they see, and what stands out."""

from __future__ import annotations

import re

from wrapind.labels.locate import Spot
from wrapind.learning.proposers.anchors import Anchors
from wrapind.pages.tree import TEXT, Element

_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_FRINGES = ("nav", "footer", "aside", "select", "button", "title")


def _is_hidden(anchors: Anchors, element: Element) -> bool:
    attributes = anchors.tree.attributes(element)
    return "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style", "")))


def _cost(anchors: Anchors, spot: Spot, is_shown_somewhere: bool) -> float:
    if spot.kind != TEXT:
        is_part_of_address = spot.attribute in ("href", "src") and not spot.is_whole
        return is_shown_somewhere * (0.5 + 1.2 * is_part_of_address)
    holders = anchors.holders(anchors.tokens[spot.first].element)
    is_hidden = any(_is_hidden(anchors, element) for element in holders[:6])
    names = {element.name for element in holders}
    return 1.0 * is_hidden + 0.4 * (not names.isdisjoint(_FRINGES)) - 0.5 * ("h1" in names)


def costs(anchors: Anchors, spots: list[Spot]) -> list[float]:
    is_shown = any(spot.kind == TEXT for spot in spots)
    return [_cost(anchors, spot, is_shown) for spot in spots]

"""Proposes delimiter rules (Kushmerick 1997) for a value in a text or an attribute."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from wrapind.labels.locate import Spot
from wrapind.learning.pages.anchors import Anchor, Anchors
from wrapind.learning.pages.marks import BARE, joined
from wrapind.learning.pages.patterns import AS_IT_IS, Refinement, cutting, splitting
from wrapind.learning.pages.proposals import Proposal
from wrapind.pages.syntax import BLOCKS, VOID
from wrapind.pages.text import visible_text
from wrapind.pages.tree import END, START, TEXT, Element
from wrapind.rules.model import Choice, Rule
from wrapind.rules.notation import escape

_LONGEST_EXTRA = 300
_USUAL_ATTRIBUTES = {"href": 0.3, "src": 0.3, "content": 0.9, "datetime": 0.5}


class Cut(NamedTuple):
    """The value's text starts after the token at `index`, and `words` after that."""

    index: int
    right: Choice | None
    refinements: list[Refinement]
    cost: float
    words: str = ""
    element: Element | None = None


def refinements(
    anchors: Anchors, spot: Spot, text: str, start: int, values: list[str] | None
) -> list[Refinement]:
    """How to get the value, or all the values of a list, from a text in which it starts at `start`."""
    alone = cutting(text, start, start + len(spot.value), anchors.marks)
    return (
        alone if values is None else splitting(text, start, [spot.value, *values[1:]], anchors.marks) + alone
    )


def in_source(
    anchors: Anchors, spot: Spot, start: int, end: int, values: list[str] | None
) -> list[Refinement]:
    """The same for the visible text of a stretch of source."""
    data = anchors.tree.markup.data
    start, end = max(start, anchors.start), min(end, anchors.end)
    if spot.start - start > 20_000 or end - spot.end > 20_000:
        return []
    text = visible_text(data[start:end])
    offset = text.find(spot.value, len(visible_text(data[start : spot.start])))
    if offset < 0 or len(text) - sum(map(len, values or [spot.value])) > _LONGEST_EXTRA + 3 * len(
        values or ""
    ):
        return []
    return refinements(anchors, spot, text, offset, values)


def element_cuts(anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Cut]:
    """The elements whose text is the value, or holds it."""
    holders = anchors.holders(anchors.tree.around(spot.start, spot.end))
    previous, growths, cost = None, 0, 0.0
    for holder in holders[:6]:
        options = in_source(anchors, spot, holder.inner_start, holder.inner_end, values)
        is_larger = previous is not None and options != previous
        growths += is_larger
        if not options or growths > 2:
            return
        cost += 0.5 if is_larger else 0.0
        if values and previous is not None and not is_larger:
            cost += 0.4  # an outer element with one value here may hold several on other pages
        yield Cut(holder.first, None, options, cost, element=holder)
        previous = options


def _run_cuts(anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Cut]:
    """The text between two tags that are not one element's: `<br>text<br>`, `</b>text</li>`."""
    tokens, tree = anchors.tokens, anchors.tree
    holder = tree.around(spot.start, spot.end)
    starts = [spot.first - 1]
    while (
        starts[-1] > holder.first
        and tokens[starts[-1]].kind == START
        and tokens[starts[-1]].name.encode() not in VOID
    ):
        starts.append(starts[-1] - 1)
    for index in [
        i for i in starts[-1:] if i >= 0 and tokens[i].start >= anchors.start and tokens[i].kind != TEXT
    ]:
        for right, end, cost in _rights(anchors, spot, holder, index):
            yield Cut(index, right, in_source(anchors, spot, tokens[index].end, end, values), cost)
            before = spot.text[: spot.cut[0]].strip()
            if before and len(before) <= 40 and index == spot.first - 1 and not any(map(str.isdigit, before)):
                source = tree.markup.data[tokens[index].end : spot.start].strip()
                if (words_cost := anchors.marks.words_cost(before, source)) and words_cost < BARE:
                    options = in_source(anchors, spot, spot.start, end, values)
                    yield Cut(index, right or f"</{holder.name}>", options, cost + words_cost, escape(before))
    if (outer := holder.parent) and outer.name and holder.name.encode() not in BLOCKS and holder.first > 0:
        index = holder.first - 1  # `<b>Label</b> <a>value</a>`, where other pages may have no link
        if tokens[index].kind == END and tokens[index].start >= anchors.start:
            for right, end, cost in _rights(anchors, spot, outer, index):
                yield Cut(index, right, in_source(anchors, spot, tokens[index].end, end, values), cost + 0.1)


def _rights(
    anchors: Anchors, spot: Spot, holder: Element, index: int
) -> Iterator[tuple[Choice | None, int, float]]:
    tokens = anchors.tokens
    own_end = (f"</{holder.name}>",) if holder.name else ()
    if holder.name:
        yield None if index == holder.first else own_end[0], holder.inner_end, 0.1
    following = [
        t
        for t in tokens[spot.last + 1 : min(holder.last, spot.last + 40)]
        if t.kind == START and t.end <= anchors.end
    ]
    line_end = next((t for t in following if t.name.encode() in BLOCKS), None)
    for token in dict.fromkeys(filter(None, [*following[:1], line_end])):
        for mark in anchors.marks.of_element(anchors.tree, token.element)[:1]:
            for text in dict.fromkeys([f"<{token.name}>", mark.text]):
                yield (text, *own_end) if own_end else text, token.start, 0.3 if token is line_end else 0.6
    if following and spot.first == spot.last:
        yield "<*>", tokens[spot.last].end, 0.8
    if index != holder.first:
        yield None, line_end.start if line_end else holder.inner_end, 0.35


def _column_rules(anchors: Anchors, spot: Spot) -> Iterator[Proposal]:
    """A column of preformatted text, between runs of spaces."""
    ends = ("{Gap}", "{Newline}")
    line = anchors.tree.markup.data[anchors.start : spot.start].rpartition(b"\n")[2]
    start = spot.start - len(re.split(rb"\s\s|\t", line)[-1])
    end = spot.end + len(
        re.split(rb"\s\s|[\t\r\n]", anchors.tree.markup.data[spot.end : anchors.end], maxsplit=1)[0]
    )
    for left in ends:
        yield Proposal(
            Rule(left=left, right=ends), 1.0, spot.first, in_source(anchors, spot, start, end, None)
        )


def _repeat_cost(anchor: Anchor, options: list[Refinement]) -> float:
    """A list's rule has to find the values that come after the first."""
    return 0 if anchor.repeats or options[0].split else 2.0


def propose(anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Proposal]:
    """`values` are all of the list that the spot begins, if the field repeats."""
    if spot.attribute:
        options = refinements(anchors, spot, spot.text, spot.cut[0], values)
        extra = _USUAL_ATTRIBUTES.get(spot.attribute, 1.2) + anchors.marks.hint(spot.attribute)
        for anchor in anchors.to(spot.first) if options else ():
            rule = Rule(region=anchor.region, left=anchor.left, attribute=spot.attribute)
            cost = anchor.cost + extra + (_repeat_cost(anchor, options) if values else 0)
            yield Proposal(rule, cost, anchor.landmark, options, anchor.is_label)
        return
    if anchors.tokens[spot.first].element.name == "pre":
        yield from (proposal for proposal in _column_rules(anchors, spot) if proposal.refinements)
    for cut in [*element_cuts(anchors, spot, values), *_run_cuts(anchors, spot, values)]:
        if cut.refinements:
            yield from _cut_rules(anchors, cut, bool(values))
    if not spot.is_whole and (options := in_source(anchors, spot, anchors.start, anchors.end, values)):
        yield Proposal(Rule(), 2.5, None, [option for option in options if option.pattern] or AS_IT_IS)


def _cut_rules(anchors: Anchors, cut: Cut, repeats: bool) -> Iterator[Proposal]:
    if cut.words:
        yield Proposal(
            Rule(left=cut.words, right=cut.right), cut.cost + 0.6, cut.index + 1, cut.refinements, True
        )
    for anchor in anchors.to(cut.index):
        cost = cut.cost + (
            min(anchor.cost * 0.2, 0.5) + 0.3 * bool(anchor.region) if cut.words else anchor.cost
        )
        cost += _repeat_cost(anchor, cut.refinements) if repeats else 0
        rule = Rule(region=anchor.region, left=joined(anchor.left, cut.words), right=cut.right)
        landmark = cut.index + 1 if cut.words else anchor.landmark
        yield Proposal(rule, cost, landmark, cut.refinements, anchor.is_label or bool(cut.words))
    if cut.element:
        cheapest = sorted(anchors.to(cut.index), key=lambda anchor: anchor.cost)[:6]
        for right, cost, landmark in anchors.sequels(cut.element):
            for anchor in cheapest:
                rule = Rule(region=anchor.region, left=anchor.left, right=right)
                yield Proposal(rule, cut.cost + cost + 0.3 * anchor.cost, landmark, cut.refinements, True)

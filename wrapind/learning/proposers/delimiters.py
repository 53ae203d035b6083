"""Proposes delimiter rules (Kushmerick 1997) for a value in a text or an attribute."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from wrapind.labels.locate import Spot
from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.marks import BARE, joined
from wrapind.learning.proposers.patterns import AS_IT_IS, Refinement, cutting, splitting
from wrapind.learning.proposers.proposals import Proposal
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.fields import EVERY_TAG, LINE_BREAK
from wrapind.pages.elements import BLOCKS, VOID
from wrapind.pages.text import PARAGRAPHS, visible_text
from wrapind.pages.tree import END, START, TEXT, Element
from wrapind.rules.model import Choice, Rule
from wrapind.rules.notation import escape

_LONGEST_EXTRA = 300
_NAMED = 2.3
_ATTRIBUTE_COSTS = {"href": 0.3, "src": 0.3, "content": 0.9, "datetime": 0.5} | dict.fromkeys(
    ["tabindex", "width", "height", "border", "size", "colspan", "rowspan", "cellpadding", "cellspacing"], 4.0
)


class Cut(NamedTuple):
    """The value's text starts after the token with this index, and `words` after that."""

    token: int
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
    tape = anchors.tree.tape
    start, end = max(start, anchors.start), min(end, anchors.end)
    if spot.start - start > 20_000 or end - spot.end > 20_000:
        return []
    text = visible_text(tape, start, end)
    offset = text.find(spot.value, len(visible_text(tape, start, spot.start)))
    extra = len(text) - sum(map(len, values or [spot.value]))
    if offset < 0 or extra > _LONGEST_EXTRA + 3 * len(values or ""):
        return []
    options = refinements(anchors, spot, text, offset, values)
    if not extra and not values:
        return options
    own = anchors.tokens[spot.first].element
    if values and len(values) == 1 and own.name in ("a", "li", "div"):
        # These are listed one by one, so a separator that no label shows is unlikely.
        if own.name == "a" and start >= own.inner_start:
            options = [option for option in options if not option.split]
        options = [o._replace(cost=o.cost + 0.7) if o.split else o for o in options]
    if values and len(values) > 1 and spot.is_whole and own.last - own.first <= 2:
        # Each value has its own element, so a mark between two may stand inside one on another page.
        is_literal = {o: bool(o.split) and o.split not in (LINE_BREAK, EVERY_TAG) for o in options}
        options = [o._replace(cost=o.cost + 2.5 * is_literal[o]) for o in options]
    # What stands on other lines, or far from the value, is likelier to differ on other pages.
    lines = visible_text(tape, start, end, PARAGRAPHS).count("\n") if not values else 0
    vagueness = min(0.2 * lines, 0.8) + max(extra - 40, 0) / 150 + 0.5 * (spot.is_whole and not values)
    has_breaks = bool(left_delimiter("<br>").find(tape, start, end))
    costs = (
        vagueness * bool(option.pattern) + 1.2 * (option.split == LINE_BREAK and not has_breaks)
        for option in options
    )
    return [option._replace(cost=option.cost + cost) for option, cost in zip(options, costs)]


def element_cuts(anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Cut]:
    """The elements whose text is the value, or holds it."""
    holders = anchors.holders(anchors.tree.around(spot.start, spot.end))
    previous, is_named, growths, cost = None, False, 0, 0.0
    for holder in holders[:6]:
        options = in_source(anchors, spot, holder.inner_start, holder.inner_end, values)
        cuts = [option[:2] for option in options]
        is_larger = previous is not None and cuts != previous
        growths += is_larger
        if not options or growths > 2:
            return
        cost += 0.5 if is_larger else 0.0
        if previous is not None and not is_larger:
            # An outer element that holds only the value here may hold more on other pages.
            cost += 0.9 if values else 0.45 * is_named
        if values and previous is not None and holders[0].name in ("a", "li"):
            options = _for_a_list(False, options)  # it would run the items together
        # Prose that fills one paragraph here may fill several on other pages.
        is_paragraph = holder.name == "p" and not values and len(spot.value) > 30 and _is_only_child(holder)
        yield Cut(holder.first, None, options, cost + 1.0 * is_paragraph, element=holder)
        previous = cuts
        is_named = holder.name != "a" and anchors.marks.of_element(anchors.tree, holder)[0].cost < _NAMED


def _is_only_child(element: Element) -> bool:
    parent = element.parent
    return bool(parent and parent.first + 1 == element.first and parent.last <= element.last + 1)


def _run_cuts(anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Cut]:
    """The text between two tags that are not one element's: `<br>text<br>`, `</b>text</li>`."""
    tokens, tree = anchors.tokens, anchors.tree
    holder = tree.around(spot.start, spot.end)
    starts = [spot.first - 1]
    while (
        starts[-1] > holder.first and tokens[starts[-1]].kind == START and tokens[starts[-1]].name not in VOID
    ):
        starts.append(starts[-1] - 1)
    for index in [
        i for i in starts[-1:] if i >= 0 and tokens[i].start >= anchors.start and tokens[i].kind != TEXT
    ]:
        for right, end, cost in _rights(anchors, spot, holder, index):
            yield Cut(index, right, in_source(anchors, spot, tokens[index].end, end, values), cost)
            before = spot.text[: spot.cut[0]].strip()
            if before and len(before) <= 40 and index == spot.first - 1 and not any(map(str.isdigit, before)):
                source = tree.tape.data[tokens[index].end : spot.start].strip()
                if (words_cost := anchors.marks.words_cost(before, source)) and words_cost < BARE:
                    options = in_source(anchors, spot, spot.start, end, values)
                    yield Cut(index, right or f"</{holder.name}>", options, cost + words_cost, escape(before))
    if (outer := holder.parent) and outer.name and holder.name not in BLOCKS and holder.first > 0:
        index = holder.first - 1  # `<b>Label</b> <a>value</a>`, where other pages may have no link
        if tokens[index].kind == END and tokens[index].start >= anchors.start:
            for right, end, cost in _rights(anchors, spot, outer, index):
                yield Cut(index, right, in_source(anchors, spot, tokens[index].end, end, values), cost + 0.1)


def _rights(
    anchors: Anchors, spot: Spot, holder: Element, index: int
) -> Iterator[tuple[Choice | None, int, float]]:
    tokens = anchors.tokens
    own_end = [f"</{holder.name}>"] if holder.name else []
    if holder.name:
        yield None if index == holder.first else own_end[0], holder.inner_end, 0.1
    following = [
        t
        for t in tokens[spot.last + 1 : min(holder.last, spot.last + 40)]
        if t.kind == START and t.end <= anchors.end
    ]
    line_end = next((t for t in following if t.name in BLOCKS), None)
    for token in dict.fromkeys(filter(None, [*following[:1], line_end])):
        for mark in anchors.marks.of_element(anchors.tree, token.element)[:1]:
            for text in dict.fromkeys([f"<{token.name}>", mark.text]):
                yield (text, *own_end) if own_end else text, token.start, 0.3 if token is line_end else 0.6
    if following and spot.first == spot.last:
        yield "<*>", tokens[spot.last].end, 0.8
    if index != holder.first:
        # Where other facts share the element, each has its line, though this one comes last here.
        has_lines = any(token.name == "br" for token in tokens[max(holder.first, index - 40) : index])
        yield None, line_end.start if line_end else holder.inner_end, 0.0 if has_lines else 0.35


def _column_rules(anchors: Anchors, spot: Spot) -> Iterator[Proposal]:
    """A column of preformatted text, between runs of spaces."""
    ends = ("{Gap}", "{Newline}")
    line = anchors.tree.tape.data[anchors.start : spot.start].rpartition(b"\n")[2]
    start = spot.start - len(re.split(rb"\s\s|\t", line)[-1])
    end = spot.end + len(
        re.split(rb"\s\s|[\t\r\n]", anchors.tree.tape.data[spot.end : anchors.end], maxsplit=1)[0]
    )
    for left in ends:
        yield Proposal(
            Rule(left=left, right=ends), 1.0, spot.first, in_source(anchors, spot, start, end, None)
        )


def _for_a_list(repeats: bool, options: list[Refinement]) -> list[Refinement]:
    """A list's rule has to find the values that come after the first."""
    if repeats:
        return options
    costed = (
        o if o.split or not o.goes_on else o._replace(cost=o.cost + 2.5, goes_on=False) for o in options
    )
    return sorted(costed, key=lambda option: option.cost)


def _gapped_rules(anchors: Anchors, spot: Spot) -> Iterator[Proposal]:
    """The text of an element, less what is set into it, such as an advert or a caption."""
    marks = [anchors.marks.of_element(anchors.tree, element) for element in spot.omitted]
    for pick in (0, -1):
        texts = tuple(dict.fromkeys(each[pick].text for each in marks))
        cost = 0.3 * max(each[pick].cost for each in marks)
        for holder in anchors.holders(anchors.tree.around(spot.start, spot.end))[:2]:
            for anchor in anchors.to(holder.first):
                rule = Rule(region=anchor.region, left=anchor.left, without=texts if texts[1:] else texts[0])
                yield Proposal(rule, anchor.cost + cost, anchor.landmark, AS_IT_IS, anchor.is_label)


def propose(anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Proposal]:
    """`values` are all of the list that the spot begins, if the field repeats."""
    if spot.attribute:
        options = refinements(anchors, spot, spot.text, spot.cut[0], values)
        extra = _ATTRIBUTE_COSTS.get(spot.attribute, 1.2) + anchors.marks.hint(spot.attribute)
        for anchor in anchors.to(spot.first) if options else ():
            rule = Rule(region=anchor.region, left=anchor.left, attribute=spot.attribute)
            ways = _for_a_list(anchor.repeats, options) if values else options
            yield Proposal(rule, anchor.cost + extra, anchor.landmark, ways, anchor.is_label)
        if options and (captioned := anchors.captioned(spot.first)):
            rule = Rule(left=captioned.left, attribute=spot.attribute)
            yield Proposal(rule, captioned.cost + extra, captioned.landmark, options, True)
        return
    if spot.omitted:
        yield from _gapped_rules(anchors, spot)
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
        ways = _for_a_list(False, cut.refinements) if repeats else cut.refinements
        yield Proposal(Rule(left=cut.words, right=cut.right), cut.cost + 0.6, cut.token + 1, ways, True)
    for anchor in anchors.to(cut.token):
        cost = cut.cost + (
            min(anchor.cost * 0.2, 0.5) + 0.3 * bool(anchor.region) if cut.words else anchor.cost
        )
        ways = _for_a_list(anchor.repeats and not cut.words, cut.refinements) if repeats else cut.refinements
        rule = Rule(region=anchor.region, left=joined(anchor.left, cut.words), right=cut.right)
        landmark = cut.token + 1 if cut.words else anchor.landmark
        yield Proposal(rule, cost, landmark, ways, anchor.is_label or bool(cut.words))
    if cut.element:
        cheapest = sorted(anchors.to(cut.token), key=lambda anchor: anchor.cost)[:6]
        for right, cost, landmark in anchors.sequels(cut.element):
            for anchor in cheapest:
                rule = Rule(region=anchor.region, left=anchor.left, right=right)
                yield Proposal(rule, cut.cost + cost + 0.3 * anchor.cost, landmark, cut.refinements, True)

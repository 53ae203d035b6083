"""A value among the words around it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from wrapind.labels.locate import Locator
from wrapind.labels.model import Value
from wrapind.matching.places import character_offsets
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text
from wrapind.pages.tree import TEXT, Tree
from wrapind.report.document import Html, tag

_AROUND = 36
_LONGEST = 300
_OTHERS = 4
_WINDOW = 1500
"""The source that is read on each side."""


class Context:
    def __init__(self, page: Page, encoding: str | None) -> None:
        self.source = page.source(encoding)
        self.is_text = page.is_text

    def show(self, value: Value) -> Html:
        text = value.text if len(value.text) <= _LONGEST else value.text[:_LONGEST] + "…"
        before, after = self._around(*value.at) if value.at else ("", "")
        before = before if len(before) <= _AROUND else "…" + before[-_AROUND:]
        after = after if len(after) <= _AROUND else after[:_AROUND] + "…"
        return tag("div", before, tag("mark", text), after, class_="context")

    def show_label(self, label: Value, beside: Sequence[Value], instead: Value | None) -> Html:
        """A typed label is shown at its place in its own record: by the record's rarest other value."""
        if label.at:
            return self.show(label)
        if not (places := self._places(label.text)):
            return tag("div", self.show(label), tag("span", "not on the page", class_="blank"))
        others = sorted(([v.at] if v.at else self._places(v.text) for v in beside[:_OTHERS]), key=len)
        anchors = [own[0] for own in others if len(own) == 1] or (
            [instead.at] if instead and instead.at else []
        )
        anchors = anchors or next(filter(None, others), [(0, 0)])[:_OTHERS]
        offsets = [start for start, _ in anchors]
        nearest = sorted(places, key=lambda at: min(abs(at[0] - offset) for offset in offsets))[:_OTHERS]
        at = min(nearest, key=lambda at: sum(self._extent(at[0], offset) for offset in offsets))
        return self.show(Value(label.text, at))

    def _extent(self, *offsets: int) -> int:
        """The size of the least that holds both places: an element or, in a text, the stretch between."""
        first, last = sorted(offsets)
        if self.is_text:
            return last - first
        first, last = (len(self.source[:offset].encode(errors="replace")) for offset in (first, last))
        holder = self._locator.tree.around(first, last)
        return holder.inner_end - holder.inner_start

    def _places(self, text: str) -> list[tuple[int, int]]:
        if self.is_text:
            return [hit.span() for hit in re.finditer(r"\s+".join(map(re.escape, text.split())), self.source)]
        spots = self._locator.spots(text)
        offsets = character_offsets(self._locator.data, [edge for s in spots for edge in (s.start, s.end)])
        return [(offsets[spot.start], offsets[spot.end]) for spot in spots]

    @cached_property
    def _locator(self) -> Locator:
        return Locator(Tree(Tape(self.source.encode(errors="replace"))))

    def _around(self, start: int, end: int) -> tuple[str, str]:
        """The text on either side. Inside a tag or a script, the source itself is the context."""
        before, after = self.source[max(start - _WINDOW, 0) : start], self.source[end : end + _WINDOW]
        if not self.is_text:
            tree = self._locator.tree
            first = len(self.source[:start].encode(errors="replace"))
            last = first + len(self.source[start:end].encode(errors="replace"))
            token = tree.tokens[tree.index_at(first)] if tree.tokens else None
            if token and (token.kind == TEXT or not token.start < first < token.end):
                edge = tree.tokens[max(tree.index_at(first - _WINDOW), 0)].end if first > _WINDOW else 0
                edge = edge if edge <= first else first - _WINDOW
                before, after = (
                    visible_text(tree.tape, *at) for at in ((edge, first), (last, last + _WINDOW))
                )
                whole = visible_text(tree.tape, edge, last + _WINDOW)
                return before + " " * whole.startswith(f"{before} "), " " * whole.endswith(
                    f" {after}"
                ) + after
        return re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after)

"""Ways to reach a tag: by its own marks, by what stands just before it, or inside a region.

Textbook LR takes the longest string that all examples share before the value. We anchor on one landmark
instead, such as a label or a class, since what lies between it and the value changes from page to page.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import log2
from typing import NamedTuple

from wrapind.learning.examples import Context
from wrapind.learning.proposers.marks import BARE, Marks, joined
from wrapind.pages.elements import VOID
from wrapind.pages.tree import END, START, TEXT, Element
from wrapind.rules.model import Region

_LONGEST_CHAIN = 9
_STEP_COST = 0.12
_LOOK_BACK = 60


class Anchor(NamedTuple):
    """`landmark` is the index of the token that it relies on; anchors that share it are not independent."""

    left: str
    cost: float
    landmark: int
    region: Region | None = None
    is_label: bool = False
    repeats: bool = True
    """It can match a sibling too."""


class Anchors:
    def __init__(self, context: Context, marks: Marks) -> None:
        self.tree = context.sample.tree
        self.tokens = self.tree.tokens
        self.marks = marks
        self.start, self.end = context.scope.start, context.scope.end
        self._found: dict[int, list[Anchor]] = {}

    def holders(self, element: Element | None) -> list[Element]:
        """It and its ancestors, as far as they start inside the scope."""
        return [each for each in islice(element.lineage(), 30) if each.start >= self.start] if element else []

    def to(self, index: int) -> list[Anchor]:
        """Every anchor whose left delimiter ends with this token."""
        if index not in self._found:
            near = self.adjacent(index)
            anchors = list(near)
            for outer, first in self.regions(index):
                for inner in self._inside(near, first):
                    cost = outer.cost + 0.3 * inner.cost + 0.1
                    if inner.cost < outer.cost:
                        cost = inner.cost + 0.3 * outer.cost + 0.4
                    is_label = outer.is_label or inner.is_label
                    anchors.append(
                        inner._replace(
                            cost=cost, landmark=outer.landmark, region=outer.region, is_label=is_label
                        )
                    )
                    if outer.left and not outer.is_label:
                        anchors.append(
                            Anchor(
                                f"{outer.left} * {inner.left}",
                                cost
                                + 0.6
                                - self._size_cost(first) * (0.3 if inner.cost < outer.cost else 0.8),
                                outer.landmark,
                                repeats=False,
                            )
                        )
            self._found[index] = anchors
        return self._found[index]

    def _inside(self, near: list[Anchor], first: int) -> list[Anchor]:
        inside = sorted((a for a in near if a.landmark > first), key=lambda anchor: anchor.cost)
        bare = [anchor for anchor in inside if "=" not in anchor.left and not anchor.is_label]
        return list(dict.fromkeys([*inside[:3], *sorted(bare, key=lambda anchor: len(anchor.left))[:2]]))

    def adjacent(self, index: int) -> list[Anchor]:
        """The token itself, and each run of tokens that ends with it."""
        last = self.tokens[index]
        plain = self.marks.plain(self.tree, last)
        if plain is None:
            return []
        own = self.marks.of_element(self.tree, last.element) if last.kind == START else []
        anchors = [Anchor(mark.text, mark.cost, index) for mark in own] or [Anchor(plain, BARE + 0.5, index)]
        chain, label, repeats = "", None, True
        for first in range(index - 1, max(index - _LONGEST_CHAIN, -1), -1):
            token = self.tokens[first]
            words = self.marks.plain(self.tree, token) if token.start >= self.start else None
            if words is None:
                break
            steps = _STEP_COST * (index - first)
            leads = []
            if token.kind == TEXT:
                if label:
                    break
                mark = self.marks.of_text(self.tree, token)
                label = mark if mark and mark.cost < BARE else None
                leads = [(words, label.cost + 0.5)] if label else [(words, BARE)] if words else []
            elif label:
                leads = [(words, label.cost)]
                if token.kind == START:
                    best = self.marks.of_element(self.tree, token.element)[0]
                    leads.append((best.text, min(label.cost + 0.3, best.cost + 0.2)))
            elif token.kind == START and token.start == self.start:
                leads = [(words, 1.5)]  # the record's own tag, whose classes may vary
            elif token.kind == START:
                leads = [(m.text, m.cost + 0.2) for m in self.marks.of_element(self.tree, token.element)[:3]]
                leads.append((words, BARE - 0.2))
            else:
                leads = [(words, BARE)]
            repeats = (
                token.kind == START and repeats and not label and self._has_like_sibling(token.element, first)
            )
            for lead, cost in dict(reversed(leads)).items():
                anchors.append(
                    Anchor(joined(lead, chain, plain), cost + steps, first, None, bool(label), repeats)
                )
                if own and own[0].text != plain and not label:
                    both = min(cost, own[0].cost) + 0.5 + steps
                    anchors.append(
                        Anchor(joined(lead, chain, own[0].text), both, first, None, False, repeats)
                    )
            if label and token.kind != TEXT:
                break
            chain = joined(words, chain)
        return anchors

    @staticmethod
    def _has_like_sibling(element: Element, index: int) -> bool:
        return element.name in ("li", "tr", "a", "span", "figure", "p") and element.first == index

    def _size_cost(self, first: int) -> float:
        """Finding the end of a large element is slow, and a large region says little."""
        token = self.tokens[first]
        return 0.3 * max(log2(token.element.last - first + 1) - 5, 0) if token.kind == START else 0

    def regions(self, index: int) -> Iterator[tuple[Anchor, int]]:
        """Regions around a token, each with the index of its head's last token. `left` is a plain head."""
        token = self.tokens[index]
        holders = self.holders(token.element.parent if token.kind != TEXT else token.element)
        marked = 0
        for height, holder in enumerate(holders):
            if holder.start == self.start and holder.inner_end >= self.end:
                break  # the record itself narrows nothing down
            heads = [a for a in self.adjacent(holder.first) if a.landmark == holder.first or height < 4]
            own = [
                a
                for a in heads
                if a.landmark == holder.first
                and (a.cost < BARE or height < 2 or holder.name in ("table", "tr", "td"))
            ]
            labelled = sorted((a for a in heads if a.is_label), key=lambda anchor: anchor.cost)
            led = sorted(
                (a for a in heads if a.landmark != holder.first and not a.is_label and a.cost < 2.5),
                key=lambda anchor: anchor.cost,
            )
            for head in [*own[:3], *labelled[:2], *led[:1]]:
                cost = head.cost + 0.1 + 0.08 * height + self._size_cost(holder.first)
                yield head._replace(cost=cost, region=Region(head.left)), holder.first
            marked += bool(own)
            if marked == 8:
                break
        yield from self._after_landmarks(index, holders)

    def _after_landmarks(self, index: int, holders: list[Element]) -> Iterator[tuple[Anchor, int]]:
        """From a label or an icon before the token to the end of the element that holds them both."""
        labels = tags = 0
        for first in range(index - 1, max(index - _LOOK_BACK, 0), -1):
            token = self.tokens[first]
            if token.start < self.start or labels == 2:
                return
            if token.kind == TEXT:
                mark = self.marks.of_text(self.tree, token)
                if not mark or mark.cost >= BARE:
                    continue
                before = self.tokens[first - 1]
                lead = (
                    self.marks.plain(self.tree, before)
                    if before.kind == START and before.start >= self.start
                    else ""
                )
                head, cost = joined(lead or "", mark.text), mark.cost + 0.9 * labels
                labels += 1
            elif token.kind == START and tags < 2 and token.element not in holders and not labels:
                mark = self.marks.of_element(self.tree, token.element)[0]
                if mark.cost > 2:
                    continue
                head, cost = mark.text, mark.cost + 0.7 + 0.5 * tags
                tags += 1
            else:
                continue
            yield from self._bounded(
                Anchor(head, cost + 0.015 * (index - first), first, None, token.kind == TEXT), index
            )

    def _bounded(self, anchor: Anchor, index: int) -> Iterator[tuple[Anchor, int]]:
        token = self.tokens[anchor.landmark]
        shared = self.tree.around(token.start, self.tokens[index].end)
        branch = next((e for e in token.element.lineage() if e.parent is shared), None)
        last = anchor.landmark
        if branch and branch.name not in VOID:
            last = branch.last if self.tokens[branch.last].kind == END else branch.last - 1
        closers = [self.marks.plain(self.tree, each) for each in self.tokens[anchor.landmark + 1 : last + 1]]
        if len(closers) > 6 or None in closers or last >= index or not shared.name:
            yield (
                anchor._replace(left="", cost=anchor.cost + 1.2, region=Region(anchor.left)),
                anchor.landmark,
            )
            return
        head = joined(anchor.left, *filter(None, closers))
        own_end = f"</{shared.name}>"
        tails: list[tuple[str | tuple[str, ...], float]] = [(own_end, 0.3)]
        after = self.tokens[index + 1 : min(shared.last, index + 400)]
        if branch and any(
            t.kind == START and t.name == branch.name and t.element.parent is shared for t in after
        ):
            for mark in dict.fromkeys([self.marks.of_element(self.tree, branch)[0].text, f"<{branch.name}>"]):
                tails.append(((mark, own_end), 0.15))
        if any(t.name == "br" for t in after):
            tails.append((("<br>", own_end), 0.35))
        for tail, cost in tails:
            yield anchor._replace(left="", cost=anchor.cost + cost, region=Region(head, tail)), last

    def captioned(self, index: int) -> Anchor | None:
        """A link by the words on it, such as "Next" or an arrow, where those are the template's."""
        tag, text = self.tokens[index], self.tokens[min(index + 1, len(self.tokens) - 1)]
        mark = self.marks.of_text(self.tree, text) if tag.name == "a" and text.kind == TEXT else None
        source = self.tree.tape.data[text.start : text.end].strip()
        if not mark or self.marks.share(source) < 0.5:
            return None
        return Anchor(joined("<a>", mark.text), 0.6, index + 1, None, True)

    def sequels(self, element: Element) -> Iterator[tuple[str, float, int]]:
        """Right delimiters that run on to a label after the element, as in `4</b> <i>bedrooms`."""
        chain = ""
        if element.last >= len(self.tokens) or self.tokens[element.last].kind != END:
            return
        for index in range(element.last, min(element.last + 5, len(self.tokens))):
            token = self.tokens[index]
            words = self.marks.plain(self.tree, token) if token.end <= self.end else None
            if words is None:
                return
            chain = joined(chain, words)
            if token.kind == TEXT and (mark := self.marks.of_text(self.tree, token)) and mark.cost < BARE:
                leaves = sum(t.kind == END for t in self.tokens[element.last : index]) > 1
                yield chain, mark.cost + (2.0 if leaves or words.endswith(":") else 0.5), index
                return

"""The features of a scope that the labels say nothing of: how much it looks like a labelled record."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import islice
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from wrapind.learning.costs import FREE, Cost, feature
from wrapind.learning.examples import Context, spread
from wrapind.learning.scoring.occurrences import is_hidden
from wrapind.pages.text import visible_text
from wrapind.pages.tree import START, Element, Tree

_STRUCTURAL = re.compile(
    "table|tfoot|tr|td|[uod]l|li|div|section|article|aside|nav|pre|main|header|footer|form"
)
_HEADING = re.compile("h[1-6]|caption|legend|summary")
_MOST_HEADINGS = 200
_DIGITS = re.compile(r"\d+")


class Contents(NamedTuple):
    """What the fields' rules find in a scope."""

    fields: frozenset[str]
    missing: frozenset[str] = frozenset()
    """The fields that every labelled record has, and it has not."""
    share_missing: float = 0.0
    cost: Cost = FREE
    """What its values say against its being a record."""


Reader: TypeAlias = Callable[[Context], Contents]


class _Looks(NamedTuple):
    ancestors: tuple[tuple[str, ...], frozenset[str]]
    """Their names, and their classes and ids."""
    classes: str
    """Those of its own tag, without the numbers that tell one record from the next."""
    tags: frozenset[str]
    is_hidden: bool


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


def _is_chapter(tree: Tree, section: Element) -> bool:
    """It has no class, and starts with a heading. Chapters nest to any depth, and their ids are data."""
    names = (token.name for token in tree.tokens[section.first : section.first + 6])
    return any(re.fullmatch("h[1-6]", name) for name in names) and "class" not in tree.attributes(section)


def _is_alone(element: Element) -> bool:
    return bool(
        element.parent and element.parent.last - element.parent.first == element.last - element.first + 2
    )


def _holder(context: Context) -> Element | None:
    tree, start = context.sample.tree, context.scope.start
    token = tree.tokens[max(tree.index_at(start), 0)]
    return token.element.parent if token.kind == START and token.start == start else token.element


class Likeness:
    """`junk` are the scopes that the labels show to be no records, such as header rows and adverts."""

    def __init__(self, records: list[Context], junk: list[Context]) -> None:
        self._known: dict[tuple[object, int, int], _Looks] = {}
        self._ancestors: dict[Element | None, tuple[tuple[str, ...], frozenset[str]]] = {}
        self._costs: dict[_Looks, Cost] = {}
        self.records, self.junk = spread(records, 60), spread(junk, 60)
        self._records = set(map(self._looks, self.records))
        self._junk = [looks for looks in set(map(self._looks, self.junk)) if self._is_in_place(looks)]
        tags = {looks.tags for looks in self._records}
        self._has_twins = any(self._looks(context).tags in tags for context in self.junk)
        """Some junk has just the tags of a record."""
        self._classes = {looks.classes for looks in self._records}
        self._first_classes = {classes.partition(" ")[0] for classes in self._classes} - {""}
        self._headings: dict[Tree, list[Element]] = {}
        self._junk_headings = {self._heading(c) for c in self.junk if c.sample.is_part or self._has_twins} - {
            ""
        }
        if self._junk_headings:
            self._junk_headings -= set(map(self._heading, records))
        self._kinds: dict[Reader, tuple[set[object], set[tuple[str, frozenset[str]]]]] = {}

    def _looks(self, context: Context) -> _Looks:
        start, end = context.scope.start, context.scope.end
        if (key := (context.sample, start, end)) not in self._known:
            tree = context.sample.tree
            first = max(tree.index_at(start), 0)
            token = tree.tokens[first]
            holder = _holder(context)
            names, words = self._ancestors_of(tree, holder)
            if holder and context.sample.is_open_table:  # any line of the page may look like a pair
                kind = _DIGITS.sub("", tree.attributes(holder).get("class", "")).partition(" ")[0]
                names = (f"{holder.name}.{kind}" * (not _STRUCTURAL.fullmatch(holder.name)), *names)
            inside = (t for t in tree.tokens[first : first + 80] if t.kind == START and t.start < end)
            self._known[key] = _Looks(
                (names, words),
                _DIGITS.sub("", tree.attributes(token.element).get("class", ""))
                if token.kind == START
                else "",
                frozenset([f"{t.name}.{tree.attributes(t.element).get('class', '')[:8]}" for t in inside]),
                any(is_hidden(tree, element) for element in islice(token.element.lineage(), 2)),
            )
        return self._known[key]

    def _heading(self, context: Context) -> str:
        """That of the list which it is in. The lists of one parent often differ in nothing else."""
        tree, start = context.sample.tree, context.scope.start
        if tree not in self._headings:
            self._headings[tree] = [
                t.element for t in tree.tokens if t.kind == START and _HEADING.fullmatch(t.name)
            ]
        headings, holder = self._headings[tree], _holder(context)
        end = bisect_left(headings, start, key=attrgetter("start"))
        for each in reversed(headings[max(end - _MOST_HEADINGS, 0) : end]):
            # It may stand in an item of its own, as a divider does.
            is_beside = each.parent is holder or (
                each.parent and each.parent.parent is holder and _is_alone(each)
            )
            if holder is None or is_beside or each.start < holder.start:
                return _DIGITS.sub("", visible_text(tree.tape, each.inner_start, each.inner_end))
        return ""

    def _ancestors_of(self, tree: Tree, parent: Element | None) -> tuple[tuple[str, ...], frozenset[str]]:
        if parent not in self._ancestors:
            holders = (
                [each for each in parent.lineage() if _STRUCTURAL.fullmatch(each.name)] if parent else []
            )
            holders = [e for e in holders if e.name != "section" or not _is_chapter(tree, e)]
            words = " ".join(tree.attributes(e).get(key, "") for e in holders[:4] for key in ("class", "id"))
            self._ancestors[parent] = (
                tuple(e.name for e in holders[:8]),
                frozenset(_DIGITS.sub("", words).split()),
            )
        return self._ancestors[parent]

    def _is_in_place(self, looks: _Looks) -> bool:
        names, words = looks.ancestors
        return any(names == other and _overlap(words, its) >= 0.45 for (other, its), *_ in self._records)

    def is_in_place(self, context: Context) -> bool:
        return self._is_in_place(self._looks(context))

    def by_looks(self, context: Context) -> Cost:
        """All that can be told before the fields are learned."""
        if context.scope.node is not None:
            return feature("record")
        looks = self._looks(context)
        if looks not in self._costs:
            overlap = max(_overlap(looks.tags, other.tags) for other in self._records)
            junk = max((_overlap(looks.tags, other.tags) for other in self._junk), default=0)
            self._costs[looks] = (
                feature("record")
                + feature("out of place", not self._is_in_place(looks))
                + feature("out of place, as junk is", self._has_twins and not self._is_in_place(looks))
                + feature("other tags", round(1 - overlap, 1))
                + feature("other classes", looks.classes not in self._classes)
                + feature("the records' class", looks.classes.partition(" ")[0] in self._first_classes)
                + feature("the tags of junk", junk > overlap)
                + feature("just the tags of junk", junk == 1 > overlap)
                + feature("hidden record", looks.is_hidden and not any(r.is_hidden for r in self._records))
            )
        is_elsewhere = bool(self._junk_headings) and self._heading(context) in self._junk_headings
        return self._costs[looks] + feature("under the heading of junk", is_elsewhere)

    def by_contents(self, context: Context, read: Reader) -> Cost:
        def kind(context: Context) -> tuple[str, frozenset[str]]:
            return self._looks(context).classes, read(context).missing

        if read not in self._kinds:
            of_records: set[object] = set(map(kind, self.records))
            of_junk = {kind(each) for each in self.junk if read(each).fields and self.is_in_place(each)}
            self._kinds[read] = of_records, of_junk - of_records
        of_records, of_junk = self._kinds[read]
        contents, cost = read(context), FREE
        if of_junk and (own := kind(context)) not in of_records:
            does_class_tell = any(not missing for _, missing in of_junk)
            is_new_class = does_class_tell and own[0] not in self._classes
            cost = (
                feature("a kind of junk")
                if own in of_junk
                else feature("class that may mark junk", is_new_class)
            )
        return cost + contents.cost

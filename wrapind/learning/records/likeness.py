"""How much a scope that the labels say nothing of looks like a labelled record."""

from __future__ import annotations

import re

from wrapind.learning.examples import Context, spread
from wrapind.pages.elements import HEADINGS
from wrapind.pages.tree import START, Element, Token, Tree

_STRUCTURAL = re.compile(
    "table|tfoot|tr|td|[uod]l|li|div|section|article|aside|nav|pre|main|header|footer|form"
)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


def _is_chapter(tree: Tree, section: Element) -> bool:
    """It has no class, and starts with a heading."""
    heading = next((t for t in tree.tokens[section.first : section.first + 6] if t.name in HEADINGS), None)
    return bool(heading) and "class" not in tree.attributes(section)


def _first_token(context: Context) -> Token:
    tree = context.sample.tree
    return tree.tokens[max(tree.index_at(context.scope.start), 0)]


def _own_classes(context: Context) -> str:
    token = _first_token(context)
    return context.sample.tree.attributes(token.element).get("class", "") if token.kind == START else ""


def classes_of(context: Context) -> str:
    """Those of the scope's own tag, without the numbers that tell one record from the next."""
    return re.sub(r"\d+", "", _own_classes(context))


class Likeness:
    def __init__(self, records: list[Context]) -> None:
        self._known: dict[tuple[object, int], tuple[bool, float]] = {}
        self.paths = {self._path(context) for context in spread(records, 60)}
        self.marks = {self._mark(context) for context in spread(records, 60)} - {None}
        self.contents = {self._content(context) for context in spread(records, 30)}

    @staticmethod
    def _path(context: Context) -> tuple[tuple[str, ...], frozenset[str]]:
        """The names of its ancestors, and their classes and ids."""
        tree, start, token = context.sample.tree, context.scope.start, _first_token(context)
        holder = token.element.parent if token.kind == START and token.start == start else token.element
        holders = [each for each in holder.lineage() if _STRUCTURAL.fullmatch(each.name)] if holder else []
        # A document's sections nest to any depth, and their ids are only their headings.
        holders = [e for e in holders if e.name != "section" or not _is_chapter(tree, e)]
        words = " ".join(tree.attributes(e).get(key, "") for e in holders[:4] for key in ("class", "id"))
        names = [each.name for each in holders[:8]]
        return tuple(names), frozenset(re.sub(r"\d+", "", words).split())

    @staticmethod
    def _mark(context: Context) -> tuple[str, str] | None:
        classes = _own_classes(context).split()
        return (_first_token(context).name, classes[0]) if classes else None

    def is_marked_alike(self, context: Context) -> bool:
        """Its own tag has the class that the records' tags have."""
        return self._mark(context) in self.marks

    @staticmethod
    def _content(context: Context) -> frozenset[str]:
        tree, start, end = context.sample.tree, context.scope.start, context.scope.end
        first = tree.index_at(start)
        tokens = (t for t in tree.tokens[first : first + 80] if t.kind == START and t.start < end)
        return frozenset(f"{t.name}.{tree.attributes(t.element).get('class', '')[:8]}" for t in tokens)

    def of(self, context: Context) -> tuple[bool, float]:
        """Whether it stands where records stand, and the share of its tags that a record has too."""
        key = (context.sample, context.scope.start)
        if key not in self._known:
            names, words = self._path(context)
            content = self._content(context)
            self._known[key] = (
                any(names == other and _overlap(words, others) >= 0.45 for other, others in self.paths),
                max(_overlap(content, other) for other in self.contents),
            )
        return self._known[key]

"""A whole page as tokens and elements, with their places in the source.

The learner works on this. The matcher builds it only where broken markup leaves a scan unsure.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from wrapind.pages.nesting import OpenElements
from wrapind.pages.syntax import COMMENT, DECLARATION, RAW, TAG, UNSEEN, VOID, names
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text

TEXT, START, END, SCRIPT = range(4)
_MARKUP = re.compile(b"|".join([TAG.pattern, COMMENT, DECLARATION]))
_FOREIGN = names("svg math")
_PAGE_FRAME = names("html head body")


class Element:
    """`start` is at its `<`; `inner_start` and `inner_end` bound what it holds."""

    __slots__ = (
        "_attributes",
        "depth",
        "first",
        "inner_end",
        "inner_start",
        "last",
        "name",
        "parent",
        "start",
    )

    def __init__(self, name: str, parent: Element | None, start: int, inner_start: int, first: int) -> None:
        self.name = name
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.start = start
        self.inner_start = self.inner_end = inner_start
        self.first = first
        """The index of its start tag among the tokens."""
        self.last = first + 1
        """The index of the first token after what it holds: its end tag, if it has one."""
        self._attributes: dict[str, str] | None = None

    def lineage(self) -> Iterator[Element]:
        """Itself and its ancestors, innermost first, without the root."""
        element = self
        while element.parent:
            yield element
            element = element.parent


class Token:
    """A tag (with the element it starts or ends) or a text (with the element that holds it)."""

    __slots__ = ("element", "end", "kind", "name", "start")

    def __init__(self, kind: int, name: str, start: int, end: int, element: Element) -> None:
        self.kind = kind
        self.name = name
        self.start = start
        self.end = end
        self.element = element


class Tree:
    """Comments and texts of mere white space give no token. `start` must not lie inside a tag."""

    def __init__(self, tape: Tape, start: int = 0, end: int | None = None) -> None:
        self.tape = tape
        self.root = Element("", None, start, start, -1)
        self.tokens: list[Token] = []
        self._open = OpenElements()
        self._elements: list[Element] = []
        self._build(start, len(tape.data) if end is None else end)
        self.starts = [token.start for token in self.tokens]

    def _build(self, position: int, end: int) -> None:
        folded, tokens, elements = self.tape.folded, self.tokens, self._elements
        while position < end:
            match = _MARKUP.search(folded, position, end)
            start = match.start() if match else end
            if start > position and not folded[position:start].isspace():
                tokens.append(Token(TEXT, "", position, start, elements[-1] if elements else self.root))
            position = match.end() if match else end
            if match and match[2]:
                add = self._end_tag if match[1] else self._start_tag
                position = add(bytes(match[2]), start, position)
        self._close(0, end)
        self.root.inner_end, self.root.last = end, len(tokens)

    def _start_tag(self, name: bytes, start: int, end: int) -> int:
        stack, tokens = self._open, self.tokens
        if (ended := stack.ended_by_start(name)) >= 0:
            self._close(ended, start)
        parent = self._elements[-1] if self._elements else self.root
        element = Element(name.decode(errors="replace"), parent, start, end, len(tokens))
        tokens.append(Token(START, element.name, start, end, element))
        closes_itself = self.tape.folded[end - 2] == 47 and (name in _FOREIGN or stack.depth_of(b"svg") >= 0)
        if name in VOID or name in _PAGE_FRAME or closes_itself:
            return end
        stack.push(name)
        self._elements.append(element)
        if name not in RAW:
            return end
        close = self.tape.raw_end(name, end)
        if close > end:
            tokens.append(Token(SCRIPT if name in UNSEEN else TEXT, "", end, close, element))
        return close

    def _end_tag(self, name: bytes, start: int, end: int) -> int:
        depth = self._open.ended_by_end(name)
        element = self._elements[depth] if depth >= 0 else self.root
        if depth >= 0 and self._open.is_misnested(name, depth):
            self._open.drop(depth)
            element.inner_end, element.last = start, len(self.tokens)
        elif depth >= 0:
            self._close(depth, start)
        self.tokens.append(Token(END, name.decode(errors="replace"), start, end, element))
        return end

    def _close(self, depth: int, position: int) -> None:
        for element, name in zip(self._elements[depth:], self._open.names[depth:]):
            if name:
                element.inner_end, element.last = position, len(self.tokens)
        del self._elements[depth:]
        self._open.keep(depth)

    def index_at(self, position: int) -> int:
        """The index of the last token that starts at or before `position`."""
        return bisect_right(self.starts, position) - 1

    def around(self, start: int, end: int) -> Element:
        """The innermost element that holds this stretch."""
        index = self.index_at(max(start - 1, 0))
        while index >= 0 and self.tokens[index].kind == END and self.tokens[index].element is self.root:
            index -= 1
        innermost = self.tokens[index].element if index >= 0 else self.root
        return next(
            (e for e in innermost.lineage() if e.inner_start <= start and end <= e.inner_end), self.root
        )

    def attributes(self, element: Element) -> dict[str, str]:
        if element._attributes is None:
            element._attributes = {}
            for name, start, end in self.attribute_spans(element):
                element._attributes.setdefault(name, attribute_text(self.tape.data[start:end]))
        return element._attributes

    def attribute_spans(self, element: Element) -> Iterator[tuple[str, int, int]]:
        after_name = element.start + 1 + len(element.name.encode())
        for name, start, end in self.tape.attributes(after_name, element.inner_start):
            yield name.decode(errors="replace"), start, end


def tree_of(tape: Tape) -> Tree:
    if Tree not in tape.cache:
        tape.cache[Tree] = Tree(tape)
    tree: Tree = tape.cache[Tree]
    return tree

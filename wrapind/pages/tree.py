"""The tape as objects, for the code that walks about in a page: the learner, discovery and the annotator."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from wrapind.pages import codes, text
from wrapind.pages.tape import Tape

TEXT, START, END, SCRIPT = range(4)


class Element:
    """`start` is at its `<`; `inner_start` and `inner_end` bound what it holds."""

    name: str
    parent: Element | None
    depth: int
    start: int
    inner_start: int
    inner_end: int
    first: int
    """The index of its start tag among the tree's tokens."""
    last: int
    """The index of the first token after what it holds: its end tag, if it has one."""
    tag: int
    """The index of its start tag on the tape."""
    is_unseen: bool
    """It is or lies in an element whose text a person never sees, such as `noscript`."""
    _attributes: dict[str, str] | None

    def lineage(self) -> Iterator[Element]:
        """Itself and its ancestors, innermost first, without the root."""
        element = self
        while element.parent is not None:
            yield element
            element = element.parent


class Token:
    """A tag (with the element it starts or ends) or a text (with the element that holds it)."""

    kind: int
    name: str
    start: int
    end: int
    element: Element


class Tree:
    """Comments and texts of mere white space give no token."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.tokens: list[Token] = []
        self.starts: list[int] = []
        self.root = _element(tape, 0, None, -1)
        _read(self, tape, self.root)

    def index_at(self, position: int) -> int:
        """The index of the last token that starts at or before `position`."""
        return bisect_right(self.starts, position) - 1

    def around(self, start: int, end: int) -> Element:
        """The innermost element that holds this stretch."""
        index = self.index_at(max(start - 1, 0))
        while index >= 0 and self.tokens[index].kind == END and self.tokens[index].element is self.root:
            index -= 1
        element = self.tokens[index].element if index >= 0 else self.root
        while element.parent is not None and not (element.inner_start <= start and end <= element.inner_end):
            element = element.parent
        return element

    def attributes(self, element: Element) -> dict[str, str]:
        if element._attributes is None:
            found: dict[str, str] = {}
            for name, start, end in self.attribute_spans(element):
                found.setdefault(name, text.plain_text(self.tape, start, end, True))
            element._attributes = found
        return element._attributes

    def attribute_spans(self, element: Element) -> list[tuple[str, int, int]]:
        return self.tape.attributes(element.tag)


def _read(tree: Tree, tape: Tape, root: Element) -> None:
    tape.finish()
    elements, indexes = [root] * tape.count, [0] * tape.count  # by the tape's tokens
    for token in range(1, tape.count):
        code, start, end = tape.codes[token], tape.starts[token], tape.ends[token]
        position = tape.ends[token - 1]
        while position < start and codes.IS_SPACE[tape.view[position]]:
            position += 1
        if position < start:
            _add(tree, TEXT, "", tape.ends[token - 1], start, elements[tape.holder(tape.before(token))])
        indexes[token] = len(tree.tokens)
        if code >= codes.END:
            is_frame = codes.FLAGS[code] & codes.FRAME
            _add(tree, END, tape.name(token), start, end, elements[0 if is_frame else tape.partners[token]])
        elif code >= codes.OTHER:
            element = elements[token] = _element(tape, token, elements[tape.parents[token]], len(tree.tokens))
            _add(tree, START, element.name, start, end, element)
        elif code == codes.CONTENT:
            _add(tree, SCRIPT, "", start, end, elements[token - 1])
    root.inner_end, root.last = tape.size, len(tree.tokens)
    for token in range(1, tape.count):
        element, partner = elements[token], tape.partners[token] or tape.count - 1
        if element is not root and partner != token and not codes.FLAGS[tape.codes[token]] & codes.FRAME:
            element.inner_end, element.last = tape.starts[partner], indexes[partner]


def _element(tape: Tape, token: int, parent: Element | None, first: int) -> Element:
    element = Element.__new__(Element)
    element.name, element.tag, element.parent = tape.name(token) if token else "", token, parent
    element.depth = 0 if parent is None else parent.depth + 1
    element.is_unseen = parent is not None and (parent.is_unseen or tape.is_unseen(token))
    element.start = tape.starts[token]
    element.inner_start = element.inner_end = tape.ends[token]
    element.first, element.last, element._attributes = first, first + 1, None
    return element


def _add(tree: Tree, kind: int, name: str, start: int, end: int, element: Element) -> None:
    token = Token.__new__(Token)
    token.kind, token.name, token.start, token.end, token.element = kind, name, start, end, element
    tree.tokens.append(token)
    tree.starts.append(start)


def tree_of(tape: Tape) -> Tree:
    if tape.cache.tree is None:
        tape.cache.tree = Tree(tape)
    return tape.cache.tree

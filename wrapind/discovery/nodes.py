"""A page as a tree of what a reader sees, and its embedded JSON as trees of the same kind."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wrapind.matching.embedded import json_at, json_text
from wrapind.matching.fields import IN_ATTRIBUTE, IN_SCRIPT, Found
from wrapind.pages.elements import BLOCKS, FORMATTING
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, plain_text, visible_text
from wrapind.pages.tree import END, SCRIPT, START, TEXT, Element, Token, Tree

RUN = "~"
"""The name of a node that we make, to hold siblings that belong together."""
BLOCK_NAMES = BLOCKS
MAX_DEPTH = 100
"""What is nested deeper is treated as if it stood at this depth."""
_MOST_JSON_NODES = 6000
_IGNORED = {"svg", "select", "style", "template", "iframe", "textarea", "link", "noembed", "map"}
_TRANSPARENT = {"html", "head", "body", "tbody", "wbr", "nobr", "noscript"}
_FORMATTING = FORMATTING
_NAMING = (
    "itemprop",
    "property",
    "data-testid",
    "data-test",
    "data-qa",
    "data-label",
    "data-field",
    "name",
    "id",
)
_CONTENT = {"href", "src", "data-src", "data-original", "alt", "title", "content", "datetime"}
_PASSING = re.compile(r"odd|even|first|last|active|selected|current|alt$|^is-|^has-|hover|dark$|light$", re.I)
_PREFORMATTED = re.compile(rb"\n|\S+(?: \S+)*")
_DIGITS = re.compile(r"\d+")
_ASSIGNED = re.compile(rb"""[\w$\]]\s*=\s*(?=\{\s*"|\[\s*\{\s*"|JSON\.parse)""")


class Node:
    """An element, a run of siblings, a JSON member, or (without a name) a text."""

    __slots__ = (
        "attributes",
        "children",
        "classes",
        "end",
        "found",
        "name",
        "parent",
        "role",
        "start",
        "texts",
    )

    def __init__(self, name: str, start: int, end: int, found: Found | None = None) -> None:
        self.name = name
        self.start = start
        self.end = end
        self.found = found
        """The value of a text, or of a JSON string or number."""
        self.classes: tuple[str, ...] = ()
        self.role = ""
        """What its author called it: its `itemprop`, `id` or the like, without digits."""
        self.attributes: dict[str, Found] = {}
        self.children: list[Node] = []
        self.parent: Node | None = None
        self.texts: list[Found] = [found] if found else []
        """All the texts in it."""

    @property
    def sign(self) -> str:
        """Roughly what kind of node it is."""
        return f"{self.name}.{self.classes[0]}" if self.classes else self.name

    def add(self, child: Node) -> None:
        child.parent = self
        self.children.append(child)

    def walk(self) -> Iterator[Node]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def whole(self, tape: Tape) -> Found | None:
        """All its text as one value."""
        if len(self.texts) < 2:
            return self.texts[0] if self.texts else None
        start, end = self.texts[0].start, self.texts[-1].end
        return None if self.texts[0].kind == IN_SCRIPT else Found(visible_text(tape, start, end), start, end)


def run_of(nodes: list[Node]) -> Node:
    """The nodes keep their own parent."""
    run = Node(RUN, nodes[0].start, nodes[-1].end)
    run.children, run.parent = nodes, nodes[0].parent
    run.texts = [text for node in nodes for text in node.texts]
    return run


def _gather_texts(root: Node) -> Node:
    for node in reversed(list(root.walk())):
        if node.children:
            node.texts = [text for child in node.children for text in child.texts]
    return root


def page_nodes(tree: Tree) -> Node:
    root = Node(RUN, 0, len(tree.tape.data))
    holders: dict[Element | None, Node | None] = {tree.root: root}
    for token in tree.tokens:
        element = token.element
        if token.kind == TEXT and (holder := holders.get(element)):
            _add_text(holder, token, tree.tape, element.name == "pre")
        elif token.kind == START and (holder := holders.get(element.parent)) and element.name not in _IGNORED:
            holders[element] = holder
            if element.name not in _TRANSPARENT and element.name != "script":
                holder.add(node := _element_node(tree, element))
                if element.depth < MAX_DEPTH and not _is_left_open(tree, element):
                    holders[element] = node
    return _gather_texts(root)


def _is_left_open(tree: Tree, element: Element) -> bool:
    """An unclosed `<font>` would hold all the records after it."""
    if element.name not in _FORMATTING:
        return False
    closer = tree.tokens[element.last] if element.last < len(tree.tokens) else None
    return not closer or closer.kind != END or closer.element is not element


def _add_text(holder: Node, token: Token, tape: Tape, has_lines: bool) -> None:
    """Preformatted text is cut into lines, and those into columns at wide gaps."""
    pieces = _PREFORMATTED.finditer(tape.data, token.start, token.end) if has_lines else None
    for start, end in (piece.span() for piece in pieces) if pieces else [(token.start, token.end)]:
        if tape.data[start:end] == b"\n":
            holder.add(Node("br", start, start))
        elif text := plain_text(tape, start, end):
            holder.add(Node("", start, end, Found(text, start, end)))


def _element_node(tree: Tree, element: Element) -> Node:
    node = Node(element.name, element.start, element.inner_end)
    if element.inner_start - element.start <= len(element.name) + 3:
        return node
    roles = {}
    for name, start, end in tree.attribute_spans(element):
        if name in _CONTENT or name == "class" or name in _NAMING:
            text = attribute_text(tree.tape, start, end)
            if name in _NAMING:
                roles[name] = _DIGITS.sub("", text)
            elif name == "class":
                classes = (_DIGITS.sub("", each) for each in text.split() if not _PASSING.search(each))
                node.classes = tuple(dict.fromkeys(filter(None, classes)))
            if name not in _NAMING and text and not text.startswith(("data:", "javascript:")):
                node.attributes.setdefault(name, Found(text, start, end, IN_ATTRIBUTE))
    node.role = next((roles[name] for name in _NAMING if roles.get(name)), "")
    return node


def data_nodes(tree: Tree) -> Node:
    """A child for each piece of JSON in the page's scripts."""
    tape = tree.tape
    root = Node(RUN, 0, len(tape.data))
    for token in tree.tokens:
        if token.kind != SCRIPT or token.element.name != "script":
            continue
        kind = tree.attributes(token.element).get("type", "")
        assigned = islice(_ASSIGNED.finditer(tape.data, token.start, token.end), 3)
        for start in [token.start] if "json" in kind else [match.end() for match in assigned]:
            value = json_at(tape, start, token.end)
            name = "ld" if "ld+json" in kind else "json"
            _add_json(root, name, value, Found("", start, token.end, IN_SCRIPT))
    return _gather_texts(root)


def _add_json(root: Node, name: str, value: Any, place: Found) -> None:
    """Breadth first, so that a limit on size cuts off the deepest parts."""
    waiting = [(root, name, value, 0)]
    for holder, key, member, depth in islice(waiting, _MOST_JSON_NODES):
        if isinstance(member, list):
            waiting += [(holder, key, item, depth + 1) for item in member if depth < MAX_DEPTH]
        elif isinstance(member, dict) and depth < MAX_DEPTH:
            holder.add(node := Node(key, place.start, place.end))
            node.classes = (member["@type"],) if isinstance(member.get("@type"), str) else ()
            waiting += [
                (node, _DIGITS.sub("", k) or "_", v, depth + 1) for k, v in member.items() if k[:1] != "@"
            ]
        elif text := json_text(member):
            holder.add(Node(key, place.start, place.end, place._replace(value=text)))

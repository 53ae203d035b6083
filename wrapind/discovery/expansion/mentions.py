"""The short texts of a page, each with its context: what brackets it in the markup and in its text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from wrapind.labels.compare import fold
from wrapind.pages.text import plain_text, visible_text
from wrapind.pages.tree import START, TEXT, Element, Tree

LONGEST_MENTION = 80
UNCUT, ITEM = "with separators", "item"
_DEPTH = 6
_LONGEST_LIST = 2000
_LABELLED = re.compile(r"([^\W\d_][^:]{1,30}):\s+(.+)")
_SEPARATOR = re.compile(r"\s*[,;|•·、]\s*|\s+/\s+")
_LAST_ITEM = re.compile(r"^(?:and|or|&) |\s+(?:and|or)\s+")
_TRAPPINGS = re.compile(r"^[\s,;|•·>»›–-]+|(?:[\s,;|•·>»›–-]|\(\d[\d,.]*\))+$")
_HOST = re.compile(r"(?:\w+:)?//[^/]*")
_LINK_STEM = re.compile(r"(?:^|/)([A-Za-z]+)(?:\.[a-z]{2,4})?[/?].")
_QUERY_KEY = re.compile(r"[?&]([A-Za-z_]+=)[^&]*$")
_PASSING = re.compile(r"odd|even|first|last|active|selected|current|^alt$|\d", re.IGNORECASE)
_CELLS = ("td", "th")


class Context(NamedTuple):
    """Mentions with the same context are, as a rule, of one kind."""

    path: tuple[str, ...]
    """The nearest elements around it, innermost first, each with its class or id."""
    link: str
    """How the address starts, if it is a link's text."""
    label: str
    column: int
    cut: str
    """Which part of its text it is: all, an item of a list, or one of two or three pieces."""

    def literals(self) -> list[bytes]:
        """What the source of a page must hold for it to have this context."""
        words = [self.link.partition(" ")[0], self.label, *(step.partition(".")[2] for step in self.path)]
        return [word.encode() for word in words if word and word.isascii() and "&" not in word]


def key_of(text: str) -> str:
    """One spelling for a member."""
    return fold(text).casefold()


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.paths: dict[Element | None, tuple[str, ...]] = {None: (), tree.root: ()}
        self.links: dict[Element | None, str] = {}
        self.columns: dict[Element | None, int] = {}
        self._cells: Counter[Element | None] = Counter()

    def enter(self, element: Element) -> None:
        has_attributes = element.inner_start - element.start > len(element.name) + 3
        attributes = self.tree.attributes(element) if has_attributes else {}
        marks = [*attributes.get("class", "").split(), attributes.get("id", ""), attributes.get("name", "")]
        mark = next((mark for mark in marks if mark and not _PASSING.search(mark)), "")
        mark = "" if element.name in ("a", "li", "option") and "class" not in attributes else mark
        self.paths[element] = (f"{element.name}.{mark}", *self.paths[element.parent])[:_DEPTH]
        self.links[element] = self.links.get(element.parent, "")
        self.columns[element] = self.columns.get(element.parent, 0)
        if element.name == "a" and (address := attributes.get("href")):
            stem, key = _LINK_STEM.search(_HOST.sub("", address, count=1)), _QUERY_KEY.search(address)
            shown = visible_text(
                self.tree.tape, element.inner_start, min(element.inner_end, element.inner_start + 200)
            )
            is_general = stem and stem[1].lower() not in shown.lower()
            self.links[element] = f"{stem[1] if stem and is_general else ''} {key[1] if key else ''}"
        elif element.name in _CELLS:
            self._cells[element.parent] += 1
            self.columns[element] = self._cells[element.parent]

    def place(self, element: Element, label: str) -> tuple[tuple[str, ...], str, str, int]:
        return self.paths[element], self.links.get(element, ""), label, self.columns.get(element, 0)

    def captions(self, element: Element) -> Iterator[tuple[Context, str]]:
        """A flag or a crest names its member only in an attribute."""
        if element.name == "img":
            attributes = self.tree.attributes(element)
            text = attributes.get("alt") or attributes.get("title", "")
            if len(text) <= LONGEST_MENTION and any(map(str.isalnum, text)):
                yield Context(*self.place(element, ""), ""), text


def mentions_of(tree: Tree) -> Iterator[tuple[Context, str]]:
    reader = _Reader(tree)
    label, label_end = "", 0
    lead, lead_end = "", 0
    for token in tree.tokens:
        element = token.element
        if token.kind == START:
            reader.enter(element)
            yield from reader.captions(element)
        if element.is_unseen:
            continue
        if token.kind != TEXT or token.end - token.start > 10 * _LONGEST_LIST or element.name == "title":
            continue
        text = plain_text(tree.tape, token.start, token.end)
        if _is_label(text, element):
            label, label_end = text.rstrip(": "), _reach(element)
            continue
        if (row := _row_headed_by(element, tree)) and len(text) < 40:
            yield Context(*reader.place(element, ""), ""), text
            label, label_end = text, row.inner_end
            continue
        own = label if token.start < label_end else ""
        if lead and element.start == lead_end and len(text) <= LONGEST_MENTION:
            yield Context(*reader.place(element, lead), "in prose"), text
        lead, lead_end = " ".join(text.split()[-2:]) if text[-1:].islower() else "", token.end
        if labelled := _LABELLED.fullmatch(text):
            own, text = labelled.groups()
        place = reader.place(element, own)
        for cut, mention in _cuts(text):
            if len(mention) <= LONGEST_MENTION and any(map(str.isalnum, mention)):
                yield Context(*place, cut), mention


def _is_label(text: str, element: Element) -> bool:
    return 1 < len(text) < 40 and (text.endswith(":") or element.name == "dt")


def _row_headed_by(element: Element, tree: Tree) -> Element | None:
    """The row, if the element is in a `<th>` that has one cell beside it."""
    cell = next((each for each in islice(element.lineage(), 3) if each.name == "th"), None)
    if not cell or not cell.parent or cell.parent.first != cell.first - 1:
        return None
    following = (token for token in tree.tokens[cell.last : cell.last + 2] if token.kind == START)
    beside = next((token.element for token in following if token.name == "td"), None)
    return cell.parent if beside and cell.parent.last - beside.last <= 1 else None


def _reach(label: Element) -> int:
    """A label holds to the end of the element that it shares with its values."""
    holders = [each for each in label.lineage() if each.last - each.first > label.last - label.first + 4]
    is_alone = label.last - label.first <= 2
    return holders[0].inner_end if holders and is_alone else label.inner_end


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    text = _TRAPPINGS.sub("", text) if len(text) <= _LONGEST_LIST else ""
    pieces = _SEPARATOR.split(text)
    items = [*pieces[:-1], *_LAST_ITEM.split(pieces[-1].removesuffix("."))]
    if len(items) == 1 or max(map(len, pieces)) > LONGEST_MENTION:
        yield "", text
        return
    yield UNCUT, text
    if 1 < len(pieces) <= 3:
        yield from ((f"piece {number} of {len(pieces)}", piece) for number, piece in enumerate(pieces, 1))
    yield from ((ITEM, item) for item in items)

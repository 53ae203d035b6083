"""Tree rules: CSS and XPath on lxml, with each element traced back to its place in the source."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cssselect import HTMLTranslator, SelectorError
from lxml import etree

from wrapind.errors import PageError, WrapindError
from wrapind.pages.markup import Markup
from wrapind.pages.text import plain_text
from wrapind.pages.tree import START, TEXT, Element, Tree, tree_of

MAX_DEPTH = 2000
_NOT_XML = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")


class Document:
    """An lxml tree built from our own, since lxml's parser keeps no offsets and nests unlike a browser."""

    def __init__(self, tree: Tree) -> None:
        self.root = etree.Element("html")
        head, body = etree.SubElement(self.root, "head"), etree.SubElement(self.root, "body")
        self.nodes: dict[Element, Any] = {tree.root: body}
        self.elements: dict[Any, Element] = {}
        self.tree = tree
        previous_end = 0
        for token in tree.tokens:
            element = token.element
            if token.start > previous_end and tree.markup.data[token.start - 1 : token.start].isspace():
                self._add_text(element.parent if token.kind == START else element, " ")
            previous_end = token.end
            if token.kind == TEXT:
                source = tree.markup.data[token.start : token.end]
                self._add_text(
                    element, " " * source[:1].isspace() + plain_text(source) + " " * source[-1:].isspace()
                )
            elif token.kind == START and element.name in ("html", "head", "body"):
                self._set_attributes({"html": self.root, "head": head, "body": body}[element.name], element)
            elif token.kind == START:
                in_head = element.name in ("title", "meta", "link", "base", "script", "style") and not len(
                    body
                )
                self._add_element(element, head if in_head else self.nodes[element.parent or tree.root])

    def _add_element(self, element: Element, parent: Any) -> None:
        if element.depth > MAX_DEPTH:
            raise PageError(f"its elements nest deeper than the limit of {MAX_DEPTH} for tree rules")
        if element.name == "tr" and parent.tag == "table":
            last = next(parent.iterchildren(reversed=True), None)
            is_implied_body = last is not None and last not in self.elements
            parent = last if is_implied_body else etree.SubElement(parent, "tbody")
        try:
            node = etree.SubElement(parent, element.name)
        except ValueError:
            node = etree.SubElement(parent, "unknown")
        self._set_attributes(node, element)
        self.nodes[element], self.elements[node] = node, element

    def _set_attributes(self, node: Any, element: Element) -> None:
        for name, value in self.tree.attributes(element).items():
            if name.replace("-", "_").isidentifier() and name.isascii():
                node.set(name, value.translate(_NOT_XML))

    def _add_text(self, holder: Element | None, text: str) -> None:
        node, text = self.nodes.get(holder or self.tree.root), text.translate(_NOT_XML)
        if node is None:
            return
        if (last := next(node.iterchildren(reversed=True), None)) is not None:
            last.tail = (last.tail or "") + text
        else:
            node.text = (node.text or "") + text


class Selector:
    def __init__(self, css: str | None, xpath: str | None) -> None:
        self.text = css or xpath or ""
        try:
            self.path = etree.XPath(HTMLTranslator().css_to_xpath(css) if css else self.text)
        except (SelectorError, etree.XPathError, ValueError, RecursionError) as error:
            raise WrapindError(f"cannot read the selector {self.text!r}: {error}") from None

    def select(self, markup: Markup, start: int, end: int) -> Iterator[Element | str]:
        """The elements, or the strings of an XPath such as `@href`, found from `start` to `end`."""
        if Document not in markup.cache:
            markup.cache[Document] = Document(tree_of(markup))
        document: Document = markup.cache[Document]
        try:
            results = self.path(self._context(document, start, end))
        except etree.XPathError as error:
            raise WrapindError(f"cannot run the selector {self.text!r}: {error}") from None
        for result in results if isinstance(results, list) else [results]:
            if isinstance(result, etree._Element):
                element = document.elements.get(result)
                if element and start <= element.start < end:
                    yield element
            else:
                yield f"{result:.15g}" if isinstance(result, float) else str(result)

    @staticmethod
    def _context(document: Document, start: int, end: int) -> Any:
        tree = document.tree
        if start == 0 and end == len(tree.markup.data):
            return document.root
        token = tree.tokens[tree.index_at(start)] if tree.tokens else None
        if token and token.kind == START and token.start == start:
            after = token.element.last + 1
            if after >= len(tree.tokens) or tree.tokens[after].start >= end:
                return document.nodes.get(token.element, document.root)
        return document.nodes.get(tree.around(start, end), document.root)

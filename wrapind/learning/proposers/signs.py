"""Signs: the tags and short texts whose presence or number may stand for a value.

A page has thousands, so they are first compared as plain tuples, and only those that fit become delimiters.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from wrapind.learning.costs import Cost, feature
from wrapind.learning.examples import Context
from wrapind.learning.proposers.template import BARE, Delimiter, Template, class_tests, end_tag
from wrapind.pages.text import plain_text
from wrapind.pages.tree import START, TEXT, Element, Tree
from wrapind.rules.notation import escape, write_tag

_LONGEST = 40
_STATES = ("disabled", "checked", "selected")
_NAMING = re.compile(r"alt|title|name|type|id|itemprop|fill|aria-(?:label|checked|disabled)|data-[\w-]+")
_FILE = re.compile(r"([^/?#*]{1,60})(?:\?.*)?$")
_GLYPH = re.compile(r"[^\w\s\x00-\x7f]|[*$]")


class Sign(NamedTuple):
    """A tag, perhaps with one attribute; or with no tag, a text."""

    tag: str
    attribute: str | None = None
    value: str | None = None

    @property
    def may_be_data(self) -> bool:
        return bool(self.value) and self.attribute not in ("class", "type", "itemprop")

    def delimiter(self, template: Template) -> Delimiter:
        value = self.value or ""
        hint = template.hint(value or self.attribute or self.tag)
        if not self.tag:
            return Delimiter(escape(value), feature("words as a sign") + hint)
        if not self.attribute:
            return Delimiter(write_tag(self.tag), BARE + hint)
        cost: Cost = class_tests([value])[0][1] if self.attribute == "class" else feature("naming attribute")
        return Delimiter(write_tag(self.tag, (self.attribute, self.value)), cost + hint)


def of_element(tree: Tree, element: Element) -> Iterator[Sign]:
    if not end_tag(element):
        return
    yield Sign(element.name)
    for name, value in tree.attributes(element).items():
        if name == "class":
            yield from (Sign(element.name, name, each) for each in dict.fromkeys(value.split()))
        elif name in _STATES:
            yield Sign(element.name, name)
        elif name in ("src", "href", "xlink:href") and element.name != "a" and (file := _FILE.search(value)):
            yield Sign(element.name, name, "*" * (file.start() > 0) + file[1] + "*" * ("?" in value))
        elif _NAMING.fullmatch(name) and 0 < len(value) <= _LONGEST:
            yield Sign(element.name, name, value)


def signs_in(context: Context) -> Iterator[tuple[Sign, Element]]:
    """Each with the element that it is, or that holds it. A symbol such as ★ comes once for each time."""
    tree, scope = context.sample.tree, context.scope
    for token in tree.tokens[tree.index_at(scope.start - 1) + 1 : tree.index_at(scope.end - 1) + 1]:
        if token.kind == START:
            yield from ((sign, token.element) for sign in of_element(tree, token.element))
        elif token.kind == TEXT and len(text := plain_text(tree.tape, token.start, token.end)) <= _LONGEST:
            if any(map(str.isalpha, text)) and not any(map(str.isdigit, text)):
                yield Sign("", None, text), token.element
            yield from ((Sign("", None, glyph), token.element) for glyph in _GLYPH.findall(text))

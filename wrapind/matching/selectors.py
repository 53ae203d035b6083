"""Tree rules: CSS and XPath on a browser's parse, with each element traced back to the source."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

import turbohtml

from wrapind.errors import WrapindError
from wrapind.matching.delimiters import left_delimiter
from wrapind.pages.elements import LITERAL, UNSEEN
from wrapind.pages.tape import Tape

_BLOCK = 4096
_SHADOW_ROOTS = ("<template shadowrootmode>", "<template shadowmode>")
_ROOM = len("</textarea>")


def _as_the_tape_reads(tape: Tape) -> tuple[bytes, list[int]]:
    """The page with its shadow roots laid open, and an end tag after each `<script/>` or the like of XHTML.

    Also where those end tags stand in it; each takes the same room.
    """
    data = bytearray(tape.data)
    for start, end in (place for root in _SHADOW_ROOTS for place in _places(tape, root)):
        data[start:end] = b"<!%b>" % (b" " * (end - start - 3))
    empty = [
        (end, name)
        for name in UNSEEN | LITERAL
        for start, end in _places(tape, f"<{name}>")
        if data.endswith(b"/>", start, end) and tape.inner_end(tape.tag_at(start)) == end
    ]
    pieces, additions, done = [], list[int](), 0
    for end, name in sorted(empty):
        pieces += [data[done:end], bytearray(f"</{name}".ljust(_ROOM - 1) + ">", "ascii")]
        additions.append(end + _ROOM * len(additions))
        done = end
    return b"".join([*pieces, data[done:]]), additions


def _places(tape: Tape, delimiter: str) -> Iterator[tuple[int, int]]:
    left, start = left_delimiter(delimiter), 0
    while place := left.find(tape, start):
        yield place
        start = place[1]


class Document:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        data, self._additions = _as_the_tape_reads(tape)
        self._is_ascii = data.isascii()
        # The parser's offsets count CRLF as one character.
        self.source = data.decode(errors="surrogateescape").replace("\r\n", " \n")
        self.root = turbohtml.parse(self.source, source_locations=True)
        self.selections: dict[str, list[int]] = {}

    @cached_property
    def _block_offsets(self) -> list[int]:
        starts = range(0, len(self.source), _BLOCK)
        return [0, *accumulate(self._size(start, start + _BLOCK) for start in starts)]

    def _size(self, start: int, end: int) -> int:
        return len(self.source[start:end].encode(errors="surrogateescape"))

    def start_of(self, node: Any) -> int | None:
        """The byte at which an element starts; None for one that is hidden, or made up, as a `tbody` is."""
        if not node.source_location:
            return None
        offset: int = node.source_location.start_tag.start_offset
        if not self._is_ascii:
            offset = self._block_offsets[offset // _BLOCK] + self._size(offset - offset % _BLOCK, offset)
        if self._additions:
            offset -= _ROOM * bisect_left(self._additions, offset)
        return offset if self.tape.tag_at(offset) else None

    def starts_of(self, nodes: list[Any]) -> list[int]:
        return sorted({start for start in map(self.start_of, nodes) if start is not None})

    @cached_property
    def _elements(self) -> tuple[list[int], dict[int, Any]]:
        nodes = {start: node for node in self.root.select("*") if (start := self.start_of(node)) is not None}
        return sorted(nodes), nodes

    def holder(self, start: int, end: int) -> Any:
        """The innermost element that has all of this stretch: where a relative XPath starts from."""
        if start == 0 and end == len(self.tape.data):
            return self.root
        starts, nodes = self._elements
        index = bisect_right(starts, start) - 1
        for node in (nodes[starts[index]], *nodes[starts[index]].ancestors) if index >= 0 else ():
            if isinstance(node, turbohtml.Element) and (first := self.start_of(node)) is not None:
                inner_end = self.tape.inner_end(self.tape.tag_at(first))
                if inner_end >= end or (
                    inner_end > start and bisect_left(starts, inner_end) == bisect_left(starts, end)
                ):
                    return node
        return self.root


class Selector:
    def __init__(self, css: str | None, xpath: str | None) -> None:
        self.text = css or xpath or ""
        try:
            self.path = None if css else turbohtml.XPath(self.text)
            if css:
                turbohtml.parse("").select(css)
        except (ValueError, TypeError, RecursionError) as error:
            raise WrapindError(f"cannot read the selector {self.text!r}: {error}") from None

    def select(self, tape: Tape, start: int, end: int, is_region: bool = False) -> Iterator[int | str]:
        """The elements' tokens, or the strings of an XPath such as `@href`, found from `start` to `end`."""
        document = tape.cache.document = tape.cache.document or Document(tape)
        if self.path is None:
            if self.text not in document.selections:
                document.selections[self.text] = document.starts_of(document.root.select(self.text))
            starts = document.selections[self.text]
        else:
            try:
                # A record starts at its own tag, and a region just after its tag.
                found = self.path(document.holder(max(start - is_region, 0), end))
            except (ValueError, TypeError) as error:
                raise WrapindError(f"cannot run the selector {self.text!r}: {error}") from None
            results = found if isinstance(found, list) else [found]
            for result in results:
                if isinstance(result, (str, float, bool)):
                    yield f"{result:.15g}" if isinstance(result, float) else str(result)
            starts = document.starts_of([each for each in results if isinstance(each, turbohtml.Element)])
        for index in range(bisect_left(starts, start), bisect_left(starts, end)):
            yield tape.tag_at(starts[index])

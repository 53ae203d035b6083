"""Finding a typed value in its page: every place where it stands, in text, attributes and scripts."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from wrapind.labels.compare import fold
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, plain_text, text_places, visible_text
from wrapind.pages.tree import SCRIPT, START, TEXT, Element, Tree

MAX_HITS = 5000
_MOST_SKIPPED = 40


class Spot(NamedTuple):
    """One occurrence. `text` is all of the tokens or the attribute that it is in; it spans `cut` of that."""

    kind: int
    first: int
    last: int
    start: int
    end: int
    text: str
    cut: tuple[int, int]
    attribute: str | None = None
    omitted: tuple[Element, ...] = ()
    """Elements in the midst of it whose text is no part of the value."""

    @property
    def value(self) -> str:
        return self.text[self.cut[0] : self.cut[1]]

    @property
    def is_whole(self) -> bool:
        return self.cut == (0, len(self.text))


class _Piece(NamedTuple):
    token: int
    start: int
    end: int
    text: str
    attribute: str | None = None


class _Haystack:
    """Texts or attribute values, folded and joined, so that one search covers them all."""

    def __init__(self, pieces: list[_Piece], joint: str) -> None:
        self.pieces = pieces
        self.starts = [piece.start for piece in pieces]
        folded = [fold(piece.text) + joint for piece in pieces]
        self.offsets = [0, *accumulate(map(len, folded))]
        self.text = "".join(folded)

    def hits(self, needle: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The first and last piece of each hit, and its folded offset in the first."""
        position = self.offsets[max(bisect_right(self.starts, start) - 1, 0)]
        limit = self.offsets[bisect_left(self.starts, end)]
        while (hit := self.text.find(needle, position, limit)) >= 0:
            first = bisect_right(self.offsets, hit) - 1
            yield first, bisect_right(self.offsets, hit + len(needle) - 1) - 1, hit - self.offsets[first]
            position = hit + 1


class Locator:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.data = tree.tape.data
        self._positions: dict[str, list[int]] = {}

    @cached_property
    def texts(self) -> _Haystack:
        tokens = ((i, t) for i, t in enumerate(self.tree.tokens) if t.kind == TEXT)
        return _Haystack(
            [_Piece(i, t.start, t.end, plain_text(self.tree.tape, t.start, t.end)) for i, t in tokens], ""
        )

    @cached_property
    def attributes(self) -> _Haystack:
        pieces = [
            _Piece(index, start, end, attribute_text(self.tree.tape, start, end), name)
            for index, token in enumerate(self.tree.tokens)
            if token.kind == START and token.end - token.start > len(token.name) + 3
            for name, start, end in self.tree.attribute_spans(token.element)
            if start < end
        ]
        return _Haystack(pieces, "\0")

    def spots(self, value: str, start: int = 0, end: int | None = None) -> list[Spot]:
        end = len(self.data) if end is None else end
        needle = fold(value)
        spots = [
            spot
            for haystack in (self.texts, self.attributes)
            for hit in islice(haystack.hits(needle, start, end) if needle else (), MAX_HITS)
            if (spot := self._spot(haystack, needle, *hit)) and start <= spot.start and spot.end <= end
        ]
        spaced_alike = [spot for spot in spots if len(spot.value.split()) == len(value.split())]
        found = (spaced_alike or spots) + list(self._in_scripts(value, start, end))
        return found or list(islice(self._with_gaps(value, start, end), 3))

    def _with_gaps(self, value: str, start: int, end: int) -> Iterator[Spot]:
        """Whole texts that make up the value once some elements between them are left out."""
        texts, needle = self.texts, fold(value)
        for first, _, offset in islice(texts.hits(needle[:4], start, end) if len(needle) > 8 else (), 200):
            kept: list[_Piece] = []
            skipped: list[_Piece] = []
            done = 0
            for index in range(first, len(texts.pieces) if not offset else 0):
                piece, text = texts.pieces[index], texts.text[texts.offsets[index] : texts.offsets[index + 1]]
                is_next = needle.startswith(text, done)
                (kept if is_next else skipped).append(piece)
                done += len(text) * is_next
                if not done or done == len(needle) or piece.end > end or len(skipped) > _MOST_SKIPPED:
                    break
            if done == len(needle) and kept[-1].end <= end and (omitted := self._holding(skipped, kept)):
                bounds = (kept[0].token, kept[-1].token, kept[0].start, kept[-1].end)
                yield Spot(TEXT, *bounds, value, (0, len(value)), None, omitted)

    def _holding(self, skipped: list[_Piece], kept: list[_Piece]) -> tuple[Element, ...]:
        """The largest elements that hold the skipped texts and none of the kept; none if that cannot be."""
        taken = {element for piece in kept for element in self.tree.tokens[piece.token].element.lineage()}
        chains = [[e for e in self.tree.tokens[p.token].element.lineage() if e not in taken] for p in skipped]
        return tuple(dict.fromkeys(chain[-1] for chain in chains)) if all(chains) else ()

    def _spot(self, haystack: _Haystack, needle: str, first: int, last: int, offset: int) -> Spot | None:
        head, tail = haystack.pieces[first], haystack.pieces[last]
        source = self.data[head.start : tail.end]
        text = head.text if first == last else visible_text(self.tree.tape, head.start, tail.end)
        is_whole = not offset and haystack.offsets[last + 1] - haystack.offsets[first] - len(needle) == bool(
            head.attribute
        )
        cut = (0, len(text)) if is_whole else _unfolded(text, offset, offset + len(needle))
        if not cut or _splits_a_word(text, cut[0]) or _splits_a_word(text, cut[1]):
            return None
        start, end = head.start + len(source) - len(source.lstrip()), head.start + len(source.rstrip())
        if not is_whole:
            starts, ends = text_places(self.tree.tape, head.start, tail.end, bool(head.attribute))
            if len(starts) == len(text):
                start, end = starts[cut[0]], ends[cut[1] - 1]
        return Spot(
            START if head.attribute else TEXT, head.token, tail.token, start, end, text, cut, head.attribute
        )

    def _in_scripts(self, value: str, start: int, end: int) -> Iterator[Spot]:
        for first, last in self._in_source(_script_spellings(value), start, end):
            index = self.tree.index_at(first)
            token = self.tree.tokens[index]
            if token.kind == SCRIPT and token.element.name == "script":
                around = self.data[max(first - 1, 0) : last + 1].decode("latin-1")
                if not _splits_a_word(around, 1) and not _splits_a_word(around, len(around) - 1):
                    yield Spot(SCRIPT, index, index, first, last, value, (0, len(value)))

    def _in_source(self, spellings: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
        for spelling in filter(None, spellings):
            needle, position = spelling.encode(errors="replace"), start
            for _ in range(MAX_HITS):
                position = self.data.find(needle, position, end)
                if position < 0:
                    break
                yield position, position + len(needle)
                position += len(needle)

    def positions(self, value: str) -> list[int]:
        """Roughly where the value may stand, in order: quicker than `spots`, and less strict."""
        if value not in self._positions:
            needle, found = fold(value), set()
            for haystack in (self.texts, self.attributes):
                for first, last, offset in islice(haystack.hits(needle, 0, len(self.data)), MAX_HITS):
                    piece = haystack.pieces[first]
                    if piece.attribute or not offset or self.tree.tokens[piece.token].element.name != "pre":
                        found.add(piece.start)
                    if not piece.attribute and self.tree.tokens[piece.token].element.name == "pre":
                        spot = self._spot(haystack, needle, first, last, offset)
                        found.update([spot.start] if spot else [])
            self._positions[value] = sorted(found)
        return self._positions[value]

    def holds(self, value: str) -> bool:
        needle = fold(value)
        return needle in self.texts.text or needle in self.attributes.text or bool(self.spots(value))

    def in_other_case(self, value: str) -> str | None:
        """The page's own spelling of a value that style sheets show in other letter case."""
        text, needle = self.texts.text, fold(value).lower()
        at = text.lower().find(needle) if len(text.lower()) == len(text) else -1
        spots = self.spots(text[at : at + len(needle)]) if at >= 0 else []
        return spots[0].value if spots else None

    def nearest(self, value: str) -> str | None:
        """The text on the page that is most like this value."""
        size = len(value.split())
        candidates: set[str] = set()
        for piece in [*self.texts.pieces, *self.attributes.pieces][:20_000]:
            words = piece.text.split()[:200]
            candidates.update(
                " ".join(words[i : i + size])[:200] for i in range(max(len(words) - size, 0) + 1)
            )
            candidates.add(piece.text[:200])
        return next(iter(get_close_matches(value[:200], sorted(candidates), 1, 0.5)), None)


def _script_spellings(value: str) -> list[str]:
    spellings = [value]
    for escaped in (json.dumps(value, ensure_ascii=False)[1:-1], json.dumps(value)[1:-1]):
        for spelling in (escaped, escaped.replace("/", "\\/"), escaped.replace("/", "\\u002F")):
            safe = spelling.replace("&", "\\u0026").replace("<", "\\u003c").replace(">", "\\u003e")
            spellings += [spelling, safe, safe.replace("'", "\\u0027"), spelling.replace("'", "\\'")]
    return list(dict.fromkeys(spellings))


def _unfolded(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The offsets into `text` of two offsets into its folded form."""
    sizes = [character != " " for character in text] if text.isascii() else [len(fold(c)) for c in text]
    ends = list(accumulate(sizes))
    first, last = bisect_right(ends, start), bisect_left(ends, end)
    is_exact = last < len(text) and ends[last] == end and ends[first] - sizes[first] == start
    return (first, last + 1) if is_exact else None


def _splits_a_word(text: str, offset: int) -> bool:
    if not 0 < offset < len(text):
        return False
    pair = text[offset - 1 : offset + 1]
    return pair.isdigit() or (pair.isalpha() and max(pair) < "\u0e00")


def locator_of(page: Page) -> Locator:
    return _locator(page.utf8())


@lru_cache(maxsize=3)
def _locator(data: bytes) -> Locator:
    return Locator(Tree(Tape(data)))

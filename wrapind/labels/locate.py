"""Finding a typed value in its page: every place where it stands, in text, attributes and scripts."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from wrapind.labels.compare import Folded, fold, is_whole_words, nearest_text
from wrapind.matching.embedded import json_text, read_json, texts_in
from wrapind.matching.payloads import payload_at, payloads_of
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, plain_text, text_places, visible_text
from wrapind.pages.tree import SCRIPT, START, TEXT, Element, Tree, tree_of

MAX_HITS = 5000
_MOST_SKIPPED = 80
_READINGS = ("rt", "rp")
_STRING = re.compile(rb""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*\'""")
_NOT_PLAIN = re.compile(rb"[\\&\t\x80-\xff]|  ")
_folded = lru_cache(maxsize=16)(Folded)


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

    def folded(self, index: int) -> str:
        return self.text[self.offsets[index] : self.offsets[index + 1]]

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

    @cached_property
    def strings(self) -> _Haystack:
        """The strings in scripts that have escapes, entities, runs of spaces or other than ASCII."""
        pieces = [
            _Piece(index, found.start() + 1, found.end() - 1, _string_text(found[0]))
            for index, token in enumerate(self.tree.tokens)
            if token.kind == SCRIPT and self._is_script(index)
            for found in _STRING.finditer(self.data, token.start, token.end)
            if _NOT_PLAIN.search(found[0])
        ]
        return _Haystack(pieces, "\0")

    @cached_property
    def payloads(self) -> dict[int, str]:
        """The texts of each, by its start. In the source they may be cut in two, or escaped twice."""
        return {each.start: "\0".join(texts_in(each.root)) for each in payloads_of(self.tree.tape)}

    @cached_property
    def _escaped_attributes(self) -> list[tuple[_Piece, str]]:
        """Those that hold JSON with escapes in it, each with its texts as they read."""
        pieces = (p for p in self.attributes.pieces if p.text[:1] in "{[" and "\\" in p.text)
        return [(piece, "\0".join(texts_in(read_json(piece.text)))) for piece in pieces]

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
        found += [
            Spot(
                START,
                piece.token,
                piece.token,
                piece.start,
                piece.end,
                value,
                (0, len(value)),
                piece.attribute,
            )
            for piece, texts in self._escaped_attributes
            if start <= piece.start < end and value in texts and value not in piece.text
        ]
        return found or list(islice(self._with_gaps(value, start, end), 3))

    def _with_gaps(self, value: str, start: int, end: int) -> Iterator[Spot]:
        """Whole texts that make up the value once some elements between them are left out."""
        texts, needle = self.texts, fold(value)
        # A word of Chinese or Japanese is short, and its reading may follow each character.
        hits = texts.hits(needle[0], start, end) if len(needle) > (8 if needle.isascii() else 1) else ()
        firsts = (first for first, _, offset in hits if not offset and needle.startswith(texts.folded(first)))
        for first in islice(firsts, 200):
            kept: list[_Piece] = []
            skipped: list[_Piece] = []
            done = 0
            for index in range(first, len(texts.pieces)):
                piece, text = texts.pieces[index], texts.folded(index)
                is_reading = self.tree.tokens[piece.token].element.name in _READINGS
                is_next = needle.startswith(text, done) and not is_reading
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
        cut = (0, len(text)) if is_whole else _folded(text).unfolded(offset, offset + len(needle))
        if not cut or not is_whole_words(text, *cut):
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
        """As it is written, and in the strings that only read so once they are decoded."""
        for first, texts in self.payloads.items():
            if start <= first < end and value and value in texts:
                index = self.tree.index_at(first)
                yield Spot(SCRIPT, index, index, first, first + 1, value, (0, len(value)))
        written = []
        needle, position = value.encode(errors="replace"), start
        for _ in range(MAX_HITS if needle else 0):
            first = self.data.find(needle, position, end)
            if first < 0:
                break
            position, index = first + len(needle), self.tree.index_at(first)
            around = self.data[max(first - 1, 0) : position + 1].decode("latin-1")
            if self._is_script(index) and is_whole_words(around, 1, len(around) - 1):
                written.append(first)
                yield Spot(SCRIPT, index, index, first, position, value, (0, len(value)))
        folded = fold(value)
        for index, _, offset in islice(self.strings.hits(folded, start, end) if folded else (), MAX_HITS):
            piece = self.strings.pieces[index]
            is_new = bisect_left(written, piece.start) == bisect_left(written, piece.end)
            cut = _folded(piece.text).unfolded(offset, offset + len(folded))
            if is_new and cut and is_whole_words(piece.text, *cut) and start <= piece.start < end:
                text = piece.text[slice(*cut)]
                yield Spot(SCRIPT, piece.token, piece.token, piece.start, piece.end, text, (0, len(text)))

    def _is_script(self, index: int) -> bool:
        token = self.tree.tokens[index]
        is_script = token.kind == SCRIPT and token.element.name == "script"
        return is_script and not (self.payloads and payload_at(self.tree.tape, token.start))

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
        """The page's own spelling of a value that style sheets show, or a person typed, in other case."""
        spot = max(self._in_any_case(value), key=lambda spot: spot.is_whole, default=None)
        return spot and spot.value

    def _in_any_case(self, value: str) -> Iterator[Spot]:
        for haystack in (self.texts, self.strings):
            hits = islice(re.finditer(re.escape(fold(value)), haystack.text, re.IGNORECASE), 200)
            for spelling in dict.fromkeys(hit[0] for hit in hits):
                yield from (spot for spot in self.spots(spelling) if not spot.attribute)

    def is_as_typed(self, value: str) -> bool:
        """It stands in this letter case in the text or a script's data, or is a whole attribute."""
        return fold(value) in self.texts.text or any(
            spot.is_whole and (spot.kind != SCRIPT or self.data[spot.start - 1] in b"\"'")
            for spot in self.spots(value)
        )

    def is_a_text(self, value: str) -> bool:
        """It is all of some text, in some letter case."""
        return any(spot.is_whole and spot.kind == TEXT for spot in self._in_any_case(value))

    def nearest(self, value: str) -> str | None:
        """The text on the page that is most like this value."""
        pieces = [*self.texts.pieces, *self.attributes.pieces, *self.strings.pieces][:20_000]
        return nearest_text(value, (piece.text[:1500] for piece in pieces))


def _string_text(literal: bytes) -> str:
    return json_text(read_json(literal.decode(errors="replace")))


kept_locators: dict[bytes, Locator] = {}
"""By their page's UTF-8. A process that learns from the same pages again and again puts them here."""


def locator_of(page: Page) -> Locator:
    data = page.utf8()
    return kept_locators.get(data) or _locator(data)


@lru_cache(maxsize=3)
def _locator(data: bytes) -> Locator:
    return Locator(tree_of(Tape(data)))

"""A page's source, ready to be searched, and the knowledge of which `<` in it are markup.

What looks like a tag in a comment, a script, a textarea or an attribute's value is a decoy. Finding them all
would cost as much as a parse, so a hit is checked with a few SIMD searches back from it, and the decoys of
a stretch are masked only where that check has a doubt or where many hits are expected.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from stringzilla import find, rfind, translate

from wrapind.pages.syntax import ATTRIBUTE, COMMENT, NAME_END, NOT_A_TAG, RAW, TAG, UNSEEN

_LOWER_CASE = bytes(range(256)).lower()
_HIDERS = [(b"<!--", b"-->"), *((b"<" + name, b"</" + name) for name in sorted(RAW))]
_ANGLE_IN_VALUE = re.compile(rb"""=\s*+(?:"[^"<]*+<|'[^'<]*+<)""")
_SCRIPT_EVENT = re.compile(rb"<!(?=--)|-->|</?script" + NAME_END)
_TEMPLATE_EVENT = re.compile(COMMENT + rb"|<(?:/?template|script)" + NAME_END)
_AFTER_NAME = b" \t\n\r\f/>"
_BEFORE_VALUE = frozenset(b"= \t\n\r\f")
_LONGEST_OPENER = max(len(opener) for opener, _ in _HIDERS)
_TEMPLATE = b"<template"  # these nest, so the last one's end says nothing of the others
_AHEAD = 8192  # values lie near each other, so one survey serves several
_MASK = b"\x01"


class Tape:
    """`data` is the UTF-8 source, and `folded` its lower-cased twin, in which searches are made."""

    __slots__ = (
        "_bare",
        "_closed",
        "_sure",
        "_surveyed",
        "cache",
        "data",
        "folded",
        "masked_from",
        "masked_to",
    )

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.folded = bytearray(data)
        translate(self.folded, _LOWER_CASE, True)
        self.masked_from = self.masked_to = 0
        self.cache: dict[object, Any] = {}
        """What was costly to work out for this page: its tree, its tables, its JSON."""
        self._sure = [0]
        self._bare = (0, 0)  # a stretch whose only decoys are in attributes
        self._closed: dict[tuple[bytes, bytes], int] = {}  # for each kind of hider before `_surveyed`
        self._surveyed = 0

    def is_outside(self, position: int, start: int = 0) -> bool:
        """Is this position, at a `<` or in text, clear of every comment, script and quoted value?

        `start` is an earlier place that lies in no tag.
        """
        if self.masked_from <= position < self.masked_to:
            return True
        if self._bare[0] <= position < self._bare[1] and not self.may_be_quoted(start, position):
            return True
        index = bisect_right(self._sure, position)
        known = self._sure[index - 1]
        if known == position:
            return True
        if self._may_be_hidden(known, position) or self.may_be_quoted(known, position):
            if self.mask(known, position) > position:
                return False
            index = bisect_right(self._sure, position)
        self._sure.insert(index, position)
        return True

    def _may_be_hidden(self, known: int, position: int) -> bool:
        if position > self._surveyed:
            self._survey(position + _AHEAD)
        folded = self.folded
        for (opener, closer), closed in self._closed.items():
            if (
                closed > position
                and (opened := rfind(folded, opener, known, position)) >= 0
                and (opener == _TEMPLATE or find(folded, closer, opened + 2, position) < 0)
            ):
                return True
        return False

    def _survey(self, reach: int) -> None:
        """Note where the last hider of each kind ends, so that no later place has to look for it."""
        folded, start = self.folded, max(self._surveyed - _LONGEST_OPENER, 0)
        for hider in _HIDERS:
            opened = rfind(folded, hider[0], start, reach)
            # An end that is known to lie further on is this one's too, and may be the whole page away.
            if opened >= 0 and self._closed.get(hider, 0) - len(hider[1]) < opened + 2:
                closed = -1 if hider[0] == _TEMPLATE else find(folded, hider[1], opened + 2)
                self._closed[hider] = closed + len(hider[1]) if closed >= 0 else len(folded) + 1
        self._surveyed = reach

    def may_be_quoted(self, known: int, position: int) -> bool:
        """Inside a quoted value, the nearest such quote is the one that opened it."""
        folded = self.folded
        for quote in (b'"', b"'"):
            opened = rfind(folded, quote, known, position)
            if opened > 0 and folded[opened - 1] in _BEFORE_VALUE:
                before = folded[max(opened - 40, 0) : opened].rstrip()
                if not before or before[-1] == 61:
                    return True
        return False

    def text_from(self, start: int, position: int) -> int:
        """`position` if it is in visible text, else a later place to search from. `start` is in no tag."""
        opened = rfind(self.folded, b"<", start, position)
        tag = TAG.match(self.folded, opened) if opened >= 0 else None
        if tag and tag.end() > position and self.is_outside(opened, start):
            return tag.end()
        if self.is_outside(position, start) and (opened < 0 or self.folded[opened] == 60):
            return position
        # Masking has blanked the hit or a decoy before it, unless it is the text of a title or textarea.
        if opened >= 0 and self.folded[opened] != 60:
            return self.text_from(start, position)
        return position + (self.folded[position] == _MASK[0])

    def mask(self, start: int, end: int) -> int:
        """Blank the decoys from `start`, which is outside, to `end`. Returns how far that reached."""
        if self.masked_from <= start <= self.masked_to:
            first, start = self.masked_from, self.masked_to
        else:
            first = start
        if start >= end:
            return end
        reached = start
        angles = (match.start() for match in _ANGLE_IN_VALUE.finditer(self.folded, start, end + 1))
        for hazard in sorted([*self._hiders(start, end), *angles]):
            if hazard >= reached:
                reached = self._mask_at(hazard, reached)
        if reached > end:
            self._sure.insert(bisect_right(self._sure, reached), reached)
        reached = max(reached, end)
        if reached - first > self.masked_to - self.masked_from or first > self.masked_to:
            self.masked_from, self.masked_to = first, reached
        return reached

    def mask_hiders(self, start: int, end: int) -> None:
        """Blank the comments and scripts alone, which takes a fraction of the time where hits are few."""
        if self.masked_from <= start and end <= self.masked_to:
            return
        reached = start
        for hazard in sorted(self._hiders(start, end)):
            if hazard >= reached and self.may_be_quoted(reached, hazard):
                reached = self.mask(reached, hazard)
            if hazard >= reached:
                reached = self._mask_at(hazard, reached)
        self._bare = (start, end)

    def _hiders(self, start: int, end: int) -> Iterator[int]:
        folded = self.folded
        for opener, _ in _HIDERS:
            position = find(folded, opener, start, end)
            while position >= 0:
                yield position
                position = find(folded, opener, position + 1, end)

    def _mask_at(self, hazard: int, floor: int) -> int:
        """Blank the comment, raw element or tag that `hazard` lies in; returns its end."""
        folded = self.folded
        if comment := NOT_A_TAG.match(folded, hazard):
            end = comment.end()
            if end - hazard > 7:
                folded[hazard + 4 : end] = _MASK * (end - hazard - 7) + b"-->"
            return end
        start = rfind(folded, b"<", floor, hazard + 1)
        tag = TAG.match(folded, start) if start >= 0 else None
        if not tag or tag.end() <= hazard:
            return hazard
        name, end = bytes(tag[2]), tag.end()
        folded[start + 1 : end] = folded[start + 1 : end].replace(b"<", _MASK)
        if name not in RAW or tag[1]:
            return end
        close = self.raw_end(name, end)
        folded[end:close] = (
            _MASK * (close - end) if name in UNSEEN else folded[end:close].replace(b"<", _MASK)
        )
        return close

    def raw_end(self, name: bytes, start: int) -> int:
        """Where the content of a script, style, title or the like ends."""
        folded = self.folded
        if name in (b"title", b"style") and folded[start - 2] == 47:
            return start  # `<title/>` is whole inside SVG, the only place where it is written
        closer = b"</" + name
        end: int = find(folded, closer, start)
        while end >= 0 and folded[end + len(closer) : end + len(closer) + 1] not in _AFTER_NAME:
            end = find(folded, closer, end + 1)
        if end < 0:
            return len(folded)
        if name == b"script" and find(folded, b"<!--", start, end) >= 0:
            return self._escaped_script_end(start)
        return self._template_end(start) if name == b"template" else end

    def _escaped_script_end(self, start: int) -> int:
        """After `<!--`, a script may write a whole `<script></script>` without ending."""
        escaped = nested = False
        for event in _SCRIPT_EVENT.finditer(self.folded, start):
            if event[0] == b"</script":
                if not nested:
                    return event.start()
                nested = False
            elif event[0] == b"<script":
                nested = escaped
            else:
                escaped = event[0] == b"<!"
                nested &= escaped
        return len(self.folded)

    def _template_end(self, start: int) -> int:
        depth = 1
        while event := _TEMPLATE_EVENT.search(self.folded, start):
            start = self.raw_end(b"script", event.end()) if event[0] == b"<script" else event.end()
            depth += (event[0] == b"<template") - (event[0] == b"</template")
            if not depth:
                return event.start()
        return len(self.folded)

    def attributes(self, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
        """The attributes between a tag's name and its end: each name, and where its value lies."""
        for match in ATTRIBUTE.finditer(self.folded, start, end):
            group = match.lastindex or 1
            yield (bytes(match[1]), *(match.span(group) if group > 1 else (match.end(), match.end())))

"""Compiled delimiters: a SIMD search for a rare literal, then a short anchored check around the hit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, repeat

from stringzilla import find, rfind

from wrapind.errors import WrapindError
from wrapind.matching.expressions import expression, is_written_plainly
from wrapind.pages.extent import element_end, plain_content, stands_alone, stops_at
from wrapind.pages.syntax import BLOCKS, RAW, VOID
from wrapind.pages.tape import Tape
from wrapind.rules.notation import ANY_TAG, Segment, Tag, Words, parse, split_plurals

Match = re.Match[bytes]

COMMON_TAGS = {
    "a", "b", "button", "dd", "div", "dt", "font", "i", "img", "input", "label", "li", "link", "meta",
    "option", "p", "path", "script", "span", "strong", "svg", "td", "th", "tr", "ul",
}  # fmt: skip
# In a stretch this short, the regular expression alone is quicker than a search for the literal first.
_SHORT = 700
_NEAR = 600
_LONGEST_BEFORE_WORDS = 10_000


def _plain_runs(text: str) -> list[bytes]:
    runs = groupby(" ".join(split_plurals(text)[::2]).replace("*", " "), is_written_plainly)
    return ["".join(run).lower().encode() for is_plain, run in runs if is_plain]


class Step:
    """One segment of a delimiter."""

    def __init__(self, segment: Segment) -> None:
        self.regex = re.compile(expression(segment))
        first = segment[0]
        self.starts_in_text = not isinstance(first, Tag)
        self.literal = self.opener = b""
        self.is_optional_literal = False
        if isinstance(first, Tag):
            self._choose_literal(first, segment[1] if len(segment) > 1 else None)
        elif isinstance(first, Words) and is_written_plainly(first.text[0]):
            self.literal = (_plain_runs(first.text.partition("*")[0]) or [b""])[0]
        self.literal_is_text = len(segment) > 1 and isinstance(segment[1], Words)

    def _choose_literal(self, tag: Tag, following: object) -> None:
        self.opener = f"<{'/' * tag.closing}{'' if tag.name == ANY_TAG else tag.name}".encode()
        words = following.text if isinstance(following, Words) else ""
        texts = [words, *(name if value is None else value for name, value in tag.attributes)]
        longest = max((run for text in texts for run in _plain_runs(text)), key=len, default=b"")
        if len(longest) >= (3 if tag.name in COMMON_TAGS else 7):
            self.literal = longest
        elif words and not words.isascii():
            self.literal = max(split_plurals(words)[0].split(), key=len).encode().lower()
            self.is_optional_literal = True  # the page may write it as entities
        elif tag.name != ANY_TAG:
            self.literal = self.opener

    def search(self, tape: Tape, start: int, end: int) -> Match | None:
        """The first true match between `start`, which is not inside a tag, and `end`."""
        is_masked = tape.masked_from <= start and end <= tape.masked_to
        literal = self.literal
        if not literal or (is_masked and end - start < _SHORT):
            return self._scan(tape, start, end)
        if self.starts_in_text:
            return self._search_words(tape, start, end)
        folded, opener, matches = tape.folded, self.opener, self.regex.match
        origin = start
        # The tag's name and the literal take turns to skip ahead, so the rarer of the two sets the pace.
        first = find(folded, opener, start, end)
        while first >= 0 and (hit := find(folded, literal, first, end)) >= 0:
            at = hit if hit == first else rfind(folded, opener, first, hit + len(opener) - 1)
            while at >= 0:
                match = matches(folded, at, end)
                if match and (is_masked or tape.is_outside(at, start)):
                    return match
                # The nearest tag of that name may lie in a comment or a value, and the true one further back.
                if at == first or is_masked or not (match or self._may_be_decoy(tape, first, at)):
                    break
                if not match and tape.is_outside(at, start):
                    start = at
                    break
                at = rfind(folded, opener, first, at)
            first = find(folded, opener, hit + 1, end)
        return self._scan(tape, origin, end) if self.is_optional_literal else None

    def _may_be_decoy(self, tape: Tape, first: int, at: int) -> bool:
        is_after_comment = self.literal_is_text and find(tape.folded, b"<!--", first, at) >= 0
        return is_after_comment or tape.may_be_quoted(first, at)

    def _search_words(self, tape: Tape, start: int, end: int) -> Match | None:
        position = start
        while (hit := find(tape.folded, self.literal, position, end)) >= 0:
            position = hit + 1
            if match := self.regex.match(tape.folded, hit, end):
                position = start = tape.text_from(start, hit)
                if start == hit:
                    return match
        return None

    def _scan(self, tape: Tape, start: int, end: int) -> Match | None:
        origin = start
        while match := self.regex.search(tape.folded, start, end):
            position = match.start()
            if self.starts_in_text:
                start = tape.text_from(start, position)
            else:
                start = position + (not tape.is_outside(position, origin))
            if start == position:
                return match
        return None

    def search_each(self, tape: Tape, starts: list[int], ends: list[int]) -> list[Match | None]:
        """`search` in each of several stretches."""
        if self._needs_no_check(tape, min(starts), max(ends)):
            return list(map(self.regex.search, repeat(tape.folded), starts, ends))
        return list(map(self.search, repeat(tape), starts, ends))

    def search_all(self, tape: Tape, start: int, end: int) -> list[Match]:
        if self._needs_no_check(tape, start, end):
            return list(self.regex.finditer(tape.folded, start, end))
        matches = []
        while match := self.search(tape, start, end):
            matches.append(match)
            start = match.end()
        return matches

    def _needs_no_check(self, tape: Tape, start: int, end: int) -> bool:
        return not self.starts_in_text and tape.masked_from <= start and end <= tape.masked_to


@lru_cache(maxsize=8192)
def _step(segment: Segment) -> Step:
    return Step(segment)


def _left_open(segment: Segment) -> tuple[bytes, ...]:
    opened: list[bytes] = []
    for item in segment:
        if not isinstance(item, Tag) or item.name == ANY_TAG or (name := item.name.encode()) in VOID:
            continue
        if not item.closing:
            opened.append(name)
        elif name in opened:
            del opened[len(opened) - 1 - opened[::-1].index(name) :]
    return tuple(opened)


class Left:
    """A delimiter that is searched for: `left`, `open`, `head`, `unless` or a landmark."""

    def __init__(self, text: str) -> None:
        segments = [segment for segment in parse(text) if segment]
        if not segments:
            raise WrapindError(f"the delimiter {text!r} is empty; give a tag or some words")
        self.steps = [_step(segment) for segment in segments]
        self.opened = _left_open(segments[-1])
        """The elements that the last segment opens and does not close."""
        last = segments[-1][-1]
        self.last_tag = last.name.encode() if isinstance(last, Tag) and not last.closing else None
        self.is_bare_tag = segments == [(Tag(last.name),)] if isinstance(last, Tag) else False
        self.search = self.steps[0].search if len(self.steps) == 1 else self._search_steps

    def _search_steps(self, tape: Tape, start: int, end: int) -> Match | None:
        match = None
        for step in self.steps:
            match = step.search(tape, start, end)
            if not match:
                break
            start = match.end()
        return match


@lru_cache(maxsize=8192)
def left_delimiter(text: str) -> Left:
    return Left(text)


def occurrences(lefts: list[Left], tape: Tape, start: int, end: int) -> Iterator[tuple[Left, Match]]:
    """The matches of several delimiters in page order, none overlapping."""
    if len(lefts) == 1:
        while match := lefts[0].search(tape, start, end):
            yield lefts[0], match
            start = match.end()
        return
    ahead = {left: match for left in lefts if (match := left.search(tape, start, end))}
    while ahead:
        left = min(ahead, key=lambda each: ahead[each].start())
        yield left, ahead[left]
        start = ahead[left].end()
        for other in [other for other, match in ahead.items() if match.start() < start]:
            if match := other.search(tape, start, end):
                ahead[other] = match
            else:
                del ahead[other]


class Right:
    """What ends a value, a record or a region: the earliest of some delimiters.

    One that starts with an end tag means the end of the element of that name that the value is in, however
    that end is written; whatever else it holds must follow there. With no delimiter given, the element that
    the left delimiter ends on bounds the value, or else the end of the line does.
    """

    def __init__(self, texts: tuple[str, ...], left: Left | None) -> None:
        opened = left.opened if left else ()
        self.elements: list[tuple[tuple[bytes, ...], Step | None]] = []
        self.others: list[Left] = []
        for text in texts:
            segments = parse(text)
            first = segments[0][0] if segments[0] else None
            if (
                isinstance(first, Tag)
                and first.closing
                and len(segments) == 1
                and (opened or first.name != ANY_TAG)
            ):
                name = opened[0] if first.name == ANY_TAG else first.name.encode()
                inner = opened[len(opened) - opened[::-1].index(name) :] if name in opened else opened
                self.elements.append(((name, *inner), _step(segments[0]) if segments[0][1:] else None))
            else:
                self.others.append(left_delimiter(text))
        if not texts and left and opened and opened[-1] == left.last_tag:
            self.elements.append((opened[-1:], None))
        self.ends_with_line = not self.elements and not self.others
        self._ends_with_scope = "{Newline}" in texts  # the last line has none
        self.is_raw = bool(opened) and opened[-1] in RAW
        sole = _sole_element(self.elements)
        self.only_element = None if self.others else sole
        """The element whose end tag alone counts, where there is nothing more to it than that."""
        self._near = plain_content(sole).match if sole else None
        self._plain = None if self.others else self._near

    def find(self, tape: Tape, start: int, limit: int) -> int:
        """Where the value that begins at `start` ends, or -1."""
        if self._plain and (plain := self._plain(tape.folded, start, limit)):
            return plain.end()
        if self.ends_with_line:
            return _line_end(tape, start, limit)
        if not self.others:
            return self._element_end(tape, start, limit)
        if self._near and (plain := self._near(tape.folded, start, min(limit, start + _NEAR))):
            limit = plain.end() if plain.end() < start + _NEAR else limit
        # The element may be long and hold many values, so it is followed only as far as another end.
        hits = [hit for other in self.others if (hit := _next_hit(other, tape, start, limit)) >= 0]
        end = self._element_end(tape, start, min(hits, default=limit))
        end = min(hits, default=-1) if end < 0 else end
        return limit if end < 0 and self._ends_with_scope else end

    def _element_end(self, tape: Tape, start: int, limit: int) -> int:
        end = -1
        for opened, sequel in self.elements:
            reach = limit if end < 0 else end
            if not sequel:
                end = element_end(tape, opened, start, reach)
            elif sequel.regex.search(tape.folded, start, reach := min(reach, start + _LONGEST_BEFORE_WORDS)):
                found = element_end(tape, opened, start, reach)
                end = found if sequel.regex.match(tape.folded, found, reach) else end
        return end

    def find_each(self, tape: Tape, starts: list[int], limits: list[int]) -> list[int]:
        plains = map(self._plain, repeat(tape.folded), starts, limits) if self._plain else repeat(None)
        return [
            plain.end() if plain else self.find(tape, start, limit)
            for plain, start, limit in zip(plains, starts, limits)
        ]


def _sole_element(elements: list[tuple[tuple[bytes, ...], Step | None]]) -> bytes | None:
    if len(elements) != 1:
        return None
    opened, sequel = elements[0]
    return opened[0] if stands_alone(opened) and not sequel else None


def _next_hit(left: Left, tape: Tape, start: int, limit: int) -> int:
    """Where it next matches, or -1. The answer holds for every later start up to there."""
    since, hit = tape.cache.get((left, limit), (limit + 1, -1))
    if not (since <= start and (hit < 0 or start <= hit)):
        match = left.search(tape, start, limit)
        tape.cache[left, limit] = start, (hit := match.start() if match else -1)
    return int(hit)


def _line_end(tape: Tape, position: int, limit: int) -> int:
    while stop := stops_at(BLOCKS).match(tape.folded, position, limit):
        name = bytes(stop[2])
        if name in BLOCKS:
            return stop.start(1) - 1
        position = stop.end() if stop[1] else tape.raw_end(name, stop.end())
    return limit


@lru_cache(maxsize=8192)
def right_delimiter(texts: tuple[str, ...], left: Left | None) -> Right:
    return Right(texts, left)

"""Where an element ends, found by a scan that stops only at the tags that could end it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from wrapind.pages.nesting import FORMATTING, SPECIAL, OpenElements
from wrapind.pages.syntax import (
    CLOSES_PARAGRAPH,
    COMMENT,
    DECLARATION,
    NAME,
    NAME_END,
    RAW,
    REST_OF_TAG,
    TABLE_PARTS,
    VOID,
    any_of,
    names,
)
from wrapind.pages.tape import Tape
from wrapind.pages.tree import tree_of

_TABLE = TABLE_PARTS | {b"table"}
_INLINE = names("a b br em font i img span strong")
_PLAIN_ATTRIBUTES = rb"""(?:>|/>|\s[^<>"']*+(?:(?:"[^<>"]*+"|'[^<>']*+')[^<>"']*+)*+>)"""
_COUNTED_DEPTH = 9
_LONGEST_GUESS = 30_000
_PLAIN_RAW = b"|".join(
    rb"%b(?:\s[^<>]*+)?(?<!/)>[^<]*+(?:<(?!/%b|!--)[^<]*+)*+</%b>" % (name, name, name)
    for name in (b"script", b"style", b"title", b"iframe")
)
_TAG_NAMES = re.compile(
    b"<(?:%b|(/?%b)%b|%b|%b)" % (_PLAIN_RAW, NAME, REST_OF_TAG, COMMENT[1:], DECLARATION[1:])
)
# These often have no end tag, so the end of their usual parent is no sign of broken markup.
_PARENTS = {
    b"li": names("menu ol ul"),
    b"dd": names("dl"),
    b"dt": names("dl"),
    b"option": names("select"),
    b"p": SPECIAL,
}


@lru_cache(maxsize=256)
def stops_at(tags: frozenset[bytes]) -> re.Pattern[bytes]:
    """Passes over text, comments and other tags. Groups: the slash and the name of the next of `tags`."""
    wanted = any_of(frozenset(map(re.escape, tags | RAW))) + NAME_END
    passed = b"|".join(
        [rb"</?(?!%b)%b%b" % (wanted, NAME, REST_OF_TAG), COMMENT, DECLARATION, rb"<(?![a-z/])"]
    )
    return re.compile(rb"[^<]*+(?:(?:%b)[^<]*+)*+<(/?)(%b)%b" % (passed, wanted, REST_OF_TAG))


@lru_cache(maxsize=256)
def _stops(name: bytes) -> frozenset[bytes]:
    """The tags that bear on where an element ends."""
    if name in _TABLE:
        return frozenset([name]) if name == b"table" else _TABLE
    return SPECIAL | {name, b"hr"}


def _held(name: bytes) -> frozenset[bytes]:
    """Those of its stops that never end the element."""
    return names("td th") if name == b"tr" else frozenset()


def _not_plain(name: bytes) -> frozenset[bytes]:
    """The tags that may end the element, or hide its end."""
    return (_stops(name) | RAW | {b"table"}) - _held(name)


@lru_cache(maxsize=1024)
def stands_alone(opened: tuple[bytes, ...]) -> bool:
    """Is the end of the first of these elements the same without the others open inside it?"""
    name, *inside = opened
    return name not in RAW and _not_plain(name).isdisjoint(inside)


@lru_cache(maxsize=256)
def plain_content(name: bytes) -> re.Pattern[bytes]:
    """What an element holds, where that is only text and plainly written tags that cannot end it."""
    stops = any_of(frozenset(map(re.escape, _not_plain(name)))) + NAME_END
    # The likeliest come first: the element's own end, then the tags that it usually holds.
    harmless = rb"<(?!/%b>)/?(?:%b|(?!%b)[a-z][a-z0-9-]*+)" % (
        re.escape(name),
        any_of((_INLINE - {name}) | _held(name)),
        stops,
    )
    tags = [slash + tag for tag in sorted(_stops(name)) for slash in (b"/", b"")]
    enders = dict.fromkeys([b"/" + name, *(tag for tag in tags if _ending((name,), iter([tag])))])
    return re.compile(
        rb"[^<]*+(?:%b%b[^<]*+)*+(?=<(?:%b)%b|\Z)"
        % (harmless, _PLAIN_ATTRIBUTES, b"|".join(map(re.escape, enders)), NAME_END)
    )


@lru_cache(maxsize=256)
def counted_content(name: bytes) -> re.Pattern[bytes]:
    """What an element holds if the markup is sound: only the tags of its own name are counted."""
    own = re.escape(name) + NAME_END
    other = b"<(?!/?%b)" % own
    content = rb"[^<]*+(?:%b[^<]*+)*+" % other
    for _ in range(_COUNTED_DEPTH if name in (b"div", b"span") else 3):
        content = rb"[^<]*+(?:(?:%b|<%b%b</%b)[^<]*+)*+" % (other, own, content, own)
    return re.compile(content + rb"(?=</%b|\Z)" % own)


def element_end(tape: Tape, opened: tuple[bytes, ...], start: int, limit: int) -> int:
    """Where what `opened[0]` holds ends, at most `limit`. `opened` are the elements open at `start`."""
    folded, name = tape.folded, opened[0]
    if name in RAW:
        return min(tape.raw_end(name, start), limit)
    if stands_alone(opened) and (plain := plain_content(name).match(folded, start, limit)):
        return plain.end()
    key = (opened, start, limit)
    end: int | None = tape.cache.get(key)
    if end is None:
        end = tape.cache[key] = _guessed_end(tape, opened, start, limit) or _scanned_end(
            tape, opened, start, limit
        )
    return end


def _guessed_end(tape: Tape, opened: tuple[bytes, ...], start: int, limit: int) -> int | None:
    """Count tags, then check the guess. Templates repeat their runs of tags, so most checks are cached."""
    folded, window = tape.folded, min(limit, start + _LONGEST_GUESS)
    guess = counted_content(opened[0]).match(folded, start, window)
    if not guess or (guess.end() == window and not window == limit < len(folded)):
        return None
    if guess.end() == limit:
        return (
            limit if _tags_left(opened, b" ".join(_TAG_NAMES.findall(folded, start, limit))) is None else None
        )
    if tape.may_be_quoted(start, guess.end()):
        return None
    tags = _TAG_NAMES.findall(folded, start, guess.end() + len(opened[0]) + 2)
    return (
        guess.end() if tags[-1:] == [b"/" + opened[0]] and _tags_left(opened, b" ".join(tags)) == 0 else None
    )


@lru_cache(maxsize=1024)
def _tags_left(opened: tuple[bytes, ...], run: bytes) -> int | None:
    """How many of these tags come after the one that ends the element; None if none does, -1 if unsure."""
    tags = run.split()
    if not RAW.isdisjoint(tags):
        return -1
    stops = _stops(opened[0])
    remaining = (tag for tag in tags if tag.lstrip(b"/") in stops)
    is_ended = _ending(opened, remaining)
    return None if is_ended is None else len(list(remaining)) if is_ended else -1


def _scanned_end(tape: Tape, opened: tuple[bytes, ...], start: int, limit: int) -> int:
    folded, name = tape.folded, opened[0]
    next_stop = stops_at(_stops(name)).match
    here = limit

    def tags() -> Iterator[bytes]:
        nonlocal here
        position = start
        while stop := next_stop(folded, position, limit):
            here, position = stop.start(1) - 1, stop.end()
            if stop[2] not in RAW:
                yield stop[1] + stop[2]
            elif not stop[1]:
                position = tape.raw_end(stop[2], position)
        here = limit

    is_sure = _ending(opened, tags())
    if is_sure is None:  # nothing ended it
        is_sure = name in SPECIAL or name in _PARENTS or limit < len(folded)
    return here if is_sure else min(_parsed_end(tape, name, start, here), limit)


def _ending(opened: tuple[bytes, ...], tags: Iterator[bytes]) -> bool | None:
    """Reads tags until one ends the element (True) or only a parse can tell (False)."""
    name = opened[0]
    stack = OpenElements()
    for element in opened:
        stack.push(element)
    for tag in tags:
        if tag[0] == 47:
            tag = tag[1:]
            depth = stack.ended_by_end(tag)
            if depth == 0:
                return True
            if depth > 0 and stack.is_misnested(tag, depth):
                stack.drop(depth)
            elif depth > 0:
                stack.keep(depth)
            elif tag not in FORMATTING and stack.depth_of(tag) < 0 and stack.depth_of(b"table") < 0:
                if _ends_an_ancestor(tag, name):
                    return True
                if name not in _TABLE and not (tag == b"p" and name in CLOSES_PARAGRAPH):
                    return False
        else:
            depth = stack.ended_by_start(tag)
            if depth == 0 or (tag in TABLE_PARTS and name not in _TABLE and stack.depth_of(b"table") < 0):
                return True
            if depth > 0:
                stack.keep(depth)
            if tag not in VOID:
                stack.push(tag)
    return None


def _ends_an_ancestor(tag: bytes, name: bytes) -> bool:
    if name in _TABLE:
        return tag in _TABLE and tag not in (b"td", b"th", b"caption", b"colgroup")
    return tag in _TABLE or tag in _PARENTS.get(name, ())


def _parsed_end(tape: Tape, name: bytes, start: int, default: int) -> int:
    """Whether a stray end tag counts depends on all that is open, which only a parse can tell."""
    holders = tree_of(tape).around(start, start).lineage()
    return next((element.inner_end for element in holders if element.name.encode() == name), default)

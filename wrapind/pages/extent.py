"""Where an element ends, found by a scan that stops only at the tags that could end it."""

from __future__ import annotations

import re
from functools import lru_cache

from wrapind.pages.markup import Markup
from wrapind.pages.nesting import FORMATTING, SPECIAL, OpenElements
from wrapind.pages.syntax import (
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
from wrapind.pages.tree import tree_of

_TABLE = TABLE_PARTS | {b"table"}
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
def _scanner(name: bytes) -> re.Pattern[bytes]:
    if name in _TABLE:
        return stops_at(frozenset([name]) if name == b"table" else _TABLE)
    return stops_at(SPECIAL | {name, b"hr"})


def element_end(markup: Markup, opened: tuple[bytes, ...], start: int, limit: int) -> int:
    """Where what `opened[0]` holds ends, at most `limit`. `opened` are the elements open at `start`."""
    folded, name = markup.folded, opened[0]
    if name in RAW:
        return min(markup.raw_end(name, start), limit)
    next_stop = _scanner(name).match
    stop = next_stop(folded, start, limit)
    if stop and stop[1] and stop[2] == name and len(opened) == 1:
        return stop.start(1) - 1
    key = (opened, start, limit)
    if key not in markup.cache:
        markup.cache[key] = _balanced_end(markup, opened, start, limit, stop)
    end: int = markup.cache[key]
    return end


def _balanced_end(
    markup: Markup, opened: tuple[bytes, ...], start: int, limit: int, stop: re.Match[bytes] | None
) -> int:
    folded, name = markup.folded, opened[0]
    next_stop = _scanner(name).match
    stack = OpenElements()
    for element in opened:
        stack.push(element)
    while stop:
        tag, position, here = bytes(stop[2]), stop.end(), stop.start(1) - 1
        if tag in RAW:
            position = position if stop[1] else markup.raw_end(tag, position)
        elif stop[1]:
            depth = stack.ended_by_end(tag)
            if depth == 0:
                return here
            if depth > 0 and stack.is_misnested(tag, depth):
                stack.drop(depth)
            elif depth > 0:
                stack.keep(depth)
            elif tag not in FORMATTING and stack.depth_of(tag) < 0 and stack.depth_of(b"table") < 0:
                if _ends_an_ancestor(tag, name):
                    return here
                if name not in _TABLE:
                    return min(_parsed_end(markup, name, start, here), limit)
        else:
            depth = stack.ended_by_start(tag)
            if depth == 0 or (tag in TABLE_PARTS and name not in _TABLE and stack.depth_of(b"table") < 0):
                return here
            if depth > 0:
                stack.keep(depth)
            if tag not in VOID:
                stack.push(tag)
        stop = next_stop(folded, position, limit)
    if name not in _TABLE and name not in _PARENTS and limit == len(folded):
        return _parsed_end(markup, name, start, limit)
    return limit


def _ends_an_ancestor(tag: bytes, name: bytes) -> bool:
    if name in _TABLE:
        return tag in _TABLE and tag not in (b"td", b"th", b"caption", b"colgroup")
    return tag in _TABLE or tag in _PARENTS.get(name, ())


def _parsed_end(markup: Markup, name: bytes, start: int, default: int) -> int:
    """Whether a stray end tag counts depends on all that is open, which only a parse can tell."""
    holders = tree_of(markup).around(start, start).lineage()
    return next((element.inner_end for element in holders if element.name.encode() == name), default)

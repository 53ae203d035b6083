"""Visible text: what a person sees of a stretch of source."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from html import unescape
from html.entities import html5

from wrapind.pages.syntax import BLOCKS, COMMENT, DECLARATION, LITERAL, NAME, RAW, REST_OF_TAG, any_of
from wrapind.pages.tape import Tape

_RAW_START = re.compile(b"<" + any_of(RAW), re.IGNORECASE)
_TAG_OR_COMMENT = re.compile(
    b"<(?:/?(%b)%b|%b|%b)" % (NAME.replace(b"a-z", b"a-zA-Z"), REST_OF_TAG, COMMENT[1:], DECLARATION[1:])
)
_JOINT = b" \x01 "
_LINES = (b"br", b"li", b"tr", b"dt", b"dd")
_CELLS = (b"td", b"th")
_REFERENCE = re.compile(r"&(?:#\w*+|[A-Za-z][A-Za-z0-9]*+(?!=));?")
_RARER_REFERENCE = re.compile(r"&(?!amp;)[#A-Za-z]")
_LONG_NUMBER = re.compile(r"(&#)(?=\d{10})0*(\d+)")  # `int` refuses thousands of digits
_UNIT = re.compile(rb"&(?:#[0-9]++|#[xX][0-9a-fA-F]++|[A-Za-z][A-Za-z0-9]*+);?|[^&]++|&")


def _pieces(source: bytes) -> Iterator[tuple[int, int, bytes]]:
    """(start, end, b"") for each run of text, and (start, start, name) for each block's tag."""
    position, tape = 0, None
    while match := _TAG_OR_COMMENT.search(source, position):
        if match.start() > position:
            yield position, match.start(), b""
        position, name = match.end(), (match[1] or b"").lower()
        if name in BLOCKS:
            yield match.start(), match.start(), name
        if name in RAW and source[match.start() + 1] != 47:
            tape = tape or Tape(source)
            start, position = position, tape.raw_end(name, position)
            if name in LITERAL:
                yield start, position, b""
                yield position, position, b"div"
    yield position, len(source), b""


def _decoded(source: bytes) -> str:
    return _unescaped(source.decode(errors="replace"), unescape)


def _unescaped(text: str, unescape_all: Callable[[str], str]) -> str:
    if "&" not in text:
        return text
    text = text.replace("&nbsp;", "\u00a0")
    if not _RARER_REFERENCE.search(text):
        return text.replace("&amp;", "&")
    return unescape_all(_LONG_NUMBER.sub(lambda match: match[1] + match[2][:9], text))


def plain_text(source: bytes) -> str:
    """The text of a source in which nothing is a tag."""
    return " ".join((_decoded(source) if 38 in source else source.decode(errors="replace")).split())


def visible_text(source: bytes) -> str:
    """Entities decoded, tags and scripts dropped, blocks and all white space as single spaces."""
    if 60 not in source:
        return plain_text(source)
    if _RAW_START.search(source):
        parts = [" " if block else _decoded(source[start:end]) for start, end, block in _pieces(source)]
        return " ".join("".join(parts).split())
    pieces = _TAG_OR_COMMENT.split(source)
    pieces[1::2] = [b" " if name and name.lower() in BLOCKS else b"\0" for name in pieces[1::2]]
    # The NUL, which a browser drops too, keeps an entity from forming across a tag.
    return " ".join(_decoded(b"".join(pieces)).replace("\0", "").split())


def paragraph_text(source: bytes) -> str:
    """The same, with a blank line between blocks and a line break for `<br>` and list items."""
    text, line, gap = "", [], ""
    for start, end, block in [*_pieces(source), (0, 0, b"p")]:
        if not block or block in _CELLS:
            line.append(" " if block else _decoded(source[start:end]))
            continue
        if words := " ".join("".join(line).split()):
            text += (gap if text else "") + words
            gap = ""
        line = []
        gap = "\n" if block in _LINES and (not gap or (gap == "\n" and block != b"br")) else "\n\n"
    return text


def separate_texts(source: bytes) -> str:
    """A line for each text between two tags, but for those that are only punctuation."""
    texts = (plain_text(source[start:end]) for start, end, _ in _pieces(source))
    return "\n".join(text for text in texts if any(map(str.isalnum, text)))


def attribute_text(source: bytes) -> str:
    """An attribute's value. There, `&copy=1` is part of an address and no entity."""
    return " ".join(_unescaped(source.decode(errors="replace"), _unescape_attribute).split())


def in_bulk(text_of: Callable[[bytes], str], sources: list[bytes]) -> list[str]:
    """The text of each source, from one call for them all."""
    joined = _JOINT.join(sources)
    if (
        text_of is not paragraph_text
        and joined.count(1) == len(sources) - 1
        and not _RAW_START.search(joined)
    ):
        texts = text_of(joined).split("\x01")
        if len(texts) == len(sources):  # unless an unfinished tag or comment swallowed a joint
            return list(map(str.strip, texts))
    return list(map(text_of, sources))


def _unescape_attribute(text: str) -> str:
    return _REFERENCE.sub(_attribute_reference, text)


def _attribute_reference(match: re.Match[str]) -> str:
    name = match[0][1:]
    return unescape(match[0]) if name[0] == "#" else html5.get(name, match[0])


def text_places(source: bytes, is_attribute: bool = False) -> tuple[list[int], list[int]]:
    """For each character of the visible text, where it starts and where it ends in `source`."""
    starts: list[int] = []
    ends: list[int] = []
    spaced = True
    for character, start, end in _characters(source, is_attribute):
        if not (character.isspace() and spaced):
            starts.append(start)
            ends.append(end)
        spaced = character.isspace()
    count = len(starts) - spaced
    return starts[:count], ends[:count]


def _characters(source: bytes, is_attribute: bool) -> Iterator[tuple[str, int, int]]:
    for first, last, block in [(0, len(source), b"")] if is_attribute else _pieces(source):
        if block:
            yield " ", first, first
        for unit in _UNIT.finditer(source, first, last):
            position, text = unit.start(), unit[0].decode(errors="replace")
            if text[0] == "&":
                after = "=" * source.startswith(b"=", unit.end())
                meant = _unescaped(text + after, _unescape_attribute).removesuffix(after)
                meant = meant if is_attribute else _unescaped(text, unescape)
                if meant != text:
                    yield from ((character, position, unit.end()) for character in meant)
                    continue
            for character in text:
                encoded = character.encode()
                size = len(encoded) if source.startswith(encoded, position) else 1
                yield character, position, position + size
                position += size

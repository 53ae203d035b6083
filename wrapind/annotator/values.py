"""The values that a place on a page offers: its text, and the attributes of the tags around it."""

from __future__ import annotations

from typing import NamedTuple

from wrapind.documents.kinds import is_json
from wrapind.errors import WrapindError
from wrapind.labels.compare import Folded
from wrapind.labels.locate import locator_of
from wrapind.matching.embedded import json_text, read_json
from wrapind.matching.places import character_offsets
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, text_places, visible_text
from wrapind.pages.tree import SCRIPT

MOST_FOUND = 50
_KNOWN = {"href": "link", "src": "image", "alt": "alt", "title": "title"}
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-srcset")
"""Where a page keeps an image's address until a script moves it to `src`."""
_NEVER_DATA = ("width", "height", "target", "rel", "role", "loading", "decoding", "tabindex", "sizes", "d")


class Offer(NamedTuple):
    kind: str
    """What to call it: "text", "link", "image" or an attribute's name."""
    text: str
    at: tuple[int, int]


def offers(page: Page, at: tuple[int, int] | None, tags: list[tuple[int, int]]) -> list[Offer]:
    """`at` is the selected text, and `tags` are the start tags to look into, nearest first."""
    source = page.source()
    if at and not page.is_text and is_json(page.utf8()):
        text = json_text(read_json(f'"{source[slice(*at)]}"'))
        return [Offer("text", text, at)] if text else []
    attributes = [offer for start, end in tags for offer in _attributes(source[start:end], start)]
    attributes.sort(
        key=lambda offer: (offer.kind not in ("link", "image"), offer.kind not in _KNOWN.values())
    )
    return [*(_text(source, *at, page.is_text) if at else ()), *attributes]


def _text(source: str, start: int, end: int, is_plain: bool) -> list[Offer]:
    """Trimmed to its first and last visible character."""
    stretch = source[start:end]
    if is_plain:
        start += len(stretch) - len(stretch.lstrip())
        text = stretch.strip()
        return [Offer("text", text, (start, start + len(text)))] if text else []
    data = stretch.encode(errors="replace")
    starts, ends = text_places(tape := Tape(data), 0, len(data))
    return (
        [Offer("text", visible_text(tape), _characters(data, starts[0], ends[-1], start))] if starts else []
    )


def _attributes(tag: str, offset: int) -> list[Offer]:
    tape = Tape(tag.encode(errors="replace"))
    given = {
        name: Offer(_KNOWN.get(name, name), text, _characters(tape.data, start, end, offset))
        for name, start, end in tape.attributes(tape.tag_at(0))
        if (text := attribute_text(tape, start, end)) and name not in _NEVER_DATA
    }
    is_inline = "src" in given and given["src"].text.startswith("data:")
    if lazy := next((name for name in (*LAZY_SOURCES, *["srcset"] * is_inline) if name in given), None):
        if lazy.endswith("srcset"):
            given[lazy] = _first_word(given[lazy], tag, offset)
        kinds = {lazy: "image", "src": "placeholder"}
        given = {name: offer._replace(kind=kinds.get(name, offer.kind)) for name, offer in given.items()}
    return list(given.values())


def _first_word(offer: Offer, tag: str, offset: int) -> Offer:
    written = tag[offer.at[0] - offset : offer.at[1] - offset].lstrip()
    start = offer.at[1] - len(written)
    return Offer(offer.kind, offer.text.split()[0], (start, start + len(written.split()[0])))


def _characters(data: bytes, start: int, end: int, offset: int = 0) -> tuple[int, int]:
    offsets = character_offsets(data, (start, end))
    return offset + offsets[start], offset + offsets[end]


def find(page: Page, typed: str) -> list[Offer]:
    """Where a typed value stands: in the text, in an attribute or in a script's data."""
    typed = typed.strip()
    if page.is_text:
        return _find_in_text(page.source(), typed)
    locator = locator_of(page)
    spots = locator.spots(typed) or locator.spots(locator.in_other_case(typed) or "")
    if not spots:
        nearest = locator.nearest(typed)
        raise WrapindError(
            f"{typed!r} is not on this page" + (f"; the nearest is {nearest!r}" if nearest else "")
        )
    return [
        Offer(
            "script" if spot.kind == SCRIPT else spot.attribute or "text",
            spot.value,
            _characters(locator.data, spot.start, spot.end),
        )
        for spot in spots[:MOST_FOUND]
    ]


def _find_in_text(text: str, typed: str) -> list[Offer]:
    if found := [Offer("text", text[slice(*at)], at) for at in Folded(text).places(typed)[:MOST_FOUND]]:
        return found
    raise WrapindError(f"{typed!r} is not in this text")

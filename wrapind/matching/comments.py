"""Markup that a site keeps in a comment until a script puts it on the page."""

from __future__ import annotations

from collections.abc import Iterator

from wrapind.matching.delimiters import left_delimiter
from wrapind.pages.tape import Tape
from wrapind.rules.model import Choice, choices

_OPEN, _CLOSE = b"<!--", b"-->"


def commented_markup(tape: Tape) -> Iterator[tuple[int, int, Tape]]:
    """Each comment that holds a tag: where it starts and ends, and what it holds."""
    for start, end in tape.comments():
        source = tape.data[start:end]
        if source.startswith(_OPEN) and source.endswith(_CLOSE) and b"<" in source[len(_OPEN) :]:
            yield start, end, Tape(source[len(_OPEN) : -len(_CLOSE)])


def uncommented(data: bytes, wanted: Choice | None) -> Tape:
    """The page with spaces for the marks of the comments that hold one of these, so every offset stays."""
    tape = Tape(data)
    if not wanted:
        return tape
    opened = bytearray(data)
    for start, end, inside in commented_markup(tape):
        if any(left_delimiter(text).find(inside) for text in choices(wanted)):
            opened[start:end] = b" " * len(_OPEN) + inside.data + b" " * len(_CLOSE)
    return tape if opened == data else Tape(bytes(opened))

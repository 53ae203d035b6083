"""Text for a terminal."""

from __future__ import annotations


def printable(text: str) -> str:
    """Text from a page or a file name, with nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)

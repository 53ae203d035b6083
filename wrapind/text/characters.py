"""The kinds of character, and of gap between tokens."""

from __future__ import annotations

import unicodedata

SPACE, MARK, SIGN, IDEOGRAPH, DIGIT, LOWER, UPPER = range(7)
"""The kinds of character. Letters of scripts that have no case count as LOWER."""
JOINED, SPACED, WIDE, NEW_LINE, INDENTED, PARAGRAPH, FIRST = range(7)
"""The kinds of gap before a token."""

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_FOLDED = dict(zip("‘’“”–—", "''\"\"--"))


def classify(code: int) -> tuple[int, int]:
    """A character's kind, and its code point once case and typography are folded."""
    character = chr(code)
    folded = ord(_FOLDED.get(character, character.lower()[0]))
    if character.isspace() or character in "\u200b\ufeff":
        return SPACE, folded
    if character.isdecimal():
        return DIGIT, ord("0") + int(character)
    if unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return MARK, folded
    if not character.isalpha():
        return SIGN, folded
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return IDEOGRAPH, folded
    return UPPER if character.istitle() else LOWER, folded

"""Forgiving comparison of what a person typed with what a page holds."""

from __future__ import annotations

import unicodedata

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′`´", "'"),
        **dict.fromkeys("“”„‟″", '"'),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\ufeff", ""),
    }
)


def fold_character(character: str) -> str:
    return unicodedata.normalize("NFKD", character.translate(_PLAIN))


def fold(text: str) -> str:
    """One spelling for texts that differ only in white space, Unicode form, quotes or dashes."""
    return "".join((fold_character(text) if not text.isascii() else text.replace("`", "'")).split())

"""Forgiving comparison of what a person typed with what a page holds."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import accumulate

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


class Folded:
    """A text in which values are found whatever their white space, Unicode form and quotes."""

    def __init__(self, text: str) -> None:
        self.text = text
        folded = {character: fold(character) for character in set(text)}
        pieces = list(map(folded.__getitem__, text))
        self._folded = "".join(pieces)
        self._offsets = [0, *accumulate(map(len, pieces))]

    def unfolded(self, start: int, end: int) -> tuple[int, int] | None:
        """The offsets into the text of two into its folded form; None if they cut a character."""
        first, last = bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)
        is_exact = last <= len(self.text) and (self._offsets[first], self._offsets[last]) == (start, end)
        return (first, last) if is_exact else None

    def places(self, value: str) -> list[tuple[int, int]]:
        """Where it stands as whole words; failing that in other letter case, and then first within a word."""
        partial: list[tuple[int, int]] = []
        for flags in (re.NOFLAG, re.IGNORECASE) if fold(value) else ():
            hits = re.finditer(re.escape(fold(value)), self._folded, flags)
            found = [place for hit in hits if (place := self.unfolded(*hit.span()))]
            if whole := [place for place in found if is_whole_words(self.text, *place)]:
                return whole
            partial = partial or found
        return partial[:1]


def is_whole_words(text: str, start: int, end: int) -> bool:
    """From Thai on, scripts put no spaces between words."""
    pairs = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
    return not any(pair.isdigit() or (pair.isalpha() and max(pair) < "\u0e00") for pair in pairs)


def nearest_text(value: str, texts: Iterable[str]) -> str | None:
    """The short text, or run of words in a text, that is most like the value."""
    size = len(value.split())
    candidates: set[str] = set()
    for text in texts:
        words = text.split()
        candidates.update(" ".join(words[i : i + size])[:200] for i in range(max(len(words) - size, 0) + 1))
        candidates.add(text[:200])
    return next(iter(get_close_matches(value[:200], sorted(candidates), 1, 0.5)), None)

"""Terms of language in patterns: `{pos:noun}`, `{kind:vehicle}`, `{Name&role:arg0/buy}`.

The pattern engine knows only characters. So a passage is matched with a layer for each of the pattern's terms
put in front of it, each of one fixed length. A layer has a mark where its term starts and a filler while it
goes on, and a term is a look back over that fixed distance.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from wrapind.matching.patterns import Pattern, Slots
from wrapind.text.language.terms import outermost, source_of, terms_in
from wrapind.text.passages import PASSAGE, passages

_STRIDE = PASSAGE + 1
_STARTS, _GOES_ON = "\x02", "\x01"


def _over(count: int) -> str:
    """Passes so many characters in one step. `regex` would write out each of `.{count}`."""
    return f"(?>.{{0,{count}}})"


def look_back(term: str, terms: Sequence[str]) -> str:
    """The regular expression for one of a pattern's terms."""
    back = _over(_STRIDE * (len(terms) - terms.index(term)) - 1)
    return f"(?<={_STARTS}{back}).(?:(?<={_GOES_ON}{back}).)*+"


@lru_cache(maxsize=8)
def _places(passage: str, source: str, pipeline: str | None) -> dict[str, list[tuple[int, int]]]:
    places = defaultdict(list)
    for term, start, end in terms_in([passage], source, pipeline)[0]:
        places[term].append((start, end))
    return places


class LayeredPattern(Pattern):
    """A pattern with terms of language. Like a model's values, its matches lie within one passage."""

    def __init__(
        self, text: str, classes: dict[str, str], terms: Sequence[str], pipeline: str | None
    ) -> None:
        self._terms, self._pipeline, self._front = terms, pipeline, _STRIDE * len(terms)
        edges = {"PastLayers": rf"(?:\A{_over(self._front)})?+", "Start": rf"(?<=\A{_over(self._front)})"}
        super().__init__(f"{{_PastLayers}} * {text}", classes | edges)

    def find_all(self, text: str) -> Iterator[Slots]:
        for start, end in passages(text):
            passage, shift = text[start:end], start - self._front
            for slots in super().find_all(
                "".join([*(self._layer(term, passage) for term in self._terms), passage])
            ):
                yield tuple((first + shift, last + shift) for first, last in slots)

    def _layer(self, term: str, passage: str) -> str:
        layer = ""
        for start, end in outermost(_places(passage, source_of(term), self._pipeline).get(term, ())):
            layer = layer.ljust(start, "\n") + _STARTS.ljust(end - start, _GOES_ON)
        return layer.ljust(_STRIDE, "\n")

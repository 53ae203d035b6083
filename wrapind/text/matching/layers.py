"""Grammar in patterns: `{pos:noun}`, `{_lemma:buy}`, `{chunk:noun}`, `{Name&path:nsubj/buy}`.

The pattern engine knows only characters. So a passage is matched with a layer for each aspect of grammar
put in front of it, each of one fixed length. A layer has a code where a wanted term starts and a filler while
it goes on, and a term is a look back over that fixed distance.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from wrapind.errors import WrapindError
from wrapind.matching.patterns import Pattern, Slots
from wrapind.text.passages import PASSAGE, passages

_ASPECTS = ("pos", "lemma", "dep", "path", "chunk")
TERM = re.compile(rf"(?:{'|'.join(_ASPECTS)}):[\w/:-]+")
_CLOSED = {
    "pos": "adj adp adv aux cconj det intj noun num part pron propn punct sconj space sym verb x",
    "chunk": "noun",
}
_STRIDE = PASSAGE + 1
_FRONT = _STRIDE * len(_ASPECTS)
_GOES_ON, _FIRST_CODE = "\x01", 0xF0000  # private characters have no letter case


def _over(count: int) -> str:
    """Passes so many characters in one step. `regex` would write out each of `.{count}`."""
    return f"(?>.{{0,{count}}})"


class Layers:
    def __init__(self, pipeline: str) -> None:
        from wrapind.text.grammar import parser

        self._parse = parser(pipeline)
        self._codes: dict[str, str] = {}
        self._layered = lru_cache(maxsize=2)(self._lay)

    def source(self, term: str) -> str:
        """The regular expression for a term."""
        aspect, _, value = term.lower().partition(":")
        if aspect in _CLOSED and value not in (known := _CLOSED[aspect].split()):
            raise WrapindError(f"there is no {{{term}}}; after `{aspect}:` comes one of {', '.join(known)}")
        code = self._codes.setdefault(term.lower(), chr(_FIRST_CODE + len(self._codes)))
        self._layered.cache_clear()
        back = _over(_FRONT - _STRIDE * _ASPECTS.index(aspect) - 1)
        return f"(?<={code}{back}).(?:(?<={_GOES_ON}{back}).)*+"

    def layered(self, passage: str) -> str:
        return self._layered(passage)

    def _lay(self, passage: str) -> str:
        from wrapind.text.grammar import terms_of

        layers = {aspect: ["\n"] * len(passage) for aspect in _ASPECTS}
        for term, start, end in terms_of(self._parse([passage])[0]):
            if code := self._codes.get(term):
                layers[term.partition(":")[0]][start:end] = code.ljust(end - start, _GOES_ON)
        return "".join(["".join(layer).ljust(_STRIDE, "\n") for layer in layers.values()]) + passage


class LayeredPattern(Pattern):
    """A pattern with terms of grammar. Like a model's values, its matches lie within one passage."""

    def __init__(self, text: str, classes: dict[str, str], layers: Layers) -> None:
        edges = {"PastLayers": rf"(?:\A{_over(_FRONT)})?+", "Start": rf"(?<=\A{_over(_FRONT)})"}
        super().__init__(f"{{_PastLayers}} * {text}", classes | edges)
        self._layers = layers

    def find_all(self, text: str) -> Iterator[Slots]:
        for start, end in passages(text):
            for slots in super().find_all(self._layers.layered(text[start:end])):
                yield tuple((first - _FRONT + start, last - _FRONT + start) for first, last in slots)

"""The few values that are unlike all the rest of their field, as words are among figures."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wrapind.types.shapes import CODE, IMAGE, URL, shape_of

_EXAMPLES_KEPT = 10
_USUAL_SHARE = 0.9
_FEWEST_USUAL = 10
_WORDS = "words"


class Oddity(NamedTuple):
    field: str
    usual: str
    """An example of the others."""
    usual_count: int
    odd_count: int
    examples: list[list[str]]


def _kind(value: str) -> str:
    shape = shape_of(value)
    return URL if shape in (URL, IMAGE) else "figures" if "9" in shape or shape == CODE else _WORDS


class Oddities:
    """It goes by the values themselves, so it needs no profile and no labels."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._first: dict[tuple[str, str], str] = {}
        self._examples: dict[tuple[str, str], list[list[str]]] = defaultdict(list)

    def add(self, field: str, value: str, example: Callable[[], list[str]]) -> None:
        kind = _kind(value)
        self._counts[field][kind] += 1
        self._first.setdefault((field, kind), value)
        if len(self._examples[field, kind]) < _EXAMPLES_KEPT:
            self._examples[field, kind].append(example())

    def __iter__(self) -> Iterator[Oddity]:
        """Among words anything may stand, such as the title 1984."""
        for field, counts in self._counts.items():
            (usual, count), *others = counts.most_common()
            if others and usual != _WORDS and count >= max(_USUAL_SHARE * counts.total(), _FEWEST_USUAL):
                examples = [example for kind, _ in others for example in self._examples[field, kind]]
                yield Oddity(field, self._first[field, usual], count, counts.total() - count, examples)

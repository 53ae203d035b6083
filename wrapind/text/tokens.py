"""The one tokenizer: runs of letters, runs of digits and single signs, with offsets and sentence starts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wrapind.text.arrays import Array
from wrapind.text.kernels.scan import Scan


class Column:
    """A column of its owner's `kernel` as an array, made when it is first asked for."""

    def __init__(self, size: str = "size", kind: type = np.int64) -> None:
        self._size, self._kind = size, kind

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, owner: Any, _: type) -> Array:
        kernel = owner.kernel
        values: Array = np.frombuffer(kernel.memory[self._name], self._kind, getattr(kernel, self._size))
        setattr(owner, self._name, values)
        return values


class Tokens:
    """The tokens of several texts, end to end."""

    start = Column()
    """Like `end`, it counts characters within the token's text."""
    end = Column()
    document = Column()
    gap = Column()
    word = Column()
    """Each token's index among the distinct words; what follows is by distinct word."""
    word_starts = Column("word_count")
    """Where its `letters` start, which are code points with case and typography folded."""
    word_sizes = Column("word_count")
    lower = Column("word_count", np.uint64)
    """The key of those letters."""
    letters = Column("letter_count")
    letter_kinds = Column("letter_count")

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.kernel = texts, Scan(texts)
        self.lengths: Array = self.kernel.lengths
        """The number of tokens in each text."""

    def __len__(self) -> int:
        return self.kernel.size

    @cached_property
    def opens_sentence(self) -> Array:
        """True at each sentence's first token. The stop after an initial or a short title ends none."""
        return np.frombuffer(self.kernel.memory["opens_sentence"], np.int64, len(self)).astype(bool)

    def covering(self, text: int, places: Sequence[Sequence[Any]]) -> list[tuple[int, int]]:
        """The first and end token of each (start, end, ...) of characters in one of the texts."""
        own = slice(*np.searchsorted(self.document, [text, text + 1]))
        first = np.searchsorted(self.end[own], [place[0] for place in places], "right") + own.start
        end = np.searchsorted(self.start[own], [place[1] for place in places]) + own.start
        return list(zip(first.tolist(), end.tolist()))

    def strings(self) -> list[str]:
        places = zip(self.document.tolist(), self.start.tolist(), self.end.tolist())
        return [self.texts[document][start:end] for document, start, end in places]

"""Remembering what a slow model made of the latest texts: training and tagging ask for each several times."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Generic, TypeVar

from wrapind.text.progress import progress

_Result = TypeVar("_Result")
_CHUNK = 8_000


class Memo(Generic[_Result]):
    """Holds the texts of the last call that had new ones, and earlier texts up to `room` characters."""

    def __init__(self, compute: Callable[[list[str]], Sequence[_Result]], room: int, doing: str) -> None:
        self._compute, self._room, self._doing = compute, room, doing
        self._known: dict[str, _Result] = {}
        self._lock = Lock()

    def __call__(self, texts: Sequence[str]) -> list[_Result]:
        with self._lock:
            wanted = dict.fromkeys(texts)
            if new := sorted((text for text in wanted if text not in self._known), key=len):
                self._forget([text for text in self._known if text not in wanted])
                self._learn(new)
            return [self._known[text] for text in texts]

    def _forget(self, oldest_first: list[str]) -> None:
        excess = sum(map(len, oldest_first)) - self._room
        for text in oldest_first:
            if excess <= 0:
                return
            excess -= len(text)
            del self._known[text]

    def _learn(self, texts: list[str]) -> None:
        """Texts of like length go together, which spares a network most of its padding."""
        with progress(self._doing, sum(map(len, texts))) as advance:
            chunk, size = [], 0
            for text in texts:
                chunk.append(text)
                if (size := size + len(text)) >= _CHUNK or text is texts[-1]:
                    self._known.update(zip(chunk, self._compute(chunk)))
                    advance(size)
                    chunk, size = [], 0

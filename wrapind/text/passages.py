"""Cutting a long text into the passages that a model or a parser reads at once."""

from __future__ import annotations

import re
from collections.abc import Iterator

PASSAGE = 30_000
"""The most characters that a model reads at once. A longer text is cut at a paragraph, line or sentence."""
_BREAKS = [
    re.compile(rf"(?s:.*){end}") for end in (r"\n\r?\n", r"[.!?]\r?\n", r"[a-z][.!?] |。", r"\n", r"\s")
]


def passages(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > PASSAGE:
        cuts = (pattern.match(text, start + PASSAGE // 2, start + PASSAGE) for pattern in _BREAKS)
        end = next((cut.end() for cut in cuts if cut), start + PASSAGE)
        yield start, end
        start = end
    yield start, len(text)

"""What the commands that look after wrappers share: how findings are worded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wrapind.drift.verdict import Finding


def finding_lines(finding: Finding) -> Iterator[str]:
    yield f"Drift: {finding.field + ': ' if finding.field else ''}{finding.message}"
    yield from (f"  {page}: {found}" for page, found in finding.examples)


def samples_line(samples: Iterable[str]) -> str:
    return " | ".join(text if len(text) <= 32 else text[:31] + "…" for text in samples)

"""What the commands that look after wrappers share: how findings are worded, and where output may go."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from wrapind.errors import WrapindError

if TYPE_CHECKING:
    from wrapind.matching.health_verdict import Finding


def finding_lines(finding: Finding) -> Iterator[str]:
    yield f"Drift: {finding.field + ': ' if finding.field else ''}{finding.message}"
    yield from (f"  {page}: {found}" for page, found in finding.examples)


def samples_line(samples: Iterable[str]) -> str:
    return " | ".join(text if len(text) <= 32 else text[:31] + "…" for text in samples)


def refuse_other_file(output: Path) -> None:
    if output.suffix.lower() not in (".yaml", ".yml") and output.is_file() and output.stat().st_size:
        raise WrapindError(f"{output} exists and is not named like a wrapper; name the output like shop.yaml")

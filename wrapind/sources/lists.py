"""Files that name the inputs rather than hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from wrapind.errors import PageError
from wrapind.sources.entries import MEMBER
from wrapind.sources.kinds import kind_of
from wrapind.sources.streams import lines_of, open_location

_URL_LINE = re.compile(rb"https?://\S+", re.I)


def holds_only_urls(head: bytes) -> bool:
    """Whether the first bytes of a file are those of a list of URLs."""
    plain = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # in UTF-8 or UTF-16
    lines = [line for line in map(bytes.strip, plain.splitlines()) if line and not line.startswith(b"#")]
    # The last line may be cut short.
    return bool(lines) and all(map(_URL_LINE.fullmatch, lines[:-1] or lines))


def column_of(path: str, column: str) -> Iterator[tuple[str, str]]:
    """(place, value) for each distinct value in a column of CSV or JSON Lines that wrapind wrote."""
    import csv

    seen = set()
    with open_location(path) as stream:
        lines = (line for _, line in lines_of(stream))
        rows: Iterator[Any] = (
            map(msgspec.json.decode, lines) if kind_of(path) == "jsonl" else csv.DictReader(lines)
        )
        for number, row in enumerate(rows, 1):
            if column not in row:
                raise PageError(f"it has no column {column!r}; it has {', '.join(map(str, row))}")
            cell = row[column]
            if isinstance(cell, str) and cell.startswith('["'):
                cell = msgspec.json.decode(cell)
            for value in cell if isinstance(cell, list) else [cell]:
                if value and (text := str(value).strip()) not in seen:
                    seen.add(text)
                    yield f"{path}{MEMBER}row {number}", text

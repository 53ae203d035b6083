"""Text and tables for a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from wrapind.sinks.base import Sink

SHOWN_ROWS = 100
_SHOWN_CHARACTERS = 200
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    """Text from a page or a file name, with nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def harmless(chunk: bytes) -> bytes:
    """Lines of CSV or JSON for a terminal, with their control codes spelled as JSON would."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", chunk.decode()).encode()


def show_table(sink: Sink, chunks: Iterable[bytes]) -> None:
    """Print the first rows, and say how many more there are."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = sink.rows_in(chunks)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in sink.names:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in islice(rows, SHOWN_ROWS):
        table.add_row(*(Text(_shown(value)) for value in row))
    more = sum(1 for _ in rows)
    if table.row_count:
        Console().print(table)
    if more:
        Console(stderr=True).print(Text(f"... and {more:,} more; add `-o rows.csv` to get them all"))


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{name}: {_shown(cell)}" for name, cell in value.items() if cell is not None)
    text = "" if value is None else "; ".join(map(_shown, value)) if isinstance(value, list) else str(value)
    return printable(text[:_SHOWN_CHARACTERS]) + "…" * (len(text) > _SHOWN_CHARACTERS)

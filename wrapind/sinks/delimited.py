"""CSV that a spreadsheet opens with its accents intact and without running any of it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from wrapind.matching.outcome import Column
from wrapind.sinks.base import PageRows, StreamSink, as_cell

# A lone dash and a plain signed number are not formulas.
_FORMULA = re.compile(r"[\t\r]|\s*+(?:[=@＝＠]|[-+－＋](?![0-9.,]*+\Z|[0-9.]++[eE][-+]?[0-9]++\Z))")


_PLAIN_FROM, _PLAIN_TO = "A", "~"
"""No formula starts with a character in this range, which spares most cells the pattern."""


def _lines(rows: Iterable[Iterable[Any]], exact: bool) -> str:
    """What `csv.writer` gives. That takes longer over a paragraph than the rules take over its page."""
    lines = []
    for row in rows:
        cells = []
        for value in row:
            if type(value) is not str:
                value = "" if value is None or value == [] else str(as_cell(value))
            elif not (exact or _PLAIN_FROM <= value < _PLAIN_TO) and _FORMULA.match(value):
                value = "'" + value
            if '"' in value:
                value = '"' + value.replace('"', '""') + '"'
            elif "," in value or "\n" in value or "\r" in value:
                value = f'"{value}"'
            cells.append(value)
        lines.append(",".join(cells) or '""')
    return "\r\n".join([*lines, ""])


def write_csv(
    rows: Iterable[Mapping[str, Any]], names: Sequence[str], stream: TextIO, *, exact: bool = False
) -> None:
    """A header and the rows. Open a file with `newline=""`, and as "utf-8-sig" for Excel's sake."""
    stream.write(_lines([names, *(map(row.get, names) for row in rows)], exact))


class CsvSink(StreamSink):
    def __init__(self, columns: Sequence[Column], *, exact: bool = False) -> None:
        super().__init__(columns)
        self.exact = exact

    def opening(self, *, is_file: bool) -> bytes:
        # Excel takes a file without the mark for the system's legacy encoding; programs in a pipe trip on it.
        return (codecs.BOM_UTF8 if is_file else b"") + _lines([self.names], self.exact).encode()

    def encode(self, pages: list[PageRows]) -> bytes:
        # Page by page, or one wide character would widen the text of the whole batch.
        return b"".join(
            [_lines([(page.name, *row) for row in page.rows], self.exact).encode() for page in pages]
        )

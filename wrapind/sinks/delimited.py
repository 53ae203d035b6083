"""CSV that a spreadsheet opens with its accents intact and without running any of it."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from wrapind.matching.outcome import Column
from wrapind.sinks.base import PageRows, StreamSink, as_cell

# A lone dash and a plain signed number are not formulas.
_FORMULA = re.compile(r"[\t\r]|\s*+(?:[=@＝＠]|[-+－＋](?![0-9.,]*+\Z|[0-9.]++[eE][-+]?[0-9]++\Z))")


def _exact(value: Any) -> Any:
    return as_cell(value or None) if type(value) is list else value


def _inert(value: Any) -> Any:
    if type(value) is str:
        return "'" + value if _FORMULA.match(value) else value
    return _exact(value)


def _write_rows(rows: Iterable[Iterable[Any]], stream: TextIO, exact: bool) -> None:
    cell = _exact if exact else _inert
    csv.writer(stream).writerows([map(cell, row) for row in rows])


def write_csv(
    rows: Iterable[Mapping[str, Any]], names: Sequence[str], stream: TextIO, *, exact: bool = False
) -> None:
    """A header and the rows. Open a file with `newline=""`, and as "utf-8-sig" for Excel's sake."""
    _write_rows([names, *(map(row.get, names) for row in rows)], stream, exact)


class CsvSink(StreamSink):
    def __init__(self, columns: Sequence[Column], *, exact: bool = False) -> None:
        super().__init__(columns)
        self.exact = exact

    def opening(self, *, is_file: bool) -> bytes:
        # Excel takes a file without the mark for the system's legacy encoding; programs in a pipe trip on it.
        return (codecs.BOM_UTF8 if is_file else b"") + self._encoded([self.names])

    def encode(self, pages: list[PageRows]) -> bytes:
        return self._encoded((page.name, *row) for page in pages for row in page.rows)

    def _encoded(self, rows: Iterable[Iterable[Any]]) -> bytes:
        text = io.StringIO(newline="")
        _write_rows(rows, text, self.exact)
        return text.getvalue().encode()

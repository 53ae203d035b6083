"""The rows of CSV files and workbooks, as people save them."""

from __future__ import annotations

import csv
import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from wrapind.errors import PageError
from wrapind.pages.page import MAX_PAGE_BYTES

HEADER_WITHIN = 50
"""So many rows may stand above a header."""


class Row(NamedTuple):
    cells: list[Any]
    number: int
    """Of the line on which it starts."""


def separator_of(head: str, is_header: Callable[[list[str]], bool]) -> str | None:
    """The one that cuts the first header into most columns; None if there is no header."""
    found: list[tuple[int, int, int, str]] = []
    for separator in ",;\t|":
        rows = islice(_reader(io.StringIO(head, newline=""), separator), HEADER_WITHIN)
        for index, cells in enumerate(rows):
            if is_header(cells):
                found.append((index, -len(cells), len(found), separator))
                break
    return min(found)[-1] if found else None


def csv_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """`lines` keep their ends."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = 1
    for cells in _reader(noted(), separator):
        if len(taken) > 1:  # an unclosed quote swallows the rows below it, or pairs up with a quote in one
            try:
                list(_reader(taken, separator, strict=True))
            except csv.Error:
                raise PageError(
                    f'line {number}: a quote is never closed; write a quote in a value as ""'
                ) from None
        yield Row(cells, number)
        number += len(taken)
        taken.clear()


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_PAGE_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def sheets_of(content: bytes) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each visible sheet's title and rows, of openpyxl's cells."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), data_only=True, read_only=True)
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise _damaged(error) from None
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _sheet_rows(sheet)


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # which some programs write wrongly
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(list(cells), number)
    except Exception as error:
        raise _damaged(error) from None


def _damaged(error: Exception) -> PageError:
    return PageError(f"it cannot be read as a workbook ({error}); save it again as .xlsx")

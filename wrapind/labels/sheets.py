"""Labels as a spreadsheet: a `page` or `text` column, a column per field and a row per record."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from wrapind.documents.tables import csv_rows, separator_of, sheets_of
from wrapind.documents.texts import HTML, ID, TEXT, URL, column_name
from wrapind.errors import PageError, WrapindError
from wrapind.labels.entries import COMPLETE, OUTPUT_PAGE, Entry
from wrapind.labels.lines import DECODER
from wrapind.labels.spelling import Reformatted, perhaps_reformatted
from wrapind.pages.page import Page

Cell: TypeAlias = str | Reformatted

_YES, _NO = ("true", "yes", "y", "x", "1"), ("false", "no", "n", "0", "")
_GUARD = re.compile(r"\A'(?=\s*[-=+@－＝＋＠])")


class NoHeaderError(WrapindError):
    """No row of the sheet names the column that is asked for."""


class _Row(NamedTuple):
    cells: list[Cell]
    where: str


def read_csv(content: bytes, path: Path, column: str | None = None) -> list[Entry]:
    """`column` holds texts, and then takes the place of `page`."""
    if content.startswith(b"PK\x03\x04"):
        raise WrapindError(f"{path} is a workbook, not CSV; end its name in .xlsx")
    text = Page(content).source().rstrip("\x1a")
    separator = separator_of(text, lambda cells: _key_column(cells, column) is not None)
    if not separator:
        raise _no_header(path, column)
    rows = (
        _Row([_GUARD.sub("", cell.strip()) for cell in cells], f"{path}, line {line}")
        for cells, line in csv_rows(io.StringIO(text, newline=""), separator)
    )
    try:
        return _entries(rows, column)
    except PageError as error:
        raise WrapindError(f"{path}, {error}") from None


def read_workbook(content: bytes, path: Path, column: str | None = None) -> list[Entry]:
    """Every visible sheet that has a `page` column, or one of texts."""
    try:
        sheets = [
            [
                _Row(list(map(_cell, cells)), f"{path}, sheet {title!r}, row {number}")
                for cells, number in rows
            ]
            for title, rows in sheets_of(content)
        ]
    except PageError as error:
        raise WrapindError(f"{path}: {error}") from None
    labelled = [rows for rows in sheets if _header(iter(rows), column)]
    if not labelled:
        raise _no_header(path, column)
    return [entry for rows in labelled for entry in _entries(iter(rows), column)]


def read_frame(frame: Any) -> list[Entry]:
    """A pandas or Polars DataFrame, with the columns of a spreadsheet or the keys of JSON Lines."""
    if hasattr(frame, "to_dicts"):
        rows = frame.to_dicts()
    else:
        frame = frame.reset_index(drop=not any(frame.index.names))
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    if rows and not rows[0].keys().isdisjoint(("records", "spans")):
        return [Entry.of(row, f"row {number}") for number, row in enumerate(rows, 1)]
    table = [_Row([str(name).strip() for name in frame.columns], "the DataFrame's columns")]
    table += [_Row(list(map(_frame_cell, row.values())), f"row {n}") for n, row in enumerate(rows, 1)]
    if not _header(iter(table[:1])):
        raise WrapindError("the DataFrame needs a `page` column (or `text`), and a column for each field")
    return _entries(iter(table))


def _frame_cell(value: Any) -> Cell:
    if isinstance(value, (list, tuple)) or getattr(value, "ndim", False):
        return json.dumps([str(item) for item in value])
    return _as_cell(value, "General")


def _cell(cell: Any) -> Cell:
    return _as_cell(cell.value, cell.number_format)


def _as_cell(value: Any, number_format: str) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (int, float, date, time, timedelta)):
        return Reformatted(value, number_format)
    return "" if value is None else str(value).strip()


def _no_header(path: Path, column: str | None) -> NoHeaderError:
    return NoHeaderError(
        f"{path} has no header row with a `{column or 'page'}` column and a field beside it; start it with a "
        f"row such as: {column or 'page'},title,price. For texts, have `text`, or give {path}::COLUMN"
    )


def _plain(cell: Cell) -> str:
    return cell if isinstance(cell, str) else str(cell.value)


def _key_column(cells: Sequence[Cell], column: str | None) -> int | None:
    """In a header, the index of the column that names pages or holds texts."""
    names = [column_name(_plain(cell)) for cell in cells]
    for name in [column_name(column)] if column else (OUTPUT_PAGE, "page", TEXT, HTML):
        if name in names and any(other not in ("", name, ID) for other in names):
            return names.index(name)
    return None


def _header(rows: Iterator[_Row], column: str | None = None) -> tuple[_Row, int] | None:
    """The header and the index of its key column. What stands above it is a title, and is used up."""
    return next(((row, at) for row in rows if (at := _key_column(row.cells, column)) is not None), None)


def _entries(rows: Iterator[_Row], column: str | None = None) -> list[Entry]:
    found = _header(rows, column)
    assert found
    header, page_column = found
    names = [" ".join(_plain(cell).split()) for cell in header.cells]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise WrapindError(
                f"{header.where}: two columns are called {name!r}; "
                'put several values in one cell as ["a", "b"]'
            )
    key = names[page_column].lower()
    is_output, holds_texts = key == OUTPUT_PAGE, bool(column) or key not in (OUTPUT_PAGE, "page")
    entries: list[Entry] = []
    pages: dict[str, Entry] = {}
    reference = ""
    for row in rows:
        if not any(row.cells) or row.cells == header.cells:
            continue
        cells = _by_column(row, names)
        # A page's name may be typed once, in a cell of its own or one merged down its rows.
        reference = _plain(cells.pop(names[page_column])) or reference
        if not reference:
            raise WrapindError(f"{row.where}: the `{key}` cell is empty; give the page's path, or the text")
        about = {
            name.lower(): _plain(cells.pop(name))
            for name in names
            if holds_texts and name.lower() in (ID, URL)
        }
        complete = _is_complete(cells, row)
        if is_output:
            record = {name: cell_label(cell) if cell else None for name, cell in cells.items()}
            entries.append(Entry({OUTPUT_PAGE: reference, COMPLETE: complete, **record}, row.where))
            continue
        if holds_texts and about.get(ID) and reference in pages and pages[reference].data[ID] != about[ID]:
            del pages[reference]  # another text with the same words
        if reference not in pages:
            source = {"page": reference}
            if holds_texts:
                source = {HTML if key == HTML else TEXT: reference.replace("\r\n", "\n"), ID: row.where}
            known = {name: value for name, value in about.items() if value}
            pages[reference] = Entry({**source, **known, "records": []}, row.where)
            entries.append(pages[reference])
        if record := {name: perhaps_reformatted(cell_label(cell)) for name, cell in cells.items() if cell}:
            pages[reference].data["records"].append(record)
        if complete:
            pages[reference].data["complete"] = True
    return entries


def _by_column(row: _Row, names: list[str]) -> dict[str, Cell]:
    cells: dict[str, Cell] = dict.fromkeys(filter(None, names), "")
    for index, cell in enumerate(row.cells):
        if index < len(names) and names[index]:
            cells[names[index]] = cell
        elif cell and not (index == 0 and _plain(cell).isdigit()):  # pandas numbers its rows there
            raise WrapindError(
                f"{row.where}: {_plain(cell)[:40]!r} is in a column with no name; name the column, or put "
                "double quotes around a value that holds the separator"
            )
    return cells


def _is_complete(cells: dict[str, Cell], row: _Row) -> bool:
    name = next((name for name in cells if name.lower() == COMPLETE), None)
    answer = _plain(cells.pop(name)).lower() if name else ""
    if answer not in _YES + _NO:
        raise WrapindError(f"{row.where}: `{COMPLETE}` is yes or no, not {answer[:40]!r}")
    return answer in _YES


def cell_label(cell: Cell) -> object:
    """JSON is a list, child records or an open table. Anything else, such as "[1]", is what the page says."""
    if isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}"):
        for spelling in (cell, re.sub("[“”„]", '"', cell)):
            try:
                items = DECODER.decode(spelling)
            except (ValueError, RecursionError, ArithmeticError):
                continue
            if '"' in spelling or len(items) != 1:
                return items
    return cell

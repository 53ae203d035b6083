"""Labels as a spreadsheet: a `page` column, a column per field and a row per record."""

from __future__ import annotations

import csv
import io
import json
import re
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from wrapind.errors import WrapindError
from wrapind.labels.entries import COMPLETE, OUTPUT_PAGE, Entry
from wrapind.labels.lines import DECODER
from wrapind.labels.spelling import Reformatted, perhaps_reformatted
from wrapind.pages.page import MAX_PAGE_BYTES, Page

Cell: TypeAlias = str | Reformatted

_YES, _NO = ("true", "yes", "y", "x", "1"), ("false", "no", "n", "0", "")
_GUARD = re.compile(r"\A'(?=\s*[-=+@－＝＋＠])")


class _Row(NamedTuple):
    cells: list[Cell]
    where: str


def read_csv(content: bytes, path: Path) -> list[Entry]:
    if content.startswith(b"PK\x03\x04"):
        raise WrapindError(f"{path} is a workbook, not CSV; end its name in .xlsx")
    text = Page(content).source().rstrip("\x1a")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_PAGE_BYTES))
    # The separator is the one that gives a header with a `page` column.
    for separator in ",;\t|":
        if _header(_csv_rows(text, separator, path, strict=False)):
            return _entries(_csv_rows(text, separator, path, strict=True))
    raise _no_header(path)


def _csv_rows(text: str, separator: str, path: Path, strict: bool) -> Iterator[_Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, start = 1, 0
    for cells in reader:
        where, raw = f"{path}, line {line}", text[start : lines.tell()]
        # An unclosed quote swallows the rows below it, or pairs up with a quote in one of them.
        if strict and reader.line_num > line and not _is_well_quoted(raw, separator):
            raise WrapindError(f'{where}: a quote is never closed; write a quote in a value as ""')
        yield _Row([_GUARD.sub("", cell.strip()) for cell in cells], where)
        line, start = reader.line_num + 1, lines.tell()


def _is_well_quoted(row: str, separator: str) -> bool:
    try:
        list(
            csv.reader(io.StringIO(row, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        )
    except csv.Error:
        return False
    return True


def read_workbook(content: bytes, path: Path) -> list[Entry]:
    """Every visible sheet that has a `page` column."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = [
                [
                    _Row([_cell(cell) for cell in row], f"{path}, sheet {sheet.title!r}, row {number}")
                    for number, row in enumerate(sheet.iter_rows(), 1)
                ]
                for sheet in load_workbook(io.BytesIO(content), data_only=True).worksheets
                if sheet.sheet_state == "visible"
            ]
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise WrapindError(f"{path} cannot be read as a workbook ({error}); save it again as .xlsx") from None
    labelled = [rows for rows in sheets if _header(iter(rows))]
    if not labelled:
        raise _no_header(path)
    return [entry for rows in labelled for entry in _entries(iter(rows))]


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
        raise WrapindError(
            "the DataFrame needs a `page` column, with paths or URLs, and a column for each field"
        )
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


def _no_header(path: Path) -> WrapindError:
    return WrapindError(
        f"{path} has no header row with a `page` column and a field beside it; start it with a row such as: "
        "page,title,price"
    )


def _plain(cell: Cell) -> str:
    return cell if isinstance(cell, str) else str(cell.value)


def _header(rows: Iterator[_Row]) -> tuple[_Row, int] | None:
    """The header and the index of its page column. What stands above it is a title, and is used up."""
    for row in rows:
        names = [_plain(cell).lower() for cell in row.cells]
        for name in (OUTPUT_PAGE, "page"):
            if name in names and sum(map(bool, names)) > 1:
                return row, names.index(name)
    return None


def _entries(rows: Iterator[_Row]) -> list[Entry]:
    found = _header(rows)
    assert found
    header, page_column = found
    names = [" ".join(_plain(cell).split()) for cell in header.cells]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise WrapindError(
                f"{header.where}: two columns are called {name!r}; "
                'put several values in one cell as ["a", "b"]'
            )
    is_output = names[page_column].lower() == OUTPUT_PAGE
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
            raise WrapindError(f"{row.where}: the `page` cell is empty; give the page's path")
        complete = _is_complete(cells, row)
        if is_output:
            record = {name: _label(cell) if cell else None for name, cell in cells.items()}
            entries.append(Entry({OUTPUT_PAGE: reference, COMPLETE: complete, **record}, row.where))
            continue
        if reference not in pages:
            pages[reference] = Entry({"page": reference, "records": []}, row.where)
            entries.append(pages[reference])
        if record := {name: perhaps_reformatted(_label(cell)) for name, cell in cells.items() if cell}:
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


def _label(cell: Cell) -> object:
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

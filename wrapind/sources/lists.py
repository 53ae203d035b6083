"""Files that name the inputs rather than hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

import msgspec

from wrapind.errors import PageError
from wrapind.pages.page import MAX_PAGE_BYTES
from wrapind.sources.entries import MEMBER
from wrapind.sources.kinds import HEAD_BYTES, kind_of
from wrapind.sources.streams import decompressed, lines_of, open_location, rejoined

_LINES_ABOVE_A_HEADER = 20
_SQLITE = b"SQLite format 3\0"
_URL_LINE = re.compile(rb"https?://\S+", re.I)


def holds_only_urls(head: bytes) -> bool:
    """Whether the first bytes of a file are those of a list of URLs."""
    plain = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # in UTF-8 or UTF-16
    lines = [line for line in map(bytes.strip, plain.splitlines()) if line and not line.startswith(b"#")]
    is_cut = len(head) >= HEAD_BYTES
    if is_cut and lines and any(start.startswith(lines[-1].lower()) for start in (b"http://", b"https://")):
        lines.pop()
    return bool(lines) and all(map(_URL_LINE.fullmatch, lines))


def column_of(path: str, column: str) -> Iterator[tuple[str, str, str]]:
    """(place, value, the row's `_page`) for each distinct value in a column of CSV, JSON Lines or SQLite."""
    if path.lower().endswith((".xlsx", ".parquet")):
        raise PageError("links are read from CSV, JSON Lines or SQLite; save it as one of those")
    column, seen = _folded(column), set()
    with open_location(path) as stream:
        content = decompressed(stream)
        head = content.read(len(_SQLITE))
        lines = (line for _, line in lines_of(rejoined(head, content)))
        if head == _SQLITE:
            rows = _database_rows(path, column)
        else:
            rows = _json_rows(lines, column) if kind_of(path) == "jsonl" else _csv_rows(lines, column)
        for number, row in enumerate(rows, 1):
            cell = row.get(column)
            if isinstance(cell, str) and cell.startswith('["'):
                cell = msgspec.json.decode(cell)
            for value in cell if isinstance(cell, list) else [cell]:
                if (text := str(value or "").strip()) and text not in seen:
                    seen.add(text)
                    yield f"{path}{MEMBER}row {number}", text, str(row.get("_page") or "")


def _database_rows(path: str, column: str) -> Iterator[dict[str, Any]]:
    """The column is NAME or TABLE.NAME. All is read at once, since the run may write to this database."""
    import sqlite3
    from pathlib import Path

    with closing(
        sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True, timeout=60)
    ) as database:
        every = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type IN ('table', 'view') AND t.name != '_wrapind'"
        ).fetchall()
        found = [pair for pair in every if column in (_folded(pair[1]), _folded(".".join(pair)))]
        if len(found) != 1:
            names = ", ".join(".".join(pair) for pair in found or every if pair[1][0] != "_")
            raise PageError(
                f"it has {'more than one' if found else 'no'} column {column!r}; name one of {names[:300]}"
            )
        table, name = ('"' + part.replace('"', '""') + '"' for part in found[0])
        page = "_page" if (found[0][0], "_page") in every else "NULL"
        lines = database.execute(f"SELECT {page}, {name} FROM {table}").fetchall()
    return ({"_page": origin, column: cell} for origin, cell in lines)


def _folded(name: str) -> str:
    return name.strip().casefold()


def _no_column(column: str, present: str) -> PageError:
    return PageError(f"it has no column {column!r}; it starts with {present.strip()[:200]}")


def _json_rows(lines: Iterator[str], column: str) -> Iterator[dict[str, Any]]:
    for index, line in enumerate(lines):
        row = {_folded(name): value for name, value in msgspec.json.decode(line, type=dict).items()}
        if index == 0 and column not in row:
            raise _no_column(column, ", ".join(row))
        yield row


def _csv_rows(lines: Iterator[str], column: str) -> Iterator[dict[str, Any]]:
    """The header is the first line that names the column, and its separator the one that shows it to."""
    import csv

    csv.field_size_limit(max(csv.field_size_limit(), MAX_PAGE_BYTES))
    first = ""
    for line in islice(lines, _LINES_ABOVE_A_HEADER + 1):
        first = first or line
        for separator in ",;\t|":
            read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
            if column in (names := list(map(_folded, next(read([line]))))):
                return (dict(zip(names, cells)) for cells in read(lines))
    raise _no_column(column, first or "nothing")

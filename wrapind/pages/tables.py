"""A table as a grid of cells, with rowspan and colspan spread out."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from stringzilla import rfind

from wrapind.errors import PageError
from wrapind.pages.extent import element_end, stops_at
from wrapind.pages.syntax import RAW, TABLE_PARTS, TAG
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text

MAX_CELLS = 5_000_000
HEADER_PATH = " > "
_MAX_COLSPAN = 1000
_TABLES_TRIED = 1000
_NUMBER = re.compile(rb"\s*\+?(\d{1,6})")


class Cell(NamedTuple):
    start: int
    inner_start: int
    inner_end: int
    is_heading: bool


def header_key(text: str) -> str:
    return "".join(text.casefold().split()).rstrip(":")


class Grid:
    """`lines` are the rows, or the columns of a turned table. A spanning cell is in all its places."""

    def __init__(self, tape: Tape, lines: list[list[Cell | None]], spans: list[tuple[int, int]]) -> None:
        self.tape = tape
        self.lines = lines
        self.spans = spans
        self._headers: dict[str, tuple[int, int] | None] = {}

    @cached_property
    def turned(self) -> Grid:
        width = max(map(len, self.lines), default=0)
        if width * len(self.lines) > MAX_CELLS:
            raise PageError(f"a table has more than the limit of {MAX_CELLS:,} cells")
        lines = [[self.cell(row, column) for row in range(len(self.lines))] for column in range(width)]
        firsts = [next((cell.start for cell in line if cell), 0) for line in lines]
        return Grid(self.tape, lines, [(first, first) for first in firsts])

    def cell(self, line: int, place: int) -> Cell | None:
        cells = self.lines[line] if line < len(self.lines) else ()
        return cells[place] if place < len(cells) else None

    def text(self, cell: Cell) -> str:
        return visible_text(self.tape.data[cell.inner_start : cell.inner_end])

    def header(self, path: str) -> tuple[int, int] | None:
        """The line and place of the header with this text; "Home > Goals" is one under another."""
        if path not in self._headers:
            found = self._find(path, None)
            if not found and HEADER_PATH in path:
                upper, _, lower = path.rpartition(HEADER_PATH)
                found = (above := self.header(upper)) and self._find(lower, above)
            self._headers[path] = found
        return self._headers[path]

    def _find(self, text: str, above: tuple[int, int] | None) -> tuple[int, int] | None:
        key = header_key(text)
        for line in range(above[0] + 1 if above else 0, len(self.lines)):
            for place, cell in enumerate(self.lines[line]):
                is_under = not above or self.cell(above[0], place) is self.cell(*above)
                if cell and is_under and header_key(self.text(cell)) == key:
                    while self.cell(line + 1, place) is cell:
                        line += 1
                    return line, place
        return None

    def under(self, path: str, line: int) -> Cell | None:
        """This line's cell under a header. A header that comes again, or a banner across, is no value."""
        header = self.header(path)
        cell = self.cell(line, header[1]) if header and line > header[0] else None
        if not cell or not header:
            return None
        cells, heading = self.lines[line], self.cell(*header)
        if (
            len(cells) > 1
            and cells[0] is cells[-1]
            and self.lines[header[0]][0] is not self.lines[header[0]][-1]
        ):
            return None
        if heading and self._source(cell) == self._source(heading):
            return None
        return cell

    def crossing(self, row: str | None, column: str | None) -> Cell | None:
        """The cell at these headers; with only one, the first cell under or beside it."""
        if column is None:
            return self.turned.crossing(None, row)
        header = self.header(column) if row is None else self.turned.header(row)
        return self.under(column, header[0] + 1 if row is None else header[1]) if header else None

    def _source(self, cell: Cell) -> bytes:
        return self.tape.data[cell.start : cell.inner_end].rstrip()


def grid_at(tape: Tape, inner_start: int) -> Grid:
    """The grid of the table whose start tag ends at `inner_start`."""
    key = (Grid, inner_start)
    if key not in tape.cache:
        rows, spans = _read_rows(tape, inner_start)
        tape.cache[key] = Grid(tape, _spread(rows), spans)
    grid: Grid = tape.cache[key]
    return grid


def grid_around(tape: Tape, position: int) -> Grid | None:
    """The grid of the innermost table that has a row at this position."""
    last: Grid | None = tape.cache.get(grid_around)
    if last and last.spans[bisect_left(last.spans, (position, 0)) % len(last.spans)][0] == position:
        return last  # the next row of one table, however many tables lie inside the rows before it
    start = position
    for _ in range(_TABLES_TRIED):
        start = rfind(tape.folded, b"<table", 0, start)
        if start < 0:
            break
        tag = TAG.match(tape.folded, start)
        if tag and tag[2] == b"table" and tape.is_outside(start):
            grid = grid_at(tape, tag.end())
            if grid.spans and grid.spans[0][0] <= position < grid.spans[-1][1]:
                if any(span[0] == position for span in grid.spans):
                    tape.cache[grid_around] = grid
                return grid
    return None


_Row = list[tuple[Cell, int, int]]
_Hanging = dict[int, tuple[Cell, int]]
"""By place, the cells that reach down into the next row, and through how many rows."""


def _read_rows(tape: Tape, position: int) -> tuple[list[_Row | None], list[tuple[int, int]]]:
    """Each row's cells with their rowspan and colspan (None between sections), and each row's extent."""
    folded, size = tape.folded, len(tape.folded)
    next_stop = stops_at(TABLE_PARTS | {b"table"}).match
    rows: list[_Row | None] = []
    spans: list[tuple[int, int]] = []
    row: _Row | None = None
    while (stop := next_stop(folded, position)) and stop[2] != b"table":
        name, start, position = bytes(stop[2]), stop.start(1) - 1, stop.end()
        is_cell = name in (b"td", b"th")
        if stop[1]:
            row = row if is_cell or name in RAW else None
        elif name in RAW or name == b"caption":
            position = element_end(tape, (name,), position, size)
        elif name != b"tr" and not is_cell:
            row = None
            rows.append(None)
        else:
            if row is None or not is_cell:
                row = []
                rows.append(row)
                spans.append((start, position))
            if is_cell:
                cell = Cell(start, position, element_end(tape, (name,), position, size), name == b"th")
                row.append((cell, *_spans_of(tape, cell)))
                position = cell.inner_end
                spans[-1] = (spans[-1][0], position)
    return rows, spans


def _spans_of(tape: Tape, cell: Cell) -> tuple[int, int]:
    if tape.folded.find(b"span", cell.start, cell.inner_start) < 0:
        return 1, 1
    numbers = {
        name: int(number[1])
        for name, start, end in tape.attributes(cell.start + 3, cell.inner_start)
        if (number := _NUMBER.match(tape.folded, start, end))
    }
    return numbers.get(b"rowspan", 1) or MAX_CELLS, min(numbers.get(b"colspan") or 1, _MAX_COLSPAN)


def _spread(rows: list[_Row | None]) -> list[list[Cell | None]]:
    lines: list[list[Cell | None]] = []
    hanging: _Hanging = {}
    count = 0
    for row in rows:
        if row is None:
            hanging = {}
            continue
        if not hanging and all(height == width == 1 for _, height, width in row):
            lines.append([cell for cell, _, _ in row])
        else:
            line, hanging = _spread_row(row, hanging)
            lines.append(line)
        count += len(lines[-1])
        if count > MAX_CELLS:
            raise PageError(f"a table has more than the limit of {MAX_CELLS:,} cells")
    return lines


def _spread_row(row: _Row, hanging: _Hanging) -> tuple[list[Cell | None], _Hanging]:
    places = {place: cell for place, (cell, _) in hanging.items()}
    hanging = {place: (cell, left - 1) for place, (cell, left) in hanging.items() if left > 1}
    place = 0
    for cell, height, width in row:
        while place in places:
            place += 1
        for covered in range(place, place + width):
            places[covered] = cell
            if height > 1:
                hanging[covered] = (cell, height - 1)
    return [places.get(place) for place in range(max(places, default=-1) + 1)], hanging

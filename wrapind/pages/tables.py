"""A table as a grid of cells, with rowspan and colspan spread out."""

from __future__ import annotations

import re
from bisect import bisect_right

from wrapind.errors import PageError
from wrapind.pages import codes, scanner
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text

MAX_CELLS = 5_000_000
HEADER_PATH = " > "
_MAX_COLSPAN = 1000
_NUMBER = re.compile(rb"\s*\+?(\d{1,6})")


class Cell:
    def _fill(self, tape: Tape, token: int) -> None:
        self.token = token
        self.opening, self.closing = tape.after(token), tape.element_end(token, tape.end)
        self.start, self.inner_start = tape.starts[token], tape.ends[token]
        self.inner_end = self.closing & 0x7FFFFFFF
        self.is_heading = tape.codes[token] == codes.TH


def header_key(words: str) -> str:
    return words.casefold().replace(" ", "").rstrip(":")


class Grid:
    """`lines` are the rows, or the columns of a turned table. A spanning cell is in all its places."""

    def __init__(self, tape: Tape, lines: list[list[Cell | None]], spans: list[tuple[int, int]]) -> None:
        self.tape = tape
        self.lines = lines
        self.spans = spans
        """Where each line starts and ends."""
        self._headers: dict[str, tuple[int, int] | None] = {}
        self._keys: dict[str, tuple[int, int]] = {}
        self._keyed_lines = 0
        self._turned: Grid | None = None

    @property
    def turned(self) -> Grid:
        if self._turned is None:
            width = max(map(len, self.lines), default=0)
            _check_size(width * len(self.lines))
            lines = [[self.cell(row, column) for row in range(len(self.lines))] for column in range(width)]
            firsts = [min([cell.start for cell in line if cell], default=0) for line in lines]
            self._turned = Grid(self.tape, lines, [(first, first) for first in firsts])
        return self._turned

    def cell(self, line: int, place: int) -> Cell | None:
        if not 0 <= line < len(self.lines):
            return None
        cells = self.lines[line]
        return cells[place] if 0 <= place < len(cells) else None

    def text(self, cell: Cell) -> str:
        return visible_text(self.tape, cell.inner_start, cell.inner_end)

    def line_at(self, position: int) -> int:
        return bisect_right(self.spans, (position, self.tape.size)) - 1

    def header(self, path: str) -> tuple[int, int] | None:
        """The line and place of the header with this text; "Home > Goals" is one under another."""
        found = self._headers.get(path)
        if found is None and path not in self._headers:
            found = self._find(header_key(path))
            if not found and HEADER_PATH in path:
                upper, _, lower = path.rpartition(HEADER_PATH)
                above = self.header(upper)
                found = self._find_under(header_key(lower), above[0], above[1]) if above else None
            found = self._headers[path] = self._foot(found[0], found[1]) if found else None
        return found

    def _find(self, key: str) -> tuple[int, int] | None:
        while key not in self._keys and self._keyed_lines < len(self.lines):
            for place, cell in enumerate(self.lines[self._keyed_lines]):
                if cell is not None:
                    self._keys.setdefault(header_key(self.text(cell)), (self._keyed_lines, place))
            self._keyed_lines += 1
        return self._keys.get(key)

    def _find_under(self, key: str, upper_line: int, upper_place: int) -> tuple[int, int] | None:
        upper = self.cell(upper_line, upper_place)
        for line in range(upper_line + 1, len(self.lines)):
            for place, cell in enumerate(self.lines[line]):
                if cell and self.cell(upper_line, place) is upper and header_key(self.text(cell)) == key:
                    return line, place
        return None

    def _foot(self, line: int, place: int) -> tuple[int, int]:
        while self.cell(line + 1, place) is self.cell(line, place):
            line += 1
        return line, place

    def under(self, path: str, line: int) -> Cell | None:
        """This line's cell under a header. A header that comes again, or a banner across, is no value."""
        header = self.header(path)
        if header is None:
            return None
        header_line, place = header
        cell, heading = self.cell(line, place), self.cell(header_line, place)
        if cell is None or heading is None or line <= header_line:
            return None
        if self._is_one_cell(line) and len(self.lines[line]) > 1 and not self._is_one_cell(header_line):
            return None
        length, data = self._length(cell), self.tape.data
        if length == self._length(heading) and data.startswith(
            data[cell.start : cell.start + length], heading.start
        ):
            return None
        return cell

    def _is_one_cell(self, line: int) -> bool:
        cells = self.lines[line]
        return cells[0] is cells[len(cells) - 1]

    def _length(self, cell: Cell) -> int:
        end = cell.inner_end
        while codes.IS_SPACE[self.tape.view[end - 1]]:
            end -= 1
        return end - cell.start

    def crossing(self, row: str | None, column: str | None) -> Cell | None:
        """The cell at these headers; with only one, the first cell under or beside it."""
        if column is None:
            return self.turned.crossing(None, row)
        header = self.header(column) if row is None else self.turned.header(row)
        return self.under(column, header[0] + 1 if row is None else header[1]) if header else None


def grid_at(tape: Tape, table: int) -> Grid:
    """The grid of the rows that the element with this token holds."""
    grids = tape.cache.grids
    if table not in grids:
        grids[table] = _read(tape, table)
    return grids[table]


def grid_around(tape: Tape, position: int) -> Grid | None:
    """The grid of the innermost table that has a row at this position."""
    element = tape.holder(tape.cursor(position))
    for _ in range(scanner.DEEPEST):
        if tape.codes[element] == codes.TABLE:
            grid = grid_at(tape, element)
            if grid.spans and grid.spans[0][0] <= position < grid.spans[len(grid.spans) - 1][1]:
                return grid
        if not element:
            break
        element = tape.parents[element]
    return None


def _read(tape: Tape, table: int) -> Grid:
    lines: list[list[Cell | None]] = []
    spans: list[tuple[int, int]] = []
    line: list[Cell | None] | None = None
    hanging: dict[
        int, tuple[Cell, int]
    ] = {}  # by place: a cell that reaches down, and the line after its last
    cursor, count, place, start, end = tape.after(table), 0, 0, 0, 0
    while cursor >> 32 < tape.count and tape.codes[cursor >> 32] % codes.END not in (codes.TABLE, codes.EDGE):
        token = cursor >> 32
        code, cursor = tape.codes[token], tape.after(token)
        is_cell = code in (codes.TD, codes.TH)
        if code == codes.CAPTION:
            cursor = tape.element_end(token, tape.end)
        elif code == codes.TR or (is_cell and line is None):
            if lines:
                spans.append((start, end))
            line, place = _start_line(hanging, len(lines)), 0
            start, end = tape.starts[token], tape.ends[token]
            lines.append(line)
            count += len(line)
        elif codes.FLAGS[code] & codes.TABLE_PART and code % codes.END not in (codes.TD, codes.TH):
            line = None
            if code < codes.END:
                hanging.clear()
        if is_cell and line is not None:
            cell = Cell.__new__(Cell)
            cell._fill(tape, token)
            while place < len(line) and line[place] is not None:
                place += 1
            width = min(_span(tape, token, b"colspan") or 1, _MAX_COLSPAN)
            height = _span(tape, token, b"rowspan") or MAX_CELLS
            for covered in range(place, place + width):
                if covered == len(line):
                    line.append(cell)
                else:
                    line[covered] = cell
                if height > 1:
                    hanging[covered] = cell, len(lines) - 1 + height
            cursor, count, end = cell.closing, count + width, cell.inner_end
        _check_size(count)
    if lines:
        spans.append((start, end))
    return Grid(tape, lines, spans)


def _start_line(hanging: dict[int, tuple[Cell, int]], number: int) -> list[Cell | None]:
    """With the cells that reach down into it."""
    if not hanging:
        return []
    for place in [place for place, (_, end) in hanging.items() if end <= number]:
        del hanging[place]
    return [hanging[place][0] if place in hanging else None for place in range(max(hanging, default=-1) + 1)]


def _span(tape: Tape, token: int, name: bytes) -> int:
    value = tape.attribute(token, name)
    number = _NUMBER.match(tape.data, value >> 32, value & 0x7FFFFFFF) if value else None
    return int(number[1]) if number else 1


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise PageError(f"a table has more than the limit of {MAX_CELLS:,} cells")

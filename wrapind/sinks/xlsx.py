"""An Excel workbook in which text stays text, and nothing is cut off at Excel's limits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from wrapind.atomic import replacing
from wrapind.errors import WrapindError
from wrapind.sinks.base import FileSink, Run, Written, as_cell

ROWS_A_SHEET = 2**20 - 1
_UNITS_A_CELL = 32_767
_DIGITS_KEPT = 15
# XML cannot hold these; the format spells them _x000B_, and so must escape that spelling too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_ESCAPE = len("_x0000_")


class XlsxSink(FileSink):
    """A text too long for a cell goes on in a column "NAME (2)"; too many rows, on further sheets."""

    def write(self, chunks: Iterable[bytes], path: Path, run: Run) -> Written:
        from lxml.etree import SerialisationError
        from openpyxl import Workbook

        workbook = Workbook(write_only=True)
        try:
            with replacing(path) as scratch:
                self._fill(workbook, chunks)
                workbook.save(scratch)
        except SerialisationError as error:  # how a full disk reaches us from openpyxl's temporary files
            raise WrapindError(f"cannot write {path}: {error}; is the temporary folder full?") from None
        finally:
            for sheet in workbook:  # one left open would print a traceback when it is collected
                with suppress(Exception):
                    sheet.close()
        return Written()

    def _fill(self, workbook: Any, chunks: Iterable[bytes]) -> None:
        from openpyxl.cell import WriteOnlyCell

        widths = [1] * len(self.names)
        for row in self.rows_in(chunks):
            widths = [max(width, len(_pieces(value))) for width, value in zip(widths, row)]
        header = [
            _escaped(f"{name} ({part + 1})" if part else name)
            for name, width in zip(self.names, widths)
            for part in range(width)
        ]
        rows = (
            [
                piece
                for value, width in zip(row, widths)
                for piece in (_pieces(value) + [None] * width)[:width]
            ]
            for row in self.rows_in(chunks)
        )
        ahead = list(islice(rows, 1))
        for number in count(1):
            sheet = workbook.create_sheet(sheet_name(number))
            sheet.freeze_panes = "A2"
            for values in chain([header], ahead, islice(rows, ROWS_A_SHEET - 1)):
                cells = [WriteOnlyCell(sheet, value) for value in values]
                for cell in cells:
                    if isinstance(cell.value, str):
                        cell.data_type = "s"  # openpyxl would make a formula of "=1+1", an error of "#N/A"
                sheet.append(cells)
            if not (ahead := list(islice(rows, 1))):
                break


def sheet_name(number: int) -> str:
    return "rows" if number == 1 else f"rows {number}"


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _pieces(value: Any) -> list[Any]:
    """The cells that one value takes."""
    value = None if value == [] else as_cell(value)
    if isinstance(value, (int, float)) and float(f"{value:.{_DIGITS_KEPT}g}") != value:
        return [str(value)]
    if not isinstance(value, str):
        return [value]
    text = _escaped(value)
    if len(text.encode("utf-16-le")) <= 2 * _UNITS_A_CELL:
        return [text]
    # An escape takes seven of a cell's units, and a character beyond the basic plane two.
    step = _UNITS_A_CELL // (_LONGEST_ESCAPE if text != value else 1 if max(value) <= "\uffff" else 2)
    return [_escaped(value[start : start + step]) for start in range(0, len(value), step)]

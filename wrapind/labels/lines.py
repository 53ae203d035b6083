"""Labels as JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from wrapind.errors import WrapindError
from wrapind.labels.entries import Entry

# A number stays as it was typed: the page says 4.50, not 4.5.
DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_NEXT_VALUE = re.compile(r"[^\s,\ufeff\x1a]")


def read_lines(content: bytes, path: Path) -> Iterator[Entry]:
    """One entry per JSON object. An object may take several lines, and an array may enclose them all."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise WrapindError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None
    line, counted, position = 1, 0, 0
    while found := _NEXT_VALUE.search(text, position):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, position = DECODER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            place = f" at column {error.colno}" if error.lineno == line else ""
            raise WrapindError(
                f"{path}, line {line}: this is not JSON ({error.msg.removesuffix(' at')}{place}). "
                "Use straight double quotes, close every bracket, and write a backslash as \\\\."
            ) from None
        except (RecursionError, ValueError, ArithmeticError):
            raise WrapindError(f"{path}, line {line}: this is too deep or too long to be a label") from None
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield Entry.of(item, f"{path}, item {number}")
        else:
            yield Entry.of(value, f"{path}, line {line}")

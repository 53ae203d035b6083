"""JSON as a page that holds it in a script, so that rules reach it by `script` and `json`."""

from __future__ import annotations

import json
import re

import msgspec

from wrapind.documents.kinds import JSON_END, JSON_START
from wrapind.errors import PageError
from wrapind.pages.encoding import to_utf8
from wrapind.pages.page import Page

_GUARD = re.compile(rb"\s*\)\]\}',?")  # some servers put this first, so that no page can run their answer


def read_json(content: bytes, encoding: str | None) -> Page:
    data = to_utf8(content, encoding)
    if guard := _GUARD.match(data):
        data = data[guard.end() :]
    try:
        data = msgspec.json.format(data, indent=1)  # which checks it, and lays it out for a person
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        _check_leniently(data)
    return Page(JSON_START + data.replace(b"<", b"\\u003c") + JSON_END)


def _check_leniently(data: bytes) -> None:
    """Python writes NaN, and the matcher reads it."""
    try:
        json.loads(data.decode(errors="replace"), strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        raise PageError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "Fetch it again if it is cut short; if it holds a value on each line, end its name in .jsonl"
        ) from None
    except RecursionError:
        raise PageError("its JSON is nested too deeply") from None

"""JSON Lines: one document a line, with an `id` and its `text` or `html`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO

import msgspec

from wrapind.errors import PageError
from wrapind.pages.page import MAX_PAGE_BYTES, Page
from wrapind.sources.content import page_of
from wrapind.sources.entries import MEMBER, STANDARD_INPUT, PassedOver, Skipped
from wrapind.sources.kinds import is_own_json, is_url
from wrapind.sources.streams import TOO_LARGE, lines_of

_EXPECTED = 'each line is one JSON object with an "id" and a "text" or "html"'
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_KEYS_OF_LABELS_AND_ROWS = {"page", "_page", "records", "spans"}


class _Document(msgspec.Struct):
    id: str | int | float | None = None
    text: str | None = None
    html: str | None = None
    url: str | None = None


def read_documents(
    stream: IO[bytes], name: str, identity: str, *, is_named: bool
) -> Iterator[Page | Skipped]:
    """The documents of a file. One that the user did not name may turn out to be labels, and gives none."""
    are_records = False
    for index, (number, line) in enumerate(lines_of(stream)):
        if index == 0 and not is_named and holds_labels_or_rows(line):
            yield PassedOver(name)
            return
        if index == 0 and line.lstrip().startswith("["):
            raise PageError(f"it is one JSON array, where {_EXPECTED}; `jq -c '.[]'` converts it")
        place = f"{MEMBER}line {number}"
        are_records = are_records or (index == 0 and _is_a_record(line))
        try:
            if are_records:
                yield page_of(line.encode(errors="surrogateescape"), "json", name + place, identity + place)
            else:
                yield _page(line, name + place, identity, place)
        except PageError as error:
            yield Skipped(name + place, str(error))


def _page(line: str, name: str, file: str, place: str) -> Page:
    if len(line) > MAX_PAGE_BYTES:
        raise PageError(TOO_LARGE)
    try:
        document = msgspec.json.decode(line, type=_Document)
    except UnicodeError:
        raise PageError("it is not UTF-8; save the file as UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise PageError(f"{error}; {_EXPECTED}") from None
    content = document.text if document.html is None else document.html
    if content is None:
        raise PageError(f"it holds no document; {_EXPECTED}")
    given = document.url if document.id in (None, "") else str(document.id)
    # An id tells a document only within its file. A pipe is no file, and there only numbers are suspect.
    is_global = given and (is_url(given) or (file == STANDARD_INPUT and not _NUMBER.fullmatch(given)))
    identity = str(given) if is_global else file + (MEMBER + given if given else place)
    return Page(content, given or name, identity, document.url, is_text=document.html is None)


def _is_a_record(line: str) -> bool:
    """Whether it is data, such as an API gives, and neither a document nor labels."""
    return (
        holds_labels_or_rows(line)
        and not is_own_json(data := line.encode(errors="replace"))
        and not is_document(data)
    )


def is_document(line: bytes) -> bool:
    try:
        _page(line.decode("utf-8-sig", "replace"), "", "", "")
    except PageError:
        return False
    return True


def holds_labels_or_rows(first_line: str) -> bool:
    """Whether a JSON Lines file is something other than documents."""
    try:
        keys = msgspec.json.decode(first_line, type=dict[str, msgspec.Raw]).keys()
    except (ValueError, msgspec.DecodeError, RecursionError):
        return False  # reading it will say what is wrong
    return bool(keys & _KEYS_OF_LABELS_AND_ROWS or not keys & {"text", "html"})

"""What every output has in common.

A sink works in two steps. `encode` turns a batch of rows into a chunk of bytes, in whichever process
extracted them. `write` makes the output from all the chunks, in order.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from wrapind.atomic import replacing
from wrapind.matching.outcome import Column

PAGE_COLUMN = Column("_page")
_LARGEST_INT64 = 2**63 - 1


class PageRows(msgspec.Struct, array_like=True, gc=False):
    """The rows of one page, each a value per column."""

    name: str
    identity: str
    rows: list[tuple[Any, ...]]


class LeftOut(NamedTuple):
    """A page whose earlier rows stay in the output, in place of its new ones."""

    page: str
    reason: str
    rows: int


class Sink:
    """Keeps rows exactly, as JSON, for the formats that cannot be written piece by piece."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = list(columns)
        self.names = [column.name for column in (PAGE_COLUMN, *columns)]

    def encode(self, pages: list[PageRows]) -> bytes:
        return msgspec.json.encode(pages)

    def decode(self, chunk: bytes) -> list[PageRows]:
        return msgspec.json.decode(chunk, type=list[PageRows])

    def rows_in(self, chunks: Iterable[bytes]) -> Iterator[tuple[Any, ...]]:
        """Every row, with its page's name in front."""
        return ((page.name, *row) for chunk in chunks for page in self.decode(chunk) for row in page.rows)


class Draft:
    """An output that is built during the run, to spare the wait for `write`. This one builds nothing."""

    def add(self, chunks: Iterable[bytes]) -> None:
        """Take the next chunks. A draft that fails gives up quietly, and leaves `write` to say why."""

    def publish(self) -> bool:
        """Become the output, if that can be done."""
        return False

    def close(self) -> None:
        """Remove the scratch file."""


class FileSink(Sink, ABC):
    keeps_earlier_rows = False
    """Set where the new rows may be wrong: an output that holds earlier runs then loses none of theirs."""

    def draft(self, path: Path, scratch: Path, run: str) -> Draft:
        return Draft()

    def check(self, path: Path) -> None:
        """Refuse before the run what `write` would refuse after it."""

    @abstractmethod
    def write(self, chunks: Iterable[bytes], path: Path, run: str) -> list[LeftOut]:
        """Write all or nothing, and return the pages that had to be left out.

        `chunks` can be iterated more than once; `run` is the time at which the run started.
        """


class StreamSink(FileSink):
    """A format whose chunks are the output itself, so that it can flow down a pipe."""

    def opening(self, *, is_file: bool) -> bytes:
        return b""

    def pour(self, chunks: Iterable[bytes], stream: BinaryIO, *, is_file: bool) -> None:
        opening = self.opening(is_file=is_file)
        for chunk in chunks:
            if chunk:
                stream.write(opening + chunk)
                stream.flush()
                opening = b""
        stream.write(opening)
        stream.flush()

    def write(self, chunks: Iterable[bytes], path: Path, run: str) -> list[LeftOut]:
        with replacing(path) as scratch, scratch.open("wb") as file:
            self.pour(chunks, file, is_file=True)
        return []


def as_cell(value: Any) -> Any:
    """A value for a format with flat cells: a list as a JSON array, an integer past 64 bits as its digits."""
    if isinstance(value, list):
        return msgspec.json.encode(value).decode()
    if isinstance(value, int) and abs(value) > _LARGEST_INT64:
        return str(value)
    return value

"""One input document."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, TypeAlias

from frostwork.encoding import declared_encoding, decode, detect_encoding  # what w3lib decodes with
from msgspec import Struct
from w3lib.encoding import html_to_unicode

from wrapind.errors import PageError

MAX_PAGE_BYTES = 64 * 2**20
_NOT_ASCII_COMPATIBLE = ("UTF-16LE", "UTF-16BE", "ISO-2022-JP", "replacement")


class Page(Struct):
    """A page or a plain text, with where it came from."""

    content: bytes | str
    name: str = ""
    """What goes in the `_page` column: the path as given, the URL or the id."""
    identity: str = ""
    """The canonical source (resolved path, URL or id), where it differs from `name`."""
    url: str | None = None
    """The address that relative links start from."""
    encoding: str | None = None
    """An encoding known from outside, such as an HTTP header. It outranks the page's own."""
    is_text: bool = False
    """Plain text, not HTML."""

    def source(self, encoding: str | None = None) -> str:
        """The decoded source, whose characters all offsets count."""
        if isinstance(self.content, str):
            return self.content
        label = encoding or self.encoding
        return html_to_unicode(label and f"text/html; charset={label}", self.content)[1]

    def guessed_encoding(self) -> str | None:
        """The legacy encoding that has to be guessed for a page that names none."""
        if isinstance(self.content, str) or self.encoding or declared_encoding(self.content):
            return None
        name = detect_encoding(self.content)
        return None if name.startswith("UTF") else name

    def utf8(self, encoding: str | None = None) -> bytes:
        """The source as UTF-8, without a copy where it already is that."""
        content = self.content
        if len(content) > MAX_PAGE_BYTES:
            raise PageError(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB a page")
        if isinstance(content, str):
            return content.encode(errors="replace")
        name = detect_encoding(content, encoding or self.encoding)
        if name == "UTF-8":
            return content.removeprefix(b"\xef\xbb\xbf")
        if name not in _NOT_ASCII_COMPATIBLE and content.isascii():
            return content
        return decode(content, name).removeprefix("\ufeff").encode()


PageLike: TypeAlias = Page | str | bytes | os.PathLike[str] | Any
"""Content as `str` or `bytes`, a path, or a parsed lxml or BeautifulSoup tree."""


def as_page(page: PageLike) -> Page:
    """Whatever the Python API was given, as a `Page`."""
    if isinstance(page, (bytes, str)):
        return Page(page)
    if isinstance(page, Page):
        return page
    if isinstance(page, os.PathLike):
        return read_file(Path(page))
    library = type(page).__module__.partition(".")[0]
    if library == "bs4":
        return Page(str(page))
    if library == "lxml":
        from lxml import etree

        return Page(etree.tostring(page, encoding="unicode", method="html"))
    raise TypeError(f"a page is a str, bytes, a Path or a parsed tree, not {type(page).__name__}")


def read_file(path: Path) -> Page:
    try:
        with path.open("rb") as file:
            content = file.read(min(os.fstat(file.fileno()).st_size or MAX_PAGE_BYTES, MAX_PAGE_BYTES) + 1)
    except OSError as error:
        raise PageError(f"cannot read {path}: {error.strerror}") from None
    return Page(content, str(path), str(path.resolve()), is_text=path.suffix.lower() == ".txt")

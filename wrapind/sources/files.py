"""The pages in one file, whatever it is packed in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.sources.documents import read_documents
from wrapind.sources.entries import Archive, File, Skipped
from wrapind.sources.kinds import (
    Kind,
    compression_of,
    has_markup,
    is_binary,
    is_remote,
    kind_of,
    without_password,
)
from wrapind.sources.streams import decompressed, open_location, read_all, read_local, reason_for


def load_file(file: File) -> Page | Skipped:
    name, location = file.name, file.location
    try:
        if compression_of(name) or is_remote(location):
            with open_location(location) as stream:
                content = read_all(decompressed(stream, name))
            location = without_password(location) if is_remote(location) else location
        else:
            content = read_local(location)
        return page_of(content, kind_of(name), name, location)
    except Exception as error:
        return Skipped(name, reason_for(error))


def unpack_archive(archive: Archive) -> Iterator[Page | Skipped]:
    try:
        with open_location(archive.location) as stream:
            yield from read_documents(decompressed(stream, archive.name), archive.name, archive.location)
    except Exception as error:
        yield Skipped(archive.name, reason_for(error))


def page_of(content: bytes, kind: Kind, name: str, identity: str) -> Page:
    if is_binary(content):
        raise PageError("it is a binary file, not a page or a text")
    is_text = kind == "text" or (kind != "html" and not has_markup(content))
    return Page(content, name, identity, is_text=is_text)

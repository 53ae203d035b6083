"""From entries to pages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.sources.entries import Archive, Fetching, File, Input, Skipped
from wrapind.sources.files import load_file, unpack_archive
from wrapind.sources.listing import list_entries


def read_pages(inputs: Iterable[Input], fetching: Fetching | None = None) -> Iterator[Page | Skipped]:
    """Every page of the inputs, lazily and in order; what cannot be read comes as `Skipped`."""
    for entry in list_entries(inputs):
        if isinstance(entry, File):
            yield load_file(entry)
        elif isinstance(entry, Archive):
            yield from unpack_archive(entry)
        elif isinstance(entry, (Page, Skipped)):
            yield entry


def read_page(reference: str, base: Path) -> Page:
    """The page that a label names: a path from `base`, a URL (as first fetched), or `archive::member`."""
    page = load_file(File(reference, str((base / reference).resolve())))
    if isinstance(page, Skipped):
        raise PageError(f"cannot read {reference}: {page.reason}")
    return page

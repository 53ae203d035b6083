"""From entries to pages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.sources.entries import MEMBER, Archive, Entry, Fetching, File, Input, Skipped, Url
from wrapind.sources.files import load_file, read_member, unpack_archive
from wrapind.sources.kinds import ARCHIVES, is_own_report, is_remote, is_url, kind_of, without_password
from wrapind.sources.listing import list_entries, url_entry

if TYPE_CHECKING:
    from wrapind.sources.web import Fetcher


def read_pages(
    inputs: Input | Iterable[Input], fetching: Fetching | None = None, *, all_texts: bool = False
) -> Iterator[Page | Skipped]:
    """Every page of the inputs, lazily and in order; what cannot be read comes as `Skipped`.

    With `all_texts`, .txt files count even where they lie beside HTML.
    """
    with closing(Reader(fetching or Fetching())) as reader:
        for entry in list_entries(inputs, all_texts=all_texts):
            yield from reader.pages_of(entry)


def read_page(reference: str, base: Path) -> Page:
    """The page that a label names: a path from `base`, a URL (as first fetched), or `archive::member`."""
    if is_url(reference):
        with closing(Reader(Fetching())) as reader:
            page = reader.fetch(url_entry(reference))
    else:
        page = _stored_page(reference, base)
    if isinstance(page, Skipped):
        raise PageError(f"cannot read {page.name}: {page.reason}")
    return page


def _stored_page(reference: str, base: Path) -> Page | Skipped:
    def located(path: str) -> tuple[str, str]:
        return (without_password(path), path) if is_remote(path) else (path, str((base / path).resolve()))

    if "\0" in reference:
        return Skipped(reference, "there is no such file")
    archive, _, member = reference.partition(MEMBER)
    if kind_of(archive) not in ARCHIVES:
        return load_file(File(*located(reference)))
    if not member:
        return Skipped(archive, f"it holds many pages; name one as {archive}{MEMBER}NAME")
    return read_member(Archive(*located(archive)), member)


def pages_of(entry: Entry) -> Iterable[Page | Skipped]:
    """The pages of an entry that needs no fetching."""
    if isinstance(entry, File):
        page = load_file(entry)
        return () if isinstance(page, Page) and is_own_report(page.content) else (page,)
    if isinstance(entry, Archive):
        return unpack_archive(entry)
    assert not isinstance(entry, Url)
    return (entry,)


class Reader:
    """Reads entries of every kind. It holds the connections, and what has been learned of each host."""

    def __init__(self, fetching: Fetching) -> None:
        self._fetching = fetching
        self._fetcher: Fetcher | None = None

    def pages_of(self, entry: Entry) -> Iterable[Page | Skipped]:
        return (self.fetch(entry),) if isinstance(entry, Url) else pages_of(entry)

    def fetch(self, url: Url) -> Page | Skipped:
        if self._fetcher is None:
            from wrapind.sources.web import Fetcher

            self._fetcher = Fetcher(self._fetching)
        return self._fetcher.fetch(url)

    def close(self) -> None:
        if self._fetcher:
            self._fetcher.close()

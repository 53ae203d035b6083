"""Putting an annotator together."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from wrapind.annotator.assets import Assets
from wrapind.annotator.book import Book
from wrapind.annotator.project import Project
from wrapind.annotator.server import Server
from wrapind.errors import WrapindError
from wrapind.pages.page import Page
from wrapind.rules.validate import check_encoding
from wrapind.wrapper import Wrapper

MOST_PAGES = 5000
MOST_BYTES = 500 * 2**20
"""The pages are held in memory, and a wrapper needs far fewer."""


@contextmanager
def annotator(
    pages: Iterable[Page],
    labels: Path,
    *,
    start: Wrapper | None = None,
    save_as: Path | None = None,
    folders: Sequence[Path] = (),
    encoding: str | None = None,
    port: int = 0,
) -> Iterator[Server]:
    """A running server, whose `url` is the one to open. Assets may come from anywhere in `folders`."""
    if encoding := encoding or (start.spec.encoding if start else None):
        check_encoding(encoding)
    save_as = save_as or labels.with_suffix(".yaml")
    if save_as.suffix.lower() not in (".yaml", ".yml"):
        raise WrapindError(f"a wrapper is saved as YAML; name the file {save_as.with_suffix('.yaml')}")
    held, has_more = _first(pages)
    book = Book(labels, held, encoding)
    if not book.pages:
        raise WrapindError("there are no pages to label; name a folder of saved pages, or the files")
    with (
        closing(Project(book, save_as, start)) as project,
        Server(project, Assets(list(folders)), port, has_more) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _first(pages: Iterable[Page]) -> tuple[list[Page], bool]:
    held: list[Page] = []
    size = 0
    for page in pages:
        if len(held) == MOST_PAGES or size > MOST_BYTES:
            return held, True
        held.append(page)
        size += len(page.content)
    return held, False

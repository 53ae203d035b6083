"""Putting an annotator together."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from wrapind.annotator.assets import Assets
from wrapind.annotator.project import Project
from wrapind.annotator.server import Server
from wrapind.annotator.sitting import Inputs, Sitting
from wrapind.pages.page import Page
from wrapind.wrapper import Wrapper

MOST_PAGES = 5000
MOST_BYTES = 500 * 2**20
"""The pages are held in memory, and a wrapper needs far fewer."""


@contextmanager
def annotator(
    pages: Iterable[Page],
    labels: Path,
    *,
    start: Path | Wrapper | None = None,
    save_as: Path | None = None,
    inputs: Inputs | None = None,
    encoding: str | None = None,
    port: int = 0,
) -> Iterator[Server]:
    """A running server, whose `url` is the one to open. `start` is a wrapper to go on from."""
    inputs = inputs or Inputs()
    held, has_more = _first(pages)
    with (
        closing(Sitting(Project(held, labels, start, save_as, encoding), inputs)) as sitting,
        Server(sitting, Assets(inputs.folders), port, has_more) as server,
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

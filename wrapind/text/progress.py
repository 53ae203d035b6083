"""A progress bar for the slow steps of training."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SHOWN = ContextVar("shown", default=False)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Bars appear only inside this block, and only on a terminal: extraction has a display of its own."""
    earlier = _SHOWN.set(bool(sys.stderr and sys.stderr.isatty()))
    try:
        yield
    finally:
        _SHOWN.reset(earlier)


@contextmanager
def progress(doing: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives the function to call with each amount that is done."""
    if not _SHOWN.get():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda amount: bar.advance(task, amount)

"""The data that a framework sends along with a page, in a form of its own, read as plain JSON values.

As everywhere, numbers are text. Unlike JSON, one object may stand in several places, and even within itself.
"""

from __future__ import annotations

from typing import Any, NamedTuple, get_args

from wrapind.matching.payloads import flight, nuxt
from wrapind.pages.tape import Tape
from wrapind.rules.model import Framework

_READERS = {"next": flight.read, "nuxt": nuxt.read}


class Payload(NamedTuple):
    framework: Framework
    root: Any
    scripts: list[tuple[int, int]]
    """Where the code of each of its scripts starts and ends."""

    @property
    def start(self) -> int:
        return self.scripts[0][0]

    @property
    def end(self) -> int:
        return self.scripts[-1][1]


def payload_of(tape: Tape, framework: Framework) -> Payload | None:
    """None where the page has none, or a broken one."""
    known = tape.cache.payloads
    if framework not in known:
        try:
            root, scripts = _READERS[framework](tape)
        except (ValueError, LookupError, TypeError, RecursionError):
            root, scripts = None, []
        known[framework] = Payload(framework, root, scripts) if scripts else None
    return known[framework]


def payloads_of(tape: Tape) -> list[Payload]:
    return [payload for each in get_args(Framework) if (payload := payload_of(tape, each))]


def payload_at(tape: Tape, offset: int) -> Payload | None:
    """The one to whose scripts this offset belongs."""
    return next(
        (p for p in payloads_of(tape) if any(start <= offset < end for start, end in p.scripts)), None
    )

"""What a page calls itself, which tells an error or a check for robots from the page that was wanted."""

from __future__ import annotations

import re

from wrapind.pages.tape import Tape
from wrapind.pages.text import plain_text, visible_text
from wrapind.pages.tree import START, tree_of

_CHALLENGE = re.compile(
    r"captcha|are you a (?:robot|human)|just a moment|checking your browser|attention required"
    r"|pardon our interruption|(?:robot|security) check|verif\w+ (?:that )?you(?: are|'re| browser|r browser)"
    r"|human verification|ddos-guard",
    re.I,
)
_TEXT_OF_A_CHALLENGE = 1500


def heading_of(tape: Tape) -> str:
    """Its title and its first `h1`."""
    found: dict[str, str] = {}
    for token in tree_of(tape).tokens:
        if token.kind == START and token.name in ("title", "h1") and not found.get(token.name):
            read = plain_text if token.name == "title" else visible_text
            found[token.name] = read(tape, token.element.inner_start, token.element.inner_end).strip()[:60]
    return " / ".join(filter(None, (found.get("title"), found.get("h1"))))


def robot_check(tape: Tape) -> str | None:
    """That it looks like one, if it does. An article about them is longer."""
    heading = heading_of(tape)
    if _CHALLENGE.search(heading) and len(visible_text(tape)) < _TEXT_OF_A_CHALLENGE:
        return f"it looks like a check for robots ({heading!r})"
    return None

"""Members on standard output."""

from __future__ import annotations

import json
import sys

from msgspec.structs import asdict

from wrapind.discovery.expansion.api import Member
from wrapind.sinks.delimited import write_csv
from wrapind.sinks.terminal import printable

_PAGES_IN_A_CELL = 5


def write_members(members: list[Member], as_json: bool) -> None:
    """JSON Lines if asked for; else a table on a terminal, and CSV in a pipe."""
    if as_json:
        sys.stdout.writelines(json.dumps(asdict(member)) + "\n" for member in members)
    elif sys.stdout.isatty():
        width = max(len(member.text) for member in members)
        for member in members:
            more = f" and {len(member.pages) - 1} more" * (len(member.pages) > 1)
            print(printable(f"{member.score:.2f}  {member.text:{width}}  {member.pages[0]}{more}"))
    else:
        rows = (
            {
                "member": m.text,
                "score": m.score,
                "page_count": len(m.pages),
                "pages": m.pages[:_PAGES_IN_A_CELL],
            }
            for m in members
        )
        write_csv(rows, ["member", "score", "page_count", "pages"], sys.stdout)

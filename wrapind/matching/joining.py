"""Several values as one: 136 and 95 are 136.95."""

from __future__ import annotations

from wrapind.matching.fields import IN_PIECES, IN_TEXT, NOWHERE, Found


def joined(parts: list[str | Found | None], separators: tuple[str, ...]) -> str | Found | None:
    """The last separator repeats. A missing part goes with the one before it; the first must be there."""
    if not parts or parts[0] is None:
        return None
    pieces = []
    for index, part in enumerate(parts):
        if part is not None:
            pieces.append(separators[min(index, len(separators)) - 1] if index else "")
            pieces.append(part if isinstance(part, str) else part.value)
    places = [part for part in parts if isinstance(part, Found)]
    if not places:
        return "".join(pieces)
    kind = IN_PIECES if all(place.kind in (IN_TEXT, IN_PIECES) for place in places) else NOWHERE
    return Found("".join(pieces), min(p.start for p in places), max(p.end for p in places), kind)

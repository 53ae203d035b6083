"""Which tags end which elements: the part of the WHATWG tree construction that decides extents."""

from __future__ import annotations

from functools import lru_cache

from wrapind.pages.syntax import CLOSES_PARAGRAPH, HEADINGS, TABLE_PARTS, VOID, names

CELLS = names("caption td th")
SECTIONS = names("tbody tfoot thead")
SPECIAL = (CLOSES_PARAGRAPH | TABLE_PARTS | names("button object select")) - VOID
FORMATTING = names("a b big code em font i nobr s small strike strong tt u")

# Kinds are filed beside the tag names, under keys that no tag can have.
_KINDS = {
    b" special": SPECIAL,
    b" scope": CELLS | names("object table"),
    b" item stop": SPECIAL - names("address div p"),
    b" list": names("ol ul"),
    b" heading": HEADINGS,
    b" definition": names("dd dt"),
    b" cell": CELLS,
    b" section": SECTIONS,
}
_TABLE_LEVELS = (b" section", b"tr", b" cell")
_NONE = [-1]


@lru_cache(maxsize=1024)
def _keys(name: bytes) -> tuple[bytes, ...]:
    return (name, *(kind for kind, members in _KINDS.items() if name in members))


class OpenElements:
    """The stack of open elements. Every question takes constant time, however deep it is."""

    def __init__(self) -> None:
        self.names: list[bytes] = []
        self._depths: dict[bytes, list[int]] = {}

    def push(self, name: bytes) -> None:
        for key in _keys(name):
            self._depths.setdefault(key, [-1]).append(len(self.names))
        self.names.append(name)

    def keep(self, depth: int) -> None:
        """Close all but the outermost `depth` elements."""
        while len(self.names) > depth:
            for key in _keys(self.names.pop()):
                self._depths[key].pop()

    def depth_of(self, key: bytes) -> int:
        """The index of the innermost open element of this name, or -1."""
        return self._depths.get(key, _NONE)[-1]

    def _within(self, key: bytes, barrier: bytes) -> int:
        depth = self.depth_of(key)
        return depth if depth >= self.depth_of(barrier) else -1

    def ended_by_start(self, name: bytes) -> int:
        """The index of the outermost element that this start tag ends, or -1."""
        if name in TABLE_PARTS:
            levels = _TABLE_LEVELS[2 if name in (b"td", b"th") else 1 if name == b"tr" else 0 :]
            return next((depth for key in levels if (depth := self._within(key, b"table")) >= 0), -1)
        if name in CLOSES_PARAGRAPH:
            ended = -1
            if name in (b"li", b"dd", b"dt"):
                ended = self._within(name if name == b"li" else b" definition", b" item stop")
            elif name in HEADINGS and self.names and self.names[-1] in HEADINGS:
                ended = len(self.names) - 1
            return ended if ended >= 0 else self._within(b"p", b" scope")
        if name in (b"a", b"option", b"optgroup", b"button"):
            return self._within(b"option" if name == b"optgroup" else name, b" special")
        return -1

    def ended_by_end(self, name: bytes) -> int:
        """The index of the element that this end tag ends, or -1 where a browser ignores it."""
        if name == b"table":
            return self.depth_of(name)
        if name in TABLE_PARTS:
            return self._within(name, b"table")
        if name in SPECIAL or name in FORMATTING:
            depth = self._within(b" heading" if name in HEADINGS else name, b" scope")
            return -1 if name == b"li" and depth < self.depth_of(b" list") else depth
        return self._within(name, b" special")

    def is_misnested(self, name: bytes, depth: int) -> bool:
        """Does `</b>` come inside a block that it holds? Then the block stays open."""
        return name in FORMATTING and depth < self.depth_of(b" special")

    def drop(self, depth: int) -> None:
        """End one formatting element and leave those inside it open."""
        self._depths[self.names[depth]].pop()
        self.names[depth] = b""
        self._depths.setdefault(b"", [-1]).append(depth)

"""What a page calls a column: its caption, the words beside it, and the names in its markup or its JSON."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice
from typing import NamedTuple

from wrapind.discovery.columns import Column
from wrapind.discovery.matcher.vocabulary import terms_in
from wrapind.discovery.names import header_of
from wrapind.discovery.nodes import RUN, Node
from wrapind.discovery.survey import Reading
from wrapind.discovery.template import Slot
from wrapind.drift.observations import evenly

_PLACES = 5
_LONGEST = 45
_WORDING_ENDS = re.compile(r"[\d|•·;()]|, | [-–] ")
_FIRST_WORDS = re.compile(r"[ ,)]{0,2}((?:m2|[^\W\d_]+)(?:[ ./][^\W\d_]+){0,2})\b(?![\w ]{0,12}[:：])")
_ADDRESS_WORDS = re.compile(r"(?:\w*:?//[^/]+)?([^#]{0,80}[/?=:])")
_TAG_WORDS = {"time": "date", "address": "address", "img": "image", "cite": "source"}
_SAYS_NOTHING = {"name", "title", "text", "value", "label", "content", "url", "href", "src", "rendered", "_"}
"""Keys of JSON and microdata that take their meaning from what holds them: `author.name`."""


class Naming(NamedTuple):
    """Each is some phrases."""

    caption: tuple[str, ...] = ()
    """A header, or words that are set off as a label."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    """Its key in JSON, or its `itemprop`, `property` or `id`."""
    mark: tuple[str, ...] = ()
    """The classes of its own element."""
    outer: tuple[str, ...] = ()
    """The keys and classes further up."""
    link: tuple[str, ...] = ()
    """Where the link around it leads: `/genre/`."""


class Namer:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._starts = [[text.start for text in unit.node.texts] for unit in reading.units]
        self._of_slots: dict[Slot, Naming] = {}
        self._headers: dict[Slot, str | None] = {}

    def naming(self, column: Column) -> Naming:
        slot = column.slot
        if slot not in self._of_slots:
            self._of_slots[slot] = _in_json(slot) if column.is_embedded else _in_markup(slot)
            self._headers[slot] = header_of(column, self.reading)
        places = [self._beside(column, record) for record in evenly(list(column.cells), _PLACES)]
        before, after = (_usual(texts) for texts in zip(*places))
        captions = [self._headers[slot], column.label, before if before.endswith((":", "：")) else None]
        caption = tuple(dict.fromkeys(filter(None, captions)))
        return self._of_slots[slot]._replace(
            caption=caption, before=(before,) * (before not in ("", *caption)), after=(after,) * bool(after)
        )

    def _beside(self, column: Column, record: int) -> tuple[str, str]:
        """The words on either side, in the text that it was cut from or else in the next."""
        found, root = column.cells[record][0], column
        while root.whole:
            root = root.whole
        text = next((each.value for each in root.cells.get(record, ()) if each.start == found.start), "")
        before, after = text[: found.offset].strip(), text[found.offset + len(found.value) :]
        if not column.is_embedded and not column.level and column.slot.node.name != "meta":
            texts, starts = self.reading.units[record].node.texts, self._starts[record]
            at = bisect_left(starts, found.start)
            for earlier in reversed(texts[max(at - 2, 0) : at]):
                if not any(map(str.isalnum, before)) and len(earlier.value) < _LONGEST:
                    before = earlier.value + before
                    before *= not before[0].isdigit()  # "2 bedrooms" is the field before, and no caption
                    if not before:
                        break
            if not after and (at := bisect_left(starts, found.end)) < len(texts):
                after = texts[at].value if len(texts[at].value) < _LONGEST else ""
        before = " ".join(_WORDING_ENDS.split(before[-_LONGEST:].rstrip("( "))[-1].split()[-4:])
        # Only a figure has a unit, which it may carry with it, and only a link has a text.
        if found.value[0].isdigit() and len(found.value) < 25 and not column.attribute:
            after = found.value.lstrip("0123456789.,") or after
        elif column.attribute != "href":
            after = ""
        first = _FIRST_WORDS.match(after)
        return before * any(map(str.isalpha, before)), first[1] if first else ""


def _usual(texts: tuple[str, ...]) -> str:
    """What most records have there is the template's wording, and the rest is their data."""
    keys = Counter(text.casefold()[:5] for text in texts)
    key, count = keys.most_common(1)[0]
    return next(text for text in texts if text.casefold()[:5] == key) if 2 * count > len(texts) else ""


def _owned(keys: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The key that tells, and the others. They come innermost first."""
    for index, key in enumerate(keys[:3]):
        if key.lower() not in _SAYS_NOTHING:
            if any(term.concepts for term in terms_in(key)):
                return (key,), tuple(keys[index + 1 : index + 3])
            break
    return tuple(keys[:1]), tuple(keys[1:3])


def _in_json(slot: Slot) -> Naming:
    nodes = [each.node for each in slot.lineage if each.node.name != RUN]
    keys = [node.name for node in nodes[:-1]] + [*nodes[-1].classes]
    key, outer = _owned(keys)
    return Naming(key=key, outer=outer)


def _in_markup(slot: Slot) -> Naming:
    elements = list(islice((each.node for each in slot.lineage if each.node.name not in ("", RUN)), 6))
    size = max(len(node.texts) for _, node in slot.members[:3])
    own = [node for n, node in enumerate(elements[:3]) if not n or len(node.texts) <= size + 2]
    roles = [node.role.rpartition(":")[2] for node in elements if node.role]
    key, outer = _owned(roles) if any(node.role for node in own) else ((), tuple(roles[:2]))
    marks = [mark for node in own for mark in _marks(node)] + _icons(slot.node)
    marks += [_TAG_WORDS[node.name] for node in own if node.name in _TAG_WORDS]
    further = [mark for node in elements[len(own) : len(own) + 3] for mark in _marks(node)]
    addresses = (node.attributes["href"].value for node in own if "href" in node.attributes)
    link = [match[1] for address in addresses if (match := _ADDRESS_WORDS.match(address))]
    return Naming(key=key, mark=tuple(marks), outer=(*outer, *further), link=tuple(link))


def _marks(node: Node) -> list[str]:
    """`card__price` is a price."""
    return [name.rpartition("__")[2] or name for name in node.classes[:6]]


def _icons(node: Node) -> list[str]:
    """The names of a picture right before it."""
    holder = node.parent
    while holder and len(holder.children) == 1:
        node, holder = holder, holder.parent
    if not holder or len(holder.children) < 2 or holder.children[1] is not node or holder.children[0].texts:
        return []
    icon = holder.children[0]
    return [
        *_marks(icon),
        *(icon.attributes[name].value for name in ("alt", "title") if name in icon.attributes),
    ]

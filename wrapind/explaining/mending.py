"""The nearest miss of a delimiter: the least change to it with which the real matcher finds it."""

from __future__ import annotations

import heapq
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from wrapind.errors import WrapindError
from wrapind.explaining.model import Miss, line_at, shown
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.scopes import Scope
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text
from wrapind.pages.tree import END, START, TEXT, Token, tree_of
from wrapind.rules.notation import LITERAL_STAR, Class, Item, Tag, Words, escape, parse, write_tag

Items: TypeAlias = tuple[Item | None, ...]
"""Those of a delimiter or pattern; None is a skip."""
Penalty: TypeAlias = Callable[[str], float]
"""For a step's mended text: from 0, if the rule then reads just what it should, to `USELESS`."""

USELESS = 0.65
MOST_COST = 1.0
"""Anything further off than this, its penalty included, is no near miss."""
_MOST_SEARCHES = 600
_MOST_RIVALS = 12
_MOST_PLACES = 60
_MOST_OPTIONS = 3000
_LONGEST_CAPTION = 80
_LIKE_ENOUGH = 0.2
_EDIT, _OTHER_NAME, _OTHER_END, _ADDED, _SKIPPED, _DROPPED = 0.1, 0.25, 0.1, 0.15, 0.2, 0.45
_WORD = re.compile(r"[^\W_]+")
_COMMON = ("a", "b", "div", "i", "img", "li", "meta", "p", "script", "span", "td", "tr")
_KIN = ({"b", "strong"}, {"i", "em"}, {"h1", "h2", "h3", "h4", "h5", "h6"}, {"td", "th"}, {"ul", "ol"})


class _Change(NamedTuple):
    cost: float
    items: Items
    """What takes the place of one item."""
    words: str


def items_of(text: str) -> Items:
    return tuple(item for segment in parse(text) for item in (None, *segment))[1:]


def write_items(items: Items) -> str:
    return " ".join(map(_write_item, items))


def _write_item(item: Item | None) -> str:
    if isinstance(item, Tag):
        tag = f"</{item.name}>" if item.closing else write_tag(item.name, *item.attributes)
        return tag.replace(LITERAL_STAR, "\\*")
    if isinstance(item, Class):
        return f"{{{'' if item.taken else '_'}{item.name}}}"
    return "*" if item is None else escape(item.text)


@lru_cache(maxsize=2**14)
def distance(one: str, other: str) -> float:
    """From 0 to 1. Names that merely share some letters are as far apart as any."""
    one, other = one.casefold()[:_LONGEST_CAPTION], other.casefold()[:_LONGEST_CAPTION]
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    shorter, longer = sorted((len(one), len(other)))
    shared = sum(block.size for block in blocks if block.size >= min(4, max(shorter, 2)))
    words, others = (set(_WORD.findall(each)) for each in (one, other))
    has_all_words = words and others and (words <= others or others <= words)
    return (1 - (shared / shorter + shared / longer) / 2) / (2 if has_all_words else 1) if shorter else 1


def nearest_delimiter(text: str, tape: Tape, scope: Scope, penalty: Penalty) -> Miss | None:
    """Cheapest first, item by item; a prefix that matches nowhere is given up."""
    wanted, page, order = items_of(text), _Stretch(tape, scope), count()
    waiting: list[tuple[float, int, int, Items, tuple[str, ...]]] = [(0, 0, 0, (), ())]
    best, least = None, MOST_COST
    for _ in range(_MOST_SEARCHES):
        if not waiting or waiting[0][0] >= least:
            break
        cost, _, index, items, changes = heapq.heappop(waiting)
        is_free = not items or items[-1] is None
        places = [] if is_free else list(islice(page.places(write_items(items)), _MOST_PLACES))
        if not is_free and not places:
            continue
        if index < len(wanted):
            for change in [_Change(0, (wanted[index],), ""), *page.changes(wanted, index, places)]:
                said = (*changes, change.words) if change.words else changes
                heapq.heappush(
                    waiting, (cost + change.cost, next(order), index + 1, items + change.items, said)
                )
        elif places and changes and (total := cost + penalty(write_items(items))) < least:
            best, least = Miss(" and ".join(changes), line_at(tape, places[0][0]), write_items(items)), total
    return best


def longest_prefix(text: str, tape: Tape, scope: Scope) -> Miss | None:
    """How far a delimiter of several items gets."""
    wanted, page = items_of(text), _Stretch(tape, scope)
    for size in range(len(wanted) - 1, 0, -1):
        if wanted[size - 1] and (place := next(page.places(write_items(wanted[:size])), None)):
            rest = write_items(wanted[size:]).removeprefix("* ")
            is_telling = size > 1 or not isinstance(wanted[0], Tag) or wanted[0].attributes
            words = f"`{write_items(wanted[:size])}` is there, but no `{rest}` follows"
            return Miss(words, line_at(tape, place[0])) if is_telling else None
    return None


class _Stretch:
    """What the page has where a delimiter was sought."""

    def __init__(self, tape: Tape, scope: Scope) -> None:
        self.tape, self.scope, self.tree = tape, scope, tree_of(tape)
        self._anywhere: dict[Item, list[_Change]] = {}

    def places(self, delimiter: str) -> Iterator[tuple[int, int]]:
        try:
            left, start = left_delimiter(delimiter), self.scope.start
        except WrapindError:  # a name on the page that the notation cannot spell
            return
        while (place := left.find(self.tape, start, self.scope.end)) and place[1] > start:
            yield place
            start = place[1]

    def changes(self, wanted: Items, index: int, places: list[tuple[int, int]]) -> list[_Change]:
        """For one item, which follows these places; without any, it may stand anywhere."""
        item = wanted[index]
        if item is None or isinstance(item, Class):
            return []
        changes = []
        if len(wanted) > 1 and isinstance(item, Tag) and index < len(wanted) - 1:
            changes.append(_Change(_DROPPED, (), f"`{_write_item(item)}` is missing"))
        if not places:
            if item not in self._anywhere:
                tokens = self.tree.tokens[max(self.tree.index_at(self.scope.start), 0) :]
                within = [(token, token.start) for token in tokens if token.start < self.scope.end]
                self._anywhere[item] = self._rivals(item, within, len(wanted) > 1)
            return changes + self._anywhere[item]
        following = [(token, max(token.start, end)) for _, end in places if (token := self._after(end))]
        for name in dict.fromkeys(token.name for token, _ in following if token.kind == START):
            changes.append(
                _Change(_ADDED, (Tag(name), item), f"`<{name}>` comes before `{_write_item(item)}`")
            )
        for name in dict.fromkeys(token.name for token, _ in following if token.kind == END):
            words = f"`</{name}>` comes before `{_write_item(item)}`"
            changes.append(_Change(_ADDED / 2, (Tag(name, True), item), words))
        if any(
            isinstance(each, Words) or (isinstance(each, Tag) and each.attributes) for each in wanted[:index]
        ):
            changes.append(_Change(_SKIPPED, (None, item), f"something comes before `{_write_item(item)}`"))
        return changes + self._rivals(item, following, True)

    def _after(self, offset: int) -> Token | None:
        index = max(self.tree.index_at(offset), 0)
        for token in self.tree.tokens[index : index + 2]:
            if token.end > offset and self.tape.data[max(token.start, offset) : token.end].strip():
                return token
        return None

    def _rivals(self, item: Tag | Words, tokens: list[tuple[Token, int]], has_context: bool) -> list[_Change]:
        if isinstance(item, Words):
            texts = (
                visible_text(self.tape, start, token.end) for token, start in tokens if token.kind == TEXT
            )
            options = dict.fromkeys(each for text in texts if text for each in _captions(text, item.text))
            changes = [_reworded(item, text) for text in islice(options, _MOST_OPTIONS)]
        elif item.closing:
            names = dict.fromkeys(token.name for token, _ in tokens if token.kind == END and has_context)
            changes = [
                _Change(_OTHER_END, (Tag(name, True),), f"`</{name}>` stands for `</{item.name}>`")
                for name in names
            ]
        else:
            elements = (token.element for token, _ in tokens if token.kind == START)
            tags = dict.fromkeys((each.name, tuple(self.tree.attributes(each).items())) for each in elements)
            changes = [_retagged(item, *tag, has_context) for tag in islice(tags, _MOST_OPTIONS)]
        distinct = {each.items: each for each in sorted(changes, key=lambda each: -each.cost)}
        others = (each for each in distinct.values() if each.items != (item,) and each.cost < MOST_COST)
        return heapq.nsmallest(_MOST_RIVALS, others, key=lambda each: each.cost)


def _captions(text: str, wanted: str) -> list[str]:
    """A text may hold its value too: so up to the mark that ended the old caption, or just as many words."""
    mark = wanted[-1]
    if not mark.isalnum() and mark in text:
        text = text[: text.index(mark) + 1]
    text, size = text[:_LONGEST_CAPTION].strip(), len(wanted.split())
    words = text.split() if mark.isalnum() else []
    runs = (" ".join(words[start : start + size]) for start in range(len(words) - size + 1))
    return [text, *(run for run in runs if distance(run, wanted) < _LIKE_ENOUGH)]


def _reworded(item: Words, text: str) -> _Change:
    cost = _EDIT + 0.7 * distance(item.text, text)
    return _Change(cost, (Words(text),), f"{shown(text)} stands for {shown(item.text)}")


def _retagged(item: Tag, name: str, attributes: tuple[tuple[str, str], ...], has_context: bool) -> _Change:
    cost = _EDIT
    if item.name not in (name, "*"):
        is_kin = any({name, item.name} <= kin for kin in _KIN)
        cost += _EDIT if is_kin else _OTHER_NAME if item.attributes or has_context else MOST_COST
    kept: dict[str, str | None] = {}
    parts = [(key, part) for key, value in attributes for part in _parts(key, value) if "*" not in part]
    wanted = [(key, part) for key, value in item.attributes for part in _parts(key, value or "")]
    for key, part in wanted:
        if not part and key in dict(attributes):
            kept[key] = None
            continue
        options = [
            (distance(part.strip("*"), its) + _OTHER_NAME * (own != key), own, its) for own, its in parts
        ]
        apart, own, its = min(options, default=(1, "", ""))
        if apart < 1 or own == key:
            before = kept.get(own) if own == "class" else None
            kept[own] = before if before and its in before.split() else f"{before} {its}" if before else its
        cost += (0.6 if has_context else 0.9) * min(apart, 1) / len(wanted)
    if name == item.name and name not in _COMMON:
        cost = min(cost, _DROPPED + _EDIT)  # its name says much by itself
    tag = Tag(name, False, tuple(kept.items()))
    return _Change(cost, (tag,), f"`{_write_item(tag)}` stands for `{_write_item(item)}`")


def _parts(key: str, value: str) -> list[str]:
    return value.split() or [""] if key == "class" else [value[:_LONGEST_CAPTION]]

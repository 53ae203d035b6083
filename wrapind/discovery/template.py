"""Merging records into one template (RoadRunner: Crescenzi, Mecca and Merialdo 2001).

RoadRunner walks two pages as strings: where their texts differ is a field, and where their tags differ an
optional or repeated part. We merge all the trees at once, level by level, and let labels and classes say
which siblings correspond, so that nothing has to be undone.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from wrapind.discovery.likeness import Traits, aligned, overlap, traits_of, typical
from wrapind.discovery.nodes import RUN, Node, run_of
from wrapind.discovery.wording import Wording, label_key
from wrapind.pages.elements import BLOCKS

_LINK_STEM = re.compile(r"(?:\w+://[^/]+)?[./]*+([A-Za-z_.-]+)[/?]")
_MOST_CONSTANT_FACTS = 12
_MOST_ALIGNED = 40
_MOST_BY_PLACE = 4
"""Of like siblings, so many may each be a field of their own too."""


class Member(NamedTuple):
    record: int
    node: Node


@dataclass(eq=False)
class Slot:
    """A place in the template, and the node that each record has there."""

    members: list[Member]
    parent: Slot | None = None
    label: str | None = None
    repeats: bool = False
    """It, or a slot above it, holds any number of nodes in a record."""
    by_place: bool = False
    """It, or a slot above it, is one of several like siblings that a repeating slot also holds."""
    children: list[Slot] = field(default_factory=list)

    @cached_property
    def node(self) -> Node:
        return self.members[0].node

    @cached_property
    def lineage(self) -> tuple[Slot, ...]:
        """Itself and the slots above it, innermost first."""
        return (self, *self.parent.lineage) if self.parent else (self,)


class _Child(NamedTuple):
    holder: int
    """The index of its parent among the members of the slot above."""
    member: Member
    label: str | None


def merge(records: list[Node], wording: Wording) -> list[Slot]:
    """Every slot of the records' template, each before those inside it."""
    slots = []
    waiting = [Slot([Member(*each) for each in enumerate(records)])]
    while waiting:
        slots.append(slot := waiting.pop())
        for children in () if _is_boilerplate(slot) else _by_kind(slot, wording):
            slot.children += _slots(slot, children, wording)
        waiting += reversed(slot.children)
    return slots


def _is_boilerplate(slot: Slot) -> bool:
    """A menu or a block of settings that is the same in every record. A few texts may be facts that agree."""
    first, last = slot.members[0], slot.members[-1]
    if first.record == last.record or len(first.node.texts) <= _MOST_CONSTANT_FACTS or not first.node.digest:
        return False
    return all(member.node.digest == first.node.digest for member in slot.members)


def _has_words(node: Node) -> bool:
    return bool(node.found and not node.name and any(map(str.isalnum, node.found.value)))


def _is_block(node: Node) -> bool:
    return node.name in BLOCKS


def _in_lines(siblings: list[list[Node]]) -> list[list[Node]]:
    """Where breaks cut mixed text into lines, each line becomes one node."""
    parts = [[(is_block, list(run)) for is_block, run in groupby(nodes, _is_block)] for nodes in siblings]
    mixed = sum(
        len(runs) > 1 and any(len(r) > 1 and any(map(_has_words, r)) for _, r in runs) for runs in parts
    )
    if mixed < 0.25 * len(parts):
        return siblings
    return [
        [node for is_block, run in runs for node in (run if is_block else [run_of(run)])] for runs in parts
    ]


def _labelled(nodes: list[Node], wording: Wording) -> Iterator[tuple[Node, str | None]]:
    """What follows a label, up to the next one or the end of its line, becomes one node."""
    label: str | None = None
    held: list[Node] = []
    for node in nodes:
        text = wording.as_label(node) if len(nodes) > 1 else None
        has_value = any(each.texts for each in held)
        if text or (has_value and _is_block(node) and node.sign != held[-1].sign):
            if held:
                yield run_of(held), label
            label, held = text, []
        if label and not text:
            held.append(node)
        elif not text:
            yield node, None
    if held:
        yield run_of(held), label


def _by_kind(slot: Slot, wording: Wording) -> list[list[_Child]]:
    """The children of the slot's nodes, sorted by their name, label and steady classes."""
    if not any(member.node.children for member in slot.members):
        return []
    siblings = [member.node.children for member in slot.members]
    if slot.node.name == "tr" and (cells := _by_cell(slot)):
        return cells
    if slot.node.name != RUN or not slot.parent:
        siblings = _in_lines(siblings)
    children = [
        _Child(holder, Member(member.record, node), label)
        for holder, (member, nodes) in enumerate(zip(slot.members, siblings))
        for node, label in _labelled(nodes, wording)
        if node.texts or node.attributes or node.children or node.name == "td"
    ]
    support = Counter(
        (name, mark)
        for name, mark, _ in {
            (c.member.node.name, mark, c.holder) for c in children for mark in _marks(c.member.node)
        }
    )
    holders = Counter(name for name, _ in {(c.member.node.name, c.holder) for c in children})
    kinds: dict[tuple[object, ...], list[_Child]] = defaultdict(list)
    for child in children:
        node = child.member.node
        marks = _marks(node)
        steady = [mark for mark in marks if support[node.name, mark] >= 0.85 * holders[node.name]]
        fallback = [mark for mark in marks if support[node.name, mark] > 1][:1]
        kinds[node.name, label_key(child.label), *(sorted(steady) or fallback)].append(child)
    linked = (part for same in _without_variants(list(kinds.values())) for part in _by_link(same).values())
    return [part for same in linked for part in _by_label(same, wording)]


def _by_cell(slot: Slot) -> list[list[_Child]]:
    """In rows of one width, a cell's place says more than its class, which may only colour it."""
    widths = {len(member.node.children) for member in slot.members}
    if len(widths) > 1 or (width := widths.pop()) < 4 or len(slot.members) < 3:
        return []
    rows = list(enumerate(slot.members))
    return [[_Child(i, Member(r, node.children[n]), None) for i, (r, node) in rows] for n in range(width)]


def _without_variants(kinds: list[list[_Child]]) -> list[list[_Child]]:
    """Nodes that hold the same things and never stand together differ only in a class, such as a stripe's."""
    kept: list[tuple[list[_Child], set[int], Traits]] = []
    for children in kinds:
        first, holders = children[0], {child.holder for child in children}
        traits = typical([traits_of(child.member.node) for child in children[:5]])
        for same, theirs, usual in kept[-_MOST_ALIGNED:] if len(traits) > 2 else ():
            is_kin = (same[0].member.node.name, same[0].label) == (first.member.node.name, first.label)
            if is_kin and holders.isdisjoint(theirs) and overlap(traits, usual) >= 0.6:
                same += children
                same.sort(key=lambda child: child.holder)
                theirs |= holders
                break
        else:
            kept.append((children, holders, traits))
    return [children for children, _, _ in kept]


def _by_link(children: list[_Child]) -> dict[str, list[_Child]]:
    """Links side by side are different fields if they lead to different parts of the site."""
    holders = len({child.holder for child in children})
    if children[0].member.node.name != "a" or len(children) < 1.3 * holders:
        return {"": children}
    parts: dict[str, list[_Child]] = defaultdict(list)
    for child in children:
        link = child.member.node.attributes.get("href")
        match = _LINK_STEM.match(link.value) if link else None
        parts[match[1] if match else ""].append(child)
    for stem in [s for s, part in parts.items() if s and 2 * len({c.holder for c in part}) <= holders]:
        parts[""] = sorted(
            parts[""] + parts.pop(stem), key=lambda child: (child.holder, child.member.node.start)
        )
    return parts


def _marks(node: Node) -> list[str]:
    if node.name == RUN:
        first = node.children[0]
        return [first.sign] if first.classes else []
    return [*node.classes, f"#{node.role}"] if node.role else list(node.classes)


def _by_label(children: list[_Child], wording: Wording) -> list[list[_Child]]:
    """Like siblings, such as the rows of a table of facts, go by the label in each."""
    if children[0].label:
        return [children]
    labels = [wording.label_in(child.member.node) for child in children]
    if len({child.holder for child in children}) == len(children):
        keys = Counter(map(label_key, labels))
        is_one = keys.most_common(1)[0][1] >= 0.8 * len(children)
        label = next((each for each in labels if is_one and 2 * keys[label_key(each)] > len(children)), None)
        return [[child._replace(label=label) for child in children]]
    parts: dict[str, list[_Child]] = defaultdict(list)
    for child, label in zip(children, labels):
        parts[label_key(label)].append(child._replace(label=label))
    # Bullet points are one field too, though some of them start with a label.
    are_bullets = all(
        child.member.node.name == "li" and len(child.member.node.texts) < 2 for child in children
    )
    return [*parts.values(), *[children] * (are_bullets and len(parts) > 1)]


def _slots(parent: Slot, children: list[_Child], wording: Wording) -> list[Slot]:
    def slot(members: list[Member], repeats: bool = False, by_place: bool = False) -> Slot:
        return Slot(
            members, parent, children[0].label, parent.repeats or repeats, parent.by_place or by_place
        )

    rows = [[child.member for child in row] for _, row in groupby(children, lambda child: child.holder)]
    everyone = [child.member for child in children]
    longest = max(map(len, rows))
    if longest == 1:
        return [slot(everyone)]
    if longest > _MOST_ALIGNED:
        return [slot(everyone, repeats=True)]
    traits = [[traits_of(member.node) for member in row] for row in rows]
    usual = typical([each for row in traits for each in row])
    likeness = sum(overlap(each, usual) for row in traits for each in row) / len(everyone)
    is_steady = Counter(map(len, rows)).most_common(1)[0][1] >= 0.8 * len(rows)
    is_alike = likeness >= (0.75 if is_steady else 0.6) and not (everyone[0].node.name == "td" and is_steady)
    if not is_alike:
        return [slot(members) for members in _by_place(rows, traits, wording)]
    slots = [slot(everyone, repeats=True)]
    if not parent.repeats and not (parent.by_place and longest > 2):
        is_short = longest <= _MOST_BY_PLACE or (is_steady and longest <= 3 * _MOST_BY_PLACE)
        places = _by_place(rows, traits, wording) if is_short else [[row[0] for row in rows]]
        slots += [slot(members, by_place=True) for members in places]
    return slots


def _by_place(rows: list[list[Member]], traits: list[list[Traits]], wording: Wording) -> list[list[Member]]:
    """Partial alignment (Zhai and Liu 2005), starting from a row of the commonest length."""
    size = max(Counter(map(len, rows)).items(), key=lambda pair: (pair[1], pair[0]))[0]
    if all(len(row) == size for row in rows):
        return [list(members) for members in zip(*rows)]
    known: list[Traits] = []
    places: list[list[Member]] = []
    for row, plain in sorted(zip(rows, traits), key=lambda pair: len(pair[0]) != size):
        own = [
            each | {text.value for text in member.node.texts[:8] if wording.is_fixed(text.value)}
            for member, each in zip(row, plain)
        ]
        is_usual = len(row) == size == len(known)
        added = at = 0
        for member, each, place in zip(row, own, range(size) if is_usual else aligned(known, own)):
            if place is None:
                known.insert(at, each)
                places.insert(at, [])
                added += 1
            else:
                at = place + added
            places[at].append(member)
            at += 1
    return [sorted(members, key=lambda member: member.record) for members in places]

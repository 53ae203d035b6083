"""Which of a text's values make up each record."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from wrapind.text.matching.tagger import Tagged

if TYPE_CHECKING:
    from wrapind.labels.model import Span
    from wrapind.text.matching.links import Link

_Value = TypeVar("_Value", Tagged, "Span")


def likeliest(values: Sequence[Tagged], lists: Collection[str]) -> list[Tagged]:
    """All values of the fields that are lists, and the most confident (or the first) of each other field."""
    best = {value[2]: value for value in sorted(values, key=lambda value: (value[3], -value[0]))}
    return [value for value in values if value[2] in lists or value is best[value[2]]]


def in_turn(values: Iterable[_Value], lists: Collection[str]) -> list[list[_Value]]:
    """A new record wherever a field comes again."""
    records: list[list[_Value]] = []
    filled: set[str] = set()
    for value in values:
        if not records or value[2] in filled:
            records.append([])
            filled.clear()
        records[-1].append(value)
        if value[2] not in lists:
            filled.add(value[2])
    return records


def anchored(
    values: Sequence[Tagged], roles: Iterable[Link], anchor: str, lists: Collection[str]
) -> list[list[Tagged]]:
    """A record for each value of the anchor, with the values linked to it; records may share those.

    Values that no anchor claims still make a record if several stand together, as an anchor may be missed.
    """
    records = {number: [number] for number, value in enumerate(values) if value[2] == anchor}
    for head, tail, _, _ in sorted(roles, key=lambda link: -link.confidence):
        field = values[tail][2]
        if head in records and (field in lists or all(values[n][2] != field for n in records[head])):
            records[head].append(tail)
    claimed = {number for record in records.values() for number in record}
    strays: list[list[Tagged]] = [[]]
    for number, value in enumerate(values):
        if number in claimed:
            strays.append([])
        else:
            strays[-1].append(value)
    placed = [(values[head][0], [values[n] for n in sorted(record)]) for head, record in records.items()]
    placed += [
        (record[0][0], record)
        for run in strays
        for record in in_turn(run, lists)
        if len({value[2] for value in record}) > 1
    ]
    return [record for _, record in sorted(placed)]

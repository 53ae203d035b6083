"""Extracted rows in the shape of labels, and which row is which labelled record."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from typing import Any, TypeAlias

from wrapind.labels.model import Children, Record, Value
from wrapind.matching.outcome import Outcome, ValueSpan
from wrapind.rules.model import Spec

Cells: TypeAlias = dict[str, list[Value]]
"""The values of a record or a row, by field."""

_NEARBY = 20
"""How many rows on each side are tried for a value that many rows share, which keeps the work linear."""


def extracted_cells(outcome: Outcome) -> list[Cells]:
    """Each row's values as text, with their places; those of its children together, by path.

    The outcome must hold its spans.
    """
    rows: list[Cells] = [{} for _ in outcome.rows]
    for span in outcome.spans:
        rows[span.row].setdefault(span.field, []).append(_value(span))
    return rows


def extracted_records(outcome: Outcome, spec: Spec) -> list[Record]:
    """The same in the shape of labels: a field is a list of values, or `Children`."""
    records: list[dict[str, Any]] = [{} for _ in outcome.rows]
    for span in outcome.spans:
        record, name, fields = records[span.row], span.field, spec.fields
        for holder, index in span.within:
            children = record.setdefault(holder, Children([], fields[holder].pairs)).records
            if index == len(children):
                children.append({})
            record, name, fields = children[index], name[len(holder) + 1 :], fields[holder].fields or {}
        record.setdefault(name, []).append(_value(span))
    return records


def _value(span: ValueSpan) -> Value:
    return Value(span.value, None if span.start is None or span.end is None else (span.start, span.end))


def pair_up(records: Sequence[Set[Hashable]], rows: Sequence[Set[Hashable]]) -> dict[int, int]:
    """For each record that shares a value with some row, the index of its row.

    Pairs that share most come first; among equals, those that keep the labels' order.
    """
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        for value in row:
            holders[value].append(index)
    candidates = set()
    for index, (record, shift) in enumerate(zip(records, _shifts(records, holders))):
        for value in record:
            middle = bisect_left(holders[value], index + shift)
            for other in holders[value][max(middle - _NEARBY, 0) : middle + _NEARBY]:
                candidates.add((-len(record & rows[other]), abs(other - index - shift), index, other))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, index, other in sorted(candidates):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return pairs


def pair_all(
    records: Sequence[Set[Hashable]], rows: Sequence[Set[Hashable]], complete: bool
) -> tuple[dict[int, int], set[int]]:
    """Each record's row, and the rows that should not be there: all others, or those among the labelled.

    A record with no value right gets the free row that stands where it should.
    """
    pairs = pair_up(records, rows)
    taken = set(pairs.values())
    shift = pairs[min(pairs)] - min(pairs) if pairs else 0
    for index in range(len(records)):
        if index in pairs:
            shift = pairs[index] - index
        elif 0 <= index + shift < len(rows) and index + shift not in taken:
            pairs[index] = index + shift
            taken.add(index + shift)
    judged = range(len(rows)) if complete else range(min(taken, default=0), max(taken, default=0))
    return pairs, set(judged) - taken


def _shifts(records: Sequence[Set[Hashable]], holders: dict[Hashable, list[int]]) -> list[int]:
    """How far down the rows each record is expected, going by the values that only one row has."""
    known = [
        min((holders[value][0] - index for value in record if len(holders[value]) == 1), default=None)
        for index, record in enumerate(records)
    ]
    shift = next((found for found in known if found is not None), 0)
    return [shift := shift if found is None else found for found in known]

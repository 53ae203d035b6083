"""Picking the columns for a wrapper: the worthiest, without two that say the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from wrapind.discovery.columns import Column
from wrapind.discovery.survey import Reading
from wrapind.discovery.wording import label_key
from wrapind.discovery.worth import WEIGHTS, Appraisal
from wrapind.rules.model import PAGE_LEVEL

_LEAST_WORTH = (-5.5, -4.5)
"""On pages of one record, and in lists."""
_OF_THE_PAGE = 3
"""In a list, so many columns may come from outside its records."""
_SHORTLIST = 8
_OVERLAP_COST = 0.5
"""For each chosen column that is read from the same text."""


def best_columns(reading: Reading, most: int, weights: Mapping[str, float] = WEIGHTS) -> list[Column]:
    """The worthiest first."""
    appraisal = Appraisal(reading)
    worths = {
        column: appraisal.worth(column, weights) for column in reading.columns if appraisal.is_data(column)
    }
    waiting = sorted(worths, key=worths.__getitem__, reverse=True)[: _SHORTLIST * most]
    chosen: list[Column] = []
    while waiting and len(chosen) < most:
        column = max(waiting, key=worths.__getitem__)
        if worths[column] < _LEAST_WORTH[bool(reading.listing)] and chosen:
            break
        waiting.remove(column)
        if column.level == PAGE_LEVEL and sum(other.level == PAGE_LEVEL for other in chosen) >= _OF_THE_PAGE:
            continue
        twin = next((other for other in chosen if _agree(column, other)), None)
        if not twin:
            chosen.append(column)
            for other in waiting:
                worths[other] -= _OVERLAP_COST * _overlap(column, other)
        elif len(column.cells) > 1.1 * len(twin.cells):
            chosen[chosen.index(twin)] = column
    return chosen


def _agree(column: Column, other: Column) -> bool:
    """On all the records that both have, of which there are enough."""
    labels = {label_key(column.label), label_key(other.label)}
    if len(labels - {""}) == 2 and not _overlap(column, other):
        return False
    needed = 0.75 if column.cut == "piece" else 0.97
    mine, theirs = column.values, other.values
    shared = mine.keys() & theirs.keys()
    verdicts = Counter(mine[record] == theirs[record] for record in shared)
    return 2 * len(shared) > min(len(mine), len(theirs)) and verdicts[True] >= needed * len(shared)


def _overlap(column: Column, other: Column) -> bool:
    """Is one's value a part of the other's, in the same place?"""
    record = next((record for record in column.cells if record in other.cells), None)
    if record is None or column.is_embedded:
        return False
    mine, theirs = column.cells[record][0], other.cells[record][0]
    is_within = mine.value in theirs.value or theirs.value in mine.value
    return is_within and mine.start < theirs.end and theirs.start < mine.end

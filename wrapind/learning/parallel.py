"""Lists that were labelled side by side, such as reviewers and their stars, and do not keep in step."""

from __future__ import annotations

import json
from itertools import combinations, pairwise

from wrapind.drift.observations import evenly
from wrapind.learning.doubts import Rows
from wrapind.learning.examples import Sample
from wrapind.matching.places import byte_span
from wrapind.matching.records import Record
from wrapind.rules.model import Spec

_LOOKED_AT = 20
_SHOWN_CHARACTERS = 30


def parallel_lists(spec: Spec, rows: Rows) -> list[str]:
    """A note for each set of them, with the nested labels that would keep their values together."""
    records = [(sample, record) for sample, found in rows.items() for _, record in found]
    sets: list[list[str]] = []
    for pair in combinations([name for name, field in spec.fields.items() if field.many], 2):
        both = [(s, r) for s, r in records if all(len(r[name]) > 1 for name in pair)]
        verdicts = [_take_turns(*each, pair) for each in evenly(both, _LOOKED_AT)]
        if 2 * sum(verdicts) > len(verdicts):
            if known := next((names for names in sets if set(names) & set(pair)), None):
                known += [name for name in pair if name not in known]
            else:
                sets.append(list(pair))
    notes = []
    for names in sets:
        if uneven := [(s, r) for s, r in records if len({len(r[name]) for name in names}) > 1]:
            sample, record = max(records, key=lambda each: min(2, *(len(each[1][name]) for name in names)))
            notes.append(
                f"the lists {', '.join(names)} run side by side, but differ in length in {len(uneven)} of "
                f"{len(records)} records, as on {uneven[0][0].name}, so their values slip out of step. "
                f"Label them as child records: {_nested(sample, record, names)}"
            )
    return notes


def _in_order(sample: Sample, record: Record, names: tuple[str, ...] | list[str]) -> list[tuple[str, str]]:
    """The first values of these fields as the page has them, each after its field's name."""
    placed = [
        ((byte_span(sample.tape, found) or (found.start, 0))[0], name, found.value)
        for name in names
        for found in record[name][:_LOOKED_AT]
    ]
    return [(name, value) for _, name, value in sorted(placed, key=lambda each: each[0])]


def _take_turns(sample: Sample, record: Record, names: tuple[str, str]) -> bool:
    turns = sum(one[0] != other[0] for one, other in pairwise(_in_order(sample, record, names)))
    return turns > min(_LOOKED_AT, *(len(record[name]) for name in names))


def _nested(sample: Sample, record: Record, names: list[str]) -> str:
    children: list[dict[str, str]] = [{}]
    for name, value in _in_order(sample, record, names):
        if name in children[-1]:
            children.append({})
        children[-1][name] = value if len(value) <= _SHOWN_CHARACTERS else value[:_SHOWN_CHARACTERS] + "…"
    return json.dumps({"items": children[:2]}, ensure_ascii=False)

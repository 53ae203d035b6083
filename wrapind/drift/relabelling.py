"""Labels for the learner, made from the columns that were found again or from what a wrapper still reads."""

from __future__ import annotations

from collections.abc import Mapping

from wrapind.discovery.columns import Column
from wrapind.discovery.survey import Reading
from wrapind.labels.model import Label, LabelledPage, Record, Value
from wrapind.learning.examples import Sample
from wrapind.matching.fields import IN_SCRIPT, NOWHERE, Found
from wrapind.matching.places import character_offsets
from wrapind.pages.page import Page
from wrapind.rules.model import Spec

_DETAIL_PAGES = 6
_LIST_PAGES = 3
_LIST_RECORDS = 150


def labelled_page(
    sample: Sample, page: Page, records: list[dict[str, list[Found]]], spec: Spec, complete: bool
) -> LabelledPage:
    """Each value is pinned to its place. A field that a record leaves out is unknown, unless `complete`."""
    everything = [each for record in records for found in record.values() for each in found]
    offsets = character_offsets(
        sample.tape.data, {at for each in everything for at in (each.start, each.end)}
    )

    def label(name: str, found: list[Found]) -> Label:
        values = [
            Value(f.value, None if f.kind in (IN_SCRIPT, NOWHERE) else (offsets[f.start], offsets[f.end]))
            for f in found
        ]
        return (values if spec.fields[name].many else values[0]) if values else None

    labels: list[Record] = [
        {name: label(name, found) for name, found in record.items()} for record in records
    ]
    return LabelledPage(page, labels, complete, where=page.name)


def from_columns(
    reading: Reading, columns: Mapping[str, Column], pages: Mapping[Sample, Page], spec: Spec
) -> list[LabelledPage]:
    by_page: dict[Sample, list[dict[str, list[Found]]]] = {}
    for index, (sample, _) in enumerate(reading.units):
        record = {name: column.cells[index] for name, column in columns.items() if index in column.cells}
        for name, column in columns.items():
            label = (column.label or "").strip(":： ").encode()
            if name not in record and label and label not in sample.tape.data:
                record[name] = []
        if any(record.get(name) for name, column in columns.items() if not column.level):
            by_page.setdefault(sample, []).append(record)

    def gaps(sample: Sample) -> float:
        """Where the alignment found most, it is likeliest to be right."""
        records = by_page[sample]
        return round(1 - sum(map(len, records)) / len(records) / len(columns), 1) + (len(records) < 3)

    labelled, count = [], 0
    for sample in sorted(by_page, key=gaps)[: _LIST_PAGES if reading.listing else _DETAIL_PAGES]:
        records = by_page[sample]
        if reading.listing and count and count + len(records) > _LIST_RECORDS:
            continue
        count += len(records)
        is_whole = reading.listing is not None and (
            sum(unit.sample is sample for unit in reading.listing.records)
            == sum(unit.sample is sample for unit in reading.units)
        )
        labelled.append(labelled_page(sample, pages[sample], records, spec, is_whole))
    return labelled

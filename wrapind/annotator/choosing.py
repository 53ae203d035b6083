"""What the box that opens at a selection offers: values, and the likeliest record and field for them."""

from __future__ import annotations

from typing import Any

from wrapind.annotator import values
from wrapind.annotator.actions import Seen
from wrapind.annotator.marks import At
from wrapind.annotator.pairs import pairs_around
from wrapind.annotator.placing import Homes, Layout
from wrapind.annotator.plan import Plan
from wrapind.annotator.project import Project
from wrapind.annotator.rows import NOWHERE, Row, Rows
from wrapind.annotator.table import Table

_SAMPLES = 3


def choices(project: Project, seen: Seen, at: At | None, tags: list[At]) -> dict[str, Any]:
    """`places` has the row for the page's records under "", and for each list of children under its id."""
    project.check(seen)
    plan, page = project.plan, project.book.pages[seen.page]
    offers = [offer._asdict() for offer in values.offers(page, at, tags)]
    if page.is_text or not (at or tags):
        return {"offers": offers, "places": {}}
    table = project.table(seen.model, seen.page, plan)
    samples = _samples(table, plan)
    for offer in offers:
        scores = {n: max(table.layout.likeness(offer["at"][0], p) for p in own) for n, own in samples.items()}
        offer["likely"] = max(scores, key=scores.__getitem__) if any(scores.values()) else None
    place = offers[0]["at"][0] if at and offers else (at or tags[0])[0]
    if pairs := pairs_around(table.layout, place):
        text = " · ".join(f"{key.text}: {value.text}" for key, value in pairs)
        likely = next((field.id for field in plan.fields if field.kind == "table"), None)
        offers.append(
            {"kind": "table", "text": text, "at": (place, place + 1), "isTable": True, "likely": likely}
        )
    return {"offers": offers, "places": _places(table.rows, None, plan, table.layout, place)}


def _samples(table: Table, plan: Plan) -> dict[int, list[int]]:
    """Where a few values of each field stand."""
    samples: dict[int, list[int]] = {}
    for row in table.rows[: 10 * _SAMPLES]:
        for path, shown in row.everything():
            if shown.value.at and shown.said != "wrong" and not plan.is_pair(field := plan.by_path[path]):
                own = samples.setdefault(field.id, [])
                own += shown.value.at[:1] if len(own) < _SAMPLES else ()
    return samples


def _places(rows: Rows, parent: int | None, plan: Plan, layout: Layout, place: int) -> dict[str, Any]:
    row, how = _row_at(rows, layout, place)
    places = {
        "" if parent is None else str(parent): {"keys": row and rows.keys()[rows.index(row)], "how": how}
    }
    for field in plan.children(parent):
        if row and field.name in row.lists:
            places |= _places(row.lists[field.name], field.id, plan, layout, place)
    return places


def _row_at(rows: Rows, layout: Layout, place: int) -> tuple[Row | None, str]:
    """The row (None is a new one), and whether the place is `inside` it, its `heading` or only `near`."""
    starts = dict(zip(rows, rows.starts()))
    standing = rows.standing()
    placed = [row for row in standing if starts[row] != NOWHERE]
    if len(placed) < 2:
        return next(iter(standing), None), "near"
    homes = Homes(layout, [starts[row] for row in placed])
    if (index := homes.holder(place)) is not None:
        return placed[index], "inside"
    if homes.is_heading(place):
        return next(row for row in placed if starts[row] >= place), "heading"
    index = homes.record_at(place) or 0
    return None if homes.is_in_another_item(place, index) else placed[index], "near"

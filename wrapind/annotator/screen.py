"""All that the browser shows of a project, as JSON-ready data."""

from __future__ import annotations

from itertools import islice
from typing import Any

from wrapind.annotator.project import Project
from wrapind.annotator.rows import Row, Table
from wrapind.labels.pairing import extracted_cells
from wrapind.types.convert import shortened

PREVIEW_PAGES = 20
PREVIEW_ROWS = 4
"""Of each page."""


def screen(project: Project, index: int) -> dict[str, Any]:
    book, model = project.book, project.model
    table = project.table(index, project.model_number)
    stage = "check" if model.revision == project.revision else "learn"
    return {
        "version": project.version,
        "revision": project.revision,
        "model": project.model_number,
        "learning": None if project.is_settled else stage,
        "isLearned": model.report is not None,
        "hasWrapper": model.wrapper is not None,
        "canUndo": bool(project.history),
        "pageCount": len(book.pages),
        "labelled": {other: bool(line.get("complete")) for other, line in book.lines.items()},
        "page": index,
        "isText": table.are_spans,
        "complete": table.complete,
        "misfit": project.outcome(index).misfit,
        "fields": _fields(project, table.repeating),
        "rows": [_cells(row, project.fields) for row in table.rows],
        "others": _others(project, index),
        "problems": _problems(project, index, table),
        "next": _next_page(project, index),
    }


def _problems(project: Project, index: int, table: Table) -> list[str]:
    model = project.model
    if model.failure:
        return [model.failure]
    remedy = "Label another page like this one" if table.complete else "Finish this page and accept it"
    struck = [
        f"{name}: the struck {shortened(value.text)} is still extracted. {remedy}"
        for name, value in table.still_extracted(extracted_cells(project.outcome(index)))[:3]
    ]
    lost = [
        f"{name}: it has no label, so it is left out. Click it on a page that has one, or delete it"
        for name in project.fields
        if model.report and name not in {field.name for field in model.report.fields}
    ]
    return struck + lost + (model.report.problems if model.report else [])


def _fields(project: Project, repeating: set[str]) -> list[dict[str, Any]]:
    report = project.model.report
    fills = {field.name: field.fill for field in report.fields} if report else {}
    return [{"name": name, "repeats": name in repeating, "fill": fills.get(name)} for name in project.fields]


def _cells(row: Row, names: list[str]) -> list[list[dict[str, Any]]]:
    """A list of values for each field, in the order that `Table.strike` counts them."""
    return [
        [
            {"text": value.text, "at": value.at, "isLabel": is_label}
            for is_label, values in ((True, row.labelled(name)), (False, row.open(name)))
            for value in values
        ]
        for name in names
    ]


def _others(project: Project, index: int) -> list[dict[str, Any]]:
    if not project.model.wrapper:
        return []
    count = len(project.book.pages)
    previews = []
    for other in islice((i % count for i in range(index + 1, index + count)), PREVIEW_PAGES):
        outcome = project.outcome(other)
        rows = [
            [[value.text[:200] for value in cells.get(name, [])] for name in project.fields]
            for cells in extracted_cells(outcome)[:PREVIEW_ROWS]
        ]
        previews.append({"page": other, "rows": rows, "count": len(outcome.rows), "misfit": outcome.misfit})
    return previews


def _next_page(project: Project, index: int) -> dict[str, Any] | None:
    """The page that `suggest` would name or, with no doubt left, just the next that is not done."""
    pages, lines, report = project.book.pages, project.book.lines, project.model.report
    order = [i % len(pages) for i in range(index + 1, index + len(pages))]
    waiting = {pages[i].name: i for i in order if not lines.get(i, {}).get("complete")}
    for doubt in report.doubts if report else ():
        for name in doubt.pages:
            if name in waiting:
                return {"page": waiting[name], "why": ": ".join(filter(None, [doubt.field, doubt.reason]))}
    return {"page": next(iter(waiting.values())), "why": None} if waiting else None

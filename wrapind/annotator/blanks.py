"""Why a cell is blank, as `explain` tells it."""

from __future__ import annotations

from typing import Any

from wrapind.annotator.actions import Seen
from wrapind.annotator.project import Project
from wrapind.wrapper import Wrapper


def has_rule(wrapper: Wrapper, path: str) -> bool:
    """A text's fields have theirs under `text`."""
    field = wrapper.spec.paths.get(path)
    return field is not None and (wrapper.spec.text is not None or not field.is_blank)


def why_blank(
    project: Project, seen: Seen, number: int, keys: list[list[str]], row: int | None
) -> list[dict[str, Any]]:
    """The steps of the field's rules. The row is given by its keys or, on a previewed page, by its index."""
    from wrapind.explaining.api import explain

    project.check(seen)
    plan = project.plan
    wrapper, path = project.wrapper_of(seen.model, plan), plan.paths[plan.get(number).id]
    if not wrapper or not has_rule(wrapper, path):
        return [_failure("It has no rule yet. Label it on a page that has one.")]
    if row is None and not wrapper.spec.text:
        rows = project.table(seen.model, seen.page, plan).rows
        own, predicted = rows.find(keys[0]), [each for each in rows if each.is_predicted]
        if own not in predicted:
            return [_failure("The wrapper does not find this record.")]
        row = predicted.index(own)
    explained = explain(wrapper, project.book.pages[seen.page], path, row=row).fields[path]
    steps = [
        {
            "rule": step.written,
            "result": step.result,
            "failed": step.failed,
            "nearest": step.nearest and str(step.nearest),
        }
        for step in explained.steps
    ]
    # Among children, it is the first blank one that is explained.
    return [{"result": f"In {explained.record}:"}] * (len(keys) > 1) + steps


def _failure(text: str) -> dict[str, Any]:
    return {"result": text, "failed": True}

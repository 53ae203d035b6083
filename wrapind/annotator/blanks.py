"""Why a cell is blank."""

from __future__ import annotations

from wrapind.annotator.actions import Seen
from wrapind.annotator.project import Project
from wrapind.rules.file import one_line


def why_blank(project: Project, seen: Seen, number: int, keys: list[list[str]], row: int | None) -> list[str]:
    """The row is given by its keys or, on a page that the tab only previews, by its index."""
    wrapper, path = project.wrapper, project.plan.paths[project.plan.get(number).id]
    field = wrapper and wrapper.spec.paths.get(path)
    if not field or field.is_blank:
        return ["It has no rule yet. Label it on a page that has one."]
    return [f"Its rule finds nothing in this record: {one_line(field)}"]

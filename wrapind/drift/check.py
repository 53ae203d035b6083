"""`check`: do these pages still fit the wrapper?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct

from wrapind.drift.monitor import Health, Monitor
from wrapind.drift.verdict import Finding, judge
from wrapind.errors import PageError, WrapindError
from wrapind.learning.given import named_pages
from wrapind.pages.page import PageLike
from wrapind.rules.model import Spec
from wrapind.wrapper import Wrapper

_NOTES_KEPT = 3


class FieldCheck(Struct):
    name: str
    filled: float
    """The share of the rows that have a value."""
    was_filled: float | None
    """The same in the profile, if that knows the field."""
    samples: list[str]
    findings: list[Finding]


class Checkup(Struct):
    pages: int
    rows: int
    has_profile: bool
    fields: list[FieldCheck]
    findings: list[Finding]
    """All of them: those about whole pages, and those of each field."""
    skipped: list[str]

    @property
    def fits(self) -> bool:
        return not self.findings


def check(wrapper: Wrapper, pages: Iterable[PageLike]) -> Checkup:
    """Compare what the wrapper makes of these pages with its profile of healthy output.

    Without a profile, it still finds pages that give no rows, fields that are never found and values that
    do not convert to their field's type.
    """
    spec, health = wrapper.spec, Health()
    monitor = Monitor(spec, wrapper.weights, thorough=True)
    skipped: list[str] = []
    noted: dict[tuple[str | None, str], list[tuple[str, str]]] = {}
    count = 0
    for page in named_pages(pages, skipped):
        try:
            outcome = wrapper.examine(page)
            if monitor.count(page, outcome, health):
                monitor.look(page, health)
        except PageError as error:
            skipped.append(f"{page.name}: skipped: {error}")
            continue
        count += 1
        for note in outcome.notes:
            noted.setdefault((note.field, note.kind), []).append((page.name, note.message))
    if not count:
        raise WrapindError("\n".join(["none of the pages could be read", *skipped]))
    findings = judge(spec, health, is_strict=True)
    for (path, kind), notes in noted.items():
        if any(finding.field == path for finding in findings):
            continue
        if kind != "type":
            message = f"in doubt on {len(notes):,} of {health.pages:,} pages"
            findings.append(Finding(path, kind, message, tuple(notes[:_NOTES_KEPT])))
        elif path and 2 * len(notes) > health.pages:
            message = f"on most pages it has values that are no {spec.paths[path].type}"
            findings.append(Finding(path, kind, message, tuple(notes[:_NOTES_KEPT])))
    fields = list(_field_checks(spec, health, findings, ""))
    return Checkup(count, health.rows, spec.profile is not None, fields, findings, skipped)


def _field_checks(spec: Spec, health: Health, findings: list[Finding], prefix: str) -> Iterator[FieldCheck]:
    known = spec.profile.fields if spec.profile else {}
    for name, field in spec.fields.items():
        yield FieldCheck(
            path := prefix + name,
            1 - health.blanks.get(name, 0) / health.rows if health.rows else 0.0,
            known[name].filled if name in known else None,
            health.samples.get(name, []),
            [finding for finding in findings if finding.field == path],
        )
        if field.fields:
            yield from _field_checks(
                spec.of_children(name), health.children.get(name, Health()), findings, f"{path}."
            )

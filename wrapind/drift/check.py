"""`check`: do these pages still fit the wrapper?"""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from wrapind.drift.monitor import Health, Monitor
from wrapind.drift.verdict import Finding, judge
from wrapind.errors import PageError, WrapindError
from wrapind.learning.given import named_pages
from wrapind.pages.page import PageLike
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
    unconverted: dict[str, list[tuple[str, str]]] = {name: [] for name in spec.fields}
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
        for name, _, note in (note.partition(": ") for note in outcome.notes):
            unconverted.get(name, []).append((page.name, note))
    if not count:
        raise WrapindError("\n".join(["none of the pages could be read", *skipped]))
    findings = judge(spec, health)
    for name, notes in unconverted.items():
        if 2 * len(notes) > health.pages and all(finding.field != name for finding in findings):
            message = f"on most pages it has values that are no {spec.fields[name].type}"
            findings.append(Finding(name, "type", message, tuple(notes[:_NOTES_KEPT])))
    known = spec.profile.fields if spec.profile else {}
    fields = [
        FieldCheck(
            name,
            1 - health.blanks.get(name, 0) / health.rows if health.rows else 0.0,
            known[name].filled if name in known else None,
            health.samples.get(name, []),
            [finding for finding in findings if finding.field == name],
        )
        for name in spec.fields
    ]
    return Checkup(count, health.rows, spec.profile is not None, fields, findings, skipped)

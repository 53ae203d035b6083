"""An explanation, and how it reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from wrapind.matching.outcome import Outcome
from wrapind.pages.tape import Tape
from wrapind.rules.file import one_line

MOST_SHOWN = 3
_LONGEST_SHOWN = 60
_WIDEST_COLUMN = 44


class Miss(Struct):
    """What on the page comes nearest to a step that failed."""

    description: str
    line: int | None = None
    """Of the page's source, from 1."""
    instead: str | None = None
    """With this as its text, the step matches."""
    reads: list[str] = []
    """What the rule then finds."""

    def __str__(self) -> str:
        words = f"{self.description} (line {self.line})" if self.line else self.description
        values = self.reads[0] if len(self.reads) == 1 else self.reads
        return f"{words}, which gives {shown(values)}" if values else words


class Match(NamedTuple):
    text: str
    line: int


class Step(Struct):
    key: str
    """Of the wrapper file, such as `left`; or `check`."""
    text: str
    """What the wrapper has under that key."""
    result: str
    failed: bool = False
    matches: list[Match] = []
    """The first few."""
    nearest: Miss | None = None

    @property
    def written(self) -> str:
        return f"{self.key}: {self.text}" if self.text else self.key


class FieldExplanation(Struct):
    path: str
    record: str
    """The record that was looked at, in words."""
    value: Any
    steps: list[Step]
    """In the order in which they ran. One that failed ends its rule; `otherwise` may follow."""

    @property
    def failure(self) -> Step | None:
        """The first step that failed."""
        return next((step for step in self.steps if step.failed), None)

    @property
    def reason(self) -> str | None:
        """That failure as one sentence."""
        if (step := self.failure) is None:
            return None
        return f"`{step.written}`: {step.result}" + (f"; {step.nearest}" if step.nearest else "")


class Explanation(Struct):
    """`print` it for the text that `wrapind explain` shows."""

    outcome: Outcome
    steps: list[Step]
    """From the page to its records."""
    fields: dict[str, FieldExplanation]

    def __str__(self) -> str:
        outcome = self.outcome
        lines = [counted(len(outcome.rows), "row") + (f", as {outcome.misfit}" if outcome.misfit else "")]
        lines += _lines(self.steps)
        for field in self.fields.values():
            if field.steps and field.steps[0] in self.steps:
                continue  # there is no record to look in
            value = "no value" if field.value is None else shown(field.value)
            lines += ["", f"{field.path}{field.record and f' ({field.record})'}: {value}"]
            lines += _lines(field.steps)
        return "\n".join(lines)


def _lines(steps: list[Step]) -> Iterator[str]:
    width = max((len(step.written) for step in steps if len(step.written) <= _WIDEST_COLUMN), default=0)
    for step in steps:
        yield f"  {'FAILS' if step.failed else 'ok':5} {step.written:{width}}  {step.result}".rstrip()
        if step.nearest:
            yield f"        nearest: {step.nearest}"


def shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join([*map(shown, value[:MOST_SHOWN]), *['…'] * (len(value) > MOST_SHOWN)])}]"
    if isinstance(value, str):
        return repr(value if len(value) <= _LONGEST_SHOWN else f"{value[: _LONGEST_SHOWN - 1]}…")
    return counted(len(value), "value") if isinstance(value, dict) else str(value)


def counted(count: int, noun: str) -> str:
    return (
        f"{count or 'no':{',' * bool(count)}} {noun}{('es' if noun.endswith('ch') else 's') * (count != 1)}"
    )


def written(value: object) -> str:
    """What stands after a key in the wrapper file, without the quotes that YAML may need."""
    return value if isinstance(value, str) and value.strip() else one_line(value)


def line_at(tape: Tape, offset: int) -> int:
    return tape.data.count(b"\n", 0, offset) + 1


def matched(key: str, text: object, matches: list[Match], count: str) -> Step:
    examples = ", ".join(shown(match.text) for match in matches)
    where = "line" if len(matches) == 1 else "from line"
    return Step(key, written(text), f"{count}: {examples} ({where} {matches[0].line})", matches=matches)

"""What a wrapper makes of one page."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct

from wrapind.rules.model import ValueType

Row: TypeAlias = dict[str, Any]
"""Every column by name: a value, None where it is absent, or a list for a field that repeats."""


class Column(NamedTuple):
    name: str
    type: ValueType = "text"
    many: bool = False


class ValueSpan(NamedTuple):
    """One value as text, the index of its row, and its characters in the decoded source."""

    row: int
    field: str
    value: str
    start: int | None
    end: int | None
    confidence: float | None = None


class Relation(NamedTuple):
    relation: str
    head: str
    head_start: int
    head_end: int
    tail: str
    tail_start: int
    tail_end: int


class Outcome(Struct):
    rows: list[Row] = []
    misfit: str | None = None
    """Why the page gave no rows, such as "it looks like a login form"."""
    notes: list[str] = []
    """What needs a look, such as a value that did not convert."""
    spans: list[ValueSpan] = []
    """Filled only on request."""
    relations: list[Relation] = []

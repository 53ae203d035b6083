"""Labels as plain data."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from msgspec import Struct

from wrapind.pages.page import Page


class Value(NamedTuple):
    """A value as a person sees it and, if they pointed at it, its offsets in the decoded source."""

    text: str
    at: tuple[int, int] | None = None


class Span(NamedTuple):
    """A field's characters in a plain text; the end is exclusive."""

    start: int
    end: int
    field: str


Label: TypeAlias = Value | list[Value] | None
"""One value, a list (the field may repeat), or None (the field is absent)."""
Record: TypeAlias = dict[str, Label]


class LabelledPage(Struct):
    page: Page
    records: list[Record] = []
    complete: bool = False
    """The page holds no other records, and a field left out of a record is absent."""
    reject: list[tuple[str, Value]] = []
    """Predictions that were struck: (field, value)."""
    spans: list[Span] | None = None
    relations: list[tuple[int, int, str]] = []
    """(index of the head span, index of the tail span, name)."""
    where: str = ""
    """The place in the labels file, for messages: "labels.jsonl, line 3"."""


def values_of(label: Label) -> list[Value]:
    if label is None:
        return []
    return label if isinstance(label, list) else [label]

"""Labels as plain data."""

from __future__ import annotations

from collections.abc import Mapping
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


class Children(Struct):
    """Child records, in page order."""

    records: list[Record]
    pairs: bool = False
    """They are an open table, and each has a `key` and a `value`."""


Label: TypeAlias = Value | list[Value] | Children | None
"""One value, a list (the field may repeat), child records, or None (the field is absent)."""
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
    unknown: list[str] = []
    """With `spans`: the fields and relations of which the text may hold more than is labelled."""
    where: str = ""
    """The place in the labels file, for messages: "labels.jsonl, line 3"."""
    is_output: bool = False
    """The records are rows that `extract` wrote, so a typed field has its value and not its text."""


def is_placed(label: Mapping[str, object]) -> bool:
    """An object of just `value` and `at` is a label with its place. Any other is a record or a table."""
    return "value" in label and (label.keys() <= {"value", "at"} or _is_place(label.get("at")))


def _is_place(at: object) -> bool:
    return isinstance(at, (list, tuple)) and len(at) == 2 and all(isinstance(each, int) for each in at)


def values_of(label: Label) -> list[Value]:
    """Those of child records are all that they hold, at any depth."""
    if label is None:
        return []
    if isinstance(label, Children):
        return [value for record in label.records for each in record.values() for value in values_of(each)]
    return label if isinstance(label, list) else [label]


def records_of(label: Label) -> list[Record]:
    return label.records if isinstance(label, Children) else []


def labels_by_path(records: list[Record], prefix: str = "") -> dict[str, list[Label]]:
    """Every label at any depth, under a name such as `reviews.date`; each list before its children."""
    paths: dict[str, list[Label]] = {}
    for name in dict.fromkeys(name for record in records for name in record):
        paths[prefix + name] = labels = [record[name] for record in records if name in record]
        paths |= labels_by_path([child for each in labels for child in records_of(each)], f"{prefix}{name}.")
    return paths

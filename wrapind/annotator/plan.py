"""What labels cannot say: the fields' order and types, and which of them a starting wrapper brought.

A field has an id that outlasts its name, so that a rule, a model or a browser tab from before a rename still
means the same field. The plan is kept in a file beside the labels.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from wrapind.atomic import write_atomically
from wrapind.errors import WrapindError
from wrapind.labels.model import Children, Record, records_of
from wrapind.rules.model import Field, ValueType
from wrapind.rules.validate import check_field_names

Kind: TypeAlias = Literal["value", "records", "table"]
"""A field holds values, child records or an open table."""
Role: TypeAlias = Literal["next", "detail"]
"""A link to the list's next page, or to a record's own."""


class Planned(msgspec.Struct, frozen=True, omit_defaults=True):
    id: int
    name: str
    parent: int | None = None
    kind: Kind = "value"
    type: ValueType = "text"
    many: bool | None = None
    """None: it repeats for as long as some record has several labels of it."""
    role: Role | None = None


class Plan(msgspec.Struct, frozen=True, omit_defaults=True, dict=True):
    fields: tuple[Planned, ...] = ()
    """A parent comes before its children."""
    ids_used: int = 0
    start: str | None = None
    """The wrapper whose fields, in its own order, have the first ids."""
    start_hash: str | None = None

    @cached_property
    def by_id(self) -> dict[int, Planned]:
        return {field.id: field for field in self.fields}

    @cached_property
    def paths(self) -> dict[int, str]:
        """Each field's name as labels and wrappers give it, such as `reviews.date`."""
        return {field.id: ".".join(each.name for each in self.lineage(field)) for field in self.fields}

    @cached_property
    def by_path(self) -> dict[str, Planned]:
        return {self.paths[field.id]: field for field in self.fields}

    def get(self, number: int) -> Planned:
        if number not in self.by_id:
            raise WrapindError("that field has been deleted")
        return self.by_id[number]

    def lineage(self, field: Planned) -> list[Planned]:
        """Outermost first, and itself last."""
        return [field] if field.parent is None else [*self.lineage(self.by_id[field.parent]), field]

    def children(self, parent: int | None) -> list[Planned]:
        return [field for field in self.fields if field.parent == parent]

    def named(self, name: str, parent: int | None) -> Planned | None:
        return next((each for each in self.children(parent) if each.name.casefold() == name.casefold()), None)

    def with_role(self, role: Role) -> Planned | None:
        return next((field for field in self.fields if field.role == role), None)

    def added(self, name: str, parent: int | None, **settings: Any) -> Plan:
        """The new field is the last of `fields`."""
        check_field_names([name])
        field = Planned(self.ids_used, name, parent, **settings)
        return replace(self, fields=(*self.fields, field), ids_used=self.ids_used + 1)

    def changed(self, number: int, **settings: Any) -> Plan:
        field = replace(self.get(number), **settings)
        if (other := self.named(field.name, field.parent)) and other.id != number:
            raise WrapindError(f"there is already a field {other.name!r}")
        check_field_names([field.name])
        others = (replace(each, role=None) if each.role == field.role else each for each in self.fields)
        return replace(self, fields=tuple(field if each.id == number else each for each in others))

    def without(self, numbers: Iterable[int]) -> Plan:
        """Children go with their parent, and a parent with its last child."""
        gone = set(numbers)
        gone |= {f.parent for f in self.fields if f.id in gone and f.parent is not None and self.is_pair(f)}
        values = [self.lineage(field) for field in self.fields if field.kind == "value"]
        kept = {field.id for line in values if gone.isdisjoint(each.id for each in line) for field in line}
        return replace(self, fields=tuple(field for field in self.fields if field.id in kept))

    def is_pair(self, field: Planned) -> bool:
        """It is the key or the value of an open table."""
        return field.parent is not None and self.by_id[field.parent].kind == "table"

    def with_rules(self, fields: dict[str, Field], parent: int | None = None) -> Plan:
        plan = self
        for name, field in fields.items():
            kind = "value" if field.fields is None else "table" if field.pairs else "records"
            plan = plan.added(name, parent, kind=kind, type=field.type, many=field.many or None)
            plan = plan.with_rules(field.fields or {}, plan.fields[-1].id)
        return plan

    def with_labels(self, records: list[Record], parent: int | None = None) -> Plan:
        """With the fields that a labels file brings. There, even a list of one says that a field repeats."""
        plan = self
        for name in dict.fromkeys(name for record in records for name in record):
            labels = [record[name] for record in records if name in record]
            lists = [label for label in labels if isinstance(label, Children)]
            if not (field := plan.named(name, parent)):
                kind = "value" if not lists else "table" if lists[0].pairs else "records"
                plan = plan.added(name, parent, kind=kind)
                field = plan.fields[-1]
            longest = max((len(label) for label in labels if isinstance(label, list)), default=0)
            many = (longest == 1 or field.many or None) if longest else field.many
            plan = plan.changed(field.id, name=name, many=many)
            plan = plan.with_labels([child for label in lists for child in records_of(label)], field.id)
        return plan


def plan_path(labels: Path) -> Path:
    return labels.with_name(labels.name + ".fields")


def read_plan(labels: Path) -> Plan:
    """Whoever deletes the labels starts afresh."""
    path = plan_path(labels)
    if not (labels.exists() and path.exists()):
        return Plan()
    try:
        plan = msgspec.json.decode(path.read_bytes(), type=Plan)
        _ = plan.paths
    except (OSError, msgspec.MsgspecError, KeyError, RecursionError) as error:
        raise WrapindError(f"cannot read {path} ({error}); delete it, and set the types again") from None
    return plan


def write_plan(plan: Plan, labels: Path) -> None:
    write_atomically(plan_path(labels), msgspec.json.format(msgspec.json.encode(plan)) + b"\n")

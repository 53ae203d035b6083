"""What the browser may ask to have changed.

A field is named by its id and a row by its keys, so an action still means what the user saw when earlier
ones have changed the table under it.
"""

from __future__ import annotations

from typing import TypeAlias

from msgspec import UNSET, Struct, UnsetType

from wrapind.annotator.marks import At
from wrapind.annotator.plan import Role
from wrapind.annotator.table import How
from wrapind.rules.model import ValueType


class Seen(Struct, kw_only=True):
    """What a tab was showing."""

    tab: str
    page: int
    revision: int
    model: int


class Action(Seen, tag_field="do", tag=str.lower):
    pass


class InRow(Action, kw_only=True):
    rows: list[list[str] | None] = []
    """The keys of the record, then of its child, and so on down to the field. None starts a new one."""


class Give(InRow):
    field: int | str
    """Its id, or a name that was typed. `reviews.date` is a field of the child records `reviews`."""
    text: str
    at: At | None
    """None is a value that stands in several places, or in none."""
    how: How = "set"
    role: Role | None = None


class GivePairs(InRow, tag="pairs"):
    """The open table around a place."""

    field: int | str
    at: At


class Strike(InRow):
    field: int
    text: str
    at: At | None


class StrikeRow(InRow, tag="strike-row"):
    field: int | None = None
    """The list of children that it is in."""


class Relate(Action):
    name: str
    head: At
    tail: At
    holds: bool = True


class Accept(Action):
    """The table is right, and the page holds nothing more."""


class Empty(Action):
    """The page holds no records."""


class Change(Action):
    """A field's name or settings. Like `Delete`, it leaves the other rules as they are."""

    field: int
    name: str | UnsetType = UNSET
    type: ValueType | UnsetType = UNSET
    many: bool | UnsetType = UNSET
    role: Role | UnsetType | None = UNSET


class Delete(Action):
    fields: list[int]


class Undo(Action):
    pass


AnyAction: TypeAlias = (
    Give | GivePairs | Strike | StrikeRow | Relate | Accept | Empty | Change | Delete | Undo
)

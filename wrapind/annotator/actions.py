"""What the browser may ask to have changed."""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct

from wrapind.annotator.rows import How


class Action(Struct, tag_field="do", tag=str.lower, kw_only=True):
    """Every action says what the tab was showing, since row numbers mean nothing without that."""

    page: int
    revision: int
    model: int


class Give(Action):
    field: str
    text: str
    at: tuple[int, int] | None
    """None leaves the choice among the text's places to the learner."""
    row: int | None = None
    """None starts a new record."""
    how: How = "set"


class Strike(Action):
    """One value, or without a field the whole row."""

    row: int
    field: str | None = None
    position: int = 0


class Accept(Action):
    """The table is right, and the page holds nothing more."""


class Empty(Action):
    """The page holds no records."""


class Rename(Action):
    field: str
    to: str


class Delete(Action):
    field: str


class Undo(Action):
    pass


AnyAction: TypeAlias = Give | Strike | Accept | Empty | Rename | Delete | Undo

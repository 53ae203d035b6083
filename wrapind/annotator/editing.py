"""What an action makes of the labels and the plan."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from msgspec import UNSET
from msgspec.structs import replace

from wrapind.annotator import actions
from wrapind.annotator.book import Book
from wrapind.annotator.marks import Link, Marks
from wrapind.annotator.pairs import pairs_around
from wrapind.annotator.plan import Kind, Plan, Planned
from wrapind.annotator.spans import SpanTable
from wrapind.annotator.table import Table, Trail
from wrapind.errors import WrapindError
from wrapind.labels.model import Children, Label, Value, labels_by_path
from wrapind.rules.model import KEY, MOST_DEPTH, VALUE
from wrapind.rules.text import RECORD

_STEP_DOWN = re.compile(r"(?<=\w)\.(?=[^\W\d])")
_KINDS = {"value": "single values", "records": "child records", "table": "an open table"}


def repeating(plan: Plan, everything: Iterable[Marks]) -> set[str]:
    """The paths of the fields whose labels are lists."""
    labels = labels_by_path([record for marks in everything for record in marks.records])
    lists = {path for path, own in labels.items() if any(isinstance(e, list) and len(e) > 1 for e in own)}
    return {path for path, f in plan.by_path.items() if (path in lists if f.many is None else f.many)}


def relation_names(everything: Iterable[Marks]) -> list[str]:
    return list(dict.fromkeys(link.name for marks in everything for link in marks.links))


class Edit:
    """Afterwards, `marks` has every labelled page and `plan` the fields."""

    def __init__(
        self, book: Book, plan: Plan, table_of: Callable[[int, Plan], Table], action: actions.Action
    ) -> None:
        self.plan, self._book, self._table_of, self._page = plan, book, table_of, action.page
        self.marks = {index: line.marks for index, line in book.lines.items()}
        if isinstance(action, actions.Change):
            self._change(action)
        elif isinstance(action, actions.Delete):
            self._delete(action.fields)
        else:
            table = self._table_of(self._page, plan)
            self._label(table, action)
            self.marks[self._page] = table.marks()
        self._tidy_lists()

    def _label(self, table: Table, action: actions.Action) -> None:
        match action:
            case actions.Give():
                self._give(table, action)
            case actions.GivePairs():
                if not (pairs := pairs_around(table.layout, action.at[0])):
                    raise WrapindError("there is no table of keys and values around that place")
                table.give_pairs(self._trail(self._field(action.field, "table"), action), pairs)
            case actions.Strike():
                table.strike(self._trail(self.plan.get(action.field), action), Value(action.text, action.at))
            case actions.StrikeRow():
                lists = [] if action.field is None else self.plan.lineage(self.plan.get(action.field))
                table.strike_row(list(zip(action.rows, [*(each.name for each in lists), ""], strict=True)))
            case actions.Relate() if isinstance(table, SpanTable):
                self._relate(table, action)
            case actions.Accept():
                table.accept()
            case actions.Empty():
                table.clear()
            case _:
                raise WrapindError("relations are for plain texts")

    def _trail(self, field: Planned, action: actions.InRow) -> Trail:
        lineage = self.plan.lineage(field)
        return list(zip([*action.rows, *[None] * len(lineage)], (each.name for each in lineage)))

    def _give(self, table: Table, action: actions.Give) -> None:
        fits = not action.at or 0 <= action.at[0] < action.at[1] <= len(table.page.source())
        if not (action.text.strip() and fits):
            raise WrapindError("there is no text in that selection")
        field = self._field(action.field, "value")
        if action.how == "add" and field.many is False:
            self.plan = self.plan.changed(field.id, many=None)
        if action.role:
            self.plan = self.plan.changed(field.id, role=action.role)
        table.give(self._trail(field, action), Value(action.text.strip(), action.at), action.how)

    def _field(self, given: int | str, kind: Kind) -> Planned:
        """A typed name that is new makes its field, and the lists of children on the way there."""
        typed = " ".join(str(given).split())
        known = (field for path, field in self.plan.by_path.items() if path.casefold() == typed.casefold())
        field = self.plan.get(given) if isinstance(given, int) else next(known, None)
        names = [] if field else [typed] if self._book.page(self._page).is_text else _STEP_DOWN.split(typed)
        if len(names) > MOST_DEPTH:
            raise WrapindError(f"records nest at most {MOST_DEPTH} deep")
        for depth, name in enumerate(names, 1):
            parent, own_kind = field.id if field else None, kind if depth == len(names) else "records"
            if field and field.kind != "records":
                raise WrapindError(f"{field.name!r} holds {_KINDS[field.kind]}; choose another name")
            if not (field := self.plan.named(name, parent)):
                self.plan = self.plan.added(name, parent, kind=own_kind)
                field = self.plan.fields[-1]
                self._not_yet_checked(self.plan.paths[field.id])
                if own_kind == "table":
                    self.plan = self.plan.added(KEY, field.id).added(VALUE, field.id)
        assert field
        if field.kind != kind:
            raise WrapindError(f"{field.name!r} holds {_KINDS[field.kind]}; choose another name")
        return field

    def _not_yet_checked(self, new: str) -> None:
        """Pages that were accepted before a field or relation existed do not say that it is absent."""
        olds = {each.name: None for each in self.plan.children(None) if each.name != new}
        for index, marks in self.marks.items():
            if marks.are_spans:
                self.marks[index] = replace(marks, complete=False, unknown=marks.unknown | {new})
            elif marks.complete and marks.records:
                records = [
                    record | {name: None for name in olds if name not in record} for record in marks.records
                ]
                self.marks[index] = replace(marks, complete=False, records=records)

    def _relate(self, table: SpanTable, action: actions.Relate) -> None:
        link = Link(" ".join(action.name.split()), action.head, action.tail)
        if not action.holds:
            table.unrelate(link)
            return
        if (
            not link.name
            or link.name == RECORD
            or not link.name.isprintable()
            or link.name in self.plan.by_path
        ):
            raise WrapindError(f"{link.name!r} cannot be a relation's name; use a word such as works_for")
        if link.name not in table.names:
            self._not_yet_checked(link.name)
        table.relate(link)

    def _change(self, action: actions.Change) -> None:
        old, field = self.plan, self.plan.get(action.field)
        settings = {
            key: value for key in ("type", "many", "role") if (value := getattr(action, key)) is not UNSET
        }
        if settings and field.kind != "value":
            raise WrapindError(f"{field.name!r} holds {_KINDS[field.kind]}; change the fields within it")
        if action.name is not UNSET:
            if old.is_pair(field):
                raise WrapindError("the two fields of an open table are always `key` and `value`")
            settings["name"] = " ".join(action.name.split())
        self.plan = self.plan.changed(field.id, **settings)
        if len(self.plan.by_path) < len(self.plan.fields):
            raise WrapindError(f"there is already a field {settings['name']!r}")
        if action.many is True:
            self._in_every_table(self.plan, lambda table: table.lengthen(old.paths[field.id]))
        self._rename(old)

    def _delete(self, numbers: list[int]) -> None:
        old, self.plan = self.plan, self.plan.without(numbers)
        gone = {path for number, path in old.paths.items() if number not in self.plan.paths}
        self._in_every_table(old, lambda table: table.forget(gone))
        self._rename(old)
        if not self.plan.fields:
            self.marks = dict.fromkeys(self.marks, Marks())

    def _in_every_table(self, plan: Plan, change: Callable[[Table], None]) -> None:
        for index in self._book.labelled:
            if self.marks[index].records and not self.marks[index].are_spans:
                change(table := self._table_of(index, plan))
                self.marks[index] = table.marks()

    def _rename(self, old: Plan) -> None:
        """The labels follow the plan. Names that are no field's, as relations' are, stay."""
        new = {path: self.plan.by_id.get(number) for number, path in old.paths.items()}
        paths = {path: field and self.plan.paths[field.id] for path, field in new.items()}

        def renamed(path: str, _: str, label: Label) -> tuple[str, Label] | None:
            return (field.name, label) if (field := new[path]) else None

        for index, marks in self.marks.items():
            unknown = frozenset(to for name in marks.unknown if (to := paths.get(name, name)))
            self.marks[index] = replace(
                marks.changed(renamed),
                reject=[(to, value) for name, value in marks.reject if (to := paths.get(name, name))],
                unknown=unknown,
                complete=not unknown if marks.are_spans else marks.complete,
            )

    def _tidy_lists(self) -> None:
        """A field's labels are all lists or none is: one list of one value would say that it repeats."""
        lists = repeating(self.plan, self.marks.values())

        def tidied(path: str, name: str, label: Label) -> tuple[str, Label]:
            if isinstance(label, Children) or not label:
                return name, label
            values = label if isinstance(label, list) else [label]
            return name, values if path in lists else values[0]

        self.marks = {
            i: marks if marks.are_spans else marks.changed(tidied) for i, marks in self.marks.items()
        }

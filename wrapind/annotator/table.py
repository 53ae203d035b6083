"""A page's labels and predictions as one table, and the edits that a person makes in it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeAlias

from wrapind.annotator.marks import Marks
from wrapind.annotator.placing import Homes, Layout, layout_of
from wrapind.annotator.rows import NOWHERE, Row, Rows, Said, Shown, overlap, same, start_of
from wrapind.errors import WrapindError
from wrapind.labels.model import Record, Value, values_of
from wrapind.pages.page import Page
from wrapind.rules.model import KEY, VALUE

How: TypeAlias = Literal["set", "add", "heading", "page"]
"""In place of a record's value, beside it, over the records below it, or over all of the page's."""
Trail: TypeAlias = list[tuple[list[str] | None, str]]
"""The way down to a field: at each depth the keys of a row (None for a new one), and a name in it."""


class Table:
    """`repeating` has the paths whose labels are lists; `is_list` says that the predictions are of one."""

    def __init__(
        self, page: Page, marks: Marks, predicted: list[Record], repeating: Container[str], is_list: bool
    ) -> None:
        self.page, self.repeating = page, repeating
        self.complete, self.reject, self.implied = marks.complete, list(marks.reject), set(marks.implied)
        self.rows = Rows(self._judge, "", marks.records, predicted, is_closed=self.complete, is_list=is_list)
        self._corrected: str | None = None

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.page)

    def _judge(self, path: str, value: Value, is_labelled: bool) -> Said:
        if is_labelled:
            return "implied" if value.at in self.implied else "label"
        return "wrong" if any(name == path and same(value, v) for name, v in self.reject) else "open"

    def everything(self) -> Iterator[tuple[str, Shown]]:
        return (each for row in self.rows for each in row.everything())

    def unmet(self) -> dict[str, Shown]:
        """For each field on which the wrapper and the labels differ, a value that shows it."""
        faults = [(path, s) for path, s in self.everything() if s.is_missed or s.said == "wrong"]
        return dict(reversed(faults))

    def has_wrong_rows(self) -> bool:
        """A labelled record has no row, or a row is no record."""
        is_lacking = any(row.is_labelled and not row.is_predicted for row in self.rows)
        return is_lacking or len(self.rows.standing()) < sum(bool(row.marks()) for row in self.rows)

    def marks(self) -> Marks:
        for rows in self.rows.at_every_depth():
            self._close_gaps(rows)
        records = self.rows.records()
        places = {value.at for record in records for label in record.values() for value in values_of(label)}
        return Marks(records, self.complete, self.reject, frozenset(self.implied & places))

    def give(self, trail: Trail, value: Value, how: How) -> None:
        """Label a value in a row, or in a new one."""
        rows, name = self._rows_of(trail), trail[-1][1]
        self._reopen(rows.prefix + name, value)
        if how in ("heading", "page"):
            for row in self._rows_under(rows, value, how):
                self._set(row, name, [value])
            return
        keys = trail[-1][0]
        is_there = (row for row in rows if value.at and any(overlap(value, v) for v in row.right(name)))
        # A tab may ask for a new record before it has seen that one is predicted there.
        row = rows.find(keys) if keys else next(is_there, None) or Row(rows, {}, {})
        is_new = not row.is_labelled  # whether or not its prediction came before the click
        if how == "add" and (values := row.right(name)):
            self._add(row, name, values, value)
        else:
            self._set(row, name, [value])
        if row not in rows:
            rows.put_in([row])
        if is_new:
            self._regroup(rows, name)
        self._sort_parents(rows)

    def give_pairs(self, trail: Trail, pairs: list[tuple[Value, Value]]) -> None:
        """Label an open table."""
        rows = self._rows_of([*trail, (None, KEY)], pairs=True)
        for key, value in pairs:
            self._reopen(rows.prefix + VALUE, value)
            self._reopen(rows.prefix + KEY, key)
            row = next((r for r in rows if any(same(key, other) for other in r.right(KEY))), None)
            row = row or Row(rows, {}, {})
            row.labels = {KEY: key, VALUE: value}
            rows.put_in([row])
        self._sort_parents(rows)

    def _rows_of(self, trail: Trail, pairs: bool = False) -> Rows:
        rows = self.rows
        for depth, (keys, name) in enumerate(trail[:-1], 2):
            if keys is None:
                rows.append(Row(rows, {}, {}))
            row = rows[-1] if keys is None else rows.find(keys)
            rows = row.children(name, pairs and depth == len(trail))
        return rows

    def _sort_parents(self, children: Rows) -> None:
        """A row that was begun for a child's sake has a place only now."""
        for rows in self.rows.at_every_depth():
            if rows is not children and rows and not (rows[-1].is_held or rows[-1].is_predicted):
                rows.put_in([rows.pop()])

    def _reopen(self, path: str, value: Value) -> None:
        """With one value overlooked there may be more, so the page stops saying where the field is absent."""
        self.complete, self._corrected = False, path
        self.reject = [(name, v) for name, v in self.reject if not (name == path and same(v, value))]
        self.implied.discard(value.at or (0, 0))
        for row in self.rows:
            if path in row.labels and not row.labels[path]:
                del row.labels[path]

    def _rows_under(self, rows: Rows, value: Value, how: How) -> list[Row]:
        """The first is enough to label; but other labelled rows would say that they lack the value."""
        start = start_of(value) if how == "heading" else 0
        end = self.layout.end_of_section(start) if how == "heading" else NOWHERE + 1
        starts = dict(zip(rows, rows.starts()))
        under = [row for row in rows.standing() if start <= starts[row] < end]
        if not under:
            raise WrapindError("label a record first" + " under this heading" * (how == "heading"))
        return [row for row in under if row.is_held or (how == "heading" and row is under[0])] or under[:1]

    def _add(self, row: Row, name: str, values: list[Value], value: Value) -> None:
        """A labelled list is whole: it starts from the predictions, and takes in the value's neighbours."""
        values = row.labelled(name) or values
        if not any(overlap(other, value) for other in values):
            nearest = min(values, key=lambda other: abs(start_of(other) - start_of(value)))
            taken = [shown.value for _, shown in self.everything() if shown.said == "label"]
            taken += [*values, *(v for path, v in self.reject if path == row.rows.prefix + name)]
            values += [
                v for v in self.layout.siblings(nearest, value) if not any(overlap(v, t) for t in taken)
            ]
        others = [other for other in values if not (overlap(other, value) or same(other, value))]
        self._imply(row, name, others)
        self._set(row, name, [*others, value])

    def _regroup(self, rows: Rows, key: str) -> None:
        """A new record shows where the records are, so the values that were given before may move."""
        anchors = [
            start_of(values[0]) if (values := row.right(key)) else start
            for row, start in zip(rows, rows.starts())
        ]
        if len(rows) < 2 or NOWHERE in anchors or self.page.is_text:
            return
        homes, known, begun = Homes(self.layout, anchors), list(rows), list[Row]()
        for index, (row, own) in enumerate(zip(known, rows.own_values())):
            for name, label in list(row.labels.items()):
                values = values_of(label)
                if not values or not values[0].at or (rows.prefix + name, values[0]) not in own:
                    continue
                place = values[0].at[0]
                if homes.holder(place) is None and homes.is_in_another_item(place, index):
                    other = next((r for r in begun if homes.share_an_item(_first(r), place)), None)
                    other = other or Row(rows, {}, {})
                    begun += [other] * (other not in begun)
                else:
                    target = homes.record_at(place)
                    other = known[index if target is None else target]
                if not other.labels.get(name):
                    other.labels[name] = row.labels.pop(name)
        rows[:] = [row for row in rows if row.marks()]
        rows.put_in(begun)

    def strike(self, trail: Trail, value: Value) -> None:
        """One of a cell's values, labelled or predicted, is wrong."""
        row, name = self._rows_of(trail).find(trail[-1][0] or []), trail[-1][1]
        if row.rows.pairs:
            self._strike_row(row)
            return
        values = row.right(name)
        if not any(same(value, other) for other in values):
            return
        left = [other for other in values if not same(value, other)]
        self._imply(row, name, left)  # the rest of the list is right, then
        self._strike(row, name, value, left)
        for other in row.rows if value.at else ():  # a heading
            if value in other.labelled(name):
                self._strike(other, name, value, [v for v in other.labelled(name) if v != value])

    def strike_row(self, trail: Trail) -> None:
        self._strike_row(self._rows_of(trail).find(trail[-1][0] or []))

    def _strike_row(self, row: Row) -> None:
        """What it shares with other rows, such as a heading, is not at fault."""
        rows = row.rows
        index = rows.index(row)
        was_clicked = any(shown.said == "label" for _, shown in row.everything())
        self.reject += [each for each in rows.own_values()[index] if each not in self.reject]
        del rows[index]
        if not was_clicked:  # between two labelled records, it shows the learner what is none
            standing = set(rows.standing())
            for others in (reversed(rows[:index]), rows[index:]):
                if neighbour := next((other for other in others if other in standing), None):
                    neighbour.is_held = True

    def _strike(self, row: Row, name: str, value: Value, left: list[Value]) -> None:
        self._corrected = path = row.rows.prefix + name
        self.reject += [(path, value)] * ((path, value) not in self.reject)
        if left:
            self._set(row, name, left)
        else:
            row.labels.pop(name, None)

    def adopt(self, is_wanted: Callable[[str], bool] = bool, rows: list[Row] | None = None) -> None:
        """Predictions become labels: those of the wanted paths, in these rows and their children."""
        for row in self.rows.standing() if rows is None else rows:
            for name in row.names:
                if is_wanted(row.rows.prefix + name) and (values := row.right(name)):
                    self._set(row, name, values)
                    self.implied -= {value.at for value in values}
            for children in row.lists.values():
                self.adopt(is_wanted, children.standing())

    def accept(self) -> None:
        self.adopt()
        self.complete = True

    def clear(self) -> None:
        self.rows.clear()
        self.complete, self.reject = True, []

    def forget(self, paths: Container[str]) -> None:
        """The rows that had only these fields stay labelled, through another."""
        self.reject = [each for each in self.reject if each[0] not in paths]
        for rows in list(self.rows.at_every_depth()):
            for row in rows:
                for name in [name for name in [*row.names, *row.lists] if rows.prefix + name in paths]:
                    for each in (row.labels, row.predicted, row.lists):
                        each.pop(name, None)
        self.complete &= not self.rows or any(row.is_labelled or not row.is_held for row in self.rows)

    def lengthen(self, path: str) -> None:
        """The field now repeats, so its labelled lists must hold what its rule finds besides."""
        for rows in self.rows.at_every_depth():
            name = path.removeprefix(rows.prefix)
            for row in rows if path.startswith(rows.prefix) else ():
                labels, found = row.labelled(name), row.predicted.get(name, [])
                more = [value for value in found if not any(same(value, label) for label in labels)]
                more = [value for value in more if self._judge(path, value, False) == "open"]
                if labels and more and len(more) < len(found):
                    self._imply(row, name, more)
                    self._set(row, name, labels + more)
                    self.complete = False

    def _imply(self, row: Row, name: str, values: list[Value]) -> None:
        labels = row.labelled(name)
        self.implied |= {value.at for value in values if value.at and value not in labels}

    def _set(self, row: Row, name: str, values: list[Value]) -> None:
        is_list = len(values) > 1 or row.rows.prefix + name in self.repeating
        row.labels[name] = sorted(values, key=start_of) if is_list else values[0]

    def _close_gaps(self, rows: Rows) -> None:
        """Labels may skip no record, so each row from the first labelled to the last gets a value.

        These are chosen afresh each time, as the rule that gave one may since have been corrected.
        """
        for row in rows:
            for name, label in list(row.labels.items()):
                if isinstance(label, Value) and label.at in self.implied and row.is_predicted:
                    del row.labels[name]
        held = [index for index, row in enumerate(rows) if row.is_held or row.is_labelled]
        if not held or (len(rows) < 2 and not rows.is_list):
            return
        standing = set(rows.standing())
        for row, own in list(zip(rows, rows.own_values()))[held[0] : held[-1] + 1]:
            places = {value.at for _, value in own}
            is_tied = any(
                s.said == "label" and s.is_extracted and s.value.at in places for _, s in row.everything()
            )
            names = [name for name in row.predicted if name not in row.labels and row.right(name)]
            names = [name for name in names if row.right(name)[0].at in places] if row in standing else []
            names.sort(key=lambda name: (rows.prefix + name == self._corrected, len(row.predicted[name])))
            for name in names if rows.pairs else () if is_tied else names[:1]:
                self._imply(row, name, row.right(name))
                self._set(row, name, row.right(name))
        if not rows.pairs and not self.page.is_text:
            self._bridge(rows)

    def _bridge(self, rows: Rows) -> None:
        """Where nothing is predicted yet, the markup shows which records lie between two labelled ones."""
        last: dict[str, Value] = {}
        for before, row in pairwise(list(rows)):
            last |= {name: label for name, label in before.labels.items() if isinstance(label, Value)}
            name = next((name for name in last if isinstance(row.labels.get(name), Value)), None)
            if not name or (row.is_predicted and before.is_predicted):
                continue
            ends = last[name], row.labelled(name)[0]
            run = [
                v
                for v in self.layout.siblings(*ends)
                if start_of(ends[0]) <= start_of(v) <= start_of(ends[1])
            ]
            homes = Homes(self.layout, list(map(start_of, run)))
            known = [start_of(value) for own in [*rows.own_values(), self.reject] for _, value in own]
            taken = {homes.record_at(place) for place in known if place != NOWHERE}
            for index, value in enumerate(run):
                if value.at and index not in taken and value not in ends and homes.has_an_item(value.at[0]):
                    self.implied.add(value.at)
                    rows.put_in([Row(rows, {name: value}, {})])


def _first(row: Row) -> int:
    return min(start_of(value) for _, value in row.marks())

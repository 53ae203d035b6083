"""A page's labels and predictions as one table, and the edits that a person makes in it."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, TypeAlias

from wrapind.errors import WrapindError
from wrapind.labels.compare import fold
from wrapind.labels.model import Record, Value, values_of
from wrapind.labels.pairing import Cells, pair_up

How: TypeAlias = Literal["set", "add"]
Siblings: TypeAlias = Callable[[Value, Value], list[Value]]
"""Gives the rest of a list from two of its values."""
_NOWHERE = 2**62


@dataclass
class Marks:
    """What a person has said of one page. The spans of a plain text are the lists of a single record."""

    records: list[Record] = field(default_factory=list)
    complete: bool = False
    reject: list[tuple[str, Value]] = field(default_factory=list)
    are_spans: bool = False


@dataclass(eq=False)
class Row:
    labels: Record = field(default_factory=dict)
    predicted: Cells = field(default_factory=dict)

    def labelled(self, name: str) -> list[Value]:
        """A typed label borrows the place of the prediction that agrees with it."""
        found = self.predicted.get(name, [])
        return [
            value if value.at else next((other for other in found if _same(value, other)), value)
            for value in values_of(self.labels.get(name))
        ]

    def open(self, name: str) -> list[Value]:
        """The predictions that no label has confirmed or overruled. A list may go on past its labels."""
        label = self.labels.get(name, [])
        if not isinstance(label, list):
            return []
        return [value for value in self.predicted.get(name, []) if not any(_same(value, v) for v in label)]

    def shown(self) -> Cells:
        names = {**self.labels, **self.predicted}
        return {name: values for name in names if (values := self.labelled(name) + self.open(name))}


class Table:
    """`repeating` names the fields whose labels are lists; `is_list` says that the predictions are of one."""

    def __init__(self, marks: Marks, predicted: list[Cells], repeating: set[str], is_list: bool) -> None:
        self.complete, self.are_spans = marks.complete, marks.are_spans
        self.reject = list(marks.reject)
        self.repeating = repeating
        self.rows = [Row(predicted=cells) for cells in map(self._unstruck, predicted) if cells]
        if self.are_spans:
            self.rows = [Row(predicted=self._gathered())]
        pairs = pair_up(
            [_label_keys(record) for record in marks.records], [_keys(row.predicted) for row in self.rows]
        )
        if (self.are_spans or not is_list) and len(marks.records) == len(self.rows) == 1:
            pairs = {0: 0}
        paired = {index: self.rows[other] for index, other in pairs.items()}
        for index, row in paired.items():
            row.labels = dict(marks.records[index])
        self._insert([paired.get(index) or Row(dict(record)) for index, record in enumerate(marks.records)])
        if self.complete:
            self.rows = [Row({**row.labels, **_placed(row)}) for row in self.rows]
        self.rows = [row for row in self.rows if row.shown()]

    def still_extracted(self, predicted: list[Cells]) -> list[tuple[str, Value]]:
        """The struck values that the wrapper gives all the same. The table hides them, the rows would not."""
        return [
            (name, value)
            for name, value in self.reject
            if any(_same(value, found) for cells in predicted for found in cells.get(name, ()))
        ]

    def marks(self) -> Marks:
        records = [row.labels for row in self.rows if any(map(values_of, row.labels.values()))]
        return Marks(records, self.complete, self.reject, self.are_spans)

    def give(self, index: int | None, name: str, value: Value, how: How, siblings: Siblings) -> None:
        """Label a value in a row, or in a new one."""
        self.complete = False
        self.reject = [(other, v) for other, v in self.reject if not (other == name and _same(v, value))]
        if self.are_spans:
            self._give_span(name, value)
            return
        row = Row({name: value}) if index is None else self._row(index)
        self._insert([row])
        if index is not None and how == "add":
            self._add(row, name, value, siblings)
        else:
            row.labels[name] = [value] if name in self.repeating else value
        self._close_gaps()

    def _add(self, row: Row, name: str, value: Value, siblings: Siblings) -> None:
        """A labelled list is whole: it starts from the predictions, and takes in the value's neighbours."""
        values = row.labelled(name) or row.open(name)
        if values and not any(_overlap(other, value) for other in values):
            nearest = min(values, key=lambda other: abs(_place(other) - _place(value)))
            taken = [v for each in self.rows for label in each.labels.values() for v in values_of(label)]
            taken += [*values, *(v for other, v in self.reject if other == name)]
            values += [new for new in siblings(nearest, value) if not any(_overlap(new, v) for v in taken)]
        row.labels[name] = _with(values, value)

    def strike(self, index: int, name: str, position: int) -> None:
        """One of a cell's values, labelled or predicted, is wrong."""
        row = self._row(index)
        values = row.shown().get(name, [])
        if not 0 <= position < len(values):
            raise WrapindError("that value is no longer in the table")
        if len(values) > 1:  # the rest of the list is right, then
            self._set(row, name, sorted(values, key=_place))
        self._strike(row, name, values[position])
        if len(values) > 1:
            self._close_gaps()

    def strike_row(self, index: int) -> None:
        """A row is no record. What it shares with other rows, such as a heading, is not at fault."""
        row = self._row(index)
        for name, values in self._own_values()[index].items():
            for value in values:
                self._strike(row, name, value)
        row.labels = {}
        # Between two labelled records, it shows the learner what is none.
        del self.rows[index]
        if self.rows and not self.complete:
            self._close_gaps(max(index - 1, 0), min(index, len(self.rows) - 1))

    def adopt(self) -> None:
        """Every prediction becomes a label."""
        for row in self.rows:
            for name, values in row.shown().items():
                self._set(row, name, sorted(values, key=_place))

    def _set(self, row: Row, name: str, values: list[Value]) -> None:
        is_list = self.are_spans or name in self.repeating or len(values) > 1
        row.labels[name] = values if is_list else values[0]

    def _row(self, index: int) -> Row:
        if not 0 <= index < len(self.rows):
            raise WrapindError("that record is no longer in the table")
        return self.rows[index]

    def _strike(self, row: Row, name: str, value: Value) -> None:
        self.reject.append((name, value))
        if left := [other for other in row.labelled(name) if other != value]:
            self._set(row, name, left)
        else:
            row.labels.pop(name, None)

    def _give_span(self, name: str, value: Value) -> None:
        if not self.rows:
            self.rows.append(Row())
        labels = self.rows[0].labels
        for other in labels:
            labels[other] = [span for span in values_of(labels[other]) if not _overlap(span, value)]
        labels[name] = _with(values_of(labels.get(name)), value)

    def _unstruck(self, cells: Cells) -> Cells:
        kept = {
            name: [v for v in values if not any(other == name and _same(r, v) for other, r in self.reject)]
            for name, values in cells.items()
        }
        return {name: values for name, values in kept.items() if values}

    def _gathered(self) -> Cells:
        cells: Cells = {}
        for row in self.rows:
            for name, values in row.predicted.items():
                cells[name] = list(dict.fromkeys([*cells.get(name, []), *values]))
        return cells

    def _own_values(self) -> list[Cells]:
        """Each row's values, without those that stand at one place for several rows."""
        shown = [row.shown() for row in self.rows]
        uses = Counter(key for cells in shown for key in _keys(cells))
        return [
            {name: values for name, values in cells.items() if uses[name, values[0].at] < 2} or cells
            for cells in shown
        ]

    def _insert(self, records: list[Row]) -> None:
        """Add those that are new: in page order or, where that is unknown, after the record before."""
        old, known = self.rows, set(self.rows)
        self.rows = old + [row for row in records if row not in known]
        places = {
            row: min((_place(value) for values in own.values() for value in values), default=_NOWHERE)
            for row, own in zip(self.rows, self._own_values())
        }
        starts = list(accumulate((places[row] % _NOWHERE for row in old), max))
        ranks = {row: float(index) for index, row in enumerate(old)}
        rank = -0.5
        for row in records:
            if row in known:
                rank = ranks[row] + 0.5
            else:
                rank = ranks[row] = rank if places[row] == _NOWHERE else bisect(starts, places[row]) - 0.5
        self.rows.sort(key=ranks.__getitem__)

    def _close_gaps(self, *reaching: int) -> None:
        """Labels may skip no record, so each row from the first labelled to the last gets one value.

        The rows at `reaching` count as labelled.
        """
        labelled = sorted([*reaching, *(index for index, row in enumerate(self.rows) if row.labels)])
        if len(self.rows) < 2:
            return
        for row, own in list(zip(self.rows, self._own_values()))[labelled[0] : labelled[-1] + 1]:
            names = [name for name in own if name in row.predicted]
            is_tied = any(_same(v, p) for n in names for v in row.labelled(n) for p in row.predicted[n])
            if not is_tied and (name := next((name for name in names if name not in row.labels), None)):
                self._set(row, name, own[name])


def _place(value: Value) -> int:
    return value.at[0] if value.at else _NOWHERE


def _overlap(first: Value, second: Value) -> bool:
    return bool(first.at and second.at and first.at[0] < second.at[1] and second.at[0] < first.at[1])


def _same(first: Value, second: Value) -> bool:
    return (not first.at or not second.at or _overlap(first, second)) and fold(first.text) == fold(
        second.text
    )


def _with(values: list[Value], value: Value) -> list[Value]:
    others = (other for other in values if not (_overlap(other, value) or _same(other, value)))
    return sorted([*others, value], key=_place)


def _placed(row: Row) -> Record:
    return {
        name: row.labelled(name) if isinstance(label, list) else row.labelled(name)[0]
        for name, label in row.labels.items()
        if label
    }


def _keys(cells: Cells) -> set[Hashable]:
    values = ((name, value) for name, found in cells.items() for value in found)
    return {(name, key) for name, value in values for key in (value.at, fold(value.text)) if key}


def _label_keys(record: Record) -> set[Hashable]:
    return {(name, v.at or fold(v.text)) for name, label in record.items() for v in values_of(label)}

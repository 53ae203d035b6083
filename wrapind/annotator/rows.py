"""Rows that hold a page's labels beside a wrapper's predictions, for records at any depth."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

from wrapind.errors import WrapindError
from wrapind.labels.compare import fold
from wrapind.labels.model import Children, Record, Value, labels_by_path, records_of, values_of
from wrapind.labels.pairing import Cells, pair_up

Said: TypeAlias = Literal["label", "implied", "open", "wrong"]
"""What the labels say of a value. Of an open one, nothing."""
Judge: TypeAlias = Callable[[str, Value, bool], Said]
"""Given a value's path, the value, and whether it is among the labels."""
NOWHERE = 2**62
_MOST_KEYS = 12


class Shown(NamedTuple):
    value: Value
    said: Said
    is_extracted: bool

    @property
    def is_missed(self) -> bool:
        return self.said != "wrong" and not self.is_extracted


class Row:
    def __init__(self, rows: Rows, labels: Record, predicted: Record) -> None:
        self.rows = rows
        self.labels: Record = {n: label for n, label in labels.items() if not isinstance(label, Children)}
        self.predicted: Cells = {n: found for n, found in predicted.items() if isinstance(found, list)}
        self.is_predicted = bool(predicted)
        self.is_held = any(map(values_of, labels.values()))
        """It is one of the run of records that the labels cover."""
        self.lists: dict[str, Rows] = {}
        for name, label in [*labels.items(), *predicted.items()]:
            if isinstance(label, Children) and name not in self.lists:
                own = records_of(labels.get(name))
                self.lists[name] = Rows(
                    rows.judge,
                    f"{rows.prefix}{name}.",
                    own,
                    records_of(predicted.get(name)),
                    is_closed=rows.is_closed or (name in labels and not own),
                    pairs=label.pairs,
                )

    def labelled(self, name: str) -> list[Value]:
        """A typed label borrows the place of the prediction that agrees with it."""
        found = self.predicted.get(name, [])
        return [
            value if value.at else next((other for other in found if same(value, other)), value)
            for value in values_of(self.labels.get(name))
        ]

    def cell(self, name: str) -> list[Shown]:
        """The labels, and the predictions that are not among them. A list may go on past its labels."""
        rows, labels, found = self.rows, self.labelled(name), self.predicted.get(name, [])
        path = rows.prefix + name
        is_list = bool(labels) and isinstance(self.labels[name], list)
        is_closed = rows.is_closed or (name in self.labels and not is_list)
        texts = [Counter(fold(value.text) for value in values) for values in (labels, found)]

        def is_among(value: Value, others: list[Value], known: Counter[str]) -> bool:
            return fold(value.text) in known and any(same(value, other) for other in others)

        shown = [Shown(v, rows.judge(path, v, True), is_among(v, found, texts[1])) for v in labels]
        shown += [
            Shown(value, "wrong" if is_closed else rows.judge(path, value, False), True)
            for value in found
            if not is_among(value, labels, texts[0])
        ]
        return sorted(shown, key=lambda each: start_of(each.value)) if is_list else shown

    @property
    def names(self) -> list[str]:
        return list({**self.labels, **self.predicted})

    def right(self, name: str) -> list[Value]:
        """The values that nobody has called wrong."""
        return [shown.value for shown in self.cell(name) if shown.said != "wrong"]

    def everything(self) -> Iterator[tuple[str, Shown]]:
        """Each value with its path, those of its children too."""
        for name in self.names:
            yield from ((self.rows.prefix + name, shown) for shown in self.cell(name))
        for rows in self.lists.values():
            for row in rows:
                yield from row.everything()

    def marks(self) -> list[tuple[str, Value]]:
        """Every value by its path, whatever was said of it: what tells this row from the others."""
        own = [
            (self.rows.prefix + name, value)
            for name in self.names
            for value in dict.fromkeys([*self.labelled(name), *self.predicted.get(name, [])])
        ]
        return own + [each for rows in self.lists.values() for row in rows for each in row.marks()]

    def record(self) -> Record:
        lists = {name: Children(rows.records(), rows.pairs) for name, rows in self.lists.items()}
        return self.labels | {name: children for name, children in lists.items() if children.records}

    @property
    def is_labelled(self) -> bool:
        return any(map(values_of, self.record().values()))

    def children(self, name: str, pairs: bool) -> Rows:
        self.labels.pop(name, None)
        empty = Rows(self.rows.judge, f"{self.rows.prefix}{name}.", [], [], pairs=pairs)
        return self.lists.setdefault(name, empty)


class Rows(list[Row]):
    """A page's records, or one record's children. `is_closed` says that the labels leave nothing out."""

    def __init__(
        self,
        judge: Judge,
        prefix: str,
        records: list[Record],
        predicted: list[Record],
        *,
        is_closed: bool = False,
        is_list: bool = True,
        pairs: bool = False,
    ) -> None:
        self.judge, self.prefix = judge, prefix
        self.is_closed, self.is_list, self.pairs = is_closed, is_list, pairs
        if not is_list and len(records) == len(predicted) == 1:
            paired = {0: 0}
        else:
            paired = _paired(records, predicted)
        labels = {other: records[index] for index, other in paired.items()}
        self += [Row(self, labels.get(index, {}), found) for index, found in enumerate(predicted)]
        if len(paired) < len(records):
            self.put_in([self[paired[i]] if i in paired else Row(self, r, {}) for i, r in enumerate(records)])

    def records(self) -> list[Record]:
        """Among several records, one is known by its values; a page's only one may say what is absent."""
        is_alone = len(self) == 1 and not self.prefix
        return [row.record() for row in self if row.is_labelled or (is_alone and row.labels)]

    def own_values(self) -> list[list[tuple[str, Value]]]:
        """Each row's values, without those that several rows have at one place, as they do a heading."""
        marks = [row.marks() for row in self]
        uses = Counter(key for own in marks for key in {(path, v.at or v.text) for path, v in own})
        return [[(path, v) for path, v in own if uses[path, v.at or v.text] < 2] or own for own in marks]

    def standing(self) -> list[Row]:
        """Those that were not struck. A heading that a row shares with others does not keep it."""
        return [
            row
            for row, own in zip(self, map(set, self.own_values()))
            if any(shown.said != "wrong" and (path, shown.value) in own for path, shown in row.everything())
        ]

    def starts(self) -> list[int]:
        return [min((start_of(value) for _, value in own), default=NOWHERE) for own in self.own_values()]

    def keys(self) -> list[list[str]]:
        """What a tab calls each row. Its number would mean another row once one has come or gone."""
        return [
            [f"#{index}", *(f"@{v.at[0]}" if v.at else f"={v.text[:80]}" for _, v in own[:_MOST_KEYS])]
            for index, own in enumerate(self.own_values())
        ]

    def find(self, keys: list[str]) -> Row:
        shared = [(len(set(own[1:]) & set(keys)), own[0] in keys) for own in self.keys()]
        if not (shared and max(shared)[0]):
            raise WrapindError("that record is no longer in the table")
        return self[shared.index(max(shared))]

    def put_in(self, rows: list[Row]) -> None:
        """Add those that are new: in page order or, where that is unknown, after the row before."""
        ranks = {row: float(index) for index, row in enumerate(self)}
        count = len(self)
        self += [row for row in rows if row not in ranks]
        places = dict(zip(self, self.starts()))
        starts = list(accumulate((places[row] % NOWHERE for row in self[:count]), max))
        rank = -0.5 if len(rows) > 1 else count
        for row in rows:
            if row in ranks:
                rank = ranks[row] + 0.5
            else:
                rank = ranks[row] = rank if places[row] == NOWHERE else bisect(starts, places[row]) - 0.5
        self.sort(key=ranks.__getitem__)

    def at_every_depth(self) -> Iterator[Rows]:
        """Children before their parents."""
        for row in self:
            for rows in row.lists.values():
                yield from rows.at_every_depth()
        yield self


def start_of(value: Value) -> int:
    return value.at[0] if value.at else NOWHERE


def overlap(first: Value, second: Value) -> bool:
    return bool(first.at and second.at and first.at[0] < second.at[1] and second.at[0] < first.at[1])


def same(first: Value, second: Value) -> bool:
    is_there = not first.at or not second.at or overlap(first, second)
    return is_there and (first.text == second.text or fold(first.text) == fold(second.text))


def _paired(records: list[Record], predicted: list[Record]) -> dict[int, int]:
    """A clicked label goes with the prediction at its place, and a typed one with any of its text."""
    found: dict[tuple[str, str], list[Value]] = defaultdict(list)
    rows: list[set[Hashable]] = []
    for record in predicted if records else ():
        rows.append(set())
        for path, value in _values(record):
            found[key := (path, fold(value.text))].append(value)
            rows[-1] |= {key, (path, value.at)}

    def key_of(path: str, label: Value) -> Hashable:
        key = path, fold(label.text)
        there = next((value for value in found[key] if same(label, value)), label) if label.at else label
        return (path, there.at) if there.at else key

    return pair_up([{key_of(*each) for each in _values(record)} for record in records], rows)


def _values(record: Record) -> Iterator[tuple[str, Value]]:
    for path, labels in labels_by_path([record]).items():
        yield from (
            (path, value) for each in labels if not isinstance(each, Children) for value in values_of(each)
        )

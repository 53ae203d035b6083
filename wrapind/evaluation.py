"""How well a wrapper gives back a set of labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from wrapind.errors import PageError
from wrapind.labels.compare import fold
from wrapind.labels.model import Children, Label, LabelledPage, Record, Value, records_of, values_of
from wrapind.labels.pairing import Cells, extracted_records, pair_all, pair_up
from wrapind.labels.reading import Labels, field_names, read_labels
from wrapind.matching.outcome import Outcome, Row, children_of, columns_of
from wrapind.pages.page import Page
from wrapind.rules.model import KEY, Field, Spec
from wrapind.types.convert import convert_text
from wrapind.wrapper import Wrapper

_Found: TypeAlias = tuple[Record, Row]
"""A row as texts with their places, and as it is written."""
_Place: TypeAlias = tuple[int | None, str]
"""A miss's `record` and `child`."""


class Score(Struct):
    right: int = 0
    found: int = 0
    labelled: int = 0

    @property
    def precision(self) -> float | None:
        return self.right / self.found if self.found else None

    @property
    def recall(self) -> float | None:
        return self.right / self.labelled if self.labelled else None

    @property
    def f1(self) -> float | None:
        total = self.found + self.labelled
        return 2 * self.right / total if total else None

    def add(self, right: int, found: int, labelled: int) -> None:
        self.right += right
        self.found += found
        self.labelled += labelled


class Miss(NamedTuple):
    """A value or relation that is missing (none found), extra (none expected) or wrong."""

    page: Page
    field: str
    expected: Value | None
    found: Value | None
    record: int | None = None
    """The number of the labelled record, from 1, on a page that has several."""
    child: str = ""
    """Which child of that record, such as "reviews 3"."""
    beside: tuple[Value, ...] = ()
    """That record's other labels, which show where on the page it is. Those that were found have a place."""

    @property
    def kind(self) -> str:
        return "wrong" if self.expected and self.found else "missing" if self.expected else "extra"

    @property
    def place(self) -> str:
        return ", ".join(
            filter(None, [self.page.name, f"record {self.record}" if self.record else "", self.child])
        )


class Evaluation(Struct):
    pages: int
    fields: dict[str, Score]
    records: Score
    """A record is right when all that is known of it is. Texts labelled with spans have none."""
    relations: dict[str, Score] = {}
    misses: list[Miss] = []
    notes: list[str] = []
    children: dict[str, Score] = {}
    """For each list of child records or open table, its children as wholes."""

    @property
    def values(self) -> Score:
        """All fields together."""
        total = Score()
        for score in self.fields.values():
            total.add(score.right, score.found, score.labelled)
        return total

    def table(self) -> list[tuple[str, Score]]:
        """Every score under the name by which it is shown."""
        scores = [*self.fields.items(), ("(all values)", self.values)]
        scores += [(f"(whole {name})", score) for name, score in self.children.items()]
        if self.records.f1 is not None:
            scores.append(("(whole records)", self.records))
        return scores + [(f"(relation) {name}", score) for name, score in self.relations.items()]


def evaluate(wrapper: Wrapper, labels: Labels) -> Evaluation:
    """Precision, recall and F1 per field, record and relation, and each miss.

    Only what the labels know is judged: not a field that a record leaves out, nor rows before and after
    the labelled ones, unless the page is complete.
    """
    pages = read_labels(labels)
    judge = _Judge(wrapper, pages)
    for labelled, outcome in zip(pages, wrapper.examine_many([one.page for one in pages], spans=True)):
        judge.add(labelled, Outcome(misfit=str(outcome)) if isinstance(outcome, PageError) else outcome)
    return judge.result


class _Judge:
    def __init__(self, wrapper: Wrapper, pages: list[LabelledPage]) -> None:
        self.spec = wrapper.spec
        self.has_relations = any(page.relations for page in pages)
        self.result = result = Evaluation(len(pages), {}, Score())
        records = [record for page in pages for record in page.records]
        self.records = _RecordJudge(self.spec, records, field_names(pages), result, result.records)
        self.names = self.records.names

    def add(self, labelled: LabelledPage, outcome: Outcome) -> None:
        if labelled.spans is not None:
            self._add_spans(labelled, outcome)
            return
        if outcome.misfit and labelled.records:
            self.result.notes.append(f"{labelled.page.name} gave no rows: {outcome.misfit}")
        rows = extracted_records(outcome, self.spec)
        self.records.add(labelled, labelled.records, list(zip(rows, outcome.rows)), None)

    def _add_spans(self, labelled: LabelledPage, outcome: Outcome) -> None:
        page, spans = labelled.page, labelled.spans or []
        text = page.source(self.spec.encoding)

        def quoted(start: int, end: int) -> Value:
            return Value(text[start:end], (start, end))

        for name, score in self.result.fields.items():
            expected = {(span.start, span.end) for span in spans if self.names[span.field] == name}
            found = {(span.start or 0, span.end or 0) for span in outcome.spans if span.field == name}
            score.add(len(expected & found), len(found), len(expected))
            extra = sorted(found - expected)
            for start, end in sorted(expected - found):
                near = next((at for at in extra if at[0] < end and start < at[1]), None)
                if near:
                    extra.remove(near)
                self.result.misses.append(
                    Miss(page, name, quoted(start, end), quoted(*near) if near else None)
                )
            self.result.misses += [Miss(page, name, None, quoted(*at)) for at in extra]
        if self.has_relations:
            self._add_relations(labelled, outcome, text)

    def _add_relations(self, labelled: LabelledPage, outcome: Outcome, text: str) -> None:
        spans = labelled.spans or []
        expected = {(name, spans[head][:2], spans[tail][:2]) for head, tail, name in labelled.relations}
        found = {
            (one.relation, (one.head_start, one.head_end), (one.tail_start, one.tail_end))
            for one in outcome.relations
        }
        for relation in sorted(expected | found):
            name, head, tail = relation
            is_expected, is_found = relation in expected, relation in found
            self.result.relations.setdefault(name, Score()).add(
                is_expected and is_found, is_found, is_expected
            )
            if is_expected != is_found:
                ends = Value(
                    f"{text[slice(*head)]} → {text[slice(*tail)]}", (min(*head, *tail), max(*head, *tail))
                )
                sides = (ends, None) if is_expected else (None, ends)
                self.result.misses.append(Miss(labelled.page, name, *sides))


class _RecordJudge:
    """Judges a page's records, or one list of children in each of their parents."""

    def __init__(
        self,
        spec: Spec,
        records: list[Record],
        given: list[str],
        result: Evaluation,
        whole: Score,
        prefix: str = "",
    ) -> None:
        self.spec, self.result, self.whole, self.prefix = spec, result, whole, prefix
        columns = {column.name.casefold(): column.name for column in columns_of(spec)}
        self.names = {name: columns.get(name.casefold(), name) for name in given}
        """The column that each of the labels' fields means."""
        self.is_open_table = False
        self.children: dict[str, _RecordJudge] = {}
        self.scores: dict[str, Score] = {}
        for own, name in self.names.items():
            field, labels = spec.fields.get(name), [record.get(own) for record in records]
            if (field and field.fields) or any(isinstance(label, Children) for label in labels):
                self._add_list(name, field or Field(), labels)
            else:
                self.scores[name] = result.fields[prefix + name] = Score()
        if lacking := [prefix + name for name in self.names.values() if name not in columns.values()]:
            result.notes.append(f"the wrapper has no field {', '.join(map(repr, lacking))}")
        if unlabelled := [prefix + name for name in spec.fields if name not in self.names.values()]:
            result.notes.append(f"not scored, as no label names it: {', '.join(map(repr, unlabelled))}")

    def _add_list(self, name: str, field: Field, labels: list[Label]) -> None:
        records = [child for label in labels for child in records_of(label)]
        given = list(dict.fromkeys(own for record in records for own in record) or field.fields or ())
        whole = self.result.children[self.prefix + name] = Score()
        spec = replace(self.spec, fields=field.fields or {})
        self.children[name] = _RecordJudge(spec, records, given, self.result, whole, f"{self.prefix}{name}.")
        self.children[name].is_open_table = field.pairs

    def add(
        self, labelled: LabelledPage, records: list[Record], found: list[_Found], parent: _Place | None
    ) -> None:
        """`parent` is the place of the record that these are the children of."""
        rows = [self._with_currencies(*each) for each in found]
        texts = _texts_by_typed_value(rows, [typed for _, typed in found])
        records = [self._known(record, labelled.complete, texts) for record in records]
        pairs, spare = self._paired(records, rows, labelled.complete)

        def compare(record: Record, index: int | None, place: _Place) -> bool:
            row, typed = ({}, {}) if index is None else (rows[index], found[index][1])
            return self._compare(labelled, record, (row, typed), place)

        for index, record in enumerate(records):
            place = self._place(parent, record, index + 1 if len(records) > 1 or parent else None)
            is_right = compare(record, pairs.get(index), place)
            self.whole.add(is_right and index in pairs, index in pairs, 1)
        known = {other: records[index] for index, other in pairs.items()}
        for index, row in enumerate(rows):
            if index in spare:
                is_blank = compare(dict.fromkeys(self.names.values()), index, self._place(parent, row, None))
                self.whole.add(0, not is_blank, 0)
            elif struck := self._struck(labelled, row, known.get(index, {})):
                self._compare(labelled, dict.fromkeys(struck), (struck, {}), parent or (None, ""))

    def _paired(
        self, records: list[Record], rows: list[Record], is_complete: bool
    ) -> tuple[dict[int, int], set[int]]:
        if not self.is_open_table:
            return pair_all(list(map(_keys, records)), list(map(_keys, rows)), is_complete or not records)
        pairs = pair_up(*([_keys({KEY: each.get(KEY)}) for each in side] for side in (records, rows)))
        return pairs, set(range(len(rows) if is_complete or not records else 0)) - set(pairs.values())

    def _place(self, parent: _Place | None, record: Record, number: int | None) -> _Place:
        if parent is None:
            return number, ""
        keys = values_of(record.get(KEY)) if self.is_open_table else []
        which = repr(keys[0].text) if keys else number
        own = f"{self.prefix[:-1].rpartition('.')[2]} {which}" if which else ""
        return parent[0], ", ".join(filter(None, [parent[1], own]))

    def _with_currencies(self, row: Record, typed: Row) -> Record:
        """A price's currency has no span."""
        added = self.scores.keys() - self.spec.fields.keys()
        return row | {n: [Value(t) for t in _listed(typed.get(n)) if isinstance(t, str)] for n in added}

    def _known(self, record: Record, is_complete: bool, texts: dict[tuple[str, object], str]) -> Record:
        """A field that is absent has no values; one that is unknown is left out."""
        known: Record = dict.fromkeys(self.names.values() if is_complete else ())
        for given, label in record.items():
            name = self.names[given]
            is_text = name in self.scores
            known[name] = (
                [self._as_text(name, each, texts) for each in values_of(label)] if is_text else label
            )
        return known

    def _as_text(self, name: str, value: Value, texts: dict[tuple[str, object], str]) -> Value:
        """A label may give a typed field's value, as corrected output does, in place of its text."""
        field = self.spec.fields.get(name)
        if not field or field.type == "text" or (name, fold(value.text)) in texts:
            return value
        spec = self.spec
        typed = convert_text(value.text, field.type, spec.date_order, spec.decimal_mark, spec.language)
        return value if typed.currency else Value(texts.get((name, typed.value), value.text), value.at)

    def _struck(self, labelled: LabelledPage, row: Record, known: Record) -> Record:
        """The struck predictions that are still made, where no label has judged them already."""
        struck: Cells = defaultdict(list)
        for given, value in labelled.reject:
            name = self.names.get(given.removeprefix(self.prefix)) if given.startswith(self.prefix) else None
            if name and name in self.scores and name not in known:
                struck[name] += [
                    found
                    for found in values_of(row.get(name))
                    if fold(found.text) == fold(value.text) and value.at in (None, found.at)
                ]
        return dict(struck)

    def _compare(self, labelled: LabelledPage, record: Record, extracted: _Found, place: _Place) -> bool:
        before, (row, typed) = len(self.result.misses), extracted
        for name, label in record.items():
            if name in self.children:
                cell = typed.get(name) if records_of(row.get(name)) else None
                children = zip(records_of(row.get(name)), children_of(cell))
                self.children[name].add(labelled, records_of(label), list(children), place)
                continue
            expected, found = values_of(label), values_of(row.get(name))
            missing, extra = _without(expected, found), _without(found, expected)
            self.scores[name].add(len(expected) - len(missing), len(found), len(expected))
            self.result.misses += [
                Miss(labelled.page, self.prefix + name, *pair, *place, _beside(record, row, name))
                for pair in zip_longest(missing, extra)
            ]
        return len(self.result.misses) == before


def _listed(cell: object) -> list[object]:
    return cell if isinstance(cell, list) else [cell]


def _keys(record: Record) -> set[tuple[str, str]]:
    return {(name, fold(value.text)) for name, label in record.items() for value in values_of(label)}


def _texts_by_typed_value(rows: list[Record], typed_rows: list[Row]) -> dict[tuple[str, object], str]:
    """Each extracted text, under its field with its typed value, and with its own folded form."""
    return {
        (name, key): value.text
        for row, typed_row in zip(rows, typed_rows)
        for name, values in row.items()
        if isinstance(values, list)
        for value, typed in zip(values, _listed(typed_row.get(name)))
        for key in (typed, fold(value.text))
    }


def _beside(record: Record, row: Record, missed: str) -> tuple[Value, ...]:
    found = {(name, fold(value.text)): value for name, label in row.items() for value in values_of(label)}
    labels = ((name, value) for name, label in record.items() if name != missed for value in values_of(label))
    return tuple(value if value.at else found.get((name, fold(value.text)), value) for name, value in labels)


def _without(values: list[Value], others: Iterable[Value]) -> list[Value]:
    """Each of the others cancels one equal value."""
    spare: dict[str, int] = defaultdict(int)
    for other in others:
        spare[fold(other.text)] += 1
    left = []
    for value in values:
        spare[key := fold(value.text)] -= 1
        if spare[key] < 0:
            left.append(value)
    return left

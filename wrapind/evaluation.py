"""How well a wrapper gives back a set of labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from msgspec import Struct

from wrapind.errors import PageError
from wrapind.labels.compare import fold
from wrapind.labels.model import LabelledPage, Record, Value, values_of
from wrapind.labels.pairing import Cells, extracted_cells, pair_all
from wrapind.labels.reading import Labels, field_names, read_labels
from wrapind.matching.outcome import Outcome
from wrapind.pages.page import Page
from wrapind.types.convert import convert_text
from wrapind.wrapper import Wrapper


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

    @property
    def kind(self) -> str:
        return "wrong" if self.expected and self.found else "missing" if self.expected else "extra"

    @property
    def place(self) -> str:
        return self.page.name + (f", record {self.record}" if self.record else "")


class Evaluation(Struct):
    pages: int
    fields: dict[str, Score]
    records: Score
    """A record is right when all that is known of it is. Texts labelled with spans have none."""
    relations: dict[str, Score] = {}
    misses: list[Miss] = []
    notes: list[str] = []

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
        columns = {column.name.casefold(): column.name for column in wrapper.columns}
        self.names = {name: columns.get(name.casefold(), name) for name in field_names(pages)}
        self.has_relations = any(page.relations for page in pages)
        self.result = result = Evaluation(
            len(pages), {name: Score() for name in self.names.values()}, Score()
        )
        if lacking := [name for name in result.fields if name not in columns.values()]:
            result.notes.append(f"the wrapper has no field {', '.join(map(repr, lacking))}")
        if unlabelled := [name for name in self.spec.fields if name not in result.fields]:
            result.notes.append(f"not scored, as no label names it: {', '.join(map(repr, unlabelled))}")

    def add(self, labelled: LabelledPage, outcome: Outcome) -> None:
        if labelled.spans is not None:
            self._add_spans(labelled, outcome)
            return
        if outcome.misfit and labelled.records:
            self.result.notes.append(f"{labelled.page.name} gave no rows: {outcome.misfit}")
        self._add_records(labelled, outcome)

    def _add_records(self, labelled: LabelledPage, outcome: Outcome) -> None:
        rows = self._rows(outcome)
        texts = _texts_by_typed_value(outcome, rows)
        records = [self._known(record, labelled.complete, texts) for record in labelled.records]
        pairs, spare = pair_all([_keys(r) for r in records], [_keys(r) for r in rows], labelled.complete)
        for index, record in enumerate(records):
            row = rows[pairs[index]] if index in pairs else {}
            is_right = self._compare(labelled.page, record, row, index + 1 if len(records) > 1 else None)
            self.result.records.add(is_right and index in pairs, index in pairs, 1)
        known = {other: records[index] for index, other in pairs.items()}
        for index, row in enumerate(rows):
            if index in spare:
                is_blank = self._compare(labelled.page, {name: [] for name in self.result.fields}, row, None)
                self.result.records.add(0, not is_blank, 0)
            elif struck := self._struck(labelled, row, known.get(index, {})):
                self._compare(labelled.page, {name: [] for name in struck}, struck, None)

    def _rows(self, outcome: Outcome) -> list[Cells]:
        rows = extracted_cells(outcome)
        for name in self.result.fields.keys() - self.spec.fields.keys():  # a price's currency has no span
            for cells, row in zip(rows, outcome.rows):
                cells[name] = [Value(text) for text in _listed(row.get(name)) if isinstance(text, str)]
        return rows

    def _known(self, record: Record, is_complete: bool, texts: dict[tuple[str, object], str]) -> Cells:
        """A field that is absent has no values; one that is unknown is left out."""
        cells: Cells = {name: [] for name in self.result.fields} if is_complete else {}
        for given, label in record.items():
            name = self.names[given]
            cells[name] = [self._as_text(name, value, texts) for value in values_of(label)]
        return cells

    def _as_text(self, name: str, value: Value, texts: dict[tuple[str, object], str]) -> Value:
        """A label may give a typed field's value, as corrected output does, in place of its text."""
        field = self.spec.fields.get(name)
        if not field or field.type == "text" or (name, fold(value.text)) in texts:
            return value
        spec = self.spec
        typed = convert_text(value.text, field.type, spec.date_order, spec.decimal_mark, spec.language)
        return value if typed.currency else Value(texts.get((name, typed.value), value.text), value.at)

    def _struck(self, labelled: LabelledPage, row: Cells, known: Cells) -> Cells:
        """The struck predictions that are still made, where no label has judged them already."""
        struck: Cells = defaultdict(list)
        for given, value in labelled.reject:
            if (name := self.names.get(given)) and name not in known:
                struck[name] += [
                    found
                    for found in row.get(name, ())
                    if fold(found.text) == fold(value.text) and value.at in (None, found.at)
                ]
        return struck

    def _compare(self, page: Page, record: Cells, row: Cells, number: int | None) -> bool:
        before = len(self.result.misses)
        for name, expected in record.items():
            found = row.get(name, [])
            missing, extra = _without(expected, found), _without(found, expected)
            self.result.fields[name].add(len(expected) - len(missing), len(found), len(expected))
            self.result.misses += [Miss(page, name, *pair, number) for pair in zip_longest(missing, extra)]
        return len(self.result.misses) == before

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


def _listed(cell: object) -> list[object]:
    return cell if isinstance(cell, list) else [cell]


def _keys(cells: Cells) -> set[tuple[str, str]]:
    return {(name, fold(value.text)) for name, values in cells.items() for value in values}


def _texts_by_typed_value(outcome: Outcome, rows: list[Cells]) -> dict[tuple[str, object], str]:
    """Each extracted text, under its field with its typed value, and with its own folded form."""
    return {
        (name, key): value.text
        for row, cells in zip(outcome.rows, rows)
        for name, values in cells.items()
        for value, typed in zip(values, _listed(row.get(name)))
        for key in (typed, fold(value.text))
    }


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

"""One sitting of labelling: the labels, what has been learned from them, and the changes to both."""

from __future__ import annotations

import io
import threading
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from wrapind.annotator import actions
from wrapind.annotator.book import Book, Lines
from wrapind.annotator.learner import Learner, Lesson, Model
from wrapind.annotator.rows import Marks, Table
from wrapind.discovery.siblings import siblings
from wrapind.errors import PageError, WrapindError
from wrapind.labels.model import Record, Value, values_of
from wrapind.labels.pairing import extracted_cells
from wrapind.labels.reading import field_names
from wrapind.matching.outcome import Outcome
from wrapind.rules.validate import check_field_names
from wrapind.sinks import write_csv
from wrapind.wrapper import Wrapper

_MODELS_KEPT = 8


class Conflict(WrapindError):
    """The change would overwrite something that the user has not seen."""


class _Past(NamedTuple):
    lines: Lines
    fields: list[str]
    page: int


def _mentions(marks: Marks, field: str) -> bool:
    return any(field in record for record in marks.records) or any(name == field for name, _ in marks.reject)


def _has_values(record: Record) -> bool:
    return any(map(values_of, record.values()))


class Project:
    """Hold `changed`, its lock, around every use. `version` goes up whenever the screen should change."""

    def __init__(self, book: Book, wrapper_path: Path, start: Wrapper | None = None) -> None:
        self.book, self.wrapper_path, self.start = book, wrapper_path, start
        self.changed = threading.Condition()
        self.version = self.model_number = 0
        self.revision = time.time_ns() // 1000  # so that no tab of an earlier run passes for current
        self.fields: list[str] = list(start.spec.fields) if start and not book.lines else []
        self.history: list[_Past] = []
        self._typed = dict(start.spec.fields) if start else {}
        self._models = {0: Model(0)}
        self._outcomes: dict[tuple[int, int], Outcome] = {}
        self._saved: bytes | None = None
        self._learner = Learner(book.pages, self._deliver)
        with self.changed:
            self._take_up_fields()
            self._relearn()

    def close(self) -> None:
        self._learner.close()

    @property
    def model(self) -> Model:
        return self._models[self.model_number]

    @property
    def is_settled(self) -> bool:
        return self.model.revision == self.revision and self.model.is_final

    def outcome(self, index: int, number: int | None = None) -> Outcome:
        """What a model, by default the newest, makes of a page."""
        key = (self.model_number if number is None else number, index)
        if key not in self._outcomes:
            wrapper = self._models[key[0]].wrapper
            try:
                found = wrapper.examine(self.book.pages[index], spans=True) if wrapper else Outcome()
            except PageError as error:
                found = Outcome(misfit=str(error))
            self._outcomes[key] = found
        return self._outcomes[key]

    def table(self, index: int, number: int) -> Table:
        wrapper = self._models[number].wrapper
        predicted = [
            {name: values for name, values in cells.items() if name in self.fields}
            for cells in extracted_cells(self.outcome(index, number))
        ]
        is_list = bool(wrapper and wrapper.spec.record)
        return Table(self.book.marks(index), predicted, self.repeating(wrapper), is_list)

    def repeating(self, wrapper: Wrapper | None) -> set[str]:
        names = {name for name, field in wrapper.spec.fields.items() if field.many} if wrapper else set()
        records = (record for line in self.book.lines.values() for record in line.get("records") or ())
        labelled = {name for record in records for name in record if isinstance(record[name], list)}
        return labelled | names if wrapper is self.start else labelled

    def apply(self, action: actions.AnyAction) -> int:
        """Make the change and save it. Returns the page to show."""
        if self.book.reload():
            self.history.clear()
            self._take_up_fields()
            self._next_revision()
            raise Conflict(f"{self.book.path} was changed by another program and is read again; try again")
        if action.revision != self.revision or action.model not in self._models:
            raise Conflict("the labels were changed in another tab, and this one has caught up; try again")
        if isinstance(action, actions.Undo):
            if not self.history:
                raise WrapindError("there is nothing to undo")
            self.book.write(self.history[-1].lines)
            _, self.fields, page = self.history.pop()
        else:
            page = action.page
            past = _Past(self.book.lines, self.fields, page)
            changes, fields = self._changes(action)
            self.book.write(self.book.lines_with(changes))
            self.fields = fields
            self.history.append(past)
            if isinstance(action, actions.Rename) and action.field in self._typed:
                self._typed[action.to.strip()] = self._typed[action.field]
        self._next_revision()
        return page

    def _changes(self, action: actions.Action) -> tuple[dict[int, Marks], list[str]]:
        table = self.table(action.page, action.model)
        is_from_start = self.start and self._models[action.model].wrapper is self.start
        # A first label would otherwise say that nothing else in the text is a value, or would put a wrapper
        # of one field in place of the one that we started from.
        if (table.are_spans or is_from_start) and not any(row.labels for row in table.rows):
            table.adopt()
        if isinstance(action, actions.Give):
            return self._given(action, table)
        if isinstance(action, (actions.Rename, actions.Delete)):
            own = {action.page: table.marks()} if is_from_start else {}
            return self._renamed(
                action.field, action.to.strip() if isinstance(action, actions.Rename) else None, own
            )
        if isinstance(action, actions.Strike):
            if action.field is None:
                table.strike_row(action.row)
            else:
                table.strike(action.row, action.field, action.position)
        elif isinstance(action, actions.Accept):
            table.adopt()
            table.complete = True
        else:
            table.rows, table.complete = [], True
        return {action.page: table.marks()}, self.fields

    def _given(self, action: actions.Give, table: Table) -> tuple[dict[int, Marks], list[str]]:
        name = " ".join(action.field.split())
        name = next((known for known in self.fields if known.casefold() == name.casefold()), name)
        check_field_names([name])
        fits = (
            0 <= action.at[0] < action.at[1] <= len(self.source(action.page))
            if action.at
            else not table.are_spans
        )
        if not (action.text.strip() and fits):
            raise WrapindError("there is no text in that selection")
        changes = {}
        if name not in self.labelled_fields() and not table.are_spans:
            # "Complete" would now say that the new field is absent there.
            for index in self.book.lines:
                if (marks := self.book.marks(index)).complete and marks.records:
                    changes[index] = Marks(marks.records, False, marks.reject)
        page = self.book.pages[action.page]
        table.give(action.row, name, Value(action.text, action.at), action.how, partial(siblings, page))
        return {**changes, action.page: table.marks()}, list(dict.fromkeys([*self.fields, name]))

    def _renamed(
        self, old: str, new: str | None, own: dict[int, Marks]
    ) -> tuple[dict[int, Marks], list[str]]:
        """Without a new name, the field is deleted."""

        def named(name: str) -> str | None:
            return new if name == old else name

        if new is not None:
            if new != old and new in self.fields:
                raise WrapindError(f"there is already a field {new!r}")
            check_field_names([new, *(name for name in self.fields if name != old)])
        fields = [to for name in self.fields if (to := named(name))]
        labelled = {index: self.book.marks(index) for index in self.book.lines}
        changes = {index: marks for index, marks in labelled.items() if _mentions(marks, old)} | own
        for index, marks in changes.items():
            records = [{to: r[name] for name in r if (to := named(name))} for r in marks.records]
            # Among several records, one is known by its values; a page's only one may say what is absent.
            kept = [
                record
                for record, before in zip(records, marks.records)
                if record and (len(records) == 1 or _has_values(record) or not _has_values(before))
            ]
            marks.complete &= len(kept) == len(records)
            if fields and not kept and self.book.labelled(index).spans is not None:
                marks.complete = True  # the text still shows that the other fields are not in it
            marks.records = kept
            marks.reject = [(to, value) for name, value in marks.reject if (to := named(name))]
        return changes, fields

    def source(self, index: int) -> str:
        return self.book.pages[index].source()

    def labelled_fields(self) -> list[str]:
        return field_names(map(self.book.labelled, self.book.lines))

    def _take_up_fields(self) -> None:
        self.fields = list(dict.fromkeys([*self.fields, *self.labelled_fields()]))

    def _next_revision(self) -> None:
        self.revision += 1
        self._relearn()
        self._announce()

    def _relearn(self) -> None:
        book = self.book
        labelled = [book.labelled(index) for index in book.lines]
        if not (names := field_names(labelled)):
            self._deliver(Model(self.revision, self.start))
            return
        others = [index for index in range(len(book.pages)) if index not in book.lines]
        # A text with nothing but struck predictions does not say where its values are.
        labelled = [each for each in labelled if each.records or each.complete or not each.page.is_text]
        self._learner.learn(Lesson(self.revision, labelled, others, self.fields, self._options(names)))

    def _options(self, names: list[str]) -> dict[str, Any]:
        """What labels cannot say is kept from the wrapper that we started from."""
        options: dict[str, Any] = {"encoding": self.book.encoding}
        if self.start:
            spec, fields = self.start.spec, {name: self._typed[name] for name in names if name in self._typed}
            options |= {
                "many": spec.record is not None,
                "types": {name: field.type for name, field in fields.items() if field.type != "text"},
                "paragraphs": tuple(name for name, field in fields.items() if field.paragraphs),
                **{key: getattr(spec, key) for key in ("date_order", "decimal_mark", "base_url")},
            }
        return options

    def _deliver(self, model: Model) -> None:
        with self.changed:
            if model.revision == self.revision:
                self.model_number += 1
                self._models[self.model_number] = model
                self._models.pop(self.model_number - _MODELS_KEPT, None)
                self._outcomes = {key: o for key, o in self._outcomes.items() if key[0] in self._models}
                self._announce()

    def _announce(self) -> None:
        self.version += 1
        self.changed.notify_all()

    def final_wrapper(self) -> Wrapper:
        """Waits for the learning that is under way."""
        self.changed.wait_for(lambda: self.is_settled)
        if not self.model.wrapper:
            raise WrapindError(self.model.failure or "label a value first")
        return self.model.wrapper

    def save_wrapper(self, overwrite: bool) -> None:
        wrapper, path = self.final_wrapper(), self.wrapper_path
        if path.is_file() and path.read_bytes() != self._saved and not overwrite:
            raise Conflict(f"{path} already exists. Replace it?")
        Wrapper(wrapper.spec, wrapper.weights, self.model.report).save(path)  # as learned, with no edits
        self._saved = path.read_bytes()

    def rows_as_csv(self) -> bytes:
        wrapper, pages = self.final_wrapper(), self.book.pages
        rows = (
            {"_page": page.name, **row}
            for page, outcome in zip(pages, wrapper.examine_many(pages))
            if isinstance(outcome, Outcome)
            for row in outcome.rows
        )
        text = io.StringIO(newline="")
        write_csv(rows, ["_page", *(column.name for column in wrapper.columns)], text)
        return text.getvalue().encode("utf-8-sig", errors="replace")

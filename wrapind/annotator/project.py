"""One wrapper in the making: its labels and plan, what was learned from them, and the changes to both."""

from __future__ import annotations

import os
import threading
import time
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from wrapind.annotator import actions
from wrapind.annotator.book import Book, Lines
from wrapind.annotator.editing import Edit, relation_names, repeating
from wrapind.annotator.learner import Learner
from wrapind.annotator.lessons import Lesson, Model
from wrapind.annotator.placing import read_ahead
from wrapind.annotator.plan import Plan, read_plan, write_plan
from wrapind.annotator.reshaping import reshaped
from wrapind.annotator.table import Table
from wrapind.annotator.teaching import outcome_of, table_of
from wrapind.errors import WrapindError
from wrapind.labels.model import labels_by_path
from wrapind.matching.outcome import Outcome
from wrapind.pages.page import Page
from wrapind.rules.validate import check_encoding
from wrapind.wrapper import Wrapper, load

_MODELS_KEPT = 16


class Conflict(WrapindError):
    """The change would overwrite, or the file would hold, something that the user has not seen."""


class _Past(NamedTuple):
    lines: Lines
    plan: Plan
    page: int
    model: Model | None
    """The final one of those labels, if the learner got that far."""


class Project:
    """Hold `changed`, its lock, around every use.

    `revision` counts the edits, `lesson` those that there is something to learn from, and `version` every
    change of the screen.
    """

    def __init__(
        self,
        pages: list[Page],
        labels: Path,
        start: Path | Wrapper | None = None,
        save_as: Path | None = None,
        encoding: str | None = None,
    ) -> None:
        self.wrapper_path = save_as or labels.with_suffix(".yaml")
        if self.wrapper_path.suffix.lower() not in (".yaml", ".yml"):
            raise WrapindError(
                f"a wrapper is saved as YAML; name the file {self.wrapper_path.with_suffix('.yaml')}"
            )
        plan = read_plan(labels)
        if not start and plan.start and (labels.parent / plan.start).is_file():
            start = labels.parent / plan.start
        self.start = load(start) if isinstance(start, Path) else start
        if encoding := encoding or (self.start.spec.encoding if self.start else None):
            check_encoding(encoding)
        self.book = Book(labels, pages, encoding)
        if not self.book.pages:
            raise WrapindError("there are no pages to label; name a folder of saved pages, or the files")
        self.plan = self._with_labels(self._with_start(plan, start if isinstance(start, Path) else None))
        self.changed = threading.Condition()
        self.version = self.lesson = self.model_number = 0
        self.revision = time.time_ns() // 1000  # so that no tab of an earlier run passes for current
        self.history: list[_Past] = []
        self.saved: bytes | None = None
        """The wrapper's file, as this project last wrote it."""
        self._author, self._author_since = "", self.revision
        self._start_paths = Plan().with_rules(self.start.spec.fields).paths if self.start else {}
        self._models = {0: Model(0, self._start_paths, self.start)}
        self.wrapper_of = lru_cache(_MODELS_KEPT)(self._wrapper_of)
        self.outcome_of = lru_cache(256)(self._outcome_of)
        self._learner = Learner(self.book.pages, self._deliver)
        with self.changed:
            self._relearn()

    def _with_start(self, plan: Plan, path: Path | None) -> Plan:
        """Labels that were not made from this wrapper say which of its fields are wanted."""
        if not self.start:
            return replace(plan, start=None, start_hash=None)
        self.start = Wrapper(self.start.spec, dict(self.start.weights))  # saving may remove the files
        digest = sha256(msgspec.json.encode(self.start.spec)).hexdigest()[:16]
        if digest != plan.start_hash:
            earlier, plan = plan, Plan().with_rules(self.start.spec.fields)
            records = [record for line in self.book.lines.values() for record in line.marks.records]
            if wanted := earlier.by_path.keys() or labels_by_path(records).keys():
                plan = plan.without(each.id for name, each in plan.by_path.items() if name not in wanted)
            for name, field in earlier.by_path.items():
                plan = plan.changed(plan.by_path[name].id, role=field.role) if name in plan.by_path else plan
        return replace(plan, start=path and os.path.relpath(path, self.book.path.parent), start_hash=digest)

    def _with_labels(self, plan: Plan) -> Plan:
        everything = [line.marks for line in self.book.lines.values()]
        records = [record for marks in everything if not marks.are_spans for record in marks.records]
        spans = [dict.fromkeys(record) for marks in everything if marks.are_spans for record in marks.records]
        return plan.with_labels([*records, *spans])

    def close(self) -> None:
        self._learner.close()

    def look(self, index: int) -> None:
        self._learner.look(index)
        threading.Thread(target=read_ahead, args=(self.book.pages[index],), daemon=True).start()

    @property
    def model(self) -> Model:
        return self._models[self.model_number]

    @property
    def is_settled(self) -> bool:
        return self.model.lesson == self.lesson and self.model.is_final

    @property
    def wrapper(self) -> Wrapper | None:
        """The one whose rows the screen shows, and that is saved."""
        return self.wrapper_of(self.model_number, self.plan)

    def _wrapper_of(self, number: int, plan: Plan) -> Wrapper | None:
        model = self._models[number]
        return model.wrapper and reshaped(model.wrapper, model.paths, plan, self.book.pages)

    def _outcome_of(self, wrapper: Wrapper | None, index: int, spans: bool) -> Outcome:
        return outcome_of(wrapper, self.book.pages[index], spans)

    @property
    def relations(self) -> list[str]:
        text = self.wrapper and self.wrapper.spec.text
        names = relation_names(line.marks for line in self.book.lines.values())
        return list(dict.fromkeys([*names, *(rule.relation for rule in text.relations)] if text else names))

    def table(self, number: int, index: int, plan: Plan) -> Table:
        """A page's labels beside what a model makes of it."""
        wrapper, book = self.wrapper_of(number, plan), self.book
        lists = repeating(plan, (line.marks for line in book.lines.values()))
        names = [*plan.by_path, *self.relations]
        outcome = self.outcome_of(wrapper, index, True)
        return table_of(book.pages[index], book.marks(index), wrapper, outcome, names, lists)

    def check(self, seen: actions.Seen) -> None:
        """A tab may be behind by its own edits, but by no others."""
        if self.book.reload():
            self.history.clear()
            self.plan, self._author = self._with_labels(self.plan), ""
            self._next_revision(teaches=True)
            raise Conflict(f"{self.book.path} was changed by another program and is read again; try again")
        oldest = self._author_since if seen.tab == self._author else self.revision
        if not oldest <= seen.revision <= self.revision:
            raise Conflict("the labels were changed in another tab, and this one has caught up; try again")
        if seen.model not in self._models:
            raise Conflict("the predictions have changed since; try again")

    def apply(self, action: actions.AnyAction) -> int:
        """Make the change and save it. Returns the page to show."""
        self.check(action)
        page = self._undo() if isinstance(action, actions.Undo) else self._edit(action)
        if action.tab != self._author:
            self._author, self._author_since = action.tab, self.revision - 1
        return page

    def _edit(self, action: actions.Action) -> int:
        is_of_fields = isinstance(action, (actions.Change, actions.Delete))
        number = self.model_number if is_of_fields else action.model
        edit = Edit(self.book, self.plan, partial(self.table, number), action)
        past = _Past(self.book.lines, self.plan, action.page, self.model if self.is_settled else None)
        self._write(self.book.lines_with(edit.marks), edit.plan)
        self.history.append(past)
        self._next_revision(teaches=not is_of_fields or bool(self.model.failure))
        return action.page

    def _undo(self) -> int:
        if not self.history:
            raise WrapindError("there is nothing to undo")
        past = self.history[-1]
        self._write(past.lines, replace(past.plan, ids_used=self.plan.ids_used))
        self.history.pop()
        if past.model:
            self.lesson += 1
            self._deliver(past.model._replace(lesson=self.lesson))
        self._next_revision(teaches=not past.model)
        return past.page

    def _write(self, lines: Lines, plan: Plan) -> None:
        self.book.write(lines)
        write_plan(plan, self.book.path)
        self.plan = plan

    def _next_revision(self, teaches: bool) -> None:
        self.revision += 1
        if teaches:
            self._relearn()
        self._announce()

    def _relearn(self) -> None:
        self.lesson += 1
        marks = {index: self.book.marks(index) for index in self.book.labelled}
        start = self.start and reshaped(self.start, self._start_paths, self.plan, self.book.pages)
        if marks or start:
            self._learner.learn(
                Lesson(self.lesson, self.plan, marks, start, self.wrapper, self.book.encoding)
            )
        else:
            self._deliver(Model(self.lesson))

    def _deliver(self, model: Model) -> None:
        with self.changed:
            if model.lesson == self.lesson:
                self.model_number += 1
                self._models[self.model_number] = model
                self._models.pop(self.model_number - _MODELS_KEPT, None)
                self._announce()

    def _announce(self) -> None:
        self.version += 1
        self.changed.notify_all()

    def final_wrapper(self) -> Wrapper:
        """Waits for the learning that is under way."""
        self.changed.wait_for(lambda: self.is_settled)
        if not self.wrapper:
            raise WrapindError(self.model.failure or "label a value first")
        return self.wrapper

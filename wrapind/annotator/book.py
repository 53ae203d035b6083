"""The pages being labelled, and the labels file, which is written whole after each change."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from wrapind.annotator.rows import Marks
from wrapind.atomic import write_atomically
from wrapind.errors import PageError, WrapindError
from wrapind.labels.entries import OUTPUT_PAGE, Entry, labelled_page
from wrapind.labels.lines import read_lines
from wrapind.labels.model import Children, Label, LabelledPage, Record, Value, values_of
from wrapind.labels.reading import check_pages
from wrapind.pages.page import Page
from wrapind.rules.model import KEY, VALUE
from wrapind.sources import read_page

Lines: TypeAlias = dict[int, dict[str, Any]]
"""The lines of the file, by the index of their page. A line is replaced, never changed."""

_LABEL_KEYS = ("records", "complete", "reject", "spans", "relations")
_ENCODER = msgspec.json.Encoder(decimal_format="number")


class Book:
    def __init__(self, path: Path, pages: list[Page], encoding: str | None = None) -> None:
        if path.suffix.lower() not in (".jsonl", ".ndjson"):
            raise WrapindError(f"labels are saved as JSON Lines; name the file {path.with_suffix('.jsonl')}")
        if not path.parent.is_dir():
            raise WrapindError(f"cannot write {path}: there is no folder {path.parent}")
        self.path = path
        self.encoding = encoding
        self.pages: list[Page] = []
        self._indexes: dict[str, int] = {}
        for page in pages:
            self._index_of(page)
        self.lines: Lines = {}
        self._content = b""
        self.reload()

    def reload(self) -> bool:
        """Take up what another program has written to the file; says whether there was any."""
        try:
            content = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise WrapindError(f"cannot read {self.path}: {error.strerror}") from None
        if content == self._content:
            return False
        entries = list(read_lines(content, self.path))
        if any(OUTPUT_PAGE in entry.data for entry in entries):
            raise WrapindError(f"{self.path} holds extracted rows; save the labels under another name")
        labelled = [labelled_page(entry, self.path.parent) for entry in entries]
        check_pages(labelled)
        lines: Lines = {}
        for each, entry in zip(labelled, entries):
            if lines.setdefault(self._index_of(each.page), entry.data) is not entry.data:
                raise WrapindError(f"{entry.where}: this document is labelled twice; remove one of its lines")
        self.lines, self._content = lines, content
        return True

    def _index_of(self, page: Page) -> int:
        """A labelled page that was not among those given joins them."""
        if self.encoding:
            page = msgspec.structs.replace(page, encoding=self.encoding)
        index = self._indexes.get(key := page.identity or page.name)
        if index is None or self.pages[index].source() != page.source():
            index = self._indexes[key] = len(self.pages)
            self._indexes.setdefault(page.name, index)  # a line that holds its document has only the id
            self.pages.append(page)
        return index

    def labelled(self, index: int) -> LabelledPage:
        entry = Entry(self.lines.get(index, {"records": []}), self.path.name)
        return labelled_page(entry, self.path.parent, self.pages[index])

    def marks(self, index: int) -> Marks:
        labelled = self.labelled(index)
        is_done = bool(self.lines.get(index, {}).get("complete"))
        if not labelled.page.is_text or labelled.records:
            return Marks(labelled.records, is_done, labelled.reject)
        text = labelled.page.source()
        record: Record = {}
        for start, end, name in sorted(labelled.spans or ()):
            record[name] = [*values_of(record.get(name)), Value(text[start:end], (start, end))]
        return Marks([record] if record else [], is_done, labelled.reject, are_spans=True)

    def lines_with(self, changes: Mapping[int, Marks]) -> Lines:
        lines = dict(self.lines)
        for index, marks in changes.items():
            if marks.records or marks.complete or marks.reject:
                lines[index] = self._line(index, marks)
            else:
                lines.pop(index, None)
        return lines

    def write(self, lines: Lines) -> None:
        content = _ENCODER.encode_lines(lines.values())
        write_atomically(self.path, content)
        self.lines, self._content = lines, content

    def _line(self, index: int, marks: Marks) -> dict[str, Any]:
        old = self.lines.get(index) or self._reference(self.pages[index])
        line = {key: value for key, value in old.items() if key not in _LABEL_KEYS}
        if marks.are_spans and (marks.records or marks.complete):
            line |= self._spans(index, marks)
        else:
            line["records"] = [{name: _written(label) for name, label in r.items()} for r in marks.records]
        if marks.complete:
            line["complete"] = True
        if marks.reject:
            line["reject"] = [{"field": name, "value": v.text, "at": v.at} for name, v in marks.reject]
        return line

    def _spans(self, index: int, marks: Marks) -> dict[str, Any]:
        """Relations that were labelled elsewhere stay for as long as both of their spans do."""
        labels = (pair for record in marks.records for pair in record.items())
        spans = sorted((*v.at, name) for name, label in labels for v in values_of(label) if v.at)
        numbers = {span[:2]: number for number, span in enumerate(spans)}
        old = self.labelled(index)
        moved = [numbers.get(span[:2]) for span in old.spans or ()]
        relations = [[moved[head], moved[tail], name] for head, tail, name in old.relations]
        kept = [relation for relation in relations if None not in relation]
        return {"spans": spans, **({"relations": kept} if kept else {})}

    def _reference(self, page: Page) -> dict[str, Any]:
        """A path where that leads back to the page; else the page itself, which then cannot change."""
        if Path(page.identity).is_absolute():
            try:
                relative = Path(os.path.relpath(page.identity, self.path.parent.resolve())).as_posix()
                if read_page(relative, self.path.parent).content == page.content:
                    return {"page": relative}
            except (PageError, ValueError):  # ValueError: on another drive
                pass
        content = {"text" if page.is_text else "html": page.source()}
        return {"id": page.name, **({"url": page.url} if page.url else {}), **content}


def _written(label: Label) -> Any:
    if isinstance(label, Children):
        if label.pairs:
            return {values_of(pair[KEY])[0].text: _written(pair[VALUE]) for pair in label.records}
        return [{name: _written(each) for name, each in record.items()} for record in label.records]
    if isinstance(label, list):
        return [_written(value) for value in label]
    return label and ({"value": label.text, "at": label.at} if label.at else label.text)

"""Labels from wherever they are kept: a file of any of our formats, a folder or Python objects."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from wrapind.errors import WrapindError
from wrapind.labels.entries import Entry, gather_rows, labelled_page
from wrapind.labels.lines import read_lines
from wrapind.labels.model import Children, Label, LabelledPage, labels_by_path, records_of, values_of
from wrapind.labels.sheets import read_csv, read_frame, read_workbook
from wrapind.labels.spans import check_spans
from wrapind.labels.tagged import INLINE_SUFFIXES, read_conll, read_inline
from wrapind.rules.validate import check_field_names
from wrapind.sources.entries import MEMBER

Labels: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, Any] | LabelledPage]
"""A labels file, or its lines as dicts, a DataFrame, or pages that are already read."""

LINES_SUFFIXES = (".jsonl", ".ndjson", ".json")
_CONLL_SUFFIXES = (".conll", ".iob", ".bio")
_SHEET_READERS = {".csv": read_csv, ".tsv": read_csv, ".xlsx": read_workbook, ".xlsm": read_workbook}
_READERS: dict[str, Callable[[bytes, Path], Iterable[Entry]]] = {
    **dict.fromkeys(LINES_SUFFIXES, read_lines),
    **_SHEET_READERS,
}


def read_labels(labels: Labels) -> list[LabelledPage]:
    """The labelled pages, with their content loaded and their labels checked."""
    if isinstance(labels, (str, os.PathLike)):
        origin, pages = os.fspath(labels), _read_path(Path(labels))
    elif hasattr(labels, "columns"):
        origin, pages = "the DataFrame", [labelled_page(e, Path()) for e in gather_rows(read_frame(labels))]
    else:
        origin, pages = "the list of labels", _read_objects(labels)
    if not pages:
        raise WrapindError(f"{origin} labels no page; `wrapind annotate` helps you to label some")
    check_pages(pages)
    return pages


def is_labels_file(name: str) -> bool:
    """Going by its suffix."""
    return Path(name).suffix.lower() in (*_READERS, *_CONLL_SUFFIXES)


def field_names(pages: Iterable[LabelledPage]) -> list[str]:
    """Every field that the labels name, in the order of its first use."""
    names: dict[str, object] = {}
    for page in pages:
        for record in page.records:
            names.update(record)
        names.update((span.field, None) for span in page.spans or ())
    return list(names)


def check_pages(pages: list[LabelledPage]) -> None:
    names: dict[str, None] = {}
    places: dict[str, str] = {}
    for labelled in pages:
        try:
            check_spans(labelled)
            if new := [name for name in field_names([labelled]) if name not in names]:
                names.update(dict.fromkeys(new))
                check_field_names(list(names))
            if (identity := labelled.page.identity) in places:
                raise WrapindError(
                    f"{labelled.page.name} is also labelled at {places[identity]}; "
                    "put all of a page's records in one place"
                )
        except WrapindError as error:
            raise WrapindError(f"{labelled.where or labelled.page.name}: {error}") from None
        if identity:
            places[identity] = labelled.where
    _check_children(pages)


def _check_children(pages: list[LabelledPage]) -> None:
    """A field has one shape on all pages, and the fields of child records need good names too."""
    shapes: dict[str, str] = {}
    names: dict[str, dict[str, None]] = {}
    for labelled in pages:
        try:
            for path, labels in labels_by_path(labelled.records).items():
                for label in filter(values_of, labels):
                    if (shape := _shape(label)) != shapes.setdefault(path, shape):
                        raise WrapindError(
                            f"{path!r} is {shape} here, but {shapes[path]} before; make them alike"
                        )
                children = [child for label in labels for child in records_of(label)]
                names.setdefault(path, {}).update((name, None) for child in children for name in child)
                check_field_names(list(names[path]))
        except WrapindError as error:
            raise WrapindError(f"{labelled.where or labelled.page.name}: {error}") from None


def _shape(label: Label) -> str:
    if not isinstance(label, Children):
        return "text"
    return "an open table (an object)" if label.pairs else "child records (a list of objects)"


def _read_path(path: Path) -> list[LabelledPage]:
    file, _, column = os.fspath(path).partition(MEMBER)
    read_sheet = _SHEET_READERS.get(Path(file).suffix.lower()) if column else None
    path = Path(file) if read_sheet else path
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in INLINE_SUFFIXES:
        return read_inline(path)
    if suffix in _CONLL_SUFFIXES:
        return read_conll(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise WrapindError(f"cannot read the labels file {path}: {error.strerror}") from None
    if suffix not in _READERS:
        raise WrapindError(
            f"{path} is not a kind of labels file that wrapind reads. Labels come first on the command "
            "line, saved as .jsonl, .csv or .xlsx (for free text also .txt, .xml or .conll)."
        )
    entries = read_sheet(content, path, column) if read_sheet else _READERS[suffix](content, path)
    return [labelled_page(entry, path.parent) for entry in gather_rows(entries)]


def _read_objects(items: Iterable[Mapping[str, Any] | LabelledPage]) -> list[LabelledPage]:
    objects = [items] if isinstance(items, (Mapping, LabelledPage)) else list(items)
    ready = [item for item in objects if isinstance(item, LabelledPage)]

    def entries() -> Iterator[Entry]:
        for number, item in enumerate(objects, 1):
            if not isinstance(item, LabelledPage):
                yield Entry.of(item, f"label {number}")

    return ready + [labelled_page(entry, Path()) for entry in gather_rows(entries())]

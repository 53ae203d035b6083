"""Putting child records back into their parents, from the rows of `--rows` or the sheets of a workbook."""

from __future__ import annotations

from typing import Any

from wrapind.errors import WrapindError
from wrapind.labels.compare import fold
from wrapind.rules.model import KEY, VALUE

_ROW = "_row"


class Nest:
    """A record that is being put together. Its rows say where they belong: `_row`, `reviews._row`."""

    def __init__(self) -> None:
        self.fields: dict[str, Any] = {}
        self._lists: dict[str, dict[object, Nest]] = {}

    def add(self, row: dict[str, Any]) -> None:
        names = sorted((name.removesuffix(f".{_ROW}") for name in row if name.endswith(f".{_ROW}")), key=len)
        prefix = f"{names[0]}." if names else None
        inner = {}
        for name, value in row.items():
            if prefix and name.startswith(prefix):
                inner[name.removeprefix(prefix)] = value
            elif name != _ROW:
                self._set(name, value)
        if names:
            siblings = self._lists.setdefault(names[0], {})
            # Only a row of its own children goes into an earlier child, so a copied line is a further one.
            number = number_of(inner, siblings) if names[1:] else number_of(inner, {})
            is_free = bool(names[1:]) or (number and number not in siblings)
            siblings.setdefault(number if is_free else object(), Nest()).add(inner)

    def _set(self, name: str, value: Any) -> None:
        known = self.fields.get(name)
        if known is not None and value is not None and known != value:
            raise WrapindError(f"{name} is not as in the record's rows above; correct it in all of them")
        self.fields[name] = value if known is None else known

    def record(self) -> dict[str, Any]:
        record = dict(self.fields)
        for name, nests in self._lists.items():
            children = [nest.record() for nest in nests.values()]
            is_open_table = all(KEY in child and child.keys() <= {KEY, VALUE} for child in children)
            record[name] = (
                {_text(child[KEY]): child.get(VALUE) for child in children} if is_open_table else children
            )
        return record


def with_plain_numbers(row: dict[str, Any]) -> dict[str, Any]:
    """The names of the columns of numbers, in whatever letter case, as `extract` writes them."""
    plain = {}
    for name, value in row.items():
        path, dot, last = str(name).rpartition(".")
        plain[path + dot + _ROW if last.lower() == _ROW else str(name)] = value
    return plain


def holds_child(row: dict[str, Any]) -> bool:
    return any(name.endswith(f".{_ROW}") for name in row)


def number_of(row: dict[str, Any], earlier: dict[object, Nest]) -> object:
    """A row that was typed in without a number belongs where the one before it does."""
    return fold(_text(row.get(_ROW))) or next(reversed(earlier), "")


def _text(cell: Any) -> str:
    """A spreadsheet's cell may be a number with its format."""
    return "" if cell is None else str(getattr(cell, "value", cell))

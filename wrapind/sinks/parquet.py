"""Parquet, with typed columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wrapind.atomic import replacing
from wrapind.errors import WrapindError
from wrapind.matching.outcome import Column
from wrapind.sinks.base import FileSink, Run, Written, as_cell

_GROUP_BYTES = 4 * 2**20
_LARGEST_EXACT_FLOAT = 2**53


def _integer(value: Any) -> int | None:
    return value if isinstance(as_cell(value), int) else None


def _number(value: Any) -> float | None:
    exact = isinstance(value, float) or (isinstance(value, int) and abs(value) <= _LARGEST_EXACT_FLOAT)
    return float(value) if exact else None


def _moment(value: Any) -> date | None:
    """A date or a time, as the type `date` writes them."""
    try:
        moment = (datetime if "T" in value else date).fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return moment if moment.isoformat() == value else None


def _timestamp(value: Any) -> datetime | None:
    return datetime.fromisoformat(value) if _moment(value) else None


# For each type: Arrow's name for it, and the value as that type, or None where it is not one.
_TYPES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "integer": ("int64", _integer),
    "number": ("float64", _number),
    "price": ("float64", _number),
    "date": ("date32", _moment),
    "time": ("timestamp[ms]", _timestamp),
    "instant": ("timestamp[ms]", _timestamp),
}


class ParquetSink(FileSink):
    """A typed column cannot hold a value that did not convert, so a column NAME_text beside it does."""

    def check(self, path: Path) -> None:
        if find_spec("pyarrow") is None:
            raise WrapindError("Parquet needs pyarrow: pip install 'wrapind[parquet]'")

    def write(self, chunks: Iterable[bytes], path: Path, run: Run) -> Written:
        import pyarrow
        import pyarrow.parquet

        kinds, with_text = self._survey(chunks)

        def table_of(rows: list[tuple[Any, ...]]) -> Any:
            arrays = {}
            for index, column in enumerate([Column(self.names[0]), *self.columns]):
                values = [row[index] for row in rows]
                alias, typed = _TYPES.get(kinds.get(column, "text"), ("string", None))
                parts = [(column.name, alias, _mapped(typed, values, column) if typed else values)]
                if column in with_text:
                    texts = _mapped(lambda value: _leftover(value, column), values, column)  # noqa: B023
                    parts.append((self._free_name(f"{column.name}_text"), "string", texts))
                for name, alias, cells in parts:
                    kind = pyarrow.type_for_alias(alias)
                    if kinds.get(column) == "instant" and name == column.name:
                        kind = pyarrow.timestamp("ms", "UTC")
                    arrays[name] = pyarrow.array(cells, pyarrow.list_(kind) if column.many else kind)
            return pyarrow.table(arrays)

        with (
            replacing(path) as scratch,
            pyarrow.parquet.ParquetWriter(scratch, table_of([]).schema) as writer,
        ):
            for group in _groups(chunks):
                writer.write_table(table_of(list(self.rows_in(group))))
        return Written()

    def _survey(self, chunks: Iterable[bytes]) -> tuple[dict[Column, str], set[Column]]:
        """Each typed column's key in `_TYPES`, and the columns with values that did not convert."""
        typed = [(index, column) for index, column in enumerate(self.columns, 1) if column.type in _TYPES]
        seen: dict[Column, set[str]] = {column: set() for _, column in typed}
        for row in self.rows_in(chunks) if typed else ():
            for index, column in typed:
                for value in row[index] or () if column.many else [row[index]]:
                    if value is not None:
                        seen[column].add(_kind_of(value, column))
        kinds = {column: _common_kind(found - {"text"}) or column.type for column, found in seen.items()}
        return kinds, {column for column in seen if "text" in seen[column] and kinds[column] != "text"}

    def _free_name(self, name: str) -> str:
        return self._free_name(name + "_") if name in self.names else name


def _kind_of(value: Any, column: Column) -> str:
    typed = _TYPES[column.type][1](value)
    if isinstance(typed, datetime):
        return "instant" if typed.tzinfo else "time"
    return "text" if typed is None else column.type


def _common_kind(kinds: set[str]) -> str | None:
    """No type holds times with a zone beside those without, so such a column is ISO 8601 text."""
    if len(kinds) > 1:
        return "text" if "instant" in kinds else "time"
    return next(iter(kinds), None)


def _leftover(value: Any, column: Column) -> str | None:
    return None if value is None or _TYPES[column.type][1](value) is not None else str(value)


def _mapped(change: Callable[[Any], Any], values: list[Any], column: Column) -> list[Any]:
    if column.many:
        return [None if items is None else list(map(change, items)) for items in values]
    return list(map(change, values))


def _groups(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    group, size = [], 0
    for chunk in chunks:
        group.append(chunk)
        if (size := size + len(chunk)) >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group

"""A table for each list of child records, kept in step with the JSON in their parents' cells.

Those cells are what runs compare and what the history holds, so the rest of the sink knows no children.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from wrapind.errors import WrapindError
from wrapind.matching.outcome import Column, Row, children_of
from wrapind.sinks.base import Problem, free_name
from wrapind.sinks.cells import as_cell
from wrapind.sinks.children import lists_in
from wrapind.sinks.sqlite_rows import Rows, is_misfit
from wrapind.sinks.sqlite_schema import (
    ELSEWHERE,
    ChildRecord,
    Table,
    add_index,
    check_columns,
    columns_in,
    definition,
    kind_of,
    quoted,
)

_BATCH = 2000


class _Stored(NamedTuple):
    id: int
    number: int
    entered: dict[str, Any]


def _own(column: Column) -> list[Column]:
    return [child for child in column.children if not child.children]


def inspect_children(database: sqlite3.Connection, table: Table, columns: Sequence[Column]) -> None:
    """Name the child tables, or raise an error if writing them would lose or mix up anything."""
    records = table.record.children
    for path, (*_, column) in lists_in(columns).items():
        record = records.get(path)
        if record is None:
            taken = [f"{table.name}_history", *(each.name for each in records.values())]
            name = free_name(f"{table.name}_{path.replace('.', '_')}", taken)
            if kind := kind_of(database, name):
                raise WrapindError(
                    f"its {kind} {name!r} has the name that the table of {path!r} needs, and is left alone; "
                    f"rename or drop it, or {ELSEWHERE}"
                )
            records[path] = ChildRecord(name)
        elif kind_of(database, record.name) is None:
            records[path] = ChildRecord(record.name)
        else:
            present = columns_in(database, record.name)
            if not present.keys() >= {record.id, record.parent, "_row"}:
                raise WrapindError(
                    f"its table {record.name!r} is not as wrapind wrote it; drop it, or {ELSEWHERE}"
                )
            record.columns = [each for each in record.columns if each.name in present]
            record.text_columns = {f: text for f, text in record.text_columns.items() if text in present}
            check_columns(record.name, record.columns, _own(column), present)


def write_children(rows: Rows, columns: Sequence[Column]) -> list[Problem]:
    """Bring the child tables up to date with the rows of this run, in its transaction."""
    database, record = rows.database, rows.table.record
    inspect_children(database, rows.table, columns)
    present = columns_in(database, rows.table.name)
    if record.id not in present:
        record.id = free_name("_id", list(present))
        database.execute(f"ALTER TABLE {rows.name} ADD COLUMN {record.id} INTEGER")
        add_index(database, rows.table.name, record.id, "UNIQUE")
    # No id is given twice, so nothing can come to point at another record.
    last = max(record.last_id, _largest(database, rows.name, record.id))
    database.execute(f"UPDATE {rows.name} SET {record.id} = ? + _rowid_ WHERE {record.id} IS NULL", [last])
    record.last_id = max(last, _largest(database, rows.name, record.id))
    problems: list[Problem] = []
    for column in columns:
        table = _ChildTable(rows, column.name, column, rows.name, record.id)
        which = "_run IS NOT NULL" if table.lacks_earlier_rows else "_run = :run"
        parents = database.execute(
            f"SELECT {record.id}, coalesce({'_key' if record.key else 'NULL'}, _page), {quoted(column.name)} "
            f"FROM {rows.name} WHERE {which}",
            {"run": rows.run},
        )
        for parent, key, cell in parents:
            if (children := _decoded(cell)) is not None:
                table.put(parent, key, children)
        problems += table.finish()
    return problems


def _decoded(cell: str | None) -> list[Row] | None:
    """None for what an earlier wrapper or a user put there."""
    try:
        return children_of(msgspec.json.decode(cell or "null", type=list[Row] | Row | None))
    except (msgspec.DecodeError, TypeError):
        return None


def _largest(database: sqlite3.Connection, table: str, column: str) -> int:
    return int(database.execute(f"SELECT coalesce(max({column}), 0) FROM {table}").fetchone()[0])


class _ChildTable:
    def __init__(self, rows: Rows, path: str, column: Column, parent: str, parent_id: str) -> None:
        self._rows, self._database, self._path = rows, rows.database, path
        self._record = record = rows.table.record.children[path]
        self._name, self._columns = quoted(record.name), _own(column)
        self._parent_ids = f"SELECT {parent_id} FROM {parent}"
        self._is_new = kind_of(self._database, record.name) is None
        self._compared = [c.name for c in self._columns if c in record.columns]
        if self._is_new:
            self._create(f"{parent} ({parent_id})")
        for each in self._columns if not self._is_new else ():
            if each not in record.columns:
                self._database.execute(f"ALTER TABLE {self._name} ADD COLUMN {definition(each)}")
        record.columns = self._columns
        record.last_id = max(record.last_id, _largest(self._database, self._name, record.id))
        ours = {
            record.id,
            record.parent,
            "_row",
            *(c.name for c in self._columns),
            *record.text_columns.values(),
        }
        self._users = {c: sql for c, sql in columns_in(self._database, record.name).items() if c not in ours}
        self._waiting: list[tuple[int, int, int, Row]] = []
        self._lost_entries = 0
        self._lists = {
            child.name: _ChildTable(rows, f"{path}.{child.name}", child, self._name, record.id)
            for child in column.children
            if child.children
        }
        self.lacks_earlier_rows: bool = self._is_new or any(
            t.lacks_earlier_rows for t in self._lists.values()
        )

    def _create(self, parent: str) -> None:
        record, names = self._record, [column.name for column in self._columns]
        record.id, record.parent = free_name("_id", names), free_name("_parent", names)
        definitions = [
            f"{record.id} INTEGER PRIMARY KEY",
            f"{record.parent} INTEGER NOT NULL REFERENCES {parent} ON DELETE CASCADE",
            "_row INTEGER",
            *map(definition, self._columns),
        ]
        self._database.execute(f"CREATE TABLE {self._name} ({', '.join(definitions)})")
        add_index(self._database, record.name, record.parent)

    def put(self, parent: int, key: str, children: list[Row]) -> None:
        """A child that is as it was keeps its id, and whatever a user entered beside it."""
        earlier: dict[tuple[Any, ...], list[_Stored]] = {}
        for values, stored in () if self._is_new else self._select(f"{self._record.parent} = ?", parent):
            earlier.setdefault(values, []).append(stored)
        for number, child in enumerate(children, 1):
            twins = earlier and earlier.get(tuple([as_cell(child.get(name)) for name in self._compared]))
            if twins:
                own, old_number, _ = twins.pop(0)
                if number != old_number or len(self._compared) < len(self._columns):
                    self._waiting.append((own, parent, number, child))
            else:
                own = self._record.last_id = self._record.last_id + 1
                self._waiting.append((own, parent, number, child))
            for name, table in self._lists.items():
                table.put(own, key, children_of(child.get(name)))
        for values, others in earlier.items():
            for stored in others:
                self._delete(key, values, stored)
        if len(self._waiting) >= _BATCH:
            self._flush()

    def _select(self, condition: str, *parameters: Any) -> Iterator[tuple[tuple[Any, ...], _Stored]]:
        record, texts = self._record, self._record.text_columns
        values = [
            f"coalesce({quoted(n)}, {quoted(texts[n])})" if n in texts else quoted(n) for n in self._compared
        ]
        entered = [f"{quoted(c)}, {quoted(c)} IS NOT ({sql})" for c, sql in self._users.items()]
        query = (
            f"SELECT {', '.join([record.id, '_row', *values, *entered])} FROM {self._name} WHERE {condition}"
        )
        end = 2 + len(values)
        for line in self._database.execute(f"{query} ORDER BY _row", parameters).fetchall():
            own = {c: v for c, v, is_set in zip(self._users, line[end::2], line[end + 1 :: 2]) if is_set}
            yield line[2:end], _Stored(line[0], line[1], own)

    def _delete(self, key: str, values: tuple[Any, ...], stored: _Stored) -> None:
        """The history has the child with its parent; what a user entered beside it goes there too."""
        if stored.entered:
            self._lost_entries += 1
            child = dict(zip(self._compared, values)) | stored.entered
            self._rows.record_lost_child(key, self._path, msgspec.json.encode(child).decode())
        self._database.execute(f"DELETE FROM {self._name} WHERE {self._record.id} = ?", [stored.id])

    def _flush(self) -> None:
        record, texts, children = self._record, self._record.text_columns, [each[3] for each in self._waiting]
        names = [record.id, record.parent, "_row"]
        cells: list[Sequence[Any]] = [[each[index] for each in self._waiting] for index in range(3)]
        for column in self._columns:
            values = [child.get(column.name) for child in children]
            if column.many or column.type != "text":
                values = list(map(as_cell, values))
            misfits = [is_misfit(value, column) for value in values] if column.type != "text" else []
            if any(misfits) and column.name not in texts:
                texts[column.name] = free_name(
                    f"{column.name}_text", list(columns_in(self._database, record.name))
                )
                self._database.execute(
                    f"ALTER TABLE {self._name} ADD COLUMN {quoted(texts[column.name])} TEXT"
                )
            if column.name in texts:
                names.append(quoted(texts[column.name]))
                cells.append([str(value) if misfit else None for value, misfit in zip(values, misfits)])
                values = [None if misfit else value for value, misfit in zip(values, misfits)]
            names.append(quoted(column.name))
            cells.append(values)
        updates = ", ".join(f"{name} = excluded.{name}" for name in names[2:])
        self._database.executemany(
            f"INSERT INTO {self._name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))}) "
            f"ON CONFLICT ({record.id}) DO UPDATE SET {updates}",
            zip(*cells),
        )
        self._waiting = []

    def finish(self) -> Iterator[Problem]:
        self._flush()
        orphans = f"{self._record.parent} NOT IN ({self._parent_ids})"
        for values, stored in () if self._is_new else self._select(orphans):
            self._delete("", values, stored)
        if self._lost_entries:
            reason = f"what you entered beside {self._lost_entries:,} child records that changed or went"
            yield Problem(self._record.name, "note", f"{reason} is now in {self._rows.table.record.history}")
        for table in self._lists.values():
            yield from table.finish()

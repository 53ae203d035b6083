"""Which tables and columns of a database wrapind wrote, and so may change."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence

import msgspec

from wrapind.errors import WrapindError
from wrapind.matching.outcome import Column

FORMAT = 1
"""The version of a table's line in `_wrapind`. Every release must go on reading all earlier ones."""
_OWN_COLUMNS = ("_page", "_row", "_source", "_run")
_ELSEWHERE = "choose another table with --table"


class TableRecord(msgspec.Struct):
    """What `_wrapind` holds about one table."""

    columns: list[Column] = []
    keeps_runs: bool = False
    last_run: str = ""


class Table(msgspec.Struct):
    """A table as it stands, found fit to take the rows."""

    name: str
    record: TableRecord | None = None
    """None for a table that does not exist yet."""
    users_columns: dict[str, str] = {}
    """Columns that someone else added, each with the SQL of its default."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def inspect(database: sqlite3.Connection, name: str, columns: Sequence[Column], append: bool) -> Table:
    """The table, or an error if writing these columns to it would lose or mix up anything."""
    if not name.strip() or not name.isprintable() or name.lower().startswith(("sqlite_", "_wrapind")):
        raise WrapindError(f"{name!r} cannot be a table's name; {_ELSEWHERE}")
    kind = _kind_of(database, name)
    if kind is None:
        return Table(name)
    found = database.execute("SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?)", [name])
    present: dict[str, str] = dict(found.fetchall())
    record = _record_of(database, name)
    if kind != "table" or record is None or not present.keys() >= set(_OWN_COLUMNS):
        raise WrapindError(f"its {kind} {name!r} was not written by wrapind, and is left alone; {_ELSEWHERE}")
    if record.keeps_runs and not append:
        raise WrapindError(f"the table {name!r} keeps every run; add --append again, or {_ELSEWHERE}")
    record.columns = [column for column in record.columns if column.name in present]
    for column in record.columns:
        if column not in columns:
            lacking = all(column.name != other.name for other in columns)
            raise WrapindError(
                f"the table {name!r} has a column {column.name!r} that this wrapper "
                f"{'lacks' if lacking else 'gives another type'}; drop that column, or {_ELSEWHERE}"
            )
    ours = {*_OWN_COLUMNS, *(column.name for column in record.columns)}
    users = {column: default for column, default in present.items() if column not in ours}
    for column in columns:
        if column.name.lower() in map(str.lower, users):
            raise WrapindError(
                f"wrapind did not write the column {column.name!r} of {name!r}; rename it, or {_ELSEWHERE}"
            )
    return Table(name, record, users)


def prepare(database: sqlite3.Connection, table: Table, record: TableRecord) -> None:
    """Create the table or add its new columns, and note `record` as its state."""
    name = quoted(table.name)
    if table.record is None:
        fields = ", ".join(map(_definition, record.columns))
        database.execute(f"CREATE TABLE {name} (_page TEXT, _row INTEGER, {fields}, _source TEXT, _run TEXT)")
        # A renamed table keeps its index, so the index's name cannot follow from the table's.
        database.execute(f"CREATE INDEX _wrapind_{os.urandom(6).hex()} ON {name} (_source, _run, _row)")
    else:
        for column in record.columns:
            if column not in table.record.columns:
                database.execute(f"ALTER TABLE {name} ADD COLUMN {_definition(column)}")
    database.execute(
        "CREATE TABLE IF NOT EXISTS _wrapind "
        "(name TEXT PRIMARY KEY COLLATE NOCASE, format INTEGER, state TEXT)"
    )
    state = msgspec.json.encode(record).decode()
    database.execute(
        "REPLACE INTO _wrapind (name, format, state) VALUES (?, ?, ?)", [table.name, FORMAT, state]
    )


def _definition(column: Column) -> str:
    # Numbers get no declared type: with one, SQLite would round a text that we chose not to convert.
    is_number = column.type in ("integer", "number", "price") and not column.many
    return quoted(column.name) + ("" if is_number else " TEXT")


def _kind_of(database: sqlite3.Connection, name: str) -> str | None:
    query = "SELECT type FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type != 'trigger'"
    return next((str(kind) for (kind,) in database.execute(query, [name]).fetchall()), None)


def _record_of(database: sqlite3.Connection, name: str) -> TableRecord | None:
    if _kind_of(database, "_wrapind") is None:
        return None
    line = database.execute("SELECT format, state FROM _wrapind WHERE name = ?", [name]).fetchone()
    if line is None:
        return None
    if line[0] != FORMAT:
        raise WrapindError(f"a newer wrapind wrote the table {name!r}; upgrade wrapind, or {_ELSEWHERE}")
    try:
        return msgspec.json.decode(line[1], type=TableRecord)
    except (msgspec.DecodeError, TypeError):
        raise WrapindError(f"the line for {name!r} in the table _wrapind is damaged; {_ELSEWHERE}") from None

"""SQLite: one transaction in which each page's rows take the place of its earlier ones."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from wrapind.errors import WrapindError
from wrapind.matching.outcome import Column
from wrapind.sinks.base import Draft, FileSink, LeftOut, PageRows, as_cell
from wrapind.sinks.sqlite_schema import Table, TableRecord, inspect, prepare, quoted

LOCK_WAIT_SECONDS = 60
_SOURCES_A_QUERY = 128
_DRIFTED = "its earlier rows were kept, because the wrapper no longer fits; see `wrapind check`"
_TO_ACCEPT = "if that is right, delete them from the table and run again"
_KEPT = (
    "its earlier rows were kept, because new ones would lose what you entered beside them; "
    "use --append or another --table"
)


class SqliteSink(FileSink):
    def __init__(
        self,
        columns: Sequence[Column],
        table: str,
        *,
        append: bool,
        one_row_a_page: bool,
        one_row_a_value: bool = False,
        expected: Sequence[str] = (),
    ) -> None:
        super().__init__(columns)
        self.table, self.append, self.one_row_a_page = table, append, one_row_a_page
        self.one_row_a_value = one_row_a_value
        self.expected = list(expected)
        """The fields that nearly always have a value."""

    def filled_in(self, rows: list[tuple[Any, ...]]) -> set[str]:
        """The fields that have a value somewhere in these rows."""
        if self.one_row_a_value:
            return {row[0] for row in rows}
        return {c.name for c, cells in zip(self.columns, zip(*rows)) if cells.count(None) < len(cells)}

    def encode(self, pages: list[PageRows]) -> bytes:
        if any(column.many or column.type != "text" for column in self.columns):
            for page in pages:
                page.rows = [tuple([None if v == [] else as_cell(v) for v in row]) for row in page.rows]
        return super().encode(pages)

    def check(self, path: Path) -> None:
        with _opened(path, path if path.exists() else None) as database:
            inspect(database, self.table, self.columns, self.append)

    def write(self, chunks: Iterable[bytes], path: Path, run: str) -> list[LeftOut]:
        with _opened(path, path) as database:
            database.execute("BEGIN IMMEDIATE")
            table = inspect(database, self.table, self.columns, self.append)
            if table.record and table.record.last_run == run:  # resumed after all had been written
                return []
            prepare(database, table, TableRecord(self.columns, self.append, run))
            loader = _Loader(database, self, table, run)
            loader.load(chunks)
            database.execute("COMMIT")
        return loader.left_out

    def draft(self, path: Path, scratch: Path, run: str) -> Draft:
        return _NewDatabase(self, path.resolve(), scratch, run)


class _NewDatabase(Draft):
    """Filled while the workers extract. One that exists is not, since it would be locked all that time."""

    def __init__(self, sink: SqliteSink, path: Path, scratch: Path, run: str) -> None:
        self._path, self._scratch = path, scratch
        self._database: sqlite3.Connection | None = None
        self.close()  # a killed run may have left one
        if self._is_free() and not scratch.exists():
            with self._giving_up_on_errors():
                self._database = database = sqlite3.connect(scratch, isolation_level=None)
                database.execute("PRAGMA journal_mode = OFF")
                database.execute("BEGIN")
                prepare(database, table := Table(sink.table), TableRecord(sink.columns, sink.append, run))
                self._loader = _Loader(database, sink, table, run)

    def _is_free(self) -> bool:
        # SQLite would replay the log of a deleted database into this one.
        return not any(os.path.lexists(f"{self._path}{ending}") for ending in ("", "-journal", "-wal"))

    @contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError):
            self.close()

    def add(self, chunks: Iterable[bytes]) -> None:
        if self._database:
            with self._giving_up_on_errors():
                self._loader.load(chunks)

    def publish(self) -> bool:
        if self._database and self._is_free():
            with self._giving_up_on_errors():
                self._database.execute("COMMIT")
                self._database.close()
                os.link(self._scratch, self._path)  # unlike a rename, it never replaces a newcomer
                return True
        return False

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None
        with suppress(OSError):
            self._scratch.unlink()


@contextmanager
def _opened(path: Path, file: Path | None) -> Iterator[sqlite3.Connection]:
    """A connection to `file`, or to an empty database. Closing it undoes whatever was not committed."""
    try:
        location = file.absolute() if file else ":memory:"
        with closing(sqlite3.connect(location, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as database:
            yield database
    except (sqlite3.Error, WrapindError) as error:
        remedy = {
            "SQLITE_BUSY": "; close the program that is using it",
            "SQLITE_NOTADB": "; choose another output",
            "SQLITE_FULL": "; free some space",
        }.get(getattr(error, "sqlite_errorname", ""), "")
        raise WrapindError(f"cannot write {path}: {error}{remedy}") from None


class _Loader:
    """Puts the pages of one run into a table."""

    def __init__(self, database: sqlite3.Connection, sink: SqliteSink, table: Table, run: str) -> None:
        self._database, self._sink, self._table, self._run = database, sink, table, run
        self._name = quoted(table.name)
        self._fields = ", ".join(quoted(column.name) for column in sink.columns)
        self._all = f"_page, _source, _run, _row, {self._fields}"
        self._marks = ", ".join("?" * (4 + len(sink.columns)))
        self.left_out: list[LeftOut] = []

    def load(self, chunks: Iterable[bytes]) -> None:
        for pages in map(self._sink.decode, chunks):
            for start in range(0, len(pages), _SOURCES_A_QUERY):
                self._load_pages(pages[start : start + _SOURCES_A_QUERY])

    def _load_pages(self, pages: list[PageRows]) -> None:
        # Always as many parameters, or a long run would fill SQLite's cache with a statement for each count.
        sources = [page.identity for page in pages] + [None] * (_SOURCES_A_QUERY - len(pages))
        query = f"SELECT DISTINCT _source FROM {self._name} WHERE _source IN (?{', ?' * (len(sources) - 1)})"
        known = {source for (source,) in self._database.execute(query, sources)}
        new: list[tuple[Any, ...]] = []
        for page in pages:
            if page.identity in known:
                self._insert(new)
                new = []
                self._load_again(page)
            else:
                known.add(page.identity)
                new += self._lines(page)
        self._insert(new)

    def _lines(self, page: PageRows, first: int = 1) -> list[tuple[Any, ...]]:
        return [(page.name, page.identity, self._run, n, *row) for n, row in enumerate(page.rows, first)]

    def _insert(self, lines: Iterable[tuple[Any, ...]]) -> None:
        self._database.executemany(f"INSERT INTO {self._name} ({self._all}) VALUES ({self._marks})", lines)

    def _load_again(self, page: PageRows) -> None:
        this_run, key = f"FROM {self._name} WHERE _source = ? AND _run = ?", (page.identity, self._run)
        (last,) = self._database.execute(f"SELECT max(_row) {this_run}", key).fetchone()
        if last is not None:
            # A page that was given twice counts once, but two documents that share an id both stay.
            query = f"SELECT {self._fields} {this_run} ORDER BY _row LIMIT {len(page.rows)}"
            if self._database.execute(query, key).fetchall() != page.rows:
                self._insert(self._lines(page, last + 1))
        elif self._sink.append:
            self._insert(self._lines(page))
        elif reason := self._reason_to_keep(page):
            self.left_out.append(LeftOut(page.name, reason, len(page.rows)))
        else:
            self._replace(page)

    def _reason_to_keep(self, page: PageRows) -> str | None:
        """Why the page's new rows are less to be trusted than its earlier ones, if they are."""
        sink = self._sink
        filled = sink.filled_in(page.rows) if sink.expected else set()
        blank = [name for name in sink.expected if name not in filled]
        if page.rows and not blank and not sink.keeps_earlier_rows:
            return None
        query = f"SELECT {self._fields} FROM {self._name} WHERE _source = ?"
        if not (earlier := self._database.execute(query, [page.identity]).fetchall()):
            return None
        if sink.keeps_earlier_rows:
            return _DRIFTED
        if not page.rows:
            return f"its earlier rows were kept, because it now gives none; {_TO_ACCEPT}"
        if lost := ", ".join(sorted(sink.filled_in(earlier).intersection(blank))):
            return f"its earlier rows were kept, because it now has no value for {lost}; {_TO_ACCEPT}"
        return None

    def _replace(self, page: PageRows) -> None:
        lines = self._lines(page)
        carried = self._carried_over(page.identity, lines) if self._table.users_columns else {}
        if carried is None:
            self.left_out.append(LeftOut(page.name, _KEPT, len(lines)))
            return
        for line, (run, row) in carried.items():
            self._database.execute(
                f"UPDATE {self._name} SET ({self._all}) = ({self._marks}) "
                "WHERE _source = ? AND _run = ? AND _row = ?",
                (*line, page.identity, run, row),
            )
        self._database.execute(
            f"DELETE FROM {self._name} WHERE _source = ? AND _run != ?", (page.identity, self._run)
        )
        self._insert(line for line in lines if line not in carried)

    def _carried_over(
        self, source: str, lines: list[tuple[Any, ...]]
    ) -> dict[tuple[Any, ...], tuple[str, int]] | None:
        """The new line of each old row with something in a user's column; None if one has none."""
        filled = " OR ".join(
            f"{quoted(c)} IS NOT ({default})" for c, default in self._table.users_columns.items()
        )
        query = f"SELECT {self._all} FROM {self._name} WHERE _source = ? AND ({filled}) ORDER BY _row"
        earlier = self._table.record.columns if self._table.record else []
        # A page's only row is the same record whatever its values; one of many is known by its values alone.
        telling = [] if self._sink.one_row_a_page else [4 + self._sink.columns.index(c) for c in earlier]
        carried: dict[tuple[Any, ...], tuple[str, int]] = {}
        for old in self._database.execute(query, [source]).fetchall():
            same = (line for line in lines if line not in carried and all(line[i] == old[i] for i in telling))
            if (line := next(same, None)) is None:
                return None
            carried[line] = old[2:4]
        return carried

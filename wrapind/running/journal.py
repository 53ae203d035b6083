"""The rows of an unfinished run, kept beside its output until all of them can be written at once.

The journal is a small SQLite database, which gives it atomic checkpoints and a lock against a second run.
"""

from __future__ import annotations

import glob
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from wrapind.errors import WrapindError
from wrapind.running.feed import Position
from wrapind.running.job import Result
from wrapind.running.summary import Summary

CHECKPOINT_SECONDS = 1.0
_FORMAT = 1
_REMEDY = "leave out --resume to start again"


class Journal:
    """Iterating over it gives the chunks of rows."""

    def __init__(self, database: sqlite3.Connection, run: str) -> None:
        self._database, self._saved = database, time.monotonic()
        self.run = run
        """When the run first started."""

    def __iter__(self) -> Iterator[bytes]:
        for (chunks,) in self._database.execute("SELECT chunks FROM batches ORDER BY rowid"):
            yield from msgspec.msgpack.decode(chunks)

    def add(self, result: Result, position: Position) -> None:
        parts = [msgspec.msgpack.encode(part) for part in (position, result.summary, result.chunks)]
        self._database.execute("INSERT INTO batches VALUES (?, ?, ?)", parts)
        if time.monotonic() - self._saved > CHECKPOINT_SECONDS:
            self.save()

    def save(self) -> None:
        self._database.commit()
        self._saved = time.monotonic()

    def earlier(self) -> Iterator[tuple[Position, Summary]]:
        """What each batch so far came to."""
        decode = msgspec.msgpack.decode
        for position, summary in self._database.execute(
            "SELECT position, summary FROM batches ORDER BY rowid"
        ):
            yield decode(position, type=Position), decode(summary, type=Summary)


def journal_path(output: Path, table: str = "") -> Path:
    target = output.resolve()
    return target.with_name(
        f".{target.name}{table and '.'}{table.encode(errors='replace').hex()[:64]}.partial"
    )


@contextmanager
def journaling(path: Path, output: Path, settings: bytes, *, resume: bool) -> Iterator[Journal]:
    """The journal at `path`. It is removed when the block ends well, and otherwise kept if it holds work."""
    was_stopped = os.path.exists(path)  # noqa: PTH110  # Path.exists raises for a name that is too long
    try:
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    except OSError as error:
        raise WrapindError(f"cannot write {output}: {error.strerror}") from None
    worth_keeping = True
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            journal = Journal(database, _begin(database, settings, resume))
            for scratch in (
                path.parent.glob(f".{glob.escape(output.name)}.????????.tmp") if was_stopped else ()
            ):
                scratch.unlink()  # left by a kill while the output was being written
            try:
                yield journal
                worth_keeping = False
            except BaseException:
                with suppress(sqlite3.Error):  # on a full disk, the last checkpoint stands
                    if any(summary.rows for _, summary in journal.earlier()):
                        journal.save()
                    else:  # a run that fails at once, as on a mistyped input, leaves an unfinished one be
                        database.rollback()
                        worth_keeping = _has_begun(database) and any(s.rows for _, s in journal.earlier())
                raise
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_BUSY":
            raise WrapindError(f"another run is writing {output}; wait for it to end") from None
        if name in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise WrapindError(f"the record of an unfinished run is damaged; delete {path}") from None
        raise WrapindError(
            f"cannot write {output}, which is as it was: {error}; free some space, then add --resume"
        ) from None
    finally:
        if not worth_keeping:
            path.unlink(missing_ok=True)


def _has_begun(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0])


def _begin(database: sqlite3.Connection, settings: bytes, resume: bool) -> str:
    """Take the lock, and return the start time of the run that is to go on, or of a new one."""
    database.execute("PRAGMA locking_mode = EXCLUSIVE")  # or each checkpoint would give up the lock
    database.execute("BEGIN EXCLUSIVE")
    if resume and _has_begun(database):
        version, its_settings, started = database.execute(
            "SELECT format, settings, started FROM run"
        ).fetchone()
        if version != _FORMAT:
            raise WrapindError(f"cannot resume: another version of wrapind began the run; {_REMEDY}")
        if its_settings != settings:
            raise WrapindError(f"cannot resume: the unfinished run had another wrapper or options; {_REMEDY}")
        return str(started)
    seconds, microseconds = divmod(time.time_ns() // 1000, 10**6)
    now = time.strftime(f"%Y-%m-%dT%H:%M:%S.{microseconds:06}Z", time.gmtime(seconds))
    for table, columns in (("run", "format, settings, started"), ("batches", "position, summary, chunks")):
        database.execute(f"DROP TABLE IF EXISTS {table}")
        database.execute(f"CREATE TABLE {table} ({columns})")
    database.execute("INSERT INTO run VALUES (?, ?, ?)", (_FORMAT, settings, now))
    return now

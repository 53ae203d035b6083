"""What came of each page of a crawl, kept on disk beside the output.

That lets pages be fetched in any order, each only once, even across a kill. Those that the server gave
validators for stay after the run, so that the next can ask whether they have changed.
"""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from wrapind.running.summary import Summary
from wrapind.sinks.base import PageRows
from wrapind.sources.entries import Validators

_DAYS_KEPT = 40
_SITEMAPS = -1


class Visit(msgspec.Struct, array_like=True, dict=True):
    summary: Summary
    chunk: bytes = b""
    """Its rows, as `Sink` encodes them; empty if it could not be read, or was of another template."""
    url: str = ""
    """Where the redirects ended."""
    base: str = ""
    """Where its relative links start from, if it has any."""
    saved_as: str = ""
    """The identity of a page that was not fetched."""
    next: str = ""
    validators: Validators | None = None
    source: str | None = None
    """Only a report needs it."""
    failure: str = ""
    """Why it could not be fetched, unless that is because there is no such page."""

    @cached_property
    def page(self) -> PageRows | None:
        return _PAGES.decode(self.chunk)[0] if self.chunk else None

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return self.page.rows if self.page else []


_PAGES = msgspec.json.Decoder(list[PageRows])
_VISIT = msgspec.msgpack.Decoder(Visit)


class Visits:
    """By level and target: a URL, or a saved page's identity. Without a path, nothing outlasts the run."""

    def __init__(self, path: Path | None, settings: str, *, resume: bool) -> None:
        self._path, self._has_work = path, False
        try:
            self._open(settings, resume)
        except sqlite3.DatabaseError:  # it only spares requests, so a damaged one is no loss
            self._database.close()
            self._remove()
            self._open(settings, resume)

    def _open(self, settings: str, resume: bool) -> None:
        if self._path:
            with suppress(OSError):  # SQLite will say so
                os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        self._database = database = sqlite3.connect(self._path or "", timeout=0)
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA secure_delete = FAST;"
            "CREATE TABLE IF NOT EXISTS crawl (settings, unfinished);"
            "CREATE TABLE IF NOT EXISTS visits "
            "(level, target, run, stays, visit, PRIMARY KEY (level, target))"
        )
        its_settings, unfinished = database.execute("SELECT * FROM crawl").fetchone() or (None, None)
        if its_settings != settings:
            database.execute("DELETE FROM visits")
        self._has_work = bool(resume and unfinished and its_settings == settings)
        self._run = unfinished if self._has_work else time.time_ns()
        database.execute("DELETE FROM crawl")
        database.execute("INSERT INTO crawl VALUES (?, ?)", (settings, self._run))
        database.commit()

    def has(self, level: int, target: str) -> bool:
        query = "SELECT 1 FROM visits WHERE level = ? AND target = ? AND run = ?"
        return bool(self._database.execute(query, (level, _stored(target), self._run)).fetchone())

    def get(self, level: int, target: str) -> Visit | None:
        """This run's."""
        content = self._content(level, target, "run = ?")
        return _VISIT.decode(content) if content else None

    def earlier(self, level: int, target: str) -> Visit | None:
        content = self._content(level, target, "stays AND run != ?")
        return _VISIT.decode(content) if content else None

    def put(self, level: int, target: str, visit: Visit) -> None:
        self._has_work = self._has_work or bool(visit.summary.pages)
        self._put(level, target, visit.validators is not None, msgspec.msgpack.encode(visit))

    def sitemap(self, url: str) -> bytes | None:
        """As this run first read it, so that a resumed run has the same inputs."""
        return self._content(_SITEMAPS, url, "run = ?")

    def put_sitemap(self, url: str, content: bytes) -> None:
        self._put(_SITEMAPS, url, False, content)

    def _content(self, level: int, target: str, condition: str) -> bytes | None:
        query = f"SELECT visit FROM visits WHERE level = ? AND target = ? AND {condition}"
        line = self._database.execute(query, (level, _stored(target), self._run)).fetchone()
        return bytes(line[0]) if line else None

    def _put(self, level: int, target: str, stays: bool, content: bytes) -> None:
        line = (level, _stored(target), self._run, stays, content)
        self._database.execute("REPLACE INTO visits VALUES (?, ?, ?, ?, ?)", line)

    def save(self) -> None:
        self._database.commit()

    def close(self, *, is_finished: bool) -> None:
        is_of_use = True
        with suppress(sqlite3.Error):  # on a full disk, what was saved stands
            if self._path and (is_finished or not self._has_work):
                long_ago = time.time_ns() - _DAYS_KEPT * 86400 * 10**9
                self._database.execute("DELETE FROM visits WHERE NOT stays OR run < ?", [long_ago])
                self._database.execute("UPDATE crawl SET unfinished = NULL")
                is_of_use = bool(self._database.execute("SELECT 1 FROM visits").fetchone())
            self.save()
        self._database.close()
        if not is_of_use:
            self._remove()

    def _remove(self) -> None:
        for ending in ("", "-wal") if self._path else ():
            Path(f"{self._path}{ending}").unlink(missing_ok=True)


def _stored(target: str) -> bytes:
    return target.encode(errors="surrogateescape")

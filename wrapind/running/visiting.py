"""Fetching pages side by side and running each one's wrapper on it, in whatever order they come."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from msgspec.structs import replace

from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.running.frontier import Frontier
from wrapind.running.job import Job, Result, writable
from wrapind.running.levels import Level
from wrapind.running.options import RunOptions, View
from wrapind.running.runners import Runner, runner_for
from wrapind.running.summary import Summary
from wrapind.running.visits import Visit, Visits
from wrapind.running.workers import Workers
from wrapind.sinks.base import Sink
from wrapind.sources.entries import Missing, Seen, Skipped, Url
from wrapind.sources.fetcher import Answer
from wrapind.sources.kinds import is_url
from wrapind.sources.reading import Reader
from wrapind.types.links import Links
from wrapind.types.numbers import NotConverted
from wrapind.wrapper import Wrapper

Then: TypeAlias = Callable[[Visit], None]
_SAVE_SECONDS = 0.05
_TELL_SECONDS = 0.25


class _Task(NamedTuple):
    level: int
    url: Url


class Visitor:
    def __init__(
        self,
        levels: list[Level],
        options: RunOptions,
        reader: Reader,
        visits: Visits,
        tell: Callable[[Summary], None],
        *,
        keeps_sources: bool,
    ) -> None:
        self.levels, self.visits = levels, visits
        self._options, self._reader, self._tell, self._keeps_sources = options, reader, tell, keeps_sources
        self._resources = ExitStack()
        self._runner, self._row_workers = cache(self._start_runner), cache(self._start_row_workers)
        self._frontier: Frontier[_Task, Answer] = Frontier(self._fetch, options.fetching.concurrency)
        self._waiting: dict[tuple[int, str], list[Then]] = {}
        self._unchanged: dict[tuple[int, str], Visit] = {}
        """The last run's visits, for the servers that are being asked whether those still hold."""
        self._steps: deque[Callable[[], None]] = deque()
        self._reading: deque[Callable[[], None]] = deque()
        self._backlog = self._done = self._lists_waiting = 0
        self._saved = self._told = time.monotonic()

    def want(self, level: int, url: Url, then: Then | None = None, *, is_urgent: bool = False) -> None:
        """Have it visited, unless it has been. `then` is called from a later `step`."""
        key = level, url.page_identity
        if key in self._waiting:
            self._waiting[key] += [then] if then else []
        elif then and (visit := self.visits.get(*key)):
            self._steps.append(partial(then, visit))
        elif then or not self.visits.has(*key):
            self._waiting[key] = [then] if then else []
            self._lists_waiting += not level
            self._reader.fetcher.trust(url)
            self._frontier.add(url.name.split("/", 3)[2].lower(), _Task(level, url), is_urgent=is_urgent)

    def get(self, level: int, url: Url) -> Visit:
        found: list[Visit] = []
        self.want(level, url, found.append)
        while not found:
            self.step()
        return found[0]

    def finish_lists(self) -> None:
        """Visit the list pages that are wanted and those that follow them, so that their links are known."""
        while self._lists_waiting or self._steps:
            self.step()

    def is_wanted(self, level: int, url: str) -> bool:
        return (level, url) in self._waiting or self.visits.has(level, url)

    def step(self) -> None:
        """Do the next thing there is to do, or wait a little for one."""
        if self._steps:
            self._steps.popleft()()
        elif len(self._reading) <= self._backlog and (answered := self._frontier.take(0)):
            self._read(*answered)
        elif self._reading:
            self._reading.popleft()()
        elif answered := self._frontier.take(_SAVE_SECONDS):
            self._read(*answered)
        if (now := time.monotonic()) > self._saved + _SAVE_SECONDS:
            self.visits.save()
            self._saved = now
            if now > self._told + _TELL_SECONDS:
                self._tell(Summary(progress=(self._done, len(self._waiting))))
                self._told = now

    def _fetch(self, task: _Task) -> Future[Answer]:
        level, url = task
        if earlier := self.visits.earlier(level, url.page_identity):
            self._unchanged[level, url.page_identity] = earlier
        records = (
            partial(self._records_on, self._row_workers(level))
            if self._options.fetching.is_rendered
            else None
        )
        return self._reader.fetcher.start(
            url, earlier.validators if earlier else None, records, is_list=not level
        )

    def _read(self, task: _Task, answer: Answer) -> None:
        earlier = self._unchanged.pop((task.level, task.url.page_identity), None)
        if answer.page is None:
            assert earlier
            self._visited(task, earlier)
            return
        wait = self.submit(task.level, answer.page)

        def finish() -> None:
            visit = wait()
            visit.validators = answer.validators if visit.chunk else None
            if answer.lack:
                visit.summary.gaps += 1
                if answer.lack.reason:
                    visit.summary.note(writable(task.url.name), answer.lack.reason)
            self._visited(task, visit)

        self._reading.append(finish)

    def _visited(self, task: _Task, visit: Visit) -> None:
        key = task.level, task.url.page_identity
        self.visits.put(*key, visit)
        self._done += 1
        self._lists_waiting -= not task.level
        self._steps.extend(partial(then, visit) for then in self._waiting.pop(key))

    def submit(self, level: int, page: Page | Skipped, *, is_saved: bool = False) -> Callable[[], Visit]:
        """Start reading a page; calling what is returned waits for that."""
        if isinstance(page, Skipped):
            return partial(failed_visit, page)
        base = self._base_of(level, page) if is_saved else ""
        runner = self._runner(level, is_saved and not base)
        self._backlog = runner.backlog
        wait = runner.submit([page])
        return lambda: self._visit_of(level, page, wait(), base, is_saved)

    def _visit_of(self, level: int, page: Page, result: Result, base: str, is_saved: bool) -> Visit:
        visit = Visit(result.summary, b"".join(result.chunks), writable(page.url or ""), base)
        visit.saved_as = writable(page.identity or page.name) if is_saved else ""
        if self._keeps_sources and not level:
            visit.source = writable(page.source(self.levels[0].wrapper.spec.encoding))
        indexes = [each.link_index for each in self.levels if each.parent == level]
        links = [row[index] for index in indexes for row in visit.rows]
        if (follow := self._options.follow) and not level and visit.chunk:
            rows = visit.rows if self._options.view == "rows" else self._rows_on(self._row_workers(0), page)
            index = [column.name for column in self.levels[0].wrapper.columns].index(follow)
            link = next((row[index] for row in rows if row[index]), "")
            link = str(link[0] if isinstance(link, list) else link).partition("#")[0]
            with suppress(NotConverted):  # a last page often has `javascript:` there
                visit.next = link and writable(Links(page, self.levels[0].wrapper.spec).absolute(link))
        if not is_saved and any(link and not is_url(str(link)) for link in links):
            visit.base = self._base_of(level, page)
        return visit

    def _base_of(self, level: int, page: Page) -> str:
        try:
            return writable(Links(page, self.levels[level].wrapper.spec).absolute(""))
        except (NotConverted, PageError):
            return ""

    def _job(self, wrapper: Wrapper, view: View) -> Job:
        columns = wrapper.columns if view == "rows" else self.levels[0].columns
        return Job(wrapper, view, Sink(columns), self._options.time_limit)

    def _start_runner(self, level: int, keeps_links: bool) -> Runner:
        """A saved page without an address keeps its links as they are, since they lead to files."""
        wrapper = self.levels[level].wrapper
        links = {wrapper.columns[each.link_index].name for each in self.levels if each.parent == level}

        def untyped(each: Wrapper) -> Wrapper:
            fields = {
                name: replace(field, type="text") if name in links and field.type == "url" else field
                for name, field in each.spec.fields.items()
            }
            return Wrapper(replace(each.spec, fields=fields), each.weights, name=each.name)

        wrapper = wrapper.altered(untyped) if keeps_links and links else wrapper
        job = self._job(wrapper, self._options.view)
        job.follow = None if level else self._options.follow
        return self._resources.enter_context(closing(runner_for(job, self._options)))

    def _start_row_workers(self, level: int) -> Workers:
        """Unlike a runner, they can be asked from the browser's thread."""
        return self._resources.enter_context(closing(Workers(self._job(self.levels[level].wrapper, "rows"))))

    def _rows_on(self, workers: Workers, page: Page) -> list[tuple[Any, ...]]:
        result = workers.run([page])
        return Visit(result.summary, b"".join(result.chunks)).rows

    def _records_on(self, workers: Workers, page: Page) -> Seen:
        rows, wrapper = self._rows_on(workers, page), workers.job.wrapper
        columns = zip(wrapper.columns, zip(*rows))
        is_full = all(
            c.name == self._options.follow or cells.count(None) < len(cells) for c, cells in columns
        )
        return Seen(marks_of(wrapper, rows), is_full)

    def close(self) -> None:
        self._resources.close()


def marks_of(wrapper: Wrapper, rows: list[tuple[Any, ...]]) -> set[int]:
    """A number for each record, which is the same on any page."""
    shared = {name for name, field in wrapper.spec.fields.items() if field.level}
    is_own = [column.name not in shared for column in wrapper.columns]
    return {hash(repr([value for value, keeps in zip(row, is_own) if keeps])) for row in rows}


def failed_visit(skipped: Skipped) -> Visit:
    summary = Summary()
    summary.skip(writable(skipped.name), writable(skipped.reason))
    return Visit(summary, failure="" if isinstance(skipped, Missing) else writable(skipped.reason))

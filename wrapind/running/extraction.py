"""The whole job, from inputs to a finished output."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeAlias

import msgspec

from wrapind.drift.verdict import Finding, judge
from wrapind.errors import WrapindError
from wrapind.pages.page import Page
from wrapind.running.feed import Feed, Position
from wrapind.running.job import Job, Result
from wrapind.running.options import RunOptions
from wrapind.running.outputs import format_of, sink_for, table_of
from wrapind.running.runners import LocalRunner, Runner
from wrapind.running.summary import Summary
from wrapind.sinks.base import FileSink, Run, Sink, StreamSink
from wrapind.sources.entries import Archive, Entry, File, Input, Skipped, Url
from wrapind.sources.listing import list_entries
from wrapind.sources.reading import Reader, pages_of
from wrapind.wrapper import Wrapper

Watcher: TypeAlias = Callable[[Summary], None]


def extract_to(
    wrapper: Wrapper,
    inputs: Input | Iterable[Input],
    output: Input | None = None,
    options: RunOptions | None = None,
    watch: Watcher | None = None,
) -> Summary:
    """Write the rows of all the inputs to a file, or without one to standard output.

    The file changes only once the run is complete. `watch` is given the summary of each batch.
    """
    options = options or RunOptions()
    path = None if output is None else Path(output)
    chosen = format_of(path, options)
    if options.view == "relations" and wrapper.spec.text is None:
        raise WrapindError("--relations needs a wrapper for free text, learned from labels with `relations`")
    with ExitStack() as resources:
        entries = list_entries(inputs, all_texts=wrapper.spec.text is not None)
        run = _Run(wrapper, entries, options, watch, resources)
        sink = sink_for(chosen, wrapper, options)
        if path is None:
            run.to_standard_output(sink)
        elif isinstance(sink, FileSink):
            run.to_file(sink, path, is_database=chosen == "sqlite")
        else:
            run.to_report(sink, path)
    run.summary.drift = judge(wrapper.spec, run.summary.health)
    return run.summary


class _Run:
    def __init__(
        self,
        wrapper: Wrapper,
        entries: Iterator[Entry],
        options: RunOptions,
        watch: Watcher | None,
        resources: ExitStack,
    ) -> None:
        self._wrapper, self._entries, self._options = wrapper, entries, options
        self._watch, self._resources = watch, resources
        self._reader = resources.enter_context(closing(Reader(options.fetching)))
        self._workers_unpack = False
        self._follower = None
        if options.follow is not None:
            from wrapind.running.following import Follower

            follower = Follower(wrapper, options.follow, self._reader, options)
            self._follower = resources.enter_context(closing(follower))
        self.summary = Summary()

    def to_standard_output(self, sink: Sink) -> None:
        chunks = (chunk for result, _ in self._results(sink, Position()) for chunk in result.chunks)
        if not isinstance(sink, StreamSink):
            from wrapind.sinks.terminal import show_table

            show_table(sink, chunks)
            return
        try:
            sys.stdout.flush()
            sink.pour(chunks, sys.stdout.buffer, is_file=_starts_a_file(sys.stdout.buffer))
        except BrokenPipeError:
            raise
        except OSError as error:
            raise WrapindError(f"cannot write to standard output: {error.strerror}") from None

    def to_file(self, sink: FileSink, path: Path, *, is_database: bool) -> None:
        from wrapind.running.journal import journal_path, journaling

        options = self._options
        sink.check(path)
        self._entries = _refusing(path, self._entries)
        settings = msgspec.json.encode(
            [self._wrapper.spec, type(sink).__name__, vars(sink), options.view, options.follow]
        )
        place = journal_path(path, table_of(self._wrapper, options) if is_database else "")
        with (
            journaling(place, path, settings, resume=options.resume) as journal,
            closing(sink.draft(path, place.with_suffix(".draft"), journal.run)) as draft,
        ):
            start = Position()
            for start, batch in journal.earlier():  # noqa: B007
                self._count(batch)
            draft.add(journal)
            for result, position in self._results(sink, start, journal.run):
                journal.add(result, position)
                draft.add(result.chunks)
            if not self.summary.rows and not is_database and path.exists():
                raise WrapindError(f"no page gave a row, so {path} is left as it was")
            if options.append:  # so that a run stopped just after writing is known, and not added again
                journal.save()
            run = Run(journal.run, is_in_doubt=_is_in_doubt(judge(self._wrapper.spec, self.summary.health)))
            self._count(Summary.of_writing(draft.publish(run) or sink.write(journal, path, run)))

    def to_report(self, sink: Sink, path: Path) -> None:
        from wrapind.report import write_extraction_report

        job = Job(self._wrapper, "rows", sink, self._options.time_limit)
        runner = self._resources.enter_context(closing(LocalRunner(job, jobs=1)))
        entries = _refusing(path, self._entries)

        def pages() -> Iterator[Page | Skipped]:
            """The report runs the wrapper itself, so each page is first tried under the time limit."""
            for entry in entries:
                for page in self._follower.walk(entry) if self._follower else self._reader.pages_of(entry):
                    tried = runner.submit([page])().summary
                    self._count(tried)
                    yield Skipped(page.name, tried.problems[0].reason) if tried.skipped else page
            self._require_pages()

        # What it finds to need a look has been counted on the way.
        write_extraction_report(
            self._wrapper, pages(), path, lambda: judge(self._wrapper.spec, self.summary.health)
        )

    def _results(self, sink: Sink, start: Position, began: str = "") -> Iterator[tuple[Result, Position]]:
        job = Job(self._wrapper, self._options.view, sink, self._options.time_limit)
        runner = self._resources.enter_context(closing(self._runner(job)))
        for result, position in Feed(self._entries, self._open, start, began).results(runner):
            self._count(result.summary)
            yield result, position
        self._require_pages()

    def _require_pages(self) -> None:
        if not self.summary.pages:
            if self.summary.skipped:
                raise WrapindError("none of the inputs could be read, so nothing was written")
            raise WrapindError(
                "the inputs hold no pages; name files with an unusual suffix by a glob, such as 'notes/*.md'"
            )

    def _runner(self, job: Job) -> Runner:
        if self._options.scheduler is None:
            return LocalRunner(job, self._options.jobs)
        from wrapind.running.cluster import ClusterRunner

        # A lone archive would keep one worker busy, so it is unpacked here and shared out.
        first = list(islice(self._entries, 2))
        self._entries, self._workers_unpack = chain(first, self._entries), len(first) > 1
        return ClusterRunner(job, self._options.scheduler)

    def _open(self, entry: Entry, is_begun: bool) -> Iterable[Entry] | None:
        if self._follower:
            return self._follower.walk(entry)
        if isinstance(entry, Url):  # one process fetches, to keep to each host's rate
            return [] if is_begun else self._reader.pages_of(entry)
        if isinstance(entry, Archive) and (is_begun or not self._workers_unpack):
            return self._reader.pages_of(entry)
        return None

    def _count(self, batch: Summary) -> None:
        self.summary.merge(batch)
        if self._watch:
            self._watch(batch)


def _is_in_doubt(findings: list[Finding]) -> bool:
    """Pages without rows replace nothing anyway, and say nothing against the rows of the others."""
    return any(finding.kind != "no rows" for finding in findings)


def _refusing(output: Path, entries: Iterator[Entry]) -> Iterator[Entry]:
    target = str(output.resolve())
    for entry in entries:
        if isinstance(entry, (File, Archive)) and entry.location == target and any(pages_of(entry)):
            raise WrapindError(f"{output} is one of the inputs; choose another name for the output")
        yield entry


def _starts_a_file(stream: BinaryIO) -> bool:
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size

"""Batches run in child processes, which a page may hang or crash without harm to the run.

A child is a fresh interpreter behind two pipes, not a `multiprocessing` worker: it can be started from a
thread, from a Dask worker and from a script without a `__main__` guard, and it ends when its parent does.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from wrapind.errors import WrapindError
from wrapind.running.job import Job, Result, writable
from wrapind.running.summary import Summary
from wrapind.sources.entries import Entry

_START = (
    f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"
)
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class _Died(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class _Child:
    def __init__(self) -> None:
        # In a process group of its own, Ctrl-C reaches only the parent, which then ends it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            process_group=0 if os.name == "posix" else None,
        )

    def ask(self, *messages: object) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            for message in messages:
                pickle.dump(message, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            answer = pickle.load(answers)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise _Died(self.close()) from None
        if isinstance(answer, WrapindError):
            raise answer
        return answer

    def close(self) -> int:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes
            pass
        return self._process.wait()


class Children:
    """Runs batches for any number of threads, each in a child to itself."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._idle: SimpleQueue[_Child] = SimpleQueue()
        self._all: list[_Child] = []
        self._closed = False

    def run(self, entries: list[Entry]) -> Result:
        with suppress(_Died):
            return self._run_in_child(entries)
        # One at a time, to lose no more than the entry that is to blame, if any is.
        result = Result([], Summary())
        problems = []
        for entry in entries:
            part = self._run_alone(entry)
            result.chunks += part.chunks
            result.seconds += part.seconds
            result.summary.merge(part.summary)
            problems += part.summary.problems
        result.summary.problems = problems
        return result

    def _run_alone(self, entry: Entry, *, in_new_child: bool = False) -> Result:
        try:
            return self._run_in_child([entry], self._start_child() if in_new_child else None)
        except _Died as death:
            timed_out = -death.status == getattr(signal, "SIGPROF", None)
            if not timed_out and not in_new_child:  # the child may have been killed while it was idle
                return self._run_alone(entry, in_new_child=True)
            crashed = f"the process that was reading it died with status {death.status}"
            summary = Summary()
            summary.skip(writable(entry.name), self._job.out_of_time() if timed_out else crashed)
            return Result([], summary)

    def _run_in_child(self, entries: list[Entry], child: _Child | None = None) -> Result:
        try:
            child = child or self._idle.get_nowait()
        except Empty:
            child = self._start_child()
        result: Result = child.ask(entries)
        self._idle.put(child)
        return result

    def _start_child(self, attempts: int = 2) -> _Child:
        if self._closed:
            raise WrapindError("the run has been stopped")
        try:
            child = _Child()
            self._all.append(child)
            child.ask(sys.path, self._job)
        except (_Died, OSError) as error:
            if attempts > 1:
                return self._start_child(attempts - 1)
            raise WrapindError(f"cannot start a process to extract in ({error}); try fewer --jobs") from None
        return child

    def close(self) -> None:
        self._closed = True
        for child in self._all:
            child.close()


def serve() -> None:
    """A child's whole life: take the job, then answer each batch with its result."""
    requests, answers = sys.stdin.buffer, os.dup(1)
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), os.fdopen(answers, "wb") as stream:

        def answer(message: object) -> None:
            pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
            stream.flush()

        try:
            job: Job = pickle.load(requests)
            job.warm_up()
            answer(None)
            while True:
                answer(job.run(pickle.load(requests), in_child=True))
        except WrapindError as error:
            answer(error)

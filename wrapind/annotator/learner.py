"""Learning in the background, in a process of its own so that the server stays quick.

Each change of the labels is learned twice: at once from a few pages, for the preview, and then as `induce`
does it. A newer change interrupts the work on an older one.
"""

from __future__ import annotations

import _thread
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NamedTuple

from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage
from wrapind.learning.induction import Report
from wrapind.pages.page import Page
from wrapind.wrapper import Wrapper

QUICK_BYTES = 400_000
"""How much unlabelled source the first round reads."""
QUICK_PAGES = 8


class Lesson(NamedTuple):
    revision: int
    labelled: list[LabelledPage]
    unlabelled: list[Page]
    options: dict[str, Any]


class Model(NamedTuple):
    """What was learned from one revision of the labels, or why nothing was."""

    revision: int
    wrapper: Wrapper | None = None
    report: Report | None = None
    failure: str | None = None
    is_final: bool = True


class Learner:
    """Calls `deliver`, from a thread, with each model."""

    def __init__(self, deliver: Callable[[Model], None]) -> None:
        self._deliver = deliver
        self._lessons: SimpleQueue[Lesson | None] = SimpleQueue()
        self._revision = 0
        self._start()
        threading.Thread(target=self._send, daemon=True).start()

    def learn(self, lesson: Lesson) -> None:
        self._lessons.put(lesson)

    def close(self) -> None:
        self._lessons.put(None)
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end,))
        self._process.start()
        far_end.close()
        threading.Thread(target=self._receive, args=(self._pipe,), daemon=True).start()

    def _send(self) -> None:
        while lesson := self._lessons.get():
            if self._lessons.empty():
                if not self._process.is_alive():
                    self._start()
                self._revision = lesson.revision
                with suppress(OSError):  # it has just died, which `_receive` reports
                    self._pipe.send(lesson)

    def _receive(self, pipe: Connection) -> None:
        with suppress(EOFError, OSError), pipe:
            while True:
                self._deliver(pipe.recv())
        self._deliver(Model(self._revision, failure="the learner stopped; your next label starts it again"))


class _Superseded(BaseException):
    """The labels have changed since this lesson."""


def _work(pipe: Connection) -> None:
    lessons: SimpleQueue[Lesson] = SimpleQueue()
    is_learning = False

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                lessons.put(pipe.recv())
                _thread.interrupt_main()
        os._exit(0)  # the server is gone

    def interrupt(_: int, frame: Any) -> None:
        nonlocal is_learning
        if is_learning and not lessons.empty() and not _is_importing(frame):
            is_learning = False
            raise _Superseded

    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=listen, daemon=True).start()
    import wrapind.learning.pages.learner  # noqa: F401 (while the user looks at the first page)

    while True:
        lesson = lessons.get()
        for is_final in (False, True):
            with suppress(_Superseded):
                is_learning = True
                model = _learn(lesson, is_final) if lessons.empty() else None
                is_learning = False
                if model:
                    pipe.send(model)


def _is_importing(frame: Any) -> bool:
    """A library that is interrupted while it loads may never load again."""
    while frame and "importlib" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


def _learn(lesson: Lesson, is_final: bool) -> Model:
    from wrapind.learning.api import induce

    pages, options = lesson.unlabelled, lesson.options
    if not is_final:
        pages, options = _few(pages), {**options, "classifier": False}
        if lesson.labelled[0].page.is_text:
            options["method"] = "crf"  # `auto` would try every method
    try:
        wrapper = induce(lesson.labelled, pages, **options)
    except WrapindError as error:
        return Model(lesson.revision, failure=str(error), is_final=is_final)
    except Exception as error:
        return Model(lesson.revision, failure=f"the learner failed: {error!r}", is_final=is_final)
    return Model(lesson.revision, wrapper, wrapper.report, is_final=is_final)


def _few(pages: list[Page]) -> list[Page]:
    size, count = 0, 0
    while count < min(len(pages), QUICK_PAGES) and size < QUICK_BYTES:
        size, count = size + len(pages[count].content), count + 1
    return pages[:count]

"""Learning in the background, in a process of its own so that the server stays quick.

Each change of the labels is learned twice: at once from a few pages, for the preview, and then as `induce`
does it. A newer change interrupts the work on an older one.
"""

from __future__ import annotations

import _thread
import gc
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import accumulate
from queue import SimpleQueue
from typing import Any, NamedTuple

from msgspec.structs import replace

from wrapind.children import Child, Pipe
from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage
from wrapind.learning.induction import Report
from wrapind.pages.page import Page
from wrapind.wrapper import Wrapper

QUICK_BYTES = 400_000
"""How much unlabelled source the first round reads."""
QUICK_LIST_BYTES = 60_000
"""A list's other rows are evidence enough for a preview, and its pages are slow to learn from."""
QUICK_PAGES = 8
_DRAWING_SECONDS = 0.4


class Lesson(NamedTuple):
    revision: int
    labelled: list[LabelledPage]
    unlabelled: list[int]
    """Indexes of pages, which are sent to the process only once."""
    fields: list[str]
    """In the order of the columns on the screen."""
    options: dict[str, Any]


class Model(NamedTuple):
    """What was learned from one revision of the labels, or why nothing was."""

    revision: int
    wrapper: Wrapper | None = None
    report: Report | None = None
    failure: str | None = None
    is_final: bool = True


class Learner:
    """Calls `deliver`, from a thread, with each model. `pages` may grow."""

    def __init__(self, pages: list[Page], deliver: Callable[[Model], None]) -> None:
        self._pages, self._deliver = pages, deliver
        self._lessons: SimpleQueue[Lesson | None] = SimpleQueue()
        self._revision = 0
        self._start()
        threading.Thread(target=self._send, daemon=True).start()

    def learn(self, lesson: Lesson) -> None:
        self._lessons.put(lesson)

    def close(self) -> None:
        self._lessons.put(None)
        self._child.close()

    def _start(self) -> None:
        self._child = Child(_work)
        self._pages_sent = 0
        threading.Thread(target=self._receive, args=(self._child,), daemon=True).start()

    def _send(self) -> None:
        with suppress(EOFError):
            self._send_pages()
        while lesson := self._lessons.get():
            if self._lessons.empty():
                if not self._child.is_alive:
                    self._start()
                self._revision = lesson.revision
                with suppress(EOFError):  # it has just died, which `_receive` reports
                    self._send_pages()
                    self._child.send(lesson)

    def _send_pages(self) -> None:
        for page in self._pages[self._pages_sent :]:
            self._child.send(page)
            self._pages_sent += 1

    def _receive(self, child: Child) -> None:
        with suppress(EOFError), closing(child):
            while True:
                self._deliver(child.receive())
        self._deliver(Model(self._revision, failure="the learner stopped; your next label starts it again"))


class _Superseded(BaseException):
    """The labels have changed since this lesson."""


def _work(pipe: Pipe) -> None:
    lessons: SimpleQueue[Lesson] = SimpleQueue()
    pages: list[Page] = []
    has_news = threading.Event()
    is_learning = False

    def listen() -> None:
        with suppress(EOFError):
            while True:
                if isinstance(received := pipe.receive(), Page):
                    pages.append(received)
                else:
                    lessons.put(received)
                    has_news.set()
                    _thread.interrupt_main()
        os._exit(0)  # the server is gone

    def interrupt(_: int, frame: Any) -> None:
        nonlocal is_learning
        if is_learning and not lessons.empty() and not _is_importing(frame):
            is_learning = False
            raise _Superseded

    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=listen, daemon=True).start()
    import wrapind.learning.learner  # noqa: F401 (while the user looks at the first page)

    gc.freeze()
    gc.set_threshold(50_000)  # a page's tree is many small objects, none of them garbage yet
    while True:
        lesson = lessons.get()
        has_news.clear()
        began = time.monotonic()
        for is_final in (False, True):
            if is_final and lessons.empty():  # leave the cores to the preview while it is drawn
                has_news.wait(min(time.monotonic() - began, _DRAWING_SECONDS))
            with suppress(_Superseded):
                is_learning = True
                model = _learn(lesson, pages, is_final) if lessons.empty() else None
                is_learning = False
                if model:
                    pipe.send(model)


def _is_importing(frame: Any) -> bool:
    """A library that is interrupted while it loads may never load again."""
    while frame and "importlib" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


def _learn(lesson: Lesson, known: list[Page], is_final: bool) -> Model:
    from wrapind.learning.api import induce

    pages, options = [known[index] for index in lesson.unlabelled], lesson.options
    if not is_final:
        is_list = options.get("many") or any(len(each.records) > 1 for each in lesson.labelled)
        pages, options = _few(pages, is_list), {**options, "classifier": False}
        if lesson.labelled[0].page.is_text:
            options["method"] = "crf"  # `auto` would try every method
    try:
        wrapper = induce(lesson.labelled, pages, **options)
    except WrapindError as error:
        return Model(lesson.revision, failure=str(error), is_final=is_final)
    except Exception as error:
        return Model(lesson.revision, failure=f"the learner failed: {error!r}", is_final=is_final)
    fields = wrapper.spec.fields
    ordered = {name: fields[name] for name in [*lesson.fields, *fields] if name in fields}
    spec = replace(wrapper.spec, fields=ordered)
    return Model(lesson.revision, Wrapper(spec, wrapper.weights), wrapper.report, is_final=is_final)


def _few(pages: list[Page], is_list: bool) -> list[Page]:
    sizes = accumulate(len(page.content) for page in pages[:QUICK_PAGES])
    count = sum(size <= (QUICK_LIST_BYTES if is_list else QUICK_BYTES) for size in sizes)
    return pages[: count if is_list else max(count, 1)]

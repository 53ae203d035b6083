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
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import Any

from wrapind.annotator.lessons import Lesson, Model, learned, prepare
from wrapind.children import Child, Pipe
from wrapind.pages.page import Page

_DRAWING_SECONDS = 0.15
_PAGES_PREPARED = 4


class Learner:
    """Calls `deliver`, from a thread, with each model. `pages` may grow."""

    def __init__(self, pages: list[Page], deliver: Callable[[Model], None]) -> None:
        self._pages, self._deliver = pages, deliver
        self._messages: SimpleQueue[Lesson | int | None] = SimpleQueue()
        self._number = 0
        self._start()
        threading.Thread(target=self._send, daemon=True).start()

    def learn(self, lesson: Lesson) -> None:
        self._messages.put(lesson)

    def look(self, index: int) -> None:
        """A tab has opened this page, so labels on it may follow."""
        self._messages.put(index)

    def close(self) -> None:
        self._messages.put(None)
        self._child.close()

    def _start(self) -> None:
        self._child = Child(_work)
        self._pages_sent = 0
        threading.Thread(target=self._receive, args=(self._child,), daemon=True).start()

    def _send(self) -> None:
        while (message := self._messages.get()) is not None:
            if isinstance(message, Lesson):
                self._number = message.number
                if not self._child.is_alive:
                    self._start()
            with suppress(EOFError):  # it has just died, which `_receive` reports
                self._send_pages()
                self._child.send(message)

    def _send_pages(self) -> None:
        for page in self._pages[self._pages_sent :]:
            self._child.send(page)
            self._pages_sent += 1

    def _receive(self, child: Child) -> None:
        with suppress(EOFError), closing(child):
            while True:
                self._deliver(child.receive())
        self._deliver(Model(self._number, failure="the learner stopped; your next label starts it again"))


class _Superseded(BaseException):
    """The labels have changed since this lesson."""


def _work(pipe: Pipe) -> None:
    lessons: SimpleQueue[Lesson] = SimpleQueue()
    pages: list[Page] = []
    shown: deque[int] = deque(maxlen=_PAGES_PREPARED)
    has_news = threading.Event()
    is_learning = False

    def listen() -> None:
        with suppress(EOFError):
            while True:
                if isinstance(received := pipe.receive(), Page):
                    pages.append(received)
                elif isinstance(received, int):
                    shown.append(received)
                    has_news.set()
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
    import wrapind.learning.api
    import wrapind.learning.learner  # noqa: F401 (while the user looks at the first page)

    gc.freeze()
    gc.set_threshold(50_000)  # a page's tree is many small objects, none of them garbage yet
    while True:
        has_news.clear()
        if lessons.empty():
            prepare(pages, list(shown))
            has_news.wait()
            continue
        lesson = lessons.get()
        for is_final in (False, True):
            if is_final and lessons.empty():  # leave the cores to the preview while it is drawn
                has_news.wait(_DRAWING_SECONDS)
            with suppress(_Superseded):
                is_learning = True
                model = learned(lesson, pages, is_final) if lessons.empty() else None
                is_learning = False
                if model:
                    pipe.send(model)


def _is_importing(frame: Any) -> bool:
    """A library that is interrupted while it loads may never load again."""
    while frame and "importlib" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None

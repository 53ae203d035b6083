"""Child processes: a run's workers, and the annotator's learner.

A child is a fresh interpreter behind two pipes. Unlike a worker of `multiprocessing` or loky, it can be
started from a Dask worker, its death tells its own status and harms no other child, and it ends when its
parent does.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

_START = (
    f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"
)
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Pipe:
    """Objects to and from another process. Once that is gone, both ways raise EOFError."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: object) -> None:
        content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        try:
            self._outgoing.write(content)
            self._outgoing.flush()
        except (OSError, ValueError):
            raise EOFError from None

    def receive(self) -> Any:
        try:
            return pickle.load(self._incoming)
        except (OSError, ValueError, pickle.UnpicklingError):
            raise EOFError from None


class Child(Pipe):
    """Runs `main`, a function of a module, with the other end of this pipe."""

    def __init__(self, main: Callable[[Pipe], None]) -> None:
        # In a process group of its own, Ctrl-C reaches only the parent, which then ends it.
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            process_group=0 if os.name == "posix" else None,
        )
        assert process.stdin and process.stdout
        super().__init__(process.stdout, process.stdin)
        with suppress(EOFError):  # the first use will tell
            self.send(sys.path)
            self.send(main)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> int:
        """End it, and give its exit status."""
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes
            pass
        return self._process.wait()


def serve() -> None:
    """A child's whole life."""
    answers = os.dup(1)
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    with suppress(EOFError, BrokenPipeError), os.fdopen(answers, "wb") as outgoing:
        pipe = Pipe(sys.stdin.buffer, outgoing)
        pipe.receive()(pipe)

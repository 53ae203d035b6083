"""From what the user typed to entries, lazily and always in the same order."""

# `os.path` on strings is several times as fast as `pathlib`, and keeps a path exactly as it was given.
# ruff: noqa: PTH

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wrapind.sources.entries import Entry, Input, Skipped
from wrapind.sources.folders import file_entry, found_entry, pages_owning, walk


def list_entries(inputs: Iterable[Input]) -> Iterator[Entry]:
    for given in map(os.fspath, inputs):
        if os.path.isdir(given):
            yield from walk(given)
        else:
            yield file_entry(given, os.path.realpath(given))

"""Giving a wrapper a new profile: one written by hand, or one whose site has changed without harm."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from wrapind.atomic import write_atomically
from wrapind.drift.profile import MOST_PAGES, page_profile, text_profile
from wrapind.errors import WrapindError
from wrapind.learning.given import distinct_sample, named_pages
from wrapind.matching.records import PageMatcher
from wrapind.pages.page import PageLike
from wrapind.rules.file import format_spec, parse_spec
from wrapind.wrapper import Wrapper

_PROFILE_BLOCK = re.compile(r"^profile:.*\n?(?:[ \t].*\n?|\r?\n(?=[ \t]))*", re.MULTILINE)


def remember(wrapper: Wrapper, pages: Iterable[PageLike]) -> Wrapper:
    """The same wrapper, with its output on these pages as its profile of healthy output."""
    spec, sample = wrapper.spec, distinct_sample(named_pages(pages, []), 2 * MOST_PAGES)
    if spec.text is None:
        profile = page_profile(PageMatcher(spec, wrapper.weights), sample)
    else:
        profile = text_profile(spec.fields, wrapper.examine_many(sample))
    if not profile:
        raise WrapindError("no page gave a row, so there is no healthy output to remember")
    return Wrapper(replace(spec, profile=profile), wrapper.weights)


def save_profile(wrapper: Wrapper, path: Path) -> None:
    """Change only the `profile` of the wrapper's file, so that its comments and layout stay."""
    block = _PROFILE_BLOCK.search(format_spec(wrapper.spec))
    with suppress(UnicodeError, WrapindError):
        old = path.read_bytes().decode()
        line_end = "\r\n" if "\r\n" in old else "\n"
        rest = _PROFILE_BLOCK.sub("", old).rstrip("\r\n") + line_end
        text = rest + (block[0] if block else "").replace("\n", line_end)
        if parse_spec(text) == wrapper.spec:
            return write_atomically(path, text.encode())
    return wrapper.save(path)

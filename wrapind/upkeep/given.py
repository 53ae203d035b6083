"""The pages that a caller hands to `check`, `repair`, `discover` or `expand`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.pages.page import Page, PageLike, as_page


def named_pages(pages: Iterable[PageLike], problems: list[str]) -> Iterator[Page]:
    """Each with a name; a folder stands for its pages. What cannot be read is added to `problems`."""
    if isinstance(pages, (str, bytes)):
        raise WrapindError("`pages` is a list of pages, or the Path of a folder; a str is one page's content")
    count = 0
    for number, given in enumerate([pages] if isinstance(pages, (os.PathLike, Page)) else pages, 1):
        if isinstance(given, os.PathLike):
            from wrapind.sources import read_pages

            found = read_pages([given])
        else:
            found = iter([as_page(given)])
        for page in found:
            if isinstance(page, Page):
                count += 1
                yield page if page.name else replace(page, name=f"page {number}")
            else:
                problems.append(f"{page.name}: skipped: {page.reason}")
    if not count:
        raise WrapindError(
            "\n".join(["there is no page to read; name HTML files or their folder", *problems])
        )


def sampled(pages: Iterable[Page], most: int) -> list[Page]:
    """Every n-th page of a stream of unknown length, without copies."""
    kept: dict[bytes | str, Page] = {}
    step = 1
    for count, page in enumerate(pages):
        if count % step == 0:
            kept.setdefault(page.content, page)
        if len(kept) > most:
            kept, step = dict(list(kept.items())[::2]), step * 2
    return list(kept.values())

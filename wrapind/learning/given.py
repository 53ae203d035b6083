"""The unlabelled pages that a caller hands over."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.pages.page import Page, PageLike
from wrapind.sources.objects import as_page


def named_pages(pages: Iterable[PageLike], problems: list[str], *, optional: bool = False) -> Iterator[Page]:
    """Each with a name; a folder stands for its pages. What cannot be read is added to `problems`."""
    parameter, noun = ("unlabelled", "unlabelled page") if optional else ("pages", "page")
    if isinstance(pages, (str, bytes)):
        raise WrapindError(
            f"`{parameter}` is a list of pages, or the Path of a folder; a str is one page's content"
        )
    count = 0
    for number, given in enumerate([pages] if isinstance(pages, (os.PathLike, Page)) else pages, 1):
        if isinstance(given, os.PathLike):
            from wrapind.sources import read_pages

            found = read_pages([given])
        else:
            found = iter([as_page(given, may_be_text=True)])
        for page in found:
            if isinstance(page, Page):
                count += 1
                yield page if page.name else replace(page, name=f"{noun} {number}")
            else:
                problems.append(f"{page.name}: skipped: {page.reason}")
    if not count and not optional:
        raise WrapindError("\n".join(["there is no page to read; name HTML files or a folder", *problems]))


def sampled(pages: Iterable[Page], most: int) -> tuple[list[Page], int]:
    """Every n-th page of a stream of unknown length, and how many there were."""
    kept: list[Page] = []
    step, total = 1, 0
    for total, page in enumerate(pages, 1):
        if (total - 1) % step == 0:
            kept.append(page)
        if len(kept) > most:
            kept, step = kept[::2], step * 2
    return kept, total


def distinct_sample(pages: Iterable[Page], most: int) -> list[Page]:
    """Without copies, which would make data look like template."""
    kept: dict[bytes | str, Page] = {}
    for page in sampled(pages, most)[0]:
        kept.setdefault(page.content, page)
    return list(kept.values())

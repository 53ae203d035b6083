"""What listing the inputs gives: small notes of where pages are, which any process can go and read."""

from __future__ import annotations

import os
from typing import Literal, TypeAlias

from msgspec import Struct

from wrapind.pages.page import Page

MEMBER = "::"
"""Joins an archive's name to a member's: `pages.zip::shop/1.html`."""
STANDARD_INPUT = "-"

Input: TypeAlias = str | os.PathLike[str]
CacheUse: TypeAlias = Literal["keep", "renew", "off"]


class Skipped(Struct):
    """An input that cannot be read."""

    name: str
    reason: str


class File(Struct, gc=False):
    """A file that holds one page."""

    name: str
    location: str
    """The resolved path, or the address in a remote store."""


class Archive(Struct):
    """A file that holds many pages: zip, tar, WARC or JSON Lines."""

    name: str
    location: str
    all_texts: bool = False
    """Whether its .txt members count even where they lie beside HTML."""


class Url(Struct):
    name: str
    address: str
    """Unlike the name, it may hold a password."""


Entry: TypeAlias = File | Archive | Url | Page | Skipped


class Fetching(Struct, frozen=True):
    """How URLs are fetched."""

    cache: CacheUse = "keep"
    """`keep`: use the copy on disk, or fetch and save one. `renew`: fetch and save. `off`: only fetch."""
    delay: float = 1.0
    """Seconds between two requests to one host."""
    timeout: float = 30.0
    retries: int = 3
    user_agent: str = "wrapind"

"""Addresses as a browser resolves them: by the WHATWG URL Standard, through ada."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url

from wrapind.pages.encoding import encoder_of

_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.DOTALL)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")


@lru_cache(maxsize=1024)
def resolve(base: str | None, link: str, encoding: str = "utf-8") -> str | None:
    """None if it is no address. `encoding` is that of the link's page, in which a query is sent."""
    if encoding != "utf-8" and not link.isascii() and (parts := _QUERY.fullmatch(link)):
        query = _NOT_ASCII.sub(lambda run: _escaped(run[0], encoder_of(encoding)), parts[2])
        link = parts[1] + query + parts[3]
    try:
        return join_url(base or "about:blank", link)
    except ValueError:
        return None


def _escaped(text: str, codec: str) -> str:
    return quote(text.encode(codec, "xmlcharrefreplace"), safe="@[\\]^`{|}")

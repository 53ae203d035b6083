"""The pages in a web archive (WARC)."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO, Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader

from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.sources.content import decode_content, is_html_type, page_of_response
from wrapind.sources.entries import MEMBER, Skipped
from wrapind.sources.kinds import has_markup, is_url, without_password
from wrapind.sources.streams import read_all, reason_for


def read_warc(stream: IO[bytes], name: str) -> Iterator[Page | Skipped]:
    """Each HTML response, named `archive::URL`. Requests, redirects, images and the like are passed over."""
    for record in WARCIterator(stream):
        url = without_password(record.rec_headers.get_header("WARC-Target-URI") or "")
        if record.rec_type in ("response", "resource") and is_url(url):
            try:
                if page := _page(record, name + MEMBER + url, url):
                    yield page
            except Exception as error:
                yield Skipped(name + MEMBER + url, reason_for(error))


def _page(record: Any, name: str, url: str) -> Page | None:
    headers = record.http_headers or record.rec_headers
    content_type = headers.get_header("Content-Type", "")
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    is_furniture = url.endswith(("/robots.txt", "/favicon.ico"))  # whose 404 is an HTML page
    if (content_type and not is_html_type(content_type)) or status.startswith("3") or is_furniture:
        return None
    if not status.startswith("2"):
        raise PageError(f"the server answered {headers.statusline}")
    body = read_all(record.raw_stream)
    if getattr(record.raw_stream, "limit", 0) or record.rec_headers.get_header("WARC-Truncated"):
        raise PageError("the archive holds only a part of it")
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = read_all(ChunkedDataReader(io.BytesIO(body)))
    body = decode_content(body, headers.get_header("Content-Encoding", ""))
    return page_of_response(body, content_type, name, url) if content_type or has_markup(body) else None

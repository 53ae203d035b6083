"""The pages in a web archive (WARC)."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO, Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeadersParser

from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.sources.content import decode_content, is_html_type, page_of_response
from wrapind.sources.entries import MEMBER, Skipped
from wrapind.sources.kinds import has_markup, is_url, without_password
from wrapind.sources.streams import CUT_SHORT, read_all, reason_for

_HTTP_HEADERS = StatusAndHeadersParser(["HTTP/1.0", "HTTP/1.1"], verify=False)


class _Watched:
    """A stream that gives all it has before a damaged spot, and then an error that warcio passes on."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._read = getattr(stream, "read1", stream.read)

    def read(self, size: int) -> bytes:
        try:
            return bytes(self._read(size))
        except EOFError:
            raise PageError(CUT_SHORT) from None


def read_warc(stream: IO[bytes], name: str) -> Iterator[Page | Skipped]:
    """Each HTML response, named `archive::URL`. Requests, redirects, images and the like are passed over."""
    # warcio takes a file that is cut short for one that has ended, so each record's length is checked here.
    record = None
    for record in WARCIterator(_Watched(stream), no_record_parse=True):
        if not record.rec_headers.get_header("Content-Length"):
            raise PageError(CUT_SHORT)
        url = without_password(record.rec_headers.get_header("WARC-Target-URI") or "")
        page: Page | Skipped | None = None
        if record.rec_type in ("response", "resource") and is_url(url):
            try:
                page = _page(record, name + MEMBER + url, url)
            except Exception as error:
                page = Skipped(name + MEMBER + url, reason_for(error))
        while record.raw_stream.read(2**16):
            pass
        if record.raw_stream.limit:
            raise PageError(CUT_SHORT)
        if page:
            yield page
    if record is None:
        raise PageError(CUT_SHORT)


def _page(record: Any, name: str, url: str) -> Page | None:
    is_response = record.rec_type == "response"
    headers = _HTTP_HEADERS.parse(record.raw_stream) if is_response else record.rec_headers
    content_type = headers.get_header("Content-Type", "")
    status = headers.get_statuscode() if is_response else "200"
    is_furniture = url.endswith(("/robots.txt", "/favicon.ico"))  # whose 404 is an HTML page
    if (content_type and not is_html_type(content_type)) or status.startswith("3") or is_furniture:
        return None
    if not status.startswith("2"):
        raise PageError(f"the server answered {headers.statusline}")
    if record.rec_headers.get_header("WARC-Truncated"):
        raise PageError("the crawler kept only a part of it")
    body = read_all(record.raw_stream)
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = read_all(ChunkedDataReader(io.BytesIO(body)))
    body = decode_content(body, headers.get_header("Content-Encoding", ""))
    return page_of_response(body, content_type, name, url) if content_type or has_markup(body) else None

"""Walking from a page to the next by a link that the wrapper extracts."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urldefrag, urljoin, urlsplit

from wrapind.errors import WrapindError
from wrapind.pages.page import Page
from wrapind.running.job import Job
from wrapind.running.options import USUAL_MAX_PAGES, RunOptions
from wrapind.running.runners import LocalRunner
from wrapind.sinks.base import Sink
from wrapind.sources.entries import Entry, Skipped, Url
from wrapind.sources.kinds import is_url
from wrapind.sources.reading import Reader
from wrapind.wrapper import Wrapper


class Follower:
    def __init__(self, wrapper: Wrapper, field: str, reader: Reader, options: RunOptions) -> None:
        self._sink = Sink(wrapper.columns)
        if field not in self._sink.names[1:]:
            fields = ", ".join(self._sink.names[1:])
            raise WrapindError(f"--follow: the wrapper has no field {field!r}; it has {fields}")
        self._column = self._sink.names.index(field)
        self._reader, self._max_pages = reader, options.max_pages
        self._runner = LocalRunner(Job(wrapper, "rows", self._sink, options.time_limit), jobs=1)

    def walk(self, start: Entry) -> Iterator[Page | Skipped]:
        """The page at a URL and those that follow it, until the link is missing or leads back."""
        if not isinstance(start, Url):
            raise WrapindError(f"--follow starts from URLs, and {start.name} is not one")
        url, visited, host = start, set(), None
        for _ in range(self._max_pages or USUAL_MAX_PAGES):
            page = self._reader.fetch(url)
            if isinstance(page, Skipped):
                yield page
                return
            here = page.url or url.name
            if here in visited:  # past the last page, some sites redirect to the first
                return
            host = host or urlsplit(here).hostname  # where the first URL leads, as from a bare domain to www
            if urlsplit(here).hostname != host:
                yield Skipped(url.name, f"it redirects to {here}, and --follow stays on the host {host}")
                return
            visited |= {here, url.name}
            yield page
            link = self._link_on(page, here)
            if link is None or link in visited:
                return
            if urlsplit(link).hostname != host:
                yield Skipped(link, f"--follow stays on the host {host}")
                return
            url = Url(link, _with_password_of(start.address, link))
        if self._max_pages is None:
            yield Skipped(url.name, f"--follow stops after {USUAL_MAX_PAGES} pages; --max-pages raises that")

    def _link_on(self, page: Page, here: str) -> str | None:
        for row in self._sink.rows_in(self._runner.submit([page])().chunks):
            if value := row[self._column]:
                try:
                    link = urldefrag(urljoin(here, str(value[0] if isinstance(value, list) else value))).url
                except ValueError:
                    return None
                return link if is_url(link) else None  # a last page often has `javascript:` there
        return None

    def close(self) -> None:
        self._runner.close()


def _with_password_of(address: str, link: str) -> str:
    """The link with the user and password of `address`, if both are on one server."""
    first, parts = urlsplit(address), urlsplit(link)
    same_server = (first.scheme, first.netloc.rpartition("@")[2]) == parts[:2]
    return parts._replace(netloc=first.netloc).geturl() if same_server else link

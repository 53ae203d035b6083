"""Walking from a page to the next by a link that the wrapper extracts."""

from __future__ import annotations

from collections.abc import Generator

from wrapind.errors import PageError
from wrapind.running.options import USUAL_MAX_PAGES, RunOptions
from wrapind.running.summary import Summary
from wrapind.running.visiting import marks_of
from wrapind.running.visits import Visit
from wrapind.sinks.base import Chain
from wrapind.sources.addresses import address_of
from wrapind.sources.entries import Url
from wrapind.wrapper import Wrapper


class Walk:
    """The page at a URL and those that follow it, until the link is missing or leads back."""

    def __init__(self, start: Url, wrapper: Wrapper, options: RunOptions, earlier: list[str]) -> None:
        """`earlier` are the pages to which it led before."""
        self._start, self._wrapper, self._options, self._earlier = start, wrapper, options, earlier
        self.pages: list[Url] = []
        self.end: Summary | None = None
        """Once it has ended, how."""
        self._visited: set[str] = set()
        self._marks: set[int] = set()
        self._diversion = ""
        """How a page that had records of its own now redirects to another of the list."""

    def steps(self) -> Generator[Url, Visit]:
        """Gives each URL to visit, and is sent what came of it."""
        end = Summary()
        is_whole = yield from self._follow(end)
        end.chains[self._start.page_identity] = Chain([url.page_identity for url in self.pages], is_whole)
        end.gaps += not is_whole
        self.end = end

    def _follow(self, end: Summary) -> Generator[Url, Visit, bool]:
        url, host, is_whole, most = self._start, "", True, self._options.max_pages
        for _ in range(most or USUAL_MAX_PAGES):
            visit = yield url
            if self._is_diverted(url, visit):
                self._diversion = f"{url.name} had records of its own, and now redirects to {visit.url}"
            if visit.url in self._visited:  # past the last page, some sites redirect to the first
                return is_whole and (yield from self._is_really_the_end(end))
            if visit.url:
                host = (
                    host or address_of(visit.url).host
                )  # where the first leads, as from a bare domain to www
                if address_of(visit.url).host != host:
                    end.skip(url.name, f"it redirects to {visit.url}, and --follow stays on the host {host}")
                    return False
            self.pages.append(url)
            if not visit.page:
                return False
            is_whole = is_whole and not visit.summary.gaps
            self._visited |= {visit.url, url.page_identity}
            if self._earlier:
                self._marks |= marks_of(self._wrapper, visit.rows)
            try:
                link = address_of(visit.next)
            except PageError:
                link = None
            if link is None or link.url in self._visited:
                return is_whole and (len(self.pages) == most or (yield from self._is_really_the_end(end)))
            if link.host != host:
                end.skip(link.url, f"--follow stays on the host {host}")
                return False
            url = Url(link.url, link.url, is_named=False)
        if most is None:
            end.skip(url.name, f"--follow stops after {USUAL_MAX_PAGES} pages; --max-pages raises that")
        elif is_whole and url.page_identity in self._earlier:  # the user may be saying that it ends here
            return (yield url).url in self._visited
        return False

    def _is_diverted(self, url: Url, visit: Visit) -> bool:
        is_of_the_list = visit.url in self._visited or visit.url in self._earlier
        return visit.url != url.page_identity and is_of_the_list and url.page_identity in self._earlier

    def _is_really_the_end(self, end: Summary) -> Generator[Url, Visit, bool]:
        """A list that has become shorter looks just like one whose link the wrapper no longer finds."""
        doubt = self._diversion or (yield from self._doubt_from_dropped_page())
        if doubt:
            remedy = f"if the list does end here, add --max-pages {len(self.pages)} once"
            end.note(self.pages[-1].name, f"{doubt}; {remedy}")
        return not doubt

    def _doubt_from_dropped_page(self) -> Generator[Url, Visit, str]:
        dropped = next((page for page in self._earlier if page not in self._visited), None)
        if dropped is None or self._options.view != "rows":
            return ""
        visit = yield Url(dropped, dropped, is_named=False)
        ends = f"{self._options.follow} no longer leads on"
        if visit.failure:
            return f"{ends}, and {dropped} may still have records ({visit.failure})"
        if visit.url in self._visited or marks_of(self._wrapper, visit.rows) <= self._marks:
            return ""
        return f"{ends}, yet {dropped} still has further records (see `wrapind check`)"

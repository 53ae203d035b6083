"""Fetching URLs politely: robots.txt, a pause between requests to a host, and few retries."""

from __future__ import annotations

import time
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from typing import NamedTuple

import httpx
from protego import Protego

from wrapind.errors import PageError, WrapindError
from wrapind.pages.page import MAX_PAGE_BYTES, Page
from wrapind.sources.cache import Response, recall, remember
from wrapind.sources.content import decode_content, page_of_response
from wrapind.sources.entries import Fetching, Skipped, Url
from wrapind.sources.kinds import leaves_the_web, without_password
from wrapind.sources.streams import TOO_LARGE, reason_for

MAX_REDIRECTS = 10
MAX_WAIT_SECONDS = 300
"""The longest pause that a server can ask for; past it, its pages are skipped."""
FIRST_BACKOFF_SECONDS = 0.5
_TIMEOUTS_A_BODY = 4
_MAX_ROBOTS_BYTES = 512 * 2**10
_PASSING_FAILURES = (408, 425, 429, 500, 502, 503, 504)


class _Answer(NamedTuple):
    response: httpx.Response
    body: bytes


class Fetcher:
    def __init__(self, fetching: Fetching) -> None:
        agent = fetching.user_agent
        if not (agent.isascii() and agent.isprintable() and agent.strip()):
            raise WrapindError("--user-agent takes one line of plain ASCII")
        self._settings = fetching
        headers = {"User-Agent": agent.strip(), "Accept-Encoding": "gzip, deflate"}
        self._client = httpx.Client(headers=headers, timeout=fetching.timeout)
        self._robots_of = lru_cache(maxsize=1024)(self._read_robots)
        self._not_before: dict[str, float] = {}

    def fetch(self, url: Url) -> Page | Skipped:
        use, key = self._settings.cache, url.name.partition("#")[0]
        try:
            kept = recall(key) if use == "keep" else None
            response = kept or self._download(httpx.URL(url.address))
            page = page_of_response(response.body, response.content_type, url.name, response.url)
            if not kept and use != "off":
                remember(key, response)
        except httpx.InvalidURL as error:
            return Skipped(url.name, f"it is not a valid URL ({error})")
        except Exception as error:
            return Skipped(url.name, reason_for(error))
        page.identity = key  # not where it led: many URLs may redirect to one page
        return page

    def close(self) -> None:
        self._client.close()

    def _download(self, url: httpx.URL) -> Response:
        response, body = self._follow_redirects(url, obeys_robots=True)
        if not response.is_success:
            raise PageError(f"the server answered {response.status_code} {response.reason_phrase}".strip())
        final = without_password(str(response.url.copy_with(fragment=None)))
        return Response(final, response.headers.get("Content-Type", ""), body)

    def _follow_redirects(self, url: httpx.URL, *, obeys_robots: bool) -> _Answer:
        """By hand, so that every step keeps to its own host's rules and rate."""
        for _ in range(MAX_REDIRECTS + 1):
            answer = self._request(url, self._permitted_pause(url) if obeys_robots else 0)
            if not answer.response.has_redirect_location:
                return answer
            target = url.join(answer.response.headers["Location"])
            if target.scheme not in ("http", "https") or leaves_the_web(str(url), str(target)):
                raise PageError(f"it redirects off the web, to {without_password(str(target))}")
            same_server = (target.scheme, target.netloc) == (url.scheme, url.netloc)
            url = target.copy_with(userinfo=url.userinfo) if same_server and url.userinfo else target
        raise PageError(f"it redirects more than {MAX_REDIRECTS} times")

    def _permitted_pause(self, url: httpx.URL) -> float:
        """The pause to keep after fetching this URL, if robots.txt allows it at all."""
        robots = self._robots_of(url.copy_with(raw_path=b"/robots.txt", fragment=None))
        if isinstance(robots, str):
            raise PageError(robots)
        if not robots.can_fetch(without_password(str(url)), self._settings.user_agent):
            raise PageError("the site's robots.txt does not allow fetching it")
        return max(self._settings.delay, robots.crawl_delay(self._settings.user_agent) or 0.0)

    def _read_robots(self, url: httpx.URL) -> Protego | str:
        """The site's rules, or why they are unknown; as in RFC 9309, nothing is then fetched."""
        try:
            response, body = self._follow_redirects(url, obeys_robots=False)
        except PageError as error:
            return str(error)
        if response.is_server_error:
            return f"the server answered {response.status_code} for robots.txt, so its rules are unknown"
        return Protego.parse(body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace"))

    def _request(self, url: httpx.URL, pause: float) -> _Answer:
        for attempt in range(self._settings.retries + 1):
            self._await_turn(url.host)
            backoff = max(pause, min(FIRST_BACKOFF_SECONDS * 2**attempt, 30))
            try:
                answer = self._get(url)
            except httpx.TimeoutException:
                failure = f"no answer within {self._settings.timeout:g} s; --timeout raises that"
            except httpx.TransportError as error:
                failure = f"the connection failed ({error})"
            else:
                response = answer.response
                if response.status_code not in _PASSING_FAILURES:
                    self._not_before[url.host] = time.monotonic() + pause
                    return answer
                failure = f"the server answered {response.status_code} {response.reason_phrase}".strip()
                backoff = max(backoff, _seconds_in(response.headers.get("Retry-After", "")))
            self._not_before[url.host] = time.monotonic() + backoff
        raise PageError(
            failure + (" for robots.txt" if url.path == "/robots.txt" and "answered" in failure else "")
        )

    def _await_turn(self, host: str) -> None:
        wait = self._not_before.get(host, 0) - time.monotonic()
        if wait > max(MAX_WAIT_SECONDS, self._settings.delay):
            raise PageError(f"the server asks for a pause of {wait:.0f} s; try again after that")
        time.sleep(max(wait, 0))

    def _get(self, url: httpx.URL) -> _Answer:
        # httpx times each read, so a server that trickles would never be given up on.
        due = time.monotonic() + _TIMEOUTS_A_BODY * self._settings.timeout
        body = bytearray()
        with self._client.stream("GET", url) as response:
            for chunk in response.iter_raw() if response.is_success else ():
                body += chunk
                if len(body) > MAX_PAGE_BYTES:
                    raise PageError(TOO_LARGE)
                if time.monotonic() > due:
                    raise httpx.ReadTimeout("too slow")
        encoding = response.headers.get("Content-Encoding", "") if body else ""
        return _Answer(response, decode_content(bytes(body), encoding))


def _seconds_in(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0.0

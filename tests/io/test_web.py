"""URLs, against a server on loopback."""

import gzip
import threading
from email.utils import formatdate
from pathlib import Path

import pytest

from wrapind.sources import Fetching, cache, read_page, read_pages

QUICK = Fetching(cache="off", delay=0)


def fetch(url, fetching=QUICK):
    (page,) = read_pages([url], fetching)
    return page


def test_the_response_decides_the_charset_encoding_and_address(site):
    headers = {"Content-Type": "text/html; charset=koi8-r", "Content-Encoding": "gzip"}
    site.pages = {
        "/a": (302, {"Location": "b"}, ""),
        "/b": (200, headers, gzip.compress("<p>Чай".encode("koi8-r"))),
    }
    page = fetch(f"{site.url}/a")
    assert (page.name, page.url, page.source()) == (f"{site.url}/a", f"{site.url}/b", "<p>Чай")


def test_an_http_error_is_listed_and_not_tried_again(site, shop, extract):
    site.pages = {"/a": shop.html("Tea")}
    result = extract(f"{site.url}/gone", f"{site.url}/a", "--delay", 0, status=3)
    assert f"{site.url}/gone: skipped: the server answered 404" in result.stderr
    assert f"{site.url}/a,Tea" in result.stdout
    assert len(site.asked("/gone")) == 1


def test_retries_are_bounded_and_honour_retry_after(site):
    site.pages = {"/busy": [(429, {"Retry-After": "1"}, ""), "<p>here"], "/down": (503, {}, "")}
    assert fetch(f"{site.url}/busy").content == b"<p>here"
    first, second = site.asked("/busy")
    assert second.time - first.time >= 1
    assert "503" in fetch(f"{site.url}/down").reason
    assert len(site.asked("/down")) == 1 + QUICK.retries


@pytest.mark.parametrize("when", ["86400", formatdate(2**33, usegmt=True)])
def test_a_server_that_asks_for_a_long_pause_is_left_alone(site, when):
    site.pages = {"/a": (503, {"Retry-After": when}, ""), "/b": "<p>b"}
    pages = read_pages([f"{site.url}/a", f"{site.url}/b"], QUICK)
    assert ["asks for a pause" in page.reason for page in pages] == [True, True]
    assert [request.path for request in site.requests] == ["/robots.txt", "/a"]


def test_a_server_that_never_answers_is_given_up_on(site):
    over = threading.Event()
    site.pages = {"/a": lambda: over.wait(60) and "late"}
    page = fetch(f"{site.url}/a", Fetching(cache="off", delay=0, timeout=0.2, retries=0))
    over.set()
    assert "no answer within 0.2 s" in page.reason


def test_robots_txt_is_read_once_and_obeyed_through_redirects(site):
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/open": "<p>open",
        "/private": "<p>secret",
        "/door": (302, {"Location": "/private"}, ""),
    }
    allowed, *refused = read_pages([site.url + path for path in ("/open", "/private", "/door")], QUICK)
    assert allowed.content == b"<p>open"
    assert ["robots.txt does not allow" in page.reason for page in refused] == [True, True]
    assert [request.path for request in site.requests] == ["/robots.txt", "/open", "/door"]


def test_nothing_is_fetched_while_robots_txt_fails(site):
    site.pages = {"/robots.txt": (500, {}, ""), "/a": "<p>a"}
    assert "500" in fetch(f"{site.url}/a").reason
    assert not site.asked("/a")


@pytest.mark.parametrize(("robots", "delay"), [("", 0.3), ("User-agent: *\nCrawl-delay: 0.3", 0)])
def test_requests_to_a_host_keep_their_distance(site, robots, delay):
    site.pages = {"/robots.txt": robots, "/a": "<p>a"}
    list(read_pages([f"{site.url}/a"] * 2, Fetching(cache="off", delay=delay)))
    first, second = site.asked("/a")
    assert second.time - first.time >= 0.3


def test_redirects_end_and_stay_on_the_web(site):
    Path("local.html").write_text("<p>local")
    site.pages = {
        "/loop": (302, {"Location": "/loop"}, ""),
        "/file": (302, {"Location": Path("local.html").resolve().as_uri()}, ""),
    }
    assert "more than 10 times" in fetch(f"{site.url}/loop").reason
    assert "off the web" in fetch(f"{site.url}/file").reason


def test_a_labelled_url_stays_as_it_was_while_extract_sees_todays_page(site, shop, extract):
    url = f"{site.url}/a"
    site.pages = {"/a": shop.html("Old")}
    fetch(url, Fetching(delay=0))
    site.pages = {"/a": shop.html("New")}
    assert "New" in extract(url).stdout
    assert "Old" in read_page(url, Path()).source()
    assert "Old" in extract(url, "--cache", "keep").stdout
    extract(url, "--cache", "renew")
    assert "New" in read_page(url, Path()).source()


def test_a_password_reaches_the_server_and_no_output(site, shop, extract):
    site.pages = {"/a": shop.html("Tea")}
    url = site.url.replace("//", "//ann:hunter2@")
    result = extract(f"{url}/a", f"{url}/gone", "--delay", 0, "--cache", "keep", "-o", "out.db", status=3)
    assert site.asked("/a")[0].headers["Authorization"].startswith("Basic ")
    assert "hunter2" not in result.output
    assert not [path for path in Path().rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_a_user_agent_stays_one_header(site, extract):
    assert "one line" in extract(site.url, "--user-agent", "me\r\nCookie: x", status=1).stderr
    assert not site.requests


def test_a_list_of_urls_is_fetched_only_when_it_is_meant_as_one(site, shop, extract):
    site.pages = {"/a": shop.html("Tea")}
    shop.page("local.html", "Secret")
    Path("urls.txt").write_text(f"# tea\r\n{site.url}/a\r\n\r\n", "utf-16")
    assert [page.is_text for page in read_pages(["urls.txt", "local.html"])] == [True, False]
    assert not site.requests
    for result in (extract("urls.txt"), extract("@urls.txt"), extract("-", stdin=f"{site.url}/a\n")):
        assert f"{site.url}/a,Tea" in result.stdout
    mixed = extract("-", stdin=f"{site.url}/a\nlocal.html\n", status=3)
    assert "Secret" not in mixed.stdout


@pytest.fixture
def chain(site, shop):
    """Serves /1, /2, ... with the given "next" links, and gives the arguments that walk them."""
    shop.wrapper("name: {left: '<b>'}, next: {left: '<a rel=next>', attribute: href, level: page}")

    def serve(*links):
        for number, link in enumerate(links, 1):
            site.pages[f"/{number}"] = shop.html(f"Tea{number}") + (
                f"<a rel=next href='{link}'>" if link else ""
            )
        return f"{site.url}/1", "--follow", "next", "--delay", 0

    return serve


@pytest.mark.parametrize("last", [None, "1", "#", "javascript:void(0)", "/again"])
def test_following_ends_at_the_last_page(site, chain, extract, last):
    site.pages["/again"] = (302, {"Location": "/1"}, "")
    rows = extract(*chain("2", "/3#top", last)).stdout.splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == ["Tea1", "Tea2", "Tea3"]


def test_following_keeps_to_max_pages_and_to_the_host(site, chain, extract):
    words = chain("2", f"http://localhost:{site.server_port}/3", None)
    assert extract(*words, "--max-pages", 1).stdout.count("Tea") == 1
    assert "stays on the host" in extract(*words, status=3).stderr
    assert not site.asked("/3")
    assert "it has name, next" in extract(site.url, "--follow", "more", status=1).stderr


def test_following_does_not_go_on_after_a_redirect_to_another_host(site, chain, extract):
    words = chain("/away", "3", None)
    site.pages["/away"] = (302, {"Location": f"http://localhost:{site.server_port}/2"}, "")
    result = extract(*words, status=3)
    assert "stays on the host" in result.stderr
    assert result.stdout.count("Tea") == 1


@pytest.mark.parametrize("name", ["urls.txt", "urls.csv", "@urls.txt"])
@pytest.mark.parametrize(
    "form",
    [
        "url\n{0}\n{1}\n",
        'Teas to look at\n\n"URL";\r\n"{0}";\r\n"{1}";\r\n;',
        " - {0}  # the first\n2. <{1}>",
        "\ufeff'{0}',\n“{1}”\xa0",
    ],
)
def test_a_list_of_urls_as_people_write_one(site, shop, extract, name, form):
    site.pages = {"/a?b=1,2": shop.html("Tea"), "/mint%20tea": shop.html("Mint")}
    Path(name.lstrip("@")).write_text(form.format(f"{site.url}/a?b=1,2", f"{site.url}/mint tea"), "utf-8")
    lines = extract(name, "--delay", 0).stdout.splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["name", "Tea", "Mint"]


def test_a_missing_file_above_the_urls_is_not_taken_for_a_header(site, shop, extract):
    site.pages = {"/a": shop.html("Tea")}
    assert "gone.html: skipped" in extract("@-", stdin=f"gone.html\n{site.url}/a\n", status=3).stderr


def test_a_check_for_robots_is_not_kept_nor_taken_from_the_cache(site):
    url, check = f"{site.url}/a", "<title>Just a moment...</title>Checking your browser"
    site.pages = {"/a": [check, "<h1>Tea</h1>"]}
    assert "check for robots" in fetch(url, Fetching(delay=0)).reason
    cache.remember(url, cache.Response(url, "text/html", check.encode()))
    assert "Tea" in read_page(url, Path()).source()

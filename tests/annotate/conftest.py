"""Browsers, and annotators for them to visit."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from annotate.driver import QUIET, Person

from wrapind.annotator.launch import annotator
from wrapind.annotator.sitting import Inputs
from wrapind.sources import read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"


def program(*names):
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    if os.environ.get("WRAPIND_REQUIRE_BROWSER") == "1":
        pytest.fail(f"WRAPIND_REQUIRE_BROWSER is set, and there is no {names[0]} on PATH")
    return pytest.skip(f"browser tests skipped: there is no {names[0]} on PATH")


@pytest.fixture
def firefox(tmp_path_factory):
    from annotate.firefox import firefox_tab

    with firefox_tab(program("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(scope="module")  # no wider: Playwright's event loop would get in the way of other tests
def browser():
    chromium = program("chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Puts pages in `pages/` of the working folder: those of a sample site, or the given ones."""
    monkeypatch.chdir(tmp_path)

    def put(pages):
        if isinstance(pages, str):
            shutil.copytree(FIXTURES / pages / "pages", "pages")
            lines = (FIXTURES / pages / "truth.jsonl").read_text("utf-8").splitlines()
            return [{"_page": line["page"], **r} for line in map(json.loads, lines) for r in line["records"]]
        for name, content in pages.items():
            Path("pages", name).parent.mkdir(parents=True, exist_ok=True)
            Path("pages", name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return None

    return put


@pytest.fixture
def web():
    """A site on loopback. Put its pages in `pages`, by path; `asked` gathers the paths that were fetched."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            content = server.pages.get(self.path)
            self.send_response(200 if content else 404)
            self.send_header("Content-Type", "text/css" if self.path.endswith(".css") else "text/html")
            self.end_headers()
            self.wfile.write((content or "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def serve(site):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            annotator(read_pages(["pages"]), Path("labels.jsonl"), inputs=Inputs(("pages",)), **options)
        )


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. An error in the annotator's scripts fails the test."""
    people = []

    def open_tab(url):
        people.append(Person(browser.new_page(viewport={"width": 1440, "height": 900}), url))
        return people[-1]

    yield open_tab
    for person in people:
        person.tab.context.close()
    assert not [error for person in people for error in person.errors]


@pytest.fixture
def command(site):
    """Starts the real command, and gives its process and address."""
    processes = []

    def start(*arguments, pages="pages"):
        words = [sys.executable, "-m", "wrapind", "annotate", pages, "--no-browser", *arguments]
        processes.append(subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        return processes[-1], processes[-1].stdout.readline().strip()

    yield start
    for process in processes:
        process.kill()
        process.communicate()

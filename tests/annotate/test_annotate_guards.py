"""Saved pages are untrusted, the server is private, and labels are never lost."""

import http.client
import json
import socketserver
import threading
from contextlib import closing
from pathlib import Path

import pytest
from annotate.driver import saved_labels

PLAIN = {"1.html": "<h1>Oak</h1><p>tall</p>", "2.html": "<h1>Elm</h1><p>wide</p>"}
RESTLESS = """<!doctype html><base href="@/base/"><meta http-equiv="refresh" content="0;url=@/refresh">
<link rel="stylesheet" href="@/style.css"><link rel="preconnect" href="@"><link rel="prefetch" href="@/next">
<link rel="icon" href="@/icon"><script src="@/script.js"></script>
<script>document.documentElement.dataset.ran = parent.ran = 1; fetch("@/fetch")</script>
<style>@import "@/import.css"; h1 { background: u\\72l(@/escaped) }
p { background: image-set("@/set" 1x) }</style>
<body onload="parent.ran = 1" background="@/body"><h1 onclick="parent.ran = 1">Oak</h1>
<img src="@/image.png" onerror="parent.ran = 1"><img srcset="@/srcset 1x"><img name="body">
<p style="background: url(@/inline)"><a href="@/link" ping="@/ping">Onward</a>
<a href="javascript:parent.ran = 1">Run</a><form action="@/form"><button>Send</button></form>
<iframe src="@/frame"></iframe><iframe srcdoc="<script>top.ran = 1</script>"></iframe>
<object data="@/object"></object><video src="@/video" poster="@/poster"></video>
<svg onload="parent.ran = 1"><image href="@/svg"/><style><img src="@/mixed"></style></svg>"""


@pytest.fixture
def elsewhere():
    """Our stand-in for the page's own site. It notes every connection, even one that asks for nothing."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = 2

        def handle(self):
            server.connections += 1
            server.paths += self.rfile.readline().decode().split()[1:2]
            self.wfile.write(b"HTTP/1.0 404 Not Found\r\n\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.connections, server.paths, server.daemon_threads = 0, [], True
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def ask(server, path, method="GET", body=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.server_port)) as connection:
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        return response.status, response.read()


def test_a_page_runs_nothing_and_fetches_nothing_until_asked(site, serve, visit, elsewhere):
    site({"1.html": RESTLESS.replace("@/", elsewhere.url + "/").replace('"@"', f'"{elsewhere.url}"')})
    me = visit(serve().url)

    def look_around(view):
        me.tab.select_option("#view", view)
        me.wait_for("body[data-page]:has(#frame:not(.loading))")
        for text in ("Oak", "Onward", "Run", "Send"):
            me.click(text)
            me.keys("Escape")
        assert me.tab.evaluate("window.ran") is None
        assert me.frame.locator("html").get_attribute("data-ran") is None

    look_around("saved")
    look_around("plain")
    assert elsewhere.connections == 0
    look_around("remote")
    assert {"/style.css", "/image.png"} <= set(elsewhere.paths)
    assert set(elsewhere.paths) <= {"/style.css", "/image.png", "/import.css", "/inline", "/escaped", "/set"}


def test_a_page_opened_in_a_tab_of_its_own_is_as_harmless(site, serve, browser, elsewhere):
    site({"1.html": RESTLESS.replace("@/", elsewhere.url + "/").replace('"@"', f'"{elsewhere.url}"')})
    server = serve()
    with closing(browser.new_page()) as tab:
        tab.goto(f"http://127.0.0.1:{server.server_port}/{server.page_token}/pages/0?view=saved")
        assert "Oak" in tab.inner_text("h1")
        assert tab.evaluate("window.ran") is None
    assert elsewhere.connections == 0


def test_text_from_pages_and_names_stays_text(site, serve, visit):
    tape = "<img src=x onerror=window.ran=1>"
    escaped = tape.replace("<", "&lt;")
    site({"1.html": f"<h1>{escaped}</h1>", "2 <img src=x>.html": f"<h1>=1+{escaped}</h1>"})
    me = visit(serve().url)
    me.click("onerror")
    assert me.tab.inner_text("#chooser .value") == tape
    me.name("<i>title")
    assert [row["<i>title"] for row in me.download()] == [tape, "'=1+" + tape]
    assert me.table() == [[tape]]
    assert tape in me.tab.inner_text("#others")
    assert me.tab.locator("img, i").count() == me.frame.locator("img").count() == 0


def test_a_second_tab_cannot_overwrite_the_first(site, serve, visit):
    site(PLAIN)
    server = serve()
    first, second = visit(server.url), visit(server.url)
    second.click("tall")
    first.label("Oak", "name")
    second.name("name")
    assert "another tab" in second.message()
    second.wait_for("#rows .chip")
    assert second.table() == [["Oak"]]
    second.label("tall", "shape")
    assert [label["value"] for label in saved_labels()[0]["records"][0].values()] == ["Oak", "tall"]


def test_a_change_by_another_program_is_kept(site, serve, visit):
    site(PLAIN)
    me = visit(serve().url)
    Path("labels.jsonl").write_text(json.dumps({"page": "pages/2.html", "records": [{"name": "Elm"}]}))
    me.point("Oak")
    assert "another program" in me.message()
    me.wait_for("#fields input")
    me.label("tall", "shape")
    assert [line["page"] for line in saved_labels()] == ["pages/2.html", "pages/1.html"]


def test_a_killed_server_loses_nothing_and_resumes(site, command, visit):
    site(PLAIN)
    process, url = command()
    me = visit(url)
    me.label("Oak", "name")
    process.kill()
    me.wait_for("#stopped[open]")
    me.keys("Escape", "Escape")
    me.wait_for("#stopped[open]")
    assert "Your labels are saved" in me.text("#stopped")
    assert me.tab.title() == "wrapind (stopped)"
    me = visit(command()[1])
    assert me.table(".label") == [["Oak"]]
    assert [row["name"] for row in me.download()] == ["Oak", "Elm"]


def test_saving_asks_before_it_replaces_a_wrapper(site, serve, visit):
    site(PLAIN)
    mine = "format: 1\nfields:\n  title: {left: <h1>}\n"
    Path("labels.yaml").write_text(mine)
    me = visit(serve().url)
    me.label("Oak", "name")
    me.wait_for_learning()
    with me.tab.expect_event("dialog") as asked:
        me.tab.once("dialog", lambda dialog: dialog.dismiss())
        me.tab.click("#save")
    assert "already exists" in asked.value.message
    assert Path("labels.yaml").read_text() == mine
    me.tab.once("dialog", lambda dialog: dialog.accept())
    me.tab.click("#save")
    me.wait_for("#saved[open]")
    assert "name:" in Path("labels.yaml").read_text()


def test_the_browser_is_refused_without_the_token(site, serve, browser):
    site(PLAIN)
    server = serve()
    with closing(browser.new_page()) as tab:
        assert tab.goto(f"http://127.0.0.1:{server.server_port}/").status == 403
        assert tab.goto(server.url).status == 200


def test_the_server_checks_token_host_and_content_type(site, serve):
    site(PLAIN)
    server = serve()
    own, port = f"/{server.token}", server.server_port
    assert server.socket.getsockname()[0] == "127.0.0.1"
    assert (
        ask(server, f"{own}/project")[0] == ask(server, f"{own}/project", Host=f"localhost:{port}")[0] == 200
    )
    assert ask(server, f"{own}/project", Host=f"other.example:{port}")[0] == 403
    assert ask(server, f"{own}/project", Host=f"localhost.other.example:{port}")[0] == 403
    assert ask(server, f"{own}x/project")[0] == ask(server, "/project")[0] == 403
    assert ask(server, f"/{server.page_token}/project")[0] == 404
    kind = {"Content_Type": "application/json"}
    assert ask(server, f"/{server.page_token}/action", "POST", "{}", **kind)[0] == 403
    assert ask(server, f"{own}/action", "POST", "{}", Content_Type="text/plain")[0] == 415
    assert ask(server, f"{own}/action", "POST", "{", **kind)[0] == 400
    assert not Path("labels.jsonl").exists()


def test_only_the_pages_and_the_assets_that_they_name_are_served(site, serve):
    links = ["own.css", "../outside.css", "%2e%2e/outside.css", "alias.css", "notes.ini"]
    page = "".join(f'<link rel="stylesheet" href="{link}">' for link in links)
    site({"1.html": page, "own.css": "own {}", "unnamed.css": "private {}", "notes.ini": "private"})
    Path("outside.css").write_text("private {}")
    Path("pages/alias.css").symlink_to("../outside.css")
    server = serve()
    saved = f"/{server.page_token}"
    assert ask(server, f"{saved}/pages/0")[1].count(b"<link") == 1
    assert ask(server, f"{saved}/assets/0") == (200, b"own {}")
    for path in ("assets/1", "assets/-1", "assets/unnamed.css", "assets/../../outside.css", "pages/9"):
        assert ask(server, f"{saved}/{path}")[0] == 404
    assert ask(server, f"/{server.token}/../server.py")[0] == 404

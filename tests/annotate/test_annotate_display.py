"""In Chromium: what a page holds can be seen and clicked, and so can the annotator's own parts."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
from annotate.driver import saved_labels


def test_a_page_that_hides_itself_opens_plain(site, serve, visit):
    body = '<div id="app"><h1>Oak</h1><p>A tall tree</p></div>'
    cover = "position: fixed; inset: 0; z-index: 9; background: white"
    hidden = [f"<style>#app {{ {css} }}</style>{body}" for css in ("display: none", "opacity: 0")]
    site({f"{n}.html": page for n, page in enumerate([*hidden, f'<p style="{cover}"></p>{body}', body])})
    me = visit(serve().url)
    for number, view in enumerate(["plain", "plain", "plain", "saved"]):
        me.open(number)
        assert (me.tab.input_value("#view"), me.tab.is_visible("#bare")) == (view, view == "plain")
        assert me.frame.locator("h1").is_visible()


def test_the_site_s_own_styles_are_fetched_on_request(site, serve, visit, web):
    web.pages["/site.css"] = "h1 { color: rgb(1, 2, 3) }"
    site({"1.html": f'<link rel="stylesheet" href="{web.url}/site.css"><h1>Oak</h1>'})
    me = visit(serve().url)
    assert (me.tab.input_value("#view"), web.asked) == ("plain", [])
    me.tab.select_option("#view", "remote")
    me.wait_for_page()
    assert me.frame.locator("h1").evaluate("h1 => getComputedStyle(h1).color") == "rgb(1, 2, 3)"
    me.label("Oak", "name")
    assert me.table() == [["Oak"]]


def test_empty_elements_lazy_images_and_shadow_roots_can_be_labelled(site, serve, visit):
    page = """<h1>{0}</h1><p><a class="map" href="/map/{0}"></a>
    <span class="rank" title="{1} of 5"></span></p>
    <img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" data-src="/photos/{0}.jpg" width="60" height="60">
    <x-price><template shadowrootmode="open"><style>b {{ color: rgb(1, 2, 3) }}</style>
    <b>£{1}.50</b> <slot></slot></template>each</x-price><b id="outer">Buy</b>"""
    site({"1.html": page.format("Oak", 4), "2.html": page.format("Elm", 2)})
    me = visit(serve().url)
    colours = me.frame.locator("b").evaluate_all("all => all.map((b) => getComputedStyle(b).color)")
    assert sorted(colours) == ["rgb(0, 0, 0)", "rgb(1, 2, 3)"]
    for selector, name in ((".map", "map"), (".rank", "rank"), ("img", "photo"), ("x-price b", "price")):
        box = me.frame.locator(selector).bounding_box()
        me.tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        me.name(name)
    assert me.lit("label3") == ["£4.50"]
    assert list(me.download()[1].values()) == [
        "pages/2.html",
        "/map/Elm",
        "2 of 5",
        "/photos/Elm.jpg",
        "£2.50",
    ]


def test_many_fields_hide_neither_warnings_nor_columns(site, serve, visit):
    cells = "".join(f'<span class="c{number}">value {number}</span>' for number in range(39))
    site({f"{number}.html": f"<ul>{f'<li>{cells}</li>' * 3}</ul>" for number in range(2)})
    fields = "".join(f"  f{number}: {{left: '<span class=\"c{number}\">'}}\n" for number in range(39))
    Path("found.yaml").write_text(f"format: 1\nrecord: {{open: <li>}}\nfields:\n{fields}  lost: {{}}\n")
    me = visit(serve(start=Path("found.yaml")).url)
    me.wait_for_learning()
    in_sight = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
      const { x, y, width, height } = each.getBoundingClientRect();
      return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }).map((each) => each.textContent)"""
    assert "lost: it has no rule" in me.tab.evaluate(in_sight, "#problems li")[0]
    assert len(me.tab.evaluate(in_sight, "#rows .named")) >= 8
    assert len(me.tab.evaluate(in_sight, "#others .named")) >= 8


def test_in_a_text_the_arrows_go_by_lines(site, serve, visit):
    site({"1.txt": "Oak is tall\nElm is wide\nYew is old"})
    me = visit(serve().url)
    picked = []
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp"):
        me.keys(key)
        picked += me.lit("picked")
    assert picked == ["Oak", "Elm", "is", "is", "is"]


def test_the_labels_of_a_deleted_page_are_kept(site, serve, visit):
    site({"1.html": "<h1>Oak</h1>", "2.html": "<h1>Elm</h1>"})
    lines = [
        {"page": f"pages/{n}.html", "records": [{"name": name}]} for n, name in enumerate(["Ash", "Oak"])
    ]
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    me = visit(serve().url)
    me.rename("name", "tree")
    assert [row["tree"] for row in me.download()] == ["Oak", "Elm"]
    assert "pages/0.html cannot be read" in me.text("#problems")
    assert saved_labels()[0] == {"page": "pages/0.html", "records": [{"tree": "Ash"}]}


def test_excel_and_sqlite_keep_a_phone_number_as_it_is(site, serve, visit):
    site({"1.html": "<h1>Bar Roma</h1><p>+39 06 555 0142</p>"})
    me = visit(serve().url)
    me.label("+39", "phone")
    assert me.download()[0]["phone"] == "'+39 06 555 0142"
    assert "Excel and SQLite files keep them" in me.message()
    me.tab.select_option("#format", "xlsx")
    with me.downloaded().open("rb") as file:
        assert openpyxl.load_workbook(file).active["B2"].value == "+39 06 555 0142"
    me.tab.select_option("#format", "sqlite")
    with closing(sqlite3.connect(me.downloaded())) as database:
        assert database.execute("select phone from labels").fetchall() == [("+39 06 555 0142",)]

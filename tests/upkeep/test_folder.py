"""`extract` with a folder of wrappers."""

import csv
import io
import pickle
import sqlite3
from contextlib import closing

import pytest
from upkeep.upkeep_sites import batch, cards, run, saved, tea, written

import wrapind
from wrapind.pages.page import Page

PLAIN = "fields: {name: {left: <h1>}, price: {left: <b>}}"
CARDS = """record: {open: '<article class="card">'}
fields: {Name: {left: <h3>}, origin: {left: <em>, many: true}}"""


def page(number, shop="", host="", body="<h1>{name}</h1><b>{price}</b>"):
    head = f"<title>Tea {number}{shop and ' | ' + shop}</title>"
    head += f'<link rel="canonical" href="https://www.{host}/{number}">' * bool(host)
    return Page(head + body.format(**tea(number)), f"{shop or host}{number}.html")


@pytest.fixture
def add(tmp_path):
    (tmp_path / "shops").mkdir()

    def add(name, rules, pages=()):
        wrapper = written(tmp_path, rules)
        (wrapind.remember(wrapper, pages) if pages else wrapper).save(tmp_path / "shops" / f"{name}.yaml")
        return tmp_path / "shops"

    return add


def test_sites_with_the_same_markup_are_told_apart_by_host_or_name(add):
    add("one", PLAIN, [page(n, host="one.example") for n in range(3)])
    add("two", PLAIN, [page(n, host="two.example") for n in range(3)])
    shops = wrapind.load_folder(
        add("three", PLAIN, [page(n, "Third Shop", "three.example") for n in range(3)])
    )
    shops = pickle.loads(pickle.dumps(shops))
    pages = [page(9, host="two.example"), page(9, "Third Shop"), page(9, host="m.one.example")]
    assert [shops.extract(each)[0]["_wrapper"] for each in pages] == ["two", "three", "one"]
    assert "nor is any for four.example" in shops.examine(page(9, host="four.example")).misfit
    assert "fit it equally well" in shops.examine(page(9)).notes[0]


def test_wrappers_without_a_profile_go_by_what_they_find(add):
    add("plain", PLAIN)
    shops = wrapind.load_folder(add("marked", "fields: {name: {left: '<h1 id=\"n\">'}, price: {left: <b>}}"))
    marked = page(1, body='<h1 id="n">{name}</h1><b>{price}</b>')
    assert [shops.extract(each)[0]["_wrapper"] for each in (marked, page(2), marked)] == [
        "marked",
        "plain",
        "marked",
    ]
    assert shops.examine(page(3, body="<h1>Not found</h1>")).misfit == "none of the wrappers fits it"


def test_one_table_with_every_field(add, tmp_path):
    add("a", "fields: {name: {left: <h1>}, origin: {left: <i>}}")
    shops = add("b", CARDS)
    single = page(1, body="<h1>{name}</h1><i>{origin}</i>")
    pages = saved(tmp_path / "pages", [single, Page(cards(batch(0)), "2.html"), Page("<p>Hello", "3.html")])
    result = run("extract", shops, pages, status=3)
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert list(rows[0]) == ["_page", "_wrapper", "name", "origin"]
    assert [(row["_wrapper"], row["name"]) for row in rows[:2]] == [
        ("a", tea(1)["name"]),
        ("b", tea(0)["name"]),
    ]
    assert rows[0]["origin"] == f'["{tea(1)["origin"]}"]' and len(rows) == 9
    assert "3.html" in result.stderr
    run("extract", shops, pages, "-o", tmp_path / "all.db", "-j", 2, "--encoding", "utf-8", status=3)
    with closing(sqlite3.connect(tmp_path / "all.db")) as database:
        counts = database.execute("SELECT _wrapper, count(*) FROM shops GROUP BY 1").fetchall()
    assert counts == [("a", 1), ("b", 8)]


def test_the_wrapper_whose_site_has_changed_is_named(add, tmp_path):
    add("one", PLAIN, [page(n, "One") for n in range(12)])
    shops = add("two", PLAIN, [page(n, "Two") for n in range(12)])
    pages = [each for n in range(12) for each in (page(n, "One"), page(n, "Two", body="<h1>{name}</h1>"))]
    shown = run("extract", shops, saved(tmp_path / "pages", pages), status=3).stderr
    assert "two.yaml" in shown and "one.yaml" not in shown


def test_what_cannot_share_a_table(add, tmp_path):
    assert "holds no wrapper" in run("extract", tmp_path / "shops", tmp_path, status=1).stderr
    add("a", PLAIN)
    with pytest.raises(wrapind.WrapindError, match=r"type text in .*a\.yaml and the type price in .*b\.yaml"):
        wrapind.load_folder(add("b", "fields: {price: {left: <b>, type: price}}"))

"""The examples in the docs, as they are printed, with the real libraries."""

import json
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

DOCS = Path(__file__).parents[2] / "docs"
RECIPES = (DOCS / "recipes.md").read_text("utf-8")
TEAS = [
    {"name": "Thé vert", "grams": 100, "tags": ["green", "loose"]},
    {"name": "Mint", "grams": 50, "tags": ["green"]},
    {"name": "Assam", "grams": 250, "tags": ["loose"]},
]


def examples(language, heading="# Recipes"):
    section = RECIPES.partition(f"{heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.S)


def detail_page(tea):
    tags = "".join(f"<i class=tag>{tag}</i>" for tag in tea["tags"])
    return f"<html><h1>{tea['name']}</h1><p>Grams: <b>{tea['grams']}</b></p>{tags}</html>"


@pytest.fixture(autouse=True)
def wrappers(shop):
    for name, text in zip(["list.yaml", "detail.yaml"], examples("yaml"), strict=True):
        Path(name).write_text(text, "utf-8")


@pytest.fixture
def served(site):
    """Two list pages that share a tea, and detail pages whose encoding only their header tells."""

    def listing(*numbers):
        return "".join(f"<li class=tea><a href='tea/{n}'>{TEAS[n]['name']}</a></li>" for n in numbers)

    utf8, legacy = ({"Content-Type": f"text/html; charset={name}"} for name in ("utf-8", "macintosh"))
    site.pages = {
        "/teas": (200, utf8, f"<ul>{listing(0, 1)}</ul><a rel=next href='?page=2'>more</a>"),
        "/teas?page=2": (200, utf8, f"<ul>{listing(1, 2)}</ul>"),
        **{f"/tea/{n}": (200, legacy, detail_page(tea).encode("mac_roman")) for n, tea in enumerate(TEAS)},
    }
    return lambda example: example.replace("https://example.com", site.url)


def test_from_a_list_to_its_detail_pages(served, site, extract):
    for line in served(examples("sh", "## From a list to its detail pages")[0]).splitlines():
        _, _, wrapper, *words = shlex.split(line)
        extract(*words, "--delay", 0, wrapper=wrapper)
    joined = pd.read_csv("list.csv").merge(pd.read_csv("details.csv"), left_on="link", right_on="_page")
    assert list(joined["name_x"]) == list(joined["name_y"]) == ["Thé vert", "Mint", "Mint", "Assam"]
    assert list(joined["grams"]) == [100, 50, 50, 250]
    assert len(site.asked("/tea/1")) == 1


def test_a_scrapy_spider(served, spawn):
    Path("spider.py").write_text(served(examples("python", "## Scrapy")[0]), "utf-8")
    run = spawn("scrapy", "runspider", "spider.py", "-O", "teas.jsonl", "-s", "TELNETCONSOLE_ENABLED=0")
    log = run.communicate(timeout=120)[1].decode()
    items = [json.loads(line) for line in Path("teas.jsonl").read_text("utf-8").splitlines()]
    assert sorted(items, key=str) == sorted(TEAS, key=str), log


def test_pandas():
    Path("pages").mkdir()
    for number, tea in enumerate(TEAS):
        Path(f"pages/{number}.html").write_text("<meta charset=utf-8>" + detail_page(tea), "utf-8")
    few, many = {}, {}
    for example, names in zip(examples("python", "## pandas"), (few, many), strict=True):
        exec(example, names)
        teas = names["teas"].assign(tags=names["teas"]["tags"].map(list))
        assert teas[["name", "grams", "tags"]].to_dict("records") == TEAS
    assert few["by_tag"].to_dict() == {"green": 150, "loose": 350}
    assert many["teas"]["grams"].dtype == "int64"


def test_the_examples_on_inputs_and_outputs(shop, capsys):
    manual = (DOCS / "inputs-and-outputs.md").read_text("utf-8")
    shop.wrapper("name: {left: '<h1>'}, tags: {left: '<i>', many: true}", record="")
    Path("pages").mkdir()
    Path("pages/mint.html").write_text(detail_page(TEAS[1]))
    exec(re.findall(r"```python\n(.*?)```", manual, re.S)[0], {})
    assert capsys.readouterr().out == "1 1 True\ncrawl.warc.gz there is no such file\n"
    with closing(sqlite3.connect("shop.db")) as database:
        assert database.execute(re.findall(r"```sql\n(.*?)```", manual, re.S)[0]).fetchall() == [("Mint",)]

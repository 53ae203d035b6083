"""Child records in each output, and back from it as labels."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from openpyxl import load_workbook

import wrapind

JOIN = """SELECT title, seller, size, stock FROM tea
    JOIN tea_offers o ON o._parent = tea._id JOIN tea_offers_sizes s ON s._parent = o._id
    ORDER BY o._row, s._row"""


def sql(statement):
    with closing(sqlite3.connect("tea.db")) as database, database:
        return database.execute(statement).fetchall()


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def extract(tea, command):
    return lambda *words, status=0: command("extract", "tea.yaml", "1.html", "2.html", *words, status=status)


def test_sqlite_has_a_table_for_each_list(extract):
    extract("-o", "tea.db")
    assert sql(JOIN) == [
        ("Sencha", "Leaf", "S", 3),
        ("Sencha", "Leaf", "L", None),
        ("Sencha", "Kettle", "M", 1200),
    ]
    assert sql("SELECT _row, key, value FROM tea_details") == [(1, "Origin", "Japan"), (2, "Weight", "100 g")]
    assert sql('SELECT "table", "to" FROM pragma_foreign_key_list(\'tea_offers\')') == [("tea", "_id")]
    assert sql("PRAGMA foreign_key_check") == []


@pytest.mark.parametrize("key", [(), ("--key", "title")])
def test_a_later_run_replaces_the_children_and_keeps_what_was_entered(extract, key):
    extract("-o", "tea.db", *key)
    sql("ALTER TABLE tea_offers ADD COLUMN note")
    sql("UPDATE tea_offers SET note = 'about ' || seller")
    sql("VACUUM")
    edit("1.html", "<h3>Leaf", "<h3>Bud")
    edit("1.html", "<div class=offer><h3>Pot</h3></div>", "")
    edit("1.html", "1,200", "many")
    assert "beside 2 child records" in extract("-o", "tea.db", *key, status=3).output
    assert sql("SELECT _row, seller, note FROM tea_offers ORDER BY _row") == [
        (1, "Bud", None),
        (2, "Kettle", "about Kettle"),
    ]
    assert sql("SELECT size, stock, stock_text FROM tea_offers_sizes ORDER BY size") == [
        ("L", None, None),
        ("M", None, "many"),
        ("S", 3, None),
    ]
    assert len(sql("SELECT * FROM tea_history WHERE old LIKE '%about Leaf%' OR old LIKE '%about Pot%'")) == 2
    assert sql("PRAGMA foreign_key_check") == []
    before = sql("SELECT * FROM tea_offers_sizes")
    extract("-o", "tea.db", *key, status=3)
    assert sql("SELECT * FROM tea_offers_sizes") == before


def test_children_go_with_their_parent(extract, command):
    extract("-o", "tea.db")
    sql("DELETE FROM tea WHERE title = 'Sencha'")
    command("extract", "tea.yaml", "2.html", "-o", "tea.db")
    assert sql("SELECT * FROM tea_offers") == sql("SELECT * FROM tea_offers_sizes") == []


def test_each_appended_run_has_its_own_children(extract):
    for _ in range(2):
        extract("-o", "tea.db", "--append")
    assert sql("SELECT count(*) FROM tea_offers GROUP BY _parent") == [(3,), (3,)]


def test_a_child_table_follows_its_wrapper_and_comes_back_if_dropped(extract, command):
    extract("-o", "tea.db")
    edit("tea.yaml", "      seller:", "      first: {left: <i>}\n      seller:")
    extract("-o", "tea.db")
    assert sql("SELECT _id, first FROM tea_offers") == [(1, "S"), (2, None), (3, "M")]
    joined = sql(JOIN)
    sql("DROP TABLE tea_offers")
    command("extract", "tea.yaml", "2.html", "-o", "tea.db")
    assert sql(JOIN) == joined
    assert len(sql("SELECT * FROM tea_offers_sizes")) == 3
    edit("tea.yaml", "      first: {left: <i>}\n", "")
    with pytest.raises(wrapind.WrapindError, match="'tea_offers' has a column 'first'"):
        wrapind.extract_to(wrapind.load("tea.yaml"), "1.html", "tea.db")


def test_a_table_that_is_in_the_way_is_left_alone(tea):
    sql("CREATE TABLE tea_offers (mine)")
    with pytest.raises(wrapind.WrapindError, match="'tea_offers' has the name"):
        wrapind.extract_to(tea, "1.html", "tea.db")
    assert sql("SELECT name FROM sqlite_master") == [("tea_offers",)]


def test_parquet_nests_with_types(extract):
    parquet = pytest.importorskip("pyarrow.parquet")
    edit("1.html", "1,200", "many")
    extract("-o", "tea.parquet", status=3)
    first, second = parquet.read_table("tea.parquet").to_pylist()
    assert first["details"] == [("Origin", "Japan"), ("Weight", "100 g")]
    assert first["offers"][0]["sizes"][0] == {"size": "S", "stock": 3, "stock_text": None}
    assert first["offers"][2]["sizes"] == [{"size": "M", "stock": None, "stock_text": "many"}]
    assert (second["details"], second["offers"]) == (None, None)


def test_a_workbook_has_a_sheet_for_each_list(extract):
    for _ in range(2):  # the second run knows the workbook for its own
        extract("-o", "tea.xlsx")
    sheets = {sheet.title: list(sheet.values) for sheet in load_workbook("tea.xlsx")}
    assert list(sheets) == ["rows", "details", "offers", "offers.sizes"]
    assert sheets["rows"] == [("_page", "_row", "title"), ("1.html", 1, "Sencha"), ("2.html", 1, "Assam")]
    assert sheets["offers.sizes"][0][:4] == ("_page", "_row", "offers._row", "offers.sizes._row")
    assert sheets["offers.sizes"][-1] == ("1.html", 1, 3, 1, "M", 1200)


def test_rows_writes_each_child_with_its_parents_fields(extract):
    assert "3 rows from 2 pages" in extract("--rows", "offers.sizes", "-o", "tea.csv").output
    *_, last = csv.DictReader(Path("tea.csv").read_text("utf-8-sig").splitlines())
    assert (last["title"], last["offers.seller"], last["offers.sizes.stock"]) == ("Sencha", "Kettle", "1200")
    assert json.loads(last["details"])["Origin"] == "Japan"


def test_rows_names_the_lists_that_there_are(tea):
    with pytest.raises(wrapind.WrapindError, match="it has details, offers, offers"):
        wrapind.extract_to(tea, "1.html", "tea.csv", wrapind.RunOptions(rows="title"))


@pytest.mark.parametrize(
    "words", ["out.jsonl", "out.csv", "out.xlsx", "out.csv --rows offers", "out.xlsx --rows offers"]
)
def test_every_output_is_labels(tea, extract, words):
    extract("-o", *words.split())
    evaluation = wrapind.evaluate(tea, words.split()[0])
    assert evaluation.misses == []
    right = {path: score.right for path, score in evaluation.children.items()}
    assert right == {"details": 2, "offers": 3, "offers.sizes": 3}


def test_a_correction_in_a_sheet_reaches_its_child(tea, extract):
    extract("-o", "out.xlsx")
    workbook = load_workbook("out.xlsx")
    workbook["offers.sizes"]["E4"] = "XL"
    workbook.save("out.xlsx")
    (miss,) = wrapind.evaluate(tea, "out.xlsx").misses
    assert (miss.place, miss.expected.text) == ("1.html, offers 3, sizes 1", "XL")


def test_the_report_shows_each_child_in_its_parent(extract):
    from lxml import html

    extract("-o", "tea.html")
    report = html.parse("tea.html")
    fills = {row[0].text: row[2].text_content().strip() for row in report.xpath("(//table)[1]/tbody/tr")}
    assert (fills["offers"], fills["offers.seller"], fills["offers.sizes.stock"]) == ("50%", "100%", "66.6%")
    assert report.xpath("//td//td//td//mark/text()") == ["S", "3", "L", "M", "1,200"]


def test_a_parents_rows_must_agree(tea, extract):
    extract("--rows", "offers", "-o", "out.csv")
    edit("out.csv", "_row", "_ROW")
    assert wrapind.evaluate(tea, "out.csv").misses == []
    Path("out.csv").write_text("Bancha".join(Path("out.csv").read_text("utf-8").rsplit("Sencha", 1)), "utf-8")
    with pytest.raises(wrapind.WrapindError, match="line 4: title is not as in the record's rows above"):
        wrapind.evaluate(tea, "out.csv")

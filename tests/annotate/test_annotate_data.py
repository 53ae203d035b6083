"""In Chromium: an edit changes what it is about, and nothing else."""

import json
from pathlib import Path

from annotate.driver import as_csv, saved_labels
from msgspec.structs import replace

import wrapind

FOUND = """format: 1
record: {open: '<li class="product">'}
fields:
  heading: {left: '<h2>'}
  price: {left: '<span class="price">', type: price}
  unit: {left: '<small>'}
  picture: {left: '<img>', attribute: src}
  badge: {left: '<span class="sale">'}
  back: {left: '<a rel="prev">', level: page}
"""
FLATS = [
    ("Mill Lane", 450),
    ("Castle Street", 720),
    ("Park Road", 610),
    ("Abbey Walk", 395),
    ("Dock Row", 540),
    ("Ferry Road", 830),
]


def flat(street, rent, *fields):
    text = f"To let: a flat in {street}, at {rent} a month. No pets."
    values = {"street": street, "rent": str(rent)}
    starts = {name: text.index(values[name]) for name in fields}
    return {"text": text, "spans": [[at, at + len(values[name]), name] for name, at in starts.items()]}


def test_deleting_and_renaming_leave_the_other_rules_as_they_are(site, command, visit):
    truth = site("shop")
    Path("pages/0.html").write_text("<title>503 Service Unavailable</title><h1>Come back soon</h1>")
    Path("found.yaml").write_text(FOUND)
    found = wrapind.load("found.yaml").spec
    process, url = command("--wrapper", "found.yaml")
    me = visit(url)
    assert me.table() == []
    for name in ("heading", "price", "badge"):
        me.hit(f"Tick {name}")
    me.press("Keep only 3")
    me.rename("heading", "title")
    me.rename("price", "cost")
    me.save()
    kept = {"title": found.fields["heading"], "cost": found.fields["price"], "badge": found.fields["badge"]}
    assert wrapind.load("labels.yaml").spec == replace(found, fields=kept)
    assert saved_labels() == []

    process.kill()
    me = visit(command("--wrapper", "found.yaml")[1] + "#2")
    assert me.table(".guess")[1] == ["Smoky Lapsang", "£5.20 → 5.2", "Save 20%"]
    me.label("Japan", "origin")
    assert [(r["title"], float(r["cost"]), r["origin"]) for r in me.download()] == [
        (row["title"], float(row["price"][1:]), row["origin"]) for row in truth
    ]
    assert me.table(".label")[0] == ["", "", "", "Japan"]
    me.tab.once("dialog", lambda dialog: dialog.accept())
    me.save()
    saved = wrapind.load("labels.yaml").spec
    assert ({name: saved.fields[name] for name in kept}, saved.record) == (kept, found.record)
    assert Path("found.yaml").read_text() == FOUND


def test_a_text_model_outlives_a_rename(site, serve, visit):
    site({f"{number}.txt": flat(*each)["text"] for number, each in enumerate(FLATS[4:])})
    wrapind.induce([flat(*each, "street", "rent") for each in FLATS[:4]], method="crf").save("flats.yaml")
    me = visit(serve(start=Path("flats.yaml")).url)
    me.rename("rent", "price")
    me.press("Delete street")
    (weights,) = wrapind.load("flats.yaml").spec.weights
    assert f"Its model is in {weights}" in me.save()
    assert not me.text("#problems")
    saved = wrapind.load("labels.yaml")
    assert saved.spec.weights == (weights,)
    assert saved.extract(Path("pages/1.txt")) == [{"price": "830"}]


def test_a_value_joins_the_record_that_it_stands_in(site, serve, visit):
    truth = site("shop")
    me = visit(serve().url)
    me.label("Morning Sencha", "title")
    me.label("£4.50", "price")
    me.label("Save 20%", "sale")
    me.label("Smoky Lapsang", "title", "New record")
    assert me.table(".label")[:2] == [["Morning Sencha", "£4.50", ""], ["Smoky Lapsang", "", "Save 20%"]]
    assert me.download() == as_csv({k: row[k] for k in ("_page", "title", "price", "sale")} for row in truth)


def test_in_a_text_only_what_was_clicked_is_a_label(site, serve, visit):
    site({f"{number}.txt": flat(*each)["text"] for number, each in enumerate(FLATS[3:])})
    lines = [{"id": street, **flat(street, rent, "street", "rent")} for street, rent in FLATS[:3]]
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    me = visit(serve().url)
    me.wait_for_learning()
    assert me.table(".guess") == [["Abbey Walk", "395"]]
    me.press("Strike 395")
    assert (saved_labels()[-1]["spans"], me.table(".guess")[0][0]) == ([], "Abbey Walk")
    me.press("Undo")

    me.drag("pets")
    me.name("banned")
    me.wait_for_learning()
    assert (me.table(".label"), me.table(".guess")) == ([["", "", "pets"]], [["Abbey Walk", "395", ""]])
    assert [line["unknown"] for line in saved_labels()[:3]] == [["banned"]] * 3
    assert [row["banned"] for row in me.download()] == ["pets"] * 6


def test_slips_of_the_hand_can_be_taken_back(site, serve, visit):
    truth = site("shop")
    me = visit(serve().url)
    me.label("Morning Sencha", "title")
    me.click("Smoky Lapsang")
    assert me.text("#chooser .likely .usual") == "New record"
    me.choose("link")
    assert me.tab.locator("#chooser .likely").count() == 0
    me.keys("Enter", "Enter", "Escape")
    assert me.table() == [["Morning Sencha"]]

    me.label("Smoky Lapsang", "title", "New record")
    me.label("Japan", "origin")
    me.label("grassy", "origin", "Add")
    me.wait_for_learning()
    assert "list" in me.text("#fields li:last-child .opener")
    me.press("Strike grassy")
    assert [row["origin"] for row in me.download()] == [row["origin"] for row in truth]

    me.open(2)
    me.press("This page has no records")
    others = [row["title"] for row in me.download() if row["_page"] != "pages/3.html"]
    assert others == [row["title"] for row in truth if row["_page"] != "pages/3.html"]


def test_the_page_in_doubt_says_so(site, serve, visit):
    site("shop")
    Path("pages/7.html").write_text("<title>503 Service Unavailable</title><h1>Come back soon</h1>")
    me = visit(serve().url)
    me.label("Morning Sencha", "title")
    me.label("Smoky Lapsang", "title", "New record")
    me.accept()
    me.keys("n")
    me.wait_for_page(6)
    assert me.text("#why").startswith("This page is in doubt")
    me.press("This page has no records")
    me.wait_for_learning()
    assert "in doubt" not in me.text("#why")


def test_what_the_wrapper_gives_against_the_labels_is_shown(site, serve, visit):
    site({f"{number}.html": "<h1>Oak</h1><p>tall</p>" + " " * number for number in range(3)})
    me = visit(serve().url)
    me.label("Oak", "name")
    me.label("tall", "shape")
    me.open(1)
    me.wait_for_learning()
    me.label("tall", "name", "Replace")
    me.wait_for_learning()
    given = me.download()
    shown = [me.table(":is(.label, .guess, .wrong)")[0]]
    missed = me.table(".missed")[0]
    me.open(0)
    shown.insert(0, me.table(":is(.label, .guess, .wrong)")[0])
    assert shown == [[row["name"], row["shape"]] for row in given[:2]]
    assert any(missed + me.table(".missed")[0])
    assert "name: " in me.text("#problems")

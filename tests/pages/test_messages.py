"""The slips that a new user makes get a cause and a remedy, and `induce` says and tidies what it wrote."""

import shutil
from pathlib import Path

import pytest

import wrapind
from wrapind.running.outputs import _FORMATS

LABELS = "page,title,price\npages/1.html,Morning Sencha,£4.50\n,Smoky Lapsang,£5.20\n"
TITLES = ["--example=title=Morning Sencha", "--example=title=Smoky Lapsang"]
PRICES = ["--example=price=£4.50", "--example=price=£5.20"]


@pytest.fixture
def shop(command, root):
    shutil.copytree(root / "fixtures/shop/pages", "pages")
    shutil.copy(root / "rules/oclr.yaml", "shop.yaml")
    Path("labels.csv").write_text(LABELS, "utf-8")
    return command


def weights_files():
    return {path.name for path in Path().glob("weights-*")}


def test_examples_may_be_grouped_by_field(shop):
    shop("induce", "pages/1.html", *TITLES, *PRICES, "-o", "grouped.yaml")
    in_turn = [word for pair in zip(TITLES, PRICES) for word in pair]
    shop("induce", "pages/1.html", *in_turn, "-o", "in_turn.yaml")
    assert Path("grouped.yaml").read_bytes() == Path("in_turn.yaml").read_bytes()
    rows = wrapind.load("grouped.yaml").extract(Path("pages/1.html"))
    assert rows[1] == {"title": "Smoky Lapsang", "price": "£5.20"}


def test_an_empty_example_keeps_grouped_fields_in_step(shop):
    sales = ["--example=sale=", "--example=sale=Save 20%"]
    shop("induce", "pages/1.html", *TITLES, *sales, "-o", "w.yaml")
    rows = wrapind.load("w.yaml").extract(Path("pages/1.html"))
    assert [row["sale"] for row in rows[:2]] == [None, "Save 20%"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["induce", "pages", "labels.csv"], "labels come first: wrapind induce labels.csv pages"),
        (["induce", "pages/1.html", "pages/2.html", "labels.csv"], "labels come first"),
        (["induce", "pages"], "folder of pages, not labels; name a labels file before it"),
        (["induce", "pages", *TITLES], "is a folder. Name the page that shows the examples first"),
        (["induce", "pages/1.html", *TITLES, PRICES[0]], "2 of title, 1 of price"),
    ],
)
def test_a_slip_in_the_arguments_of_induce(shop, words, said):
    assert said in shop(*words, "-o", "w.yaml", status=1).stderr
    assert not Path("w.yaml").exists()


@pytest.mark.parametrize("command_name", ["extract", "check", "evaluate"])
@pytest.mark.parametrize("first", ["pages", "pages/1.html", "labels.csv"])
def test_the_wrapper_comes_first(shop, command_name, first):
    assert "The wrapper comes first" in shop(command_name, first, "shop.yaml", status=1).stderr


@pytest.mark.parametrize("suffix", [*_FORMATS, ".CSV"])
def test_a_wrapper_is_not_written_under_a_name_for_rows(shop, suffix):
    said = shop("induce", "labels.csv", "-o", f"rows{suffix}", status=1).stderr
    assert ".yaml" in said and "wrapind extract" in said
    assert not Path(f"rows{suffix}").exists()


def test_a_missing_page_says_where_it_was_looked_for(shop):
    Path("work").mkdir()
    Path("work/labels.csv").write_text(LABELS, "utf-8")
    said = shop("induce", "work/labels.csv", "-o", "w.yaml", status=1).stderr
    assert f"Looked for {Path('work/pages/1.html').resolve()}" in said


@pytest.mark.parametrize("cell", ["black, smoky, strong", "black;smoky;strong", "Black | Smoky | Strong"])
def test_a_list_typed_with_separators(learn, cell):
    html = "<h1>Lapsang</h1><p>black / smoky / strong</p>"
    problems = learn([(html, [{"title": "Lapsang", "tags": cell}])]).report.problems
    assert 'json array: ["black", "smoky", "strong"]' in problems[0].lower()


def test_a_list_is_not_suggested_when_a_part_is_missing(learn):
    html = "<h1>Lapsang</h1><p>black, smoky</p>"
    problems = learn([(html, [{"title": "Lapsang", "tags": "black, sweet"}])]).report.problems
    assert "nearest text is 'black, smoky'" in problems[0]


@pytest.mark.parametrize("mark", ".,")
def test_a_price_with_raised_cents_needs_no_message(learn, mark):
    teas = [("Assam", 261, 99), ("Sencha", 360, 50), ("Oolong", 78, 25)]
    html = "".join(f"<div><h3>{t}</h3><p>$<span>{d}</span><sup>{c}</sup></p></div>" for t, d, c in teas)
    records = [{"title": t, "price": f"${d}{mark}{c}"} for t, d, c in teas]
    wrapper = learn([(html, records[:2])], complete=False)
    assert not wrapper.report.problems and wrapper.extract(html) == records


@pytest.mark.parametrize("line", ["pattern: {Number}", "pattern: [0-9]", "right: {x}", "pattern: {Number} g"])
def test_a_text_that_needs_quotes(written, line):
    with pytest.raises(wrapind.WrapindError, match="quotes around"):
        written(f"fields:\n  size:\n    left: <p>\n    {line}\n")


def test_only_a_page_that_waits_for_a_script_may_need_javascript(root):
    wrapper = wrapind.load(root / "rules/oclr.yaml")
    assert "JavaScript" not in wrapper.examine(root / "fixtures/ferries/timetable.html").misfit
    frame = (
        "<nav>Home, our teas, teapots, gifts, about us, delivery and contact</nav><script src=a.js></script>"
    )
    assert "JavaScript" not in wrapper.examine(frame).misfit
    for hole in ('<div id="root"></div>', "<app-root></app-root>", "<p>Loading…</p>"):
        assert "JavaScript" in wrapper.examine(frame + hole).misfit


def test_induce_says_what_it_learned_and_wrote(shop):
    said = shop("induce", "labels.csv", "--method=boundary", "-o", "w.yaml").stderr
    [name] = weights_files()
    assert said.startswith("Learned a list of records (") and f"Wrote {name}" in said
    Path("one.html").write_text("<h1>Sencha</h1>")
    said = shop("induce", "one.html", "--example=title=Sencha", "-o", "one.yaml").stderr
    assert said.startswith("Learned one record a page (") and "weights" not in said


@pytest.mark.parametrize(("copy", "encoding"), [(None, None), ("b.yml", "utf-8"), ("w.yaml.bak", "utf-16")])
def test_relearning_removes_only_the_weights_that_it_leaves_unused(shop, copy, encoding):
    shop("induce", "labels.csv", "--method=boundary", "-o", "w.yaml")
    old = weights_files()
    shop("induce", "labels.csv", "--method=boundary", "-o", "w.yaml")
    assert weights_files() == old
    if copy:
        Path(copy).write_text(Path("w.yaml").read_text("utf-8"), encoding)
    stray = "weights-0123456789abcdef.npz"
    Path(stray).touch()
    shop("induce", "pages/1.html", *TITLES, "--method=boundary", "-o", "w.yaml")
    new = set(wrapind.load("w.yaml").spec.weights)
    assert old and new and not old & new
    assert weights_files() == new | {stray} | (old if copy else set())


def test_a_file_that_is_no_weights_is_never_removed(shop):
    Path("w.yaml").write_text("format: 1\nfields: {}\nweights: [labels.csv, pages/1.html]\n")
    shop("induce", "labels.csv", "-o", "w.yaml", "--overwrite")
    assert Path("labels.csv").exists() and Path("pages/1.html").exists()

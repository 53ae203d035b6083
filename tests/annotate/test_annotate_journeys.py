"""From the first click to the right rows, in Chromium, and the main journey in Firefox too."""

import json
from pathlib import Path

import pytest
from annotate.driver import Person, as_csv, saved_labels

import wrapind


@pytest.mark.parametrize("in_firefox", [False, True], ids=["chromium", "firefox"])
def test_a_list_site(site, command, visit, request, in_firefox):
    truth = site("shop")
    me = Person(request.getfixturevalue("firefox"), command()[1]) if in_firefox else visit(command()[1])
    me.label("Morning Sencha", "title")
    me.label("£4.50", "price")
    me.label("Smoky Lapsang", "title", "New record")
    me.wait_for_learning()
    assert me.lit("label0") == ["Morning Sencha", "Smoky Lapsang"]
    assert me.lit("guess0") == [row["title"] for row in truth[2:8]]
    assert "Malty Assam" in me.text("#others")

    me.label("Japan", "origin")
    me.click("Morning Sencha")
    me.choose("link")
    me.name("link")
    me.label("black", "tags")
    me.label("smoky", "tags", "Add")
    me.label("Save 20%", "sale")
    me.accept()
    assert me.download() == as_csv(truth)

    assert "wrapind extract labels.yaml pages -o rows.csv" in me.save()
    assert not me.errors
    for wrapper in (wrapind.load("labels.yaml"), wrapind.induce("labels.jsonl", Path("pages"))):
        assert [{"_page": "pages/6.html", **r} for r in wrapper.extract(Path("pages/6.html"))] == truth[-6:]


def test_a_detail_site(site, serve, visit):
    truth = site("recipes")
    me = visit(serve().url)
    assert me.frame.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert me.frame.locator("main").evaluate("main => getComputedStyle(main).display") == "grid"
    me.label("Crème Caramel", "title", nth=1)
    me.drag("70")
    me.name("minutes")
    me.label("Gluten-free", "diet")
    me.label("500 ml milk", "ingredients")
    me.label("4 eggs", "ingredients", "Add")
    me.frame.locator("img").click()
    me.wait_for_box()
    me.name("image")
    me.accept()
    me.open(1)
    me.wait_for_learning()
    assert me.table(".guess")[0][:3] == ["Lemon Chicken Traybake", "55", ""]
    me.accept()
    assert me.download() == as_csv(truth)


def test_by_keyboard_alone(site, serve, visit):
    truth = site("shop")
    me = visit(serve().url)

    def choose():
        me.keys("Enter")
        me.wait_for_box()

    me.find("morning sencha")
    choose()
    me.name("name")
    me.keys("ArrowDown", "ArrowLeft")
    choose()
    me.name("origin")
    me.keys("ArrowDown", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight")
    choose()
    me.name("amount")
    assert me.table() == [["Morning Sencha", "Japan", "4.50"]]
    me.keys("u")
    me.wait_for_answers()
    assert me.table() == [["Morning Sencha", "Japan"]]

    me.find("Smoky Lapsang")
    choose()
    me.keys("2", "Enter")
    assert me.tab.get_attribute(":focus", "aria-label") == "origin: New record"
    me.keys("Escape")
    me.find("Smoky Lapsang")
    choose()
    me.keys("Enter", "Enter")
    me.wait_for_answers()
    me.keys("f")
    me.name("title")
    me.wait_for_learning()
    me.keys("a")
    me.wait_for_answers()
    me.keys("]")
    me.wait_for_page(1)
    me.wait_for_learning()
    with me.tab.expect_download() as download:
        me.keys("d")
    lines = Path(download.value.path()).read_text("utf-8-sig").splitlines()
    assert lines == ["_page,title,origin", *(f"{r['_page']},{r['title']},{r['origin']}" for r in truth)]


def test_what_was_clicked_is_learned_though_its_text_stands_elsewhere(site, serve, visit):
    firms = [("Acme", "Acme"), ("Birch", "Cedar"), ("Dune", "Elm")]
    page = '<p>Made by <b class="maker">{}</b></p><p>Sold by <b class="seller">{}</b></p>'
    site({f"{number}.html": page.format(*pair) for number, pair in enumerate(firms)})
    me = visit(serve().url)
    me.label("Acme", "firm", nth=1)
    assert [row["firm"] for row in me.download()] == ["Acme", "Cedar", "Elm"]
    onlooker = visit(me.tab.url.replace("#1", "#2"))
    assert onlooker.table(".guess") == [["Cedar"]]
    me.label("Acme", "firm", "Replace")
    onlooker.wait_for("#message.notice:not([hidden])")
    assert "firm have changed" in onlooker.tab.inner_text("#message")
    assert [row["firm"] for row in me.download()] == ["Acme", "Birch", "Dune"]


def test_a_struck_row_is_learned_from(site, serve, visit):
    def page(*names):
        kinds = ["item paid" if name.startswith("Try") else "item" for name in names]
        return "<ul>" + "".join(f'<li class="{k}"><b>{n}</b></li>' for k, n in zip(kinds, names)) + "</ul>"

    site(
        {
            "1.html": page("Red oak", "Wych elm", "Grey ash", "Try gold", "Yew"),
            "2.html": page("Try silver", "Fir"),
        }
    )
    me = visit(serve().url)
    me.label("Red oak", "tree")
    me.label("Wych elm", "tree", "New record")
    me.wait_for_learning()
    assert ["Try gold"] in me.table()
    me.click("Try gold")
    me.press("Not a record")
    assert saved_labels()[0]["reject"][0]["value"] == "Try gold"
    assert [row["tree"] for row in me.download()] == ["Red oak", "Wych elm", "Grey ash", "Yew", "Fir"]


def test_next_page_is_the_one_that_suggest_names(site, serve, visit):
    usual = '<h1>{}</h1><p>Price: <b class="price">{}</b></p>'
    pages = {f"{number}.html": usual.format(f"Tea {number}", f"£{number}.50") for number in range(5)}
    site(pages | {"3.html": '<h1>Tea 3</h1><p>Now only <i class="offer">£3.10</i></p>'})
    me = visit(serve().url)
    me.label("Tea 0", "title")
    me.label("£0.50", "price")
    me.accept()
    me.tab.click("#next")
    me.wait_for_page(3)
    doubt = wrapind.suggest("labels.jsonl", Path("pages"))[0]
    assert doubt.pages[0] == "pages/3.html"
    assert doubt.reason in me.text("#why")
    me.label("£3.10", "price")
    me.accept()
    assert [row["price"] for row in me.download()] == ["£0.50", "£1.50", "£2.50", "£3.10", "£4.50"]


def test_plain_text_by_dragging(site, serve, visit):
    flats = [
        ("Mill Lane", 450),
        ("Castle Street", 720),
        ("Park Road", 610),
        ("Abbey Walk", 395),
        ("Dock Row", 540),
    ]
    texts = [f"🏠 To let:\r\na flat in {street}, at £{rent} a month. No pets." for street, rent in flats]
    site({f"{number}.txt": text for number, text in enumerate(texts)})
    me = visit(serve().url)
    for number, (street, rent) in enumerate(flats[:3]):
        if number:
            me.open(number)
        for field, value in (("street", street), ("rent", f"£{rent}")):
            me.drag(value)
            me.name(field)
        me.accept()
    first = saved_labels()[0]["spans"]
    assert [(texts[0][start:end], field) for start, end, field in first] == [
        ("Mill Lane", "street"),
        ("£450", "rent"),
    ]
    me.open(3)
    me.wait_for_learning()
    assert (me.lit("guess0"), me.lit("guess1")) == (["Abbey Walk"], ["£395"])
    assert [(row["street"], row["rent"]) for row in me.download()] == [(s, f"£{r}") for s, r in flats]


def test_places_hold_through_entities_encodings_and_broken_markup(site, serve, visit):
    source = (
        '<meta charset="windows-1252">\r\n<table><tr><td>é</td></tr>stray\r\n<tr><td>Caf&eacute; &amp; '
        "<b>crème</b> &#x1F375;<td>Ships in\r\n12 days</table>"
        '<script>var data = {"sku": "T-77"}</script>'
    )
    site({"1.html": source.encode("cp1252")})
    me = visit(serve().url)
    me.label("Caf", "name")
    me.label("stray", "loose")
    me.drag("12 days")
    me.name("wait")
    me.find("T-77")
    me.keys("Enter")
    me.wait_for_box()
    me.name("sku")
    (record,) = saved_labels()[0]["records"]
    assert {name: (label["value"], source[slice(*label["at"])]) for name, label in record.items()} == {
        "name": ("Café & crème 🍵", "Caf&eacute; &amp; <b>crème</b> &#x1F375;"),
        "loose": ("stray", "stray"),
        "wait": ("12 days", "12 days"),
        "sku": ("T-77", "T-77"),
    }


def test_of_several_hidden_places_the_learner_chooses(site, serve, visit):
    page = '<meta name="sku" content="{}"><h1>Tea</h1>'
    banner = '<a href="/offers?for=T-10">Offer</a>'
    site({f"{n}.html": page.format(f"T-{n}") + banner * (n == 10) for n in (10, 21, 32)})
    me = visit(serve().url)
    me.find("T-10")
    me.keys("Enter")
    me.wait_for_box()
    me.name("sku")
    assert [row["sku"] for row in me.download()] == ["T-10", "T-21", "T-32"]


def test_a_page_without_its_styles_opens_plain_at_its_data(site, serve, visit):
    menu = "".join(f"<p>Menu {number}</p>" for number in range(200))
    page = '<link rel="stylesheet" href="lost.css"><style>h1 {{display: none}}</style>{}<h1>{}</h1>{}'
    site({"1.html": page.format(menu, "Oak", menu), "2.html": page.format(menu, "Elm", menu)})
    me = visit(serve().url)
    assert me.tab.is_visible("#bare")
    assert 45 < me.frame.locator("h1").bounding_box()["y"] < 300


def test_typed_labels_are_taken_up(site, serve, visit):
    site("shop")
    typed = {"page": "pages/1.html", "records": [{"title": "Morning Sencha"}, {"title": "Smoky Lapsang"}]}
    Path("labels.jsonl").write_text(json.dumps(typed | {"note": "keep me"}))
    me = visit(serve().url)
    me.wait_for_learning()
    assert me.lit("label0") == ["Morning Sencha", "Smoky Lapsang"]
    me.accept()
    (line,) = saved_labels()
    assert (line["note"], line["complete"], len(line["records"])) == ("keep me", True, 8)

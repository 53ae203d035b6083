"""In Chromium, over a slow link: keys and clicks go where they were aimed."""

from pathlib import Path

import pytest
from annotate.driver import saved_labels

FOUND = """format: 1
record: {open: '<li class="product">'}
fields:
  heading: {left: '<h2>'}
  price: {left: '<span class="price">'}
  unit: {left: '<small>'}
  picture: {left: '<img>', attribute: src}
"""


@pytest.fixture
def me(site, serve, visit):
    site("shop")
    Path("found.yaml").write_text(FOUND)
    person = visit(serve(start=Path("found.yaml")).url)
    person.wait_for_learning()
    return person


def test_renaming_one_field_after_another_and_accepting(me):
    me.slow_down()
    me.hit("Rename heading")
    me.keys("Control+a")
    me.tab.keyboard.type("title")
    me.hit("Rename price")
    me.keys("Control+a")
    me.tab.keyboard.type("us")
    me.wait_for_answers()  # the first rename is drawn in the middle of this word
    me.tab.keyboard.type("ual dues")
    me.hit("Accept all 8 rows")
    me.wait_for_answers()
    assert me.fields() == ["title", "usual dues", "unit", "picture"]
    (line,) = saved_labels()
    assert (line["complete"], list(line["records"][0])) == (True, me.fields())


def test_typing_ahead_of_the_server(site, serve, visit):
    site("shop")
    me = visit(serve().url)
    me.slow_down()
    me.keys("/")
    me.enter("Morning Sencha")
    me.keys("Enter")
    me.enter("usual name")
    me.wait_for_answers()
    me.point("Japan")
    me.enter("land")
    me.point("£4.50")
    me.enter("2nd price")
    me.point("Smoky Lapsang")
    me.enter("1")
    me.keys("Enter")
    me.wait_for_answers()
    assert me.fields() == ["usual name", "land", "2nd price"]
    assert me.table(".label")[:2] == [["Morning Sencha", "Japan", "£4.50"], ["Smoky Lapsang", "", ""]]


def test_a_double_click_removes_one_thing(me):
    for name in ("Delete unit", "Strike row 2"):
        x, y = me.middle(name)
        me.tab.mouse.move(x, y)
        for count in (1, 2):
            me.tab.mouse.down(click_count=count)
            me.tab.mouse.up(click_count=count)
            me.wait_for_answers()
    assert me.fields() == ["heading", "price", "picture"]
    assert {each["value"] for each in saved_labels()[0]["reject"] if each["field"] == "heading"} == {
        "Smoky Lapsang"
    }


def test_quick_strikes_hit_the_rows_that_were_seen(me):
    me.tab.evaluate(
        "for (const n of [2, 3]) document.querySelector(`[aria-label='Strike row ${n}']`).click()"
    )
    me.wait_for_answers()
    struck = [each["value"] for each in saved_labels()[0]["reject"] if each["field"] == "heading"]
    assert struck == ["Smoky Lapsang", "Silver Needle"]


def test_nothing_unseen_is_accepted_or_saved(site, serve, visit):
    site("shop")
    me = visit(serve().url)
    me.label("Morning Sencha", "title")
    me.wait_for_learning()
    me.slow_down()
    me.click("Smoky Lapsang")
    me.keys("Enter", "Enter", "a")
    me.wait_for_answers()
    assert "new predictions have come" in me.message()
    assert "complete" not in saved_labels()[0]

    me.click("Japan")
    me.enter("origin")
    me.keys("s")
    me.wait_for_answers()
    assert me.message().startswith("Not saved")
    assert not Path("labels.yaml").exists()
    me.save()

    me.wait_for_learning()
    me.click("Silver Needle")
    me.hit("Right")
    me.keys("a")
    me.wait_for_answers()
    assert saved_labels()[0]["complete"]

    me.keys("Alt+]")
    me.wait_for_page(1)
    me.keys("Control+Alt+[")
    me.wait_for_page(0)

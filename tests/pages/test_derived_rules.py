"""Hand-written rules for values that do not stand on the page as one text."""

import pytest

from wrapind import WrapindError
from wrapind.rules.file import format_spec, parse_spec

ON, OFF, HALF = '<i class="on"></i>', '<i class="off"></i>', '<i class="half"></i>'
PARTS = "parts: [{left: <b>}, {left: <sup>}, {left: <u>}]"


@pytest.mark.parametrize(
    ("rule", "html", "value"),
    [
        ("left: <p>, count: <i class=on>", f"{ON}<p>{ON * 3}{OFF * 2}</p>{ON}", "3"),
        ("left: <p>, count: <i class=on>", f"<p>{OFF * 5}</p>", "0"),
        ("left: <p>, count: <i class=on>", ON, None),
        ("left: <p>, count: <i class=on>, half: <i class=half>", f"<p>{ON * 2}{HALF}{OFF}</p>", "2.5"),
        ("count: <i>, half: <i class=half>, without: <i class=off>", f"{ON}{HALF}{OFF}", "1.5"),
        ("left: <p>, count: ★", "<p>★&#9733;★☆☆</p>", "3"),
        ("left: <p>, count: <i>, many: true", f"<p>{ON}</p><p>{ON * 2}</p>", ["1", "2"]),
        ("count: <i>, visible: true", f"{ON}<i hidden></i><span hidden>{ON}</span>", "1"),
        ("has: <button>", "<button></button>", "yes"),
        ("has: <button>", "<!-- <button> -->", "no"),
        ("has: <button>, visible: true", "<p style='display:none'><button></button></p>", "no"),
        ("left: <p>, has: <button>", "<p>a</p><button></button>", "no"),
        ("has: Sold out, says: [gone, here]", "<p>sold  out</p>", "gone"),
        ("has: [<b>, <i>], says: [bold, italic, plain]", "<i>a</i><b>b</b>", "bold"),
        ("has: [<b>, <i>], says: [bold, italic, plain]", "<u>a</u>", "plain"),
        ("has: <b>, says: bold", "<u>a</u>", None),
        (f"{PARTS}, join: .", "<sup>95</sup><b>136</b>", "136.95"),
        (f"{PARTS}, join: [., ' ']", "<b>1</b><sup>5</sup><u>kg</u>", "1.5 kg"),
        (f"{PARTS}, join: [., ' ']", "<b>1</b><u>kg</u>", "1 kg"),
        (f"{PARTS}, join: .", "<sup>95</sup>", None),
        ("left: <li>, join: ', '", "<li>a<li><li>b<li>c", "a, b, c"),
        ("left: <li>, join: ''", "<li>a<li>b", "ab"),
        ("left: <p>, split: <*>, join: .", "<p><sup>$</sup>136<sup>95</sup></p>", "136.95"),
        ("left: <li>, join: ', '", "<p>a</p>", None),
        ("left: <p>, visible: true", "<p><span style='display: none'>01</span>1<b hidden>x</b></p>", "1"),
        ("left: <p>", "<p><span style='display: none'>01</span>1</p>", "011"),
        ("left: <p>, visible: true", "<p hidden>no</p><div hidden><p>no</p></div><p>a</p>", "a"),
        ("region: {head: <div>}, left: <p>, visible: true", "<div hidden><p>a</p></div>", "a"),
        (
            "left: <li>, also: <h3>, many: true",
            "<h3>A</h3><ul><li>a</ul><h3>B</h3><li>b",
            ["A", "a", "B", "b"],
        ),
        ("left: <li>, unless: <li class=head>, many: true", "<li class=head>A<li>a<li>b", ["a", "b"]),
        ("left: <li>, unless: <b>, many: true", "<li>a<li><b>B</b>:<li>b", ["a", "b"]),
        ("css: li, unless: <li class=head>", "<li class=head>A<li>a", "a"),
    ],
)
def test_a_rule(written, rule, html, value):
    wrapper = written(f"fields:\n  t: {{left: <h1>}}\n  x: {{{rule}}}")
    outcome = wrapper.examine(f"<h1>T</h1>{html}", spans=True)
    assert outcome.rows == [{"t": "T", "x": value}]
    values = [span.value for span in outcome.spans if span.field == "x"]
    assert values == (value if isinstance(value, list) else [value] if value else [])
    assert parse_spec(format_spec(wrapper.spec)) == wrapper.spec


def test_no_and_zero_make_no_row(written):
    wrapper = written("record: {open: <li>}\nfields: {t: {left: <b>}, n: {count: <i>}, h: {has: <u>}}")
    assert wrapper.extract("<li>Menu<li><b>Tea</b>") == [{"t": "Tea", "n": "0", "h": "no"}]


def test_ditto_takes_the_value_of_the_row_or_heading_above(written):
    wrapper = written("record: {open: <tr>}\nfields: {day: {left: <th>, ditto: true}, t: {left: <td>}}")
    html = "<table><tr><td>a<tr><th>Mon<td>b<tr><th><td>c<tr><th>〃<td>d<tr><th>Tue<tr><td>e</table>"
    assert [row["day"] for row in wrapper.extract(html)] == [None, "Mon", "Mon", "Mon", "Tue"]
    assert wrapper.extract("<table><tr><td>a</table>") == [{"day": None, "t": "a"}]


def test_hidden_records_are_left_out(written):
    wrapper = written("record: {open: <li>, visible: true}\nfields: {t: {left: <b>}}")
    html = "<ul><li hidden><b>no</b><li><b>a</b></ul><ul style='display:none'><li><b>no</b></ul>"
    assert wrapper.extract(html) == [{"t": "a"}]


def test_records_in_attributes(written):
    wrapper = written("record: {open: <form>, attribute: data-v, json: sizes}\nfields: {s: {json: name}}")
    html = (
        '<form data-v="{&quot;sizes&quot;:[{&quot;name&quot;:&quot;S&quot;},'
        '{&quot;name&quot;:&quot;M&quot;}]}">'
        """</form><form></form><form data-v='{"sizes":{"name":"L"}}'></form><form data-v="{broken">"""
    )
    assert [row["s"] for row in wrapper.extract(html)] == ["S", "M", "L"]


def test_only_the_named_comments_are_read_and_places_stay(written):
    wrapper = written("uncomment: <ul id=a>\nrecord: {open: <li>}\nfields: {t: {left: <li>}}")
    html = "<!-- <li>old</li> --><!-- é --><!--<ul id=a><li>Tea</li></ul>-->"
    html += "<script>'<!--<ul id=a><li>x-->'</script>"
    outcome = wrapper.examine(html, spans=True)
    assert outcome.rows == [{"t": "Tea"}]
    assert html[outcome.spans[0].start : outcome.spans[0].end] == "Tea"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("half: <i>", "`half` goes with `count`"),
        ("parts: [{left: <b>}]", "`parts` goes with `join`"),
        ("parts: [{left: <b>}], join: ., left: <p>", "beside `parts` goes only `join`"),
        ("parts: [{left: <b>, nth: 0}], join: .", "`nth` counts from 1"),
        ("left: <b>, join: []", "`join` is an empty list"),
        ("left: <b>, join: ., many: true", "leave one out"),
        ("has: <b>, says: [a, b, c]", "a word for each delimiter"),
        ("has: <b>, count: <i>", "only one of `count`, `has`"),
        ("left: <b>, ditto: true", "needs a `record`"),
        ("payload: nuxt", "`payload` goes with `json`"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(written, rule, message):
    with pytest.raises(WrapindError, match=message):
        written(f"fields: {{x: {{{rule}}}}}")

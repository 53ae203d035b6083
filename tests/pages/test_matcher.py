"""Hand-written rules, key by key."""

import pytest

from wrapind.errors import PageError
from wrapind.pages.page import MAX_PAGE_BYTES

TABLE = "<table><tr><th></th><th>Net</th><th>Gross</th></tr><tr><th>Tea</th><td>1</td><td>2</td></tr></table>"


@pytest.mark.parametrize(
    ("rule", "html", "value"),
    [
        ("left: '<b class=\"x\">'", "<B id=1 CLASS='y  x'>a</B>", "a"),
        ("left: '<b class=\"x\">'", '<b class="xx">no</b><b data-class=x>no</b><b class=x>a</b>', "a"),
        ("left: '<a href=\"/p/*\">'", '<a href="/q/1">no</a><a href="/p/2">a</a>', "a"),
        ("left: <a href>", '<a>no</a><a href="/x">a</a>', "a"),
        ("left: <b>", '<template class="shadow-lg"><b>no</b></template><b>a</b>', "a"),
        ("left: 'Price: * <b>'", "<b>no</b>Price: <i>now</i> <b>a</b>", "a"),
        ("left: '<b> Price: </b>'", "<b><!-- <i> -->Price:&nbsp;</b> a<br>no", "a"),
        ("left: '<b> Price: </b>'", "<b><!-- <b>Price:</b> no -->Price:</b> a<br>no", "a"),
        ("left: '<b> Price: </b>'", "<b><!-- <b>Old price: no -->Price:</b> a<br>no", "a"),
        ("left: '<b class=\"cost\">'", "<b>cost</b><b title='<b class=cost>no' class=cost>a</b>", "a"),
        ("left: <b>", f"<textarea>{'x' * 9000}<b>no</b>{'x' * 9000}</textarea><b>a</b>", "a"),
        ("left: <center>", "<b><center>a</b> b", "a b"),
        ("left: <tr> <td>, right: </tr>", "<table><tr><td>a<td><h3>b</h3><tr><td>no</table>", "a b"),
        ("left: <div> <h5>", "<div><!-- <img> --> <h5>a</h5></div>", "a"),
        ("left: 'Café:'", "Caf&eacute;: a", "a"),
        ("left: 'Maker(s):', many: true", "<p>Maker: a</p><p>Makers: b</p><p>Makerspace: c</p>", ["a", "b"]),
        ("left: <div>", "<div>a<div>b</div>c</div>no", "a b c"),
        ("left: <li>, many: true", "<ul><li>a<li>b</ul>no", ["a", "b"]),
        ("left: <td>, right: </td>", "<table><tr><td>a<table><tr><td>b</table><td>no</table>", "a b"),
        ("left: <p>", "<p>a<div>no</div></p>", "a"),
        ("left: <p>", "<p>a<script>no</script><style>no</style><!-- no -->b</p>", "ab"),
        ("left: <p>, right: [<br>, </p>]", "<p>a<br>no</p>", "a"),
        ("left: <b>, right: </b> cups", "<b>no</b> pots <b>a</b> cups", "a"),
        ("left: <b>, nth: 2", "<b>no</b><b>a</b>", "a"),
        ("left: <b>, nth: -1", "<b>no</b><b>a</b>", "a"),
        ("left: <a>, attribute: href", '<a data-href=no HREF="?a=1&copy=2&amp;b">', "?a=1&copy=2&b"),
        ("left: <p>, without: <i>", "<p>a <i>no</i> b</p>", "a b"),
        ("left: <p>, split: ',', many: true", "<p>a, b,</p>", ["a", "b"]),
        ("left: <p>, split: <br>, many: true", "<p>a <b>b</b><br>c</p>", ["a b", "c"]),
        ("left: <p>, split: <*>, many: true", "<p><b>a</b>, <i>b</i></p>", ["a", "b"]),
        ("left: <p>, paragraphs: true", "<p>a<br>b</p>", "a\nb"),
        ("left: <h1>, pattern: '* ({Number})'", "<h1>Vertigo (1958)</h1>", "1958"),
        ("left: <h1>, pattern: '{Text} {Last} ('", "<h1>Up (or Down) (1958)</h1>", "Up (or Down)"),
        ("pattern: 'Low: {Number}'", "Low: -5 °C", "-5"),
        ("pattern: '{Number} €'", "Prix 1&#8239;234,50 €", "1 234,50"),
        ("pattern: '{Number} people'", "Serves 4-6 people", "4-6"),
        ("pattern: '{Number} cup'", "Add 1/2 cup", "1/2"),
        ("pattern: '{Number} /'", "8.5/10", "8.5"),
        ("pattern: '{Number} g'", "about .5 g", ".5"),
        ("pattern: '{_Number} {Number}'", "12 345", "345"),
        ("pattern: '{Currency} {Number}'", "Total -$4", "-$4"),
        ("pattern: '{Integer} stars'", "2,058 stars", "2,058"),
        ("left: 'Line 1'", "<p>Line 10 no</p><p>Line 1 a</p>", "a"),
        ("left: '<i title=\"A\">'", """<i title="A's">no</i><i title='A'>a</i>""", "a"),
        ("left: '<i class=\"x\">'", """<i class="c-[''] x">a</i>""", "a"),
        ("left: '<i title=\"\\*\">'", "<i title=b>no</i><i title=*>a</i>", "a"),
        (
            "left: <b>",
            "<template><template>x</template><!-- </template> --><b>no</b></template><b>a</b>",
            "a",
        ),
        ("left: <p>, without: <img>", "<p>a <img> b <b>c</b></p>", "a b c"),
        ("left: <p>, without: '<i class=\"x\">'", "<p>a <i class=x><i class=x>no</i>no</i> b</p>", "a b"),
        ("left: <p>", f"<p>&#{'9' * 5000};&#{'0' * 5000}97;", "\ufffda"),
        ("left: <li>, pattern: '{_Number} bath(s)'", "<li>2 beds<li>1 bath", "1 bath"),
        ("region: {head: <ul>}, left: <b>", "<b>no</b><ul></ul><b>no</b><ul><b>a</b></ul>", "a"),
        ("left: <i>, otherwise: [{left: <b>}]", "<i></i><b>a</b>", "a"),
        ("row: Tea, column: Gross", TABLE, "2"),
        ("css: table > tbody > tr:last-child td", TABLE, "1"),
        ("css: b", "<p>é\r\n😀\r\n</p>" * 999 + "<b>ä</b>", "ä"),
        ("css: b", "<template><b>no</b></template><b>a</b>", "a"),
        ("region: {head: <p>}, xpath: .//b", "<template><b>no</b></template><p><b>a</b>", "a"),
        ("xpath: 'count(//td)'", TABLE, "2"),
        (
            "script: 'var a =', json: 'b[1].c'",
            '<p>var a = 1</p><script>var a={"b":[0,{"c":4.50}]}</script>',
            "4.50",
        ),
        ("left: <p>, attribute: data-j, json: k", '<p data-j="{&quot;k&quot;:&quot;\\u00e9&quot;}">', "é"),
    ],
)
def test_a_rule(written, rule, html, value):
    assert written(f"fields:\n  v: {{{rule}}}").extract(html) == [{"v": value}]


@pytest.mark.parametrize(
    "decoy", ["<script>'<b>no</b>'</script>", "<!-- <b>no</b> -->", f"<i title='{'x' * 99}<b>no</b>'>"]
)
def test_a_decoy_is_seen_wherever_it_lies_in_the_last_record(written, decoy):
    wrapper = written("record: {open: <li>}\nfields: {v: {left: <b>}}")
    for size in range(2850, 3050):
        assert wrapper.extract("<li><b>a</b>" * 4 + f"<li>{'x' * size}{decoy}<b>a</b>") == [{"v": "a"}] * 5


@pytest.mark.parametrize("name", ["textarea", "script", "noframes"])
def test_a_decoy_is_seen_however_far_it_lies_from_the_last_value(written, name):
    wrapper = written("fields: {first: {left: <i>}, second: {left: <b>}}")
    for size in range(4060, 4110):
        page = f"<i>a</i>{'x' * size}<{name}><b>no</b></{name}><b>b</b>"
        assert wrapper.extract(page) == [{"first": "a", "second": "b"}]


@pytest.mark.parametrize(("ending", "last"), [("", []), ("<textarea><b>no</b></textarea><b>z</b>", ["z"])])
def test_quoted_openers_hide_nothing_whether_or_not_an_end_comes(written, ending, last):
    wrapper = written("fields: {v: {left: <b>, many: true}}")
    page = f'<a title="<textarea">{"x" * 9000}</a><b>a</b>' * 5 + ending
    assert wrapper.extract(page) == [{"v": ["a"] * 5 + last}]


def test_a_column_is_found_past_any_number_of_inner_tables(written):
    wrapper = written("record: {open: '<tr class=\"r\">'}\nfields: {v: {column: Name}}")
    rows = "<tr class=r><td><table><tr><td>x</table><td>a" * 1200
    assert wrapper.extract(f"<table><tr><th>Logo<th>Name{rows}</table>") == [{"v": "a"}] * 1200


def test_a_skip_never_leaves_its_record(written):
    wrapper = written("record: {open: <li>}\nfields: {name: {left: <i>}, price: {left: 'Price * <b>'}}")
    assert wrapper.extract("<li><i>a</i> Price on request<li><i>b</i> Price <b>2</b>") == [
        {"name": "a", "price": None},
        {"name": "b", "price": "2"},
    ]


def test_spans_count_characters_of_the_source(written):
    html = "<p>é😀</p><h1> Thé &amp; co (1958)</h1>"
    wrapper = written(
        "fields: {name: {left: <h1>, pattern: '{Text} ('}, year: {left: <h1>, pattern: '{Number}'}}"
    )
    spans = wrapper.examine(html.encode(), spans=True).spans
    assert [html[span.start : span.end] for span in spans] == ["Thé &amp; co", "1958"]


def test_parsed_trees_are_pages_too(written):
    import bs4
    import lxml.html

    wrapper, html = written("fields: {v: {left: <b>}}"), "<p><b>a</b></p>"
    pages = [bs4.BeautifulSoup(html, "html.parser"), lxml.html.fromstring(html), html.encode("utf-16")]
    assert list(wrapper.extract_many(pages)) == [[{"v": "a"}]] * 3


def test_a_page_that_breaks_off_is_refused(written):
    wrapper, page = (
        written("fields: {v: {left: <b>}}"),
        "<html><body><b>£35.20</b></body></html>served in 3 ms",
    )
    assert wrapper.extract(page) == [{"v": "£35.20"}]
    assert wrapper.extract("<html><body><b>£35.20</b><p>Minified") == [{"v": "£35.20"}]
    with pytest.raises(PageError, match="interrupted download"):
        wrapper.extract(page[:17])


def test_a_page_past_the_limit_is_refused(written):
    with pytest.raises(PageError, match="larger than the limit"):
        written("fields: {v: {left: <b>}}").extract(bytes(MAX_PAGE_BYTES + 1))


# At this size, anything quadratic would run for hours.
MANY = 100_000


@pytest.mark.parametrize(
    ("filler", "count"),
    [
        ("<li><b>x", MANY + 1),
        ("<li><b>x</b></li>", MANY + 1),
        ("<div>", 1),
        ("<p class='a'>b ", 1),
        ("<!-- <li><b>x</b> -->", 1),
        ("<script>'<li>'</script>", 1),
        ('<a title="<li>">', 1),
        ("b li ", 1),
        ("</span></table>", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_hostile_pages_take_linear_time(written, filler, count):
    wrapper = written("record: {open: <li>, close: </li>}\nfields: {v: {left: <b>}, w: {left: 'b * <u>'}}")
    assert len(wrapper.extract("<li><b>first</b></li>" + filler * MANY)) == count


@pytest.mark.parametrize(
    ("right", "filler", "count"),
    [
        ("[<br>, </td>]", "<b>x</b><br>", MANY // 5),
        ("['<p class=\"e\">', <br>]", "<b>x</b><br>", MANY // 5),
        ("</b> cups", "<b>x ", 0),
    ],
)
def test_many_values_in_one_element_take_linear_time(written, right, filler, count):
    wrapper = written(f"fields:\n  v: {{left: <b>, right: {right}, many: true}}\n  w: {{left: <h1>}}")
    (row,) = wrapper.extract(f"<h1>a</h1><table><tr><td>{filler * (MANY // 5)}</td></tr></table>")
    assert len(row["v"] or []) == count

"""Values that do not stand on the page as one text, learned from plain labels.

Each case makes page n and its right rows. It names a key that the wrapper must have.
"""

import json
from html import escape

import pytest

from wrapind import WrapindError, check, repair
from wrapind.rules.file import format_spec

NAMES = ["Sencha", "Assam", "Rooibos", "Keemun", "Matcha", "Nilgiri", "Gyokuro", "Yunnan", "Bancha", "Ceylon"]
TOWNS = ["Uji", "Jorhat", "Clanwilliam", "Qimen", "Nishio", "Coonoor", "Yame", "Lincang", "Shizuoka", "Kandy"]
DAYS = ["Monday", "Tuesday", "Friday", "Saturday", "Sunday"]
CASES = []


def case(key):
    return lambda make: CASES.append(pytest.param(make, key, id=make.__name__))


def pages_of(name):
    return [next(each.values[0] for each in CASES if each.id == name)(n) for n in range(9)]


def some(n, count=5):
    return [(3 * n + k) % len(NAMES) for k in range(count)]


def listing(n, item):
    """`item` gives the markup after a tea's name, and the other fields of its row."""
    items = [(NAMES[i], *item(i)) for i in some(n)]
    html = "".join(f'<li class="tea"><h3>{name}</h3>{markup}</li>' for name, markup, _ in items)
    return f"<h1>Teas</h1><ul>{html}</ul>", [{"name": name, **fields} for name, _, fields in items]


def detail(n, markup, **fields):
    return f"<main><h1>{NAMES[n]}</h1>{markup}</main>", [{"name": NAMES[n], **fields}]


def stars(count, full, empty):
    return f'<p class="verdict">{full * count}{empty * (5 - count)}</p>'


@case("count")
def stars_by_class(n):
    return listing(n, lambda i: (stars(i % 6, "<i class=on></i>", "<i class=off></i>"), {"mark": str(i % 6)}))


@case("count")
def stars_by_picture(n):
    pictures = '<img src="/i/lit.png?v=2">', '<img src="/i/dim.png?v=2">'
    return listing(n, lambda i: (stars(i % 6, *pictures), {"mark": str(i % 6)}))


@case("count")
def stars_as_symbols(n):
    return listing(n, lambda i: (stars(i % 6, "★", "☆"), {"mark": str(i % 6)}))


@case("without")
def only_empty_stars_are_marked(n):
    icons = '<i class="star"></i>', '<i class="star empty"></i>'
    return listing(n, lambda i: (stars(i % 6, *icons), {"mark": str(i % 6)}))


@case("half")
def half_stars(n):
    def item(i):
        icons = '<i class="fas fa-star"></i>' * (i // 2) + '<i class="fas fa-star-half"></i>' * (i % 2)
        return f'<p>{icons}<i class="far fa-heart"></i></p>', {"mark": f"{i / 2:g}"}

    return listing(n, item)


@case("count")
def stars_of_the_page_and_not_of_its_reviews(n):
    icons = "<i class=on></i>", "<i class=off></i>"
    own, other = stars(1 + n % 5, *icons), stars(2, *icons)
    return detail(n, f"<div id=summary>{own}</div><div class=review>{other * n}</div>", mark=str(1 + n % 5))


@case("has")
def a_button(n):
    return listing(n, lambda i: ("<button></button>" * (i % 3 > 0), {"sold": "yes" if i % 3 else "no"}))


@case("says")
def a_disabled_button(n):
    def item(i):
        return f"<button {'disabled' * (i % 3 == 0)}>Buy</button>", {"open": "True" if i % 3 else "False"}

    return listing(n, item)


@case("says")
def a_badge_that_says_one_of_the_two_answers(n):
    return listing(
        n, lambda i: ("<em>Sold out</em>" * (i % 3 == 0), {"stock": "In stock" if i % 3 else "Sold out"})
    )


@case("says")
def an_icon_for_each_kind(n):
    kinds = [("<i class=leaf></i>", "green"), ("<i class=fire></i>", "smoked"), ("", "plain")]
    return listing(n, lambda i: (kinds[i % 3][0], {"kind": kinds[i % 3][1]}))


@case("says")
def yes_or_nothing(n):
    return listing(n, lambda i: ("<i class=bio></i>" * (i % 2), {"organic": "yes" if i % 2 else None}))


@case("has")
def a_button_that_other_products_have_too(n):
    button = '<button class="add-to-cart"></button>'
    markup = f'<form class="offer">{button * (n % 2)}</form><div class="related">{button}</div>'
    return detail(n, markup + "<hr>" * (n == 1), in_stock="yes" if n % 2 else "no")


@case("has")
def yes_and_no_stand_on_the_page_by_chance(n):
    markup = f"<p>Say yes to tea from {TOWNS[n]}, with no sugar</p>" + '<i class="organic"></i>' * (n % 2)
    return detail(n, markup, organic="yes" if n % 2 else "no")


@case("join")
def raised_pence(n):
    return listing(n, lambda i: (f"<p>£{9 + i}<sup>{11 * i:02}</sup></p>", {"price": f"{9 + i}.{11 * i:02}"}))


@case("join")
def pence_only_where_there_are_any(n):
    def item(i):
        pence = f"{11 * i}" if i % 3 else ""
        markup = f"<b>{109 + i}</b>" + f"<sup>{pence}</sup>" * bool(pence)
        return markup, {"price": f"{109 + i},{pence}".rstrip(",")}

    return listing(n, item)


@case("join")
def a_date_in_another_order(n):
    markup = f"<p class=day>{11 + n}</p><p class=month>0{1 + n}</p><p class=year>{2010 + n}</p>"
    return detail(n, markup, picked=f"{2010 + n}-0{1 + n}-{11 + n}")


@case("join")
def parts_with_different_separators(n):
    markup = f"<p class=zip>T{n}X</p><p class=street>{n + 2} Mill Lane</p><hr><p class=town>{TOWNS[n]}</p>"
    return detail(n, markup, address=f"{n + 2} Mill Lane, {TOWNS[n]} / T{n}X")


@case("join")
def a_list_as_one_text(n):
    towns = [TOWNS[i] for i in some(n, 2 + n % 4)]
    return detail(n, f"<ul class=farms><li>{'<li>'.join(towns)}</ul>", farms=", ".join(towns))


@case("join")
def parts_that_only_a_style_sheet_sets_apart(n):
    return listing(n, lambda i: (f"<time><b>{11 + i}</b><i>May</i></time>", {"day": f"{11 + i} May"}))


def diary(n, repeated):
    rows = [(DAYS[(n + k // 3) % 5], k % 3, NAMES[i]) for k, i in enumerate(some(n, 7))]
    html = "".join(f"<tr><td>{repeated if later else day}<td>{name}" for day, later, name in rows)
    return f"<table><tr><th>Day<th>Tea{html}</table>", [{"day": day, "tea": name} for day, _, name in rows]


@case("ditto")
def a_blank_cell(n):
    return diary(n, "&nbsp;")


@case("ditto")
def a_ditto_mark(n):
    return diary(n, "〃")


@case("ditto")
def a_heading_inside_the_first_card(n):
    rows = [(DAYS[(n + k // 2) % 5], k % 2 == 0, NAMES[i]) for k, i in enumerate(some(n, 6))]
    html = "".join(f"<div class=card>{f'<h2>{d}</h2>' * first}<b>{name}</b></div>" for d, first, name in rows)
    return html, [{"day": day, "tea": name} for day, _, name in rows]


@case("otherwise")
def the_first_record_has_its_own_shape(n):
    first, *rest = some(n)
    html = f'<div class="next"><em>{TOWNS[first]}</em> sends <strong>{NAMES[first]}</strong></div>'
    html += "<table><tr><th>Tea<th>From" + "".join(f"<tr><td>{NAMES[i]}<td>{TOWNS[i]}" for i in rest)
    return html + "</table>", [{"tea": NAMES[i], "town": TOWNS[i]} for i in some(n)]


@case("visible")
def a_sort_key_that_other_pages_hide_in_another_way(n):
    hide = 'style="display:none"' if n < 6 else "hidden"
    return listing(
        n, lambda i: (f"<p class=from><span {hide}>00{i}</span>{TOWNS[i]}</p>", {"town": TOWNS[i]})
    )


@case("visible")
def a_sort_key_on_no_labelled_page(n):
    key = "<span hidden>0042</span>" * (n > 3)
    return listing(n, lambda i: (f"<p>{key * (i % 2)}{TOWNS[i]}</p>", {"town": TOWNS[i]}))


@case("visible")
def hidden_twins_of_the_records(n):
    def item(i, hide=""):
        return f"<li {hide}><h3>{NAMES[i]}</h3><p>{TOWNS[i]}</p></li>"

    hide = 'style="display:none"' if n < 6 else "hidden"
    html = "".join(item(i) + item((i + 5) % 10, hide) * (i % 2) for i in some(n))
    return f'<ul class="teas">{html}</ul>', [{"name": NAMES[i], "town": TOWNS[i]} for i in some(n)]


def steps(n, heading, is_labelled, start=0):
    groups = [(f"For {DAYS[(n + g) % 5]}", [f"Add {TOWNS[i]}" for i in some(n + g, 2 + g)]) for g in range(2)]
    html = "".join(heading.format(h) * (n >= start) + "".join(f"<li>{s}</li>" for s in g) for h, g in groups)
    values = [each for head, group in groups for each in [head] * is_labelled + group]
    return detail(n, f'<div class="method"><ul>{html}</ul></div><ul><li>Home</li></ul>', steps=values)


@case("also")
def subheadings_that_are_items(n):
    return steps(n, "</ul><h3>{}</h3><ul>", True)


@case("unless")
def subheadings_that_are_no_items(n):
    return steps(n, '<li class="part">{}</li>', False)


@case("unless")
def subheadings_on_no_labelled_page(n):
    return steps(n, '<li class="group-title">{}</li>', False, start=4)


def teas(n):
    objects = [{"name": f'{NAMES[i]} "No. {i}"', "farm": {"town": TOWNS[i]}} for i in some(n, 3 + n % 3)]
    return objects, [{"name": each["name"], "town": each["farm"]["town"]} for each in objects]


@case("attribute")
def records_in_an_attribute(n):
    objects, rows = teas(n)
    return f'<div id="app" data-page="{escape(json.dumps({"props": {"teas": objects}}))}"></div>', rows


def flight(n, props):
    element = ["$", "main", None, {"children": [["$", "hr", None, {}]] * n + [["$", "$L2", None, props]]}]
    stream = f'2:I[7,[],"Teas"]\n{n + 9:x}:{json.dumps(element)}\n'
    chunks = [stream[start : start + 45] for start in range(0, len(stream), 45)]
    return "".join(f"<script>self.__next_f.push({json.dumps([1, chunk])})</script>" for chunk in chunks)


@case("payload")
def records_in_flight_data(n):
    objects, rows = teas(n)
    return flight(n, {"teas": objects}), rows


@case("payload")
def one_record_in_flight_data(n):
    objects, rows = teas(n)
    return flight(n, {"menu": {"name": "Shop"}, "tea": objects[0]}), rows[:1]


def nuxt(data):
    values = []

    def index(value):
        if isinstance(value, str) and value in values:
            return values.index(value)
        values.append(value)
        place = len(values) - 1
        if isinstance(value, dict):
            values[place] = {key: index(each) for key, each in value.items()}
        elif isinstance(value, list):
            values[place] = [index(each) for each in value]
        return place

    index({"data": data})
    return f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(values)}</script>'


@case("payload")
def records_in_a_nuxt_payload_under_a_key_of_each_page(n):
    objects, rows = teas(n)
    return nuxt({f"list-{TOWNS[n]}": {"teas": objects}}), rows


@case("payload")
def one_record_in_a_nuxt_payload_whose_indexes_move(n):
    objects, rows = teas(n)
    return nuxt({"tags": TOWNS[: n // 3], "tea": objects[0]}), rows[:1]


@case("uncomment")
def a_list_in_a_comment(n):
    html, rows = listing(n, lambda i: (f"<p>{TOWNS[i]}</p>", {"town": TOWNS[i]}))
    old = '<!-- <li class="tea"><h3>Lapsang</h3><p>Wuyi</p></li> -->'
    return f"<h2>Stock</h2>{old}<code><!-- {html} --></code>", rows


@case("uncomment")
def one_field_in_a_comment(n):
    return detail(n, f'<!--<dl class="facts"><dt>From<dd>{TOWNS[n]} Hills</dl>-->', town=f"{TOWNS[n]} Hills")


@pytest.mark.parametrize(("make", "key"), CASES)
def test_it_is_learned_and_right_on_other_pages(learn, make, key):
    pages = [make(n) for n in range(9)]
    wrapper = learn(pages[:3], [html for html, _ in pages[3:6]])
    assert not wrapper.report.problems
    assert f"{key}:" in format_spec(wrapper.spec)
    for html, rows in pages:
        outcome = wrapper.examine(html, spans=True)
        assert (outcome.rows, outcome.notes) == (rows, [])


def test_a_second_class_of_record_on_an_unlabelled_page_is_taken(learn):
    pages = [listing(n, lambda i: (f"<p class=from>{TOWNS[i]}</p>", {"town": TOWNS[i]})) for n in range(6)]
    pages = [(html.replace("<ul>", "<ul id=teas>"), rows) for html, rows in pages]
    odd = pages[5][0].replace('"tea"', '"tile-b"', 2)
    assert learn(pages[:2], [pages[2][0], pages[3][0], odd]).extract(odd) == pages[5][1]


@pytest.mark.parametrize(("name", "sign"), [("stars_by_class", "=on"), ("a_disabled_button", "disabled")])
def test_check_notices_that_the_sign_was_renamed(learn, name, sign):
    pages = pages_of(name)
    wrapper = learn(pages[:3], [html for html, _ in pages[3:]])
    assert not check(wrapper, [html for html, _ in pages]).findings
    findings = check(wrapper, [html.replace(sign, sign + "x") for html, _ in pages]).findings
    assert [finding.kind for finding in findings] == ["constant"]


def test_a_misspelled_label_is_not_taken_for_an_answer(learn):
    genres = [("Drama", "Dramma", "<hr>"), ("Drama", "Dramma", "<hr>"), ("Comedy", "Comedy", "")]
    wrapper = learn(
        [detail(n, f"<p>{g}</p>{more}", genre=label) for n, (g, label, more) in enumerate(genres)]
    )
    assert not wrapper.spec.fields["genre"].has
    assert "'Dramma' is not on the page" in wrapper.report.problems[0]


def test_a_decimal_mark_in_one_text_is_not_taken_for_a_joint(learn):
    wrapper = learn([detail(n, f"<p>{n + 4},50</p>", price=f"{n + 4}.50") for n in range(3)])
    assert not wrapper.spec.fields["price"].join
    assert "the nearest text is '4,50'" in wrapper.report.problems[0]


@pytest.mark.parametrize("line", ["Organic: {}, we hear", "Organic {}", "Organic <b>{}</b>"])
def test_a_written_yes_or_no_is_read_as_it_stands(learn, line):
    answers = ["Yes", "No", "Yes", "Soon"]
    pages = [detail(n, f"<p>{line.format(answer)}</p>", organic=answer) for n, answer in enumerate(answers)]
    assert learn(pages[:3]).extract(pages[3][0]) == pages[3][1]


def test_one_answer_alone_teaches_nothing(learn):
    wrapper = learn([listing(0, lambda i: ("<button></button>", {"sold": "yes"}))])
    assert wrapper.spec.fields["sold"].is_blank
    assert "label a few records of either kind" in wrapper.report.problems[0]


def test_a_chance_difference_between_few_pages_is_no_sign(learn):
    extras = ["<hr><p><b>a</b></p><ol></ol><dl></dl><aside></aside>", "", ""]
    wrapper = learn([detail(n, extras[n], organic="no" if n else "yes") for n in range(3)])
    assert wrapper.spec.fields["organic"].is_blank


@pytest.mark.parametrize("answers", [("no", "yes", "yes"), ("yes", "no", "no")])
def test_the_words_of_a_lone_record_are_no_sign(learn, answers):
    def page(n):
        rows = [{"name": NAMES[i], "sold": answers[i % 3]} for i in range(n, n + 3)]
        items = (
            f"<li><h3>{NAMES[i]}</h3><p>{TOWNS[i]}</p>{'<button></button>' * (answers[i % 3] == 'yes')}</li>"
            for i in range(n, n + 3)
        )
        return f'<ul class="teas">{"".join(items)}</ul>', rows

    assert learn([page(0)], complete=False).extract(page(4)[0]) == page(4)[1]


def test_a_simple_method_makes_no_values(learn):
    with pytest.raises(WrapindError, match="is not on the page"):
        learn([(f"<p>{n + 4}<sup>50</sup></p>", [{"price": f"{n + 4}.50"}]) for n in range(3)], method="lr")


@pytest.mark.parametrize(
    "name", ["stars_by_class", "a_badge_that_says_one_of_the_two_answers", "a_list_in_a_comment"]
)
def test_repair_keeps_such_a_rule_when_the_records_change(learn, name):
    pages = pages_of(name)
    wrapper = learn(pages[:3], [html for html, _ in pages[3:]])
    changed = [html.replace("h3>", "h4>").replace('"tea"', '"brew"') for html, _ in pages]
    mended = repair(wrapper, changed).wrapper
    assert [mended.extract(html) for html in changed] == [rows for _, rows in pages]

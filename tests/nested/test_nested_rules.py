"""Child records and open tables: their rules, their labels and their scores."""

import json
from pathlib import Path

import pytest

import wrapind
from wrapind.errors import WrapindError
from wrapind.labels.model import Children, Value
from wrapind.labels.reading import read_labels

PAIRS = "{record: {open: <dt>}, pairs: true, fields: {key: {left: <dt>}, value: {left: <dd>%s}}}"


def test_children_nest_and_get_their_types(tea):
    assert tea.extract(Path("1.html")) == [
        {
            "title": "Sencha",
            "details": {"Origin": "Japan", "Weight": "100 g"},
            "offers": [
                {
                    "seller": "Leaf",
                    "price": 4.5,
                    "price_currency": "£",
                    "sizes": [{"size": "S", "stock": 3}, {"size": "L", "stock": None}],
                },
                {"seller": "Pot", "price": None, "price_currency": None, "sizes": None},
                {
                    "seller": "Kettle",
                    "price": 5,
                    "price_currency": "€",
                    "sizes": [{"size": "M", "stock": 1200}],
                },
            ],
        }
    ]
    assert tea.extract(Path("2.html")) == [{"title": "Assam", "details": None, "offers": None}]


def test_a_child_that_does_not_convert_is_named_by_its_path(tea):
    (note,) = tea.examine(Path("1.html").read_text().replace("<u>3", "<u>few")).notes
    assert note.startswith("offers.sizes.stock: 'few' stays text")


def test_spans_lead_to_the_child(tea):
    span = tea.examine(Path("1.html"), spans=True).spans[-1]
    assert (span.field, span.within) == ("offers.sizes.stock", (("offers", 2), ("sizes", 0)))
    assert Path("1.html").read_text()[span.start : span.end] == "1,200"


def test_the_file_keeps_the_children(tea):
    tea.save("again.yaml")
    assert wrapind.load("again.yaml").spec == tea.spec


def test_a_repeated_key_loses_no_value_and_reads_back_as_labels(written):
    wrapper = written("fields: {facts: " + PAIRS % ", type: integer" + "}")
    html = "<dl><dt>a<dd>1<dt>a<dd>1<dt>a<dd>2<dt>b<dd>3<dt>a<dd>4</dl>"
    rows = wrapper.extract(html)
    assert rows == [{"facts": {"a": 1, "a (2)": 2, "b": 3, "a (3)": 4}}]
    evaluation = wrapind.evaluate(wrapper, [{"html": html, "records": rows, "complete": True}])
    assert (evaluation.misses, evaluation.children["facts"].right) == ([], 4)


def test_rows_do_not_share_the_children_of_their_page(written):
    facts = (PAIRS % ", type: integer").replace("pairs: true", "level: page")
    wrapper = written("record: {open: <p>}\nfields: {name: {left: <p>}, facts: " + facts + "}")
    one, other = wrapper.extract("<dl><dt>a<dd>1</dl><p>x<p>y")
    assert one["facts"] == other["facts"] == [{"key": "a", "value": 1}]
    assert one["facts"][0] is not other["facts"][0]


def test_children_in_json(written):
    wrapper = written("""
record: {script: 'teas =', json: '[*]'}
fields:
  name: {json: name}
  offers: {record: {json: offers}, fields: {price: {json: price}}}
  facts: {record: {json: facts.@pairs}, pairs: true, fields: {key: {json: key}, value: {json: value}}}
""")
    teas = [{"name": "a", "offers": [{"price": "1"}, {"price": "2"}], "facts": {"x": "y"}}]
    teas.append({"name": "b", "offers": [{"price": "3"}], "facts": None})
    assert wrapper.extract(f"<script>teas = {json.dumps(teas)}</script>") == teas


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("{record: {open: <li>}}", "add their `fields`"),
        ("{left: <b>, fields: {a: {left: <i>}}}", "put `left` on one of its `fields`"),
        ("{pairs: true, fields: {a: {left: <i>}}}", "its fields are `key` and `value`"),
        ("{fields: {a: {lefft: <i>}}}", "field 'x.a'"),
        ("{fields: {_row: {left: <i>}}}", "kept for a column"),
        (PAIRS % ", type: price", "no place for a currency"),
        ("{fields: {a: " * 20 + "{left: <i>}" + "}}" * 20, "more than 16 deep"),
    ],
)
def test_faulty_rules_are_refused(written, field, message):
    with pytest.raises(WrapindError, match=message):
        written(f"fields: {{x: {field}}}")


def test_labels_tell_children_tables_and_places_apart():
    record = {
        "a": {"value": "x", "at": [0, 1]},
        "b": [{"name": "n", "value": 1}, {"value": 2}],
        "c": {"k": "v"},
    }
    assert read_labels([{"html": "x", "records": [record]}])[0].records == [
        {
            "a": Value("x", (0, 1)),
            "b": Children([{"name": Value("n"), "value": Value("1")}, {"value": Value("2")}]),
            "c": Children([{"key": Value("k"), "value": Value("v")}], pairs=True),
        }
    ]


def test_a_field_has_one_shape():
    with pytest.raises(WrapindError, match="label 2: 'a' is text here, but child records"):
        read_labels([{"html": "x", "records": [{"a": [{"b": "x"}]}]}, {"html": "y", "records": [{"a": "y"}]}])


def scored(tea, record, complete=False):
    evaluation = wrapind.evaluate(tea, [{"page": "1.html", "records": [record], "complete": complete}])
    return evaluation, [(m.place, m.field, m.kind) for m in evaluation.misses]


def test_evaluate_judges_only_the_children_that_the_labels_know(tea):
    evaluation, misses = scored(tea, {"offers": [{"seller": "Pot"}], "details": {"Weight": "100 g"}})
    assert misses == []
    assert (evaluation.children["offers"].f1, evaluation.records.f1) == (1, 1)


def test_evaluate_sees_a_value_in_the_wrong_child(tea):
    offers = [{"seller": "Leaf", "sizes": [{"size": "S", "stock": None}, {"size": "L", "stock": "3"}]}]
    evaluation, misses = scored(tea, {"offers": offers, "details": {"Origin": "China"}})
    assert misses == [
        ("1.html, offers 1, sizes 1", "offers.sizes.stock", "extra"),
        ("1.html, offers 1, sizes 2", "offers.sizes.stock", "missing"),
        ("1.html, details 'Origin'", "details.value", "wrong"),
    ]
    assert evaluation.records.right == evaluation.children["offers"].right == 0


def test_evaluate_counts_children_that_should_not_be_there(tea):
    assert {field for _, field, _ in scored(tea, {"title": "Sencha", "details": None})[1]} == {
        "details.key",
        "details.value",
    }
    assert len(scored(tea, {"offers": [{"seller": "Pot"}]}, complete=True)[1]) == 2

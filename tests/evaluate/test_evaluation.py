import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import wrapind
from wrapind.cli import main
from wrapind.evaluation import Score, evaluate

FIXTURES = Path(__file__).parents[2] / "fixtures"
SENCHA = {"name": "Sencha", "price": "£4.50", "tags": ["green", "mild"]}
ASSAM = {"name": "Assam", "price": "£3.00"}
MINT = {"name": "Mint", "price": "£2.00"}


def judged(wrapper, *records, **more):
    return evaluate(wrapper, [{"page": "1.html", "records": list(records), **more}])


def misses(evaluation):
    return [(m.field, m.expected and m.expected.text, m.found and m.found.text) for m in evaluation.misses]


def test_scores_worked_by_hand(wrapper):
    sencha = SENCHA | {"tags": ["mild", "green", "fresh"]}
    result = judged(wrapper, sencha, ASSAM | {"price": "£3.10"}, MINT, complete=True)
    assert result.fields == {"name": Score(3, 4, 3), "price": Score(2, 3, 3), "tags": Score(2, 2, 3)}
    assert (result.values, result.records) == (Score(7, 9, 9), Score(1, 4, 3))
    name = result.fields["name"]
    assert (name.precision, name.recall, name.f1) == (3 / 4, 1, pytest.approx(6 / 7))
    assert misses(result) == [("tags", "fresh", None), ("price", "£3.10", "£3.00"), ("name", None, "Advert")]


@pytest.mark.parametrize(
    ("records", "more", "expected"),
    [
        ([{"name": "Sencha"}, ASSAM], {}, []),
        ([ASSAM, MINT], {}, [("name", None, "Advert")]),
        ([{"name": "Assam", "price": None}], {}, [("price", None, "£3.00")]),
        ([ASSAM], {"reject": [{"field": "name", "value": "Advert"}]}, [("name", None, "Advert")]),
        ([{"NAME": " Assam\u00a0"}], {}, []),
        ([{"name": "Sencha", "price": 4.5, "price_currency": "£"}], {}, []),
        ([{"name": "Sencha", "price": "$4.50"}], {}, [("price", "$4.50", "£4.50")]),
        ([{"name": "Sencha"}, {"name": "Ceylon"}, {"name": "Advert"}], {}, [("name", "Ceylon", "Assam")]),
        ([{"name": "Mint"}, {"name": "Mint"}], {}, [("name", "Mint", None)]),
    ],
    ids=["unknown", "between", "absent", "struck", "spelling", "typed", "currency", "in place", "duplicate"],
)
def test_only_what_the_labels_know_is_judged(wrapper, records, more, expected):
    assert misses(judged(wrapper, *records, **more)) == expected


def test_values_in_the_wrong_rows_are_wrong(wrapper):
    result = judged(wrapper, SENCHA | {"price": "£3.00"}, ASSAM | {"price": "£4.50"})
    assert (result.fields["price"].right, result.records.right) == (0, 0)


def test_rows_from_a_page_that_has_none_are_extra(wrapper):
    labels = [{"html": "<li><b>Oak</b>", "records": [{"name": "Oak"}]}]
    result = evaluate(wrapper, [*labels, {"page": "1.html", "records": [], "complete": True}])
    assert result.records == Score(1, 5, 1)


def test_fields_that_only_one_side_has_are_named(wrapper):
    result = judged(wrapper, {"name": "Mint", "colour": "green"})
    assert misses(result) == [("colour", "green", None)]
    assert "no field 'colour'" in result.notes[0]
    assert "'price', 'tags'" in result.notes[1]


def test_spans_must_match_exactly():
    def advert(rent, start=8):
        return {"text": f"Flat at {rent} a month", "spans": [[start, 11, "rent"]]}

    wrapper = wrapind.induce([advert(rent) for rent in (450, 720, 610, 395)], method="crf")
    result = evaluate(wrapper, [advert(500), advert(640, start=5)])
    assert (result.values, misses(result)) == (Score(1, 2, 2), [("rent", "at 640", "640")])


def test_the_command(wrapper):
    def run(*records, options=()):
        Path("labels.jsonl").write_text(json.dumps({"page": "1.html", "records": records}))
        return CliRunner().invoke(main, ["evaluate", "tea.yaml", "labels.jsonl", *options])

    assert run(SENCHA, ASSAM).exit_code == 0
    result = run(SENCHA, ASSAM | {"price": "£3.10"})
    assert result.exit_code == 3
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[0] == "1.html, record 2: price: expected '£3.10', found '£3.00'"
    assert "price 0.500 0.500 0.500 1 2 2" in lines
    assert json.loads(run(SENCHA, ASSAM, options=["--json"]).stdout)["values"]["labelled"] == 6


@pytest.mark.parametrize("target", ["labels.jsonl", "1.html"])
def test_the_report_never_replaces_labels_or_a_page(wrapper, target):
    Path("labels.jsonl").write_text(json.dumps({"page": "1.html", "records": [MINT]}))
    before = Path(target).read_bytes()
    result = CliRunner().invoke(main, ["evaluate", "tea.yaml", "labels.jsonl", "--html", target])
    assert (result.exit_code, Path(target).read_bytes()) == (1, before)


@pytest.mark.parametrize("name", ["shop", "recipes"])
def test_the_sample_sites_are_learned_without_a_miss(name):
    site = FIXTURES / name
    result = evaluate(wrapind.induce(site / "labels.jsonl", site / "pages"), site / "truth.jsonl")
    assert (result.misses, result.records.f1) == ([], 1)

import subprocess
import sys
from pathlib import Path

import pytest

import wrapind
from wrapind import WrapindError
from wrapind.rules.file import parse_spec
from wrapind.rules.text import TextPattern, TextRules
from wrapind.text.matching import TextTagger
from wrapind.text.matching.classes import TEXT_CLASSES

EXAMPLE = Path(__file__).parents[2] / "rules" / "text-rentals.yaml"


def found(pattern, text):
    rules = TextRules(patterns=(TextPattern(pattern, ("x",)),), word_lists={"Town": ("Ely", "Ely Cross")})
    return [text[start:end] for start, end, _, _ in TextTagger(rules, {}).tag([text])[0]]


def wrapper(text, fields="{a: {}, b: {}}"):
    return wrapind.Wrapper(parse_spec(f"format: 1\nfields: {fields}\ntext: {text}"))


@pytest.mark.parametrize(
    ("pattern", "text", "values"),
    [
        ("{Time}", "3:30 p.m. or 11am or noon, not 7 apples", ["3:30 p.m.", "11am", "noon"]),
        (
            "{Date}",
            "May 4th, 2031; 4 May; 2031-05-04; 4-May-31",
            ["May 4th, 2031", "4 May", "2031-05-04", "4-May-31"],
        ),
        ("{Amount}", "for $500 million or €4,50", ["$500 million", "€4,50"]),
        ("by {Name}", "by Dr. Émile J. O'Hara-Øst\nRoom 4", ["Dr. Émile J. O'Hara-Øst"]),
        ("{Town}", "ely  cross, Elyse and ELY", ["ely  cross", "ELY"]),
        ("{room|hall .? Integer}", "Room 4, mushroom 5, hall. 6", ["Room 4", "hall. 6"]),
        ("{_LineStart} {Capitalised+ LineEnd}", "see Ada Quill\n  Ilse Varga \nNoor left", ["Ilse Varga"]),
        ("where : {Line}", "Where:  the old mill, upstairs \r\nWhen: now", ["the old mill, upstairs"]),
        ("{_Start} * {Integer}", "a 1 b 2", ["1"]),
        ("title {Text} .", "title On tides. More.", ["On tides"]),
    ],
)
def test_classes(pattern, text, values):
    assert found(pattern, text) == values


@pytest.mark.parametrize("unit", ["a", "A ", "1", "1.", " ", "\n"])
def test_no_class_backtracks_without_end(unit):
    """Each of these would outlast any test run if time grew faster than the text."""
    names = "|".join(TEXT_CLASSES)
    assert (
        found(f"* {{_LineStart}} {{{names}+ {names}+ {names}+}} * {{_Word+ LineEnd}} * ¶", unit * 100_000)
        == []
    )


def test_the_example_wrapper():
    rows = wrapind.load(EXAMPLE).extract("Flat in Old Harbour, 2 bedrooms. <br/> Rent: $ 1,050.")
    assert rows == [{"bedrooms": 2, "price": "1,050", "area": "Old Harbour"}]


def test_patterns_alone_do_not_import_numpy():
    check = f"wrapind.load({str(EXAMPLE)!r}).extract('in Ely'); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"import sys, wrapind; {check}"], check=True)


def test_one_row_takes_the_likeliest_value_and_lists_take_all():
    patterns = (
        "[{pattern: '{Integer}', fields: [a], confidence: 0.5}, {pattern: 'no {Integer}', fields: [a]}]"
    )
    assert wrapper(f"{{patterns: {patterns}}}").extract("1 no 2 3") == [{"a": "2", "b": None}]
    assert wrapper(f"{{patterns: {patterns}}}", "{a: {many: true}}").extract("1 no 2 3") == [
        {"a": ["1", "2", "3"]}
    ]


def test_many_rows_start_where_a_field_comes_again():
    rules = "{rows: many, patterns: [{pattern: '{Word}', fields: [a]}, {pattern: '{Integer}', fields: [b]}]}"
    outcome = wrapper(rules).examine("tea 4 mint cocoa 7", spans=True)
    assert outcome.rows == [{"a": "tea", "b": "4"}, {"a": "mint", "b": None}, {"a": "cocoa", "b": "7"}]
    assert [(span.row, span.start) for span in outcome.spans] == [(0, 0), (0, 4), (1, 6), (2, 11), (2, 17)]


def test_a_text_without_values_is_no_misfit_but_an_empty_one_is():
    numbers = wrapper("{exactly_one: [a], patterns: [{pattern: '{Integer}', fields: [a]}]}")
    outcome = numbers.examine("no numbers")
    assert (outcome.rows, outcome.misfit) == ([], None)
    assert "exactly one" in outcome.notes[0]
    assert numbers.examine(" \n").misfit == "it is empty"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{}", "needs `patterns`, `models`, `entities` or `roles`"),
        ("{patterns: [{pattern: '{Word} {Word}', fields: [a]}]}", "takes 2 values but names 1"),
        ("{patterns: [{pattern: '{Wrod}', fields: [a]}]}", "no class {Wrod}"),
        ("{patterns: [{pattern: '{Word}', fields: [c]}]}", "'c', which is not under `fields`"),
        (
            "{patterns: [{pattern: '{Word}', fields: [a]}], word_lists: {towns: [Ely]}}",
            "cannot name a word list",
        ),
        ("{models: [{method: crf, weights: w.npz}]}", "not listed under `weights`"),
        ("{threshold: 2}", "<= 1"),
    ],
)
def test_faulty_rules_are_named(text, message):
    with pytest.raises(WrapindError, match=message):
        wrapper(text).extract("a text")

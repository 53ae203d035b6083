"""A tagger may pick a part of a number. The part must never pass for the amount."""

import pytest

import wrapind
from wrapind.rules.file import parse_spec


def wrapper(field, text):
    return wrapind.Wrapper(parse_spec(f"format: 1\nfields: {{v: {field}}}\ntext: {text}"))


@pytest.mark.parametrize("amount", ["1 200 €", "CHF 1'200", "-$30", "$5-10 million", "R$ 40", "$1,250.50"])
def test_money_is_taken_whole(amount):
    assert wrapper("{}", "{entities: {v: money}}").extract(f"It came to {amount} in all.") == [{"v": amount}]


@pytest.mark.parametrize(("text", "value"), [("3", 3), ("2.5", 2.5), ("2-3", "2-3"), ("flat 12 3", 3)])
def test_a_typed_value_is_widened_over_its_number(text, value):
    rules = "{patterns: [{pattern: '* {Digit} rooms', fields: [v]}]}"
    assert wrapper("{type: number}", rules).extract(f"Has {text} rooms") == [{"v": value}]


def test_a_cut_value_without_a_type_is_noted():
    rules = "{patterns: [{pattern: '* {Digit} rooms', fields: [v]}]}"
    assert "part of a longer number" in wrapper("{}", rules).examine("Has 2.5 rooms").notes[0]


def test_a_script_is_not_text():
    rules = "{patterns: [{pattern: '* rent {Number}', fields: [v]}]}"
    assert wrapper("{}", rules).extract("<script>// rent 999</script><p>rent 500") == [{"v": "500"}]

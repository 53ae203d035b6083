"""Data in a script is JavaScript, which allows more escapes than JSON."""

import pytest

from wrapind import Wrapper
from wrapind.rules.model import Field, Spec


@pytest.mark.parametrize(
    ("code", "value"),
    [
        (r'{"a": "Tom\'s \x26 \u{1F375} \- \101", "b": 1}', "Tom's & 🍵 - A"),
        (r'{"other": "\!", "a": "C:\\x41 \"q\" \x22"}', 'C:\\x41 "q" "'),
        ('{"a": "green \\\ntea"}', "green tea"),
        (r"JSON.parse('{\x22a\x22: \x22Tom\'s\x22}')", "Tom's"),
        (r"""JSON.parse('{"a": "5\\" pot"}')""", '5" pot'),
    ],
)
def test_escapes(code, value):
    wrapper = Wrapper(Spec(1, fields={"a": Field(script="data =", json="a")}))
    assert wrapper.extract(f"<script>data = {code};</script>") == [{"a": value}]

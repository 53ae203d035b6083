import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wrapind.text.features import Features
from wrapind.text.passages import PASSAGE, passages
from wrapind.text.tokens import Tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("WeH8220, 3:30pm", ["WeH", "8220", ",", "3", ":", "30", "pm"]),
        ("Zoe\u0308 naïve", ["Zoe\u0308", "naïve"]),
        ("किताब है", ["किताब", "है"]),
        ("東京に2泊", ["東", "京", "に", "2", "泊"]),
        ("a\u00a0b\r\n🙂🙂", ["a", "b", "🙂", "🙂"]),
        (" \n", []),
    ],
)
def test_tokens(text, tokens):
    assert Tokens([text]).strings() == tokens


@settings(deadline=None, derandomize=True)
@given(st.lists(st.text("aZé9_.- \n\t", max_size=20), max_size=4))
def test_offsets_are_those_of_the_plain_definition(texts):
    tokens = Tokens(texts)
    expected = [
        (n, *m.span()) for n, text in enumerate(texts) for m in re.finditer(r"[^\W\d_]+|\d+|\S", text)
    ]
    assert list(zip(tokens.document, tokens.start, tokens.end)) == expected


def test_sentences_do_not_end_at_initials_or_short_titles():
    tokens = Tokens(["Dr. A. Quill spoke. Then we left, e.g. by bus\n\nthe end"])
    assert np.array(tokens.strings())[tokens.opens_sentence].tolist() == ["Dr", "Then", "the"]


def test_times_dates_amounts_and_listed_phrases_are_marked():
    features = Features(
        ["at 3:30 p.m. on May 4, 2031 pay $1,200 in old  harbour or old"], {"Area": ["Old Harbour"]}
    )
    strings = np.array(features.tokens.strings())
    assert ["".join(strings[features.expression // 4 == kind]) for kind in (1, 2, 3)] == [
        "3:30p.m.",
        "May4,2031",
        "$1,200",
    ]
    assert strings[features.listed[:, 0] > 0].tolist() == ["old", "harbour"]


@pytest.mark.parametrize(("unit", "ending"), [("Some words. ", ". "), ("a line\n", "\n"), ("x", "x")])
def test_passages_cover_a_long_text_and_end_at_its_breaks(unit, ending):
    text = unit * (3 * PASSAGE // len(unit))
    parts = [text[start:end] for start, end in passages(text)]
    assert "".join(parts) == text
    assert all(len(part) <= PASSAGE and part.endswith(ending) for part in parts)

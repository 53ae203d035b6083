"""The tables of docs/types.md are what wrapind does."""

import re
from pathlib import Path

import pytest

from wrapind.matching.outcome import Outcome
from wrapind.pages.page import Page
from wrapind.rules.model import Field, Spec
from wrapind.types.convert import Converter

MANUAL = (Path(__file__).parents[2] / "docs/types.md").read_text("utf-8")
EXAMPLES = re.findall(r"^\| `(\w+)` \| `(.+?)` \| (.+) \|$", MANUAL, re.MULTILINE)
assert EXAMPLES


@pytest.mark.parametrize(("kind", "text", "result"), EXAMPLES)
def test_an_example(kind, text, result):
    outcome = Outcome(rows=[{"value": text}])
    spec = Spec(1, fields={"value": Field(type=kind)}, base_url="https://tea.example/")
    Converter(spec).convert(outcome, Page(""))
    if result.startswith("`"):
        assert (f"`{outcome.rows[0]['value']}`", outcome.notes) == (result, [])
    else:
        assert outcome.rows[0]["value"] == text
        assert result in outcome.notes[0]

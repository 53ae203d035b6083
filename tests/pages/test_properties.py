"""Seeded properties of the learner, the matcher and the wrapper file."""

import random
import re
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wrapind
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.tree import Tree
from wrapind.rules.file import parse_spec

SYLLABLES = ["ka", "lo", "mi", "ren", "tas", "vé", "zu", "&", "'", "<"]
quickly = settings(derandomize=True, max_examples=200, deadline=None, database=None)


class Site:
    """A random template, and pages of random data in it."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.is_list = seed % 2
        ways = [
            '<span class="{key}" lang="en">@</span>',
            "<p><b>{Key}:</b> @</p>",
            '<dl><dt>{Key}</dt><dd id="d" dir="ltr">@</dd></dl>',
            '<a rel="{key}" href="@">more</a>',
            '<div class="{key} box"><i>@</i></div>',
        ]
        keys = pick.sample(["name", "town", "grade", "maker", "colour"], pick.randint(2, 4))
        self.parts = {key: pick.choice(ways).format(key=key, Key=key.title()) for key in keys}
        self.optional = keys[-1]
        self.frame = pick.choice(
            ['<li class="hit">\n{}\n</li>', '<div class="hit" role="row">{}</div>', "<article>{}</article>"]
        )

    def page(self, number):
        def value():
            return "Q" + "".join(self.random.choices(SYLLABLES, k=4)) + str(self.random.randrange(1000))

        records = [
            {key: None if key == self.optional and (number + row) % 3 == 1 else value() for key in self.parts}
            for row in range(self.random.randint(3, 6) if self.is_list else 1)
        ]
        items = (
            self.frame.format(
                "\n  ".join(self.parts[k].replace("@", escape(v)) for k, v in record.items() if v)
            )
            for record in records
        )
        return (
            f"<h1>Shop</h1>\n<main>\n{''.join(items)}\n</main>\n<footer><p>Open daily</p></footer>",
            records,
        )


def minified(html):
    return re.sub(r">\s+<", "><", html)


def requoted(html):
    return re.sub(r'="([a-z]+)"', r"=\1", html).replace('"', "'")


def reordered(html):
    return re.sub(r'( [a-z]+="[^"]*")( [a-z]+="[^"]*")', r"\2\1", html)


def shouted(html):
    return re.sub(r"</?[a-z]+| [a-z]+=", lambda match: match[0].upper(), html)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_site_gives_back_its_data_however_it_is_spelled_or_stored(learn, tmp_path, seed):
    site = Site(seed)
    labelled = [site.page(number) for number in range(3)]
    wrapper = learn(labelled, classifier=seed < 4)
    wrapper.save(tmp_path / "first.yaml")
    loaded = wrapind.load(tmp_path / "first.yaml")
    assert loaded.spec == wrapper.spec
    learn(labelled, classifier=seed < 4).save(tmp_path / "again.yaml")
    assert (tmp_path / "again.yaml").read_bytes() == (tmp_path / "first.yaml").read_bytes()
    for html, records in map(site.page, range(3, 7)):
        for respell in (str, minified, requoted, reordered, shouted):
            assert loaded.extract(respell(html)) == records, respell.__name__


RULES = """
record: {open: <li>, close: </li>}
fields:
  text: {left: <b>}
  second: {left: <b>, nth: 2}
  all: {left: <b>, many: true}
  link: {left: <a>, attribute: href}
  links: {left: <a>, attribute: href, many: true}
  number: {left: <b>, pattern: '{Number}'}
  numbers: {left: <b>, pattern: '{Number}', many: true}
  second_number: {left: <b>, pattern: '{Number}', nth: 2}
  inside: {region: {head: <p>}, left: <b>}
  all_inside: {region: {head: <p>, tail: <br>}, left: <b>, many: true}
  labelled: {left: 'x * <b>', right: [<br>, <a>], otherwise: [{left: <a>}]}
  whole: {pattern: '{Word}'}
  cell: {column: x}
  data: {script: 'x =', json: a}
  node: {css: p b}
  path: {xpath: .//b}
"""
PIECES = [
    "<li>", "<li>", "<li>", "</li>", "<b>", "<b>", "</b>", "</b>", "<p>", "</p>", "<br>", "<a>", "</a>",
    "<table>", "<tr>", "<td>", "</table>", "<svg/>", "<title>", "<!--", "-->", "<script>", "</script>",
    "<", ">", '"', "'", "=", "&", "&amp;", "&#1;", "x", "12", "é", 'x={"a":1}', " ", "\x00", "\x01",
    "<a href=1>", '<a href="">', "<a href='&",
]  # fmt: skip
soup = st.lists(st.sampled_from(PIECES), max_size=60).map(lambda pieces: "".join(pieces).encode())


@quickly
@given(soup | st.binary(max_size=200) | st.tuples(soup, st.binary(max_size=4), soup).map(b"".join))
def test_no_bytes_crash_the_tokenizer_or_the_matcher(written, data):
    tokens = Tree(Tape(data)).tokens
    assert all(first.end <= second.start for first, second in zip(tokens, tokens[1:]))  # noqa: RUF007
    outcome = written(RULES).examine(data, spans=True)
    assert outcome.rows or outcome.misfit


@quickly
@given(st.lists(soup, min_size=4, max_size=7))
def test_asking_for_places_changes_no_value(written, records):
    data = b"".join(b"<li>" + record for record in records)
    matcher = written(RULES)._matcher
    one_by_one = [
        {name: [each.value for each in found] for name, found in record.items() if found}
        for _, record in matcher.records(Tape(data))
    ]
    rows = matcher.match(Page(data), spans=False).rows
    assert [{k: v if isinstance(v, list) else [v] for k, v in row.items() if v} for row in rows] == one_by_one


@quickly
@given(
    st.integers(0, len(RULES)),
    st.integers(0, 12),
    st.binary(max_size=6) | st.sampled_from([b"*", b"{", b"<", b"&a ", b"!!python/x "]),
)
def test_no_bytes_crash_the_loader(start, length, junk):
    text = b"format: 1" + RULES.encode()
    with suppress(wrapind.WrapindError):
        rows = wrapind.Wrapper(parse_spec(text[:start] + junk + text[start + length :])).extract(
            "<li><b>1</b>"
        )
        assert isinstance(rows, list)
